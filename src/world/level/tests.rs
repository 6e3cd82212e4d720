use fastrand::Rng;
use glam::{Quat, Vec3, vec3};

use super::{Doors, Level, Region, Search};
use crate::world::Aabb;

type BuiltLevel = Vec<([Vec3; 3], Option<u16>)>;

fn quad(corner: Vec3, across: Vec3, up: Vec3, door: Option<u16>) -> BuiltLevel {
    let far = corner + across + up;
    vec![([corner, corner + across, far], door), ([corner, far, corner + up], door)]
}

/// A wall at x = 0, 40 wide, with a square hole in the middle, which door 0 fills.
fn wall_with_hole(side: f32) -> BuiltLevel {
    let (half, rest) = (side / 2.0, 20.0 - side / 2.0);
    let part =
        |y, z, width, height, door| quad(vec3(0.0, y, z), Vec3::Y * width, Vec3::Z * height, door);
    [
        part(-20.0, -20.0, 40.0, rest, None),
        part(-20.0, half, 40.0, rest, None),
        part(-20.0, -half, rest, side, None),
        part(half, -half, rest, side, None),
        part(-half, -half, side, side, Some(0)),
    ]
    .concat()
}

fn within(random: &mut Rng, half: f32) -> Vec3 {
    (vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * half
}

/// Turns and moves a level at random, and gives what does the same to a point.
fn scatter(built: &mut BuiltLevel, random: &mut Rng) -> impl Fn(Vec3) -> Vec3 + use<> {
    let turn = Quat::from_scaled_axis(within(random, 3.0) * f32::from(random.u8(..4).min(1)));
    let shift = within(random, 500.0);
    let place = move |point| turn * point + shift;
    for (corners, _) in built {
        *corners = corners.map(place);
    }
    place
}

fn build(built: &BuiltLevel) -> Level {
    Level::new(built, 1.0, &mut |_| Ok(())).unwrap()
}

fn may_see(level: &Level, doors: &Doors, balls: [(Vec3, f32); 2]) -> bool {
    let mut search = Search::default();
    let [a, b] = balls.map(|(eye, radius)| {
        let mut region = Region::default();
        level.reach(eye, Aabb { min: eye, max: eye }, radius, doors, &mut search, &mut region);
        region
    });
    level.may_see(&a, &b, doors, &mut search)
}

#[test]
fn a_line_through_the_smallest_opening_is_kept_and_a_shut_door_hides_it() {
    let mut random = Rng::with_seed(1);
    let mut shut = Doors::default();
    shut.set_shut(0, true);
    for _ in 0..60 {
        let mut built = wall_with_hole(1.0);
        let place = scatter(&mut built, &mut random);
        let level = build(&built);
        for _ in 0..200 {
            let through = within(&mut random, 0.499).with_x(0.0);
            let along = within(&mut random, 1.5).with_x(1.0);
            let lengths = [-0.05 - 8.0 * random.f32(), 0.05 + 8.0 * random.f32()];
            let eyes = lengths.map(|length| (place(through + along * length), 0.0));
            assert!(may_see(&level, &Doors::default(), eyes), "{eyes:?}");
            assert!(level.line_is_clear(eyes[0].0, eyes[1].0, &Doors::default()));
            assert!(!may_see(&level, &shut, eyes), "{eyes:?}");
            assert!(!level.line_is_clear(eyes[0].0, eyes[1].0, &shut));
        }
    }
}

#[test]
fn a_wall_hides_beside_its_opening_and_at_a_seam() {
    let mut random = Rng::with_seed(2);
    for (side, aside) in [(2.0, 9.0), (0.1, 0.0)].repeat(20) {
        let mut built = wall_with_hole(side);
        let place = scatter(&mut built, &mut random);
        let eyes = [-4.0, 4.0].map(|x| (place(vec3(x, aside, 0.0)), 1.0));
        assert!(!may_see(&build(&built), &Doors::default(), eyes));
    }
}

#[test]
fn no_clear_line_between_two_balls_is_hidden_among_scattered_triangles() {
    let (mut random, doors) = (Rng::with_seed(3), Doors::default());
    let (mut clear, mut hidden, mut lost) = (0, 0, 0);
    for _ in 0..20 {
        let triangle = |random: &mut Rng| {
            let middle = within(random, 30.0);
            ([(); 3].map(|()| middle + within(random, 25.0)), None)
        };
        let built: BuiltLevel = (0..25).map(|_| triangle(&mut random)).collect();
        let level = build(&built);
        let is_clear = |a, b| level.line_is_clear(a, b, &doors);
        for _ in 0..500 {
            let balls = [(); 2].map(|()| (within(&mut random, 25.0), 4.0 * random.f32().powi(2)));
            let mut step =
                |(eye, radius): (Vec3, f32)| eye + within(&mut random, 1.0).normalize() * radius;
            let sees = (0..20)
                .map(|_| balls.map(&mut step))
                .any(|[a, b]| is_clear(balls[0].0, a) && is_clear(balls[1].0, b) && is_clear(a, b));
            let is_kept = may_see(&level, &doors, balls);
            clear += u32::from(sees);
            hidden += u32::from(!is_kept);
            lost += u32::from(sees && !is_kept);
        }
    }
    // Crossing triangles leave wedges that are narrower than the smallest gap.
    assert!(lost * 1000 <= clear, "{lost} of {clear}");
    assert!(clear > 2000 && hidden > 1000, "{clear} clear, {hidden} hidden");
}

#[test]
fn far_scenery_adds_no_cells_and_a_point_out_there_sees_everything() {
    let mut built = wall_with_hole(0.1);
    let alone = build(&built).cell_count();
    built.extend(quad(vec3(1e5, -1e5, -1e5), vec3(3e4, 2e5, 0.0), vec3(1e4, 0.0, 2e5), None));
    let level = build(&built);
    assert!(level.cell_count() < 2 * alone);
    let sees = |x| {
        may_see(&level, &Doors::default(), [(vec3(-4.0, 5.0, 5.0), 0.0), (vec3(x, 5.0, 5.0), 0.0)])
    };
    assert_eq!([sees(4.0), sees(5000.0)], [false, true]);
}

#[test]
fn a_gap_in_the_wrong_units_is_refused() {
    let refusal = Level::new(&wall_with_hole(1.0), 1e-3, &mut |_| Ok(())).unwrap_err();
    assert!(refusal.message().contains("smallestGap"));
}

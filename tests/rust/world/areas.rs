//! An engine's own areas.

use fastrand::Rng;
use hexnap::world::{Aabb, AreaMap, AreaOptions, World};
use hexnap::{ErrorCode, Vec2, Vec3};

use super::assert_refused;

const COUNT: u32 = 203;
const EYES: AreaOptions = AreaOptions { vision_radius: None, eye_height: [-2.0, 6.0] };

fn random_place(rng: &mut Rng, side: f32) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * side
}

fn random_map(rng: &mut Rng) -> AreaMap {
    let area = |_| {
        let min = random_place(rng, 100.0) - 50.0;
        Aabb { min, max: min + random_place(rng, 30.0) }
    };
    let areas = (0..COUNT).map(area).collect();
    let visible = (0..COUNT * COUNT.div_ceil(8)).map(|_| rng.u8(..) & rng.u8(..)).collect();
    AreaMap { areas, visible, ..AreaMap::default() }
}

/// From a position to the nearest one whose eye could be in the box.
fn distance_to(area: &Aabb, position: Vec3) -> f32 {
    let eye = position + Vec3::Z * (area.center().z - position.z).clamp(-2.0, 6.0);
    eye.distance(eye.clamp(area.min, area.max))
}

#[test]
fn a_pair_is_visible_if_either_row_says_so() {
    let map = random_map(&mut Rng::with_seed(1));
    let world = World::from_areas(map.clone(), &AreaOptions::default()).unwrap();
    let given =
        |a: u32, b: u32| map.visible[(a * COUNT.div_ceil(8) + b / 8) as usize] & 1 << (b % 8) != 0;
    for a in 0..COUNT {
        let expected: Vec<u32> =
            (0..COUNT).filter(|&b| a == b || given(a, b) || given(b, a)).collect();
        assert_eq!((0..COUNT + 9).filter(|&b| world.can_see(a, b)).collect::<Vec<_>>(), expected);
        assert_eq!(world.visible_from(a).collect::<Vec<_>>(), expected);
    }
    assert_eq!((world.vision_radius(), world.tile_radius()), (f32::INFINITY, None));
    assert_eq!(world.line_is_clear(Vec2::ZERO, Vec2::ONE), None);
}

#[test]
fn the_smallest_box_that_could_hold_the_eye_is_picked() {
    let mut rng = Rng::with_seed(2);
    let map = random_map(&mut rng);
    let world = World::from_areas(map.clone(), &EYES).unwrap();
    for _ in 0..3000 {
        let position = random_place(&mut rng, 140.0) - 55.0;
        let holders = (0..).zip(&map.areas).filter(|(_, area)| distance_to(area, position) == 0.0);
        let smallest =
            holders.min_by_key(|(_, area)| (area.max - area.min).element_product().to_bits());
        assert_eq!(world.area_at(position), smallest.map(|(index, _)| index));
    }
    assert_eq!(world.area_at(Vec3::NAN), None);
}

#[test]
fn nearby_areas_match_a_scan_of_all() {
    let mut rng = Rng::with_seed(3);
    let map = random_map(&mut rng);
    let world = World::from_areas(map.clone(), &EYES).unwrap();
    for round in 0..600 {
        let position = random_place(&mut rng, 140.0) - 55.0;
        let radius = [0.0, rng.f32() * 40.0, f32::INFINITY][round % 3];
        let mut bounds = vec![f32::NAN; map.areas.len()];
        world.for_areas_within(position, radius, |area, distance| bounds[area as usize] = distance);
        for (area, bound) in map.areas.iter().zip(bounds) {
            let exact = distance_to(area, position);
            assert!(if bound.is_nan() {
                exact > radius
            } else {
                (0.0..1e-3).contains(&(exact - bound))
            });
        }
    }
}

#[test]
fn bad_areas_are_refused_by_name() {
    let refuses = |words: &str, spoil: fn(&mut AreaMap, &mut AreaOptions)| {
        let (mut map, mut options) = (random_map(&mut Rng::with_seed(4)), EYES);
        spoil(&mut map, &mut options);
        assert_refused(World::from_areas(map, &options), ErrorCode::InvalidArgument, words);
    };
    refuses("203 rows of 26 bytes", |map, _| map.visible.push(0));
    refuses("areas[7]", |map, _| map.areas[7].min.y = 1e6);
    refuses("empty", |map, _| map.areas.clear());
    refuses("spawns[0]", |map, _| map.spawns.push(Vec3::NAN));
    refuses("eyeHeight", |_, options| options.eye_height.reverse());
    refuses("visionRadius", |_, options| options.vision_radius = Some(0.0));
}

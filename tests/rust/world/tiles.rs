//! Tiles, zones, options and progress.

use std::f32::consts::TAU;

use fastrand::Rng;
use hexnap::sim::dungeon::generate_dungeon;
use hexnap::world::{Axes, Grid, TileOptions, World, Zone, ZoneShape};
use hexnap::{Error, ErrorCode, Vec2, Vec3};

use super::{assert_refused, grid_where, options, random_point, sees, tile_at};

fn open_ground(width: u32, height: u32, options: &TileOptions) -> hexnap::Result<World> {
    World::from_grid(grid_where(width, height, 1.0, |_, _| false), options)
}

#[test]
fn a_point_is_in_the_tile_with_the_nearest_centre() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..60 {
        let radius = 0.4 + rng.f32().powi(3) * 30.0;
        let world = open_ground(rng.u32(1..14), rng.u32(1..14), &options(1.0, radius)).unwrap();
        let size = world.bounds().max.truncate();
        for _ in 0..200 {
            let point = (random_point(&mut rng, size * 1.4) - size * 0.2).clamp(Vec2::ZERO, size);
            let distance = |tile| world.area_center(tile).truncate().distance(point);
            let found = distance(tile_at(&world, point));
            assert!(found <= radius + 1e-4);
            assert!((0..world.area_count()).all(|tile| found <= distance(tile) + 1e-4));
        }
    }
}

#[test]
fn only_points_outside_the_map_have_no_tile() {
    for width in 1..200 {
        let world =
            World::from_grid(grid_where(width, 3, 0.1, |_, _| true), &options(1.0, 0.2)).unwrap();
        let edge = (f64::from(width) * 0.1) as f32;
        assert!(world.area_at(Vec3::new(edge, 0.3, 99.0)).is_some());
        for (x, y) in [(edge + 1e-3, 0.1), (0.0, -1e-9), (f32::NAN, 0.1), (0.0, f32::INFINITY)] {
            assert_eq!(world.area_at(Vec3::new(x, y, 0.0)), None);
        }
    }
}

#[test]
fn visible_from_lists_what_can_see_allows() {
    // The narrow map's window is wider than the map.
    for (width, height) in [(50, 40), (8, 60)] {
        let world =
            World::from_grid(generate_dungeon(width, height, 1).unwrap(), &options(15.0, 1.5))
                .unwrap();
        let count = world.area_count();
        for a in 0..count {
            let seen: Vec<u32> = (0..count).filter(|&b| world.can_see(b, a)).collect();
            assert!(seen.contains(&a));
            assert!(seen.iter().all(|&b| world.distance(a, b) <= 18.01));
            assert_eq!(world.visible_from(a).collect::<Vec<_>>(), seen);
        }
        for unknown in [count, u32::MAX] {
            assert!(!world.can_see(unknown, unknown) && !world.can_see(count - 1, unknown));
            assert_eq!(world.visible_from(unknown).count(), 0);
            assert_eq!(world.distance(0, unknown), f32::INFINITY);
        }
    }
}

#[test]
fn nearby_tiles_come_with_their_exact_distance() {
    let mut rng = Rng::with_seed(2);
    let world = open_ground(20, 15, &options(5.0, 1.3)).unwrap();
    let distance_to = |tile: u32, point: Vec2| {
        let point = point - world.area_center(tile).truncate();
        let corner = |index: u8| 1.3 * Vec2::from_angle(TAU * (f32::from(index) + 0.5) / 6.0);
        let edges =
            || (0..6).map(|index| (point - corner(index), corner(index + 1) - corner(index)));
        if edges().all(|(offset, edge)| edge.perp_dot(offset) >= 0.0) {
            return 0.0;
        }
        let along =
            |offset: Vec2, edge: Vec2| (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        edges()
            .map(|(offset, edge)| offset.distance(edge * along(offset, edge)))
            .fold(f32::MAX, f32::min)
    };
    for round in 0..300 {
        let point = random_point(&mut rng, Vec2::new(30.0, 25.0)) - 5.0;
        let radius = [0.0, rng.f32() * 9.0, f32::INFINITY][round % 3];
        let mut found = vec![None; world.area_count() as usize];
        world.for_areas_within(point.extend(7.0), radius, |tile, distance| {
            assert_eq!(found[tile as usize].replace(distance), None);
        });
        for (tile, found) in (0..).zip(found) {
            let exact = distance_to(tile, point);
            match found {
                Some(bound) => assert!(bound <= exact.min(radius) && bound > exact - 1e-3),
                None => assert!(exact > radius),
            }
        }
    }
}

#[test]
fn the_last_zone_wins_and_the_largest_radius_sets_the_pvs() {
    let town = ZoneShape::Box { min: Vec2::ZERO, max: Vec2::splat(20.0) };
    let tower = ZoneShape::Circle { center: Vec2::splat(20.0), radius: 4.0 };
    let zones =
        vec![Zone { shape: town, vision_radius: 3.0 }, Zone { shape: tower, vision_radius: 30.0 }];
    let world = open_ground(60, 30, &TileOptions { zones, ..TileOptions::new(16.0) }).unwrap();
    let radius_at = |x, y| world.vision_radius_at(Vec3::new(x, y, 0.0));
    assert_eq!(
        [radius_at(20.0, 5.0), radius_at(19.0, 19.0), radius_at(25.0, 20.0)],
        [3.0, 30.0, 16.0]
    );
    assert_eq!((world.vision_radius(), world.tile_radius()), (30.0, Some(1.0)));
    assert!(sees(&world, Vec2::splat(20.0), Vec2::new(50.0, 20.0)));
}

#[test]
fn progress_rises_from_0_to_1_and_can_stop_the_build() {
    let (grid, options) = (generate_dungeon(200, 200, 1).unwrap(), options(10.0, 1.0));
    let mut shares = Vec::new();
    let mut record = |share| {
        shares.push(share);
        Ok(())
    };
    World::from_grid_in(Axes::default(), grid.clone(), &options, &mut record).unwrap();
    assert!((20..=102).contains(&shares.len()) && shares.is_sorted_by(|a, b| a < b));
    assert_eq!((shares[0], shares[shares.len() - 1]), (0.0, 1.0));

    let mut stop =
        |share| if share < 0.5 { Ok(()) } else { Err(Error::new(ErrorCode::Unsupported, "stop")) };
    assert_refused(
        World::from_grid_in(Axes::default(), grid, &options, &mut stop),
        ErrorCode::Unsupported,
        "stop",
    );
}

#[test]
fn bad_input_is_refused_by_name() {
    use ErrorCode::{InvalidArgument, LimitExceeded};
    assert_refused(Grid::new(3, 2, vec![0; 5], 1.0), InvalidArgument, "3 x 2 = 6");
    assert_refused(Grid::new(0, 2, vec![], 1.0), InvalidArgument, "0 x 2");
    assert_refused(Grid::new(1, 1, vec![0], f32::NAN), InvalidArgument, "cellSize");
    assert_refused(Grid::new(65_536, 65_536, vec![], 1.0), LimitExceeded, "65536 x 65536");
    for bad in [0.0, -1.0, f32::NAN] {
        assert_refused(open_ground(4, 4, &TileOptions::new(bad)), InvalidArgument, "visionRadius");
        assert_refused(open_ground(4, 4, &options(4.0, bad)), InvalidArgument, "tileRadius");
    }
    assert_refused(
        open_ground(4, 4, &TileOptions::new(f32::INFINITY)),
        InvalidArgument,
        "needs a tileRadius",
    );
    assert_refused(open_ground(100, 100, &options(1.0, 1e-3)), LimitExceeded, "tiles");
    assert_refused(open_ground(100, 100, &options(100.0, 0.1)), LimitExceeded, "256 MiB");
    let shape = ZoneShape::Box { min: Vec2::ONE, max: Vec2::ZERO };
    let zoned =
        TileOptions { zones: vec![Zone { shape, vision_radius: 2.0 }], ..TileOptions::new(8.0) };
    assert_refused(open_ground(4, 4, &zoned), InvalidArgument, "zones[0]");
}

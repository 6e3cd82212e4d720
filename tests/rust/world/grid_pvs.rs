//! The PVS on grids: it hides no clear line, and keeps little else.

use std::collections::HashMap;

use fastrand::Rng;
use hexnap::Vec2;
use hexnap::import::moving_ai::read_moving_ai;
use hexnap::sim::dungeon::generate_dungeon;
use hexnap::world::{Grid, World};

use super::sight::{pairs_in_range, stays_on_free_cells, walks_clear};
use super::{grid_where, options, sees, tile_at};
use crate::support::data_path;

fn build(grid: &Grid, vision_radius: f32, tile_radius: f32) -> World {
    World::from_grid(grid.clone(), &options(vision_radius, tile_radius)).unwrap()
}

fn assert_hides_no_clear_line(name: &str, world: &World, count: usize) {
    let grid = world.grid().unwrap();
    let range = world.vision_radius().min(world.bounds().max.length());
    let clear = pairs_in_range(grid, range, 1).filter(|&(a, b)| walks_clear(grid, a, b));
    for (a, b) in clear.take(count) {
        assert!(sees(world, a, b), "{name} hides {a} from {b}");
    }
}

/// The tiles of 50,000 walled-off pairs in range.
fn walled_off_tiles(world: &World) -> Vec<(u32, u32)> {
    let grid = world.grid().unwrap();
    let pairs = pairs_in_range(grid, world.vision_radius(), 2);
    let walled_off = pairs.filter(|&(a, b)| !walks_clear(grid, a, b)).take(50_000);
    walled_off.map(|(a, b)| (tile_at(world, a), tile_at(world, b))).collect()
}

fn percent_kept(pairs: &[(u32, u32)], mut keeps: impl FnMut(u32, u32) -> bool) -> f64 {
    100.0 * pairs.iter().filter(|&&(a, b)| keeps(a, b)).count() as f64 / pairs.len() as f64
}

/// What the PVS keeps, and the part of that for which a clear line between the two tiles is found
/// by trial. No sound PVS on these tiles can keep less than the second.
fn kept_and_floor(name: &str, world: &World) -> (f64, f64) {
    let grid = world.grid().unwrap();
    let mut points = vec![Vec::new(); world.area_count() as usize];
    for (point, _) in pairs_in_range(grid, 0.1, 3).take(200 * points.len()) {
        points[tile_at(world, point) as usize].push(point);
    }
    let (mut rng, mut witnessed) = (Rng::with_seed(4), HashMap::new());
    let mut has_clear_line = |a: u32, b: u32| {
        *witnessed.entry((a.min(b), a.max(b))).or_insert_with(|| {
            (0..1500).any(|_| {
                let ends = [a, b].map(|tile| rng.choice(&points[tile as usize]));
                matches!(ends, [Some(&a), Some(&b)] if walks_clear(grid, a, b))
            })
        })
    };
    let pairs = walled_off_tiles(world);
    let kept = percent_kept(&pairs, |a, b| world.can_see(a, b));
    let floor = percent_kept(&pairs, |a, b| world.can_see(a, b) && has_clear_line(a, b));
    println!("{name}: {kept:.1}% of walled-off pairs kept; the floor is at least {floor:.1}%");
    (kept, floor)
}

#[test]
fn a_million_clear_lines_are_kept_on_each_real_map() {
    let Some(folder) = data_path("maps/movingai") else { return };
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 10);
    for path in paths {
        let grid = read_moving_ai(&std::fs::read(&path).unwrap()).unwrap();
        let world =
            if grid.width() < 1024 { build(&grid, 30.0, 1.5) } else { build(&grid, 12.0, 2.0) };
        assert_hides_no_clear_line(&path.to_string_lossy(), &world, 1_000_000);
    }
}

#[test]
fn den312d_keeps_under_a_quarter_of_walled_off_pairs() {
    let Some(path) = data_path("maps/movingai/den312d.map") else { return };
    let grid = read_moving_ai(&std::fs::read(path).unwrap()).unwrap();
    let (kept, floor) = kept_and_floor("den312d", &build(&grid, 30.0, 1.5));
    assert!(kept <= 25.0 && kept - floor < 3.0);
}

#[test]
fn dungeons_keep_every_clear_line_and_under_a_quarter_of_the_rest() {
    let (kept, floor) =
        kept_and_floor("dungeon 1", &build(&generate_dungeon(128, 96, 1).unwrap(), 30.0, 1.5));
    assert!(kept - floor < 3.0);
    for (width, height) in [(48, 48), (64, 64), (96, 64), (128, 96)] {
        let shares = (1..=6).map(|seed| {
            let world = build(&generate_dungeon(width, height, seed).unwrap(), 30.0, 1.5);
            assert_hides_no_clear_line("a dungeon", &world, 20_000);
            percent_kept(&walled_off_tiles(&world), |a, b| world.can_see(a, b))
        });
        let shares: Vec<f64> = shares.collect();
        println!("dungeons of {width} x {height}: {shares:.1?}% kept");
        assert!(shares.iter().all(|&share| share <= 25.0));
    }
}

#[test]
fn noise_hides_no_clear_line_at_any_scale() {
    let mut rng = Rng::with_seed(5);
    for cell_size in [1.0, 0.1, 32.0, 1e-4, 12_345.678] {
        for (tile, vision) in
            [(0.3, 4.0), (0.75, 9.0), (2.0, f32::INFINITY), (5.0, 0.5), (500.0, 9.0)]
        {
            let (width, height, density) = (rng.u32(1..24), rng.u32(1..24), rng.f32() * 0.4);
            let grid =
                grid_where(width, height, cell_size, |x, y| x + y > 0 && rng.f32() < density);
            let world = build(&grid, vision * cell_size, tile * cell_size);
            assert_hides_no_clear_line(
                &format!("cells of {cell_size}, tiles of {tile}"),
                &world,
                5000,
            );
        }
    }
}

/// Points on the half-cell lattice graze corners, run along faces and lie on tile borders.
#[test]
fn lines_that_only_touch_walls_are_clear_and_kept() {
    let mut rng = Rng::with_seed(6);
    for round in 0..24 {
        let cell_size = [1.0, 0.25, 0.1, 3.3][round % 4];
        let tile_radius = [1.0 / 3.0, 1.0 / 3f32.sqrt(), 1.0][round % 3] * cell_size;
        let grid = grid_where(7, 6, cell_size, |_, _| rng.f32() < 0.45);
        let world = build(&grid, 5.0 * cell_size, tile_radius);
        let lattice = || (0..=14).flat_map(|x| (0..=12).map(move |y| [x, y]));
        let place = |[x, y]: [i32; 2]| Vec2::new(x as f32, y as f32) * 0.5 * cell_size;
        for (a, b) in lattice().flat_map(|a| lattice().map(move |b| (a, b))) {
            let clear = stays_on_free_cells(&grid, a, b);
            if round % 4 < 2 {
                assert_eq!(grid.line_is_clear(place(a), place(b)), clear, "{a:?} to {b:?}");
            }
            if clear && (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) <= 100 {
                assert!(sees(&world, place(a), place(b)), "round {round} hides {a:?} from {b:?}");
            }
        }
    }
}

#[test]
fn line_is_clear_agrees_with_a_cell_walk() {
    let grid = generate_dungeon(64, 64, 9).unwrap();
    for (a, b) in pairs_in_range(&grid, 25.0, 7).take(100_000) {
        assert_eq!(grid.line_is_clear(a, b), walks_clear(&grid, a, b), "{a} to {b}");
    }
    for outside in [Vec2::new(-0.1, 5.0), Vec2::new(1e30, 5.0), Vec2::NAN] {
        assert!(!grid_where(9, 9, 1.0, |_, _| false).line_is_clear(Vec2::ONE, outside));
    }
}

#[test]
fn solid_walls_hide_everything_behind_them() {
    let sides: [fn(f32, f32) -> f32; 4] =
        [|x, _| x - 15.0, |_, y| y - 15.0, |x, y| x - y, |x, y| x + y - 30.0];
    for side in sides {
        let grid = grid_where(30, 30, 1.0, |x, y| (0.0..2.0).contains(&side(x as f32, y as f32)));
        let world = build(&grid, 40.0, 0.8);
        let across = |&(a, b): &(Vec2, Vec2)| side(a.x, a.y) < -4.0 && side(b.x, b.y) > 6.0;
        for (a, b) in pairs_in_range(&grid, 30.0, 8).filter(across).take(5000) {
            assert!(!sees(&world, a, b), "{a} sees {b} through a wall");
        }
    }
}

#[test]
fn open_ground_is_seen_as_far_as_the_vision_radius_and_no_farther() {
    let world = build(&grid_where(40, 40, 1.0, |_, _| false), 10.0, 1.0);
    let middle = tile_at(&world, Vec2::splat(20.0));
    for other in 0..world.area_count() {
        match world.distance(middle, other) {
            ..11.7 => assert!(world.can_see(middle, other)),
            12.01.. => assert!(!world.can_see(middle, other)),
            _ => {}
        }
    }
}

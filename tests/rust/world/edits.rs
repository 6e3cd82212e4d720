//! Doors and edited cells, against a rebuild.

use fastrand::Rng;
use hexnap::world::{Door, Walls, World};
use hexnap::{ErrorCode, Vec2};

use super::{assert_refused, grid_where, options, random_point, sees};

/// Within range the two differ in next to no pair: a beam that two corners pinch to one line may be
/// kept or not, by the order in which it meets them. No clear line joins a pair that the edits
/// lost.
fn assert_like(edited: &World, rebuilt: &World) {
    let radius = rebuilt.tile_radius().unwrap();
    let surely_in_range = rebuilt.vision_radius() - 2.0 * radius;
    let (mut shown, mut different) = (0, 0);
    for a in 0..rebuilt.area_count() {
        for b in rebuilt.visible_from(a).filter(|&b| !edited.can_see(a, b)) {
            assert!(!has_clear_line(edited, [a, b], radius), "tile {a} lost sight of {b}");
            different += 1;
        }
        for b in edited.visible_from(a).filter(|&b| rebuilt.distance(a, b) < surely_in_range) {
            shown += 1;
            different += u32::from(!rebuilt.can_see(a, b));
        }
    }
    assert!(different * 500 <= shown, "{different} of {shown} pairs differ from a rebuild");
}

fn has_clear_line(world: &World, tiles: [u32; 2], radius: f32) -> bool {
    let mut rng = Rng::with_seed(3);
    (0..20_000).any(|_| {
        let ends = tiles.map(|tile| {
            let offset = random_point(&mut rng, Vec2::splat(2.0 * radius)) - radius;
            world.area_center(tile).truncate() + offset
        });
        ends.map(|end| world.area_at(end.extend(0.0))) == tiles.map(Some)
            && ends[0].distance(ends[1]) <= world.vision_radius()
            && world.line_is_clear(ends[0], ends[1]) == Some(true)
    })
}

#[test]
fn edited_cells_give_the_sight_of_a_rebuild() {
    let mut rng = Rng::with_seed(1);
    for round in 0..24 {
        let (cell, density) = ([1.0, 0.3, 32.0][round % 3], 0.4 * rng.f32());
        let range = if round % 8 == 0 { f32::INFINITY } else { 5.0 + 10.0 * rng.f32() };
        let tiles = options(range * cell, (0.6 + 1.5 * rng.f32()) * cell);
        let grid = grid_where(36, 28, cell, |_, _| rng.f32() < density);
        let original = World::from_grid(grid, &tiles).unwrap();
        let (baked, mut world) = (original.to_bytes(), original.clone());
        for edits in [1, 1, 40] {
            for _ in 0..edits {
                let (column, row) = (rng.u32(..36), rng.u32(..28));
                let was_blocked = world.grid().unwrap().is_blocked(column as i32, row as i32);
                world.set_blocked(column, row, !was_blocked).unwrap();
            }
            assert_like(&world, &World::from_grid(world.grid().unwrap().clone(), &tiles).unwrap());
        }
        assert_eq!(original.to_bytes(), baked, "a clone's edits are its own");
    }
}

#[test]
fn doors_give_the_sight_of_a_rebuild() {
    let (mut rng, size) = (Rng::with_seed(2), Vec2::new(40.0, 30.0));
    let segments = |rng: &mut Rng, count| -> Vec<[Vec2; 2]> {
        let starts: Vec<Vec2> = (0..count).map(|_| random_point(rng, size)).collect();
        starts.iter().map(|&a| [a, a + random_point(rng, Vec2::splat(16.0)) - 8.0]).collect()
    };
    for _ in 0..12 {
        let tiles = options(6.0 + 12.0 * rng.f32(), 0.8 + rng.f32());
        let fixed = segments(&mut rng, 20);
        let door = |index| Door { name: format!("{index}"), shape: segments(&mut rng, index) };
        let doors = [1, 2, 3, 4].map(door);
        let walls = Walls::with_doors(size.x, size.y, fixed.clone(), &doors).unwrap();
        let mut world = World::from_segments(walls, &tiles).unwrap();
        for _ in 0..8 {
            world.set_door(&doors[rng.usize(..4)].name, rng.u8(..3) == 0).unwrap();
            let shut = doors.iter().zip(world.doors()).filter(|(_, (_, is_open))| !is_open);
            let all = fixed.iter().chain(shut.flat_map(|(door, _)| &door.shape));
            let walls = Walls::new(size.x, size.y, all.copied().collect()).unwrap();
            let rebuilt = World::from_segments(walls, &tiles).unwrap();
            assert_like(&world, &rebuilt);
            let [a, b] = [(); 2].map(|()| random_point(&mut rng, size));
            assert_eq!(world.line_is_clear(a, b), rebuilt.line_is_clear(a, b));
        }
    }
}

#[test]
fn water_hides_nobody_even_when_it_is_put_back() {
    let moat = grid_where(21, 1, 1.0, |x, _| x == 10).with_opaque(vec![0; 21]).unwrap();
    let mut world = World::from_grid(moat, &options(30.0, 1.0)).unwrap();
    let across = |world: &World| sees(world, Vec2::new(2.0, 0.5), Vec2::new(18.0, 0.5));
    assert!(across(&world));
    world.set_blocked(10, 0, false).unwrap();
    let mut world = World::from_bytes(&world.to_bytes()).unwrap();
    world.set_blocked(10, 0, true).unwrap();
    assert!(across(&world) && world.grid().unwrap().is_blocked(10, 0));
    world.set_cell(10, 0, true, true).unwrap();
    assert!(!across(&world));
    assert_refused(world.set_blocked(21, 0, true), ErrorCode::InvalidArgument, "21 x 1");
    assert_refused(world.set_door("gate", true), ErrorCode::UnknownId, "no doors");
}

#[test]
fn a_long_game_remembers_every_opening_in_few_boxes() {
    let mut world =
        World::from_grid(grid_where(30, 30, 1.0, |_, _| true), &options(3.0, 2.0)).unwrap();
    for cell in 0..900 {
        for _ in 0..2 {
            world.set_blocked(cell % 30, cell / 30, false).unwrap();
        }
    }
    assert_eq!([world.revision(), world.opened_since(898).count() as u64], [900, 2]);
    assert_eq!(world.opened_since(0).count(), 256);
    for cell in 0..900 {
        let middle = Vec2::new((cell % 30) as f32, (cell / 30) as f32) + 0.5;
        assert!(world.opened_since(cell).any(|it| it.distance_to(middle.extend(0.0)) == 0.0));
    }
}

//! A seeded building of two storeys, in metres with y up: rooms, doors, windows and stairs.

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3};

/// Rooms along x and along z.
const ROOMS: IVec2 = IVec2::new(4, 3);
const ROOM_SIDE: f32 = 6.0;
const STOREY_HEIGHT: f32 = 3.2;
/// The thickness of walls and of slabs.
const THICKNESS: f32 = 0.2;
const DOOR_THICKNESS: f32 = 0.08;
const EYE_HEIGHT: f32 = 1.6;

/// An opening in the middle of a wall: its width, and its lower and upper edge.
#[derive(Clone, Copy)]
struct Opening {
    width: f32,
    sill: f32,
    lintel: f32,
}

const DOORWAY: Opening = Opening { width: 1.4, sill: 0.0, lintel: 2.3 };
const WINDOW: Opening = Opening { width: 1.6, sill: 1.0, lintel: 2.1 };
/// The chance of a doorway between two rooms that are joined already by some other way.
const SHORTCUT_CHANCE: f32 = 0.2;
const WINDOW_CHANCE: f32 = 0.4;

const STEPS: u32 = 16;
const STAIR_WIDTH: f32 = 1.6;
/// The floor between each end of a flight and the wall.
const LANDING: f32 = 1.2;

/// A generated building. Its triangles are three corners each, and face outward.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Building {
    /// Walls, slabs and stairs.
    pub corners: Vec<Vec3>,
    /// Each door's name and triangles, as it stands when shut.
    pub doors: Vec<(String, Vec<Vec3>)>,
    /// An eye in the middle of each room.
    pub spawns: Vec<Vec3>,
    /// The height of each storey's floor.
    pub storeys: [f32; 2],
}

/// The wall on a room's low side, across x (0) or across z (1).
#[derive(Clone, Copy, PartialEq)]
struct Wall {
    room: IVec2,
    axis: usize,
}

impl Wall {
    fn is_outer(self) -> bool {
        self.room[self.axis] % ROOMS[self.axis] == 0
    }

    /// A box in the wall's plane. Its corners are along the wall and up, from the wall's foot.
    fn panel(self, floor: f32, min: Vec2, max: Vec2, thickness: f32) -> Vec<Vec3> {
        let foot = self.room.as_vec2() * ROOM_SIDE;
        let corner = |at: Vec2, across: f32| {
            let flat = foot
                + IVec2::AXES[self.axis].as_vec2() * across
                + IVec2::AXES[1 - self.axis].as_vec2() * at.x;
            Vec3::new(flat.x, floor + at.y, flat.y)
        };
        cuboid(corner(min, -thickness / 2.0), corner(max, thickness / 2.0))
    }
}

/// Every room can be reached from every other while the doors are open. There is no way out.
pub fn generate_building(seed: u64) -> Building {
    let mut random = Rng::with_seed(seed);
    let mut building = Building { storeys: [0.0, STOREY_HEIGHT], ..Building::default() };
    // Each flight runs along an outer wall, where it is in the way of no door.
    let stairwells = [0, ROOMS.y - 1].map(|row| IVec2::new(random.i32(0..ROOMS.x), row));
    for floor in building.storeys {
        building.add_walls(floor, &stairwells, &mut random);
        let middles = rooms().map(|room| (room.as_vec2() + 0.5) * ROOM_SIDE);
        building.spawns.extend(middles.map(|at| Vec3::new(at.x, floor + EYE_HEIGHT, at.y)));
    }
    for room in rooms() {
        let (min, max) = (room.as_vec2() * ROOM_SIDE, (room + 1).as_vec2() * ROOM_SIDE);
        building.add_slab(min, max, 0.0);
        building.add_slab(min, max, 2.0 * STOREY_HEIGHT);
        if stairwells.contains(&room) {
            building.add_stairwell(min, max, room.y == 0);
        } else {
            building.add_slab(min, max, STOREY_HEIGHT);
        }
    }
    building
}

fn rooms() -> impl Iterator<Item = IVec2> {
    (0..ROOMS.y).flat_map(|row| (0..ROOMS.x).map(move |column| IVec2::new(column, row)))
}

fn walls() -> impl Iterator<Item = Wall> {
    let far_sides = rooms().flat_map(|room| [0, 1].map(|axis| (room + IVec2::AXES[axis], axis)));
    let near_sides = rooms().flat_map(|room| [0, 1].map(|axis| (room, axis)));
    let outer = near_sides.filter(|(room, axis)| room[*axis] == 0);
    far_sides.chain(outer).map(|(room, axis)| Wall { room, axis })
}

/// The walls that have a doorway: a random spanning tree of the rooms, and a few more.
fn pick_doorways(random: &mut Rng) -> Vec<Wall> {
    let index = |room: IVec2| (room.y * ROOMS.x + room.x) as usize;
    let mut groups: Vec<usize> = rooms().map(index).collect();
    let mut inner: Vec<(u32, Wall)> =
        walls().filter(|wall| !wall.is_outer()).map(|wall| (random.u32(..), wall)).collect();
    inner.sort_by_key(|&(order, _)| order);
    let mut doorways = Vec::new();
    for (_, wall) in inner {
        let [a, b] = [wall.room, wall.room - IVec2::AXES[wall.axis]].map(|it| groups[index(it)]);
        if a != b || random.f32() < SHORTCUT_CHANCE {
            groups.iter_mut().filter(|group| **group == a).for_each(|group| *group = b);
            doorways.push(wall);
        }
    }
    doorways
}

impl Building {
    fn add_walls(&mut self, floor: f32, stairwells: &[IVec2], random: &mut Rng) {
        let doorways = pick_doorways(random);
        for wall in walls() {
            let sides = [wall.room, wall.room - IVec2::AXES[wall.axis]];
            let is_by_stairs = sides.iter().any(|room| stairwells.contains(room));
            let has_window = random.f32() < WINDOW_CHANCE && !is_by_stairs;
            let opening = doorways.contains(&wall).then_some(DOORWAY);
            self.add_wall(wall, floor, opening.or(has_window.then_some(WINDOW)));
        }
        for wall in doorways.into_iter().step_by(3) {
            let min = Vec2::new((ROOM_SIDE - DOORWAY.width) / 2.0, 0.0);
            let max = min + Vec2::new(DOORWAY.width, DOORWAY.lintel);
            let name = format!("door_{}", self.doors.len() + 1);
            self.doors.push((name, wall.panel(floor, min, max, DOOR_THICKNESS)));
        }
    }

    fn add_wall(&mut self, wall: Wall, floor: f32, opening: Option<Opening>) {
        let (start, end) = (-THICKNESS / 2.0, ROOM_SIDE + THICKNESS / 2.0);
        let top = STOREY_HEIGHT - THICKNESS;
        let mut add = |min: [f32; 2], max: [f32; 2]| {
            self.corners.extend(wall.panel(floor, min.into(), max.into(), THICKNESS));
        };
        let Some(Opening { width, sill, lintel }) = opening else {
            return add([start, 0.0], [end, top]);
        };
        let (left, right) = ((ROOM_SIDE - width) / 2.0, ROOM_SIDE.midpoint(width));
        add([start, 0.0], [left, top]);
        add([right, 0.0], [end, top]);
        add([left, lintel], [right, top]);
        if sill > 0.0 {
            add([left, 0.0], [right, sill]);
        }
    }

    fn add_slab(&mut self, min: Vec2, max: Vec2, top: f32) {
        self.add_block(min, max, top - THICKNESS, top);
    }

    fn add_block(&mut self, min: Vec2, max: Vec2, bottom: f32, top: f32) {
        self.corners.extend(cuboid(Vec3::new(min.x, bottom, min.y), Vec3::new(max.x, top, max.y)));
    }

    /// A flight that rises along x, and the upper slab round its well.
    fn add_stairwell(&mut self, min: Vec2, max: Vec2, is_at_low_z: bool) {
        let (well, rest) = if is_at_low_z {
            ([min.y, min.y + STAIR_WIDTH], [min.y + STAIR_WIDTH, max.y])
        } else {
            ([max.y - STAIR_WIDTH, max.y], [min.y, max.y - STAIR_WIDTH])
        };
        let (foot, head) = (min.x + LANDING, max.x - LANDING);
        for (left, right, [near, far]) in
            [(min.x, max.x, rest), (min.x, foot, well), (head, max.x, well)]
        {
            self.add_slab(Vec2::new(left, near), Vec2::new(right, far), STOREY_HEIGHT);
        }
        for step in 0..STEPS {
            let [before, after] = [step, step + 1].map(|count| count as f32 / STEPS as f32);
            let [left, right] = [before, after].map(|share| foot + (head - foot) * share);
            let (near, far) = (Vec2::new(left, well[0]), Vec2::new(right, well[1]));
            self.add_block(near, far, 0.0, STOREY_HEIGHT * after);
        }
    }
}

/// The twelve triangles of a box.
fn cuboid(min: Vec3, max: Vec3) -> Vec<Vec3> {
    const QUAD: [(usize, usize); 6] = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
    let ends = [min, max];
    let mut corners = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        corners.extend(QUAD.map(|(u, v)| {
            // The low side is the high one's mirror image, so it is wound the other way.
            let (u, v) = if side == 1 { (u, v) } else { (v, u) };
            let mut corner = ends[side];
            corner[(axis + 1) % 3] = ends[u][(axis + 1) % 3];
            corner[(axis + 2) % 3] = ends[v][(axis + 2) % 3];
            corner
        }));
    }
    corners
}

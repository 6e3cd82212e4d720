//! Shortest walks over a lattice of places to stand, which is surveyed as far as searches go.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{IVec2, Vec3};

use super::Walk;
use super::ground::Ground;

/// A search ends after this many places, which bounds its time on any map.
const MAX_SEARCHED: usize = 1 << 15;
/// Past this many places the survey starts again, which bounds its memory.
const MAX_KEPT: usize = 1 << 17;
/// A shut door takes about as long to open as this many strides take to walk.
const DOOR_STRIDES: f32 = 8.0;
/// A space with fewer places than this is taken for the inside of a wall or a pillar.
const POCKET_PLACES: usize = 16;
/// A point in a wall counts as beside the places that are up to this many columns away.
const WALL_COLUMNS: i32 = 3;
/// A search that has not yet come to a point goes on to this many times its length.
const GROWTH: f32 = 1.25;
/// Each direction is a quarter turn from the last.
const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Exit {
    to: u32,
    door: Option<u16>,
}

#[derive(Clone, Debug)]
struct Place {
    position: Vec3,
    /// The way out in each direction, once that has been surveyed.
    exits: Option<[Option<Exit>; 4]>,
    /// The walk from the search's start, or infinity if it did not come here.
    walk: f32,
    /// The door of the walk's last step. A thick door spans two steps, and delays only the first.
    last_door: Option<u16>,
}

/// What a search depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Question {
    start: u32,
    radius: f32,
    revision: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Places {
    all: Vec<Place>,
    /// The places by row, column and height.
    index: BTreeMap<[i32; 3], u32>,
    /// The revision of a grid that was surveyed. Doors change no survey.
    grid_revision: Option<u64>,
    question: Option<Question>,
    /// The places that the search has come to.
    reached: Vec<u32>,
    /// Those that it has yet to go on from, each after the bits of its walk. The bits of floats
    /// that are not negative are in the floats' own order.
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Places {
    /// Starts a search from a point, unless the last one began at the same place. Returns false if
    /// the point has nowhere to walk.
    pub fn start(&mut self, ground: &Ground, from: Vec3, radius: f32) -> bool {
        let revision = ground.map.revision();
        let grid_revision = ground.map.grid().map(|_| revision);
        if grid_revision != self.grid_revision || self.all.len() > MAX_KEPT {
            *self = Self { grid_revision, ..Self::default() };
        }
        let footing = self.footing(ground, from).or_else(|| self.footing_nearby(ground, from));
        let Some(start) = footing else { return false };
        let question = Some(Question { start, radius, revision });
        if question != self.question {
            self.question = question;
            for place in self.reached.drain(..) {
                self.all[place as usize].walk = f32::INFINITY;
            }
            self.open.clear();
            self.improve(Exit { to: start, door: None }, 0.0);
        }
        true
    }

    /// The walk to a point. The search goes only as far as it must to find it.
    pub fn walk_to(&mut self, ground: &Ground, from: Vec3, point: Vec3, radius: f32) -> Walk {
        let mut length = from.distance(point) + ground.stride;
        loop {
            let known = self.spread(ground, length.min(radius));
            let has_ended = known >= radius || self.reached.len() >= MAX_SEARCHED;
            match self.found_walk(ground, point) {
                Some(walk) if walk <= known.min(radius) => return Walk::Found(walk),
                _ if has_ended => return Walk::Over(known.min(radius)),
                found => length = found.unwrap_or(known * GROWTH),
            }
        }
    }

    /// The shortest walk to a point that the search has found so far.
    fn found_walk(&mut self, ground: &Ground, point: Vec3) -> Option<f32> {
        let joined = self.shortest_near(ground, point, 1, &|place| ground.joins(point, place));
        joined.or_else(|| {
            let is_level = |place: Vec3| (place.z - point.z).abs() <= 4.0 * ground.stride;
            let beside = self.shortest_near(ground, point, WALL_COLUMNS, &is_level)?;
            // A point that has a floor of its own is in another room, however thin the wall is.
            self.footing(ground, point).is_none().then_some(beside)
        })
    }

    /// The shortest walk to a point by way of a place that is near it and passes a test.
    fn shortest_near(
        &self,
        ground: &Ground,
        point: Vec3,
        columns: i32,
        test: &dyn Fn(Vec3) -> bool,
    ) -> Option<f32> {
        let middle = ground.column_at(point);
        let [min, max] = [-columns, columns].map(|by| middle.saturating_add(IVec2::splat(by)));
        let mut shortest = f32::INFINITY;
        for row in min.y..=max.y {
            for (_, &place) in self.index.range([row, min.x, i32::MIN]..=[row, max.x, i32::MAX]) {
                let Place { position, walk, .. } = self.all[place as usize];
                let walk = walk + position.distance(point);
                if walk < shortest && test(position) {
                    shortest = walk;
                }
            }
        }
        shortest.is_finite().then_some(shortest)
    }

    /// The place where someone at a point stands. `None` in a wall, or with no floor below.
    fn footing(&mut self, ground: &Ground, point: Vec3) -> Option<u32> {
        let own = ground.column_at(point);
        // A grid's cell is all wall or all floor. Elsewhere a wall may cut a column's square in
        // two.
        let others = if ground.map.grid().is_some() { &[][..] } else { &DIRECTIONS };
        std::iter::once(&IVec2::ZERO).chain(others).find_map(|&offset| {
            let (position, door) = ground.step(point, own.saturating_add(offset))?;
            let place = self.place_at(ground, position);
            let is_shut = door.is_some_and(|door| ground.map.doors().is_shut(door));
            (!is_shut && !self.is_in_pocket(ground, place)).then_some(place)
        })
    }

    /// A footing for a point that has strayed a little way into a wall.
    fn footing_nearby(&mut self, ground: &Ground, point: Vec3) -> Option<u32> {
        let strides = [0.25, 0.5, 1.0, 2.0].into_iter();
        let mut offsets = strides.flat_map(|far| DIRECTIONS.map(|way| way.as_vec2() * far));
        offsets.find_map(|by| self.footing(ground, point + by.extend(0.0) * ground.stride))
    }

    /// Whether a place is shut in a small space. A grid says itself what is wall.
    fn is_in_pocket(&mut self, ground: &Ground, place: u32) -> bool {
        if ground.map.grid().is_some() {
            return false;
        }
        let (mut found, mut next) = (vec![place], 0);
        while next < found.len() && found.len() < POCKET_PLACES {
            for exit in self.exits(ground, found[next]).into_iter().flatten() {
                if !found.contains(&exit.to) {
                    found.push(exit.to);
                }
            }
            next += 1;
        }
        found.len() < POCKET_PLACES
    }

    /// Takes Dijkstra's search on to a length. Returns the length up to which every walk is known,
    /// which is less only if the search has met its limit.
    fn spread(&mut self, ground: &Ground, length: f32) -> f32 {
        while let Some(&Reverse((bits, place))) = self.open.peek() {
            let next = f32::from_bits(bits);
            if next > length || self.reached.len() >= MAX_SEARCHED {
                return next;
            }
            self.open.pop();
            let Place { position, walk, last_door, .. } = self.all[place as usize];
            if next > walk {
                continue;
            }
            for exit in self.exits_with_diagonals(ground, place).into_iter().flatten() {
                let is_delayed = exit.door != last_door
                    && exit.door.is_some_and(|door| ground.map.doors().is_shut(door));
                let delay = if is_delayed { DOOR_STRIDES * ground.stride } else { 0.0 };
                let walk = walk + delay + position.distance(self.all[exit.to as usize].position);
                self.improve(exit, walk);
            }
        }
        f32::INFINITY
    }

    /// Records a walk through an exit, if it is the shortest so far.
    fn improve(&mut self, exit: Exit, walk: f32) {
        let place = &mut self.all[exit.to as usize];
        if walk < place.walk {
            if place.walk == f32::INFINITY {
                self.reached.push(exit.to);
            }
            (place.walk, place.last_door) = (walk, exit.door);
            self.open.push(Reverse((walk.to_bits(), exit.to)));
        }
    }

    /// A diagonal is open where both ways round it are, so it needs no survey and cuts no corner.
    fn exits_with_diagonals(&mut self, ground: &Ground, place: u32) -> [Option<Exit>; 8] {
        let straight = self.exits(ground, place);
        let is_plain = |exit: &Exit| exit.door.is_none();
        let onward = straight.map(|exit| Some(self.exits(ground, exit.filter(is_plain)?.to)));
        let diagonal = |first: usize, second: usize| {
            let exit = onward[first]?[second].filter(is_plain)?;
            (onward[second]?[first] == Some(exit)).then_some(exit)
        };
        std::array::from_fn(
            |way| if way < 4 { straight[way] } else { diagonal(way - 4, (way + 1) % 4) },
        )
    }

    fn exits(&mut self, ground: &Ground, place: u32) -> [Option<Exit>; 4] {
        let Place { position, exits, .. } = self.all[place as usize];
        exits.unwrap_or_else(|| {
            let column = ground.column_at(position);
            let exits = DIRECTIONS.map(|way| {
                let (to, door) = ground.step(position, column.saturating_add(way))?;
                Some(Exit { to: self.place_at(ground, to), door })
            });
            *self.all[place as usize].exits.insert(exits)
        })
    }

    fn place_at(&mut self, ground: &Ground, position: Vec3) -> u32 {
        let column = ground.column_at(position);
        // Rounding must not split a floor in two, so the layers part at no round height.
        let layer = (position.z / ground.stride + 0.193).floor() as i32;
        *self.index.entry([column.y, column.x, layer]).or_insert_with(|| {
            self.all.push(Place { position, exits: None, walk: f32::INFINITY, last_door: None });
            self.all.len() as u32 - 1
        })
    }
}

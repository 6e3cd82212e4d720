//! The floors of a 3D level, as a graph of places to stand, and the shortest ways over it.

mod probe;
mod survey;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use crate::Result;
use crate::error::ensure;
use crate::world::World;
use probe::Probe;

const NO_PLACE: u32 = u32::MAX;
/// Paths lean toward their goal by this much. They are a little longer, and found much sooner.
const GREED: f32 = 1.2;
/// An eye that is more than this many eye heights above a floor is in the air.
const STANDING_REACH: f32 = 1.25;

struct Place {
    /// Where the eye is of a player who stands here.
    eye: Vec3,
    exits: [u32; 8],
}

/// Connected places, numbered from 0. The line between the eyes of two neighbours is clear.
pub(super) struct Floors {
    places: Vec<Place>,
    /// The cost of reaching each place, which is infinite between searches.
    cost: Vec<f32>,
    came_from: Vec<u32>,
}

impl Floors {
    pub fn of_level(world: &World, eye_height: f32) -> Result<Self> {
        survey::find_floors(probe_of(world, eye_height)?)
    }

    fn new(places: Vec<Place>) -> Self {
        let count = places.len();
        Self { places, cost: vec![f32::INFINITY; count], came_from: vec![NO_PLACE; count] }
    }

    pub fn place_count(&self) -> u32 {
        self.places.len() as u32
    }

    pub fn eye(&self, place: u32) -> Vec3 {
        self.places[place as usize].eye
    }

    pub fn neighbours(&self, place: u32) -> impl Iterator<Item = u32> + use<> {
        self.places[place as usize].exits.into_iter().filter(|&exit| exit != NO_PLACE)
    }

    pub fn nearest(&self, point: Vec3) -> u32 {
        let distance = |place: u32| self.eye(place).distance_squared(point);
        (0..self.place_count()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// The places of a short path, by A*, last first and with `start` at the end.
    pub fn path(&mut self, start: u32, goal: u32) -> Vec<u32> {
        let mut is_done = vec![false; self.places.len()];
        let mut touched = vec![start];
        // The bits of floats that are not negative are in the floats' own order.
        let mut open = BinaryHeap::from([Reverse((0, start))]);
        self.cost[start as usize] = 0.0;
        let mut last = start;
        while let Some(Reverse((_, place))) = open.pop() {
            if std::mem::replace(&mut is_done[place as usize], true) {
                continue;
            }
            last = place;
            if place == goal {
                break;
            }
            for next in self.neighbours(place).filter(|&next| !is_done[next as usize]) {
                let cost = self.cost[place as usize] + self.eye(place).distance(self.eye(next));
                if cost < self.cost[next as usize] {
                    (self.cost[next as usize], self.came_from[next as usize]) = (cost, place);
                    touched.push(next);
                    let total = cost + GREED * self.eye(next).distance(self.eye(goal));
                    open.push(Reverse((total.to_bits(), next)));
                }
            }
        }
        for place in touched {
            self.cost[place as usize] = f32::INFINITY;
        }
        let back = |&place: &u32| (place != start).then(|| self.came_from[place as usize]);
        std::iter::successors(Some(last), back).collect()
    }
}

fn probe_of(world: &World, eye_height: f32) -> Result<Probe<'_>> {
    ensure!(
        eye_height > 0.0 && eye_height.is_finite(),
        InvalidArgument,
        "the bots' eyeHeight must be finite and above 0, got {eye_height}"
    );
    Ok(Probe { world, eye_height })
}

/// The places where a player can stand in a level, on a square lattice.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StandingPlaces {
    /// The eye of a player at each place.
    pub eyes: Vec<Vec3>,
    /// The distance between neighbouring columns of the lattice.
    pub spacing: f32,
}

/// The places that bots walk on or, given some eyes, those that can be walked to from them.
///
/// # Errors
/// If the eye height is not above 0, or bots would have no floor.
pub fn standing_places(
    world: &World,
    eye_height: f32,
    from: Option<&[Vec3]>,
) -> Result<StandingPlaces> {
    let probe = probe_of(world, eye_height)?;
    let eyes = if let Some(eyes) = from {
        let heights = heights_above_floor(world, eyes, STANDING_REACH * eye_height);
        let up = world.axes().turn(Vec3::Z);
        let feet = eyes.iter().zip(heights).map(|(&eye, height)| eye - up * height);
        survey::places_around(probe, feet.filter(|foot| foot.is_finite()))
    } else {
        survey::find_floors(probe)?.places.iter().map(|place| place.eye).collect()
    };
    Ok(StandingPlaces { eyes, spacing: probe::SPACING * eye_height })
}

/// How far each point is above the first surface below it, within `reach`. NaN if there is none.
pub fn heights_above_floor(world: &World, points: &[Vec3], reach: f32) -> Vec<f32> {
    let down = world.axes().turn(Vec3::NEG_Z) * reach;
    let height =
        |&point: &Vec3| world.first_hit(point, point + down).map(|(share, _)| share * reach);
    points.iter().map(|point| height(point).unwrap_or(f32::NAN)).collect()
}

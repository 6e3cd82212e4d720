//! Finds the floors that a level is played on.
//!
//! A level has many surfaces that could be stood on: its floors, but also its roofs, the tops of
//! crates and the bottom of its sky. Each flat triangle votes for the connected floor that it is
//! part of, and the floor with the most votes wins.

use std::collections::HashMap;

use glam::{IVec2, Vec3};

use super::probe::{Probe, STEEPEST, Spot};
use super::{Floors, NO_PLACE, Place};
use crate::Result;
use crate::error::refusal;

/// At most this many triangles vote, picked evenly from the level's.
const MAX_VOTERS: usize = 1024;
/// A vote grows with a triangle's width up to this many eye heights, so that a sky has few.
const WIDEST_VOTE: f32 = 4.0;
/// A ceiling within this many eye heights shelters a floor.
const SHELTER_REACH: f32 = 12.0;
/// The weight of a vote under the open sky, which may be a roof's.
const OPEN_WEIGHT: f32 = 0.2;
/// The weight of a vote from a triangle that faces down, which is most likely a ceiling.
const FACE_DOWN_WEIGHT: f32 = 0.05;
/// A floor stops spreading at this many places: a square of 350 m, for an eye at 1.6 m.
const MAX_PLACES: usize = 1 << 19;

/// Straight steps, in turning order. A place's next four exits are the diagonals between them.
const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

struct Survey<'a> {
    probe: Probe<'a>,
    spots: Vec<Spot>,
    exits: Vec<[u32; 4]>,
    /// The spots of each column: one for each storey.
    columns: HashMap<IVec2, Vec<u32>>,
}

pub(super) fn find_floors(probe: Probe) -> Result<Floors> {
    let mut voters = voters(probe);
    let mut survey = Survey::new(probe);
    let total = |voters: &[(Spot, f32)]| voters.iter().map(|(_, vote)| vote).sum::<f32>();
    let (mut best, mut best_support) = (0..0, 0.0);
    while let Some((seed, vote)) = voters.pop() {
        let start = survey.spots.len();
        survey.spread_from(seed);
        let (joined, others): (Vec<_>, _) =
            voters.into_iter().partition(|&(spot, _)| survey.find(spot).is_some());
        voters = others;
        let support = vote + total(&joined);
        if support > best_support {
            (best, best_support) = (start..survey.spots.len(), support);
        }
        if best_support >= total(&voters) || survey.spots.len() >= 2 * MAX_PLACES {
            break;
        }
    }
    if best.len() < 2 {
        return Err(refusal!(
            InvalidArgument,
            "the level has no floor for bots with an eyeHeight of {}; \
             give it in the level's units, and check which axis is up",
            probe.eye_height
        ));
    }
    let renumbered = |exit: u32| if exit == NO_PLACE { exit } else { exit - best.start as u32 };
    let places = best.clone().map(|index| Place {
        eye: probe.eye_at(survey.spots[index]),
        exits: survey.all_exits(index).map(renumbered),
    });
    Ok(Floors::new(places.collect()))
}

/// The eyes of all places that can be walked to from some points on the floors.
pub(super) fn places_around(probe: Probe, feet: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let mut survey = Survey::new(probe);
    for seed in feet.filter_map(|point| probe.spot_near(point)) {
        if survey.find(seed).is_none() && survey.spots.len() < MAX_PLACES {
            survey.spread_from(seed);
        }
    }
    survey.spots.iter().map(|&spot| probe.eye_at(spot)).collect()
}

/// Spots on the level's flat triangles, each with its vote, the strongest last.
fn voters(probe: Probe) -> Vec<(Spot, f32)> {
    let flat: Vec<(Vec3, f32)> = (probe.world.level_triangles())
        .filter_map(|[a, b, c]| {
            let normal = probe.world.axes().turn((b - a).cross(c - a));
            let width = (normal.length().sqrt() / probe.eye_height).min(WIDEST_VOTE);
            let vote = if normal.z > 0.0 { width } else { width * FACE_DOWN_WEIGHT };
            (normal.z.abs() > STEEPEST * normal.length()).then_some(((a + b + c) / 3.0, vote))
        })
        .collect();
    let picked = flat.iter().step_by(flat.len().div_ceil(MAX_VOTERS).max(1));
    let mut voters: Vec<(Spot, f32)> = picked
        .filter_map(|&(middle, vote)| {
            let spot = probe.spot_near(middle)?;
            let weight = if probe.is_sheltered(spot, SHELTER_REACH) { 1.0 } else { OPEN_WEIGHT };
            Some((spot, vote * weight))
        })
        .collect();
    voters.sort_by(|a, b| a.1.total_cmp(&b.1));
    voters
}

impl<'a> Survey<'a> {
    fn new(probe: Probe<'a>) -> Self {
        Self { probe, spots: vec![], exits: vec![], columns: HashMap::new() }
    }

    fn find(&self, spot: Spot) -> Option<usize> {
        let mut known = self.columns.get(&spot.column)?.iter().map(|&index| index as usize);
        known.find(|&index| self.probe.is_level(self.spots[index], spot))
    }

    fn add(&mut self, spot: Spot) -> usize {
        self.columns.entry(spot.column).or_default().push(self.spots.len() as u32);
        self.spots.push(spot);
        self.exits.push([NO_PLACE; 4]);
        self.spots.len() - 1
    }

    /// Adds a spot, and all the new ones that can be walked to from it.
    fn spread_from(&mut self, seed: Spot) {
        let start = self.add(seed);
        let mut from = start;
        while from < self.spots.len() {
            for (direction, step) in STEPS.into_iter().enumerate() {
                if self.exits[from][direction] != NO_PLACE {
                    continue;
                }
                let Some(spot) = self.probe.step(self.spots[from], step) else { continue };
                let may_grow = self.spots.len() - start < MAX_PLACES;
                let to = match self.find(spot) {
                    Some(known) if known >= start => known,
                    None if may_grow && self.probe.has_room(spot) => self.add(spot),
                    _ => continue,
                };
                self.exits[from][direction] = to as u32;
                self.exits[to][(direction + 2) % 4] = from as u32;
            }
            from += 1;
        }
    }

    /// A diagonal step may not cut a corner, so both ways round must lead to its end.
    fn all_exits(&self, from: usize) -> [u32; 8] {
        let straight = self.exits[from];
        let via = |first: usize, second: usize| {
            self.exits.get(straight[first] as usize).map_or(NO_PLACE, |exits| exits[second])
        };
        let eye = |index: usize| self.probe.eye_at(self.spots[index]);
        let diagonal = |first: usize| {
            let second = (first + 1) % 4;
            let to = via(first, second);
            let is_open = to != NO_PLACE
                && to == via(second, first)
                && self.probe.is_clear(eye(from), eye(to as usize));
            if is_open { to } else { NO_PLACE }
        };
        std::array::from_fn(|exit| if exit < 4 { straight[exit] } else { diagonal(exit - 4) })
    }
}

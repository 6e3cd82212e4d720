//! The positions of points.
//!
//! Each point has its own precision: it lies on every `2^shift`th step of the grid. A point that
//! must be exact also has corrections, which count the `f32`s from there to its true position.

use glam::{IVec3, Vec3, Vec3A};

use super::coder::{Coder, Guess, Lengths, Probability, Symbols};
use super::header::require;
use super::lattice::dot;
use super::model::{Model, Point};
use crate::Result;
use crate::mesh::data::MAX_MAGNITUDE;
use crate::mesh::history::NONE;

/// Shifts are even, and at most this.
pub(super) const MAX_SHIFT: u32 = 22;
/// This symbol comes before the shift of a point that has corrections.
const CORRECTED: usize = 15;
/// Inserting into a longer sorted list would be slow.
const MAX_KNOWN: usize = 4096;

/// Where a writer wants a point.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub place: IVec3,
    pub shift: u32,
    pub corrections: IVec3,
}

/// How precisely a point is given.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub shift: u32,
    /// A bit for each axis that has a correction.
    corrected: usize,
}

// How a coordinate of a face's new point is given, unless it is one of three guesses.
const KNOWN: usize = 3;
const FRESH: usize = 4;

pub(super) struct PointOdds {
    /// The shift's table is chosen by the kind of point: a face's, a far end or a near end.
    shifts: Vec<Symbols>,
    corrected_axes: Symbols,
    /// The last correction for each axis, by a hash of the coordinate.
    corrections: Vec<[i32; 3]>,
    same_correction: Probability,
    correction: Lengths,
    /// The table is chosen by how the axis before was given.
    ways: Vec<Symbols>,
    /// For each axis, the coordinates so far and their mirror images, in order. Modelled shapes
    /// use few.
    known: [Vec<i32>; 3],
    rank: Lengths,
    fresh: Lengths,
    age: Lengths,
    is_new: Probability,
    /// About how far a point with no face beside it has been from the point before.
    usual_jump: f32,
    /// Where the next new point is expected, if not by the last: a leaf comes beside the one that
    /// covered for it.
    pub landmark: Option<Vec3A>,
}

impl Default for PointOdds {
    fn default() -> Self {
        Self {
            shifts: vec![Symbols::new(&[1, 1, 1, 1, 8, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 2]); 4],
            corrected_axes: Symbols::new(&[0, 4, 4, 2, 4, 2, 2, 6]),
            corrections: vec![[0; 3]; 1024],
            same_correction: Probability::default(),
            correction: Lengths::default(),
            ways: vec![Symbols::new(&[12, 8, 8, 14, 10]); 6],
            known: Default::default(),
            rank: Lengths::default(),
            fresh: Lengths::default(),
            age: Lengths::default(),
            is_new: Probability::default(),
            usual_jump: 500_000.0,
            landmark: None,
        }
    }
}

impl PointOdds {
    #[inline(never)]
    pub fn code_form(&mut self, io: &mut impl Coder, kind: usize, spot: &Spot) -> Form {
        let shift = spot.shift as usize / 2;
        let corrected = spot.corrections.cmpne(IVec3::ZERO).bitmask() as usize;
        let first =
            io.symbol(&mut self.shifts[kind], if corrected > 0 { CORRECTED } else { shift });
        let (shift, corrected) = if first == CORRECTED {
            (io.symbol(&mut self.shifts[3], shift), io.symbol(&mut self.corrected_axes, corrected))
        } else {
            (first, 0)
        };
        Form { shift: (2 * shift as u32).min(MAX_SHIFT), corrected }
    }

    #[inline(never)]
    fn correct(&mut self, io: &mut impl Coder, point: &mut Point, form: Form, spot: &Spot) {
        for axis in (0..3).filter(|axis| form.corrected >> axis & 1 == 1) {
            let hash = (point.place[axis] as i32 as u32).wrapping_mul(0x9E37_79B1) >> 22;
            let (last, wanted) =
                (&mut self.corrections[hash as usize][axis], spot.corrections[axis]);
            if *last == 0 || !io.bit(&mut self.same_correction, wanted == *last) {
                *last = io.near(&mut self.correction, Guess::new(0.0, 256.0), 0, wanted);
            }
            let exact = f32::from_bits(point.position[axis].to_bits().wrapping_add_signed(*last));
            if exact.abs() <= MAX_MAGNITUDE {
                point.position[axis] = exact;
            }
        }
    }

    /// Codes a coordinate as one of `guesses`, as one that is known, or afresh.
    fn code_coordinate(
        &mut self,
        io: &mut impl Coder,
        (axis, way_before): (usize, usize),
        (guesses, miss): ([i32; 3], f32),
        (shift, value): (u32, i32),
    ) -> (usize, i32) {
        let known = &mut self.known[axis];
        let rank_of = |value: i32| known.partition_point(|&other| other < value) as i32;
        let way = io.ask(|_| {
            let otherwise = if known.binary_search(&value).is_ok() { KNOWN } else { FRESH };
            guesses.iter().position(|&guess| guess == value).unwrap_or(otherwise)
        });
        let way = io.symbol(&mut self.ways[way_before], way).min(FRESH);
        if way == KNOWN {
            let (start, reach) = (guesses[0], miss as i32);
            let nearby =
                rank_of(start.saturating_add(reach)) - rank_of(start.saturating_sub(reach));
            let guess = Guess { value: rank_of(start), miss: nearby as f32 / 2.0 };
            let rank = io.ask(|_| rank_of(value));
            let rank = io.near(&mut self.rank, guess, 0, rank);
            return (way, known.get(rank as usize).copied().unwrap_or(0));
        }
        let value = match guesses.get(way) {
            Some(&guess) => guess,
            None => io.near(&mut self.fresh, Guess { value: guesses[0], miss }, shift, value),
        };
        if known.len() >= MAX_KNOWN {
            known.clear();
        }
        for value in [value, value.wrapping_neg()] {
            if let Err(rank) = known.binary_search(&value) {
                known.insert(rank, value);
            }
        }
        (way, value)
    }
}

impl Model {
    /// A point with no corners at `place`, after any corrections.
    #[inline]
    pub fn settle(&mut self, io: &mut impl Coder, place: Vec3A, form: Form, spot: &Spot) -> Point {
        let mut point = Point { place, position: self.grid.restore(place), first_corner: NONE };
        if form.corrected > 0 {
            self.point_odds.correct(io, &mut point, form, spot);
        }
        point
    }

    /// Names the point at a corner with no help from its surroundings.
    pub fn code_any_point(&mut self, io: &mut impl Coder, corner: usize) -> Result<u32> {
        let point = io.ask(|source| source.point(corner));
        if !io.bit(&mut self.point_odds.is_new, point == NONE) {
            return self.code_old_point(io, point);
        }
        let spot = io.ask(|source| source.introduce(corner));
        Ok(self.code_new_point(io, &spot, None))
    }

    pub fn code_old_point(&mut self, io: &mut impl Coder, point: u32) -> Result<u32> {
        let count = self.points.len() as u32;
        let age = count.wrapping_sub(point).wrapping_sub(1);
        let age = io.number(&mut self.point_odds.age, 64.0, age);
        require(age < count)?;
        Ok(count - 1 - age)
    }

    /// Codes a new point. `beside` is the edge that its face stands on, and then the far point of
    /// the face behind that edge.
    pub fn code_new_point(
        &mut self,
        io: &mut impl Coder,
        spot: &Spot,
        beside: Option<[u32; 3]>,
    ) -> u32 {
        let last = self.points.last().map_or(Vec3A::ZERO, |point| point.place);
        let last = self.point_odds.landmark.take().unwrap_or(last);
        let [a, b, behind] = beside.map_or([last; 3], |points| points.map(|at| self.place(at)));
        let misses = if beside.is_some() {
            let sides = (a - behind).abs() + (b - behind).abs() + (a - b).abs();
            (sides + dot(sides, Vec3A::ONE) / 3.0) / 12.0
        } else {
            Vec3A::splat(self.point_odds.usual_jump)
        };
        let form = self.point_odds.code_form(io, 0, spot);
        let (mut place, mut way) = (Vec3::ZERO, FRESH + 1);
        for axis in 0..3 {
            let guesses = [a[axis] + b[axis] - behind[axis], a[axis], b[axis]].map(|at| at as i32);
            let value;
            (way, value) = self.point_odds.code_coordinate(
                io,
                (axis, way),
                (guesses, misses[axis]),
                (form.shift, spot.place[axis]),
            );
            place[axis] = value as f32;
        }
        if beside.is_none() {
            let jump = dot((Vec3A::from(place) - last).abs(), Vec3A::ONE) / 3.0;
            self.point_odds.usual_jump += (jump - self.point_odds.usual_jump) / 4.0;
        }
        let point = self.settle(io, place.into(), form, spot);
        self.points.push(point);
        self.points.len() as u32 - 1
    }
}

//! Chooses the cheapest way to give each value of an attribute.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use super::plans::{Plan, fit_plans};
use super::precision::Precision;
use super::shift_within;
use crate::mesh::codec::coder::in_steps;
use crate::mesh::codec::lattice::{Field, Kind};
use crate::mesh::codec::values::{CORRECTED, Choice, EARLIER, GUESSED};
use crate::mesh::history::History;
use crate::mesh::layout::Layout;

/// The greatest shift that the format has for a value.
const MAX_SHIFT: u32 = 18;

pub(super) struct Fields {
    plans: Vec<Plan>,
    /// The newest version that was written for each value of each field, by hash.
    versions: HashMap<u64, u32>,
    /// The value in hand, and its hash.
    pub wanted: Vec<i32>,
    key: u64,
    scratch: Vec<i32>,
}

/// A vertex that is being written.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub row: &'a [f32],
    /// The row that it has at full detail, if that has the same position.
    pub final_row: Option<&'a [f32]>,
    /// If a later split replaces it, the error of the level before that.
    pub error: Option<f32>,
}

impl Fields {
    /// Fits the finest level, which `history` must be at.
    pub fn fit(
        history: &History,
        layout: &Layout,
        precision: &Precision,
        bits: Option<u32>,
    ) -> Self {
        let plans = fit_plans(history, layout, precision, bits);
        Self { plans, versions: HashMap::new(), wanted: Vec::new(), key: 0, scratch: Vec::new() }
    }

    pub fn list(&self) -> Vec<Field> {
        self.plans.iter().map(|plan| plan.field.clone()).collect()
    }

    /// Sets `wanted`, and returns how far from it a value may be.
    fn aim(&mut self, index: usize, subject: Subject) -> u32 {
        let plan = &self.plans[index];
        let [least, most] = plan.rough_steps;
        let step = subject.error.map_or(0.0, |error| (error * plan.roughness).max(least).min(most));
        plan.quantise(subject.row, shift_within(step).min(MAX_SHIFT), &mut self.wanted);
        if plan.moves_the_point() {
            return 0;
        }
        let slack = (step / 2.0) as u32;
        if let Some(row) = subject.final_row.filter(|_| slack > 0) {
            // A value that will serve to the end is written once.
            plan.quantise(row, 0, &mut self.scratch);
            if distance(&self.scratch, &self.wanted) <= slack {
                std::mem::swap(&mut self.scratch, &mut self.wanted);
                return 0;
            }
        }
        slack
    }

    /// How to give a field, and whether its guess is the mirrored one.
    pub fn choose<'a>(
        &mut self,
        (index, subject): (usize, Subject),
        (version, copies): (u32, &[u32]),
        values_of: impl Fn(u32) -> &'a [i32],
        predict: impl Fn(bool, &mut [i32]),
    ) -> (Choice, bool) {
        let slack = self.aim(index, subject);
        let mut shift = shift_within(2.0 * slack as f32).min(MAX_SHIFT);
        let Self { plans, wanted, scratch, .. } = self;
        let plan = &plans[index];
        let is_direction = plan.field.kind == Kind::Direction;
        let exact = is_direction.then(|| plan.exact_direction(subject.row));
        let serves = |values: &[i32]| {
            let is_near = |exact: Vec3| IVec3::from_slice(values).as_vec3().abs_diff_eq(exact, 0.9);
            distance(values, wanted) <= slack || exact.is_some_and(is_near)
        };
        let mix = |key: u64, &value: &i32| {
            (key.rotate_left(21) ^ u64::from(value as u32)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        self.key = wanted.iter().fold(mix(1, &(index as i32)), mix);
        let choice = |way| Choice { way, age: 0 };
        if serves(values_of(copies[0])) && plan.holds(values_of(copies[0])) {
            return (choice(0), false);
        }

        scratch.resize(wanted.len(), 0);
        let [mirrored_miss, miss] = [true, false].map(|is_mirrored| {
            predict(is_mirrored, scratch);
            distance(scratch, wanted)
        });
        let is_mirrored = mirrored_miss < miss;
        predict(is_mirrored, scratch);
        if serves(scratch) && plan.holds(scratch) {
            return (choice(GUESSED), is_mirrored);
        }
        let can_copy =
            |&old: &u32| old < version && serves(values_of(old)) && plan.holds(values_of(old));
        if let Some(way) = copies.iter().position(can_copy) {
            return (choice(way), false);
        }

        if !is_direction {
            let total = if plan.field.kind == Kind::Weights { plan.field.total() } else { 0 };
            let spare = wanted.iter().fold(total, |bits, value| bits | value).trailing_zeros();
            let rounded = wanted.iter().map(|&value| in_steps(value, shift) << shift);
            if !rounded.eq(wanted.iter().copied()) && !plan.holds_after_rounding(wanted, shift) {
                shift = 0;
            }
            shift = shift.max(spare.min(MAX_SHIFT) & !1);
        }
        let bits_of = |size: u32| 32 - size.leading_zeros();
        let misses =
            scratch.iter().zip(&*wanted).map(|(&a, &b)| 2 + bits_of(a.abs_diff(b) >> shift));
        let cost = misses.sum::<u32>() * if is_direction { 2 } else { 3 } / 3;
        let age = self.versions.get(&self.key).copied().filter(can_copy).map(|old| version - old);
        match age.filter(|&age| bits_of(age) + 1 < cost) {
            Some(age) => (Choice { way: EARLIER, age }, false),
            None => (choice(CORRECTED + shift as usize / 2), is_mirrored),
        }
    }

    /// Notes that the value in hand has been written in a version.
    pub fn remember(&mut self, version: u32) {
        self.versions.insert(self.key, version);
    }
}

fn distance(a: &[i32], b: &[i32]) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| a.abs_diff(b)).max().unwrap_or(0)
}

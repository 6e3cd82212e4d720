//! Chooses each attribute's lattice, and how rough its values may be at coarse levels.

use glam::Vec3;

use super::grids::Table;
use super::precision::Precision;
use super::{positive_median, power_below, shift_within};
use crate::mesh::codec::coder::in_steps;
use crate::mesh::codec::lattice::{Field, Kind, integer_of, onto_octahedron};
use crate::mesh::history::History;
use crate::mesh::layout::{Column, FIRST_CHANNEL, Layout, Role};

/// Texture coordinates get this step, however far they reach: a quarter of a texel of a 1,024 px
/// texture. Dense ones get up to the second.
const UV_STEPS: [f32; 2] = [1.0 / 4096.0, 1.0 / 65536.0];
/// A direction gets about 8 bits for each of two numbers, or 10 on a gently curved surface.
const DIRECTION_TOTALS: [f32; 2] = [126.0, 510.0];
/// The median edge keeps this many steps of change, if the bounds above allow.
const STEPS_PER_EDGE: f32 = 8.0;
/// At most this many faces are sampled for the change along an edge.
const SAMPLES: usize = 4096;

/// A field, and how rough its values may be in a vertex that a later split replaces.
pub(super) struct Plan {
    pub field: Field,
    /// The step in the field's integers for each unit of a level's error, and the step's bounds.
    pub roughness: f32,
    pub rough_steps: [f32; 2],
    /// The least and greatest integers, which a rough value must keep within.
    range: [i32; 2],
}

impl Plan {
    /// Whether the field moves a posed point. The vertices on the two sides of a seam must then get
    /// the very same values, or the seam would open.
    pub fn moves_the_point(&self) -> bool {
        matches!(self.field.role, Role::Morph | Role::Joints | Role::JointWeights)
    }

    pub fn holds(&self, values: &[i32]) -> bool {
        match self.field.kind {
            Kind::Numbers => {
                values.iter().all(|value| (self.range[0]..=self.range[1]).contains(value))
            }
            Kind::Direction | Kind::Weights => values.iter().any(|&value| value != 0),
        }
    }

    pub fn holds_after_rounding(&self, values: &[i32], shift: u32) -> bool {
        values.iter().all(|&value| self.holds(&[in_steps(value, shift) << shift]))
    }

    fn numbers<'a>(&self, row: &'a [f32]) -> &'a [f32] {
        &row[FIRST_CHANNEL..][self.field.span.clone()]
    }

    pub fn exact_direction(&self, row: &[f32]) -> Vec3 {
        let direction = Vec3::from_slice(self.numbers(row));
        direction * (self.field.total() as f32 / direction.abs().element_sum())
    }

    /// The integers for a row. Only a field that moves the point is rounded to the shift here,
    /// since the others may take any value that is near enough.
    pub fn quantise(&self, row: &[f32], shift: u32, out: &mut Vec<i32>) {
        let (field, numbers) = (&self.field, self.numbers(row));
        out.clear();
        match field.kind {
            Kind::Direction => {
                out.extend(onto_octahedron(Vec3::from_slice(numbers), field.total()).to_array());
            }
            Kind::Weights => {
                // Rounding the running sum keeps the total exact.
                let steps = field.total() >> shift;
                let scale = steps as f32 / numbers.iter().sum::<f32>().max(1e-9);
                let (mut exact, mut given) = (0.0, 0);
                for (at, &weight) in numbers.iter().enumerate() {
                    exact += weight * scale;
                    let sum = if at + 1 == numbers.len() { steps } else { exact.round() as i32 };
                    let share = sum.clamp(given, steps) - given;
                    given += share;
                    out.push(share << shift);
                }
            }
            Kind::Numbers => {
                let shift = if self.moves_the_point() { shift } else { 0 };
                let integers = numbers.iter().zip(&field.origins);
                let integers =
                    integers.map(|(value, origin)| integer_of((value - origin) / field.step));
                out.extend(integers.map(|value| in_steps(value, shift) << shift));
            }
        }
    }
}

/// A plan for each attribute, and one more for a tangent's sign. `history` must be at its finest
/// level.
pub(super) fn fit_plans(
    history: &History,
    layout: &Layout,
    precision: &Precision,
    bits: Option<u32>,
) -> Vec<Plan> {
    let mut plans = Vec::new();
    for column in &layout.columns {
        let table = Table::new(&history.rows, layout.stride, column.span.clone());
        let fitter = Fitter { history, layout, precision, column, table, bits };
        let plan = fitter.plan();
        let rest = plan.field.span.end..column.span.end - FIRST_CHANNEL;
        plans.push(plan);
        if !rest.is_empty() {
            let field = Field {
                kind: Kind::Numbers,
                role: column.role,
                span: rest,
                step: 1.0,
                origins: vec![0.0],
            };
            plans.push(Plan { field, roughness: 0.0, rough_steps: [0.0; 2], range: [-1, 1] });
        }
    }
    plans
}

/// The choice of one attribute's lattice.
struct Fitter<'a> {
    history: &'a History,
    layout: &'a Layout,
    precision: &'a Precision,
    column: &'a Column,
    table: Table<'a>,
    bits: Option<u32>,
}

impl Fitter<'_> {
    fn plan(&self) -> Plan {
        let (kind, role, widest) = (self.kind(), self.column.role, self.table.widest());
        let (step, origins) = self.lattice(kind);
        let start = self.column.span.start - FIRST_CHANNEL;
        let field = Field { kind, role, span: start..start + origins.len(), step, origins };

        // A step of this many of the attribute's units counts, in the builder's measure, about as
        // much as one unit of error.
        let size = self.precision.longest.max(1e-30);
        let (per_error, least, most) = match role {
            _ if self.bits.is_some() => (0.0, 0.0, 0.0),
            _ if kind == Kind::Direction => (300.0 / size, 0.2, 0.4),
            _ if kind == Kind::Weights => (0.0, 1.0 / 16.0, 1.0 / 16.0),
            Role::Normal | Role::Tangent => (0.0, widest / 16.0, widest / 16.0),
            Role::Uv if !self.column.is_whole() => {
                (4.0 * self.median_change(true).unwrap_or(0.0), 1.0 / 512.0, 1.0 / 16.0)
            }
            Role::Morph => (2.0, 0.0, widest / 64.0),
            Role::Other => (30.0 * widest / size, 0.0, widest / 32.0),
            _ => (0.0, 0.0, 0.0),
        };
        let integers = |ends: &[f32]| -> Vec<i32> {
            let ends = ends.iter().zip(&field.origins);
            ends.map(|(end, origin)| integer_of((end - origin) / step)).collect()
        };
        let range = [
            integers(&self.table.lows).into_iter().min().unwrap_or(0),
            integers(&self.table.highs).into_iter().max().unwrap_or(0),
        ];
        Plan { field, roughness: per_error / step, rough_steps: [least / step, most / step], range }
    }

    fn kind(&self) -> Kind {
        let is_one = |size: f32| (size - 1.0).abs() < 0.02;
        let is_direction = |item: &[f32]| {
            is_one(Vec3::from_slice(item).length())
                && item.get(3).is_none_or(|sign| sign.abs() == 1.0)
        };
        let is_mix = |item: &[f32]| is_one(item.iter().sum()) && item.iter().all(|&it| it >= 0.0);
        let has_all_weights = self.column.span.len() == self.layout.influences.len();
        match self.column.role {
            _ if self.column.is_whole() => Kind::Numbers,
            Role::Normal | Role::Tangent if self.table.items().all(is_direction) => Kind::Direction,
            Role::JointWeights if has_all_weights && self.table.items().all(is_mix) => {
                Kind::Weights
            }
            _ => Kind::Numbers,
        }
    }

    /// The step, and each number's origin.
    fn lattice(&self, kind: Kind) -> (f32, Vec<f32>) {
        let Table { lows, highs, .. } = &self.table;
        let (widest, zeros) = (self.table.widest(), vec![0.0; lows.len()]);
        // A constant is its own origin, and so is exact.
        let nearest_zero =
            || lows.iter().zip(highs).map(|(&low, &high)| 0f32.clamp(low, high)).collect();
        let fine_enough = || self.median_change(false).unwrap_or(1.0) / STEPS_PER_EDGE;
        let step = match (kind, self.bits, self.column.role) {
            (Kind::Direction, bits, _) => {
                let [least, most] = DIRECTION_TOTALS;
                let usual = || ((0.5 / fine_enough() / 6.0).ceil() * 6.0).clamp(least, most);
                let total = bits.map_or_else(usual, |bits| (1 << (bits - 1)) as f32);
                return (total.recip(), vec![0.0; 3]);
            }
            (Kind::Weights, bits, _) => return (1.0 / (1 << bits.unwrap_or(8)) as f32, zeros),
            _ if self.column.is_whole() => return (1.0, zeros),
            (_, Some(bits), _) => {
                return ((widest / ((1 << bits) - 1) as f32).max(1e-30), nearest_zero());
            }
            (.., Role::Uv) => power_below(fine_enough()).clamp(UV_STEPS[1], UV_STEPS[0]),
            (.., Role::Morph) => power_below(self.precision.usual_step().min(widest / 256.0)),
            (.., Role::JointWeights) => power_below(widest / 16384.0),
            (.., Role::Normal | Role::Tangent) => power_below(widest / 256.0),
            _ => power_below(widest / 2048.0),
        };
        match self.table.find_grid(step / 2.0) {
            // Coarse levels need values between those of a very coarse grid.
            Some(found) => {
                let shift = shift_within(found.step / (widest / 256.0));
                (found.step / (1 << shift) as f32, lows.clone())
            }
            None if self.column.role == Role::Uv => (step, zeros),
            None => (step, nearest_zero()),
        }
    }

    /// The median change of the attribute along an edge: in all, or for each unit of length.
    fn median_change(&self, is_per_length: bool) -> Option<f32> {
        let faces = self.history.corners.as_chunks::<3>().0;
        let edges =
            faces.iter().step_by(faces.len() / SAMPLES + 1).flat_map(|&[a, b, c]| [[a, b], [b, c]]);
        positive_median(edges.map(|ends| {
            let [a, b] = ends.map(|vertex| self.history.row(vertex));
            let change =
                self.column.span.clone().map(|at| (a[at] - b[at]).abs()).fold(0.0, f32::max);
            let length = Vec3::from_slice(a).distance(Vec3::from_slice(b));
            match change {
                // This is the noise of floats on a flat face.
                ..1e-5 => 0.0,
                _ if is_per_length => change / length.max(1e-20),
                _ => change,
            }
        }))
    }
}

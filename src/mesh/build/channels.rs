//! What each attribute adds to the error, and how its values are kept meaningful.

use glam::Vec3;

use super::weld::mix;
use crate::Result;
use crate::error::ensure;
use crate::mesh::data::{MAX_WHOLE, Scalar};
use crate::mesh::layout::{Column, Layout, Role};

// The share of the diagonal that a change across an attribute's whole range counts as.
const DIRECTION_WEIGHT: f32 = 0.006;
const UV_WEIGHT: f32 = 0.25;
const SKIN_WEIGHT: f32 = 0.06;
const OTHER_WEIGHT: f32 = 0.03;
/// A morph target's error counts as this much of the same error in the mesh itself.
const MORPH_WEIGHT: f32 = 0.5;

/// Joints and labels have no order, so each stands for a fixed random point in this many
/// dimensions. A weighted sum of such points varies smoothly where the skin weights do.
const LABEL_DIMENSIONS: u32 = 4;

enum Source {
    /// A number in the row that is interpolated, within the range that the input has.
    Number {
        at: usize,
        low: f32,
        high: f32,
    },
    Skin {
        dimension: u32,
    },
    /// The sum of the squared skin weights. Where weights blend, even linearly, a posed surface
    /// curves; so does this, which keeps vertices in an elbow.
    Bend,
    Label {
        column: usize,
        dimension: u32,
    },
}

/// One number that varies over the surface and counts in the error.
pub(super) struct Channel {
    source: Source,
    /// The squared distance, in working units, that a difference of 1 counts as.
    pub weight: f32,
}

pub(super) struct Channels<'a> {
    layout: &'a Layout,
    pub list: Vec<Channel>,
    influences: Vec<(f32, f32)>,
}

impl<'a> Channels<'a> {
    pub fn new(layout: &'a Layout, rows: &[f32], diagonal: f32, scale: f32) -> Result<Self> {
        let mut list = Vec::new();
        let mut has_skin = false;
        for (index, column) in layout.columns.iter().enumerate() {
            let values = |at: usize| rows[at..].iter().step_by(layout.stride).copied();
            ensure!(
                !column.is_whole()
                    || column
                        .span
                        .clone()
                        .flat_map(values)
                        .all(|value| value.trunc() == value && value.abs() <= MAX_WHOLE),
                InvalidArgument,
                "attribute {} holds integers or labels, so its values must be whole and within 16777215 of 0",
                column.format.name
            );
            let range = |at| {
                values(at).fold((f32::MAX, f32::MIN), |(low, high), value| {
                    (low.min(value), high.max(value))
                })
            };
            let ranges: Vec<_> = column.span.clone().map(range).collect();
            let weight = (distance_per_unit(column, &ranges, diagonal, scale)
                * column.format.weight)
                .min(1e12)
                .powi(2);
            let mut add = |source| list.push(Channel { source, weight });
            match column.role {
                Role::Joints => {}
                Role::JointWeights if std::mem::replace(&mut has_skin, true) => {}
                Role::JointWeights => {
                    (0..LABEL_DIMENSIONS).for_each(|dimension| add(Source::Skin { dimension }));
                    add(Source::Bend);
                }
                Role::Label => (0..LABEL_DIMENSIONS)
                    .for_each(|dimension| add(Source::Label { column: index, dimension })),
                _ => {
                    let size = if column.role == Role::Tangent { 3 } else { ranges.len() };
                    for (at, &(low, high)) in column.span.clone().zip(&ranges[..size]) {
                        add(Source::Number { at, low, high });
                    }
                }
            }
        }
        Ok(Self { layout, list, influences: Vec::new() })
    }

    pub fn read(&self, channel: &Channel, row: &[f32]) -> f32 {
        match channel.source {
            Source::Number { at, .. } => row[at],
            Source::Skin { dimension } => {
                let term = |&(joint, weight): &(usize, usize)| {
                    row[weight] * scatter(row[joint] as i32 as u32, dimension)
                };
                self.layout.influences.iter().map(term).sum::<f32>()
                    / self.total_weight(row).max(1e-9)
            }
            Source::Bend => {
                let total = self.total_weight(row).max(1e-9);
                let square = |&(_, weight): &(usize, usize)| (row[weight] / total).powi(2).min(1.0);
                2.0 * self.layout.influences.iter().map(square).sum::<f32>()
            }
            Source::Label { column, dimension } => {
                let labels = &row[self.layout.columns[column].span.clone()];
                scatter(
                    labels.iter().fold(0, |hash, &label| mix(hash, label as i32 as u32)),
                    dimension,
                )
            }
        }
    }

    fn total_weight(&self, row: &[f32]) -> f32 {
        self.layout.influences.iter().map(|&(_, weight)| row[weight]).sum()
    }

    /// Sets the interpolated numbers of a row. Directions keep the length that they had.
    pub fn write(&self, values: impl Iterator<Item = f32>, before: &[f32], row: &mut [f32]) {
        for (channel, value) in self.list.iter().zip(values) {
            if let Source::Number { at, low, high } = channel.source
                && value.is_finite()
            {
                row[at] = value.clamp(low, high);
            }
        }
        for column in &self.layout.columns {
            let (before, values) = (&before[column.span.clone()], &mut row[column.span.clone()]);
            if matches!(column.role, Role::Normal | Role::Tangent) && values != before {
                let before = Vec3::from_slice(before);
                let direction = Vec3::from_slice(values).try_normalize();
                let mut restored =
                    direction.map_or(before, |direction| direction * before.length());
                if let Some(limit) = direction_limit(column.format.scalar) {
                    restored = restored.clamp(Vec3::splat(-limit), Vec3::splat(limit));
                }
                // Unsigned integers hold a direction with an offset, which has no length to keep.
                if !matches!(column.format.scalar, Scalar::U8 | Scalar::U16 | Scalar::U32) {
                    restored.write_to_slice(values);
                }
            }
            if column.is_whole() {
                for value in values {
                    *value = value.round();
                }
            }
        }
    }

    /// Mixes `share` of another vertex's skinning into a row, joint by joint, keeping the heaviest
    /// joints and the sum of the weights.
    pub fn blend_skin(&mut self, row: &mut [f32], other: &[f32], share: f32) {
        let slots = &self.layout.influences;
        let total = self.total_weight(row);
        let mixed = &mut self.influences;
        mixed.clear();
        for (source, share) in [(&*row, 1.0 - share), (other, share)] {
            for &(joint, weight) in slots {
                match mixed.iter_mut().find(|(known, _)| *known == source[joint]) {
                    Some((_, sum)) => *sum += source[weight] * share,
                    None => mixed.push((source[joint], source[weight] * share)),
                }
            }
        }
        while mixed.len() > slots.len() {
            let lighter = |a: usize, b: usize| if mixed[b].1 <= mixed[a].1 { b } else { a };
            mixed.remove((0..mixed.len()).fold(0, lighter));
        }
        let kept: f32 = mixed.iter().map(|influence| influence.1).sum();
        if !(kept > 1e-9) {
            return;
        }
        mixed.resize(slots.len(), (mixed[0].0, 0.0));
        let is_whole = self
            .layout
            .columns
            .iter()
            .any(|column| column.role == Role::JointWeights && column.is_whole());
        // Rounding the running sum keeps integer weights adding up exactly.
        let (mut exact, mut given) = (0.0, 0.0);
        for (&(joint, weight), &(mixed_joint, mixed_weight)) in slots.iter().zip(&*mixed) {
            let share = mixed_weight / kept * total;
            exact += share;
            (row[joint], row[weight]) =
                (mixed_joint, if is_whole { exact.round() - given } else { share });
            given += row[weight];
        }
    }
}

fn direction_limit(scalar: Scalar) -> Option<f32> {
    match scalar {
        Scalar::I8 => Some(127.0),
        Scalar::I16 => Some(32767.0),
        Scalar::I32 => Some(MAX_WHOLE),
        _ => None,
    }
}

fn distance_per_unit(column: &Column, ranges: &[(f32, f32)], diagonal: f32, scale: f32) -> f32 {
    let widest = ranges.iter().fold(0.0, |widest: f32, (low, high)| widest.max(high - low));
    let largest = ranges.iter().fold(0.0, |largest: f32, (low, high)| largest.max(-low).max(*high));
    let over = |range: f32| if range > 0.0 { diagonal / range } else { 0.0 };
    match column.role {
        Role::Normal | Role::Tangent => DIRECTION_WEIGHT * over(2.0 * largest),
        Role::Uv => UV_WEIGHT * over(widest),
        Role::Morph => MORPH_WEIGHT * scale,
        Role::Joints | Role::JointWeights => SKIN_WEIGHT * diagonal,
        Role::Label => OTHER_WEIGHT * diagonal,
        // Noise in a value that is all but constant should not be blown up to a full range.
        Role::Other => OTHER_WEIGHT * over(widest.max(largest / 16.0)),
    }
}

/// A fixed pseudo-random number from 0 to 1.
fn scatter(label: u32, dimension: u32) -> f32 {
    let hash = xxhash_rust::xxh32::xxh32(&label.to_le_bytes(), dimension);
    (hash >> 8) as f32 / (1 << 24) as f32
}

//! Where each attribute lies in a vertex's row of numbers, and what its name says about it.

use std::ops::Range;

use super::data::{AttributeFormat, MAX_CHANNELS, MAX_NAME_BYTES, Scalar};
use crate::Result;
use crate::error::ensure;

/// A row is x, y, z, the number of its point, then the attributes.
pub(super) const POINT_COLUMN: usize = 3;
pub(super) const FIRST_CHANNEL: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Normal,
    /// A direction and, in a fourth number, a handedness.
    Tangent,
    Uv,
    /// A displacement in world units.
    Morph,
    Joints,
    /// The weights that go with a `Joints` attribute, slot for slot.
    JointWeights,
    Label,
    Other,
}

#[derive(Clone)]
pub(super) struct Column {
    pub format: AttributeFormat,
    pub role: Role,
    pub span: Range<usize>,
}

impl Column {
    pub fn is_whole(&self) -> bool {
        self.format.scalar != Scalar::F32 || matches!(self.role, Role::Joints | Role::Label)
    }
}

#[derive(Clone)]
pub(super) struct Layout {
    pub columns: Vec<Column>,
    /// Numbers in a row.
    pub stride: usize,
    /// For each of a vertex's influences, where its joint and its weight lie in the row.
    pub influences: Vec<(usize, usize)>,
}

impl Layout {
    pub fn new(formats: Vec<AttributeFormat>) -> Result<Self> {
        let mut layout =
            Self { columns: Vec::new(), stride: FIRST_CHANNEL, influences: Vec::new() };
        for format in formats {
            let (name, size) = (&format.name, format.item_size);
            ensure!(
                size > 0,
                InvalidArgument,
                "attribute {name} must have an item size of 1 or more"
            );
            ensure!(
                size <= MAX_CHANNELS + FIRST_CHANNEL - layout.stride
                    && name.len() <= MAX_NAME_BYTES,
                LimitExceeded,
                "a vertex may have {MAX_CHANNELS} numbers, under names of up to {MAX_NAME_BYTES} bytes; attribute {name} is past that"
            );
            ensure!(
                (0.0..=1e6).contains(&format.weight),
                InvalidArgument,
                "attribute {name} must have a weight from 0 to 1000000"
            );
            ensure!(
                layout.columns.iter().all(|column| column.format.name != *name),
                DuplicateId,
                "two attributes are called {name}"
            );
            let span = layout.stride..layout.stride + size;
            layout.stride = span.end;
            layout.columns.push(Column { role: role_of(&format), format, span });
        }
        layout.pair_joints_with_weights();
        Ok(layout)
    }

    /// Joints with no weights are mere labels, and weights with no joints mere numbers.
    fn pair_joints_with_weights(&mut self) {
        let slots = |role| -> Vec<usize> {
            let columns = self.columns.iter().filter(|column| column.role == role);
            columns.flat_map(|column| column.span.clone()).collect()
        };
        let (joints, weights) = (slots(Role::Joints), slots(Role::JointWeights));
        if joints.len() == weights.len() {
            self.influences = joints.into_iter().zip(weights).collect();
            return;
        }
        for column in &mut self.columns {
            column.role = match column.role {
                Role::Joints => Role::Label,
                Role::JointWeights => Role::Other,
                role => role,
            };
        }
    }
}

fn role_of(format: &AttributeFormat) -> Role {
    let name = format.name.to_ascii_lowercase();
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    let is_morph = stem.starts_with("morph") || stem.starts_with("target");
    match (stem, format.item_size) {
        ("skinindex" | "skinindices" | "joints" | "joint", _) => Role::Joints,
        _ if format.discrete => Role::Label,
        ("skinweight" | "skinweights" | "weights", _) => Role::JointWeights,
        ("normal" | "normals", 3) => Role::Normal,
        ("tangent" | "tangents", 3 | 4) => Role::Tangent,
        ("uv" | "uvs" | "texcoord", 2) => Role::Uv,
        ("color" | "colors" | "colour", _) => Role::Other,
        _ if is_morph && ["normal", "tangent", "color"].iter().any(|end| stem.ends_with(end)) => {
            Role::Other
        }
        _ if is_morph && format.scalar == Scalar::F32 => Role::Morph,
        _ if is_morph || format.normalized || format.scalar == Scalar::F32 => Role::Other,
        _ => Role::Label,
    }
}

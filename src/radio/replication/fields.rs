//! The game's own values. Each is kept and sent as whole numbers, called *words*.

use std::f64::consts::TAU;

use serde::Deserialize;

use crate::Result;
use crate::error::{Shown, check_range, ensure, refusal};

const MAX_FIELDS: usize = 64;
const MAX_NAME_BYTES: usize = 64;
const MAX_CHOICES: usize = 1024;
const MAX_TEXT_BYTES: u32 = 4096;
/// Every state has these already.
const RESERVED_NAMES: [&str; 5] = ["x", "y", "z", "heading", "__proto__"];
/// Doubles hold the difference of any two words exactly.
pub(super) const MAX_WORD: f64 = (1_u64 << 51) as f64;
/// The steps in a turn, for headings and angles.
pub(super) const TURN: f64 = 256.0;
/// The steps in one unit of a quaternion. A rotation arrives within a quarter of a degree.
const QUATERNION_UNIT: f64 = 512.0;

/// One of the game's own values, which every entity has.
#[derive(Clone, Debug, Deserialize)]
pub struct Field {
    /// Its key in a replica's states.
    pub name: String,
    /// What it holds.
    pub kind: FieldKind,
    /// Who is sent it.
    pub audience: Audience,
}

/// What a field holds. It starts at 0, false, the first choice, no text or no rotation.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FieldKind {
    /// A whole number, up to 2^51 either way.
    Integer,
    /// A number that arrives within half of this step.
    Fixed(f64),
    /// Radians, which arrive within 1/512 of a turn.
    Angle,
    /// A quaternion.
    Rotation,
    /// True or false.
    Flag,
    /// One of these names.
    Enum(Vec<String>),
    /// Text of at most this many bytes.
    Text(u32),
}

/// Who is sent a field, of those who know the entity. Each takes in the ones before it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    /// The client that is the entity, or that owns it.
    Owner,
    /// The entity's team too.
    Team,
    /// Everybody.
    All,
}

/// A field's new value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// For an integer, a fixed-point number or an angle.
    Number(f64),
    /// For a flag.
    Flag(bool),
    /// For text, or the name of an enum's choice.
    Text(&'a str),
    /// For a rotation: x, y, z and w, of any length but 0.
    Rotation([f64; 4]),
}

pub(super) fn check_fields(fields: &[Field]) -> Result<()> {
    ensure!(
        fields.len() <= MAX_FIELDS,
        LimitExceeded,
        "at most {MAX_FIELDS} fields, got {}",
        fields.len()
    );
    let check_name = |name: &String| {
        ensure!(
            name.len() <= MAX_NAME_BYTES,
            LimitExceeded,
            "a field's or a choice's name has at most {MAX_NAME_BYTES} bytes"
        );
        Ok(())
    };
    for (index, Field { name, kind, .. }) in fields.iter().enumerate() {
        check_name(name)?;
        let is_taken = RESERVED_NAMES.contains(&name.as_str())
            || fields[..index].iter().any(|other| other.name == *name);
        ensure!(
            !is_taken,
            InvalidArgument,
            "every state already has \"{name}\"; give the field another name"
        );
        match kind {
            FieldKind::Fixed(step) => {
                check_range(&format!("the step of {name}"), *step, 1e-9, 1e12)?;
            }
            FieldKind::Text(most) => check_range(
                &format!("maxBytes of {name}"),
                (*most).into(),
                1.0,
                MAX_TEXT_BYTES.into(),
            )?,
            FieldKind::Enum(choices) => {
                check_range(
                    &format!("the number of values of {name}"),
                    choices.len() as f64,
                    1.0,
                    MAX_CHOICES as f64,
                )?;
                choices.iter().try_for_each(check_name)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The fields that an audience is sent, each with its index and the place of its words.
pub(super) fn fields_for(
    fields: &[Field],
    audience: Audience,
) -> impl Iterator<Item = (usize, &Field, std::ops::Range<usize>)> {
    let placed = fields.iter().enumerate().scan(0, |end, (index, field)| {
        let start = std::mem::replace(end, *end + field.word_count());
        Some((index, field, start..*end))
    });
    placed.filter(move |(_, field, _)| audience <= field.audience)
}

/// A whole number of steps of a turn, from -128 up to 127.
pub(super) fn within_turn(steps: f64) -> f64 {
    steps - TURN * (steps / TURN + 0.5).floor()
}

pub(super) fn angle_word(radians: f64) -> f64 {
    within_turn((radians / TAU * TURN + 0.5).floor())
}

impl Field {
    pub(super) fn word_count(&self) -> usize {
        if matches!(self.kind, FieldKind::Rotation) { 4 } else { 1 }
    }

    /// The words of a value. Text has none of its own: its word counts its changes.
    pub(super) fn words_of(&self, value: Value) -> Result<[f64; 4]> {
        let name = &self.name;
        let in_steps = |number: f64, step: f64| {
            check_range(name, number, -MAX_WORD * step, MAX_WORD * step)?;
            Ok((number / step + 0.5).floor())
        };
        let word = match (&self.kind, value) {
            (FieldKind::Integer, Value::Number(number)) => {
                ensure!(
                    number.floor() == number,
                    InvalidArgument,
                    "{name} must be a whole number, got {}; for fractions, declare it as fixed",
                    Shown(number)
                );
                in_steps(number, 1.0)?
            }
            (FieldKind::Fixed(step), Value::Number(number)) => in_steps(number, *step)?,
            (FieldKind::Angle, Value::Number(radians)) => {
                in_steps(radians, 1.0).map(|_| angle_word(radians))?
            }
            (FieldKind::Flag, Value::Flag(flag)) => f64::from(u8::from(flag)),
            (FieldKind::Enum(choices), Value::Text(text)) => {
                let index = choices.iter().position(|choice| choice == text);
                index.ok_or_else(|| {
                    refusal!(InvalidArgument, "{name} must be one of {}", choices.join(", "))
                })? as f64
            }
            (FieldKind::Text(most), Value::Text(text)) => {
                ensure!(
                    text.len() <= *most as usize,
                    LimitExceeded,
                    "{name} has {} bytes, and its maxBytes is {most}",
                    text.len()
                );
                0.0
            }
            (FieldKind::Rotation, Value::Rotation(parts)) => {
                let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
                ensure!(
                    length.is_normal(),
                    InvalidArgument,
                    "{name} must be a finite quaternion that is not 0"
                );
                // A quaternion and its negation are one rotation. Words start at 0, so w is sent
                // less 1.
                let [x, y, z, w] = parts
                    .map(|part| (part / length.copysign(parts[3]) * QUATERNION_UNIT + 0.5).floor());
                return Ok([x, y, z, w - QUATERNION_UNIT]);
            }
            _ => return Err(refusal!(InvalidArgument, "{name} must be {}", self.kind.wanted())),
        };
        Ok([word, 0.0, 0.0, 0.0])
    }
}

impl FieldKind {
    fn wanted(&self) -> &'static str {
        match self {
            Self::Integer | Self::Fixed(_) | Self::Angle => "a number",
            Self::Rotation => "a quaternion, as { x, y, z, w }",
            Self::Flag => "true or false",
            Self::Enum(_) | Self::Text(_) => "a string",
        }
    }
}

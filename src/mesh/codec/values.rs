//! The attributes of vertices.
//!
//! Each field of a vertex is a copy of an earlier one, a guess, or a guess and its error. Real
//! assets repeat themselves so much that most are copies. A vertex that a later split will replace
//! needs less precision, so an error can be in coarser steps.

use glam::{IVec3, Vec3A};

use super::coder::{Coder, Guess, Lengths, Probability, Symbols};
use super::lattice::{Field, Kind, onto_octahedron};
use crate::mesh::history::NONE;
use crate::mesh::layout::Role;

/// What a vertex's guess rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Support {
    /// The vertex has no known neighbour, or one, or a known edge, or a known face across that.
    Alone,
    Point,
    Edge,
    Face,
    /// A split made the vertex from an old one: in the same place, or elsewhere, or at a point
    /// that has a new vertex already.
    Unmoved,
    Heir,
    LaterHeir,
}

const SUPPORTS: usize = 7;

/// What the mesh says about a vertex. The numbers are versions in `Values`.
pub(super) struct Hints {
    pub support: Support,
    /// The guess is the first of these, plus `shares` of the way to the others.
    pub from: [u32; 3],
    pub shares: [f32; 2],
    /// Texture coordinates also go this share of the first way, turned by a right angle.
    pub turn: f32,
    /// Another vertex at the same point, if there is one.
    pub sibling: u32,
}

impl Hints {
    /// Any version but the first may be `NONE`.
    #[inline]
    pub fn new(support: Support, [a, b, c]: [u32; 3], shares: [f32; 2], sibling: u32) -> Self {
        let or = |version: u32, other: u32| if version == NONE { other } else { version };
        let (b, c) = (or(b, a), or(c, a));
        Self { support, from: [a, b, c], shares, turn: 0.0, sibling: or(sibling, c) }
    }
}

/// The ways to give a field. The first four copy: `Hints::from[0]`, `Hints::sibling`,
/// `Hints::from[1]`, or the version as far back as the last `EARLIER` was.
pub(super) const GUESSED: usize = 4;
/// A copy of a version whose age follows.
pub(super) const EARLIER: usize = 5;
/// From here on, the guess's error follows, in steps of 1, 4, 16 and so on.
pub(super) const CORRECTED: usize = 6;

/// Each way's class, which predicts the next field's way.
const CLASS_OF: [usize; 16] = [0, 1, 1, 2, 3, 2, 4, 5, 5, 5, 5, 5, 5, 5, 5, 5];
const CLASSES: usize = 6;

/// How a writer gives a field.
#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    pub way: usize,
    pub age: u32,
}

struct FieldOdds {
    /// The table is chosen by the support, and by the class of the way of the field before.
    ways: Vec<Symbols>,
    misses: Vec<Lengths>,
    /// For each support, in fine steps and in coarse ones, the typical error of the guess of each
    /// of the first numbers.
    usual_miss: [[f32; 4]; 2 * SUPPORTS],
    age: Lengths,
    last_age: u32,
    is_mirrored: Probability,
}

#[derive(Default)]
pub(super) struct Values {
    fields: Vec<Field>,
    odds: Vec<FieldOdds>,
    /// The numbers in a version.
    pub width: usize,
    pub has_slopes: bool,
    /// Every version that any vertex has had. The first is a default.
    numbers: Vec<i32>,
    versions: u32,
    last_class: usize,
}

impl Values {
    pub fn new(fields: Vec<Field>) -> Self {
        let odds = |field: &Field| FieldOdds {
            ways: vec![Symbols::new(&[8, 4, 2, 1, 4, 4, 8, 2, 2, 1, 1]); CLASSES * SUPPORTS],
            misses: vec![Lengths::default(); 2 * SUPPORTS],
            usual_miss: [[if field.role == Role::Uv { 100.0 } else { 10.0 }; 4]; 2 * SUPPORTS],
            age: Lengths::default(),
            last_age: 1,
            is_mirrored: Probability::default(),
        };
        let width = fields.last().map_or(0, |field| field.span.end);
        Self {
            odds: fields.iter().map(odds).collect(),
            width,
            has_slopes: fields.iter().any(|field| matches!(field.role, Role::Uv | Role::Morph)),
            numbers: vec![0; width],
            versions: 1,
            last_class: 0,
            fields,
        }
    }

    pub fn last_version(&self) -> u32 {
        self.versions - 1
    }

    pub fn restore(&self, version: u32, row: &mut Vec<f32>) {
        let numbers = &self.numbers[version as usize * self.width..];
        for field in &self.fields {
            field.restore(&numbers[field.span.clone()], row);
        }
    }

    /// Codes the values of a corner's vertex, and returns their version. `normal` finds the
    /// direction that the vertex's faces face, which takes time and is not always needed.
    pub fn code(
        &mut self,
        io: &mut impl Coder,
        corner: u32,
        hints: &Hints,
        normal: impl Fn() -> Vec3A,
    ) -> u32 {
        let (version, width, support) = (self.versions, self.width, hints.support as usize);
        self.versions += 1;
        for (index, (field, odds)) in self.fields.iter().zip(&mut self.odds).enumerate() {
            let span_of = |version: u32| {
                let start = version as usize * width;
                start + field.span.start..start + field.span.end
            };
            // This turns a copy of `hints.from[0]` into the guess.
            let guess = |older: &[i32], is_mirrored, out: &mut [i32]| match field.role {
                Role::Normal if field.kind == Kind::Direction => {
                    onto_octahedron(normal().into(), field.total()).write_to_slice(out);
                }
                Role::Uv | Role::Morph => {
                    let [b, c] = [&older[span_of(hints.from[1])], &older[span_of(hints.from[2])]];
                    follow_slope(field.role, hints, [b, c], is_mirrored, out);
                }
                _ => {}
            };
            let again = version.saturating_sub(odds.last_age);
            let copies = [hints.from[0], hints.sibling, hints.from[1], again];
            let (choice, is_mirrored) = io.ask(|source| {
                let values_of = |version| &self.numbers[span_of(version)];
                let predict = |is_mirrored, out: &mut [i32]| {
                    out.copy_from_slice(values_of(hints.from[0]));
                    guess(&self.numbers, is_mirrored, out);
                };
                source.choose((index, corner), (version, &copies), values_of, predict)
            });

            let way = io.symbol(&mut odds.ways[CLASSES * support + self.last_class], choice.way);
            self.last_class = CLASS_OF[way];
            let mut from = copies[if way < GUESSED { way } else { 0 }];
            if way == EARLIER {
                odds.last_age = io.number(&mut odds.age, 64.0, choice.age).max(1);
                from = version.saturating_sub(odds.last_age);
            }
            // A field is too short for a bulk copy to pay for its call.
            for at in span_of(from) {
                self.numbers.push(self.numbers[at]);
            }
            if way == GUESSED || way >= CORRECTED {
                let (older, out) = self.numbers.split_at_mut(span_of(version).start);
                let can_mirror = field.role == Role::Uv && hints.turn != 0.0;
                guess(older, can_mirror && io.bit(&mut odds.is_mirrored, is_mirrored), out);
                if way >= CORRECTED {
                    let table = 2 * support + usize::from(way > CORRECTED);
                    let errors = &mut Errors {
                        lengths: &mut odds.misses[table],
                        usual: &mut odds.usual_miss[table],
                        shift: 2 * (way - CORRECTED) as u32,
                    };
                    errors.correct(io, field, out);
                }
            }
            io.ask(|source| source.remember(version));
        }
        version
    }
}

/// Moves `values` as far toward `b` and `c` as the hints say.
fn follow_slope(
    role: Role,
    hints: &Hints,
    [b, c]: [&[i32]; 2],
    is_mirrored: bool,
    values: &mut [i32],
) {
    let way = |to: i32, from: i32| to.wrapping_sub(from) as f32;
    let mut turned = [0.0; 2];
    if role == Role::Uv {
        let turn = if is_mirrored { hints.turn } else { -hints.turn };
        turned = [way(b[1], values[1]) * turn, way(b[0], values[0]) * -turn];
    }
    for (at, value) in values.iter_mut().enumerate() {
        let change = way(b[at], *value) * hints.shares[0] + way(c[at], *value) * hints.shares[1];
        *value = value.wrapping_add((change + turned[at % 2]).round_ties_even() as i32);
    }
}

/// The coding of one field's errors.
struct Errors<'a> {
    lengths: &'a mut Lengths,
    usual: &'a mut [f32; 4],
    shift: u32,
}

impl Errors<'_> {
    fn code(&mut self, io: &mut impl Coder, at: usize, guess: i32, value: i32) -> i32 {
        let usual = &mut self.usual[at % 4];
        let value = io.near(self.lengths, Guess { value: guess, miss: *usual }, self.shift, value);
        // One wild error must not spoil the next expectations.
        let miss = (value.abs_diff(guess) as f32).min(4.0 * *usual + 4.0);
        *usual += (miss - *usual) / 8.0;
        value
    }

    /// Turns the guess in `out` into the value.
    fn correct(&mut self, io: &mut impl Coder, field: &Field, out: &mut [i32]) {
        match field.kind {
            Kind::Numbers => {
                for (at, out) in out.iter_mut().enumerate() {
                    let value = io.ask(|source| source.wanted()[at]);
                    *out = self.code(io, at, *out, value);
                }
            }
            Kind::Weights => {
                let (mut left, last) = (field.total(), out.len() - 1);
                for (at, out) in out.iter_mut().enumerate() {
                    *out = if left == 0 || at == last {
                        left
                    } else {
                        // What is left over for later joints varies less than the weight does.
                        let value = io.ask(|source| left - source.wanted()[at]);
                        let guess = left.saturating_sub(*out).max(0);
                        left - self.code(io, at, guess, value).clamp(0, left)
                    };
                    left -= *out;
                }
            }
            Kind::Direction => self.correct_direction(io, field.total(), out),
        }
    }

    /// The octahedron is unfolded about the corner nearest the guess, so no cut lies near it.
    fn correct_direction(&mut self, io: &mut impl Coder, total: i32, out: &mut [i32]) {
        let up = IVec3::from_slice(out).abs().max_position();
        let (a, b, sign) = ((up + 1) % 3, (up + 2) % 3, if out[up] < 0 { -1 } else { 1 });
        let fold = |[u, v]: [i32; 2]| {
            let signed = |size: i32, like: i32| if like < 0 { -size } else { size };
            [signed(total - v.abs(), u), signed(total - u.abs(), v)]
        };
        let flat = io.ask(|source| {
            let wanted = source.wanted();
            let flat = [wanted[a], wanted[b]];
            if wanted[up] * sign < 0 { fold(flat) } else { flat }
        });
        let u = self.code(io, 0, out[a], flat[0]).clamp(-total, total);
        let v = self.code(io, 0, out[b], flat[1]).clamp(-total, total);
        let height = total - u.abs() - v.abs();
        [out[a], out[b]] = if height < 0 { fold([u, v]) } else { [u, v] };
        out[up] = height * sign;
    }
}

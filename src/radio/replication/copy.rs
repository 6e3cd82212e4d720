//! One client's copy of one entity, and how both sides predict it.
//! `pkg/src/links/replica/copy.ts` does the same sums, and doubles give both the same answers.

use glam::{DVec3, DVec4};

use super::fields::{Audience, within_turn};
use super::sources::Pose;

/// After more ticks than this without a packet, an entity's old velocity says nothing.
const LONGEST_PREDICTION: f64 = 4.0;
/// A heading's step is never more than 2 to this power, however far away the entity is.
const COARSEST_HEADING: u8 = 3;
/// How many kinds of recent error a lane tells apart.
pub(super) const HISTORIES: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct EntityCopy {
    /// The position and heading that the client has, in the units of [`Pose::lanes`].
    pub lanes: DVec4,
    /// How far each lane moves in a tick.
    velocity: DVec4,
    pub serial: u64,
    pub source: u32,
    pub slot: u32,
    pub jumps: u32,
    pub revision: u32,
    /// The ticks since its position was last corrected.
    pub age: u16,
    /// The class of each lane's last error: 0 for the second time running, 0, 1, 2, up to 5, or
    /// more.
    pub histories: [u8; 4],
    /// A bit for each lane whose last error that was not 0 was negative.
    pub signs: u8,
    /// Positions are corrected in steps of 2 to this power. It is 0 without a budget.
    pub coarseness: u8,
    pub had_news: bool,
    pub audience: Audience,
}

/// The same lanes, with the heading inside one turn.
#[inline]
fn wrapped(lanes: DVec4) -> DVec4 {
    lanes.with_w(within_turn(lanes.w))
}

impl EntityCopy {
    /// A copy at the origin, which [`Self::jump`] then places.
    pub fn new(source: u32, serial: u64, audience: Audience) -> Self {
        Self {
            lanes: DVec4::ZERO,
            velocity: DVec4::ZERO,
            serial,
            source,
            slot: 0,
            jumps: 0,
            revision: 0,
            age: 0,
            histories: [0; 4],
            signs: 0,
            coarseness: 0,
            had_news: true,
            audience,
        }
    }

    pub fn is_moving(&self) -> bool {
        self.velocity.truncate() != DVec3::ZERO
    }

    pub fn stop(&mut self) {
        self.velocity = DVec4::ZERO;
    }

    /// The size of one step of each lane.
    fn steps(coarseness: u8) -> DVec4 {
        if coarseness == 0 {
            return DVec4::ONE;
        }
        let position = (1_u64 << coarseness) as f64;
        DVec4::splat(position).with_w(f64::from(1_u8 << (coarseness / 2).min(COARSEST_HEADING)))
    }

    /// Where the copy will be after `ticks`, if nothing corrects it.
    #[inline]
    pub fn predicted(&self, ticks: f64) -> DVec4 {
        let ticks = if ticks > LONGEST_PREDICTION { 0.0 } else { ticks };
        (self.lanes + self.velocity * ticks + 0.5).floor()
    }

    /// The whole steps that bring `from` nearest to the truth.
    #[inline]
    pub fn errors(from: DVec4, truth: &Pose, coarseness: u8) -> DVec4 {
        let gaps = wrapped(truth.lanes - from);
        (if coarseness > 0 { gaps / Self::steps(coarseness) } else { gaps } + 0.5).floor()
    }

    /// Moves the copy on by `ticks`, and corrects it.
    #[inline]
    pub fn advance(&mut self, ticks: f64, errors: DVec4) {
        let correction = errors * Self::steps(self.coarseness);
        let lanes = self.predicted(ticks) + correction;
        let age = self.age.saturating_add(ticks as u16);
        self.velocity = if self.coarseness == 0 || ticks > LONGEST_PREDICTION {
            wrapped((lanes - self.lanes) * (1.0 / ticks))
        } else {
            // A coarse error built up over many ticks. Taking only part of it keeps the copy from
            // swinging.
            (self.velocity + correction / (f64::from(age) + 1.0)).with_w(0.0)
        };
        self.lanes = wrapped(lanes);
        self.age = if errors.truncate() == DVec3::ZERO { age } else { 0 };
    }

    /// Puts the copy at the truth, with no velocity. Gives how far each lane moved.
    pub fn jump(&mut self, truth: &Pose) -> DVec4 {
        let moves = Self::errors(self.lanes, truth, 0);
        self.lanes = wrapped(self.lanes + moves);
        self.stop();
        self.age = 0;
        // The next error is the whole of its velocity.
        self.histories = [HISTORIES as u8 - 1; 4];
        moves
    }

    /// Notes a lane's error, which picks the model for its next.
    #[inline]
    pub fn remember(&mut self, lane: usize, error: i32) {
        // This has no branch, because errors cannot be predicted.
        const BY_SIZE: [u8; 7] = [0, 2, 3, 4, 4, 4, 5];
        let first_zero = u8::from(error == 0) & u8::from(self.histories[lane] > 1);
        self.histories[lane] = BY_SIZE[error.unsigned_abs().min(6) as usize] + first_zero;
        self.signs = self.signs & !(u8::from(error != 0) << lane) | u8::from(error < 0) << lane;
    }
}

//! Writes the symbols of a packet, with the chances that one connection has learned.
//! `pkg/src/links/replica/packet.ts` reads them.
//!
//! A packet is range-coded symbols, then a big-endian CRC-16/CCITT. A stream's first packet starts
//! with the magic and the version, and its symbols start with the precision, the tick and the
//! fields.
//!
//! | Part, in order | Holds |
//! |---|---|
//! | Times, if unlike the last packet's | The milliseconds that its movement took, and any rest before that |
//! | Leavers | Each one's place in the order of arrival |
//! | Arrivals | Each one's id, audience, position, heading and fields |
//! | Start | Where the entries resume, after a packet that a budget cut short |
//! | Entries | For each entity: nothing new; or its errors, with any jump, stop, new step or changed fields; or the cut |
//!
//! An error is how far the prediction is out in x, y, z and the heading, in steps of the precision
//! and of 1/256 of a turn. Under a budget, an entity's steps are those times a power of 2.

use glam::DVec4;

use super::copy::{EntityCopy, HISTORIES};
use super::fields::{Field, FieldKind};
use super::options::ReplicatorOptions;
use super::range_coder::{Chances, RangeCoder};

const MAGIC: &[u8] = b"HXR";
const VERSION: u8 = 1;
/// Every packet ends with a CRC-16, which goes on from that of the packet before.
pub(super) const CHECKSUM_BYTES: usize = 2;

/// A number of this size or more is followed by its length in bits, and then by those bits.
const LARGE: i32 = 3;
const HEADS: u32 = 2 * LARGE as u32 + 1;
/// A length is one symbol up to this, then a second up to twice this, then [`LENGTH_BITS`] more.
const LONG: u32 = 7;
const LENGTH_BITS: u32 = 6;

/// What comes next in a packet. The parts are in this order, and only the last is always there.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Times,
    Leaver,
    Arrival,
    Start,
    Entries,
}

const PARTS: usize = Part::Entries as usize + 1;

/// What a packet says of an entity that the client knows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    AsPredicted,
    Errors,
    /// Flags follow, and then errors or a jump.
    More,
    /// The packet ends here, so this entity and the rest are as predicted.
    Cut,
}

/// A yes or no in a packet.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    IsOwn,
    Jumped,
    Stopped,
    HasCoarseness,
    HasFields,
}

/// A number in a packet, other than an error or a field.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Span,
    Idle,
    Start,
    Leaver,
    Id,
    Audience,
    Move,
    Coarseness,
    Length,
}

/// Where each run of [`Model::rare`] starts. A count or a field has three: its head's, and its
/// length's two.
const AFTER_PARTS: usize = 0;
const FLAGS: usize = AFTER_PARTS + PARTS;
const ERROR_LENGTHS: usize = FLAGS + Flag::HasFields as usize + 1;
const LONG_ERRORS: usize = ERROR_LENGTHS + 2 * 4 * HISTORIES;
const COUNTS: usize = LONG_ERRORS + 1;
const FIELDS: usize = COUNTS + 3 * (Count::Length as usize + 1);

/// The chances of every symbol. Those that most packets need are kept in the client's own record.
#[derive(Clone, Default)]
pub(super) struct Model {
    first_part: Chances,
    /// By whether the entity had news the last time.
    entries: [Chances; 2],
    /// By whether an earlier lane has just been far out, by lane, and by its history.
    error_heads: [[[Chances; HISTORIES]; 4]; 2],
    rare: Vec<Chances>,
}

impl Model {
    pub fn new(field_count: usize) -> Self {
        Self { rare: vec![Chances::default(); FIELDS + 3 * field_count], ..Self::default() }
    }

    /// Reads from each cache line that a usual packet needs.
    pub fn sample(&self) -> u64 {
        let lines = self.error_heads[0].as_flattened().iter().step_by(4);
        lines.fold(self.first_part.sample() ^ self.entries[1].sample(), |sum, it| sum ^ it.sample())
    }
}

pub(super) struct PacketWriter<'a> {
    pub coder: RangeCoder,
    model: &'a mut Model,
    last_part: Option<Part>,
}

impl<'a> PacketWriter<'a> {
    /// The packet follows what is in `bytes`.
    pub fn new(model: &'a mut Model, bytes: Vec<u8>) -> Self {
        Self { coder: RangeCoder::new(bytes), model, last_part: None }
    }

    pub fn part(&mut self, part: Part) {
        let chances = match self.last_part.replace(part) {
            Some(last) => &mut self.model.rare[AFTER_PARTS + last as usize],
            None => &mut self.model.first_part,
        };
        self.coder.symbol(chances, PARTS as u32, part as u32);
    }

    #[inline]
    pub fn entry(&mut self, copy: &mut EntityCopy, entry: Entry) {
        let had_news = std::mem::replace(&mut copy.had_news, entry != Entry::AsPredicted);
        let chances = &mut self.model.entries[usize::from(had_news)];
        self.coder.symbol(chances, Entry::Cut as u32 + 1, entry as u32);
    }

    pub fn flag(&mut self, flag: Flag, is_set: bool) -> bool {
        self.coder.symbol(&mut self.model.rare[FLAGS + flag as usize], 2, is_set.into());
        is_set
    }

    pub fn count(&mut self, count: Count, number: f64) {
        self.number(COUNTS + 3 * count as usize, number);
    }

    pub fn field(&mut self, field: usize, change: f64) {
        self.number(FIELDS + 3 * field, change);
    }

    /// A whole number is its *head*, which is itself held within [`LARGE`] of 0, and any rest.
    fn number(&mut self, chances: usize, number: f64) {
        let head = (number as i32).clamp(-LARGE, LARGE);
        self.coder.symbol(&mut self.model.rare[chances], HEADS, (head + LARGE) as u32);
        if head.abs() == LARGE {
            self.rest([chances + 1, chances + 2], number);
        }
    }

    fn rest(&mut self, [short, long]: [usize; 2], number: f64) {
        let rest = number.abs() as u64 - LARGE as u64;
        let length = u64::BITS - rest.leading_zeros();
        self.coder.symbol(&mut self.model.rare[short], LONG + 1, length.min(LONG));
        if length >= LONG {
            self.coder.symbol(&mut self.model.rare[long], LONG + 1, (length - LONG).min(LONG));
        }
        if length >= 2 * LONG {
            self.coder.plain_bits(LENGTH_BITS, (length - 2 * LONG).into());
        }
        // The length tells the first bit.
        self.coder.plain_bits(length.saturating_sub(1), rest);
    }

    /// Bytes that no model would shorten, of a length that the reader knows.
    fn plain(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.coder.plain_bits(8, byte.into());
        }
    }

    pub fn text(&mut self, text: &str) {
        self.count(Count::Length, text.len() as f64);
        self.plain(text.as_bytes());
    }

    /// A sign is written against the lane's last: rounding makes errors alternate, and gravity
    /// repeat.
    #[inline]
    pub fn errors(&mut self, copy: &mut EntityCopy, errors: DVec4) {
        let mut was_far = false;
        for (lane, error) in errors.to_array().into_iter().enumerate() {
            let (small, history) = (error as i32, usize::from(copy.histories[lane]));
            let sign = 1 - 2 * i32::from(copy.signs >> lane & 1);
            let head = sign * small.clamp(-LARGE, LARGE);
            let chances = &mut self.model.error_heads[usize::from(was_far)][lane][history];
            self.coder.symbol(chances, HEADS, (head + LARGE) as u32);
            if head.abs() == LARGE {
                let context = 2 * (lane * HISTORIES + history) + usize::from(head > 0);
                self.rest([ERROR_LENGTHS + context, LONG_ERRORS], error);
            }
            was_far |= head.abs() > 1;
            copy.remember(lane, small);
        }
    }

    /// Starts a connection's first packet, which describes the rest.
    pub fn with_header(model: &'a mut Model, options: &ReplicatorOptions, tick_ms: f64) -> Self {
        let mut packet = Self::new(model, [MAGIC, &[VERSION]].concat());
        packet.plain(&options.precision.to_be_bytes());
        packet.plain(&tick_ms.to_be_bytes());
        packet.plain(&[options.own_position.into(), options.fields.len() as u8]);
        for field in &options.fields {
            packet.describe(field);
        }
        packet
    }

    fn describe(&mut self, Field { name, kind, audience }: &Field) {
        self.text(name);
        let code = match kind {
            FieldKind::Integer => 0,
            FieldKind::Fixed(_) => 1,
            FieldKind::Angle => 2,
            FieldKind::Rotation => 3,
            FieldKind::Flag => 4,
            FieldKind::Enum(_) => 5,
            FieldKind::Text(_) => 6,
        };
        self.plain(&[code << 2 | *audience as u8]);
        if let FieldKind::Fixed(step) = kind {
            self.plain(&step.to_be_bytes());
        } else if let FieldKind::Enum(choices) = kind {
            self.count(Count::Length, choices.len() as f64);
            for choice in choices {
                self.text(choice);
            }
        }
    }

    /// Ends the packet with its checksum, which it gives too. `previous` is 0 for a first packet.
    pub fn finish(self, previous: u16) -> (Vec<u8>, u16) {
        let mut bytes = self.coder.finish();
        // CRC-16/CCITT, a byte at a time. Inverting both ends keeps added or lost zeros from
        // passing.
        let checksum = !bytes.iter().fold(!previous, |sum, &byte| {
            let mut top = sum >> 8 ^ u16::from(byte);
            top ^= top >> 4;
            sum << 8 ^ top << 12 ^ top << 5 ^ top
        });
        bytes.extend(checksum.to_be_bytes());
        (bytes, checksum)
    }
}

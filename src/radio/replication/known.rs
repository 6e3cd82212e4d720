//! What one client knows, and the contents of the packet that brings it up to date.

use glam::DVec4;

use super::budget::Room;
use super::copy::EntityCopy;
use super::fields::Audience;
use super::news::{News, write_fields, write_jump};
use super::packet::{Count, Entry, Flag, PacketWriter, Part};
use super::roster::LEAVING;
use super::sources::Sources;
use super::update::Update;

#[derive(Clone, Default)]
pub(super) struct Known {
    /// In the order in which they entered.
    pub copies: Vec<EntityCopy>,
    /// The words of each copy's fields.
    words: Vec<f64>,
    span_ms: f64,
    /// The copy at which the last packet was cut short, so that the next begins there.
    next_start: usize,
}

/// What went into a packet.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    /// How many entities left, entered or had news.
    pub items: usize,
    /// The length at which the last of them was begun.
    pub last_item_at: usize,
    pub was_cut: bool,
}

impl Known {
    /// Whether the client's copy is out of date as it stands, and whether any of it is inexact.
    pub fn review(&self, update: &Update) -> (bool, bool) {
        let mut is_inexact = false;
        let count = update.sources.word_count;
        let has_news = !update.arrivals.is_empty()
            || self.copies.iter().zip(update.slots).enumerate().any(|(index, (copy, &slot))| {
                if slot == LEAVING {
                    return true;
                }
                let errors = |coarseness| {
                    EntityCopy::errors(copy.lanes, update.pose(slot), coarseness) != DVec4::ZERO
                };
                if errors(0) {
                    is_inexact = true;
                    if errors(update.coarseness(copy, slot)) {
                        return true;
                    }
                }
                update.has_field_news(copy, slot, &self.words[index * count..][..count])
            });
        (has_news, is_inexact)
    }

    pub fn write(&mut self, packet: &mut PacketWriter, update: &Update, room: Room) -> Written {
        if update.span_ms != self.span_ms || update.idle_ms > 0.0 {
            packet.part(Part::Times);
            packet.count(Count::Span, update.span_ms - self.span_ms);
            packet.count(Count::Idle, update.idle_ms);
        }
        self.span_ms = update.span_ms;
        if update.idle_ms > 0.0 {
            self.copies.iter_mut().for_each(EntityCopy::stop);
        }
        let mut written = Written::default();
        self.write_leavers(packet, update, room.enough_bytes, &mut written);
        let old_count = self.copies.len();
        // Arrivals leave half of the packet for those who are there already.
        let arrivals_bytes =
            if old_count > 1 { room.enough_bytes.div_ceil(2) } else { room.enough_bytes };
        if !written.was_cut {
            self.write_arrivals(packet, update, arrivals_bytes, &mut written);
        }
        self.write_news(packet, update, old_count, room.enough_bytes, &mut written);
        written
    }

    /// Also notes each remaining copy's slot. One that could not be told to leave stays
    /// [`LEAVING`].
    fn write_leavers(
        &mut self,
        packet: &mut PacketWriter,
        update: &Update,
        enough_bytes: usize,
        written: &mut Written,
    ) {
        let (count, mut kept, mut last_gap) = (update.sources.word_count, 0, 0);
        for (index, &slot) in update.slots.iter().enumerate() {
            if slot == LEAVING && written.begin(packet, enough_bytes) {
                packet.part(Part::Leaver);
                packet.count(Count::Leaver, (kept - last_gap) as f64);
                last_gap = kept;
                continue;
            }
            if kept < index {
                self.copies[kept] = self.copies[index];
                self.words.copy_within(index * count..(index + 1) * count, kept * count);
            }
            self.copies[kept].slot = slot;
            kept += 1;
        }
        self.copies.truncate(kept);
        self.words.truncate(kept * count);
    }

    fn write_arrivals(
        &mut self,
        packet: &mut PacketWriter,
        update: &Update,
        enough_bytes: usize,
        written: &mut Written,
    ) {
        let Sources { records, poses, word_count, .. } = update.sources;
        // Each is placed from the one before, which is nearer than the origin.
        let mut last = self.copies.last().map_or(DVec4::ZERO, |copy| copy.lanes);
        for &slot in update.arrivals {
            if !written.begin(packet, enough_bytes) {
                return;
            }
            let index = poses[slot as usize].source;
            let source = &records[index as usize];
            let audience = update.sources.audience(slot as usize, update.viewer);
            let mut copy = EntityCopy::new(index, source.serial, audience);
            packet.part(Part::Arrival);
            packet.flag(Flag::IsOwn, slot as usize == update.viewer);
            packet.count(Count::Id, source.id.into());
            packet.count(Count::Audience, f64::from(Audience::All as u8 - copy.audience as u8));
            (copy.lanes, copy.slot) = (last, slot);
            write_jump(packet, &mut copy, update.pose(slot));
            last = copy.lanes;
            let start = self.words.len();
            self.words.resize(start + word_count, 0.0);
            write_fields(packet, update.sources, &mut copy, &mut self.words[start..]);
            self.copies.push(copy);
        }
    }

    /// Every copy moves on by its prediction, even those that a cut leaves out.
    fn write_news(
        &mut self,
        packet: &mut PacketWriter,
        update: &Update,
        count: usize,
        enough_bytes: usize,
        written: &mut Written,
    ) {
        let ticks = (update.span_ms / update.tick_ms + 0.5).floor().max(1.0);
        let start = if self.next_start < count { self.next_start } else { 0 };
        if start > 0 {
            packet.part(Part::Start);
            packet.count(Count::Start, start as f64);
        }
        packet.part(Part::Entries);
        self.next_start = 0;
        let (mut is_cut, word_count) = (false, update.sources.word_count);
        for index in (start..count).chain(0..start) {
            let (copy, words) =
                (&mut self.copies[index], &mut self.words[index * word_count..][..word_count]);
            let news = if is_cut { None } else { News::of(copy, words, update, ticks) };
            match news {
                Some(news) if written.begin(packet, enough_bytes) => {
                    news.write(packet, copy, words, update, ticks);
                    continue;
                }
                Some(_) => {
                    packet.entry(copy, Entry::Cut);
                    (is_cut, self.next_start) = (true, index);
                }
                None if is_cut => {}
                None => packet.entry(copy, Entry::AsPredicted),
            }
            copy.advance(ticks, DVec4::ZERO);
        }
    }
}

impl Written {
    /// Counts one more item, unless the packet is long enough already.
    #[inline]
    fn begin(&mut self, packet: &PacketWriter, enough_bytes: usize) -> bool {
        let length = packet.coder.written_bytes();
        if length >= enough_bytes {
            self.was_cut = true;
            return false;
        }
        (self.items, self.last_item_at) = (self.items + 1, length);
        true
    }
}

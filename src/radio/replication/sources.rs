//! The entities as they truly are, in the units in which they are sent.

use std::collections::BTreeMap;

use glam::{DVec3, DVec4};

use super::fields::{Audience, Field, FieldKind, MAX_WORD, Value, angle_word};
use crate::Result;
use crate::radio::Scheduler;
use crate::radio::entity::Status;

const NO_SOURCE: u32 = u32::MAX;

/// What the scheduler has in one of its slots.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    /// x, y and z in steps of the precision, then the heading in steps of a turn.
    pub lanes: DVec4,
    /// The serial of its source, or 0 if the slot is vacant.
    pub serial: u64,
    /// The index of its source, or [`NO_SOURCE`].
    pub source: u32,
    pub jumps: u32,
    /// Whether it has the position that it had a tick before.
    pub is_resting: bool,
    /// The revision of its source. It falls behind once a still entity moves on to a new slot.
    pub revision: u32,
}

pub(super) const VACANT: Pose = Pose {
    lanes: DVec4::ZERO,
    serial: 0,
    source: NO_SOURCE,
    jumps: 0,
    is_resting: true,
    revision: 0,
};

/// One entity, from its adding to its removal. A still entity keeps it when it gets a new slot.
#[derive(Clone, Default)]
pub(super) struct Source {
    pub id: u32,
    /// No other entity has had it, so it tells one from a later one with the same id.
    pub serial: u64,
    pub team: Option<u32>,
    /// The serial of the client that owns it.
    pub owner: Option<u64>,
    /// Its column in the table of importance.
    pub kind: Option<u32>,
    /// Rises with each change of a field.
    pub revision: u32,
    slot_count: u32,
}

impl Source {
    /// The narrowest audience of this entity that a client is in.
    fn audience_of(&self, client: &Self) -> Audience {
        if self.serial == client.serial || self.owner == Some(client.serial) {
            Audience::Owner
        } else if self.team.is_some() && self.team == client.team {
            Audience::Team
        } else {
            Audience::All
        }
    }
}

pub(super) struct Sources {
    pub fields: Vec<Field>,
    /// The words that all of one entity's fields take.
    pub word_count: usize,
    /// The pose in each of the scheduler's slots.
    pub poses: Vec<Pose>,
    pub records: Vec<Source>,
    /// Each source's words, one run after another.
    words: Vec<f64>,
    /// By source and field. Empty text has no entry.
    texts: BTreeMap<(u32, usize), String>,
    by_serial: BTreeMap<u64, u32>,
    unused: Vec<u32>,
    /// The sources of still entities whose old slot has gone, and whose new one is yet to be seen.
    orphans: Vec<u32>,
    has_private_fields: bool,
    precision: f64,
}

impl Sources {
    pub fn new(fields: Vec<Field>, precision: f64) -> Self {
        Self {
            word_count: fields.iter().map(Field::word_count).sum(),
            has_private_fields: fields.iter().any(|field| field.audience != Audience::All),
            fields,
            poses: Vec::new(),
            records: Vec::new(),
            words: Vec::new(),
            texts: BTreeMap::new(),
            by_serial: BTreeMap::new(),
            unused: Vec::new(),
            orphans: Vec::new(),
            precision,
        }
    }

    pub fn words_of(&self, source: u32) -> &[f64] {
        &self.words[source as usize * self.word_count..][..self.word_count]
    }

    pub fn text_of(&self, source: u32, field: usize) -> &str {
        self.texts.get(&(source, field)).map_or("", String::as_str)
    }

    /// Which of the fields of the entity in a slot are sent to the client in another.
    #[inline]
    pub fn audience(&self, slot: usize, viewer: usize) -> Audience {
        let source = |slot: usize| &self.records[self.poses[slot].source as usize];
        if self.has_private_fields {
            source(slot).audience_of(source(viewer))
        } else {
            Audience::All
        }
    }

    /// Whether this is a still entity's old slot, and its fields have changed since. A client that
    /// knows it by that slot is out of sight of it, and so must not be sent them.
    pub fn is_outdated(&self, pose: &Pose) -> bool {
        pose.revision != self.records[pose.source as usize].revision
    }

    /// Lets the clients that know an entity by this slot have its fields as they are now.
    pub fn publish(&mut self, scheduler: &Scheduler, slot: usize) {
        let source = self.source_in(scheduler, slot);
        self.poses[slot].revision = self.records[source as usize].revision;
    }

    /// Takes the position in a slot. Call it for each slot, once in a tick.
    #[inline]
    pub fn follow(&mut self, scheduler: &Scheduler, slot: usize) {
        self.source_in(scheduler, slot);
        let (entity, pose) = (&scheduler.entities()[slot], &mut self.poses[slot]);
        let position = entity.reported.as_dvec3() / self.precision;
        let position = position.clamp(DVec3::splat(-MAX_WORD), DVec3::splat(MAX_WORD));
        pose.is_resting = pose.lanes.truncate() == position;
        pose.lanes = position.extend(angle_word(entity.heading.unwrap_or(0.0).into()));
        pose.jumps = entity.jumps;
    }

    /// Call after every slot has been followed.
    pub fn free_orphans(&mut self) {
        while let Some(index) = self.orphans.pop() {
            self.free_if_unused(index);
        }
    }

    /// The source of the entity that is in a slot now, which is made if the entity is new.
    pub fn source_in(&mut self, scheduler: &Scheduler, slot: usize) -> u32 {
        if slot >= self.poses.len() {
            self.poses.resize(slot + 1, VACANT);
        }
        let (entity, old) = (&scheduler.entities()[slot], self.poses[slot]);
        let serial = if entity.status == Status::Vacant { 0 } else { entity.serial };
        if old.serial == serial {
            return old.source;
        }
        if old.source != NO_SOURCE {
            self.release(scheduler, old.source);
        }
        self.poses[slot] = VACANT;
        if serial == 0 {
            return NO_SOURCE;
        }
        let index = self.by_serial.get(&serial).copied().unwrap_or_else(|| {
            self.add(Source { id: entity.id, serial, team: entity.team, ..Source::default() })
        });
        let source = &mut self.records[index as usize];
        source.slot_count += 1;
        self.poses[slot] = Pose { serial, source: index, revision: source.revision, ..VACANT };
        index
    }

    fn add(&mut self, source: Source) -> u32 {
        let index = self.unused.pop().unwrap_or_else(|| {
            self.records.push(Source::default());
            self.words.resize(self.records.len() * self.word_count, 0.0);
            self.records.len() as u32 - 1
        });
        self.by_serial.insert(source.serial, index);
        self.records[index as usize] = source;
        index
    }

    fn release(&mut self, scheduler: &Scheduler, index: u32) {
        let source = &mut self.records[index as usize];
        source.slot_count -= 1;
        let slot = scheduler.slot_of(source.id);
        if slot.is_ok_and(|slot| scheduler.entities()[slot].serial == source.serial) {
            self.orphans.push(index);
        } else {
            self.free_if_unused(index);
        }
    }

    fn free_if_unused(&mut self, index: u32) {
        let source = &self.records[index as usize];
        if source.slot_count > 0 || self.by_serial.remove(&source.serial).is_none() {
            return;
        }
        self.words[index as usize * self.word_count..][..self.word_count].fill(0.0);
        for field in 0..self.fields.len() {
            self.texts.remove(&(index, field));
        }
        self.unused.push(index);
    }

    /// Sets fields, by their indices: all of them, or none. Tells whether any changed.
    pub fn set(&mut self, source: u32, values: &[(usize, Value)]) -> Result<bool> {
        for &(field, value) in values {
            self.fields[field].words_of(value)?;
        }
        let mut has_changed = false;
        for &(index, value) in values {
            let field = &self.fields[index];
            let start = source as usize * self.word_count
                + self.fields[..index].iter().map(Field::word_count).sum::<usize>();
            let mut new = field.words_of(value)?;
            if let (FieldKind::Text(_), Value::Text(text)) = (&field.kind, value) {
                new[0] = self.words[start];
                if self.text_of(source, index) != text {
                    self.texts.insert((source, index), text.into());
                    new[0] += 1.0;
                }
            }
            let (words, new) =
                (&mut self.words[start..][..field.word_count()], &new[..field.word_count()]);
            has_changed |= words != new;
            words.copy_from_slice(new);
        }
        let revision = &mut self.records[source as usize].revision;
        *revision = revision.wrapping_add(has_changed.into());
        Ok(has_changed)
    }
}

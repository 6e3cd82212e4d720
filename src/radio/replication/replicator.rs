//! The [`Replicator`]: follows a scheduler, and keeps a connection for each client.

use super::budget::Budget;
use super::client::{Client, WORTHWHILE_BYTES};
use super::client_table::ClientTable;
use super::fields::{FieldKind, Value};
use super::options::ReplicatorOptions;
use super::packet::{Model, PacketWriter};
use super::roster::Roster;
use super::sources::Sources;
use crate::Result;
use crate::error::{ensure, refusal};
use crate::radio::Scheduler;
use crate::radio::entity::Kind;

/// No entity's position takes more in a packet, with the packet's own times and flags.
const LONGEST_POSE_BYTES: usize = 96;
/// No word of a field takes more in a packet.
const LONGEST_WORD_BYTES: usize = 12;

/// Turns a scheduler's interest sets into bytes, for one reliable, ordered connection to each
/// client. Every call must be given the same scheduler.
///
/// ```
/// # use std::sync::Arc;
/// # use hexnap::Vec3;
/// # use hexnap::world::{Grid, TileOptions, World};
/// use hexnap::radio::*;
/// # let field = Grid::new(50, 50, vec![0; 50 * 50], 1.0)?;
/// # let world = Arc::new(World::from_grid(field, &TileOptions::new(20.0))?);
/// let mut scheduler = Scheduler::new(world, &SchedulerOptions::new(6.0))?;
/// let mut replicator = Replicator::new(ReplicatorOptions::new(0.01))?;
/// for (id, x) in [(1, 10.0), (2, 20.0)] {
///     scheduler.add(id, &EntityOptions::default())?;
///     scheduler.update(id, &EntityState::at(Vec3::new(x, 5.0, 0.0)), 0.0)?;
/// }
/// scheduler.tick(0.0)?;
/// assert!(replicator.write(&scheduler, 1)?.is_some());
/// scheduler.tick(50.0)?;
/// assert!(replicator.write(&scheduler, 1)?.is_none());
/// # Ok::<(), hexnap::Error>(())
/// ```
pub struct Replicator {
    options: ReplicatorOptions,
    sources: Sources,
    clients: ClientTable,
    /// The scheduler's count of ticks when its positions were last taken.
    followed_tick: u64,
    /// The slot after that of the last client, which is likely to be the next one's.
    next_slot: usize,
    roster: Roster,
    bytes: Vec<u8>,
}

impl Replicator {
    /// # Errors
    /// If a setting is out of range, or the budget could not carry one entity in a second.
    pub fn new(options: ReplicatorOptions) -> Result<Self> {
        options.check()?;
        let replicator = Self {
            sources: Sources::new(options.fields.clone(), options.precision),
            options,
            clients: ClientTable::default(),
            followed_tick: 0,
            next_slot: 0,
            roster: Roster::default(),
            bytes: Vec::new(),
        };
        replicator.check_budget(replicator.options.bytes_per_second)?;
        Ok(replicator)
    }

    /// Sets some of an entity's fields, each by its index: all of them, or none.
    ///
    /// # Errors
    /// If the id or a field is unknown, or a value does not suit its field.
    pub fn set(
        &mut self,
        scheduler: &mut Scheduler,
        id: u32,
        values: &[(usize, Value)],
    ) -> Result<()> {
        let count = self.options.fields.len();
        ensure!(
            values.iter().all(|(field, _)| *field < count),
            UnknownId,
            "there are only {count} fields"
        );
        let source = self.sources.source_in(scheduler, scheduler.slot_of(id)?);
        if self.sources.set(source, values)? {
            // A still entity is sent again only when the scheduler gives it a new slot.
            let slot = scheduler.renew_if_still(id)?;
            self.sources.publish(scheduler, slot);
        }
        Ok(())
    }

    /// Says which client, beside the entity itself, is sent its fields for owners.
    ///
    /// # Errors
    /// If an id is unknown.
    pub fn set_owner(&mut self, scheduler: &Scheduler, id: u32, owner: Option<u32>) -> Result<()> {
        let owner = owner.map(|owner| scheduler.slot_of(owner)).transpose()?;
        let source = self.sources.source_in(scheduler, scheduler.slot_of(id)?);
        self.sources.records[source as usize].owner =
            owner.map(|slot| scheduler.entities()[slot].serial);
        Ok(())
    }

    /// Sets an entity's kind, as a column of [`ReplicatorOptions::importance`].
    ///
    /// # Errors
    /// If the id is unknown.
    pub fn set_kind(&mut self, scheduler: &Scheduler, id: u32, kind: Option<u32>) -> Result<()> {
        let source = self.sources.source_in(scheduler, scheduler.slot_of(id)?);
        self.sources.records[source as usize].kind = kind;
        Ok(())
    }

    /// Sets what a client is doing, as a row of [`ReplicatorOptions::importance`]. It starts at the
    /// first.
    ///
    /// # Errors
    /// If the id is not a client's.
    pub fn set_activity(
        &mut self,
        scheduler: &Scheduler,
        client: u32,
        activity: Option<u32>,
    ) -> Result<()> {
        self.client(scheduler, client)?.activity = activity;
        Ok(())
    }

    /// Gives one client a budget of its own, or none.
    ///
    /// # Errors
    /// If the id is not a client's, or the budget could not carry one entity in a second.
    pub fn set_budget(
        &mut self,
        scheduler: &Scheduler,
        client: u32,
        bytes_per_second: Option<u32>,
    ) -> Result<()> {
        self.check_budget(bytes_per_second)?;
        let client = self.client(scheduler, client)?;
        client.budget = bytes_per_second.map(|bytes_per_second| {
            let mut budget = client.budget.take().unwrap_or_else(|| Box::new(Budget::new(0)));
            budget.bytes_per_second = bytes_per_second;
            budget
        });
        Ok(())
    }

    /// Starts a client's stream again, for a new connection or after bytes were lost.
    ///
    /// # Errors
    /// If the id is not a client's.
    pub fn reset(&mut self, scheduler: &Scheduler, client: u32) -> Result<()> {
        self.client(scheduler, client)?.connection = None;
        Ok(())
    }

    /// After a tick: what a client lacks, or nothing if it is quiet or its copy is good enough.
    /// All that is given must be sent. For a slow reader, skip the call, and the next one catches
    /// up.
    ///
    /// # Errors
    /// If the id is not a client's.
    pub fn write(&mut self, scheduler: &Scheduler, client: u32) -> Result<Option<&[u8]>> {
        let slot = self.slot_of_client(scheduler, client)?;
        self.follow(scheduler);
        self.clients.fetch_ahead(scheduler, slot);
        // A client that was added since the tick has no set yet.
        if !scheduler.was_in_last_tick(slot) || scheduler.is_slot_quiet(slot) {
            return Ok(None);
        }
        let Self { options, sources, clients, roster, bytes, .. } = self;
        let client =
            clients.admit(slot, scheduler.entities()[slot].serial, options.bytes_per_second);
        Ok(client.write(scheduler, sources, options, roster, bytes).then_some(bytes))
    }

    fn slot_of_client(&mut self, scheduler: &Scheduler, id: u32) -> Result<usize> {
        let slot = scheduler.slot_near(id, self.next_slot)?;
        let is_client = scheduler.entities()[slot].kind == Kind::Client;
        ensure!(is_client, InvalidArgument, "entity {id} is not a client");
        self.next_slot = slot + 1;
        Ok(slot)
    }

    fn client(&mut self, scheduler: &Scheduler, id: u32) -> Result<&mut Client> {
        let slot = self.slot_of_client(scheduler, id)?;
        let serial = scheduler.entities()[slot].serial;
        Ok(self.clients.admit(slot, serial, self.options.bytes_per_second))
    }

    fn check_budget(&self, bytes_per_second: Option<u32>) -> Result<()> {
        let Some(bytes_per_second) = bytes_per_second else { return Ok(()) };
        let header_bytes =
            PacketWriter::with_header(&mut Model::new(0), &self.options, 0.0).finish(0).0.len();
        let field_bytes = self.options.fields.iter().map(|field| match field.kind {
            FieldKind::Text(most) => LONGEST_WORD_BYTES + most as usize,
            _ => LONGEST_WORD_BYTES * field.word_count(),
        });
        let least = (LONGEST_POSE_BYTES + field_bytes.sum::<usize>())
            .max(header_bytes + WORTHWHILE_BYTES)
            + self.options.overhead_bytes as usize;
        if bytes_per_second as usize >= least {
            return Ok(());
        }
        Err(refusal!(
            InvalidArgument,
            "bytesPerSecond must be {least} or more to carry one entity with these fields, got {bytes_per_second}"
        ))
    }

    fn follow(&mut self, scheduler: &Scheduler) {
        if std::mem::replace(&mut self.followed_tick, scheduler.tick_count())
            == scheduler.tick_count()
        {
            return;
        }
        for (slot, entity) in scheduler.entities().iter().enumerate() {
            self.sources.follow(scheduler, slot);
            self.clients.follow(slot, entity);
        }
        self.sources.free_orphans();
    }
}

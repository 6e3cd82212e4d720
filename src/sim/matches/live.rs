//! A match that is stepped by hand and can be interfered with, as the demo does.

use std::sync::Arc;

use glam::Vec3;

use super::contacts::Contacts;
use super::playout::Playout;
use super::source::Source;
use super::traffic::Traffic;
use super::{BotOptions, LinkState, Sample, Score, Start};
use crate::error::ensure;
use crate::radio::{Explanation, SchedulerOptions};
use crate::world::World;
use crate::{Result, Trace};

/// Bots or recorded players, each with a link under one scheduler. Players are numbered from 0.
pub struct Match {
    world: Arc<World>,
    source: Source,
    contacts: Contacts,
    playout: Playout,
    traffic: Option<Traffic>,
    battery_levels: Vec<f32>,
    now_ms: f64,
}

impl Match {
    /// Places the bots, which move at the scheduler's top speed, and plays the first tick.
    ///
    /// # Errors
    /// If the world is neither a grid nor a level with a floor, or a setting or a start is out of
    /// range.
    pub fn new(
        world: Arc<World>,
        options: &SchedulerOptions,
        bots: &BotOptions,
        starts: &[Start],
    ) -> Result<Self> {
        options.timing()?;
        let source = Source::bots(&world, options, bots, starts)?;
        Self::begin(world, options, source)
    }

    /// Plays the first tick of a recording, on any world.
    ///
    /// # Errors
    /// If a setting is out of range, or the trace does not fit the world or the tick.
    pub fn replay(world: Arc<World>, options: &SchedulerOptions, trace: Trace) -> Result<Self> {
        let source = Source::recorded(&world, trace, options.timing()?.tick_ms)?;
        Self::begin(world, options, source)
    }

    fn begin(world: Arc<World>, options: &SchedulerOptions, source: Source) -> Result<Self> {
        let players = source.samples().len();
        let mut new = Self {
            playout: Playout::new(&world, options, players)?,
            contacts: Contacts::new(&world, options)?,
            world,
            source,
            traffic: None,
            battery_levels: vec![1.0; players],
            now_ms: 0.0,
        };
        new.play()?;
        Ok(new)
    }

    /// Plays one tick. Once a recording has ended, it does nothing.
    ///
    /// # Errors
    /// If the scheduler refuses an update.
    pub fn step(&mut self) -> Result<()> {
        if self.has_ended() {
            return Ok(());
        }
        self.source.advance(&self.world);
        self.now_ms += self.tick_ms();
        self.play()
    }

    /// Whether a recording's last tick has been played. Bots never end.
    pub fn has_ended(&self) -> bool {
        self.source.has_ended()
    }

    /// The length of all of a recording's ticks. Infinite for bots.
    pub fn duration_ms(&self) -> f64 {
        match &self.source {
            Source::Recorded { trace, .. } => self.playout.timing.ms(trace.frames().len() as u32),
            Source::GridBots(_) | Source::LevelBots(_) => f64::INFINITY,
        }
    }

    /// The length of a tick.
    pub fn tick_ms(&self) -> f64 {
        self.playout.timing.tick_ms
    }

    /// The latest area that each player was known to be in. Empty unless the world is an engine's.
    pub fn areas(&self) -> &[Option<u32>] {
        self.contacts.areas()
    }

    /// The time of the latest tick.
    pub fn now_ms(&self) -> f64 {
        self.now_ms
    }

    /// Where everybody is.
    pub fn samples(&self) -> &[Sample] {
        self.source.samples()
    }

    /// What each link did in the latest tick.
    pub fn links(&self) -> &[LinkState] {
        &self.playout.states
    }

    /// Whether each player could see anybody in the latest tick.
    pub fn in_contact(&self) -> impl Iterator<Item = bool> {
        (0..self.links().len()).map(|player| !self.contacts.of(player).is_empty())
    }

    /// Starts a stream of positions and headings to each player, from the latest tick on.
    ///
    /// # Errors
    /// If the precision is out of range.
    pub fn replicate(&mut self, precision: f64) -> Result<()> {
        let traffic = Traffic::new(precision, self.links().len())?;
        self.traffic.insert(traffic).write(&self.playout.scheduler)
    }

    /// After [`Self::replicate`], the bytes that each player was sent in the latest tick.
    pub fn sent_bytes(&self) -> Option<&[u32]> {
        self.traffic.as_ref().map(|traffic| traffic.bytes.as_slice())
    }

    /// Pins a player to a place from the next tick, or with `None` lets it go.
    ///
    /// # Errors
    /// If there is no such bot, or the place is not finite.
    pub fn hold(&mut self, id: u32, place: Option<Vec3>) -> Result<()> {
        let count = self.links().len();
        ensure!((id as usize) < count, UnknownId, "no player {id}; the match has {count}");
        ensure!(place.is_none_or(Vec3::is_finite), InvalidArgument, "x, y and z must be finite");
        self.source.hold(id as usize, place)
    }

    /// Opens or shuts a door, from the next tick. Bots do not pass a shut door.
    ///
    /// # Errors
    /// If there is no such door.
    pub fn set_door(&mut self, name: &str, is_open: bool) -> Result<()> {
        let mut world = World::clone(&self.world);
        world.set_door(name, is_open)?;
        self.set_world(world)
    }

    /// Builds or destroys one cell of a grid, from the next tick. Bots find another way, and leave
    /// a cell that is built on them.
    ///
    /// # Errors
    /// As [`World::set_blocked`], or if the bots would have no free cell left.
    pub fn set_blocked(&mut self, column: u32, row: u32, is_blocked: bool) -> Result<()> {
        let mut world = World::clone(&self.world);
        world.set_blocked(column, row, is_blocked)?;
        if let (Source::GridBots(bots), Some(grid)) = (&mut self.source, world.grid()) {
            bots.set_grid(grid)?;
        }
        self.contacts.follow_cells(&world);
        self.set_world(world)
    }

    /// The match's own world, with its doors as they are.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Changes the scheduler and starts the score afresh. The players carry on as they were.
    ///
    /// # Errors
    /// If a setting is out of range, or the tick differs from the match's.
    pub fn set_scheduler(&mut self, options: &SchedulerOptions) -> Result<()> {
        let mut playout = Playout::new(&self.world, options, self.links().len())?;
        ensure!(
            options.tick_ms == self.playout.timing.tick_ms,
            InvalidArgument,
            "tickMs cannot change during a match; start a new one"
        );
        for (id, &level) in (0..).zip(&self.battery_levels) {
            playout.scheduler.set_battery_level(id, level)?;
        }
        self.contacts.set_view(&self.world, options)?;
        self.playout = playout;
        // A replicator follows one scheduler for life.
        if let Some(traffic) = &mut self.traffic {
            *traffic = Traffic::new(traffic.precision, traffic.bytes.len())?;
        }
        self.play()
    }

    /// # Errors
    /// If there is no such player, or the level is not from 0 to 1.
    pub fn set_battery_level(&mut self, id: u32, level: f32) -> Result<()> {
        self.playout.scheduler.set_battery_level(id, level)?;
        self.battery_levels[id as usize] = level;
        Ok(())
    }

    /// The latest decision about a player.
    ///
    /// # Errors
    /// If there is no such player.
    pub fn explain(&self, id: u32) -> Result<Explanation> {
        self.playout.scheduler.explain(id)
    }

    /// The score since the scheduler was last set.
    pub fn score(&self) -> Score {
        self.playout.score()
    }

    fn set_world(&mut self, edited: World) -> Result<()> {
        let has_opened = edited.opened_since(self.world.revision()).next().is_some();
        self.world = Arc::new(edited);
        self.playout.set_world(&self.world, has_opened)
    }

    fn play(&mut self) -> Result<()> {
        self.contacts.find(&self.world, self.source.samples());
        self.playout.step(self.source.samples(), &self.contacts)?;
        self.traffic.as_mut().map_or(Ok(()), |traffic| traffic.write(&self.playout.scheduler))
    }
}

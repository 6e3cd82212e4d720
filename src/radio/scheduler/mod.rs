//! The scheduler: takes positions, keeps the interest sets, and grants windows.

mod edits;
mod entities;
mod queries;
mod results;
mod slots;
mod tick;

use std::sync::Arc;

use super::announcements::Announcements;
use super::body::Shape;
use super::decision::Decision;
use super::earshot::Earshot;
use super::entity_table::EntityTable;
use super::interest::Interest;
use super::misplacement::PositionCheck;
use super::nearby::Nearby;
use super::options::SchedulerOptions;
use super::policy::ActivePolicy;
use super::range::{Camera, View};
use super::timing::Timing;
use super::update::Updater;
use super::walls::{DoorHistory, WallWatch};
use crate::Result;
use crate::error::{Shown, ensure};
use crate::world::{Doors, World};
pub use results::{Grant, Stats, TickResult};

/// Decides when each client's link may be quiet, and what it should be told about.
///
/// ```
/// use std::sync::Arc;
/// use hexnap::Vec3;
/// use hexnap::radio::{EntityOptions, EntityState, Scheduler, SchedulerOptions};
/// use hexnap::world::{Grid, TileOptions, World};
///
/// let field = Grid::new(100, 100, vec![0; 100 * 100], 1.0)?;
/// let world = Arc::new(World::from_grid(field, &TileOptions::new(20.0))?);
/// let mut scheduler = Scheduler::new(world, &SchedulerOptions::new(6.0))?;
/// for (id, x) in [(1, 10.0), (2, 90.0)] {
///     scheduler.add(id, &EntityOptions::default())?;
///     scheduler.update(id, &EntityState::at(Vec3::new(x, 50.0, 0.0)), 0.0)?;
/// }
/// assert_eq!(scheduler.tick(0.0)?.grants[0].duration_ms, 1000.0);
/// # Ok::<(), hexnap::Error>(())
/// ```
pub struct Scheduler {
    /// The game's world, with what is announced already open.
    world: World,
    announcements: Announcements,
    door_history: DoorHistory,
    /// The doors that have been shut for as long as anybody has been unheard.
    long_shut: Doors,
    /// Only in a world of triangles whose walls are solid.
    wall_watch: Option<WallWatch>,
    position_check: PositionCheck,
    /// What an entity has unless it is given its own.
    shape: Shape,
    view: Option<View>,
    timing: Timing,
    round_trip_ms: f64,
    updater: Updater,
    table: EntityTable,
    nearby: Nearby,
    earshot: Earshot,
    interest: Interest,
    policy: ActivePolicy,
    /// The latest decision for each slot.
    decisions: Vec<Decision>,
    /// The slots of the batch being updated.
    batch: Vec<u32>,
    result: TickResult,
    last_window: u32,
    last_tick_ms: f64,
    tick_count: u64,
    /// The serial of the latest entity that the last tick knew of.
    ticked_serial: u64,
    last_update_ms: f64,
    stats: Stats,
}

impl Scheduler {
    /// A scheduler with no entities.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(world: Arc<World>, options: &SchedulerOptions) -> Result<Self> {
        let world = Arc::unwrap_or_clone(world);
        let timing = options.timing()?;
        let mut updater = Updater::new(world.map(), options, timing);
        // The game's own coordinates are rounded more coarsely, far from its zero.
        updater.motion.rounding += 4.0 * f32::EPSILON * world.axes().origin.abs().max_element();
        // Each client gets its own camera later, but a bad view is refused now.
        options.view.map(|view| Camera::new(&view, world.map())).transpose()?;
        let watches_walls = world.map().level().is_some() && options.has_solid_walls(world.map());
        let mut door_history = DoorHistory::default();
        door_history.note(world.map(), f64::NEG_INFINITY);
        Ok(Self {
            announcements: Announcements::new(world.clone()),
            door_history,
            long_shut: Doors::default(),
            wall_watch: watches_walls.then(|| WallWatch::new(updater.motion, timing)),
            position_check: PositionCheck::default(),
            shape: Shape::new(options.eye_height, options.body)?,
            view: options.view,
            timing,
            round_trip_ms: options.round_trip_ms,
            table: EntityTable::default(),
            nearby: Nearby::default(),
            earshot: Earshot::default(),
            interest: Interest::new(world.map(), options),
            policy: ActivePolicy::new(world.map(), options, &timing, updater.motion),
            updater,
            decisions: Vec::new(),
            batch: Vec::new(),
            result: TickResult::default(),
            last_window: 0,
            last_tick_ms: f64::NEG_INFINITY,
            tick_count: 0,
            ticked_serial: 0,
            last_update_ms: f64::NEG_INFINITY,
            stats: Stats::default(),
            world,
        })
    }
}

fn check_time(now_ms: f64, earliest_ms: f64) -> Result<()> {
    ensure!(now_ms.is_finite(), InvalidArgument, "nowMs must be finite, got {}", Shown(now_ms));
    ensure!(
        now_ms >= earliest_ms,
        TimeWentBackwards,
        "nowMs is {}, but {} has been seen; use one steady clock",
        Shown(now_ms),
        Shown(earliest_ms)
    );
    Ok(())
}

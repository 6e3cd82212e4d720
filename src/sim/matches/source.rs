//! Where everybody truly is, tick after tick.

use glam::Vec3;

use super::bots::LevelBots;
use super::{BotOptions, GridBots, MAX_PLAYERS, Start};
use crate::error::ensure;
use crate::radio::{AreaReport, SchedulerOptions};
use crate::world::{Aabb, World};
use crate::{Error, ErrorCode, Result, Sample, Trace};

/// How far a position may lie beside its area's box, as a share of the map's diagonal.
const AREA_LEEWAY: f32 = 0.02;

pub(super) enum Source {
    Recorded { trace: Trace, tick: usize },
    GridBots(Box<GridBots>),
    LevelBots(Box<LevelBots>),
}

impl Source {
    pub fn recorded(world: &World, mut trace: Trace, tick_ms: f64) -> Result<Self> {
        if world.smallest_gap().is_some() {
            // An engine's own areas mean nothing on a level of triangles.
            trace.samples.iter_mut().for_each(|sample| sample.area = AreaReport::FromPosition);
        }
        check_trace(world, &trace, tick_ms)?;
        Ok(Self::Recorded { trace, tick: 0 })
    }

    pub fn bots(
        world: &World,
        options: &SchedulerOptions,
        bots: &BotOptions,
        starts: &[Start],
    ) -> Result<Self> {
        let (speed, tick_ms) = (options.max_speed, options.tick_ms);
        if world.smallest_gap().is_some() {
            let mut bots = LevelBots::new(world, bots, speed, tick_ms)?;
            bots.place(starts)?;
            return Ok(Self::LevelBots(bots.into()));
        }
        let grid = world.grid().ok_or_else(|| {
            let message = "bots walk on grids and 3D levels only; for this world, give a trace";
            Error::new(ErrorCode::Unsupported, message)
        })?;
        let mut bots = GridBots::new(grid, bots.movement, bots.count, speed, tick_ms, bots.seed)?;
        bots.place(world.axes(), starts)?;
        Ok(Self::GridBots(bots.into()))
    }

    /// Pins a bot to a place, or lets it go.
    pub fn hold(&mut self, player: usize, place: Option<Vec3>) -> Result<()> {
        match self {
            Self::Recorded { .. } => {
                return Err(Error::new(
                    ErrorCode::Unsupported,
                    "a recorded player cannot be moved",
                ));
            }
            Self::GridBots(bots) => bots.hold(player, place),
            Self::LevelBots(bots) => bots.hold(player, place),
        }
        Ok(())
    }

    pub fn samples(&self) -> &[Sample] {
        match self {
            Self::Recorded { trace, tick } => {
                let players = trace.names.len();
                &trace.samples[tick * players..][..players]
            }
            Self::GridBots(bots) => bots.samples(),
            Self::LevelBots(bots) => bots.samples(),
        }
    }

    /// True at a recording's last tick.
    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Recorded { trace, tick } if tick + 1 == trace.frames().len())
    }

    /// Moves to the next tick. The recording must not have ended.
    pub fn advance(&mut self, world: &World) {
        match self {
            Self::Recorded { tick, .. } => *tick += 1,
            Self::GridBots(bots) => bots.advance(),
            Self::LevelBots(bots) => bots.advance(world),
        }
    }
}

/// Refuses a trace that does not fit the world, which would give figures that look real.
fn check_trace(world: &World, trace: &Trace, tick_ms: f64) -> Result<()> {
    let (players, samples) = (trace.names.len(), trace.samples.len());
    ensure!(
        samples > 0 && samples.is_multiple_of(players),
        InvalidArgument,
        "a trace needs a sample of each player in each tick, got {samples} for {players} players"
    );
    ensure!(
        players <= MAX_PLAYERS as usize,
        LimitExceeded,
        "at most {MAX_PLAYERS} players, got {players}"
    );
    ensure!(
        trace.tick_ms == tick_ms,
        InvalidArgument,
        "tickMs is {tick_ms}, but the trace has a sample every {} ms",
        trace.tick_ms
    );
    let (mut outside, mut astray) = (0, 0);
    let map = world.map();
    let leeway = (map.bounds().max - map.bounds().min).truncate().length() * AREA_LEEWAY;
    for sample in &trace.samples {
        ensure!(
            sample.position.is_finite(),
            InvalidArgument,
            "the trace's positions must be finite"
        );
        ensure!(
            sample.heading.is_none_or(f32::is_finite),
            InvalidArgument,
            "the trace's headings must be finite"
        );
        outside += usize::from(world.area_at(sample.position).is_none());
        if let (AreaReport::In(area), None) = (sample.area, world.tile_radius()) {
            let count = world.area_count();
            ensure!(
                area < count,
                InvalidArgument,
                "the trace names area {area}, but the map has {count}; is it the trace's own map?"
            );
            let Aabb { min, max } = map.area_boxes()[area as usize];
            let at = world.axes().to_map(sample.position).truncate();
            astray += usize::from(at.clamp(min.truncate(), max.truncate()).distance(at) > leeway);
        }
    }
    ensure!(
        2 * outside <= samples,
        InvalidArgument,
        "{outside} of the trace's {samples} positions are outside the map; \
         is it the trace's own map, in the same units?"
    );
    ensure!(
        2 * astray <= samples,
        InvalidArgument,
        "{astray} of the trace's {samples} positions are far from the area that they name; \
         is it the trace's own map?"
    );
    Ok(())
}

//! One entity as the server knows it, and the state of its link.

use glam::Vec3;
use serde::Deserialize;

use super::body::{Body, Shape};
use super::range::{Camera, View};
use super::timing::Timing;

/// Stands for an area that is not known. Such an entity is taken to see and be seen by all in
/// range.
pub(super) const NO_AREA: u32 = u32::MAX;
/// Sets look ahead by at most this much of a round trip, so a slow client is not told everything.
const MAX_LEAD_MS: f64 = 500.0;

/// What kind of entity is being added.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct EntityOptions {
    /// Whether it has a link. False for what the server moves itself, such as monsters. By
    /// default, true unless it is still.
    pub client: Option<bool>,
    /// Members of a team are relevant to each other anywhere.
    pub team: Option<u32>,
    /// Relevant to every client anywhere, as a flag is, even while either has no position.
    pub always_relevant: bool,
    /// How far away it is relevant; the viewer's vision radius by default.
    pub range: Option<f32>,
    /// Scenery or a pick-up: each client is told of it once.
    pub still: bool,
    /// Replaces the scheduler's own.
    pub eye_height: Option<f32>,
    /// Replaces the scheduler's own.
    pub body: Option<Body>,
    /// Replaces the scheduler's own. Only a client has one.
    pub view: Option<View>,
}

/// Where an engine says that an entity is, on a world made of its own areas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AreaReport {
    /// Look the area up from the position.
    #[default]
    FromPosition,
    /// The engine does not know; the last known area stands.
    Unknown,
    /// This area.
    In(u32),
}

/// One update of an entity. Start from [`EntityState::at`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EntityState {
    /// In the game's own axes and units.
    pub position: Vec3,
    /// Radians from +x toward the other axis of the ground: +y, or +z where y is up.
    pub heading: Option<f32>,
    /// The engine's area, which is ignored on other worlds.
    pub area: AreaReport,
    /// Respawned or teleported since the last update.
    pub jumped: bool,
    /// The last window that the client knew of when it sent this. An update sent before the
    /// current grant reached the client does not end that window; with `None` it does.
    pub after_window: Option<u32>,
}

impl EntityState {
    /// An update that gives only a position.
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }
}

/// A granted window. It is kept until the client is heard from again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub number: u32,
    pub from: Vec3,
    pub leash: f32,
    pub granted_ms: f64,
    /// The last tick in which the server sends nothing. A wake call brings it forward.
    pub last_quiet_ms: f64,
    pub woken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Client,
    /// Moved by the server, so its position is never stale.
    Driven,
    Still,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Added, and not yet given a position.
    Unplaced,
    Placed,
    /// Removed; the slot waits until every client that knew it has been told.
    Removed,
    Vacant,
}

#[derive(Clone, Debug)]
pub(super) struct Entity {
    pub id: u32,
    /// Counts the entities ever added, and so tells this one from a later one with its id.
    pub serial: u64,
    /// How many jumps it has made, wrapping round.
    pub jumps: u32,
    /// Its position as the game gave it.
    pub reported: Vec3,
    pub kind: Kind,
    pub status: Status,
    pub team: Option<u32>,
    pub always_relevant: bool,
    pub range: Option<f32>,
    pub shape: Shape,
    pub camera: Option<Box<Camera>>,
    pub position: Vec3,
    pub heading: Option<f32>,
    pub area: u32,
    /// While the engine reports no area, the entity may be in any area within this distance.
    pub area_doubt: f32,
    pub vision_radius: f32,
    /// Units a second between the last two updates; `None` after a jump.
    pub velocity: Option<Vec3>,
    pub reported_ms: f64,
    /// When it last went through a solid wall, or seemed to.
    pub crossed_ms: f64,
    /// Whether it was updated since the last tick.
    pub fresh: bool,
    /// Whether its last update came from outside its leash.
    pub broke_leash: bool,
    pub window: Option<Window>,
    /// For how many more ticks the game wants it awake.
    pub held_ticks: u32,
    /// One way of its round trip, in ticks.
    pub leg_ticks: u32,
    /// How many of those ticks the interest sets allow for.
    pub lead_ticks: u32,
    pub round_trip_ms: f32,
    pub battery_level: f32,
}

impl Entity {
    pub fn is_in_play(&self) -> bool {
        matches!(self.status, Status::Placed | Status::Unplaced)
    }

    /// The radius of the paper's vision ring, which must hold all that the client can see.
    pub fn ring_radius(&self) -> f32 {
        let over_walls = self.camera.as_deref().filter(|camera| camera.over_walls);
        over_walls.map_or(self.vision_radius, |camera| camera.reach(self.position))
    }

    pub fn new(id: u32, options: &EntityOptions, shape: Shape) -> Self {
        let kind = match (options.still, options.client) {
            (true, _) => Kind::Still,
            (false, Some(false)) => Kind::Driven,
            (false, _) => Kind::Client,
        };
        Self {
            id,
            serial: 0,
            jumps: 0,
            reported: Vec3::ZERO,
            kind,
            status: Status::Unplaced,
            team: options.team,
            always_relevant: options.always_relevant,
            range: options.range,
            shape,
            camera: None,
            position: Vec3::ZERO,
            heading: None,
            area: NO_AREA,
            area_doubt: 0.0,
            vision_radius: 0.0,
            velocity: None,
            reported_ms: f64::NEG_INFINITY,
            crossed_ms: f64::NEG_INFINITY,
            fresh: false,
            broke_leash: false,
            window: None,
            held_ticks: 0,
            leg_ticks: 0,
            lead_ticks: 0,
            round_trip_ms: 0.0,
            battery_level: 1.0,
        }
    }

    pub fn set_round_trip(&mut self, round_trip_ms: f64, timing: &Timing) {
        self.round_trip_ms = round_trip_ms as f32;
        self.leg_ticks = timing.leg_ticks(round_trip_ms);
        self.lead_ticks = timing.leg_ticks(round_trip_ms.min(MAX_LEAD_MS));
    }

    /// Whether the server must send it nothing in this tick. Half a tick allows for clock jitter.
    pub fn is_quiet(&self, now_ms: f64, timing: &Timing) -> bool {
        self.window.is_some_and(|window| now_ms < window.last_quiet_ms + timing.tick_ms / 2.0)
    }

    /// Whether an update says that the current window is over. One that crossed the grant on the
    /// wire does not, until so long has passed that the grant must have been lost.
    pub fn window_is_ended_by(&self, state: &EntityState, now_ms: f64, timing: &Timing) -> bool {
        self.window.is_some_and(|window| {
            state.after_window.is_none_or(|known| known == window.number)
                || now_ms > window.last_quiet_ms + timing.ms(2 * self.leg_ticks + 1)
        })
    }
}

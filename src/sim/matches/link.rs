//! One simulated client and the wire to it. It follows the same rules as `hexnap/client`.

use std::collections::VecDeque;

use super::Sample;
use crate::radio::{EntityState, Grant};

struct Window {
    grant: Grant,
    /// The tick in which the server granted it.
    granted: u32,
    /// The first tick in which the client is awake again.
    back: u32,
}

#[derive(Default)]
pub(super) struct Link {
    /// The delay of one way, in ticks.
    leg: u32,
    window: Option<Window>,
    known_window: u32,
    last_jump: Option<u32>,
    last_marked_jump: Option<u32>,
    /// The updates on their way, with the ticks in which they arrive.
    uplink: VecDeque<(u32, EntityState)>,
    downlink: VecDeque<(u32, Window)>,
}

impl Link {
    pub fn new(leg: u32) -> Self {
        Self { leg, ..Self::default() }
    }

    /// The client's part of a tick: it stays quiet, or sends an update. `too_fast` is a jump that
    /// the game has not marked: it excuses misses, but the client does not know of it. True if it
    /// stayed quiet.
    pub fn act(&mut self, tick: u32, sample: &Sample, too_fast: bool) -> bool {
        if sample.jumped || too_fast {
            self.last_jump = Some(tick);
        }
        if sample.jumped {
            self.last_marked_jump = Some(tick);
        }
        let stays_quiet = |window: &Window| {
            tick < window.back && sample.position.distance(window.grant.from) <= window.grant.leash
        };
        if !sample.jumped && self.window.as_ref().is_some_and(stays_quiet) {
            return true;
        }
        self.window = None;
        let mut state = EntityState::at(sample.position);
        (state.heading, state.area, state.jumped) = (sample.heading, sample.area, sample.jumped);
        state.after_window = Some(self.known_window);
        self.uplink.push_back((tick + self.leg, state));
        false
    }

    /// Takes the player to have jumped in this tick, without its client knowing.
    pub fn note_jump(&mut self, tick: u32) {
        self.last_jump = Some(tick);
    }

    pub fn arrived_update(&mut self, tick: u32) -> Option<EntityState> {
        self.uplink.pop_front_if(|(due, _)| *due <= tick).map(|(_, state)| state)
    }

    pub fn send_grant(&mut self, tick: u32, grant: Grant, ticks: u32) {
        let due = tick + self.leg;
        self.downlink.push_back((due, Window { grant, granted: tick, back: due + ticks + 1 }));
    }

    pub fn send_wake(&mut self, tick: u32, wake_ticks: u32) {
        let latest = self.downlink.back_mut().map(|(_, window)| window).or(self.window.as_mut());
        if let Some(window) = latest {
            window.back = window.back.min(tick + self.leg + wake_ticks);
        }
    }

    /// Takes a grant that has arrived, unless it was made before the server heard of a jump.
    pub fn receive(&mut self, tick: u32) {
        if let Some((_, window)) = self.downlink.pop_front_if(|(due, _)| *due <= tick) {
            self.known_window = window.grant.window;
            self.window = (!self.was_unheard(self.last_marked_jump, &window)).then_some(window);
        }
    }

    /// Whether `other` jumped too late for this client's window to allow for it, and less than
    /// `latency` ticks, and the wire's delay, ago.
    pub fn is_excused_by(&self, other: &Self, tick: u32, latency: u32) -> bool {
        self.window.as_ref().is_some_and(|window| other.was_unheard(other.last_jump, window))
            && other.last_jump.is_some_and(|jump| tick - jump < latency + self.leg + other.leg)
    }

    /// Whether news of this client's jump reached the server only after the grant.
    fn was_unheard(&self, jump: Option<u32>, window: &Window) -> bool {
        jump.is_some_and(|jump| jump + self.leg > window.granted)
    }
}

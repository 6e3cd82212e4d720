//! The policy that never sleeps through a contact. `docs/guarantee.md` has the argument.
//!
//! It keeps one invariant: until the earliest tick in which a quiet client could be back, nowhere
//! that it can be inside its leash is in contact with anywhere that another entity can reach.

use super::context::TickContext;
use super::decision::{Decision, Rule};
use super::pace::Pace;
use super::reach;
use super::sight::Ball;
use super::threats::{Threats, in_plain_sight};

/// A window is worth granting if its leash is this share of what the shortest window would need.
/// The client may slow down, and a grant costs no packet.
const LEAST_LEASH_SHARE: f32 = 0.5;
/// How much of its room a leash takes. The rest lets others sleep, or approach, without a wake
/// call.
const ROOM_SHARE: f32 = 0.5;
/// A leash may take all of the room to last this long, since a shorter run lets no radio doze.
const WORTHWHILE_TICKS: u32 = 6;

pub(super) fn must_wake(threats: &mut Threats, ctx: &TickContext, slot: usize) -> bool {
    let ahead_ms = ctx.timing.ms(ctx.timing.wake_ticks.unwrap_or(0));
    let own = reach::while_quiet(ctx, slot, ahead_ms);
    threats.gather(ctx, own, ahead_ms);
    threats.first(ctx, own, ahead_ms).is_some()
}

pub(super) fn decide(threats: &mut Threats, ctx: &TickContext, slot: usize) -> Decision {
    let (client, timing) = (&ctx.entities[slot], ctx.timing);
    if let Some(other) = in_plain_sight(ctx, slot) {
        return Decision::awake(Rule::Contact, Some(other));
    }
    if timing.max_ticks < timing.min_ticks {
        return Decision::awake(Rule::Reach, None);
    }
    let id_of = |other: usize| ctx.entities[other].id;
    let pace = Pace::of(ctx, client);
    let own = |radius| Ball::around(slot, client, radius);

    // A window shorter than a wake call takes must be safe as it stands. A longer one need only be
    // safe for that long, since it is checked again in every tick.
    let watched = timing.wake_ticks.unwrap_or(u32::MAX).max(timing.min_ticks);
    let farthest = watched.min(timing.max_ticks);
    threats.gather(ctx, own(pace.full_leash_for(timing.max_ticks)), timing.ms(farthest));

    let mut safe = (timing.min_ticks, pace.leash_for(timing.min_ticks) * LEAST_LEASH_SHARE);
    if let Some(other) = threats.first(ctx, own(safe.1), timing.ms(safe.0)) {
        return Decision::awake(Rule::Reach, Some(id_of(other)));
    }
    let (mut too_long, mut limited_by) = (farthest + 1, None);
    while too_long - safe.0 > 1 {
        let ticks = safe.0.midpoint(too_long);
        let leash = pace.leash_for(ticks);
        match threats.first(ctx, own(leash), timing.ms(ticks)) {
            None => safe = (ticks, leash),
            found => (too_long, limited_by) = (ticks, found),
        }
    }

    let (safe_ticks, safe_leash) = safe;
    let is_watched = safe_ticks == watched;
    let ticks = if is_watched { timing.max_ticks } else { safe_ticks };
    let wanted = pace.leash_for(ticks);
    if is_watched && pace.is_flat_out() {
        // A wake call ends the window when a leash would, and later if the room grows meanwhile.
        let ahead_ms = timing.ms(safe_ticks);
        if threats.first(ctx, own(pace.full_leash_for(safe_ticks)), ahead_ms).is_none() {
            return Decision::quiet(Rule::Reach, ticks, pace.full_leash_for(ticks), None);
        }
    }
    let (room, nearest) = threats.room(ctx, own(wanted), timing.ms(safe_ticks));
    let fair = if room < wanted { room * ROOM_SHARE } else { room };
    let leash = fair.max(room.min(pace.leash_for(WORTHWHILE_TICKS)));
    Decision::quiet(Rule::Reach, ticks, leash.max(safe_leash), nearest.or(limited_by).map(id_of))
}

//! The single ring (section 2.2.1): sleep until the first approaching entity reaches the AoI.

use super::{Potential, margin};
use crate::radio::context::TickContext;
use crate::radio::entity::{Entity, Kind};

pub(super) fn sleep(ctx: &TickContext, client: &Entity, neighbours: &[(usize, f32)]) -> Potential {
    let mut potential = Potential::UNLIMITED;
    for &(slot, distance) in neighbours {
        let closing = closing_speed(ctx, client, &ctx.entities[slot]) * margin(client);
        // In the paper a receding entity forbids sleep and a still one divides by zero.
        if closing > 0.0 {
            potential.limit(f64::from((distance - client.ring_radius()) / closing) * 1000.0, slot);
        }
    }
    potential
}

/// Drops all but the `count` nearest. The count is small, so selecting beats sorting.
pub(super) fn keep_nearest(neighbours: &mut Vec<(usize, f32)>, count: usize) {
    if neighbours.len() <= count {
        return;
    }
    for place in 0..count {
        for candidate in place + 1..neighbours.len() {
            if neighbours[candidate].1 < neighbours[place].1 {
                neighbours.swap(place, candidate);
            }
        }
    }
    neighbours.truncate(count);
}

fn closing_speed(ctx: &TickContext, client: &Entity, other: &Entity) -> f32 {
    let standing = other.kind == Kind::Still || (other.kind == Kind::Driven && !other.fresh);
    let other_velocity = if standing { Some(glam::Vec3::ZERO) } else { other.velocity };
    match (client.velocity, other_velocity) {
        (Some(own), Some(theirs)) => {
            (own - theirs).dot(ctx.offset(client.position, other.position).normalize_or_zero())
        }
        _ => 2.0 * ctx.motion.max_speed,
    }
}

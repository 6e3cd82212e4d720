//! Cuts an oversized set down to its nearest members.

use crate::radio::entity::Entity;

/// Members are ranked by band of distance, which needs no sort. Ties fall to bucket order.
const BANDS: usize = 128;

/// Keeps `most` of `members[start..]`. A member's distance is divided by its `stretch`, so that
/// one already in the set is not swapped for one barely nearer.
pub(super) fn keep_nearest(
    members: &mut Vec<u32>,
    start: usize,
    most: usize,
    entities: &[Entity],
    client: usize,
    stretch: impl Fn(u32) -> f32,
) {
    let eye = entities[client].position;
    let distance = |slot: u32| entities[slot as usize].position.distance(eye) / stretch(slot);
    let farthest = members[start..].iter().map(|&slot| distance(slot)).fold(0.0, f32::max);
    let band = |slot: u32| ((distance(slot) / farthest * BANDS as f32) as usize).min(BANDS - 1);

    let mut room_in_band = [0; BANDS];
    for &slot in &members[start..] {
        room_in_band[band(slot)] += 1;
    }
    let mut room = most;
    for count in &mut room_in_band {
        *count = room.min(*count);
        room -= *count;
    }
    let mut end = start;
    for index in start..members.len() {
        let slot = members[index];
        let room = &mut room_in_band[band(slot)];
        if *room > 0 {
            *room -= 1;
            members[end] = slot;
            end += 1;
        }
    }
    members.truncate(end);
}

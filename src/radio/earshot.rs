//! Finds the clients that may be within earshot of a place. Every doubt is settled toward yes.

use glam::{Vec3, Vec3Swizzles};

use super::context::{TickContext, areas_may_see};
use super::entity::{Entity, Kind, NO_AREA, Status};
use super::entity_table::IdMap;
use super::reach;
use super::sight::{Ball, Sweep};
use super::timing::Timing;
use super::update::Move;
use crate::world::Aabb;
use crate::world::level::{Region, Search};

/// How often a region is halved. See
/// [`Level::may_see_closely`](crate::world::level::Level::may_see_closely).
const SPLITS: u32 = 2;

/// Something that happened at a place, in the map's axes.
#[derive(Clone, Copy)]
pub(super) struct Sound {
    pub place: Vec3,
    pub radius: f32,
    pub passes_walls: bool,
}

#[derive(Default)]
pub(super) struct Earshot {
    /// From id to slot: the clients that may be far from where the last tick listed them.
    strays: IdMap,
    found: Vec<u32>,
    ids: Vec<u32>,
    sweep: Sweep,
    search: Search,
    regions: [Region; 2],
}

impl Earshot {
    pub fn observe(&mut self, slot: usize, entity: &Entity, step: &Move, timing: &Timing) {
        let is_overdue = step.elapsed_ms > timing.ms(timing.max_ticks + 1);
        if entity.kind == Kind::Client && (step.is_jump || is_overdue) {
            self.strays.insert(entity.id, slot as u32);
        }
    }

    /// Call when every entity has been listed afresh.
    pub fn forget_strays(&mut self) {
        self.strays = IdMap::default();
    }

    /// The ids of the clients that may hear a sound, in rising order.
    pub fn hearers(&mut self, ctx: &TickContext, sound: Sound) -> &[u32] {
        let mut found = std::mem::take(&mut self.found);
        let unheard_ticks = ctx.timing.max_ticks + 2 + 4 * ctx.nearby.most_leg_ticks;
        let radius = sound.radius + ctx.motion.reach(ctx.timing.ms(unheard_ticks));
        let listed = if ctx.nearby.entries.is_empty() {
            &[]
        } else {
            ctx.nearby.search(sound.place.xy(), radius, &mut found)
        };
        let mut ids = std::mem::take(&mut self.ids);
        ids.clear();
        ids.extend(listed.iter().map(|&index| ctx.nearby.entries[index as usize].slot));
        ids.extend(self.strays.values());
        ids.retain(|&slot| self.may_hear(ctx, slot as usize, sound));
        for slot in &mut ids {
            *slot = ctx.entities[*slot as usize].id;
        }
        ids.sort_unstable();
        ids.dedup();
        (self.found, self.ids) = (found, ids);
        &self.ids
    }

    fn may_hear(&mut self, ctx: &TickContext, slot: usize, sound: Sound) -> bool {
        let client = &ctx.entities[slot];
        if client.kind != Kind::Client || client.status != Status::Placed {
            return false;
        }
        let ball = match client.window {
            Some(_) => reach::of_other(ctx, slot, slot, ctx.timing.tick_ms),
            None => Ball::around(slot, client, 0.0),
        };
        ctx.offset(ball.center, sound.place).length() <= sound.radius + ball.radius
            && (sound.passes_walls || self.may_have_clear_line(ctx, ball, sound.place))
    }

    fn may_have_clear_line(&mut self, ctx: &TickContext, ball: Ball, place: Vec3) -> bool {
        let (world, client) = (ctx.world, &ctx.entities[ball.slot]);
        let ear = client.shape.eye(ball.center);
        if let Some(level) = world.level() {
            if ball.radius == 0.0 {
                return level.line_is_clear(place, ear, world.doors());
            }
            let [source, hearer] = &mut self.regions;
            level.surround(Aabb { min: place, max: place }, 0.0, source);
            level.surround(Aabb { min: ear, max: ear }, ball.radius, hearer);
            return level.may_see_closely(source, hearer, SPLITS, world.doors(), &mut self.search);
        }
        // Outside the world, no wall is known to be in the way.
        let Some(area) = world.area_at(place).filter(|_| client.area != NO_AREA) else {
            return true;
        };
        if ball.radius == 0.0
            && let Some(is_clear) = world.line_is_clear(place.xy(), ear.xy())
        {
            return is_clear;
        }
        if let Some(grid) = world.grid() {
            return self.sweep.discs_may_see(grid, (place.xy(), 0.0), (ear.xy(), ball.radius));
        }
        // The PVS of tiles says nothing of what is out of range.
        let range = world.vision_radius_at(place).min(client.vision_radius);
        let mut may_see = areas_may_see(world, area, client.area)
            || (world.walls().is_some() && ear.xy().distance(place.xy()) + ball.radius > range);
        let doubt = ball.radius + client.area_doubt;
        if doubt > 0.0 && !may_see {
            world.for_areas_within(ball.center, doubt, |other, _| {
                may_see |= world.can_see(area, other);
            });
        }
        may_see
    }
}

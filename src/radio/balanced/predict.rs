//! Where entities are likely to be: a few points scattered around dead reckoning.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::radio::body::Body;
use crate::radio::context::TickContext;
use crate::radio::entity::{Entity, Kind};
use crate::radio::range::Outlook;
use crate::radio::reach;
use crate::radio::sight::Ball;
use crate::world::Map;

const POINTS: usize = 12;
const GOLDEN_ANGLE: f32 = 2.399_963;
/// The direction of each point of a scatter.
static SPIRAL: LazyLock<[Vec2; POINTS]> =
    LazyLock::new(|| std::array::from_fn(|index| Vec2::from_angle(index as f32 * GOLDEN_ANGLE)));
/// The scatter's radius, as a share of how far the entity could have gone. It grows with each
/// second unheard, since dead reckoning is good for a few ticks and poor for a second.
const DOUBT: f32 = 0.2;
const DOUBT_PER_SECOND: f32 = 0.4;
/// The share that is added to the scatter's radius when the miss budget is spent.
const DOUBT_OF_CAUTION: f32 = 0.5;
/// How many eye heights are tried, and the share of a height's votes that outlasts each update.
const EYE_CANDIDATES: usize = 5;
const VOTE_DECAY: f32 = 0.9999;

/// A position, with its area on an engine's areas.
pub(super) type Place = (Vec3, u32);
pub(super) type Scatter = [Place; POINTS];

#[derive(Default)]
pub(super) struct Predictor {
    /// For evenly spaced eye heights: how often that eye was inside the area that was reported.
    /// Most players stand, and guessing areas at their height halves the misses.
    eye_votes: [f32; EYE_CANDIDATES],
}

impl Predictor {
    pub fn observe(&mut self, world: &Map, entity: &Entity) {
        let Some(area) = world.area_boxes().get(entity.area as usize) else { return };
        for (index, votes) in self.eye_votes.iter_mut().enumerate() {
            let eye = entity.position.z + candidate_height(world, index);
            *votes = *votes * VOTE_DECAY + f32::from((area.min.z..=area.max.z).contains(&eye));
        }
    }

    /// Equally likely places of an entity `ahead_ms` from now, all inside `sure`.
    pub fn scatter(&self, ctx: &TickContext, sure: Ball, ahead_ms: f64, caution: f32) -> Scatter {
        let entity = &ctx.entities[sure.slot];
        let seconds = unheard_seconds(ctx, entity, ahead_ms);
        let drift = entity.velocity.unwrap_or(Vec3::ZERO) * seconds;
        let doubt = (DOUBT + DOUBT_PER_SECOND * seconds + DOUBT_OF_CAUTION * caution).min(1.0);
        let farthest = (ctx.motion.max_speed * seconds).min(sure.radius);
        let climb = if ctx.world.tile_radius().is_some() { 0.0 } else { 0.5 };
        std::array::from_fn(|index| {
            // The points form a sunflower spiral. One that strays farther has drifted less far.
            let stray = doubt * index as f32 / (POINTS - 1) as f32;
            let across = SPIRAL[index];
            let noise = across.extend([0.0, climb, 0.0, -climb][index % 4]) * stray * farthest;
            let aim = entity.position + drift * (1.0 - stray / 2.0) + noise;
            self.settle(
                ctx,
                entity,
                sure.center + (aim - sure.center).clamp_length_max(sure.radius),
            )
        })
    }

    /// Where an entity is `ahead_ms` from now, or was, if it keeps to a straight line.
    pub fn reckon(&self, ctx: &TickContext, entity: &Entity, ahead_ms: f64) -> Place {
        let drift = entity.velocity.unwrap_or(Vec3::ZERO) * unheard_seconds(ctx, entity, ahead_ms);
        self.settle(ctx, entity, entity.position + drift)
    }

    /// The farthest of a few points on the way to `aim` that a wall does not rule out.
    fn settle(&self, ctx: &TickContext, entity: &Entity, aim: Vec3) -> Place {
        let stops = [1.0, 0.75, 0.5, 0.25].map(|part| entity.position.lerp(aim, part));
        let eye = entity.shape.eye(entity.position);
        let place = |point: Vec3| match ctx.world.line_is_clear_3d(eye, entity.shape.eye(point)) {
            Some(is_clear) => is_clear.then_some((point, entity.area)),
            None => self.likely_area(ctx, point).map(|area| (point, area)),
        };
        stops.into_iter().find_map(place).unwrap_or((entity.position, entity.area))
    }

    /// The area nearest to the usual eye, and of those that hold it the smallest.
    fn likely_area(&self, ctx: &TickContext, point: Vec3) -> Option<u32> {
        let votes = &self.eye_votes;
        let usual =
            (0..EYE_CANDIDATES).fold(0, |best, i| if votes[i] >= votes[best] { i } else { best });
        let eye = point + Vec3::Z * candidate_height(ctx.world, usual);
        let (mut best, mut best_fit) = (None, (f32::INFINITY, 0.0));
        let snap = ctx.motion.reach(ctx.timing.tick_ms / 2.0);
        ctx.world.for_areas_within(point, snap, |area, _| {
            let bounds = ctx.world.area_boxes()[area as usize];
            let fit = (bounds.distance_to(eye), (bounds.max - bounds.min).element_product());
            if fit < best_fit {
                (best, best_fit) = (Some(area), fit);
            }
        });
        best
    }
}

fn candidate_height(world: &Map, index: usize) -> f32 {
    let [least, most] = world.eye_height();
    least + (most - least) * index as f32 / (EYE_CANDIDATES - 1) as f32
}

fn unheard_seconds(ctx: &TickContext, entity: &Entity, ahead_ms: f64) -> f32 {
    let age_ms = if entity.kind == Kind::Client { reach::age_ms(ctx, entity) } else { 0.0 };
    ((age_ms + ahead_ms + ctx.timing.ms(entity.leg_ticks)) / 1000.0) as f32
}

/// Whether the first of a pair, at `a`, sees the eye or a shoulder of the second, at `b`.
pub(super) fn in_contact(
    ctx: &TickContext,
    [viewer, target]: [&Entity; 2],
    a: Place,
    b: Place,
) -> bool {
    let outlook = Outlook::new(ctx.world, viewer, a.0);
    if outlook.gap_to(target, b.0, 1.0) > 0.0 {
        return false;
    }
    if outlook.is_over_walls() {
        return true;
    }
    let (from, to) = (viewer.shape.eye(a.0), target.shape.eye(b.0));
    let sees_shoulder = |body: Body| {
        let aside = ((to - from).xy().perp().normalize_or_zero() * body.radius).extend(0.0);
        [to + aside, to - aside]
            .into_iter()
            .any(|to| ctx.world.line_is_clear_3d(from, to) == Some(true))
    };
    match ctx.world.line_is_clear_3d(from, to) {
        Some(is_clear) => is_clear || target.shape.body.is_some_and(sees_shoulder),
        None => ctx.world.can_see(a.1, b.1),
    }
}

/// The chance that two scattered entities are in contact, from two shuffled pairings.
pub(super) fn chance(ctx: &TickContext, pair: [&Entity; 2], own: &Scatter, other: &Scatter) -> f32 {
    let meets = |&index: &usize| {
        in_contact(ctx, pair, own[index % POINTS], other[(index * 5 + index / POINTS * 7) % POINTS])
    };
    (0..2 * POINTS).filter(meets).count() as f32 / (2 * POINTS) as f32
}

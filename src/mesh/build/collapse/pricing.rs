//! What collapsing an edge would cost, and where its merged point may go.

use glam::{Vec3A, Vec4};

use super::Simplifier;
use crate::mesh::build::lanes::{LANE_NUMBERS, Lanes, each};
use crate::mesh::build::quadric::Quadric;
use crate::mesh::build::surface::{LOCKED, MIRROR, Spoke};
use crate::mesh::history::NONE;

/// How much of the error that an edge's ends already have is left out of its cost. All of it would
/// be greedy for RMS error; the rest stops error from piling up in one place.
const PAID_SHARE: f32 = 0.7;

const NO_EDGE: u64 = (f32::INFINITY.to_bits() as u64) << 32;

/// A point's cheapest edge.
pub(in crate::mesh::build) struct CheapestEdge {
    /// The edge's cost. If every edge is ruled out, it is infinite and the partner is `NONE`.
    pub cost: f32,
    pub partner: u32,
    /// An estimate of the second cheapest edge's cost.
    pub next_cost: f32,
}

/// Where a collapse may put its point.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freedom {
    Anywhere,
    AtEnd(usize),
    Forbidden,
}

impl Simplifier<'_> {
    /// The edge from `from` to `to`, and the error of merging them, measured from `from`.
    #[expect(clippy::inline_always, reason = "a call passes the quadric through memory")]
    #[inline(always)]
    pub(super) fn edge_quadric(&self, from: u32, to: u32, spokes: &[Spoke]) -> (Vec3A, Quadric) {
        let edge = self.surface.position(to) - self.surface.position(from);
        let mut quadric = self.surface.quadrics[to as usize].moved_to(-edge);
        quadric += self.surface.quadrics[from as usize];
        if let Some(wedges) = &self.wedges {
            quadric += wedges.merge_error(spokes, to, edge);
        }
        (edge, quadric)
    }

    /// Where the merged point may go. `is_to_better` picks the end if it must be one of the two.
    pub(super) fn freedom(
        &self,
        [from, to]: [u32; 2],
        spokes: &[Spoke],
        is_to_better: impl Fn() -> bool,
    ) -> Freedom {
        let held = |end: u32| self.surface.flags[end as usize] & (LOCKED | MIRROR);
        match [held(from), held(to)] {
            [0, 0] => Freedom::Anywhere,
            held => self.held_freedom(held, to, spokes, is_to_better()),
        }
    }

    #[cold]
    fn held_freedom(
        &self,
        held: [u8; 2],
        to: u32,
        spokes: &[Spoke],
        is_to_better: bool,
    ) -> Freedom {
        let along_mirror =
            || self.wedges.as_ref().is_some_and(|wedges| wedges.is_mirror_edge(spokes, to));
        match held {
            [_, 0] => Freedom::AtEnd(0),
            [0, _] => Freedom::AtEnd(1),
            [MIRROR, MIRROR] if along_mirror() => Freedom::AtEnd(usize::from(is_to_better)),
            [_, MIRROR] if along_mirror() => Freedom::AtEnd(0),
            [MIRROR, _] if along_mirror() => Freedom::AtEnd(1),
            _ => Freedom::Forbidden,
        }
    }

    /// The costs of the edges from `from` to the first `count` of `ends`, each at its best place
    /// along the edge, which is quick to find.
    fn costs_along(&self, from: u32, ends: [u32; 4], count: usize, spokes: &[Spoke]) -> Vec4 {
        let surface = &self.surface;
        let (start, own) = (surface.position(from), &surface.quadrics[from as usize]);
        let edges = each(|lane| surface.position(ends[lane]) - start);
        let others = each(|lane| &surface.quadrics[ends[lane] as usize]);
        let mut errors = own.along(Lanes::new(edges), others);
        if let Some(wedges) = &self.wedges {
            let mut added = [[0.0; 3]; 4];
            for lane in 0..count {
                added[lane] = wedges.merge_error_along(spokes, ends[lane], edges[lane]);
            }
            errors.curve += Vec4::from(each(|lane| added[lane][0]));
            errors.slope += Vec4::from(each(|lane| added[lane][1]));
            errors.constant += Vec4::from(each(|lane| added[lane][2]));
        }
        let on_edge = errors.lowest().1;
        let mut error = on_edge;
        if surface.has_held_points {
            let at_ends =
                [errors.constant, errors.at(Vec4::ONE)].map(|at| at.max(on_edge).to_array());
            let mut held = on_edge.to_array();
            for lane in 0..count {
                match self
                    .freedom([from, ends[lane]], spokes, || at_ends[1][lane] < at_ends[0][lane])
                {
                    Freedom::Anywhere => {}
                    Freedom::AtEnd(end) => held[lane] = at_ends[end][lane],
                    Freedom::Forbidden => held[lane] = f32::INFINITY,
                }
            }
            error = held.into();
        }
        discounted(error, on_edge, Vec4::from(each(|lane| others[lane].constant)) + own.constant)
    }

    /// The cheapest edge from `from` to any of `others`. `spokes` are `from`'s.
    pub fn cheapest(&self, from: u32, others: &[u32], spokes: &[Spoke]) -> CheapestEdge {
        // Costs are positive, so their bits order as they do, and integers compare without a
        // branch.
        let (mut best, mut second) = (NO_EDGE, NO_EDGE);
        for batch in others.chunks(4) {
            let ends = each(|lane| batch[lane.min(batch.len() - 1)]);
            let is_used = LANE_NUMBERS.cmplt(Vec4::splat(batch.len() as f32));
            let costs = self.costs_along(from, ends, batch.len(), spokes);
            let costs = Vec4::select(is_used, costs, Vec4::INFINITY).to_array();
            for (cost, to) in costs.into_iter().zip(ends) {
                let edge = (cost.to_bits() as u64) << 32 | to as u64;
                (best, second) = (best.min(edge), second.min(best.max(edge)));
            }
        }
        let [mut cost, mut next_cost] =
            [best, second].map(|edge| f32::from_bits((edge >> 32) as u32));
        let partner = if cost.is_finite() { best as u32 } else { NONE };
        if partner != NONE && self.freedom([from, partner], spokes, || false) == Freedom::Anywhere {
            let (edge, quadric) = self.edge_quadric(from, partner, spokes);
            let (along, on_edge) = quadric.best_along(edge);
            let error = quadric.at(quadric.best_near(edge * along));
            let paid = self.surface.error_at(from) + self.surface.error_at(partner);
            let exact = discounted(Vec4::splat(error), Vec4::splat(on_edge), Vec4::splat(paid)).x;
            if exact < cost {
                (cost, next_cost) = (exact, next_cost * (exact / cost));
            }
        }
        CheapestEdge {
            cost,
            partner,
            next_cost: if next_cost.is_finite() { next_cost } else { cost },
        }
    }
}

/// An edge's cost, from its error, its least error along the edge, and what its ends have `paid`.
fn discounted(error: Vec4, floor: Vec4, paid: Vec4) -> Vec4 {
    let (left, least) = (error - PAID_SHARE * paid, 0.02 * floor);
    Vec4::select(left.cmpgt(least), left, least)
}

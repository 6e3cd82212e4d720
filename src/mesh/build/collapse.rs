//! Prices one edge collapse, places its point, and carries it out.

use glam::Vec3A;

use super::log::{Log, Remains};
use super::quadric::Quadric;
use super::rules::Neighbourhood;
use super::surface::{LOCKED, MIRROR, Point, Spoke, Surface};
use super::wedges::Wedges;
use crate::mesh::history::{History, NONE};

/// A point with more faces than this waits for its neighbours to merge, which bounds the work of
/// one collapse.
pub(super) const MAX_VALENCE: u32 = 128;

/// How much of the error that an edge's ends already have is left out of its cost. All of it would
/// be greedy for RMS error; the rest stops error from piling up in one place.
const PAID_SHARE: f32 = 0.7;
/// A place that the stream can name in a few bits is taken if its error is within this factor of
/// the best. That trades a few percent of error for a smaller stream.
const SNAP_TOLERANCE: f32 = 1.15;

pub(super) struct Simplifier<'a> {
    pub surface: Surface,
    pub log: Log,
    /// After a collapse, the faces around the merged point.
    pub around: Neighbourhood,
    wedges: Option<Wedges<'a>>,
    face_groups: &'a [u16],
    /// Faces left in each group, so that none loses its last.
    group_sizes: Vec<u32>,
    other_spokes: Vec<Spoke>,
}

const NO_EDGE: u64 = (f32::INFINITY.to_bits() as u64) << 32;

/// A point's cheapest edge.
pub(super) struct Offer {
    /// Infinite, with `NONE` for a partner, if every edge is ruled out.
    pub cost: f32,
    pub partner: u32,
    /// About what the second cheapest would cost.
    pub next_cost: f32,
}

/// Where a collapse may put its point.
#[derive(Clone, Copy, PartialEq)]
enum Freedom {
    Anywhere,
    AtEnd(usize),
    Forbidden,
}

impl<'a> Simplifier<'a> {
    pub fn new(surface: Surface, wedges: Option<Wedges<'a>>, face_groups: &'a [u16]) -> Self {
        let mut simplifier = Self {
            log: Log::new(surface.points.len()),
            group_sizes: vec![0; face_groups.iter().max().map_or(1, |&last| last as usize + 1)],
            surface,
            around: Neighbourhood::default(),
            wedges,
            face_groups,
            other_spokes: Vec::new(),
        };
        for face in
            (0..simplifier.surface.faces.len()).filter(|&face| simplifier.surface.alive[face])
        {
            simplifier.group_sizes[group_of(face_groups, face)] += 1;
        }
        simplifier
    }

    /// The edge from `from` to `to`, and the error of merging them, measured from `from`.
    #[expect(clippy::inline_always, reason = "a call passes the quadric through memory")]
    #[inline(always)]
    fn edge_quadric(&self, from: u32, to: u32, spokes: &[Spoke]) -> (Vec3A, Quadric) {
        let edge = self.surface.position(to) - self.surface.position(from);
        let mut quadric = self.surface.quadrics[to as usize].moved_to(-edge);
        quadric += self.surface.quadrics[from as usize];
        if let Some(wedges) = &self.wedges {
            quadric += wedges.merge_error(spokes, to, edge);
        }
        (edge, quadric)
    }

    #[expect(clippy::inline_always, reason = "as for `edge_quadric`")]
    #[inline(always)]
    fn freedom(
        &self,
        from: u32,
        to: u32,
        spokes: &[Spoke],
        edge: Vec3A,
        quadric: &Quadric,
    ) -> Freedom {
        let held = |end: u32| self.surface.flags[end as usize] & (LOCKED | MIRROR);
        match [held(from), held(to)] {
            [0, 0] => Freedom::Anywhere,
            held => self.held_freedom(held, to, spokes, quadric.at(edge) < quadric.constant),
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

    /// The cheapest edge from `from` to any of `others`. `spokes` are `from`'s.
    pub fn cheapest(&self, from: u32, others: &[u32], spokes: &[Spoke]) -> Offer {
        let error_at = |point: u32| self.surface.quadrics[point as usize].constant;
        let discounted = |error: f32, floor: f32, to: u32| {
            let left = error - PAID_SHARE * (error_at(from) + error_at(to));
            if left > floor * 0.02 { left } else { floor * 0.02 }
        };
        // Edges are compared by their best place along the edge, which is quick to find.
        // Costs are positive, so their bits order as they do, and integers compare without a branch.
        let (mut best, mut second) = (NO_EDGE, NO_EDGE);

        for &to in others {
            let (edge, quadric) = self.edge_quadric(from, to, spokes);
            let (_, on_edge) = quadric.best_along(edge);
            let error = match self.freedom(from, to, spokes, edge, &quadric) {
                Freedom::Anywhere => on_edge,
                Freedom::AtEnd(end) => quadric.at(edge * end as f32).max(on_edge),
                Freedom::Forbidden => f32::INFINITY,
            };
            let edge = (discounted(error, on_edge, to).to_bits() as u64) << 32 | to as u64;
            (best, second) = (best.min(edge), second.min(best.max(edge)));
        }
        let [mut cost, mut next_cost] =
            [best, second].map(|edge| f32::from_bits((edge >> 32) as u32));
        let partner = if cost.is_finite() { best as u32 } else { NONE };
        if partner != NONE {
            let (edge, quadric) = self.edge_quadric(from, partner, spokes);
            if self.freedom(from, partner, spokes, edge, &quadric) == Freedom::Anywhere {
                let (along, on_edge) = quadric.best_along(edge);
                let exact =
                    discounted(quadric.at(quadric.best_near(edge * along)), on_edge, partner);
                if exact < cost {
                    (cost, next_cost) = (exact, next_cost * (exact / cost));
                }
            }
        }
        Offer { cost, partner, next_cost: if next_cost.is_finite() { next_cost } else { cost } }
    }

    /// Collapses the edge if the rules allow it, and returns the point that is left. If the best
    /// place would turn a face over, others are tried that cost at most `limit`.
    pub fn try_collapse(
        &mut self,
        from: u32,
        to: u32,
        spokes: &[Spoke],
        limit: f32,
    ) -> Option<u32> {
        if self.surface.valence(to) > MAX_VALENCE {
            return None;
        }
        self.surface.gather(to, &mut self.other_spokes);
        self.around.fill([from, to], [spokes, &self.other_spokes]);
        if self.around.shared.is_empty()
            || self.empties_a_group()
            || !self.around.keeps_topology(&self.surface)
        {
            return None;
        }
        let (edge, quadric) = self.edge_quadric(from, to, spokes);
        let ends = [from, to].map(|end| self.surface.position(end));
        let is_upright = |position| self.around.keeps_facing(&self.surface, position);
        let (position, is_held) = match self.freedom(from, to, spokes, edge, &quadric) {
            Freedom::Forbidden => return None,
            Freedom::AtEnd(end) => (Some(ends[end]).filter(|&end| is_upright(end))?, true),
            Freedom::Anywhere => {
                let on_edge = edge * quadric.best_along(edge).0;
                let (optimum, level) =
                    (quadric.best_near(on_edge), self.around.level_plane(&self.surface));
                let quarters = (optimum.dot(edge) / edge.length_squared() * 4.0)
                    .clamp(0.0, 4.0)
                    .round_ties_even();
                let (exact, snapped) =
                    (level.nearest_to(optimum), level.nearest_to(edge * (quarters / 4.0)));
                let is_close =
                    !self.is_coarse() && quadric.at(snapped) < SNAP_TOLERANCE * quadric.at(exact);
                let best = ends[0] + if is_close { snapped } else { exact };
                let mut others = [ends[0] + on_edge, ends[0], ends[1]].into_iter();
                let is_good =
                    |&other: &Vec3A| quadric.at(other - ends[0]) <= limit && is_upright(other);
                (if is_upright(best) { best } else { others.find(is_good)? }, false)
            }
        };
        Some(self.collapse(position, is_held, &quadric))
    }

    /// The last collapses are few, so care over them costs little time and few bytes.
    pub fn is_coarse(&self) -> bool {
        self.log.collapses() * 8 > self.surface.points.len() * 7
    }

    fn empties_a_group(&self) -> bool {
        let shared = &self.around.shared;
        let group = |spoke: &Spoke| group_of(self.face_groups, spoke.corner.face());
        shared.iter().any(|spoke| {
            let size = self.group_sizes[group(spoke)] as usize;
            size <= shared.len()
                && size == shared.iter().filter(|other| group(other) == group(spoke)).count()
        })
    }

    fn collapse(&mut self, position: Vec3A, is_held: bool, quadric: &Quadric) -> u32 {
        let Self { surface, around, log, .. } = self;
        let [first, second] = around.ends.map(|end| surface.points[end as usize]);
        // Either end could stay. A fixed rule spares the stream a sign bit.
        let kept_side = usize::from(second.position.x < first.position.x);
        let (kept, removed) = (around.ends[kept_side], around.ends[1 - kept_side]);
        // A piece that vanishes altogether comes back where it was, with no edit.
        let has_vanished = around.ring.is_empty();
        let position = if has_vanished { surface.position(kept) } else { position };
        let quadric = quadric.moved_to(position - first.position);
        let error_before: f32 =
            around.ends.iter().map(|&end| surface.quadrics[end as usize].constant).sum();

        if let Some(wedges) = &mut self.wedges {
            wedges.collapse(surface, around, kept, position, is_held, log);
        } else if !has_vanished {
            log.edit_vertex(
                kept,
                &(surface.position(kept) / surface.scale).extend(kept as f32).to_array(),
            );
            for spoke in around.side(1 - kept_side) {
                log.edit_corner(spoke.corner, removed);
            }
        }
        // The face that runs from the kept point to the removed one goes first, as the stream expects.
        for runs_forward in [kept_side == 0, kept_side != 0] {
            for spoke in
                around.shared.iter().filter(|spoke| (spoke.next == around.ends[1]) == runs_forward)
            {
                surface.remove_face(spoke.corner.face());
                self.group_sizes[group_of(self.face_groups, spoke.corner.face())] -= 1;
                log.remove_face(spoke.corner.face());
            }
        }
        log.close_collapse(kept, removed, quadric.constant - error_before);

        surface.merge_fans(kept, removed, &around.ring);
        surface.points[kept as usize] = Point { position, normal: first.normal + second.normal };
        surface.quadrics[kept as usize] = quadric;
        let is_mirror = self.wedges.as_ref().is_some_and(|wedges| wedges.is_mirror(&around.ring));
        let flags = (surface.flags[kept as usize] | surface.flags[removed as usize]) & !MIRROR;
        surface.flags[kept as usize] = flags | if is_mirror { MIRROR } else { 0 };
        kept
    }

    pub fn into_history(self, stride: usize) -> History {
        let Surface { points, faces, alive, degenerate, scale, area, quadrics, .. } = self.surface;
        drop(quadrics);
        let (rows, face_wedges) = if let Some(wedges) = self.wedges {
            (wedges.rows, Some(wedges.faces))
        } else {
            let mut rows = Vec::with_capacity(points.len() * stride);
            for (number, point) in points.iter().enumerate() {
                rows.extend((point.position / scale).extend(number as f32).to_array());
            }
            (rows, None)
        };
        self.log.into_history(&Remains {
            stride,
            rows: &rows,
            points: points.len(),
            face_points: &faces,
            face_wedges: face_wedges.as_ref().unwrap_or(&faces),
            face_groups: self.face_groups,
            alive: &alive,
            degenerate: &degenerate,
            scale,
            area,
        })
    }
}

fn group_of(face_groups: &[u16], face: usize) -> usize {
    face_groups.get(face).map_or(0, |&group| group as usize)
}

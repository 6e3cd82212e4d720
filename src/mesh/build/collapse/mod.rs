//! Checks one edge collapse, places its point, and carries it out.

mod pricing;

use glam::Vec3A;

use super::log::{BaseMesh, Log};
use super::quadric::Quadric;
use super::rules::Neighbourhood;
use super::surface::{CARD, LOCKED, MIRROR, NON_MANIFOLD, Point, Spoke, Surface};
use super::wedges::Wedges;
use crate::mesh::history::{History, NONE};
pub(super) use pricing::CheapestEdge;
use pricing::Freedom;

/// A point with more faces than this waits for its neighbours to merge, which bounds the work of
/// one collapse.
pub(super) const MAX_VALENCE: u32 = 128;

/// A place that the stream can name in a few bits is taken if its error is within this factor of
/// the best. That trades a few percent of error for a smaller stream.
const SNAP_TOLERANCE: f32 = 1.15;

/// A closed piece within this share of the diagonal may vanish.
const SMALL_PIECE: f32 = 0.125;
/// How many times dearer a collapse counts if it closes a handle, or flattens a whole piece.
const HANDLE_PENALTY: f32 = 4.0;
const PIECE_PENALTY: f32 = 32.0;

pub(super) struct Simplifier<'a> {
    pub surface: Surface,
    pub log: Log,
    /// After a collapse, the faces around the merged point.
    pub around: Neighbourhood,
    wedges: Option<Wedges<'a>>,
    face_groups: &'a [u16],
    /// Faces left in each group, so that none loses its last.
    group_sizes: Vec<u32>,
    /// Faces of closed pieces that have been flattened, and will soon vanish.
    flattened_faces: u32,
    other_spokes: Vec<Spoke>,
}

/// Why an edge did not collapse.
pub(super) enum Refusal {
    Firm,
    /// The edge may collapse once the cost limit is this high.
    Until(f32),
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
            flattened_faces: 0,
            other_spokes: Vec::new(),
        };
        for face in
            (0..simplifier.surface.faces.len()).filter(|&face| simplifier.surface.alive[face])
        {
            simplifier.group_sizes[group_of(face_groups, face)] += 1;
        }
        simplifier
    }

    /// Collapses the edge if the rules allow it, and returns the point that is left. If the best
    /// place would turn a face over, others are tried that cost at most `limit`.
    pub fn try_collapse(
        &mut self,
        [from, to]: [u32; 2],
        spokes: &[Spoke],
        cost: f32,
        limit: f32,
    ) -> Result<u32, Refusal> {
        if self.surface.valence(to) > MAX_VALENCE {
            return Err(Refusal::Firm);
        }
        self.surface.gather(to, &mut self.other_spokes);
        self.around.fill([from, to], [spokes, &self.other_spokes]);
        if self.around.shared.is_empty() || self.empties_a_group() || self.cuts_a_card() {
            return Err(Refusal::Firm);
        }
        let tears = !self.around.keeps_topology(&self.surface);
        if tears {
            self.check_tear(cost, limit)?;
        }
        let (edge, quadric) = self.edge_quadric(from, to, spokes);
        let freedom = self.freedom([from, to], spokes, || quadric.at(edge) < quadric.constant);
        let position = self.place(edge, &quadric, freedom, limit).ok_or(Refusal::Firm)?;
        if tears {
            self.surface.flags[from as usize] |= NON_MANIFOLD;
            self.flattened_faces += if self.around.is_tetrahedron() { 2 } else { 0 };
        } else if self.around.ring.is_empty() && self.around.shared.len() == 2 {
            self.flattened_faces = self.flattened_faces.saturating_sub(2);
        }
        Ok(self.collapse(position, freedom != Freedom::Anywhere, &quadric))
    }

    /// Where the merged point goes, if there is a place that turns no face over.
    fn place(
        &mut self,
        edge: Vec3A,
        quadric: &Quadric,
        freedom: Freedom,
        limit: f32,
    ) -> Option<Vec3A> {
        let ends = self.around.ends.map(|end| self.surface.position(end));
        let level = self.around.measure(&self.surface);
        let is_upright = |position| self.around.keeps_facing(&self.surface, position);
        match freedom {
            Freedom::Forbidden => return None,
            Freedom::AtEnd(end) => return Some(ends[end]).filter(|&end| is_upright(end)),
            Freedom::Anywhere => {}
        }
        let on_edge = edge * quadric.best_along(edge).0;
        let optimum = quadric.best_near(on_edge);
        let quarters =
            (optimum.dot(edge) / edge.length_squared() * 4.0).clamp(0.0, 4.0).round_ties_even();
        let (exact, snapped) =
            (level.nearest_to(optimum), level.nearest_to(edge * (quarters / 4.0)));
        let is_close =
            !self.is_coarse() && quadric.at(snapped) < SNAP_TOLERANCE * quadric.at(exact);
        let best = if is_close { snapped } else { exact };
        if is_upright(ends[0] + best) {
            return Some(ends[0] + best);
        }
        let is_good = |&other: &Vec3A| quadric.at(other - ends[0]) <= limit && is_upright(other);
        [ends[0] + on_edge, ends[0], ends[1]].into_iter().find(is_good)
    }

    /// Tiny handles and pieces must not outlast the shape that they sit on. They go where no
    /// promise about topology is broken, once everything else has become much dearer.
    fn check_tear(&self, cost: f32, limit: f32) -> Result<(), Refusal> {
        if self.surface.is_manifold && !self.is_spare_piece() {
            return Err(Refusal::Firm);
        }
        let penalty = if self.around.is_tetrahedron() { PIECE_PENALTY } else { HANDLE_PENALTY };
        let cost = (cost * penalty).min(f32::MAX);
        if cost <= limit { Ok(()) } else { Err(Refusal::Until(cost)) }
    }

    /// Whether the edge is of a small closed piece that is down to four faces, and not the last.
    fn is_spare_piece(&self) -> bool {
        let Self { surface, around, .. } = self;
        let centre = surface.position(around.ends[0]);
        let is_near =
            |point| surface.position(point).distance(centre) < SMALL_PIECE * surface.diagonal;
        around.is_tetrahedron()
            && is_near(around.ends[1])
            && around.ring.iter().all(|spoke| {
                is_near(spoke.next)
                    && self.group_sizes[group_of(self.face_groups, spoke.corner.face())]
                        > 4 + self.flattened_faces
            })
    }

    /// Points that have not been merged away.
    pub fn points_left(&self) -> usize {
        self.surface.points.len() - self.log.collapses()
    }

    /// Whether few points are left. Care over the last collapses costs little time and few bytes.
    pub fn is_coarse(&self) -> bool {
        self.points_left() * 8 < self.surface.points.len()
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

    /// Whether the edge is of a leaf that has grown, or that would be left with under four corners.
    fn cuts_a_card(&self) -> bool {
        let Self { surface, around, .. } = self;
        let flags = surface.flags[around.ends[0] as usize];
        if flags & CARD == 0 {
            return false;
        }
        // Any two faces that are not the two sides of one triangle have four corners.
        let [from, to] = around.ends;
        let merged = |face: usize| surface.faces[face].map(|it| if it == to { from } else { it });
        let near = around.ring.iter().chain(&around.shared).flat_map(|it| [it.next, it.previous]);
        let faces = near.flat_map(|point| surface.faces_at(point)).map(merged);
        let mut kept = faces.filter(|&[a, b, c]| a != b && b != c && c != a);
        let has_four = kept
            .next()
            .is_some_and(|first| kept.any(|face| face.iter().any(|point| !first.contains(point))));
        flags & LOCKED != 0 || !has_four
    }

    /// Removes the `lost` faces of leaves, and moves the points of their `heir`, whose edges then
    /// no longer collapse, since their quadrics are out of date.
    pub fn replace_leaves(
        &mut self,
        lost: &[u32],
        heir: &[u32],
        moved: impl Fn(Vec3A) -> Vec3A,
        error: f32,
    ) {
        let Self { surface, log, .. } = self;
        let mut points = Vec::new();
        for &face in heir {
            for (slot, point) in surface.faces[face as usize].into_iter().enumerate() {
                let is_new = !points.contains(&point);
                let old = surface.position(point) / surface.scale;
                if is_new {
                    points.push(point);
                    surface.points[point as usize].position = moved(surface.position(point));
                    surface.flags[point as usize] |= LOCKED;
                }
                if let Some(wedges) = &mut self.wedges {
                    let wedge = wedges.faces[face as usize][slot];
                    wedges.move_to(wedge, surface.position(point) / surface.scale, log);
                } else if is_new {
                    log.edit_vertex(point, &old.extend(point as f32).to_array());
                }
            }
        }
        for &face in lost {
            if surface.alive[face as usize] {
                surface.remove_face(face as usize);
                self.group_sizes[group_of(self.face_groups, face as usize)] -= 1;
                log.remove_face(face as usize);
            }
        }
        log.close_collapse(points[0], NONE, error);
    }

    fn collapse(&mut self, position: Vec3A, is_held: bool, quadric: &Quadric) -> u32 {
        let Self { surface, around, log, .. } = self;
        let [first, second] = around.ends.map(|end| surface.points[end as usize]);
        // Either end could be kept. Keeping the one with less x spares the stream a sign bit.
        let kept_side = usize::from(second.position.x < first.position.x);
        let (kept, removed) = (around.ends[kept_side], around.ends[1 - kept_side]);
        // A piece that vanishes altogether comes back where it was, with no edit.
        let has_vanished = around.ring.is_empty();
        let position = if has_vanished { surface.position(kept) } else { position };
        let quadric = quadric.moved_to(position - first.position);
        let error_before: f32 = around.ends.iter().map(|&end| surface.error_at(end)).sum();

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
        // The face that runs from the kept point to the removed one goes first, as the stream
        // expects.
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
        self.log.into_history(&BaseMesh {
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

pub(super) fn group_of(face_groups: &[u16], face: usize) -> usize {
    face_groups.get(face).map_or(0, |&group| group as usize)
}

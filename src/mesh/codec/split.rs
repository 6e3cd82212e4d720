//! The connectivity of a split: which point, which new faces, and which old faces move.

use glam::Vec3;

use super::coder::{Chance, Residuals};
use super::geometry::{Ring, RingFace};
use super::header::require;
use super::model::{Channel, Model};
use crate::Result;

/// The most faces that the builder leaves around a merged point.
const MAX_RING: usize = 256;

#[derive(Default)]
pub(super) struct SplitOdds {
    /// Parents ascend within a pass.
    last_parent: u32,
    usual_gap: f32,
    new_pass: Chance,
    gap: Residuals,
    /// By whether the fan is open, the face's direction, and the faces so far in each direction.
    another_face: [[[[Chance; 3]; 2]; 2]; 2],
    /// By rank, and by how clearly this neighbour leads the next.
    is_apex: [[Chance; 8]; 3],
    /// By what the faces beside it imply, or failing that by where it lies.
    moves: [Chance; 4],
}

/// A face that a split adds. It runs from the parent to the child, or back, and then to `apex`.
#[derive(Clone, Copy)]
pub(super) struct NewFace {
    pub is_forward: bool,
    pub apex: u32,
}

impl Model {
    pub(super) fn code_split(&mut self, io: &mut Channel) -> Result<(u32, u32)> {
        // When writing, the first new face shows where the two ends lie.
        let first = self.corners.len();
        let parent_slot = usize::from(io.source.point(first) != io.source.parent());
        let (parent_corner, child_corner) = (first + parent_slot, first + 1 - parent_slot);
        let ends = [parent_corner, child_corner].map(|corner| io.source.position(corner));

        let parent = self.code_parent(io);
        if parent as usize == self.positions.len() {
            self.code_new_point(io, parent_corner);
        }
        require(self.fans.get(parent as usize).is_some_and(|fan| fan.len() <= MAX_RING))?;
        let mut ring = Ring::around(self, parent);
        let child = self.add_point(ring.centre);
        let edge = self.geometry_odds.code_edge(io.coder, &ring, ends[1].wrapping_sub(ends[0]));
        let new_faces = self.code_new_faces(io, &ring, parent, edge.as_vec3())?;
        self.code_sides(io, &mut ring, &new_faces, parent, edge.as_vec3());

        let apexes = new_faces
            .iter()
            .map(|face| (face.is_forward, ring.offset_of(self.positions[face.apex as usize])));
        let shift = self.geometry_odds.code_shift(
            io.coder,
            &ring,
            apexes,
            edge.as_vec3(),
            ends[0].wrapping_sub(ring.centre),
        );
        self.positions[parent as usize] = ring.centre.wrapping_add(shift);
        self.positions[child as usize] = ring.centre.wrapping_add(shift).wrapping_add(edge);

        self.fans[parent as usize].clear();
        for face in &ring.faces {
            let point = if face.moves { child } else { parent };
            self.corners[face.corner as usize] = point;
            self.fans[point as usize].push(face.corner);
        }
        let offsets = [shift.as_vec3(), shift.as_vec3() + edge.as_vec3()];
        self.vertices.code_ring(io, &ring, [parent, child], offsets)?;
        for NewFace { is_forward, apex } in new_faces {
            let beside = ring.faces.iter().find(|face| face.neighbours.contains(&apex));
            let points = if is_forward { [parent, child, apex] } else { [child, parent, apex] };
            self.add_face(io, points, beside.map_or(0, |face| face.corner as usize / 3))?;
        }
        Ok((parent, child))
    }

    fn code_parent(&mut self, io: &mut Channel) -> u32 {
        let (odds, parent) = (&mut self.split_odds, io.source.parent());
        if io.coder.bit(&mut odds.new_pass, parent < odds.last_parent) {
            odds.last_parent = 0;
        }
        let gap =
            io.coder.sized(&mut odds.gap, odds.usual_gap, parent.wrapping_sub(odds.last_parent));
        odds.usual_gap += (gap as f32 - odds.usual_gap) / 32.0;
        odds.last_parent = odds.last_parent.wrapping_add(gap);
        odds.last_parent
    }

    fn code_new_faces(
        &mut self,
        io: &mut Channel,
        ring: &Ring,
        parent: u32,
        edge: Vec3,
    ) -> Result<Vec<NewFace>> {
        let mut faces = Vec::new();
        let left = ring.normal.cross(edge).normalize_or_zero();
        for is_forward in [true, false] {
            let before = faces.len();
            loop {
                let face = self.faces() + faces.len();
                let is_next =
                    io.source.has_face(face) && (io.source.point(face * 3) == parent) == is_forward;
                let odds = &mut self.split_odds.another_face[usize::from(ring.is_open)]
                    [usize::from(is_forward)];
                if !io.coder.bit(&mut odds[before.min(1)][(faces.len() - before).min(2)], is_next) {
                    break;
                }
                require(faces.len() < MAX_RING)?;
                let apex =
                    self.code_apex(io, ring, if is_forward { left } else { -left }, face * 3 + 2)?;
                faces.push(NewFace { is_forward, apex });
            }
        }
        require(!faces.is_empty())?;
        Ok(faces)
    }

    /// Asks of each neighbour in turn, from the one that lies most nearly along `side`.
    fn code_apex(
        &mut self,
        io: &mut Channel,
        ring: &Ring,
        side: Vec3,
        corner: usize,
    ) -> Result<u32> {
        let score = |&(point, offset): &(u32, Vec3)| (point, ring.alignment(offset, side));
        let mut left: Vec<(u32, f32)> = ring.neighbours.iter().map(score).collect();
        let best = |left: &[(u32, f32)]| {
            (0..left.len()).reduce(|a, b| if left[b].1 > left[a].1 { b } else { a })
        };
        let mut rank = 0;
        while let Some(index) = best(&left) {
            let (point, score) = left.swap_remove(index);
            let lead = best(&left).map_or(1.0, |next| score - left[next].1);
            let chance = &mut self.split_odds.is_apex[rank.min(2)][((lead * 8.0) as usize).min(7)];
            if io.coder.bit(chance, io.source.point(corner) == point) {
                return Ok(point);
            }
            rank += 1;
        }
        self.code_point(io, corner)
    }

    /// On a manifold the new faces settle every side, and this costs next to nothing.
    fn code_sides(
        &mut self,
        io: &mut Channel,
        ring: &mut Ring,
        new_faces: &[NewFace],
        parent: u32,
        edge: Vec3,
    ) {
        let mut open: Vec<(usize, Option<bool>)> =
            (0..ring.faces.len()).map(|index| (index, None)).collect();
        let imply = |open: &mut [(usize, Option<bool>)],
                     faces: &[RingFace],
                     slot: usize,
                     point: u32,
                     moves: bool| {
            for (_, implied) in
                open.iter_mut().filter(|(index, _)| faces[*index].neighbours[slot] == point)
            {
                implied.get_or_insert(moves);
            }
        };
        for face in new_faces {
            imply(&mut open, &ring.faces, 0, face.apex, !face.is_forward);
            imply(&mut open, &ring.faces, 1, face.apex, face.is_forward);
        }
        while !open.is_empty() {
            let (index, implied) = open
                .swap_remove(open.iter().position(|(_, implied)| implied.is_some()).unwrap_or(0));
            let face = &mut ring.faces[index];
            let is_ahead = (face.offsets[0] + face.offsets[1]).dot(edge) > 0.0;
            let chance =
                &mut self.split_odds.moves[implied.map_or(2 + usize::from(is_ahead), usize::from)];
            face.moves = io.coder.bit(chance, io.source.point(face.corner as usize) != parent);
            let RingFace { neighbours, moves, .. } = *face;
            imply(&mut open, &ring.faces, 1, neighbours[0], moves);
            imply(&mut open, &ring.faces, 0, neighbours[1], moves);
        }
    }
}

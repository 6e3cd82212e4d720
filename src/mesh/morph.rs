//! Geomorphs (Hoppe 1996, section 3.2): the current level's triangles in a coarser level's shape.

use glam::Vec3;

use super::history::{History, NONE};
use super::layout::POINT_COLUMN;

#[derive(Default)]
pub(super) struct Morph {
    /// The coarser level, if a blend is in force.
    pub level: Option<usize>,
    /// 0 is the current level's shape, and 1 the coarser level's.
    pub amount: f32,
    /// The vertices that the blend moves. One may be listed twice.
    pub vertices: Vec<u32>,
    /// For each point in `points`, where its ancestor lies in the coarser level.
    targets: Vec<Option<Vec3>>,
    points: Vec<u32>,
}

impl Morph {
    pub fn clear(&mut self) {
        for point in self.points.drain(..) {
            self.targets[point as usize] = None;
        }
        self.vertices.clear();
        self.level = None;
    }

    pub fn aim_at(&mut self, history: &History, level: usize) {
        self.clear();
        self.level = Some(level);
        for pair in history.splits[level..=history.level].windows(2) {
            let (first_edit, split) = (pair[0].vertex_edits, &pair[1]);
            // A piece that appears from nothing has no earlier shape.
            if split.parent == NONE || first_edit == split.vertex_edits {
                continue;
            }
            let before_split = Vec3::from_slice(history.edited_row(first_edit as usize));
            let target = self.target(split.parent as usize).unwrap_or(before_split);
            for point in [split.parent, split.child] {
                if self.targets.len() <= point as usize {
                    self.targets.resize(point as usize + 1, None);
                }
                self.targets[point as usize] = Some(target);
                self.points.push(point);
            }
        }
        let (edits, _) = history.edits_between(level, history.level);
        self.vertices.extend(&history.edited_vertices[edits]);
        self.vertices.extend(history.splits[level].vertices..history.current().vertices);
    }

    fn target(&self, point: usize) -> Option<Vec3> {
        self.targets.get(point).copied().flatten()
    }

    /// Where to draw the vertex with this row.
    pub fn position(&self, row: &[f32]) -> Vec3 {
        let own = Vec3::from_slice(row);
        match self.level.and_then(|_| self.target(row[POINT_COLUMN] as usize)) {
            // This form is exact at both ends.
            Some(target) => own * (1.0 - self.amount) + target * self.amount,
            None => own,
        }
    }
}

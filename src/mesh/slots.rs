//! Keeps each material's faces together at the front of the index buffer.
//!
//! To make room in one group, each later group moves its first face to its end. Faces leave in the
//! reverse of the order they came in, so the arrangement depends on the level alone.

use super::changes::StaleSet;

#[derive(Default)]
pub(super) struct Slots {
    /// Where each group ends. With fewer than two groups a face's slot is its own number.
    ends: Vec<u32>,
    face_in: Vec<u32>,
    slot_of: Vec<u32>,
}

impl Slots {
    pub fn new(groups: usize) -> Self {
        Self { ends: vec![0; if groups > 1 { groups } else { 0 }], ..Self::default() }
    }

    pub fn ends(&self) -> &[u32] {
        &self.ends
    }

    /// Where a corner lies in the index buffer, if its face is in the level.
    pub fn index_of(&self, corner: u32) -> Option<u32> {
        if self.ends.is_empty() {
            return Some(corner);
        }
        self.slot_of.get(corner as usize / 3).map(|slot| slot * 3 + corner % 3)
    }

    pub fn corner_at(&self, index: u32) -> u32 {
        if self.ends.is_empty() { index } else { self.face_in[index as usize / 3] * 3 + index % 3 }
    }

    /// Adds or removes faces until there are `faces`, and marks the indices that this moves.
    pub fn resize(&mut self, faces: usize, face_groups: &[u16], moved: &mut StaleSet) {
        if self.ends.is_empty() {
            return;
        }
        while self.slot_of.len() < faces {
            let face = self.slot_of.len();
            let group = face_groups[face] as usize;
            self.face_in.push(0);
            self.slot_of.push(0);
            for later in (group + 1..self.ends.len()).rev() {
                let (start, end) = (self.ends[later - 1], self.ends[later]);
                if start < end {
                    self.place(self.face_in[start as usize], end, moved);
                }
                self.ends[later] += 1;
            }
            self.place(face as u32, self.ends[group], moved);
            self.ends[group] += 1;
        }
        for face in (faces..self.slot_of.len()).rev() {
            let group = face_groups[face] as usize;
            self.ends[group] -= 1;
            for later in group + 1..self.ends.len() {
                self.ends[later] -= 1;
                let (start, end) = (self.ends[later - 1], self.ends[later]);
                if start < end {
                    self.place(self.face_in[end as usize], start, moved);
                }
            }
            self.face_in.pop();
            self.slot_of.pop();
        }
    }

    fn place(&mut self, face: u32, slot: u32, moved: &mut StaleSet) {
        self.face_in[slot as usize] = face;
        self.slot_of[face as usize] = slot;
        moved.mark_run(slot * 3..slot * 3 + 3);
    }
}

//! Tests membership of one set at a time in constant time, with nothing to clear between sets.

#[derive(Default)]
pub(super) struct Marks {
    of_slot: Vec<u32>,
    latest: u32,
    /// For a second set while the first is still marked.
    listed: Vec<bool>,
}

impl Marks {
    pub fn cover(&mut self, slot: usize) {
        self.of_slot.resize(slot + 1, 0);
        self.listed.resize(slot + 1, false);
    }

    pub fn set_all(&mut self, slots: &[u32]) -> u32 {
        if self.latest == u32::MAX {
            self.of_slot.fill(0);
            self.latest = 0;
        }
        self.latest += 1;
        for &slot in slots {
            self.of_slot[slot as usize] = self.latest;
        }
        self.latest
    }

    pub fn has(&self, slot: u32, mark: u32) -> bool {
        self.of_slot[slot as usize] == mark
    }

    pub fn extend_without_repeats(&mut self, members: &mut Vec<u32>, start: usize, extra: &[u32]) {
        members[start..].iter().for_each(|&slot| self.listed[slot as usize] = true);
        for &slot in extra {
            if !std::mem::replace(&mut self.listed[slot as usize], true) {
                members.push(slot);
            }
        }
        members[start..].iter().for_each(|&slot| self.listed[slot as usize] = false);
    }
}

//! A set of small numbers that is emptied in constant time, for loops that need one set after
//! another.

#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    /// A number is in the set if its stamp is the current one.
    stamps: Vec<u32>,
    current: u32,
}

impl Marks {
    /// Makes room for the numbers below `count`.
    #[inline]
    pub fn grow_to(&mut self, count: usize) {
        if count > self.stamps.len() {
            self.stamps.resize(count, 0);
        }
    }

    /// Replaces the set with these numbers.
    #[inline]
    pub fn reset(&mut self, numbers: &[u32]) {
        if self.current == u32::MAX {
            self.stamps.fill(0);
            self.current = 0;
        }
        self.current += 1;
        for &number in numbers {
            self.insert(number);
        }
    }

    #[inline]
    pub fn insert(&mut self, number: u32) {
        self.stamps[number as usize] = self.current;
    }

    #[inline]
    pub fn has(&self, number: u32) -> bool {
        self.stamps[number as usize] == self.current
    }
}

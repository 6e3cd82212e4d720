//! What must be written to bring a copy of the mesh up to the current level.

use std::ops::Range;

/// New values for parts of the caller's buffers, packed one range after another.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// Ascending, disjoint `[start, count]` runs, in vertices.
    pub vertex_ranges: Vec<[u32; 2]>,
    /// Ascending, disjoint `[start, count]` runs, in indices.
    pub index_ranges: Vec<[u32; 2]>,
    /// Three numbers for each vertex in `vertex_ranges`.
    pub positions: Vec<f32>,
    /// The same for each attribute, in the order of the mesh's formats.
    pub attributes: Vec<Vec<f32>>,
    /// The indices in `index_ranges`.
    pub indices: Vec<u32>,
}

/// Each number in the runs.
pub(super) fn members(ranges: &[[u32; 2]]) -> impl Iterator<Item = u32> {
    ranges.iter().flat_map(|&[start, count]| start..start + count)
}

/// A set of numbers that is read back in order, at a cost that follows its size: a bit for each
/// number, and a summary bit for each word of those.
#[derive(Default)]
pub(super) struct StaleSet {
    words: Vec<u64>,
    summary: Vec<u64>,
}

impl StaleSet {
    pub fn grow_to(&mut self, size: usize) {
        self.words.resize(size.div_ceil(64), 0);
        self.summary.resize(size.div_ceil(64 * 64), 0);
    }

    pub fn mark(&mut self, number: u32) {
        let word = number as usize / 64;
        self.words[word] |= 1 << (number % 64);
        self.summary[word / 64] |= 1 << (word % 64);
    }

    pub fn mark_run(&mut self, run: Range<u32>) {
        let mut start = run.start;
        while start < run.end {
            let count = (run.end - start).min(64 - start % 64);
            self.mark(start);
            self.words[start as usize / 64] |= u64::MAX >> (64 - count) << (start % 64);
            start += count;
        }
    }

    /// Empties the set into runs below `limit`, joining those at most `gap` apart.
    pub fn take_ranges(&mut self, limit: u32, gap: u32) -> Vec<[u32; 2]> {
        let mut ranges: Vec<[u32; 2]> = Vec::new();
        for (block, summary) in self.summary.iter_mut().enumerate() {
            for word in take_bits(summary).map(|bit| block as u32 * 64 + bit) {
                let numbers = take_bits(&mut self.words[word as usize]).map(|bit| word * 64 + bit);
                for number in numbers.take_while(|&number| number < limit) {
                    match ranges.last_mut() {
                        Some([start, count]) if number - (*start + *count) <= gap => {
                            *count = number + 1 - *start;
                        }
                        _ => ranges.push([number, 1]),
                    }
                }
            }
        }
        ranges
    }
}

fn take_bits(word: &mut u64) -> impl Iterator<Item = u32> + use<> {
    let mut bits = std::mem::take(word);
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

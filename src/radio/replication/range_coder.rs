//! A range coder for symbols of up to eight values, whose chances it learns by counting.
//!
//! The binary coder of mesh streams would take several unpredictable steps for each number, and
//! its chances would take more of the cache, which a server with thousands of clients lacks.

/// What a symbol adds to its count. Each value is also taken to have a count of [`PRIOR`].
const INCREMENT: u64 = 8;
const PRIOR: u32 = 2;
/// Counts are halved when their sum passes this, so that old symbols are forgotten.
const MOST_TOTAL: u32 = 8192;
const LEAST_RANGE: u32 = 1 << 24;

/// A 1 in each of a word's four sums.
const ONES: u64 = 0x0001_0001_0001_0001;
/// For each symbol, a 1 in every sum that includes it.
const INCLUDING: [[u64; 2]; 8] = [
    [ONES, ONES],
    [ONES << 16, ONES],
    [ONES << 32, ONES],
    [ONES << 48, ONES],
    [0, ONES],
    [0, ONES << 16],
    [0, ONES << 32],
    [0, ONES << 48],
];

/// Eight running sums of 16 bits: for each value, the count of it and of those below it.
#[derive(Clone, Copy, Default)]
pub(super) struct Chances([u64; 2]);

impl Chances {
    /// Any part of the sums, for [`ClientTable`](super::client_table::ClientTable) to fetch it by.
    pub fn sample(&self) -> u64 {
        self.0[0]
    }

    #[inline]
    fn sum_through(&self, symbol: u32) -> u32 {
        u32::from((self.0[symbol as usize / 4 % 2] >> (symbol % 4 * 16)) as u16)
    }

    #[inline]
    fn learn(&mut self, symbol: u32) {
        let [low, high] = INCLUDING[symbol as usize % 8];
        self.0 = [self.0[0] + INCREMENT * low, self.0[1] + INCREMENT * high];
        if self.sum_through(7) > MOST_TOTAL {
            self.0 = self.0.map(|sums| (sums & !ONES) >> 1);
        }
    }
}

pub(super) struct RangeCoder {
    bytes: Vec<u8>,
    /// Its bit 32 is a carry into the bytes that are written already.
    low: u64,
    range: u32,
}

impl RangeCoder {
    /// Its output follows `bytes`.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, low: 0, range: u32::MAX }
    }

    pub fn written_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Writes a symbol that is less than `values`.
    #[expect(clippy::inline_always, reason = "it runs for every number of every entity")]
    #[inline(always)]
    pub fn symbol(&mut self, chances: &mut Chances, values: u32, symbol: u32) {
        let start = u32::from(symbol > 0) * chances.sum_through(symbol.wrapping_sub(1));
        let size = chances.sum_through(symbol) - start + PRIOR;
        self.narrow(start + PRIOR * symbol, size, chances.sum_through(7) + PRIOR * values);
        chances.learn(symbol);
    }

    /// Writes the last `count` bits of `value`, each as likely to be 0 as 1.
    pub fn plain_bits(&mut self, mut count: u32, value: u64) {
        while count > 0 {
            let values = 1 << count.min(8);
            count = count.saturating_sub(8);
            self.narrow((value >> count) as u32 % values, 1, values);
        }
    }

    /// Ends the output with one more byte, or none, since a reader takes what follows as zeros.
    pub fn finish(mut self) -> Vec<u8> {
        let round = self.low.next_multiple_of(1 << 32);
        // A packet with no byte would not move the chain of checksums on.
        let needs_byte = round - self.low >= self.range.into() || self.bytes.is_empty();
        self.low = if needs_byte { self.low + u64::from(LEAST_RANGE - 1) } else { round };
        self.pass_byte();
        self.bytes.truncate(self.bytes.len() - usize::from(!needs_byte));
        self.bytes
    }

    #[inline]
    fn narrow(&mut self, start: u32, size: u32, total: u32) {
        let unit = self.range / total;
        self.low += u64::from(unit * start);
        self.range = unit * size;
        while self.range < LEAST_RANGE {
            self.pass_byte();
            self.range <<= 8;
        }
    }

    fn pass_byte(&mut self) {
        if self.low >> 32 > 0 {
            for byte in self.bytes.iter_mut().rev() {
                *byte = byte.wrapping_add(1);
                if *byte != 0 {
                    break;
                }
            }
        }
        self.bytes.push((self.low >> 24) as u8);
        self.low = (self.low % u64::from(LEAST_RANGE)) << 8;
    }
}

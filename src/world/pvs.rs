//! The potentially visible set, as one small window of bits for each area.
//!
//! A pair is stored once, in the row of its lower id, so the set cannot be asymmetric. The
//! difference of the two ids picks the bit. Only differences that occur within the vision radius
//! get one, so a tiled world's rows do not grow with the map. Clones share the rows, in pages that
//! are copied when they change.
//!
//! Bit 0 of a row is clear. The bits from 1 on, lowest first, stand for the differences that can
//! occur, rising from 0. On an engine's areas that is every difference.

use std::sync::Arc;

use crate::Result;
use crate::error::ensure;

const MAX_BYTES: u64 = 256 << 20;
const PAGE_ROWS: usize = 32;
/// Bit 0 of a row is never set: it stands for every difference without a bit of its own.
/// Bit 1 is the area itself.
const ROW_START: u8 = 0b10;

#[derive(Clone, Debug)]
pub(super) struct Pvs {
    area_count: u32,
    row_bytes: usize,
    /// The differences that have a bit, rising from 0.
    steps: Arc<[u32]>,
    bit_of_step: Arc<[u32]>,
    pages: Vec<Arc<[u8]>>,
}

impl Pvs {
    pub fn check_size(area_count: u32, step_count: usize) -> Result<()> {
        let size_bytes = u64::from(area_count) * (step_count as u64 / 8 + 1);
        ensure!(
            size_bytes <= MAX_BYTES,
            LimitExceeded,
            "the PVS would take over {} MiB; use a larger tileRadius or a smaller visionRadius",
            MAX_BYTES >> 20
        );
        Ok(())
    }

    /// Loads `stored`: the `pages` of a PVS of this shape. Without it, each area sees only itself.
    pub fn new(area_count: u32, steps: Vec<u32>, stored: Option<&[u8]>) -> Result<Self> {
        Self::check_size(area_count, steps.len())?;
        let row_bytes = steps.len() / 8 + 1;
        let size_bytes = area_count as usize * row_bytes;
        let fits = |rows: &[u8]| {
            rows.len() == size_bytes
                && rows.iter().step_by(row_bytes).all(|first| first & 0b11 == ROW_START)
        };
        ensure!(stored.is_none_or(fits), BadData, "its PVS does not fit its areas");
        let mut bit_of_step = vec![0; steps.last().map_or(0, |&last| last as usize + 1)];
        for (bit, &step) in (1..).zip(&steps) {
            bit_of_step[step as usize] = bit;
        }
        let page_bytes = PAGE_ROWS * row_bytes;
        let mut blank = vec![0; page_bytes.min(size_bytes)];
        blank.iter_mut().step_by(row_bytes).for_each(|first| *first = ROW_START);
        let page = |start: usize| {
            let length = page_bytes.min(size_bytes - start);
            Arc::from(stored.map_or(&blank[..length], |rows| &rows[start..start + length]))
        };
        let pages = (0..size_bytes).step_by(page_bytes).map(page).collect();
        let (steps, bit_of_step) = (steps.into(), bit_of_step.into());
        Ok(Self { area_count, row_bytes, steps, bit_of_step, pages })
    }

    pub fn area_count(&self) -> u32 {
        self.area_count
    }

    /// The page, byte and bit of a pair of known areas.
    #[inline]
    fn locate(&self, a: u32, b: u32) -> (usize, usize, u32) {
        let bit = self.bit_of_step.get(a.abs_diff(b) as usize).copied().unwrap_or(0);
        let row = a.min(b) as usize;
        (row / PAGE_ROWS, row % PAGE_ROWS * self.row_bytes + bit as usize / 8, bit % 8)
    }

    #[expect(clippy::inline_always, reason = "the inner step of building and of every tick")]
    #[inline(always)]
    pub fn contains(&self, a: u32, b: u32) -> bool {
        a.max(b) < self.area_count && {
            let (page, byte, bit) = self.locate(a, b);
            self.pages[page][byte] >> bit & 1 == 1
        }
    }

    /// Marks a pair as visible. The difference of its ids must be one of the steps.
    #[inline]
    pub fn insert(&mut self, a: u32, b: u32) {
        debug_assert!(self.bit_of_step[a.abs_diff(b) as usize] != 0);
        let (page, byte, bit) = self.locate(a, b);
        Arc::make_mut(&mut self.pages[page])[byte] |= 1 << bit;
    }

    /// Marks a pair as hidden, unless it is an area and itself. Returns whether it changed.
    #[inline]
    pub fn remove(&mut self, a: u32, b: u32) -> bool {
        let changes = a != b && self.contains(a, b);
        if changes {
            let (page, byte, bit) = self.locate(a, b);
            Arc::make_mut(&mut self.pages[page])[byte] &= !(1 << bit);
        }
        changes
    }

    /// The areas that `area` can see, in rising order.
    pub fn visible_from(&self, area: u32) -> impl Iterator<Item = u32> {
        let below = self.steps.iter().skip(1).rev().filter_map(move |&step| area.checked_sub(step));
        let above = self.steps.iter().filter_map(move |&step| area.checked_add(step));
        below.chain(above).filter(move |&other| self.contains(area, other))
    }

    /// All of the rows, a few at a time.
    pub fn pages(&self) -> impl Iterator<Item = &[u8]> {
        self.pages.iter().map(|page| &**page)
    }
}

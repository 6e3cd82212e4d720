//! Shares one triangle budget among many meshes, so that the worst error on screen is least.
//!
//! Lowering a threshold on that error only ever adds triangles, so a search finds the lowest one
//! that the budget pays for. Each mesh keeps the range of levels still in question, and drops out
//! once that is a single level.

use std::cell::Cell;

use super::ProgressiveMesh;
use super::history::Split;
use crate::Result;
use crate::error::{ensure, refusal};

/// Levels closer than this share, in both triangles and error, are not told apart. As much of the
/// budget may be left, since spending the last few triangles would make small meshes flicker.
const GRAIN: f32 = 1.0 / 64.0;
/// Each further round spends what a step too dear for the last one left over.
const MAX_ROUNDS: usize = 16;
/// About 3%, in the bits of an `f32`: how far the threshold is first thought to have moved.
const FIRST_STRIDE: i32 = 1 << 18;
/// Most answers lie this many levels or fewer from the last, which spares reading the others.
const NEARBY: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub triangles: u32,
    pub error: f32,
}

struct Entry {
    /// The mesh's levels, from coarsest to finest.
    levels: Vec<Level>,
    /// The level at which this mesh's next search starts.
    last_tried: Cell<usize>,
}

/// One mesh as it is seen now.
#[derive(Clone, Copy, Debug)]
pub struct MeshView {
    /// The id given to [`TriangleBudget::set`]. It may be in a view more than once.
    pub id: u32,
    /// How many pixels one of the mesh's own units covers; 0 if it is out of sight.
    pub pixels_per_unit: f32,
    /// How many times it is drawn.
    pub copies: u32,
}

/// What each mesh should draw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shares {
    /// For each mesh in the view, the exact count of one of its levels.
    pub triangles: Vec<u32>,
    /// Their sum, copies included.
    pub total: u64,
    /// The worst estimated error on screen.
    pub error_px: f32,
}

/// Shares one triangle budget among many meshes by their error on screen.
#[derive(Default)]
pub struct TriangleBudget {
    /// The meshes' ids, in ascending order.
    ids: Vec<u32>,
    entries: Vec<Entry>,
    /// Where the next search starts. It changes the time taken, never the answer.
    last_threshold: i32,
}

impl TriangleBudget {
    /// Adds a mesh under the caller's id, or reads its levels again.
    pub fn set(&mut self, id: u32, mesh: &ProgressiveMesh) {
        self.set_levels(id, distinct_levels(mesh));
    }

    /// As [`Self::set`], for a mesh that lives in another wasm.
    pub(crate) fn set_levels(&mut self, id: u32, levels: Vec<Level>) {
        let entry = Entry { levels, last_tried: Cell::new(0) };
        match self.ids.binary_search(&id) {
            Ok(place) => self.entries[place] = entry,
            Err(place) => {
                self.ids.insert(place, id);
                self.entries.insert(place, entry);
            }
        }
    }

    /// Forgets a mesh.
    ///
    /// # Errors
    /// If no mesh has this id.
    pub fn remove(&mut self, id: u32) -> Result<()> {
        let place = place_of(&self.ids, id)?;
        self.ids.remove(place);
        self.entries.remove(place);
        Ok(())
    }

    /// Picks a level for each mesh in the view, within `triangles` in all unless the coarsest
    /// levels alone are more. A `min_error_px` above 0 stops a mesh once its error is that small.
    ///
    /// # Errors
    /// If an id is unknown, or a number is negative or NaN.
    pub fn share(
        &mut self,
        triangles: u64,
        view: &[MeshView],
        min_error_px: f32,
    ) -> Result<Shares> {
        ensure!(min_error_px >= 0.0, InvalidArgument, "the least error must be 0 or more");
        let mut allocations = Vec::with_capacity(view.len());
        let mut place = 0;
        for &MeshView { id, pixels_per_unit, copies } in view {
            ensure!(
                pixels_per_unit >= 0.0,
                InvalidArgument,
                "pixels per unit must be 0 or more, but that of mesh {id} is not"
            );
            // Views tend to list ids in order.
            place += 1;
            if self.ids.get(place) != Some(&id) {
                place = place_of(&self.ids, id)?;
            }
            allocations.push(Allocation::new(
                &self.entries[place],
                pixels_per_unit,
                copies,
                min_error_px,
            ));
        }

        let mut total = total_of(&allocations);
        let mut goal = triangles;
        for round in 0..MAX_ROUNDS {
            let start = self.last_threshold;
            let Some(threshold) = spend(&mut allocations, goal.saturating_sub(total), start) else {
                break;
            };
            if round == 0 {
                self.last_threshold = threshold;
                goal -= (triangles as f32 * GRAIN) as u64;
            }
            total = total_of(&allocations);
        }
        let error_px = |allocation: &Allocation| {
            allocation.levels[allocation.granted].error * allocation.pixels_per_unit
        };
        Ok(Shares {
            triangles: allocations
                .iter()
                .map(|allocation| allocation.levels[allocation.granted].triangles)
                .collect(),
            total,
            error_px: allocations.iter().map(error_px).fold(0.0, f32::max),
        })
    }
}

fn place_of(ids: &[u32], id: u32) -> Result<usize> {
    let unknown = |_| refusal!(UnknownId, "the budget has no mesh {id}");
    ids.binary_search(&id).map_err(unknown)
}

/// The coarsest level, the finest, and a few hundred between.
pub(crate) fn distinct_levels(mesh: &ProgressiveMesh) -> Vec<Level> {
    let history = &mesh.history;
    let (splits, finest) = (&history.splits, history.splits.len() - 1);
    let mut levels = Vec::new();
    let mut place = 0;
    // Searching, not walking, keeps this cheap enough to repeat for each piece of a stream.
    while let Some(split) = splits.get(place) {
        place = history.level_for(split.faces as usize);
        let Split { faces, error, .. } = splits[place];
        levels.push(Level { triangles: faces, error });
        let by_faces = history.level_for((faces as f32 * (1.0 + GRAIN)) as usize);
        let by_error = splits.partition_point(|split| error <= split.error * (1.0 + GRAIN));
        place = by_faces.min(by_error).min(finest).max(place + 1);
    }
    levels
}

/// One mesh's state while the budget is shared out.
struct Allocation<'a> {
    /// The mesh's levels that are of use in this view.
    levels: &'a [Level],
    last_tried: &'a Cell<usize>,
    pixels_per_unit: f32,
    copies: u64,
    /// The level that the mesh is sure of, the one being tried, and the finest that it may still
    /// get.
    granted: usize,
    tried: usize,
    hoped: usize,
}

impl<'a> Allocation<'a> {
    fn new(entry: &'a Entry, pixels_per_unit: f32, copies: u32, min_error_px: f32) -> Self {
        let Entry { levels, last_tried } = entry;
        // Infinity times an error of 0 would be NaN.
        let pixels_per_unit = if copies == 0 { 0.0 } else { pixels_per_unit.min(f32::MAX) };
        let (copies, hoped) = (copies.into(), levels.len() - 1);
        let mut allocation =
            Self { levels, last_tried, pixels_per_unit, copies, granted: 0, tried: 0, hoped };
        if min_error_px > 0.0 || pixels_per_unit == 0.0 {
            allocation.levels = &levels[..=allocation.level_within(min_error_px)];
        }
        allocation
    }

    /// The coarsest level in question whose error is at most this, or the finest.
    fn level_within(&self, error_px: f32) -> usize {
        let is_worse = |level: &Level| level.error * self.pixels_per_unit > error_px;
        let (mut range, last) = (self.granted..self.hoped, self.last_tried.get());
        for probe in [last.saturating_sub(NEARBY), last + NEARBY] {
            if range.contains(&probe) {
                let is_finer = is_worse(&self.levels[probe]);
                range = if is_finer { probe + 1..range.end } else { range.start..probe };
            }
        }
        let level = range.start + self.levels[range].partition_point(is_worse);
        self.last_tried.set(level);
        level
    }

    fn price_of(&self, level: Level) -> u64 {
        u64::from(level.triangles - self.levels[self.granted].triangles) * self.copies
    }

    /// The finest level up to `limit` that `spare` more triangles pay for.
    fn level_bought(&self, spare: u64, limit: usize) -> usize {
        if self.price_of(self.levels[limit]) <= spare {
            return limit;
        }
        let finer = &self.levels[self.granted + 1..limit];
        self.granted + finer.partition_point(|&level| self.price_of(level) <= spare)
    }
}

fn total_of(allocations: &[Allocation]) -> u64 {
    let cost = |allocation: &Allocation| {
        u64::from(allocation.levels[allocation.granted].triangles) * allocation.copies
    };
    allocations.iter().map(cost).fold(0, u64::saturating_add)
}

/// Spends up to `spare` more triangles, worst error first, until a step is too dear. Returns the
/// threshold reached, or nothing if no step fits. Thresholds are an `f32`'s bits, which sort alike.
fn spend(allocations: &mut [Allocation], mut spare: u64, start: i32) -> Option<i32> {
    let mut open = Vec::with_capacity(allocations.len());
    for allocation in allocations {
        allocation.hoped = allocation.level_bought(spare, allocation.levels.len() - 1);
        if allocation.granted < allocation.hoped {
            open.push(allocation);
        }
    }
    if open.is_empty() {
        return None;
    }
    let (mut too_dear, mut paid) = (-1, f32::INFINITY.to_bits() as i32);
    let (mut threshold, mut stride) = (start, FIRST_STRIDE);
    while !open.is_empty() && paid - too_dear > 1 {
        let mut price = 0u64;
        for allocation in &mut open {
            allocation.tried = allocation.level_within(f32::from_bits(threshold as u32));
            price = price.saturating_add(allocation.price_of(allocation.levels[allocation.tried]));
        }
        let fits = price <= spare;
        if fits {
            (paid, spare) = (threshold, spare - price);
        } else {
            too_dear = threshold;
        }
        open.retain_mut(|allocation| {
            *(if fits { &mut allocation.granted } else { &mut allocation.hoped }) =
                allocation.tried;
            allocation.granted < allocation.hoped
        });
        // Strides grow until the answer is bracketed; then the bracket is halved.
        let step = stride.min((paid - too_dear) / 2);
        threshold += if fits { -step } else { step };
        stride = stride.saturating_mul(4);
    }
    // The meshes that are left have the same error, so they are served in order.
    for allocation in open {
        let level = allocation.level_bought(spare, allocation.hoped);
        spare -= allocation.price_of(allocation.levels[level]);
        allocation.granted = level;
    }
    Some(threshold)
}

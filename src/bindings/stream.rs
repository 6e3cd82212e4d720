//! Bindings for the planner and the knapsack. Kinds and activities cross as numbers, and TypeScript
//! holds their names.

use wasm_bindgen::prelude::*;

use crate::Result;
use crate::error::refusal;
use crate::stream::{
    self, Battery, Importance, ObjectDetails, ObjectLevel, PlannerOptions, Policy, Prospect,
    SceneObject, SharedFile, Sphere, Status, StreamPlanner, View,
};

/// Returns the value, the bound, 1 if it is optimal, and then the selected indices.
#[wasm_bindgen(js_name = solveKnapsack)]
pub fn solve_knapsack(
    values: &[f64],
    sizes: &[f64],
    capacity: f64,
    work_limit: Option<f64>,
) -> Result<Vec<f64>> {
    let work_limit = work_limit.map_or(stream::DEFAULT_WORK_LIMIT, |limit| limit as u64);
    let packing = stream::knapsack(values, sizes, capacity, work_limit)?;
    let mut flat = vec![packing.value, packing.bound, f64::from(packing.optimal)];
    flat.extend(packing.selected.into_iter().map(f64::from));
    Ok(flat)
}

#[wasm_bindgen]
pub struct RawCatalogue {
    objects: Vec<SceneObject>,
    details: Vec<(u32, ObjectDetails)>,
    shared: Vec<SharedFile>,
}

#[wasm_bindgen]
impl RawCatalogue {
    /// `packed` holds an id, kind, size, x and y for each object.
    #[wasm_bindgen(constructor)]
    pub fn new(packed: &[f64]) -> Self {
        let object = |&[id, kind, bytes, x, y]: &[f64; 5]| SceneObject {
            id: id as u32,
            kind: kind as u32,
            bytes,
            x,
            y,
        };
        let objects = packed.as_chunks().0.iter().map(object).collect();
        Self { objects, details: Vec::new(), shared: Vec::new() }
    }

    pub fn describe(
        &mut self,
        id: u32,
        required: bool,
        cached_bytes: f64,
        levels: &[f64],
        needs: Vec<u32>,
    ) {
        let levels = unpack_levels(levels);
        self.details.push((id, ObjectDetails { required, cached_bytes, levels, needs }));
    }

    pub fn share(&mut self, id: u32, bytes: f64, cached_bytes: f64, levels: &[f64]) {
        self.shared.push(SharedFile { id, bytes, cached_bytes, levels: unpack_levels(levels) });
    }
}

/// `packed` holds a size and a quality for each level.
fn unpack_levels(packed: &[f64]) -> Vec<ObjectLevel> {
    packed.as_chunks().0.iter().map(|&[bytes, quality]| ObjectLevel { bytes, quality }).collect()
}

#[wasm_bindgen]
pub struct RawStreamPlanner(StreamPlanner);

#[wasm_bindgen]
impl RawStreamPlanner {
    #[wasm_bindgen(constructor)]
    pub fn new(
        catalogue: RawCatalogue,
        activity_count: usize,
        weights: Vec<f64>,
        total_bytes: f64,
        vision_radius: f64,
        policy: &str,
        threshold: Option<f64>,
    ) -> Result<Self> {
        let mut options = PlannerOptions::new(total_bytes, vision_radius);
        options.policy = match policy {
            "optimal" => Policy::Optimal,
            "paper" => Policy::Paper,
            "threshold" => Policy::Threshold(threshold),
            "distance" => Policy::Distance,
            _ => {
                return Err(refusal!(
                    InvalidArgument,
                    "policy must be optimal, paper, threshold or distance, got \"{policy}\""
                ));
            }
        };
        let importance = Importance::new(activity_count, weights)?;
        let RawCatalogue { objects, details, shared } = catalogue;
        StreamPlanner::with_details(&objects, &details, &shared, importance, options).map(Self)
    }

    /// Returns an id, an offset and a size for each download.
    pub fn plan(&mut self, x: f64, y: f64, z: Option<f64>, activity: usize) -> Result<Vec<f64>> {
        let plan = self.0.plan_at(View { x, y, activity }, z)?;
        Ok(plan.iter().flat_map(|fetch| [fetch.id.into(), fetch.offset, fetch.bytes]).collect())
    }

    /// `packed` holds an id, a worth, and 1 if the object is ahead, for each prospect.
    #[wasm_bindgen(js_name = setProspects)]
    pub fn set_prospects(&mut self, packed: &[f64]) -> Result<()> {
        let prospect = |&[id, worth, ahead]: &[f64; 3]| Prospect {
            id: id as u32,
            worth,
            is_ahead: ahead > 0.0,
        };
        self.0.set_prospects(&packed.as_chunks().0.iter().map(prospect).collect::<Vec<_>>())
    }

    pub fn near(&self, x: f64, y: f64, z: Option<f64>, radius: f64) -> Result<Vec<u32>> {
        self.0.near(Sphere { x, y, z, radius })
    }

    /// Adds the catalogue's files. It has at most one object, so any details are that object's.
    pub fn add(&mut self, catalogue: RawCatalogue) -> Result<()> {
        let RawCatalogue { objects, mut details, shared } = catalogue;
        shared.iter().try_for_each(|file| self.0.add_shared(file))?;
        let (_, details) = details.pop().unwrap_or_default();
        objects.first().map_or(Ok(()), |&object| self.0.add(object, &details))
    }

    #[wasm_bindgen(js_name = addKind)]
    pub fn add_kind(&mut self, weights: &[f64]) -> Result<u32> {
        self.0.add_kind(weights)
    }

    #[wasm_bindgen(js_name = moveTo)]
    pub fn move_to(
        &mut self,
        id: u32,
        x: f64,
        y: f64,
        z: Option<f64>,
        radius: Option<f64>,
    ) -> Result<()> {
        let radius = radius.unwrap_or(self.0.sphere(id)?.radius);
        self.0.move_to(id, Sphere { x, y, z, radius })
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        self.0.remove(id)
    }

    pub fn share(&mut self, id: u32, shared_id: u32) -> Result<()> {
        self.0.share(id, shared_id)
    }

    pub fn cap(&mut self, id: u32, bytes: f64) -> Result<()> {
        self.0.cap(id, bytes)
    }

    #[wasm_bindgen(js_name = reservedBytes)]
    pub fn reserved_bytes(&self) -> f64 {
        self.0.reserved_bytes()
    }

    pub fn cancel(&mut self, id: u32, received_bytes: f64) -> Result<()> {
        self.0.cancel(id, received_bytes)
    }

    pub fn charge(&mut self, bytes: f64) -> Result<bool> {
        self.0.charge(bytes)
    }

    pub fn refund(&mut self, bytes: f64) -> Result<()> {
        self.0.refund(bytes)
    }

    pub fn forget(&mut self, id: u32) -> Result<()> {
        self.0.forget(id)
    }

    pub fn exclude(&mut self, id: u32) -> Result<()> {
        self.0.exclude(id)
    }

    #[wasm_bindgen(js_name = setTotalBytes)]
    pub fn set_total_bytes(&mut self, bytes: f64) -> Result<()> {
        self.0.set_total_bytes(bytes)
    }

    #[wasm_bindgen(js_name = setBattery)]
    pub fn set_battery(&mut self, joules: Option<f64>, cost: Option<f64>) -> Result<()> {
        let battery = |(joules, joules_per_megabyte)| Battery { joules, joules_per_megabyte };
        self.0.set_battery(joules.zip(cost).map(battery))
    }

    #[wasm_bindgen(js_name = spentBytes)]
    pub fn spent_bytes(&self) -> f64 {
        self.0.spent_bytes()
    }

    #[wasm_bindgen(js_name = limitBytes)]
    pub fn limit_bytes(&self) -> f64 {
        self.0.limit_bytes()
    }

    #[wasm_bindgen(js_name = gainedImportance)]
    pub fn gained_importance(&self) -> f64 {
        self.0.gained_importance()
    }

    pub fn status(&self, id: u32) -> Result<u8> {
        self.0.status(id).map(status_code)
    }

    pub fn statuses(&self) -> Vec<u8> {
        self.0.statuses().map(status_code).collect()
    }

    #[wasm_bindgen(js_name = whySkipped)]
    pub fn why_skipped(&self, id: u32) -> Result<Option<String>> {
        Ok(match self.0.status(id)? {
            Status::Skipped(reason) => Some(reason.as_str().into()),
            _ => None,
        })
    }
}

fn status_code(status: Status) -> u8 {
    match status {
        Status::Unseen => 0,
        Status::Chosen => 1,
        Status::Streamed => 2,
        Status::Skipped(_) => 3,
    }
}

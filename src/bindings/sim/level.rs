//! Bindings for the generated building, and for finding a level's floors.

use glam::Vec3;
use js_sys::{Array, Float32Array};
use wasm_bindgen::prelude::*;

use super::seed_or_random;
use crate::Result;
use crate::error::ensure;
use crate::sim::building;
use crate::sim::matches::{heights_above_floor, standing_places};
use crate::world::{Up, World};

fn to_floats(points: &[Vec3]) -> JsValue {
    let floats: Vec<f32> = points.iter().flat_map(Vec3::to_array).collect();
    Float32Array::from(floats.as_slice()).into()
}

fn to_points(floats: &[f32]) -> Vec<Vec3> {
    floats.chunks_exact(3).map(Vec3::from_slice).collect()
}

/// The corners, each door's name and corners, the spawns and the storeys' heights.
#[wasm_bindgen]
pub fn generate_building(seed: Option<u32>) -> Result<Array> {
    let building = building::generate_building(seed_or_random(seed)?);
    let doors: Array = (building.doors.iter())
        .map(|(name, corners)| Array::of2(&name.into(), &to_floats(corners)))
        .collect();
    let storeys = Float32Array::from(building.storeys.as_slice());
    Ok(Array::of4(&to_floats(&building.corners), &doors, &to_floats(&building.spawns), &storeys))
}

/// A level, to find its floors under some points.
#[wasm_bindgen]
pub struct RawLevel(World);

#[wasm_bindgen]
impl RawLevel {
    #[wasm_bindgen(constructor)]
    pub fn new(world: &[u8]) -> Result<Self> {
        let world = World::from_bytes(world)?;
        ensure!(world.smallest_gap().is_some(), Unsupported, "the world must be of a 3D level");
        Ok(Self(world))
    }

    pub fn is_y_up(&self) -> bool {
        self.0.axes().up == Up::Y
    }

    pub fn smallest_gap(&self) -> f32 {
        self.0.smallest_gap().unwrap_or_default()
    }

    pub fn heights_above_floor(&self, points: &[f32], reach: f32) -> Vec<f32> {
        heights_above_floor(&self.0, &to_points(points), reach)
    }

    /// The eyes and their spacing.
    pub fn standing_places(&self, eye_height: f32, from: Option<Vec<f32>>) -> Result<Array> {
        let from = from.map(|floats| to_points(&floats));
        let places = standing_places(&self.0, eye_height, from.as_deref())?;
        Ok(Array::of2(&to_floats(&places.eyes), &places.spacing.into()))
    }
}

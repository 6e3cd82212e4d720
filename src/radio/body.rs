//! Where an entity's eye is, and how much of it there is to see.

use glam::Vec3;
use serde::Deserialize;

use crate::Result;
use crate::error::{Shown, check_range, ensure};
use crate::world::Aabb;

const MAX_SIZE: f64 = 1e12;

/// An upright box round an entity's position. Seeing any part of it counts as seeing the entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Body {
    /// How far it reaches to each side.
    pub radius: f32,
    /// The height of its feet over the position. Heights count only in a world of triangles.
    pub bottom: f32,
    /// The height of its head over the position. A body always reaches the eye.
    pub top: f32,
}

/// An entity's eye and body, relative to its position.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    pub eye_height: f32,
    pub body: Option<Body>,
    /// Whether it has lately gone through a solid wall, so that no wall is taken to stop it.
    pub ignores_walls: bool,
}

impl Shape {
    pub fn new(eye_height: f32, body: Option<Body>) -> Result<Self> {
        check_range("eyeHeight", eye_height.into(), -MAX_SIZE, MAX_SIZE)?;
        if let Some(Body { radius, bottom, top }) = body {
            check_range("body.radius", radius.into(), 0.0, MAX_SIZE)?;
            check_range("body.bottom", bottom.into(), -MAX_SIZE, MAX_SIZE)?;
            check_range("body.top", top.into(), -MAX_SIZE, MAX_SIZE)?;
            ensure!(
                bottom <= top.max(eye_height),
                InvalidArgument,
                "body.bottom ({}) must not be above body.top ({})",
                Shown(bottom.into()),
                Shown(top.into())
            );
        }
        Ok(Self { eye_height, body, ignores_walls: false })
    }

    #[inline]
    pub fn radius(&self) -> f32 {
        self.body.map_or(0.0, |body| body.radius)
    }

    #[inline]
    pub fn eye(&self, position: Vec3) -> Vec3 {
        position + Vec3::Z * self.eye_height
    }

    /// The box of the body, which is the eye alone if there is no body.
    pub fn bounds(&self, position: Vec3) -> Aabb {
        let eye = self.eye(position);
        self.body.map_or(Aabb { min: eye, max: eye }, |Body { radius, bottom, top }| Aabb {
            min: eye.min(position + Vec3::new(-radius, -radius, bottom)),
            max: eye.max(position + Vec3::new(radius, radius, top)),
        })
    }

    /// The same eye, with no body.
    pub fn eye_alone(self) -> Self {
        Self { body: None, ..self }
    }
}

//! Sums of squared distances to planes (Garland and Heckbert 1997).
//!
//! Each quadric is kept relative to its own point, not to the origin. Its terms then stay the size
//! of the error itself, so `f32` is precise enough for millions of triangles.

use std::ops::AddAssign;

use glam::{Vec3A, Vec3Swizzles};

/// `x·Ax + 2 b·x + c`, for a symmetric `A`.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    /// `A`'s xx, yy and zz.
    diagonal: Vec3A,
    /// `A`'s xy, yz and zx.
    mixed: Vec3A,
    linear: Vec3A,
    pub constant: f32,
}

impl Quadric {
    /// `weight` times the square of `gradient·x + offset`.
    pub fn plane(gradient: Vec3A, offset: f32, weight: f32) -> Self {
        let weighted = gradient * weight;
        Self {
            diagonal: weighted * gradient,
            mixed: weighted * gradient.yzx(),
            linear: weighted * offset,
            constant: weight * offset * offset,
        }
    }

    fn times(&self, x: Vec3A) -> Vec3A {
        self.diagonal * x + self.mixed * x.yzx() + self.mixed.zxy() * x.zxy()
    }

    pub fn at(&self, x: Vec3A) -> f32 {
        x.dot(self.times(x) + self.linear + self.linear) + self.constant
    }

    /// The same function, measured from `origin`.
    pub fn moved_to(&self, origin: Vec3A) -> Self {
        let linear = self.linear + self.times(origin);
        Self { linear, constant: origin.dot(linear + self.linear) + self.constant, ..*self }
    }

    /// The best fraction of the way along `edge`, and the error there.
    pub fn best_along(&self, edge: Vec3A) -> (f32, f32) {
        // Where the surface is flat, a slight pull toward the middle breaks the tie above rounding
        // noise, and makes short edges go first so that triangles stay well shaped.
        const PULL: f32 = 2e-7;
        let pull = PULL * self.diagonal.element_sum() * edge.length_squared() + f32::MIN_POSITIVE;
        let (curve, slope) = (edge.dot(self.times(edge)), edge.dot(self.linear));
        // Vector `min` and `max` are one instruction each; the scalar ones branch in wasm.
        let along = Vec3A::splat(-slope / curve).max(Vec3A::ZERO).min(Vec3A::ONE).x;
        let along = if curve > 8.0 * pull { along } else { 0.5 };
        let error = along * (along * curve + 2.0 * slope) + self.constant;
        (along, if error > 0.0 { error + pull } else { pull })
    }

    /// The minimum, damped toward `start` in directions where the error barely changes.
    pub fn best_near(&self, start: Vec3A) -> Vec3A {
        const DAMPING: f32 = 3e-3;
        let scale = self.diagonal.element_sum().recip();
        let (diagonal, mixed) = (self.diagonal * scale + DAMPING, self.mixed * scale);
        let adjugate = Self {
            diagonal: diagonal.yzx() * diagonal.zxy() - mixed.yzx() * mixed.yzx(),
            mixed: mixed.yzx() * mixed.zxy() - mixed * diagonal.zxy(),
            ..Self::default()
        };
        let determinant = adjugate.times(Vec3A::new(diagonal.x, mixed.x, mixed.z)).x;
        let step = adjugate.times((self.times(start) + self.linear) * scale) / determinant;
        if step.is_finite() { start - step } else { start }
    }
}

impl AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        self.diagonal += other.diagonal;
        self.mixed += other.mixed;
        self.linear += other.linear;
        self.constant += other.constant;
    }
}

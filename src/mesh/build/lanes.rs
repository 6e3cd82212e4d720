//! Four vectors at once, one in each SIMD lane. A dot product then needs no shuffle, and a point's
//! edges or faces take two turns of a loop in place of six or eight.

use std::ops::{Add, Mul, Sub};

use glam::{BVec4A, Mat4, Vec3A, Vec4};

pub(super) const LANE_NUMBERS: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

#[derive(Clone, Copy)]
pub(super) struct Lanes {
    x: Vec4,
    y: Vec4,
    z: Vec4,
}

impl Lanes {
    pub fn new([a, b, c, d]: [Vec3A; 4]) -> Self {
        let rows = Mat4::from_cols(a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(0.0));
        let rows = rows.transpose();
        Self { x: rows.x_axis, y: rows.y_axis, z: rows.z_axis }
    }

    pub fn splat(vector: Vec3A) -> Self {
        Self { x: Vec4::splat(vector.x), y: Vec4::splat(vector.y), z: Vec4::splat(vector.z) }
    }

    pub fn yzx(self) -> Self {
        Self { x: self.y, y: self.z, z: self.x }
    }

    /// Each vector's x + y + z.
    pub fn element_sum(self) -> Vec4 {
        self.x + self.y + self.z
    }

    pub fn dot(self, other: Self) -> Vec4 {
        (self * other).element_sum()
    }

    pub fn length_squared(self) -> Vec4 {
        self.dot(self)
    }

    pub fn cross(self, other: Self) -> Self {
        (self * other.yzx() - self.yzx() * other).yzx()
    }

    /// The sum of the four vectors.
    pub fn total(self) -> Vec3A {
        Vec3A::new(self.x.element_sum(), self.y.element_sum(), self.z.element_sum())
    }

    pub fn select(mask: BVec4A, chosen: Self, other: Self) -> Self {
        Self {
            x: Vec4::select(mask, chosen.x, other.x),
            y: Vec4::select(mask, chosen.y, other.y),
            z: Vec4::select(mask, chosen.z, other.z),
        }
    }
}

macro_rules! by_element {
    ($name:ident, $method:ident) => {
        impl $name for Lanes {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self {
                    x: self.x.$method(other.x),
                    y: self.y.$method(other.y),
                    z: self.z.$method(other.z),
                }
            }
        }
    };
}

by_element!(Add, add);
by_element!(Sub, sub);
by_element!(Mul, mul);

/// A function's value in each lane. Unlike `array::from_fn`, it is always unrolled.
#[expect(clippy::inline_always, reason = "a call passes the lanes through memory")]
#[inline(always)]
pub(super) fn each<T>(value: impl Fn(usize) -> T) -> [T; 4] {
    [value(0), value(1), value(2), value(3)]
}

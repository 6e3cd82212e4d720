//! Sums of squared distances to planes (Garland and Heckbert 1997).
//!
//! Each quadric is kept relative to its own point, not to the origin. Its terms then stay the size
//! of the error itself, so `f32` is precise enough for millions of triangles.

use std::ops::AddAssign;

use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::lanes::{Lanes, each};

/// `x·Ax + 2 b·x + c`, for a symmetric `A`.
#[derive(Clone, Copy, Default)]
#[repr(align(64))] // One cache line.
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

    /// The weight of all its planes, which for faces is their area.
    fn weight(&self) -> f32 {
        self.diagonal.element_sum()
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
    #[expect(clippy::inline_always, reason = "a call passes the quadric through memory")]
    #[inline(always)]
    pub fn best_along(&self, edge: Vec3A) -> (f32, f32) {
        let (along, error) = Parabolas {
            curve: Vec4::splat(edge.dot(self.times(edge))),
            slope: Vec4::splat(edge.dot(self.linear)),
            constant: Vec4::splat(self.constant),
            size: Vec4::splat(self.weight() * edge.length_squared()),
        }
        .lowest();
        (along.x, error.x)
    }

    /// The error along each of four `edges` of merging this point with the one at its far end.
    pub fn along(&self, edges: Lanes, ends: [&Self; 4]) -> Parabolas {
        let (squares, products) = (edges * edges, (edges + edges) * edges.yzx());
        let diagonal = Lanes::new(each(|lane| ends[lane].diagonal));
        let far_curve =
            diagonal.dot(squares) + Lanes::new(each(|lane| ends[lane].mixed)).dot(products);
        let far_linear = Lanes::new(each(|lane| ends[lane].linear)).dot(edges);
        let far_constant = Vec4::from(each(|lane| ends[lane].constant));
        let own_diagonal = Lanes::splat(self.diagonal);
        Parabolas {
            curve: own_diagonal.dot(squares) + Lanes::splat(self.mixed).dot(products) + far_curve,
            slope: Lanes::splat(self.linear).dot(edges) + far_linear - far_curve,
            constant: far_curve - 2.0 * far_linear + far_constant + self.constant,
            size: (own_diagonal + diagonal).element_sum() * squares.element_sum(),
        }
    }

    /// The minimum, damped toward `start` in directions where the error barely changes.
    #[inline(always)]
    pub fn best_near(&self, start: Vec3A) -> Vec3A {
        const DAMPING: f32 = 3e-3;
        let scale = self.weight().recip();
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

/// Along each of four edges, the error `curve t² + 2 slope t + constant`, for `t` from 0 to 1.
pub(super) struct Parabolas {
    pub curve: Vec4,
    pub slope: Vec4,
    pub constant: Vec4,
    /// The most that `curve` could be for an edge of this length.
    size: Vec4,
}

impl Parabolas {
    /// The best `t`, and the error there.
    pub fn lowest(&self) -> (Vec4, Vec4) {
        // Where the surface is flat, a slight pull toward the middle breaks the tie above rounding
        // noise, and makes short edges go first so that triangles stay well shaped.
        const PULL: f32 = 2e-7;
        let pull = PULL * self.size + f32::MIN_POSITIVE;
        let along = (-self.slope / self.curve).max(Vec4::ZERO).min(Vec4::ONE);
        let along = Vec4::select(self.curve.cmpgt(8.0 * pull), along, Vec4::splat(0.5));
        let error = self.at(along);
        (along, Vec4::select(error.cmpgt(Vec4::ZERO), error + pull, pull))
    }

    pub fn at(&self, along: Vec4) -> Vec4 {
        along * (along * self.curve + 2.0 * self.slope) + self.constant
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

//! A model made by code: an ornamented trefoil knot. Its plain stretches need few triangles and
//! its rope, collars and studs need many, so it shows where a simplifier spends them.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::Result;
use crate::error::ensure;

const MIN_TRIANGLES: u32 = 1_000;
const MAX_TRIANGLES: u32 = 4_000_000;
/// The tube is about this many times as long as it is round, which keeps its quads square.
const LENGTH_IN_GIRTHS: f32 = 10.0;

const ENAMEL: Vec3 = Vec3::new(0.13, 0.62, 0.68);
const GOLD: Vec3 = Vec3::new(0.96, 0.74, 0.33);
const CORAL: Vec3 = Vec3::new(0.88, 0.40, 0.30);
const IVORY: Vec3 = Vec3::new(0.97, 0.93, 0.84);

/// A closed, indexed mesh, wound anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// Three numbers for each vertex.
    pub positions: Vec<f32>,
    /// sRGB from 0 to 1, three numbers for each vertex.
    pub colors: Vec<f32>,
    /// Three vertices for each triangle.
    pub indices: Vec<u32>,
}

/// Builds the knot with at least `triangles`, and at most 3% more. The seed picks the ornament.
///
/// # Errors
///
/// `InvalidArgument` below 1,000 triangles, and `LimitExceeded` above 4 million.
pub fn generate_shape(triangles: u32, seed: u64) -> Result<Shape> {
    ensure!(
        triangles >= MIN_TRIANGLES,
        InvalidArgument,
        "triangles must be at least {MIN_TRIANGLES}, got {triangles}"
    );
    ensure!(
        triangles <= MAX_TRIANGLES,
        LimitExceeded,
        "triangles must be at most {MAX_TRIANGLES}, got {triangles}"
    );
    let sides = (triangles as f32 / 2.0 / LENGTH_IN_GIRTHS).sqrt().round() as u32;
    let rings = triangles.div_ceil(2 * sides);
    let ornament = Ornament::new(seed);

    let mut shape = Shape::default();
    for ring in 0..rings {
        let along = ring as f32 / rings as f32;
        let (center, outward, sideways) = knot_frame(along * TAU);
        for side in 0..sides {
            let around = side as f32 / sides as f32 * TAU;
            let (radius, color) = ornament.at((along * 3.0).fract(), around);
            let position = center + (outward * around.cos() + sideways * around.sin()) * radius;
            shape.positions.extend(position.to_array());
            shape.colors.extend(color.clamp(Vec3::ZERO, Vec3::ONE).to_array());

            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(ahead, over)| (ring + ahead) % rings * sides + (side + over) % sides);
            shape.indices.extend([a, b, c, a, c, d]);
        }
    }
    Ok(shape)
}

/// A point of the (2, 3) torus knot, and two directions across it. One is the torus's own normal,
/// so the frame meets itself after a lap with no twist to hide.
fn knot_frame(angle: f32) -> (Vec3, Vec3, Vec3) {
    const MAJOR_RADIUS: f32 = 2.1;
    let (lobe_sin, lobe_cos) = (3.0 * angle).sin_cos();
    let radial = Vec3::new((2.0 * angle).sin(), (2.0 * angle).cos(), 0.0);
    let outward = radial * lobe_cos + Vec3::Z * lobe_sin;
    let tangent = radial.cross(Vec3::Z) * 2.0 * (MAJOR_RADIUS + lobe_cos)
        + (Vec3::Z * lobe_cos - radial * lobe_sin) * 3.0;
    (radial * MAJOR_RADIUS + outward, outward, tangent.normalize().cross(outward))
}

/// The relief of one lobe, from its tip to the next: studs, a plain stretch, rope, and back.
struct Ornament {
    strands: f32,
    twist: f32,
    studs_around: f32,
}

impl Ornament {
    /// Where the studs and the plain stretch end, as shares of the way from tip to middle.
    const STUDS_END: f32 = 0.22;
    const PLAIN_END: f32 = 0.58;
    const COLLAR_HALF_WIDTH: f32 = 0.04;

    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            strands: random.u32(6..=9) as f32,
            twist: (9.0 + 6.0 * random.f32()) * if random.bool() { 1.0 } else { -1.0 },
            studs_around: random.u32(7..=10) as f32,
        }
    }

    /// The tube's radius and colour, `along` a lobe from 0 to 1 and at an angle `around` it.
    fn at(&self, along: f32, around: f32) -> (f32, Vec3) {
        let from_tip = 1.0 - (2.0 * along - 1.0).abs();
        let (radius, color) = if from_tip < Self::STUDS_END {
            self.studs(from_tip / Self::STUDS_END, around)
        } else if from_tip < Self::PLAIN_END {
            let share = (from_tip - Self::STUDS_END) / (Self::PLAIN_END - Self::STUDS_END);
            (0.50 - 0.08 * share + 0.07 * (share * PI).sin(), ENAMEL)
        } else {
            let strand = (self.strands * (around + self.twist * along) / 2.0).sin().abs();
            (0.34 + 0.11 * strand, GOLD * (0.6 + 0.4 * strand))
        };
        let to_collar = (from_tip - Self::STUDS_END).abs().min((from_tip - Self::PLAIN_END).abs());
        let inside = 1.0 - to_collar / Self::COLLAR_HALF_WIDTH;
        if inside <= 0.0 {
            return (radius, color);
        }
        // A wide ring between two narrow ones.
        let relief = (inside * 1.5 * PI).sin().abs();
        (0.50 + (0.05 + 0.11 * inside) * relief, GOLD * (0.7 + 0.3 * relief))
    }

    /// Three crossing waves peak on a hexagonal lattice.
    fn studs(&self, from_tip: f32, around: f32) -> (f32, Vec3) {
        let (row, column) = (from_tip * 1.75 * TAU, around * self.studs_around);
        let waves = (row + column).cos() + (row - column).cos() + (2.0 * row).cos();
        let stud = (waves / 3.0).max(0.0);
        let swell = 0.50 + 0.09 * (from_tip * PI / 2.0).cos();
        (swell + 0.11 * stud * (2.0 - stud), CORAL.lerp(IVORY, (stud * 2.0).min(1.0)))
    }
}

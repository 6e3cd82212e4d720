//! What one frame shows, and the shader's constants for it.

use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};

use super::buffers::{MeshBuffers, VertexStream};
use crate::Result;
use crate::error::ensure;

const MAX_COPIES: u32 = 65_536;
/// The eye's distance from the mesh's centre, in radii. Zoom narrows the lens and leaves the eye
/// here, so the mesh never meets the near plane.
const EYE_DISTANCE: f32 = 4.0;

/// The `Uniforms` of shader.wgsl.
pub type Uniforms = [[f32; 4]; 8];

/// The camera and the look of one frame.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The drawing buffer's size. One past the device's limit is scaled down.
    pub size_px: UVec2,
    /// Radians that the camera has gone round the mesh's y axis, from +z toward +x.
    pub yaw: f32,
    /// Radians that the camera is above the horizon.
    pub pitch: f32,
    /// At 1 the mesh just fits from every side.
    pub zoom: f32,
    /// Small extra copies around the mesh: a load that grows with its triangles, not with pixels.
    pub copies: u32,
    /// Outlines the triangles.
    pub wireframe: bool,
    /// Lights by the mesh's normals, where it has them, and not by each triangle's own.
    pub smooth: bool,
    /// For a mesh without colours; sRGB from 0 to 1.
    pub color: Vec3,
    /// sRGB from 0 to 1.
    pub background: Vec3,
}

impl View {
    pub(super) fn check(&self) -> Result<()> {
        let Self { yaw, pitch, zoom, copies, .. } = *self;
        ensure!(
            yaw.is_finite() && pitch.is_finite(),
            InvalidArgument,
            "yaw and pitch must be finite"
        );
        ensure!(
            (0.01..=100.0).contains(&zoom),
            InvalidArgument,
            "zoom must be from 0.01 to 100, got {}",
            f64::from(zoom)
        );
        ensure!(
            copies <= MAX_COPIES,
            LimitExceeded,
            "copies must be at most {MAX_COPIES}, got {copies}"
        );
        let is_unit = |color: &Vec3| color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::ONE).all();
        ensure!(
            [self.color, self.background].iter().all(is_unit),
            InvalidArgument,
            "color and background must each be three numbers from 0 to 1"
        );
        Ok(())
    }

    pub(super) fn uniforms(&self, mesh: &MeshBuffers, size_px: UVec2) -> Uniforms {
        let turn = Mat3::from_rotation_x(self.pitch) * Mat3::from_rotation_y(-self.yaw);
        let shorter_px = size_px.min_element() as f32;
        let fit = Vec2::splat(shorter_px) / size_px.as_vec2();
        // Copies shrink as they multiply, so together they cover about the same pixels.
        let copy_scale = (0.75 / (self.copies.max(1) as f32).sqrt()).min(0.15);
        // Lines fade where triangles are as small as pixels, and would paint the mesh black.
        let triangle_px = shorter_px * self.zoom / (mesh.triangles.max(1) as f32).sqrt();
        let line_opacity = (triangle_px / 10.0).clamp(0.15, 0.55);
        let has = |stream| mesh.stream(stream).is_some();
        [
            turn.x_axis.extend(0.0),
            turn.y_axis.extend(0.0),
            turn.z_axis.extend(0.0),
            mesh.center.extend(mesh.radius),
            self.color.extend(f32::from(has(VertexStream::Color))),
            self.background.extend(f32::from(self.smooth && has(VertexStream::Normal))),
            Vec4::new(fit.x, fit.y, self.zoom, EYE_DISTANCE),
            Vec4::new(copy_scale, line_opacity, 0.0, 0.0),
        ]
        .map(|row| row.to_array())
    }
}

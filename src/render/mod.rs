//! Draws one mesh through wgpu, on WebGPU or WebGL2, and measures what each frame costs: the
//! "managed game" of the ajME paper's experiment.

mod buffers;
mod device;
mod pipelines;
mod ranges;
mod timer;
mod view;

use web_sys::HtmlCanvasElement;

use self::buffers::MeshBuffers;
pub use self::buffers::{MeshSource, VertexStream};
use self::device::Gpu;
pub use self::device::{Capabilities, Settings};
use self::pipelines::Pipelines;
use self::timer::Timer;
pub use self::view::View;
use crate::{Error, ErrorCode, Result};

/// Owns a canvas, and a copy of one mesh on the GPU.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    timer: Timer,
    mesh: Option<MeshBuffers>,
}

impl Renderer {
    /// Opens WebGL2 or WebGPU on the canvas. A failure on WebGPU leaves the canvas free for WebGL2.
    ///
    /// # Errors
    ///
    /// `Unsupported` where the browser gives no adapter, device or context.
    pub async fn new(canvas: HtmlCanvasElement, settings: Settings) -> Result<Self> {
        let gpu = Gpu::open(canvas, settings).await?;
        Ok(Self { pipelines: Pipelines::new(&gpu), timer: Timer::new(&gpu), gpu, mesh: None })
    }

    /// What the device turned out to offer.
    pub fn capabilities(&self) -> Capabilities {
        self.gpu.capabilities
    }

    /// Why the device can no longer draw, once it cannot.
    pub fn failure(&self) -> Option<&str> {
        self.gpu.failure()
    }

    /// Uploads a whole mesh, and frames the view on it.
    ///
    /// # Errors
    ///
    /// `InvalidArgument` for lengths or indices that do not fit each other or a position that is
    /// not finite, and `LimitExceeded` for a mesh larger than the device's buffers.
    pub fn set_mesh(&mut self, source: &impl MeshSource) -> Result<()> {
        self.mesh = Some(MeshBuffers::new(&self.gpu, source)?);
        Ok(())
    }

    /// Uploads what changed, and draws the first `triangles` from now on. Ranges are pairs of
    /// start and count, in vertices and in indices.
    ///
    /// # Errors
    ///
    /// `InvalidArgument` without a mesh, or for a range, index or count outside it.
    pub fn update_mesh(
        &mut self,
        source: &impl MeshSource,
        vertex_ranges: &[u32],
        index_ranges: &[u32],
        triangles: u32,
    ) -> Result<()> {
        let mesh = self.mesh.as_mut().ok_or_else(no_mesh)?;
        mesh.update(&self.gpu.queue, source, vertex_ranges, index_ranges, triangles)
    }

    /// Submits one frame. Returns false where the canvas had no image to draw into.
    ///
    /// # Errors
    ///
    /// `InvalidArgument` without a mesh, or for a view that is out of range.
    pub fn draw(&mut self, view: &View) -> Result<bool> {
        view.check()?;
        let mesh = self.mesh.as_ref().ok_or_else(no_mesh)?;
        let Some(frame) = self.gpu.next_frame(view.size_px) else { return Ok(false) };
        let uniforms = view.uniforms(mesh, frame.size_px);
        self.gpu.queue.write_buffer(&self.pipelines.uniforms, 0, bytemuck::cast_slice(&uniforms));

        let mut encoder =
            self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let mut pass = frame.begin_pass(&mut encoder, view.background, self.timer.pass_writes());
        self.pipelines.draw(&mut pass, mesh, view);
        drop(pass);
        self.timer.resolve(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        frame.present(&self.gpu.queue);
        Ok(true)
    }

    /// WebGPU only. Calls back once all that was submitted is done or the device is lost, with the
    /// last frame's GPU time in milliseconds where there are timestamps.
    pub fn when_finished(&self, callback: impl FnOnce(Option<f64>) + 'static) {
        self.timer.read(&self.gpu, callback);
    }
}

fn no_mesh() -> Error {
    Error::new(ErrorCode::InvalidArgument, "the renderer has no mesh yet: set one first")
}

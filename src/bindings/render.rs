//! What `import "hexnap/render"` loads.

use std::ops::Range;

use glam::{UVec2, Vec3};
use js_sys::{Float32Array, Promise, Uint32Array};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::{from_js, to_js};
use crate::Result;
use crate::render::{self, MeshSource, VertexStream, View};

#[wasm_bindgen]
extern "C" {
    /// The `MeshArrays` of pkg/src/frames/renderer/mesh.ts. They stay in JavaScript's memory.
    pub type MeshArrays;

    #[wasm_bindgen(method, getter)]
    fn positions(this: &MeshArrays) -> Option<Float32Array>;
    #[wasm_bindgen(method, getter)]
    fn normals(this: &MeshArrays) -> Option<Float32Array>;
    #[wasm_bindgen(method, getter)]
    fn colors(this: &MeshArrays) -> Option<Float32Array>;
    /// The array may be a `Uint16Array` too, which copying into the wasm widens.
    #[wasm_bindgen(method, getter)]
    fn indices(this: &MeshArrays) -> Uint32Array;
}

impl MeshArrays {
    fn stream(&self, stream: VertexStream) -> Option<Float32Array> {
        match stream {
            VertexStream::Position => self.positions(),
            VertexStream::Normal => self.normals(),
            VertexStream::Color => self.colors(),
        }
    }
}

impl MeshSource for MeshArrays {
    fn stream_length(&self, stream: VertexStream) -> Option<u32> {
        self.stream(stream).map(|array| array.length())
    }

    fn read_stream(&self, stream: VertexStream, range: Range<u32>) -> Vec<f32> {
        let array = self.stream(stream);
        array.map(|array| array.subarray(range.start, range.end).to_vec()).unwrap_or_default()
    }

    fn index_count(&self) -> u32 {
        self.indices().length()
    }

    fn read_indices(&self, range: Range<u32>) -> Vec<u32> {
        self.indices().subarray(range.start, range.end).to_vec()
    }
}

#[wasm_bindgen]
pub struct Renderer(render::Renderer);

#[wasm_bindgen]
impl Renderer {
    pub async fn open(canvas: HtmlCanvasElement, settings: JsValue) -> Result<Self> {
        Ok(Self(render::Renderer::new(canvas, from_js("Renderer.create", settings)?).await?))
    }

    pub fn capabilities(&self) -> Result<JsValue> {
        to_js(&self.0.capabilities())
    }

    pub fn failure(&self) -> Option<String> {
        self.0.failure().map(String::from)
    }

    #[wasm_bindgen(js_name = setMesh)]
    pub fn set_mesh(&mut self, mesh: &MeshArrays) -> Result<()> {
        self.0.set_mesh(mesh)
    }

    #[wasm_bindgen(js_name = updateMesh)]
    pub fn update_mesh(
        &mut self,
        mesh: &MeshArrays,
        vertex_ranges: &[u32],
        index_ranges: &[u32],
        triangles: u32,
    ) -> Result<()> {
        self.0.update_mesh(mesh, vertex_ranges, index_ranges, triangles)
    }

    /// `numbers`: width, height, yaw, pitch, zoom, then the colour and the background.
    pub fn draw(
        &mut self,
        numbers: &[f32],
        copies: u32,
        wireframe: bool,
        smooth: bool,
    ) -> Result<bool> {
        let [width, height, yaw, pitch, zoom, colors @ ..] =
            <[f32; 11]>::try_from(numbers).unwrap_or([f32::NAN; 11]);
        self.0.draw(&View {
            size_px: UVec2::new(width as u32, height as u32),
            yaw,
            pitch,
            zoom,
            copies,
            wireframe,
            smooth,
            color: Vec3::from_slice(&colors[..3]),
            background: Vec3::from_slice(&colors[3..]),
        })
    }

    /// Resolves with the last frame's GPU time, or `undefined`.
    pub fn finished(&self) -> Promise {
        Promise::new(&mut |resolve, _| {
            self.0.when_finished(move |gpu_ms| {
                // A promise's own `resolve` does not throw.
                resolve.call1(&JsValue::UNDEFINED, &gpu_ms.into()).ok();
            });
        })
    }
}

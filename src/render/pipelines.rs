//! The two ways that a mesh is drawn: lit triangles, and lines over them.

use super::buffers::{MeshBuffers, VERTEX_BYTES};
use super::device::{DEPTH_FORMAT, Gpu};
use super::view::{Uniforms, View};

/// A buffer for each stream, so that a ranged upload needs no interleaving.
const ATTRIBUTES: [wgpu::VertexAttribute; 3] = [attribute(0), attribute(1), attribute(2)];

const fn attribute(shader_location: u32) -> wgpu::VertexAttribute {
    wgpu::VertexAttribute { format: wgpu::VertexFormat::Float32x3, offset: 0, shader_location }
}

pub struct Pipelines {
    pub uniforms: wgpu::Buffer,
    surface: Pipeline,
    lines: Pipeline,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms = gpu.create_buffer(size_of::<Uniforms>() as u64, usage);
        let shader = gpu.device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let pipeline = |topology| Pipeline::new(gpu, &shader, &uniforms, topology);
        Self {
            surface: pipeline(wgpu::PrimitiveTopology::TriangleList),
            lines: pipeline(wgpu::PrimitiveTopology::LineList),
            uniforms,
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, mesh: &MeshBuffers, view: &View) {
        if mesh.triangles == 0 {
            return;
        }
        mesh.bind_vertices(pass);
        self.surface.bind(pass, &mesh.indices);
        pass.draw_indexed(0..mesh.triangles * 3, 0, 0..view.copies + 1);
        if view.wireframe {
            self.lines.bind(pass, &mesh.edges);
            pass.draw_indexed(0..mesh.triangles * 6, 0, 0..1);
        }
    }
}

struct Pipeline {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl Pipeline {
    fn new(
        gpu: &Gpu,
        shader: &wgpu::ShaderModule,
        uniforms: &wgpu::Buffer,
        topology: wgpu::PrimitiveTopology,
    ) -> Self {
        let is_surface = topology == wgpu::PrimitiveTopology::TriangleList;
        let (vertex_entry, fragment_entry, stream_count) = if is_surface {
            ("surface_vertex", "surface_fragment", ATTRIBUTES.len())
        } else {
            ("line_vertex", "line_fragment", 1)
        };
        let layouts = ATTRIBUTES.each_ref().map(|attribute| {
            Some(wgpu::VertexBufferLayout {
                array_stride: VERTEX_BYTES,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: std::slice::from_ref(attribute),
            })
        });
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex_entry),
            layout: None,
            vertex: wgpu::VertexState {
                module: shader,
                entry_point: Some(vertex_entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                buffers: &layouts[..stream_count],
            },
            // No culling: scans have holes, and files disagree on winding.
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(is_surface),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: wgpu::StencilState::default(),
                bias: wgpu::DepthBiasState::default(),
            }),
            multisample: wgpu::MultisampleState { count: gpu.sample_count, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: shader,
                entry_point: Some(fragment_entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format: gpu.config.format,
                    blend: (!is_surface).then_some(wgpu::BlendState::ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            multiview_mask: None,
            cache: None,
        });
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }],
        });
        Self { pipeline, bindings }
    }

    fn bind(&self, pass: &mut wgpu::RenderPass, indices: &wgpu::Buffer) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

//! Learns from WebGPU when a frame is done, and how long the GPU spent on it.

use std::cell::RefCell;
use std::rc::Rc;

use wgpu::BufferUsages;

use super::device::Gpu;

/// The start and the end of the pass, in nanoseconds.
const PAIR_BYTES: u64 = 16;

pub struct Timer {
    queries: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    /// Buffers that have been read. A new one is made only when every other is in flight.
    spare: Rc<RefCell<Vec<wgpu::Buffer>>>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        let pair =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            queries: gpu.capabilities.timestamps.then(|| gpu.device.create_query_set(&pair)),
            resolved: gpu
                .create_buffer(PAIR_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            spare: Rc::default(),
        }
    }

    pub fn pass_writes(&self) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.queries.as_ref().map(|query_set| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        })
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(queries) = &self.queries {
            encoder.resolve_query_set(queries, 0..2, &self.resolved, 0);
        }
    }

    /// The copy is queued behind the frame, so reading it also tells when the frame is done.
    pub fn read(&self, gpu: &Gpu, callback: impl FnOnce(Option<f64>) + 'static) {
        let buffer = self.spare.borrow_mut().pop().unwrap_or_else(|| {
            gpu.create_buffer(PAIR_BYTES, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
        });
        let mut encoder =
            gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &buffer, 0, PAIR_BYTES);
        gpu.queue.submit([encoder.finish()]);

        let spare = Rc::clone(&self.spare);
        buffer.clone().map_async(wgpu::MapMode::Read, .., move |mapped| {
            if mapped.is_err() {
                return callback(None);
            }
            let elapsed_ms = elapsed_ms(&buffer);
            buffer.unmap();
            spare.borrow_mut().push(buffer);
            callback(elapsed_ms);
        });
    }
}

/// `None` where nothing was written, or the GPU's clock was reset between the two.
fn elapsed_ms(buffer: &wgpu::Buffer) -> Option<f64> {
    let bytes = buffer.get_mapped_range(..).ok()?;
    let [start_ns, end_ns]: [u64; 2] = bytemuck::try_pod_read_unaligned(&bytes).ok()?;
    (end_ns > 0 && end_ns >= start_ns).then(|| (end_ns - start_ns) as f64 / 1e6)
}

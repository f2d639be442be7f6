//! Results on their way back from the GPU.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use crate::diagnostic::{Diagnostic, Result};

/// A copy that can be read once its encoder's work is done.
pub struct Readback {
    buffer: wgpu::Buffer,
    /// The bytes in a row that matter, and the bytes from one row to the next.
    row: usize,
    stride: usize,
}

impl Readback {
    pub fn of_buffer(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer) -> Self {
        let size = source.size() as usize;
        let readback = Self::new(gpu, encoder, size, size, 1);
        encoder.copy_buffer_to_buffer(source, 0, &readback.buffer, 0, None);
        readback
    }

    /// `source` has four 32-bit channels.
    pub fn of_texture(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, source: &wgpu::TextureView) -> Self {
        let texture = source.texture();
        let row = 16 * texture.width();
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = Self::new(gpu, encoder, row as usize, stride as usize, texture.height() as usize);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &readback.buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        readback
    }

    fn new(gpu: &Gpu, encoder: &wgpu::CommandEncoder, row: usize, stride: usize, rows: usize) -> Self {
        let buffer = gpu.buffer(stride * rows, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        // A failure shows in `read`.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
        Self { buffer, row, stride }
    }

    /// Call after `wait`.
    pub fn read<T: Pod>(self) -> Result<Vec<T>> {
        let bytes = (self.buffer.get_mapped_range(..))
            .map_err(|error| Diagnostic::new(format!("cannot read the render back from the GPU: {error}")))?;
        let mut values = Vec::with_capacity(bytes.len() / size_of::<T>());
        for row in bytes.chunks(self.stride) {
            values.extend_from_slice(bytemuck::cast_slice(&row[..self.row]));
        }
        Ok(values)
    }
}

pub fn wait(gpu: &Gpu, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
    gpu.check()?;
    let waited = gpu.device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None });
    gpu.check()?;
    waited.map(drop).map_err(|error| Diagnostic::new(format!("the GPU did not finish the render: {error}")))
}

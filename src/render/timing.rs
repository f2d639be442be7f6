//! How long a technique takes on this GPU, with the hardware filtering that an engine would use.

use std::time::Duration;

use wgpu::BufferUsages;

use super::maps::{Slot, upload_mipped};
use super::plan::Side;
use super::readback::{Readback, wait};
use super::shot::{Shot, Timing};
use super::{Inputs, Renderer};
use crate::bake;
use crate::diagnostic::Result;
use crate::scenario::Scene;
use crate::texture::HeightFormat;

/// The quickest of so many frames is taken, since the first warms caches and any can be interrupted.
const FRAMES: u32 = 3;

impl Renderer {
    /// The time of each scene's picture pass. The scenes share a material. `None` if the adapter has no timer.
    pub fn time(&self, inputs: &Inputs<'_>, scenes: &[Scene]) -> Result<Option<Vec<Duration>>> {
        let gpu = &self.resources.gpu;
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let mut filterable = None;
        let mut times = Vec::new();
        for scene in scenes {
            let mut shot = Shot::load(&self.resources, inputs, scene, Side::Case)?;
            let main = &mut shot.draws[0];
            main.paint.features.hardware_filter = true;
            let height = filterable.get_or_insert_with(|| {
                upload_mipped(
                    gpu,
                    &bake::height_chain(&main.maps[&Slot::Height].finest(), HeightFormat::R16f),
                )
            });
            times.push(self.time_shot(&shot, scene.size, height)?);
        }
        Ok(Some(times))
    }

    fn time_shot(&self, shot: &Shot, size: [u32; 2], height: &wgpu::TextureView) -> Result<Duration> {
        let gpu = &self.resources.gpu;
        let count = 2 * FRAMES;
        let query_set = &gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count,
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let canvas = self.resources.canvas(size)?;
        for frame in 0..FRAMES {
            let timestamps = wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * frame),
                end_of_pass_write_index: Some(2 * frame + 1),
            };
            shot.draw(&self.resources, &mut encoder, &canvas, Some(Timing { height, timestamps }))?;
        }
        wait(gpu, gpu.queue.submit([encoder.finish()]))?;

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let resolved = gpu.buffer(8 * count as usize, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        encoder.resolve_query_set(query_set, 0..count, &resolved, 0);
        let readback = Readback::of_buffer(gpu, &mut encoder, &resolved);
        wait(gpu, gpu.queue.submit([encoder.finish()]))?;
        let ticks = readback.read::<[u64; 2]>()?.iter().map(|[start, end]| end.saturating_sub(*start)).min();
        Ok(Duration::from_nanos(
            (ticks.unwrap_or(0) as f64 * f64::from(gpu.queue.get_timestamp_period())) as u64,
        ))
    }
}

//! What passes draw into.

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::cache::Weigh;
use super::gpu::Gpu;

/// Colour, hits and facts, as `Painted` in `passes.wgsl` writes them.
pub const CANVAS_FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba16Float, TextureFormat::Rgba32Float, TextureFormat::Rgba32Uint];
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// The id of the object that casts each texel of a shadow map.
pub const OWNER_FORMAT: TextureFormat = TextureFormat::R8Uint;
/// The hits of a pixel that nothing covers.
pub const UNCOVERED: f32 = 1e30;

/// Colour attachments with a depth buffer.
pub struct Target<const N: usize> {
    pub size: [u32; 2],
    pub colors: [TextureView; N],
    pub depth: TextureView,
}

pub type Canvas = Target<3>;
pub type ShadowMap = Target<1>;

impl<const N: usize> Target<N> {
    pub fn new(gpu: &Gpu, size: [u32; 2], formats: [TextureFormat; N]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT;
        Self {
            size,
            colors: formats.map(|format| gpu.texture(size, 1, format, usage | TextureUsages::COPY_SRC)),
            depth: gpu.texture(size, 1, DEPTH_FORMAT, usage),
        }
    }

    /// Starts a pass that clears each colour attachment to its value in `clears`.
    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        clears: [[f32; 4]; N],
    ) -> wgpu::RenderPass<'a> {
        let attachments: [_; N] = std::array::from_fn(|index| {
            let [r, g, b, a] = clears[index].map(f64::from);
            let ops = wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                ..Default::default()
            };
            Some(wgpu::RenderPassColorAttachment {
                view: &self.colors[index],
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &attachments,
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), ..Default::default() }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

impl Canvas {
    pub fn hits(&self) -> &TextureView {
        &self.colors[1]
    }

    pub fn facts(&self) -> &TextureView {
        &self.colors[2]
    }
}

impl<const N: usize> Weigh for Target<N> {
    fn weight(&self) -> usize {
        let texel_bytes = self.colors.iter().filter_map(|view| view.texture().format().block_copy_size(None));
        (texel_bytes.sum::<u32>() as usize + 4) * self.size[0] as usize * self.size[1] as usize
    }
}

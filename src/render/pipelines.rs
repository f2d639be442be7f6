//! Compiled shaders, one for each combination of technique, features and draw state that is asked for.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wgpu::{BindingType, BufferBindingType, TextureSampleType};

use super::gpu::Gpu;
use super::maps::Slot;
use super::profile::Trace;
use super::shader;
use super::targets::{CANVAS_FORMATS, DEPTH_FORMAT, OWNER_FORMAT};
use crate::scenario::scene::Cull;

/// The `override` constants of `bindings.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    pub shadow_map: bool,
    pub self_shadow: bool,
    pub slopes: bool,
    pub rare_maps: bool,
    pub detail: bool,
    pub project_maps: bool,
    pub project_detail: bool,
    pub shifted_mips: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Opaque,
    /// Blends, and writes no depth.
    Translucent,
    Shadow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub pass: Pass,
    pub trace: Trace,
    pub features: Features,
    pub cull: Cull,
}

/// Makes each value once, however many threads ask for it.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

pub struct Pipelines {
    pub stage_layout: wgpu::BindGroupLayout,
    pub surface_layout: wgpu::BindGroupLayout,
    pub measure_layout: wgpu::BindGroupLayout,
    modules: Memo<Trace, wgpu::ShaderModule>,
    surfaces: Memo<PipelineKey, wgpu::RenderPipeline>,
    measure: OnceLock<wgpu::ComputePipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let uniform = buffer(BufferBindingType::Uniform);
        let [input, output] = [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }));
        let parameters = if gpu.avoids_uniforms { input } else { uniform };
        let floats = texture(TextureSampleType::Float { filterable: false });
        let words = texture(TextureSampleType::Uint);

        let layout = |visibility, types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let surface = [&[parameters, input, input][..], &[floats; Slot::COUNT]].concat();
        let measure = [parameters, output, output, output, floats, floats, words, floats, floats, words];
        Self {
            stage_layout: layout(wgpu::ShaderStages::VERTEX_FRAGMENT, &[parameters, floats, words]),
            surface_layout: layout(wgpu::ShaderStages::VERTEX_FRAGMENT, &surface),
            measure_layout: layout(wgpu::ShaderStages::COMPUTE, &measure),
            modules: Memo(Mutex::default()),
            surfaces: Memo(Mutex::default()),
            measure: OnceLock::new(),
        }
    }

    pub fn surface(&self, gpu: &Gpu, key: PipelineKey) -> wgpu::RenderPipeline {
        self.surfaces.get(key, || self.compile(gpu, key))
    }

    pub fn measure(&self, gpu: &Gpu) -> &wgpu::ComputePipeline {
        self.measure.get_or_init(|| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("measure"),
                layout: Some(&pipeline_layout(gpu, &[Some(&self.measure_layout)])),
                module: &module(gpu, shader::measure()),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    fn compile(
        &self,
        gpu: &Gpu,
        PipelineKey { pass, trace, features, cull }: PipelineKey,
    ) -> wgpu::RenderPipeline {
        let module = &self.modules.get(trace, || module(gpu, shader::surface(trace)));
        let constants = [
            ("SHADOW_MAP", features.shadow_map),
            ("SELF_SHADOW", features.self_shadow),
            ("SLOPES", features.slopes),
            ("RARE_MAPS", features.rare_maps),
            ("DETAIL", features.detail),
            ("PROJECT_MAPS", features.project_maps),
            ("PROJECT_DETAIL", features.project_detail),
            ("SHIFTED_MIPS", features.shifted_mips),
        ]
        .map(|(name, on)| (name, f64::from(u8::from(on))));
        let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let (entry_point, formats) = match pass {
            Pass::Shadow => ("cast_shadow", &[OWNER_FORMAT][..]),
            Pass::Opaque | Pass::Translucent => ("paint", &CANVAS_FORMATS[..]),
        };
        let mut targets: Vec<Option<wgpu::ColorTargetState>> =
            formats.iter().map(|&f| Some(f.into())).collect();
        if let (Pass::Translucent, Some(color)) = (pass, &mut targets[0]) {
            color.blend = Some(wgpu::BlendState::ALPHA_BLENDING);
        }
        let cull_mode = match cull {
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
            Cull::None => None,
        };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&pipeline_layout(gpu, &[Some(&self.stage_layout), Some(&self.surface_layout)])),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(pass != Pass::Translucent),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: options(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn module(gpu: &Gpu, source: String) -> wgpu::ShaderModule {
    let source = if gpu.avoids_uniforms { source.replace("var<uniform>", "var<storage>") } else { source };
    let source = wgpu::ShaderSource::Wgsl(source.into());
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

fn pipeline_layout(gpu: &Gpu, bind_group_layouts: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
    let descriptor = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
    gpu.device.create_pipeline_layout(&descriptor)
}

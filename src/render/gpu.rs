//! Choosing an adapter, and keeping track of its device's health.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::diagnostic::{Diagnostic, Result};

const DRIVER_HELP: &str = if cfg!(windows) {
    "install your GPU maker's driver; Windows 10 and later also bring a software Direct3D 12 adapter"
} else if cfg!(target_os = "macos") {
    "relievo needs Metal; in a virtual machine, turn on graphics acceleration"
} else {
    "install your GPU's Vulkan driver, or Mesa's software one (Debian, Ubuntu, Fedora: mesa-vulkan-drivers; Arch: vulkan-swrast)"
};

#[derive(Clone, Debug)]
pub struct AdapterInfo {
    pub name: String,
    pub backend: String,
    pub driver: String,
    pub hardware: bool,
}

impl AdapterInfo {
    fn of(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            name: info.name,
            backend: format!("{:?}", info.backend),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            hardware: info.device_type != wgpu::DeviceType::Cpu,
        }
    }

    fn label(&self) -> String {
        format!("{} on {}", self.name, self.backend)
    }
}

/// Every adapter, the preferred one first.
pub fn adapters() -> Vec<AdapterInfo> {
    ranked_adapters().iter().map(AdapterInfo::of).collect()
}

fn ranked_adapters() -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let descriptor = descriptor.with_env();
    let backends = descriptor.backends;
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

fn choose(wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let adapters = ranked_adapters();
    if adapters.is_empty() {
        return Err(Diagnostic::new("no GPU adapter was found").with_help(DRIVER_HELP));
    }
    let text = wanted.unwrap_or_default().to_lowercase();
    // Mesa's software Vulkan driver is called lavapipe, but reports itself as llvmpipe.
    let text = text.replace("lavapipe", "llvmpipe");
    let labels: Vec<_> = adapters.iter().map(|adapter| AdapterInfo::of(adapter).label()).collect();
    match labels.iter().position(|label| label.to_lowercase().contains(&text)) {
        Some(index) => Ok(adapters[index].clone()),
        None => Err(Diagnostic::new(format!("no adapter matches `{}`", wanted.unwrap_or_default()))
            .with_help(format!("give --adapter a part of one of these: {}", labels.join("; ")))),
    }
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub label: String,
    /// Lavapipe 22.3 compiles a shader for every draw, with the uniforms that steer its loops inlined, and
    /// never frees it. So software adapters read their parameters from storage buffers.
    pub avoids_uniforms: bool,
    lost: Arc<AtomicBool>,
    /// The first error since the last `check`. wgpu would panic on it otherwise.
    error: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        let adapter = choose(wanted)?;
        let info = AdapterInfo::of(&adapter);
        let (label, avoids_uniforms) = (info.label(), !info.hardware);
        let useful = wgpu::Features::TEXTURE_FORMAT_16BIT_NORM;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & useful,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Diagnostic::new(format!("cannot open {label}: {error}")).with_help(DRIVER_HELP)
        })?;
        let gpu = Self { device, queue, label, avoids_uniforms, lost: Arc::default(), error: Arc::default() };
        let (lost, first_error) = (gpu.lost.clone(), gpu.error.clone());
        gpu.device.set_device_lost_callback(move |_, _| lost.store(true, Ordering::Relaxed));
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            if let Ok(mut first) = first_error.lock() {
                first.get_or_insert_with(|| error.to_string());
            }
        }));
        Ok(gpu)
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Fails if the device is lost, or has refused anything since the last check.
    pub fn check(&self) -> Result<()> {
        if self.is_lost() {
            return Err(Diagnostic::new(format!("the GPU device was lost ({})", self.label))
                .with_help("run again; if it happens again, lower the scenario's size or steps"));
        }
        match self.error.lock().ok().and_then(|mut first| first.take()) {
            Some(error) => {
                let one_line = error.split_whitespace().collect::<Vec<_>>().join(" ");
                Err(Diagnostic::new(format!("the GPU refused the work: {one_line}")))
            }
            None => Ok(()),
        }
    }

    pub fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub fn buffer_of(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(contents.len(), usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub fn parameters(&self, values: &impl bytemuck::Pod) -> wgpu::Buffer {
        self.buffer_of(bytemuck::bytes_of(values), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE)
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        levels: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    }

    /// Binds `resources` to 0, 1, 2 and so on.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

//! The graphics adapter.

mod mirror;
mod pipelines;
mod renderer;

use std::sync::{Arc, OnceLock, mpsc};

pub(crate) use renderer::{Haze, Renderer};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::Error;

pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| Error::NoAdapter("none was found".into()))?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|cause| Error::NoAdapter(cause.to_string()))?;

        // Left to itself, wgpu panics.
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device
            .on_uncaptured_error(Arc::new(move |it: wgpu::Error| _ = on_error.set(it.to_string())));
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(cause));
        Ok(Self { adapter, device, queue, failure })
    }

    /// Gives the first failure that the adapter has reported.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::graphics(cause)))
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        let wanted = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&wanted)
    }

    /// Describes a plain 2D texture.
    pub fn image(
        [width, height]: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> wgpu::TextureDescriptor<'static> {
        wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }
    }

    /// Waits for an RGBA8 texture, and gives its pixels row by row.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Vec<[u8; 4]>, Error> {
        let row_bytes = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(row_bytes) * u64::from(texture.height());
        let buffer = &self.buffer(size, BufferUsages::MAP_READ);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.queue.submit([encoder.finish()]);
        self.check()?;

        let (done, outcome) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = done.send(result));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Error::graphics)?;
        outcome.recv().map_err(Error::graphics)?.map_err(Error::graphics)?;
        let bytes = buffer.get_mapped_range(..).map_err(Error::graphics)?;
        let rows = bytes.chunks(row_bytes as usize);
        Ok(rows
            .flat_map(|row| &row.as_chunks::<4>().0[..texture.width() as usize])
            .copied()
            .collect())
    }
}

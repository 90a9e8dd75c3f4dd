//! Copies on the GPU, kept up to date by their changes.

use bytemuck::{Pod, cast_slice};
use keel_draw::{
    Buffer,
    assets::{Atlas, AtlasChanges, Tile},
};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Gpu;

/// A storage buffer that grows.
pub(super) struct Mirror(pub wgpu::Buffer);

impl Mirror {
    /// A binding must hold at least one record of any kind.
    const LEAST_BYTES: u64 = 4096;

    pub fn new(gpu: &Gpu) -> Self {
        Self(gpu.buffer(Self::LEAST_BYTES, BufferUsages::STORAGE))
    }

    pub fn replace<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let bytes = size_of_val(items) as u64;
        if bytes > self.0.size() {
            let most = gpu.device.limits().max_storage_buffer_binding_size & !3;
            self.0 = gpu.buffer((2 * bytes).min(most).max(bytes), BufferUsages::STORAGE);
        }
        gpu.queue.write_buffer(&self.0, 0, cast_slice(items));
    }

    pub fn follow<T: Pod>(&mut self, gpu: &Gpu, source: &mut Buffer<T>) {
        if size_of_val(source.items()) as u64 > self.0.size() {
            source.take_changes(|_, _| {});
            self.replace(gpu, source.items());
        }
        source.take_changes(|index, items| {
            gpu.queue.write_buffer(&self.0, (index * size_of::<T>()) as u64, cast_slice(items));
        });
    }
}

/// Describes a texture that shaders read.
pub(super) fn sampled(size: [u32; 2]) -> wgpu::TextureDescriptor<'static> {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    Gpu::image(size, TextureFormat::Rgba8Unorm, usage)
}

pub(super) struct AtlasMirror {
    pub texture: wgpu::Texture,
    pub tiles: Mirror,
}

impl AtlasMirror {
    pub fn new(gpu: &Gpu, atlas: &Atlas) -> Self {
        let (side, mip_level_count) = (atlas.side(), Atlas::LEVELS as u32);
        let wanted = wgpu::TextureDescriptor { mip_level_count, ..sampled([side; 2]) };
        let mut new = Self { texture: gpu.device.create_texture(&wanted), tiles: Mirror::new(gpu) };
        new.write(gpu, atlas, &[Tile { x: 0, y: 0, side }]);
        new
    }

    pub fn follow(&mut self, gpu: &Gpu, atlas: &mut Atlas) {
        match atlas.take_changes() {
            AtlasChanges::All => *self = Self::new(gpu, atlas),
            AtlasChanges::Tiles(tiles) if tiles.is_empty() => {}
            AtlasChanges::Tiles(tiles) => self.write(gpu, atlas, &tiles),
        }
    }

    fn write(&mut self, gpu: &Gpu, atlas: &Atlas, tiles: &[Tile]) {
        self.tiles.replace(gpu, atlas.tiles());
        for (level, pixels) in (0..).zip(atlas.levels()) {
            let row = atlas.side() >> level;
            for tile in tiles {
                let [x, y, side] = [tile.x, tile.y, tile.side].map(|it| it >> level);
                let pixels = cast_slice(&pixels[(y * row + x) as usize..]);
                write_box(gpu, (&self.texture, level), [[x, y, 0], [side, side, 1]], pixels, row);
            }
        }
    }
}

/// Fills the box with this corner and size, from RGBA8 rows that are `row` pixels apart.
pub(super) fn write_box(
    gpu: &Gpu,
    (texture, mip_level): (&wgpu::Texture, u32),
    [[x, y, z], [width, height, depth_or_array_layers]]: [[u32; 3]; 2],
    pixels: &[u8],
    row: u32,
) {
    let origin = wgpu::Origin3d { x, y, z };
    let (bytes_per_row, rows_per_image) = (Some(4 * row), Some(height));
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
        pixels,
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image },
        wgpu::Extent3d { width, height, depth_or_array_layers },
    );
}

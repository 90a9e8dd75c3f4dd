//! Uploads what has changed, and draws a frame.

use std::{array, ops::Range};

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use keel_draw::{Camera, Draw, Frame, LightWindow};
use keel_model::Vec3;
use wgpu::{AddressMode, BindingResource, FilterMode, LoadOp, StoreOp, TextureUsages};

use super::{
    Gpu,
    mirror::{self, AtlasMirror, Mirror},
    pipelines::{DEPTH, Pipelines},
};
use crate::{overlay::Mark, view::View};

/// The circle at whose rim the world has faded into the sky.
#[derive(Clone, Copy)]
pub(crate) struct Haze {
    pub centre: Vec3,
    pub radius: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Globals {
    clip_from_relative: [[f32; 4]; 4],
    light: LightWindow,
    /// X and Z from the camera, then the radius.
    haze: [f32; 4],
}

/// Draws one [`View`], whose changes it takes.
pub(crate) struct Renderer {
    pipelines: Pipelines,
    samples: u32,
    globals: wgpu::Buffer,
    atlas: AtlasMirror,
    light: wgpu::Texture,
    smooth: wgpu::Sampler,
    /// Rects, quads, sections, placements, sorted faces and marks.
    records: [Mirror; 6],
    /// The depth, and the colour before it is resolved.
    targets: Option<(wgpu::Texture, Option<wgpu::Texture>)>,
    frame: Frame,
}

impl Renderer {
    pub fn new(gpu: &Gpu, view: &View, format: wgpu::TextureFormat, samples: u32) -> Self {
        let [width, height, depth] = view.lights.size();
        let mut light = mirror::sampled([width, height]);
        (light.dimension, light.size.depth_or_array_layers) = (wgpu::TextureDimension::D3, depth);
        let smooth = wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            address_mode_w: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        Self {
            pipelines: Pipelines::new(gpu, format, samples),
            samples,
            globals: gpu.buffer(size_of::<Globals>() as u64, wgpu::BufferUsages::UNIFORM),
            atlas: AtlasMirror::new(gpu, view.scene.assets().atlas()),
            light: gpu.device.create_texture(&light),
            smooth: gpu.device.create_sampler(&smooth),
            records: array::from_fn(|_| Mirror::new(gpu)),
            targets: None,
            frame: Frame::default(),
        }
    }

    /// Readies the frame that `camera` sees at a time in ticks.
    pub fn prepare(&mut self, gpu: &Gpu, view: &mut View, camera: &Camera, time: f64, haze: Haze) {
        view.fill(camera, time, &mut self.frame);
        let [rects, quads, sections, placements, sorted, _] = &mut self.records;
        let buffers = view.scene.buffers_mut();
        rects.follow(gpu, &mut buffers.rects);
        quads.follow(gpu, &mut buffers.quads);
        sections.follow(gpu, &mut buffers.sections);
        placements.replace(gpu, &self.frame.placements);
        sorted.replace(gpu, &self.frame.translucent);
        self.atlas.follow(gpu, view.scene.assets_mut().atlas_mut());
        view.lights.refresh(haze.centre, |corner, texels| {
            mirror::write_box(gpu, (&self.light, 0), [corner, [16; 3]], cast_slice(texels), 16);
        });
        let centre = haze.centre - camera.position;
        let globals = Globals {
            clip_from_relative: camera.clip_from_relative,
            light: view.lights.window(camera.position),
            haze: [centre.x, centre.z, haze.radius, 0.0].map(|it| it as f32),
        };
        gpu.queue.write_buffer(&self.globals, 0, bytes_of(&globals));
    }

    /// Draws the prepared frame, with `marks` over it.
    pub fn draw(&mut self, gpu: &Gpu, target: &wgpu::Texture, marks: &[Mark]) {
        let [.., mirror] = &mut self.records;
        mirror.replace(gpu, marks);
        let (bindings, output) = (self.bindings(gpu), whole(target));
        let (depth, unresolved) = self.targets(gpu, target);
        let store = if unresolved.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: unresolved.as_ref().unwrap_or(&output),
                depth_slice: None,
                resolve_target: unresolved.as_ref().map(|_| &output),
                ops: wgpu::Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations {
                    load: LoadOp::Clear(0.0),
                    store: StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &bindings, &[]);

        // A face is six vertices, and the instance is its placement.
        let Self { pipelines, frame, .. } = self;
        let mut batches = |pipeline, faces: fn(&Draw) -> &Range<u32>| {
            pass.set_pipeline(pipeline);
            for draw in frame.draws.iter().filter(|draw| !faces(draw).is_empty()) {
                let Range { start, end } = faces(draw);
                pass.draw(6 * start..6 * end, draw.placement..draw.placement + 1);
            }
        };
        batches(&pipelines.rects, |draw| &draw.rects);
        batches(&pipelines.opaque, |draw| &draw.opaque);
        batches(&pipelines.cutout, |draw| &draw.cutout);
        for (pipeline, faces) in [
            (&pipelines.sky, 1),
            (&pipelines.translucent, frame.translucent.len()),
            (&pipelines.overlay, marks.len()),
        ] {
            pass.set_pipeline(pipeline);
            pass.draw(0..6 * faces as u32, 0..1);
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }

    fn bindings(&self, gpu: &Gpu) -> wgpu::BindGroup {
        let (atlas, light) = (whole(&self.atlas.texture), whole(&self.light));
        let others = [
            self.globals.as_entire_binding(),
            BindingResource::TextureView(&atlas),
            BindingResource::TextureView(&light),
            BindingResource::Sampler(&self.smooth),
            self.atlas.tiles.0.as_entire_binding(),
        ];
        let all = others.into_iter().chain(self.records.iter().map(|it| it.0.as_entire_binding()));
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let (layout, entries) =
            (&self.pipelines.layout, &Vec::from_iter((0..).zip(all).map(entry)));
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    fn targets(
        &mut self,
        gpu: &Gpu,
        target: &wgpu::Texture,
    ) -> (wgpu::TextureView, Option<wgpu::TextureView>) {
        let (size, sample_count) = ([target.width(), target.height()], self.samples);
        let new = |format| {
            let plain = Gpu::image(size, format, TextureUsages::RENDER_ATTACHMENT);
            gpu.device.create_texture(&wgpu::TextureDescriptor { sample_count, ..plain })
        };
        self.targets.take_if(|(depth, _)| depth.size() != target.size());
        let (depth, colour) = (self.targets)
            .get_or_insert_with(|| (new(DEPTH), (sample_count > 1).then(|| new(target.format()))));
        (whole(depth), colour.as_ref().map(whole))
    }
}

fn whole(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

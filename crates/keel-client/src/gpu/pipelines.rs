//! The passes of a frame, which share one shader and one bind group.

use wgpu::{BindingType, BufferBindingType, CompareFunction, TextureViewDimension};

use super::Gpu;

pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SHADER: &str = concat!(include_str!("faces.wgsl"), include_str!("screen.wgsl"));

pub(super) struct Pipelines {
    pub layout: wgpu::BindGroupLayout,
    pub rects: wgpu::RenderPipeline,
    pub opaque: wgpu::RenderPipeline,
    pub cutout: wgpu::RenderPipeline,
    pub sky: wgpu::RenderPipeline,
    pub translucent: wgpu::RenderPipeline,
    pub overlay: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(Gpu { device, .. }: &Gpu, format: wgpu::TextureFormat, samples: u32) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = bind_group_layout(device);
        let shared = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipeline = |vertex, fragment, blends: bool, depth_compare| {
            let blend = blends.then_some(wgpu::BlendState::ALPHA_BLENDING);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&shared),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: (!blends).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(!blends),
                    depth_compare: Some(depth_compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        // Depth is 0 at infinity, and an overlay has the very depth of the face under it.
        let nearer = CompareFunction::GreaterEqual;
        Self {
            rects: pipeline("rect_corner", "opaque", false, nearer),
            opaque: pipeline("quad_corner", "opaque", false, nearer),
            cutout: pipeline("quad_corner", "cutout", false, nearer),
            sky: pipeline("sky_corner", "sky", false, nearer),
            translucent: pipeline("sorted_corner", "translucent", true, nearer),
            overlay: pipeline("mark_corner", "mark", true, CompareFunction::Always),
            layout,
        }
    }
}

/// In the order of the shader's bindings.
fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let texture = |view_dimension| BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension,
        multisampled: false,
    };
    let others = [
        buffer(BufferBindingType::Uniform),
        texture(TextureViewDimension::D2),
        texture(TextureViewDimension::D3),
        BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
    ];
    let types =
        others.into_iter().chain([buffer(BufferBindingType::Storage { read_only: true }); 7]);
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter((0..).zip(types).map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

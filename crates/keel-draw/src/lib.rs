//! Turns terrain and carriers into plain buffers and draw lists, for any renderer to upload.
//!
//! A [`Scene`] holds what a client sees. Edits give [`MeshJob`]s, which run on any thread; their
//! [`Mesh`]es go into three [`Buffers`]. Each [`Frame`] then only says where those are drawn, so
//! motion rebuilds nothing. Light is a [`WorldLight`] that a shader samples.
//!
//! Knows nothing of GPUs, windows, threads or clocks.
//!
//! ```
//! use keel_draw::assets::Assets;
//! use keel_draw::model::{Pose, Uuid, Vec3};
//! use keel_draw::voxel::{BlockPos, Shape, StateId};
//! use keel_draw::{Block, Camera, Frame, Scene};
//!
//! let blocks = |_: StateId| Some(("minecraft:oak_planks".to_owned(), Shape::CUBE.clone()));
//! let raft = (0..3).map(|x| Block::new(BlockPos::new(x, 0, 0), StateId(1)));
//! let mut scene = Scene::new(Assets::default());
//! scene.insert(Uuid::from_u128(7), 0, Pose::IDENTITY, raft, &blocks);
//! scene.mesh_now();
//!
//! let camera = Camera::new(Vec3::new(1.0, 2.0, 8.0), 0.0, 0.0, 1.2, 16.0 / 9.0);
//! let mut frame = Frame::default();
//! scene.draw(&camera, 0.0, &blocks, &mut frame);
//! assert_eq!(frame.draws[0].rects.len(), 6);
//! ```

mod batch;
mod buffer;
mod camera;
mod cells;
mod commands;
mod data;
mod frame;
mod light;
mod looks;
mod mesh;
mod renderer;
mod scene;
mod track;

pub use batch::Buffers;
pub use buffer::Buffer;
pub use camera::Camera;
pub use commands::{DrawCommand, DrawContext, DrawError, Paint};
pub use data::{Placement, Quad, Rect, SectionData, Sorted, directional_shade};
pub use frame::{Draw, Frame};
pub use keel_assets as assets;
pub use keel_model as model;
pub use keel_tracking as tracking;
pub use keel_voxel as voxel;
pub use light::{Light, LightTexel, LightWindow, WorldLight};
pub use looks::Blocks;
pub use mesh::{Mesh, MeshJob};
pub use renderer::{BlockEntity, ContextId, Redraw, Renderer};
pub use scene::{Block, Body, Counts, Scene};
pub use track::PoseTrack;

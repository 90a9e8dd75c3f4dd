//! Shows Keel's sandbox with wgpu: in a window to [`play`] in, or as a [`photograph`].
//!
//! `keel-draw` decides what is drawn, and the sandbox's client what the player may do. A
//! [`Session`] joins them to a keyboard and a mouse, and needs no window or GPU.

mod error;
mod gallery;
mod gpu;
mod overlay;
mod picture;
mod scenery;
mod session;
mod view;
mod window;

pub use error::Error;
pub use gallery::gallery;
pub use keel_draw::assets;
pub use picture::{Picture, Shot, photograph};
pub use scenery::Scenery;
pub use session::{Input, Log, Session, Settings, Teleport};
pub use window::play;
pub use winit::{event::MouseButton, keyboard::KeyCode};

//! All that a Keel mod links. One source builds as a native mod and as a wasm component, and
//! behaves alike in both. No engine type crosses the boundary.
//!
//! A mod [registers](Registrar) its blocks and *Parts*, which are its callbacks. It works through
//! weak handles: [`LevelRef`], [`StructureRef`], [`StructureCellRef`], [`BlockRef`] and
//! [`EntityRef`].
//!
//! ```
//! use keel_mod_api::prelude::*;
//!
//! keel_mod_api::export_mod!("rocket", register);
//!
//! fn register(registrar: &mut Registrar) -> Result<()> {
//!     registrar.block("engine").motion(Engine);
//!     Ok(())
//! }
//!
//! struct Engine;
//!
//! impl StructureMotionPart for Engine {
//!     fn step(&mut self, host: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>> {
//!         let is_low = cell.structure.motion(host)?.pose.translation.y < 200.0;
//!         Ok(is_low.then_some(Step::by(Vec3::new(0.0, 0.25, 0.0))))
//!     }
//! }
//! ```
//!
//! A callback's writes stand together or not at all. If it gives an error they are rolled back. If
//! it panics, traps or runs out of fuel or memory, they are rolled back, that callback is not
//! called again until a restart, and all the mod's Parts are registered anew. So keep what must
//! last in [`Attachments`].
//!
//! Reads take any [`Host`], and writes take a [`ServerHost`]. A client cannot write:
//!
//! ```compile_fail,E0308
//! # use keel_mod_api::prelude::*;
//! fn cheat(host: &mut ClientHost, ship: StructureRef) -> Result<()> {
//!     ship.disassemble(host)
//! }
//! ```

mod attachments;
mod dispatch;
pub mod draw;
mod goods;
#[cfg(target_family = "wasm")]
mod guest;
mod handles;
mod hosts;
mod maths;
mod packed;
mod parts;
pub mod rails;
mod refusal;
mod registrar;
pub mod terrain;
#[doc(hidden)]
pub mod wire;

pub use attachments::{Attachments, Stored};
pub use goods::{Energy, Items, Tank};
pub use hosts::{ClientHost, Host, InsideView, ServerHost};
pub use packed::{Cells, InsideShape};
pub use parts::{
    BridgePart, ClientPart, CommandPart, DrawPart, InsidePart, LifecyclePart, ReviewPart,
    StructureCellPart, StructureMotionPart,
};
pub use refusal::Result;
pub use registrar::{AttachmentBuilder, BlockBuilder, Mod, Registrar};
pub use wire::{
    manifest::{CellSupport, CubeTurn, InsideSupport, Offer, ShapeCapability, Side, Turned},
    moments::*,
    shape_reads::*,
    values::*,
};

/// Everything but the [`terrain`] types, for a glob import.
pub mod prelude {
    pub use crate::{draw::*, rails::*, *};
}

/// Makes this crate a mod. The name is the namespace of its blocks and attachments, and `register`
/// is a `fn(&mut Registrar) -> Result<()>`.
///
/// It defines `pub const MOD: Mod`, which a game that links the crate loads. Built for
/// `wasm32-unknown-unknown` as a `cdylib`, the crate is a wasm mod.
#[macro_export]
macro_rules! export_mod {
    ($name:literal, $register:expr) => {
        /// This mod, for a game that links it.
        pub const MOD: $crate::Mod = $crate::Mod { name: $name, register: $register };

        #[cfg(target_family = "wasm")]
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        static KEEL_MOD: $crate::Mod = MOD;
    };
}

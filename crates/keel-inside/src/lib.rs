//! Which blocks and fluids an actor was inside during one tick, and in which order: Java Edition's
//! inside-block sweep, for the world and for carriers that move and turn.
//!
//! Knows nothing of what a block does to an actor, of chunks, or of how a carrier is stored.
//!
//! | To | Use |
//! |---|---|
//! | List a tick's contacts | [`Sweep::begin`], then [`Tick::world`] and [`Tick::carrier`] |
//! | Act on each contact before the next cell is read | [`Tick::candidates`] |
//! | Give blocks their shapes | [`Shapes`] and [`Providers`] |
//! | Order effects | [`Collector`] |
//! | List only the cells that a path offers | [`traverse`] |
//!
//! ```
//! use keel_inside::{Actor, Block, BlockView, Body, Movement, NoProviders, Shapes, Sweep};
//! use keel_voxel::{BlockPos, StateId, Unavailable};
//!
//! struct OneCobweb;
//!
//! impl BlockView for OneCobweb {
//!     fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
//!         Ok((pos == BlockPos::new(3, 64, 0)).then_some(Block::dry(StateId(7))))
//!     }
//!
//!     fn revision(&self) -> u64 {
//!         0
//!     }
//! }
//!
//! let (mut sweep, mut shapes) = (Sweep::new(), Shapes::default());
//! let arrow = Actor::new(1, Body::new(0.5, 0.5)?);
//! let flight = [Movement::straight([0.5, 64.2, 0.5], [6.5, 64.2, 0.5])?];
//! let mut tick = sweep.begin(&arrow, &flight);
//! tick.world(&OneCobweb, &mut shapes, &mut NoProviders)?;
//! let [contact] = tick.contacts() else { panic!() };
//! assert_eq!((contact.block, contact.step), (Some(StateId(7)), 3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actor;
mod candidates;
mod cells;
mod collector;
mod contact;
mod diagnostic;
mod dispatch;
mod frame;
mod geometry;
mod movement;
mod provider;
mod segment;
mod shapes;
mod sweep;
mod traversal;
mod turned;
mod vanilla;
mod view;
mod visited;
mod walk;

pub use actor::{Actor, Body};
pub use candidates::{Candidate, Candidates, Decision, Stale};
pub use collector::{Collector, Effect, Queued, Touch};
pub use contact::{Contact, Space};
pub use diagnostic::{Diagnostic, InvalidShape, Problem};
pub use dispatch::{Budget, Usage};
pub use frame::{Frame, Placement};
pub use geometry::{Aabb, InputError, LocalBox, MAX_COORDINATE};
pub use movement::{Movement, MovementLog};
pub use provider::{
    Capability, Fault, HostSide, InsideShape, NoProviders, ProviderId, Providers, Query,
    ReadRefused, Reader,
};
pub use segment::Segment;
pub use shapes::{RegisterError, Shapes};
pub use sweep::{Sweep, Tick};
pub use traversal::{Offer, traverse};
pub use vanilla::DefaultShape;
pub use view::{Block, BlockView, Fluid};

//! The one manager of a game's moving block structures.
//!
//! The game implements [`Host`], opens a [`Server`] on a [`Store`](store::Store), and calls
//! [`Server::tick`] once per tick. Knows nothing of any particular block, file or network, and
//! starts no thread.
//!
//! | To | Call |
//! |---|---|
//! | Lift blocks out of the world, and put them back | [`Server::assemble`], [`Server::disassemble`] |
//! | Move a carrier | [`Server::drive`], [`Server::transfer`] |
//! | Move the game's own actors, on deck or off | [`Server::move_actors`], [`Server::seat`], [`Server::rejoin`] |
//! | Find the cell that is aimed at | [`Server::cast_ray`], [`Server::cells_within`], [`Server::validate`] |
//! | Change its cells | [`Server::place`], [`Server::mine`], [`Server::use_cell`] |
//! | End it as items | [`Server::dismantle`], [`Server::destroy`] |
//! | Reach what blocks hold | [`Server::move_items`], [`Server::view`], [`Server::edit`] |
//! | Lay track, and run carts on it | [`Server::lay_rail`], [`Server::add_cart`], [`Server::order_cart`], [`Server::board_cart`], [`Server::cart`] |
//! | Put a carrier on carts | [`Server::mount`], [`Server::unmount`], [`Server::carriage`] |
//! | Let a remote player move, and check its moves and hits | [`Server::pilot`], [`Server::replay`], [`Server::validate_seen`] |
//! | Learn what to tell clients | [`Server::keep_changes`], [`Server::take_changes`] |
//! | Make several changes as one | [`Server::transaction`] |
//!
//! `docs/integrating.md` goes through the smallest host, and `keel-sandbox` is a whole one.

mod access;
mod actor;
mod aim;
mod assembly;
mod attachments;
mod berths;
mod bounds;
mod breaking;
mod carriage;
mod config;
mod content;
mod convoy;
mod course;
mod disassembly;
mod docking;
mod feed;
mod fleet;
mod handle;
mod host;
mod inside_blocks;
mod lanes;
mod lives;
mod loading;
mod logistics;
mod motion;
mod navigation;
mod pilot;
mod placing;
mod query;
mod railway;
mod refusal;
mod replay;
mod report;
mod review;
mod riders;
mod saving;
mod selection;
mod server;
mod solver;
mod survey;
mod tending;
mod tick;
mod transaction;
mod transfer;
mod vessel;
mod walking;
mod world;
mod world_level;

pub use access::Target;
pub use actor::{Actor, Berth, Hold};
pub use aim::{Aim, CellHit};
pub use assembly::Assembly;
pub use attachments::Bearer;
pub use bounds::Bounds;
pub use breaking::Spoils;
pub use carriage::{Carriage, CarriageError};
pub use config::Config;
pub use content::{BlockTraits, Content};
pub use course::{Controls, Course, Feel, Misstep, Path, Sighting, Stage};
pub use docking::docking_step;
pub use feed::{Change, Changes};
pub use handle::{BlockId, CarrierId, CellId};
pub use host::{Action, Caller, Host, Proposal, Verdict};
pub use keel_adapters as adapters;
pub use keel_contact as contact;
pub use keel_inside as inside;
pub use keel_model as model;
pub use keel_rails as rails;
pub use keel_residency as residency;
pub use keel_store as store;
pub use keel_voxel as voxel;
pub use lives::Life;
pub use logistics::Endpoint;
pub use pilot::{Claim, Dispute, Footing, Pilot, PoseHistory, Ruling};
pub use railway::{BlockEdits, Cart, CartOrder, NewCart, RailContent};
pub use rayon;
pub use refusal::Refusal;
pub use report::{Cost, Counters, End, Motion, TickReport};
pub use saving::SaveError;
pub use selection::Selection;
pub use server::{Server, Status};
pub use tending::Tended;
pub use transaction::Savepoint;
pub use walking::{ActorMove, Intent, Outcome};
pub use world::{BlockData, World, WorldBlock};
pub use world_level::WorldLevel;

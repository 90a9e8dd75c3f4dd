//! Multiplayer: one simulation, with clients in the same process or over TCP.
//!
//! | Type | Job |
//! |---|---|
//! | [`Hub`] | The server's half of the protocol, around a [`Sandbox`](crate::Sandbox). No sockets or clocks. |
//! | [`Client`] | A player's half: a copy of the world nearby, prediction and [`Request`]s. No sockets or clocks. |
//! | [`Service`], [`Connection`] | Carry their messages, in each [`Mode`] |
//! | [`Rig`] | Joins them in memory and in virtual time, for tests |
//!
//! ```
//! use std::sync::Arc;
//! use keel_sandbox::net::{Client, ClientOptions, Connection, Controls, Hub, HubOptions, Mode, Secret, Service};
//! use keel_sandbox::{Flat, Options, Sandbox};
//!
//! let disk = Arc::new(keel_store::SimulatedDisk::new(1));
//! let sandbox = Sandbox::open(disk, Options::with_terrain(Flat { surface: 64 }))?;
//! let hub = Hub::new(sandbox, HubOptions::default())?;
//! let (mut service, _) = Service::start(hub, Mode::Dedicated("127.0.0.1:0".parse()?))?;
//!
//! let mut connection = Connection::open(service.address().unwrap())?;
//! let mut client = Client::new(ClientOptions::new("Ada", Secret::random()?))?;
//! while !client.is_ready() {
//!     client.exchange(&mut connection, Controls::default())?;
//!     service.tick().report?;
//! }
//! assert_eq!(client.course().unwrap().actor.walker.feet.y, 64.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cart;
mod client;
mod connection;
mod error;
mod figure;
mod hub;
mod options;
mod request;
mod rig;
mod secret;
mod service;
pub mod wire;

pub use cart::{CartSeat, SeenCart};
pub use client::{Client, Event};
pub use connection::Connection;
pub use error::NetError;
pub use figure::{Figure, Look, Stance};
pub use hub::{Hub, Member, Round, Trust};
pub use keel_server::Controls;
pub use keel_tracking::{self as tracking, ClientId};
pub use options::{ClientOptions, HubOptions};
pub use request::{Answer, CartDeed, Helm, Reply, Request, RequestId, Spot};
pub use rig::{Rig, Seat};
pub use secret::Secret;
pub use service::{DEFAULT_ADDRESS, Mode, Running, Service, TICK};

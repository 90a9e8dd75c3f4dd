//! What a player can ask for.

use keel_model::{Uuid, Vec3};
use keel_server::{CarrierId, CellHit, Selection, rails::Control};
use keel_voxel::{BlockPos, Direction, Key};
use serde::{Deserialize, Serialize};

use super::wire::spelled;

/// Something that a player asks of the server. Each gets one [`Answer`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Request {
    /// Works a door or a lever, or opens a menu.
    Use(Spot),
    /// Breaks a block, whose items drop.
    Mine(Spot),
    /// Puts a block against a face, at the cost of its item. The state is named as in a command,
    /// such as `oak_stairs[facing=east]`, and is in the axes of the grid that it joins. A rail on
    /// the terrain takes its shape from its neighbours and from the way that the player faces.
    Place(Spot, String),
    /// Sits on a carried cell, until the player jumps.
    Sit(Spot),
    /// Moves up to `most` items from a `slot` of the open menu to the player.
    Take { slot: u16, most: u32 },
    /// Moves up to `most` items like those in the player's `slot` into the open menu.
    Put { slot: u16, most: u32 },
    /// Closes the menu. So does walking away.
    CloseMenu,
    /// Gives the player so many of an item.
    Give(#[serde(with = "spelled")] Key, u32),
    /// Makes a carrier, which the player owns. See [`Assembly`](keel_server::Assembly).
    Assemble {
        #[serde(with = "spelled")]
        selection: Selection,
        #[serde(with = "spelled")]
        origin: Option<BlockPos>,
        #[serde(with = "spelled")]
        pivot: Option<Vec3>,
    },
    /// Holds a carrier's helm, in place of any other, until it is released or the player leaves.
    Steer(#[serde(with = "spelled")] CarrierId, Helm),
    /// Lets go of the helm, which stops the carrier.
    ReleaseHelm,
    /// Takes the helm, and steers to the nearest grid pose. The answer comes once the carrier is
    /// there, or is stopped.
    Dock(#[serde(with = "spelled")] CarrierId),
    /// Puts a docked carrier's blocks back in the world.
    Disassemble(#[serde(with = "spelled")] CarrierId),
    /// Turns a carrier into drops.
    Destroy(#[serde(with = "spelled")] CarrierId),
    /// Puts a cart of this type on a rail, facing as the player does, at the cost of its item.
    PlaceCart(Spot, #[serde(with = "spelled")] Key),
    /// Acts on a cart that is within reach and in sight when the request arrives.
    Cart(#[serde(with = "spelled")] Uuid, CartDeed),
    /// Gets out of the cart, if the player is in one.
    Dismount,
    /// Makes a carrier within reach a carriage, on the one or two carts that are under it.
    Mount(#[serde(with = "spelled")] CarrierId),
    /// Takes a carriage within reach off its bogies.
    Unmount(#[serde(with = "spelled")] CarrierId),
    /// Sets the control of a carriage within reach, which stays so even if the player leaves. A
    /// still train is driven the way that the player faces.
    Drive(#[serde(with = "spelled")] CarrierId, #[serde(with = "spelled")] Control),
}

/// What a player does to a cart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CartDeed {
    /// Rides it, stokes it with one coal, or opens its menu, as suits its type. A rider drives and
    /// brakes with [`Controls::forward`](super::Controls::forward).
    Use,
    /// Opens its menu, even if it has a seat or burns fuel.
    Open,
    /// Shoves it the way that the player faces.
    Push,
    /// Parts it from whichever cart that it is coupled to is nearer to the player.
    Uncouple,
    /// Breaks it. Its item and its cargo drop.
    Break,
}

/// A place on a block, as [`Client::aim`](super::Client::aim) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spot {
    /// On the terrain: the block, the point in the world, and the face.
    Block(
        #[serde(with = "spelled")] BlockPos,
        #[serde(with = "spelled")] Vec3,
        #[serde(with = "spelled")] Direction,
    ),
    /// On a carrier.
    Cell(#[serde(with = "spelled")] CellHit),
}

/// How a carrier is to move in every tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Helm {
    /// In blocks.
    #[serde(with = "spelled")]
    pub velocity: Vec3,
    /// Whether `velocity` is in the world's axes. If not, it turns with the carrier.
    pub in_world_axes: bool,
    /// About +Y, so positive is to the left.
    pub turn_degrees: f64,
}

/// Pairs a request with its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// What was done, or why not, in words for the player. A refusal changes nothing.
pub type Answer = Result<Reply, String>;

/// What a request has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// What was asked.
    Done,
    /// It moved so many items.
    Moved(u32),
    /// It made this carrier.
    Assembled(#[serde(with = "spelled")] CarrierId),
    /// It made this cart.
    Cart(#[serde(with = "spelled")] Uuid),
}

impl Request {
    /// An [`Assemble`](Self::Assemble) with the default origin and pivot.
    pub fn assemble(selection: Selection) -> Self {
        Self::Assemble { selection, origin: None, pivot: None }
    }
}

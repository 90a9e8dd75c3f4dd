use std::sync::Arc;

use keel_adapters::Stack;
use keel_model::{Cell, Uuid, Vec3};
use keel_rails::{Approach, Event, Side};
use keel_residency::Tickets;
use keel_store::{Holder, Image};
use keel_voxel::{BlockPos, Key};

use crate::{Actor, BlockEdits, CarrierId, Cart, CellId, Content, Refusal, Server, World};

/// The game, as the [`Server`] sees it. It is lent for each call.
pub trait Host: Tickets {
    /// Its blocks and items. States may be added between calls, but never renumbered.
    fn content(&self) -> Arc<dyn Content>;

    /// A dimension, if it exists and is not parked.
    fn world(&self, dimension: &Key) -> Option<&dyn World>;

    /// The same dimension, to write to.
    fn world_mut(&mut self, dimension: &Key) -> Option<&mut dyn World>;

    /// Whether a caller may do this to a carrier. Blocks of the world are guarded by
    /// [`World::may_edit`]. By default only the game itself may do anything.
    fn permits(&self, caller: Caller, _action: Action, _carrier: CarrierId) -> bool {
        caller == Caller::Game
    }

    /// A UUID for a new carrier.
    fn new_uuid(&mut self) -> Uuid;

    /// All that the host saves of one of its holders, as it is now. It must keep a holder in
    /// memory until the store calls it settled: `None` refuses the commit.
    fn image(&mut self, holder: &Holder) -> Option<Image>;

    /// The slots of a player or entity, if it is loaded and has any.
    fn inventory(&self, _holder: &Holder) -> Option<Vec<Option<Stack>>> {
        None
    }

    /// Replaces the slots that [`inventory`](Self::inventory) gave. It may be undone, by another
    /// call. If the slots stay as they were, as they do by default, the request is refused.
    fn set_inventory(&mut self, _holder: &Holder, _slots: Vec<Option<Stack>>) {}

    /// Spawns items in a ticking chunk, after a root commit, and names the holder that saves them.
    /// They come from [`Content::drops`] and from carts, so without those this is never called.
    fn drop_items(&mut self, dimension: &Key, at: Vec3, stacks: Vec<Stack>) -> Holder;

    /// These blocks were replaced by a root commit, and all are now in their final state: stop and
    /// start their tickers, then run neighbour updates.
    fn blocks_changed(&mut self, _dimension: &Key, _positions: &[BlockPos]) {}

    /// The payloads of these blocks were changed by a root commit: wake what waits on them.
    fn contents_changed(&mut self, _dimension: &Key, _positions: &[BlockPos]) {}

    /// Moves a rider along with its carrier's transfer, perhaps to another dimension, and takes its
    /// new place. It may be undone, by another call.
    fn transfer_actor(&mut self, _actor: &Actor, _from: &Key, _to: &Key) {}

    /// Whether [`review`](Self::review) is to be called. It costs a second preflight.
    fn reviews(&self) -> bool {
        false
    }

    /// Sees a change that has passed its preflight, and may veto it. What this does through
    /// `server` is undone if the change is refused. Whatever it does, the preflight is run again,
    /// and the change is refused if it would now be another.
    fn review(&mut self, _server: &mut Server, _caller: Caller, _change: Proposal) -> Verdict {
        Verdict::Approve
    }

    /// Hands over what has happened to blocks since the last call, so that the track can follow.
    /// A chunk with such an edit must stay in memory until then. A host without rails has none.
    fn take_block_edits(&mut self) -> Vec<BlockEdits> {
        Vec::new()
    }

    /// Whether a caller may do this to a cart. By default only the game itself may do anything.
    fn permits_cart(&self, caller: Caller, _action: Action, _cart: &Cart) -> bool {
        caller == Caller::Game
    }

    /// The side by which a train leaves a custom rail, loaded or not, as
    /// [`RailHook`](keel_rails::RailHook) describes. `None` is the way of standard rail.
    fn next_direction(&mut self, _dimension: &Key, _approach: &Approach) -> Option<Side> {
        None
    }

    /// Handles something that has happened to a cart, once, near the end of a tick. One for a
    /// block, such as entering or leaving a rail, waits in order until that block's chunk ticks.
    /// The cart may be far away by then, or gone.
    fn cart_event(&mut self, _server: &mut Server, _dimension: &Key, _event: &Event) {}
}

/// Who asks for a change. Keel only hands it back to the host, which decides what each may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Caller {
    /// The game itself, or its operator.
    Game,
    /// A player or another entity.
    Actor(Uuid),
}

/// What a caller may be allowed to do to a carrier or a cart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Move it, or send it elsewhere; ride or couple a cart.
    Steer,
    /// Put its blocks back in the world.
    Disassemble,
    /// Turn it into items, stored or dropped.
    Destroy,
    /// Place or mine a cell.
    Build,
    /// Use a cell, or reach what it holds.
    Use,
}

/// A change that is about to be made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Proposal<'a> {
    /// The `blocks` of `dimension`, in position order, are to become a carrier.
    Assemble { dimension: &'a Key, blocks: &'a [BlockPos] },
    /// The cells of `carrier` are to fill `blocks`.
    Disassemble { carrier: CarrierId, blocks: &'a [BlockPos] },
    /// The carrier is to become items in storage.
    Dismantle(CarrierId),
    /// The carrier is to become drops.
    Destroy(CarrierId),
    /// `cell` is to be put at `pos` in `carrier`.
    Place { carrier: CarrierId, pos: BlockPos, cell: &'a Cell },
    /// The cell is to be broken.
    Mine(CellId),
}

/// The answer of [`Host::review`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Go on.
    Approve,
    /// Refuse, for this reason.
    Veto(String),
}

pub(crate) fn world<'a>(host: &'a dyn Host, dimension: &Key) -> Result<&'a dyn World, Refusal> {
    host.world(dimension).ok_or_else(|| Refusal::NoDimension(dimension.clone()))
}

pub(crate) fn world_mut<'a>(
    host: &'a mut dyn Host,
    dimension: &Key,
) -> Result<&'a mut dyn World, Refusal> {
    host.world_mut(dimension).ok_or_else(|| Refusal::NoDimension(dimension.clone()))
}

//! Steps on the arena's track.

use keel_adapters::Stack;
use keel_model::Uuid;
use keel_sandbox::{Error, Sandbox};
use keel_server::{
    Caller, CartOrder, Endpoint, NewCart, Refusal, Spoils,
    rails::{Rail, RailKind, Side},
};
use keel_voxel::BlockPos;

use crate::{
    Spot,
    action::effective,
    arena::{DEPOT, RAILS, TRACK, key},
};

const GAME: Caller = Caller::Game;

/// A step with carts or track. A number that picks a cart or a rail counts round them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum RailAction {
    /// Puts a cart of this `kind` on a `rail`, and takes its item from the depot.
    Place { kind: &'static str, rail: usize },
    /// Breaks a cart, into the depot or else onto the ground.
    Break { cart: usize, is_stored: bool },
    /// Gives a cart this speed.
    Shove(usize, f64),
    /// Takes a rail up into the depot, or lays it again from there.
    Toggle(usize),
}

impl RailAction {
    pub(crate) fn apply(self, sandbox: &mut Sandbox) -> Result<(), Error> {
        let (dimension, depot) = (TRACK.key(), [Spot::Block(DEPOT).endpoint(sandbox)?]);
        match self {
            Self::Place { kind, rail } => {
                let new = NewCart::new(dimension, position(rail), key(kind), Side::East);
                let new = NewCart { paid_from: depot.into_iter().next(), ..new };
                sandbox.server.add_cart(&mut sandbox.game, GAME, &new)?;
            }
            Self::Break { cart: number, is_stored } => {
                let spoils = if is_stored { Spoils::Store(&depot) } else { Spoils::Drop };
                let id = cart(sandbox, number)?;
                sandbox.server.break_cart(&mut sandbox.game, GAME, id, spoils)?;
            }
            Self::Shove(number, speed) => {
                let id = cart(sandbox, number)?;
                sandbox.server.order_cart(&mut sandbox.game, GAME, id, CartOrder::Speed(speed))?;
            }
            Self::Toggle(rail) => return toggle(sandbox, position(rail), &depot),
        }
        Ok(())
    }
}

fn toggle(sandbox: &mut Sandbox, pos: BlockPos, depot: &[Endpoint; 1]) -> Result<(), Error> {
    let (Sandbox { server, game, .. }, dimension) = (sandbox, &TRACK.key());
    if game.block(dimension, pos)?.is_some() {
        return Ok(server.remove_rail(game, GAME, dimension, pos, Spoils::Store(depot))?);
    }
    let price = Stack::new(key("minecraft:rail"), 1);
    effective(server.transaction(game, |server, host| {
        let is_paid = server.extract_items(host, GAME, &depot[0], &price)? == 1;
        if is_paid {
            server.lay_rail(host, GAME, dimension, pos, RailKind::Standard, Side::East)?;
        }
        Ok(is_paid)
    })?)
}

pub(crate) fn cart(sandbox: &Sandbox, number: usize) -> Result<Uuid, Refusal> {
    sandbox.server.carts().into_iter().cycle().nth(number).ok_or(Refusal::NoRoom)
}

fn position(rail: usize) -> BlockPos {
    TRACK.moved((rail % RAILS) as i32, 0, 0).pos
}

/// What the track graph has at each rail.
pub(crate) fn graph(sandbox: &Sandbox) -> Vec<Option<Rail>> {
    let rails = sandbox.server.rails(&TRACK.key());
    (0..RAILS).map(|rail| rails?.rail(position(rail)).cloned()).collect()
}

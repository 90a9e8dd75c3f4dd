//! Mining, placing and assembling, and what comes of each request.

use keel_builds::BlockTable;
use keel_model::Vec3;
use keel_sandbox::net::{Answer, Reply, Request, Spot};
use keel_server::CarrierId;
use keel_voxel::{BlockPos, Direction, Key, Registry, StateId};

use super::{
    Session,
    carts::{TRACK_PALETTE, fitted},
};

#[rustfmt::skip]
const PALETTE: [&str; 9] = [
    "oak_planks", "spruce_planks", "oak_log", "oak_stairs", "oak_slab", "white_wool", "glass",
    "lantern", "chest",
];

/// Why a request was made.
pub(super) enum Wish {
    /// It completes "Cannot …".
    To(&'static str),
    Assemble,
    Steer,
    Dock(CarrierId),
    Disassemble,
    Mount,
    Unmount,
    /// The next request explains any refusal.
    Supply,
}

pub(super) struct Hand {
    pub palette: [StateId; 9],
    /// The palette that is not in use.
    pub spare: [StateId; 9],
    pub slot: usize,
    /// The type of cart that is held in place of a block.
    pub cart: Option<Key>,
    /// Up to two.
    pub corners: Vec<BlockPos>,
}

impl Hand {
    pub fn new(table: &BlockTable, corners: Option<[BlockPos; 2]>) -> Self {
        let mut table = table.clone();
        let mut state = |name| table.intern(name).expect("the names are well formed");
        let [palette, spare] = [PALETTE, TRACK_PALETTE].map(|names| names.map(&mut state));
        Self {
            palette,
            spare,
            slot: 0,
            cart: None,
            corners: corners.into_iter().flatten().collect(),
        }
    }
}

/// The nearest of the four level directions.
pub(super) fn level_side(way: Vec3) -> Direction {
    match way.x.abs() > way.z.abs() {
        true if way.x > 0.0 => Direction::East,
        true => Direction::West,
        false if way.z > 0.0 => Direction::South,
        false => Direction::North,
    }
}

impl Session {
    pub(super) fn ask(&mut self, request: Request, wish: Wish) {
        match self.client.request(request) {
            Ok(id) => _ = self.wishes.insert(id, wish),
            Err(cause) => self.hear(wish, Err(cause.to_string())),
        }
    }

    pub(super) fn hear(&mut self, wish: Wish, answer: Answer) {
        let cause = match (&wish, answer) {
            (_, Err(cause)) => cause,
            (Wish::Assemble, Ok(_)) => {
                self.hand.corners.clear();
                return self.hud.say("Assembled. H takes the helm.");
            }
            (&Wish::Dock(ship), _) => {
                return self.ask(Request::Disassemble(ship), Wish::Disassemble);
            }
            (Wish::Disassemble, _) => return self.hud.say("The ship is blocks again."),
            (Wish::Mount, _) => return self.hud.say("It is a carriage. H takes the controls."),
            (Wish::Unmount, _) => return self.hud.say("It is off its bogies."),
            (Wish::To(_), Ok(Reply::Moved(0))) => "there is no room".into(),
            _ => return,
        };
        let deed = match wish {
            Wish::To(deed) => deed,
            Wish::Assemble => "assemble",
            Wish::Steer => {
                self.wheel = None;
                "steer"
            }
            Wish::Dock(_) | Wish::Disassemble => "set down",
            Wish::Mount => "make a carriage",
            Wish::Unmount => "take it off its bogies",
            Wish::Supply => return,
        };
        self.hud.warn(format!("Cannot {deed}: {cause}."));
    }

    pub(super) fn touch(&mut self, request: fn(Spot) -> Request, deed: &'static str) {
        if let Some(spot) = self.aim {
            self.ask(request(spot), Wish::To(deed));
        }
    }

    /// The state in the crosshair.
    pub(super) fn aimed_state(&self) -> Option<StateId> {
        match self.aim? {
            Spot::Block(pos, ..) => self.client.block(pos).ok()?,
            Spot::Cell(hit) => {
                let replica = self.client.tracking().carrier(hit.cell.carrier.uuid)?;
                Some(replica.cell(hit.cell.pos)?.state)
            }
        }
    }

    pub(super) fn pick(&mut self) {
        if let Some(state) = self.aimed_state() {
            (self.hand.palette[self.hand.slot], self.hand.cart) = (state, None);
        } else if let Some(kind) = self.aimed_cart_type() {
            self.hand.cart = Some(kind.clone());
        }
    }

    /// The way that the player faces, in a carrier's axes.
    pub(super) fn side_aboard(&self, carrier: CarrierId) -> Direction {
        let (pose, heading) = (self.view.scene.pose(carrier.uuid, self.time), self.eye.heading());
        level_side(pose.map_or(heading, |pose| pose.rotation().matrix().tr_mul(&heading)))
    }

    pub(super) fn place(&mut self) {
        let (spot, face, ahead) = match self.aim {
            Some(spot @ Spot::Block(.., face)) => (spot, face, level_side(self.eye.heading())),
            Some(spot @ Spot::Cell(hit)) => (spot, hit.face, self.side_aboard(hit.cell.carrier)),
            None => return,
        };
        if let Some(kind) = self.hand.cart.clone() {
            return self.place_cart(spot, kind);
        }
        let (catalog, held) = (self.client.catalog(), self.hand.palette[self.hand.slot]);
        let table = catalog.table();
        let is_stairs = table.block_name(held).is_some_and(|it| it.ends_with("_stairs"));
        let facing = if is_stairs { ahead } else { ahead.opposite() };
        let turns = [("facing", facing.name()), ("axis", ["y", "z", "x"][face as usize / 2])];
        let turned =
            |state, (name, value)| table.with_property(state, name, value).unwrap_or(state);
        let state = fitted(table, turns.into_iter().fold(held, turned), face, ahead);
        let name = table.name(state).unwrap_or_default().into_owned();

        if let Some(item) = catalog.item(held) {
            self.supply(item, 64);
        }
        self.ask(Request::Place(spot, name), Wish::To("place that"));
    }

    /// Asks for an item that the player has none of.
    pub(super) fn supply(&mut self, item: Key, count: u32) {
        if !self.client.inventory().iter().flatten().any(|it| it.item == item) {
            self.ask(Request::Give(item, count), Wish::Supply);
        }
    }

    pub(super) fn mark_corner(&mut self) {
        match self.aim {
            Some(Spot::Block(pos, ..)) if self.hand.corners.len() < 2 => {
                self.hand.corners.push(pos)
            }
            _ => self.hand.corners.clear(),
        }
    }

    pub(super) fn assemble(&mut self) {
        match self.selection() {
            Some(selection) => self.ask(Request::assemble(selection), Wish::Assemble),
            None => self.hud.warn("Cannot assemble: aim at a block, or mark two corners with B."),
        }
    }
}

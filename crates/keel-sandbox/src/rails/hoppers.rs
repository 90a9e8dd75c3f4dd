//! Items on their way into and out of carts, in ticking chunks.

use keel_adapters::{Contents, Reach, Stack, StateName};
use keel_model::{Uuid, Vec3};
use keel_residency::ChunkStatus;
use keel_server::{BlockId, Bounds, Caller, Endpoint, Refusal, Target, World};
use keel_voxel::{BlockPos, Direction, Key, Registry};

use crate::{Error, Sandbox};

/// Ticks between two items that a hopper moves.
const COOLDOWN: i32 = 8;

impl Sandbox {
    pub(super) fn work_hoppers(&mut self, key: &Key) -> Result<(), Error> {
        let has_carts = self.server.rails(key).is_some_and(|rails| rails.cart_count() > 0);
        if !has_carts || self.game.catalog.is_passive() {
            return Ok(());
        }
        let dimension = self.game.dimension(key)?;
        let chunks = dimension.loaded_chunks().into_iter();
        let ticking = chunks.filter(|&pos| dimension.status(pos) == ChunkStatus::Ticking);
        let carts = Vec::from_iter(ticking.flat_map(|pos| self.server.carts_in(key, pos.into())));
        for cart in carts {
            match self.serve(key, cart) {
                // A protected or unreadable container only stops its own trade.
                Ok(()) | Err(Error::Refused(_)) => {}
                error => return error,
            }
        }
        Ok(())
    }

    fn serve(&mut self, key: &Key, id: Uuid) -> Result<(), Error> {
        let cart = self.server.cart(id)?;
        let kind = self.cart_type(&cart)?;
        if kind.slots == 0 || !self.game.running(key)?.may_edit(Caller::Game, cart.block()) {
            return Ok(());
        }
        let (collects, hold) = (kind.collects && !cart.is_locked, Endpoint::Cart(id, Reach::All));
        let cell = cart.block();
        let traded = Direction::ALL.map(|side| self.run_hopper(key, cell, side, &hold));
        if collects {
            let (min, max) = (Vec3::new(-0.75, 0.0, -0.75), Vec3::new(0.75, 2.0, 0.75));
            let within = Bounds { min: cart.position() + min, max: cart.position() + max };
            self.collect_items(key, within, Caller::Game, &hold)?;
            if let Some(above) = BlockId::of(&self.game, key, cell.neighbour(Direction::Up)) {
                self.move_one(&Endpoint::Block(above, Reach::Face(Direction::Down)), &hold)?;
            }
        }
        Ok(traded.into_iter().collect::<Result<(), _>>()?)
    }

    /// A hopper below a cart takes from it, and one that points at it gives to it.
    fn run_hopper(
        &mut self,
        key: &Key,
        cell: BlockPos,
        side: Direction,
        hold: &Endpoint,
    ) -> Result<(), Refusal> {
        let pos = cell.neighbour(side);
        let Some(block) = BlockId::of(&self.game, key, pos) else { return Ok(()) };
        let state = self.game.running(key).ok().and_then(|it| Some(it.block(pos).ok()??.state));
        let name = state.and_then(|state| self.game.catalog.name(state)).unwrap_or_default();
        let name = StateName::new(&name);
        let is_turned = side == Direction::Down || name.facing() == Some(side.opposite());
        if !(name.block() == "minecraft:hopper" && name.is("enabled") && is_turned) {
            return Ok(());
        }
        let (target, hopper) = (Target::from(block.clone()), Endpoint::Block(block, Reach::All));
        let (from, to) = if side == Direction::Down { (hold, &hopper) } else { (&hopper, hold) };
        let held =
            self.server.view(&mut self.game, Caller::Game, &target, |it, _| it.holdings(pos))?;
        if held.cooldown <= 0 && self.move_one(from, to)? {
            self.server.edit(&mut self.game, Caller::Game, &target, |level, pos| {
                level.update(pos, |holdings| holdings.cooldown = COOLDOWN)
            })?;
        }
        Ok(())
    }

    /// It looks first, as even a move that is undone makes a commit.
    fn move_one(&mut self, from: &Endpoint, to: &Endpoint) -> Result<bool, Refusal> {
        let Self { server, game, .. } = self;
        let offered = server.items(game, Caller::Game, from)?;
        let slots = server.items(game, Caller::Game, to)?;
        let fits = |stack: &Stack| {
            let limit = game.catalog.stack_limit(stack);
            let has_room = |held: &Stack| held.merges_with(stack) && held.count < limit;
            slots.iter().any(|slot| slot.as_ref().is_none_or(has_room))
        };
        Ok(offered.iter().flatten().any(fits)
            && server.move_items(game, Caller::Game, from, to, 1)? > 0)
    }
}

//! What players do to the blocks of the world.

use keel_adapters::Stack;
use keel_model::{Cell, Uuid, Vec3, centre};
use keel_server::{
    Bounds, Caller, Content, Endpoint, Refusal, World, WorldLevel,
    contact::{Aabb, Scene},
};
use keel_store::Holder;
use keel_voxel::{BlockPos, Direction, Key, ShapeKind, StateId};

use crate::{Entity, Error, Game, Interaction, Kind, Sandbox};

impl Game {
    /// Refuses unless the player has all of `price`.
    pub(crate) fn check_means(&self, player: Uuid, price: &Stack) -> Result<(), Error> {
        let slots = self.player(player).ok_or(Error::NoPlayer(player))?.slots.iter().flatten();
        let held = slots.filter(|held| held.merges_with(price)).map(|held| held.count);
        if held.fold(0, u32::saturating_add) >= price.count { Ok(()) } else { Err(Error::NoItem) }
    }

    fn check_access(&self, player: Uuid, key: &Key, pos: BlockPos) -> Result<(), Error> {
        let may_edit = self.running(key)?.may_edit(Caller::Actor(player), pos);
        if may_edit { Ok(()) } else { Err(Refusal::Protected(pos).into()) }
    }
}

impl Sandbox {
    /// Acts on one side of a block that the player is known to reach.
    pub(crate) fn act_on_block(
        &mut self,
        player: Uuid,
        (pos, face): (BlockPos, Direction),
        interaction: Interaction,
    ) -> Result<(), Error> {
        let key = &self.game.entity(player).ok_or(Error::NoPlayer(player))?.0.clone();
        match interaction {
            Interaction::Use => {
                self.game.check_access(player, key, pos)?;
                if let Ok(block) = self.game.block_id(key, pos)
                    && self.use_mod_block(player, block.into())?
                {
                    return Ok(());
                }
                if !self.game.use_block(key, pos)? {
                    let block = self.game.block_id(key, pos).map_err(|_| Error::NoMenu)?;
                    self.open_menu(player, block)?;
                }
                Ok(())
            }
            Interaction::Mine => self.mine_block(player, key, pos),
            Interaction::Place(state) => self.place_block(player, key, pos.neighbour(face), state),
            Interaction::Sit => Err(Error::NoSeat),
        }
    }

    fn mine_block(&mut self, player: Uuid, key: &Key, pos: BlockPos) -> Result<(), Error> {
        let (dimension, catalog) = self.game.running_mut(key)?;
        let other = <dyn Content>::rules(catalog).view(&WorldLevel::new(dimension)).other_half(pos);
        let mut broken = Vec::new();
        for pos in [Some(pos), other.map_err(Refusal::from)?].into_iter().flatten() {
            self.game.check_access(player, key, pos)?;
            let cell = self.game.block(key, pos)?.ok_or(Refusal::StaleBlock(pos))?;
            if self.game.catalog.traits(cell.state).fixed {
                return Err(Refusal::Fixed(pos).into());
            }
            let drops = self.game.catalog.drops(cell.state, cell.payload.as_ref());
            broken.push((pos, drops.map_err(|cause| Refusal::Payload(pos, cause))?));
        }
        let (dimension, catalog) = self.game.running_mut(key)?;
        let positions = Vec::from_iter(broken.iter().map(|&(pos, _)| pos));
        for (pos, stacks) in broken {
            dimension.swap(pos, None);
            dimension.cancel_ticks(pos);
            dimension.spill(pos.chunk(), centre(pos), stacks);
            self.server
                .store_mut()
                .link(Holder::Chunk { dimension: key.clone(), pos: pos.chunk() });
        }
        dimension.update_around(&positions, catalog);
        Ok(())
    }

    fn place_block(
        &mut self,
        player: Uuid,
        key: &Key,
        pos: BlockPos,
        state: StateId,
    ) -> Result<(), Error> {
        self.game.check_access(player, key, pos)?;
        let catalog = &self.game.catalog;
        let yields = |old: &Cell| catalog.traits(old.state).yielding && old.payload.is_none();
        if !self.game.block(key, pos)?.as_ref().is_none_or(yields) {
            return Err(Refusal::Occupied(pos).into());
        }
        let price = catalog.price(state).ok_or(Error::NoItem)?;
        self.game.check_means(player, &price)?;
        self.check_room(key, pos, state)?;
        if !self.lay_rail(player, pos, state)? {
            self.game.set_block(key, pos, Some(Cell::new(state)))?;
        }
        self.server.store_mut().link(Holder::Chunk { dimension: key.clone(), pos: pos.chunk() });
        let pocket = Endpoint::Inventory(Holder::Player(player));
        self.server.extract_items(&mut self.game, Caller::Actor(player), &pocket, &price)?;
        Ok(())
    }

    /// Refuses a block that would overlap a carrier, a player or a mob.
    fn check_room(&mut self, key: &Key, pos: BlockPos, state: StateId) -> Result<(), Error> {
        let (Self { server, game, .. }, corner) = (self, centre(pos).add_scalar(-0.5));
        for solid in game.catalog.table().shape(state, ShapeKind::Collision).boxes() {
            // What only touches it is not in the way.
            let min = (corner + Vec3::from(solid.min())).add_scalar(1e-4);
            let max = (corner + Vec3::from(solid.max())).add_scalar(-1e-4).sup(&min);
            let mut blocker = None;
            game.running(key)?.crowd.within(Bounds { min, max }, |entity| {
                if let Entity { kind: Kind::Player | Kind::Mob { .. }, actor, .. } = entity {
                    blocker = Some(Refusal::ActorInTheWay(actor.id));
                }
            });
            let within = Aabb::new(min, max).map_err(Refusal::from)?;
            let overlap =
                server.query(game, key, within, ShapeKind::Collision, |it, scene| {
                    let overlaps = it.box_overlaps(&within, &Scene::of_bodies(scene.bodies))?;
                    let first = overlaps.first();
                    Ok::<_, Refusal>(
                        first.map(|it| Refusal::Obstructed(it.obstacle, it.obstacle_cell)),
                    )
                })??;
            blocker.or(overlap).map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

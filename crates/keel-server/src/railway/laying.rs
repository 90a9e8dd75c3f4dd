//! Lays and takes up single rails.

use keel_model::centre;
use keel_rails::{RailError, RailKind, Side};
use keel_residency::Place;
use keel_voxel::{BlockPos, Key, StateId};

use crate::{
    BlockEdits, Caller, Host, Refusal, Server, Spoils, WorldBlock,
    host::{world, world_mut},
    transaction::Effect,
    world_level::WorldWrite,
};

impl Server {
    /// Puts a rail in the air or in a [yielding](crate::BlockTraits::yielding) block, as a player
    /// who faces `facing` would: its neighbours decide its shape, and those below it may become
    /// slopes. It costs nothing. A rail that is written in any other way keeps its state's shape.
    pub fn lay_rail(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        dimension: &Key,
        pos: BlockPos,
        kind: RailKind,
        facing: Side,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        let (content, world) = (host.content(), world(host, dimension)?);
        let rails = content.rails().ok_or(Refusal::NoRailState(pos))?;
        if !world.heights().contains(&pos.y) {
            return Err(Refusal::OutOfHeight(pos));
        }
        if world
            .block(pos)?
            .is_some_and(|it| it.data.is_some() || !content.traits(it.state).yielding)
        {
            return Err(Refusal::Occupied(pos));
        }
        self.guard_rails(dimension);
        let railway = self.railways.open(dimension, &self.config, rails)?;
        let placement = railway.rails.placement(pos, kind, facing)?.into_iter();
        let states = placement.map(|(pos, rail)| {
            Ok((pos, Some(rails.state(&rail).ok_or(Refusal::NoRailState(pos))?)))
        });
        let states = states.collect::<Result<Vec<_>, Refusal>>()?;
        self.rewrite_track(host, caller, dimension, states, |_, _| Ok(()))
    }

    /// Breaks a rail. A cart on it derails, and a train over it parts.
    pub fn remove_rail(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        dimension: &Key,
        pos: BlockPos,
        spoils: Spoils,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        let content = host.content();
        let is_rail = |state| content.rails().is_some_and(|rails| rails.rail(state).is_some());
        let block = world(host, dimension)?.block(pos)?.filter(|block| is_rail(block.state));
        let WorldBlock { state, data } = block.ok_or(RailError::NoRail(pos))?;
        let stacks = content.drops(state, data.and_then(|data| data.payload.as_ref()));
        let stacks = stacks.map_err(|cause| Refusal::Payload(pos, cause))?;
        Place { dimension: dimension.clone(), area: pos.chunk().into() }.check_ticking(host)?;
        self.guard_rails(dimension);
        self.rewrite_track(host, caller, dimension, vec![(pos, None)], |server, host| {
            server.hand_out(host, caller, dimension, vec![(centre(pos), stacks)], spoils)
        })
    }

    /// Gives blocks new states, or none, and then does `more`, as one change.
    fn rewrite_track(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        dimension: &Key,
        states: Vec<(BlockPos, Option<StateId>)>,
        more: impl FnOnce(&mut Self, &mut dyn Host) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let changed = Vec::from_iter(states.iter().map(|&(pos, _)| pos));
        self.transaction(host, |server, host| {
            for (pos, state) in states {
                let world = world_mut(host, dimension)?;
                let data = world.block(pos)?.and_then(|block| block.cloned().data);
                if !world.may_edit(caller, pos) {
                    return Err(Refusal::Protected(pos));
                }
                let old = world.swap(pos, state.map(|state| WorldBlock { state, data }));
                server.log_world(dimension, vec![WorldWrite::Replaced(pos, old)]);
            }
            server.log.effects.push(Effect::BlocksChanged(dimension.clone(), changed.clone()));
            more(server, host)
        })?;
        let edits = BlockEdits { dimension: dimension.clone(), changed, arrived: Vec::new() };
        self.follow_edits(host, edits);
        Ok(())
    }
}

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use keel_model::{CellRef, GridPose, ScheduledTick};
use keel_voxel::{BlockPos, StateId};

use crate::{
    Action, BlockData, Caller, CarrierId, Host, Proposal, Refusal, Server, Verdict, WorldBlock,
    host::{world, world_mut},
    review::Plan,
    transaction::Effect,
    world_level::WorldWrite,
};

#[derive(PartialEq)]
struct Landing {
    id: CarrierId,
    revision: u64,
    grid: GridPose,
    /// For each cell, in the carrier's order.
    blocks: Vec<BlockPos>,
    states: Vec<StateId>,
}

impl Plan for Landing {
    fn review(&self, ask: &mut dyn FnMut(Proposal) -> Verdict) -> Verdict {
        ask(Proposal::Disassemble { carrier: self.id, blocks: &self.blocks })
    }
}

impl Server {
    /// Puts a carrier's cells back in the world, turned as the carrier is, and tells where they
    /// went. It must be at a grid pose, over air or [yielding](crate::BlockTraits::yielding) blocks.
    /// Attachments of the carrier as a whole end with it.
    pub fn disassemble(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
    ) -> Result<GridPose, Refusal> {
        self.reviewed(
            host,
            caller,
            |server, host| server.plan_landing(host, caller, id),
            Self::land,
        )
    }

    fn plan_landing(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
    ) -> Result<Landing, Refusal> {
        let vessel = self.active(host, caller, Action::Disassemble, id)?;
        let (world, content) = (world(host, vessel.dimension())?, &*host.content());
        let grid = vessel.carrier.grid_pose().ok_or(Refusal::OffGrid)?;
        let (mut blocks, mut states) = (Vec::new(), Vec::new());
        let (mut turned, heights) = (HashMap::default(), world.heights());
        for cell in vessel.carrier.cells() {
            let pos = grid.block(cell.pos);
            let resists = |block: WorldBlock<&BlockData>| {
                block.data.is_some() || !content.traits(block.state).yielding
            };
            if !heights.contains(&pos.y) {
                return Err(Refusal::OutOfHeight(pos));
            } else if world.block(pos)?.is_some_and(resists) {
                return Err(Refusal::Occupied(pos));
            } else if !world.may_edit(caller, pos) {
                return Err(Refusal::Protected(pos));
            }
            blocks.push(pos);
            states.push(match turned.entry(cell.state) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let state = content.rotation().rotate(cell.state, grid.rotation, content);
                    *new.insert(state.map_err(|cause| Refusal::Unturnable(cell.pos, cause))?)
                }
            });
        }
        Ok(Landing { id, revision: vessel.carrier.revision(), grid, blocks, states })
    }

    fn land(&mut self, host: &mut dyn Host, landing: Landing) -> Result<GridPose, Refusal> {
        let Landing { id, grid, blocks, states, .. } = landing;
        let (carrier, content) = (self.carrier(id)?, host.content());
        let dimension = carrier.identity().dimension.clone();
        let world = world_mut(host, &dimension)?;
        let mut writes = Vec::with_capacity(blocks.len());
        for ((cell, &pos), state) in carrier.cells().zip(&blocks).zip(states) {
            let CellRef { payload, attachments, .. } = cell;
            let has_data =
                payload.is_some() || !attachments.is_empty() || content.traits(state).block_entity;
            let data = has_data.then(|| {
                let (payload, attachments) = (payload.cloned(), attachments.to_vec());
                Box::new(BlockData { payload, attachments, epoch: world.new_epoch() })
            });
            writes
                .push(WorldWrite::Replaced(pos, world.swap(pos, Some(WorldBlock { state, data }))));
        }
        for tick in carrier.scheduled_ticks() {
            let ashore = ScheduledTick { pos: grid.block(tick.pos), ..tick };
            world.schedule(ashore.clone());
            writes.push(WorldWrite::Scheduled(ashore));
        }
        self.log_world(&dimension, writes);
        self.log.effects.push(Effect::BlocksChanged(dimension, blocks));
        self.retire(id.uuid);
        Ok(grid)
    }
}

//! Turns cells into items: one by mining, or all by dismantling or destruction.

use keel_adapters::{Aboard, Stack};
use keel_model::{Vec3, centre};
use keel_voxel::{BlockPos, Key};

use crate::{
    Action, Caller, CarrierId, CellId, Endpoint, Host, Proposal, Refusal, Server, Verdict,
    review::Plan, transaction::Effect,
};

/// Where the items of broken cells go.
#[derive(Clone, Copy, Debug)]
pub enum Spoils<'a> {
    /// Into the world, each where its cell was.
    Drop,
    /// Into these inventories, in order. If any item is left over, nothing is broken.
    Store(&'a [Endpoint]),
}

#[derive(PartialEq)]
struct Breakage {
    change: Proposal<'static>,
    id: CarrierId,
    revision: u64,
    cells: Vec<(BlockPos, Vec<Stack>)>,
}

impl Plan for Breakage {
    fn review(&self, ask: &mut dyn FnMut(Proposal) -> Verdict) -> Verdict {
        ask(self.change)
    }
}

impl Server {
    /// Breaks one cell, with the other half of a door or bed, whether or not the carrier moves.
    /// A carrier ends with its last cell.
    pub fn mine(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        cell: CellId,
        spoils: Spoils,
    ) -> Result<(), Refusal> {
        self.break_cells(host, caller, Proposal::Mine(cell), cell.carrier, spoils)
    }

    /// Ends a carrier, and puts all its blocks and what they hold into `storage`, as items.
    pub fn dismantle(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
        storage: &[Endpoint],
    ) -> Result<(), Refusal> {
        self.break_cells(host, caller, Proposal::Dismantle(id), id, Spoils::Store(storage))
    }

    /// Ends a carrier, and drops all its blocks and what they hold.
    pub fn destroy(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
    ) -> Result<(), Refusal> {
        self.break_cells(host, caller, Proposal::Destroy(id), id, Spoils::Drop)
    }

    fn break_cells(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        change: Proposal<'static>,
        id: CarrierId,
        spoils: Spoils,
    ) -> Result<(), Refusal> {
        self.reviewed(
            host,
            caller,
            |server, host| server.plan_breakage(host, caller, change, id),
            |server, host, plan| server.apply_breakage(host, caller, plan, spoils),
        )
    }

    fn plan_breakage(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        change: Proposal<'static>,
        id: CarrierId,
    ) -> Result<Breakage, Refusal> {
        let mined = if let Proposal::Mine(cell) = change { Some(cell) } else { None };

        let action = if mined.is_some() { Action::Build } else { Action::Destroy };
        let (carrier, content) = (&self.active(host, caller, action, id)?.carrier, host.content());
        let cells = match mined {
            Some(cell) => {
                let pos = cell.find(carrier)?.pos;
                let halves = [Some(pos), content.rules().view(carrier).other_half(pos)?];
                Vec::from_iter(halves.into_iter().filter_map(|pos| carrier.cell(pos?)))
            }
            None => carrier.cells().collect(),
        };
        let cells = cells.into_iter().map(|cell| match content.drops(cell.state, cell.payload) {
            Ok(stacks) => Ok((cell.pos, stacks)),
            Err(cause) => Err(Refusal::Payload(cell.pos, cause)),
        });
        let cells = cells.collect::<Result<_, _>>()?;
        Ok(Breakage { change, id, revision: carrier.revision(), cells })
    }

    /// The cells go first, so that nothing can be stored in one of them.
    fn apply_breakage(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        Breakage { id, cells, .. }: Breakage,
        spoils: Spoils,
    ) -> Result<(), Refusal> {
        let (carrier, content) = (self.carrier(id)?, &*host.content());
        let (pose, dimension) = (*carrier.pose(), carrier.identity().dimension.clone());
        if cells.len() == carrier.cell_count() {
            self.retire(id.uuid);
        } else {
            self.change(id.uuid, content, |vessel, limits| {
                let positions = cells.iter().map(|&(pos, _)| pos);
                positions.clone().try_for_each(|pos| vessel.carrier.remove(pos).map(drop))?;
                let mut aboard = Aboard { carrier: &mut vessel.carrier, limits, registry: content };
                vessel.machinery.blocks_changed(&mut aboard, content.rules(), positions);
                Ok(())
            })?;
        }
        let heaps = cells.into_iter().map(|(pos, it)| (pose.world_from_local(centre(pos)), it));
        self.hand_out(host, caller, &dimension, heaps, spoils)
    }

    /// Sends items from where they were broken to where they go, inside a transaction.
    pub(crate) fn hand_out(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        dimension: &Key,
        heaps: impl IntoIterator<Item = (Vec3, Vec<Stack>)>,
        spoils: Spoils,
    ) -> Result<(), Refusal> {
        match spoils {
            Spoils::Drop => {
                let drops = heaps.into_iter().filter(|(_, stacks)| !stacks.is_empty());
                let drops = drops.map(|(at, stacks)| Effect::Drop(dimension.clone(), at, stacks));
                self.log.effects.extend(drops);
                Ok(())
            }
            Spoils::Store(storage) => {
                let stacks = heaps.into_iter().flat_map(|(_, stacks)| stacks);
                merged(stacks).into_iter().try_for_each(|mut stack| {
                    for endpoint in storage {
                        stack.count -= self.insert_items(host, caller, endpoint, &stack)?;
                    }
                    if stack.count == 0 { Ok(()) } else { Err(Refusal::NoRoom) }
                })
            }
        }
    }
}

/// One stack of each kind, so that storage is not searched once for every plank.
fn merged(stacks: impl Iterator<Item = Stack>) -> Vec<Stack> {
    let mut stacks = Vec::from_iter(stacks);
    stacks.sort_by(|a, b| (&a.item, &a.extra).cmp(&(&b.item, &b.extra)));
    stacks.dedup_by(|later, kept| {
        let sum = kept.count.checked_add(later.count).filter(|_| kept.merges_with(later));
        sum.inspect(|&sum| kept.count = sum).is_some()
    });
    stacks
}

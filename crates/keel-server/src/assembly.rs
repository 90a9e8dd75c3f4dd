use keel_adapters::Boarding;
use keel_model::{Attachment, Carrier, Cell, Identity, Pose, Rotation, ScheduledTick, Uuid, Vec3};
use keel_residency::{Pause, Place};
use keel_voxel::{BlockPos, ChunkArea, Key, StateId};

use crate::{
    Caller, CarrierId, Content, Host, Proposal, Refusal, Selection, Server, Verdict, WorldBlock,
    bounds::{corner, span},
    host::{world, world_mut},
    review::Plan,
    transaction::Effect,
    vessel::Vessel,
    world_level::WorldWrite,
};

/// A request to lift blocks out of the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    /// Where the blocks are.
    pub dimension: Key,
    /// Which they are.
    pub selection: Selection,
    /// The block that becomes cell (0, 0, 0). The default is the middle of the blocks.
    pub origin: Option<BlockPos>,
    /// The local point that the carrier turns about. The default is the centre of cell (0, 0, 0),
    /// so that quarter turns keep it on the grid.
    pub pivot: Option<Vec3>,
    /// The default is a new one from the host.
    pub uuid: Option<Uuid>,
}

impl Assembly {
    /// A request with every default.
    pub fn new(dimension: Key, selection: Selection) -> Self {
        Self { dimension, selection, origin: None, pivot: None, uuid: None }
    }
}

#[derive(PartialEq)]
struct Lift {
    carrier: Carrier,
    blocks: Vec<BlockPos>,
    epochs: Vec<u64>,
    ticks: Vec<ScheduledTick>,
}

impl Plan for Lift {
    fn review(&self, ask: &mut dyn FnMut(Proposal) -> Verdict) -> Verdict {
        ask(Proposal::Assemble {
            dimension: &self.carrier.identity().dimension,
            blocks: &self.blocks,
        })
    }
}

impl Server {
    /// Makes a carrier of blocks of the world, with their payloads, attachments and scheduled
    /// ticks. Nothing drops, and the host hears of the removals once, after the last.
    pub fn assemble(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        assembly: &Assembly,
    ) -> Result<CarrierId, Refusal> {
        let identity = Identity {
            uuid: assembly.uuid.unwrap_or_else(|| host.new_uuid()),
            generation: self.new_generation(),
            dimension: assembly.dimension.clone(),
        };
        self.reviewed(
            host,
            caller,
            |server, host| server.plan_lift(host, caller, assembly, identity.clone()),
            Self::lift,
        )
    }

    fn plan_lift(
        &self,
        host: &dyn Host,
        caller: Caller,
        assembly: &Assembly,
        identity: Identity,
    ) -> Result<Lift, Refusal> {
        if self.fleet.contains(identity.uuid) {
            return Err(Refusal::UuidTaken(identity.uuid));
        }
        let (world, content) = (world(host, &assembly.dimension)?, &*host.content());
        let selected = assembly.selection.read(world, content, &self.config)?;
        let blocks = Vec::from_iter(selected.iter().map(|&(pos, _)| pos));
        let [min, max] = span(blocks.iter().copied()).ok_or(Refusal::EmptySelection)?;
        let area = ChunkArea { min: min.chunk(), max: max.chunk() };
        if area.count() > self.config.quotas.chunks_per_carrier {
            return Err(Pause::TooManyChunks(area.count()).into());
        }
        Place { dimension: assembly.dimension.clone(), area }.check_ticking(host)?;

        // Plain states that have passed, each in the slot of its low bits.
        let (mut epochs, mut passed) = (Vec::new(), [None; 256]);
        for &(pos, block) in &selected {
            if !world.may_edit(caller, pos) {
                return Err(Refusal::Protected(pos));
            }
            if let Some(data) = block.data {
                check_boarding(
                    content,
                    pos,
                    block.state,
                    data.payload.is_some(),
                    &data.attachments,
                )?;
                epochs.push(data.epoch);
            } else if passed[block.state.0 as usize % 256].replace(block.state) != Some(block.state)
            {
                check_boarding(content, pos, block.state, false, &[])?;
            }
        }

        // Rounding up suits the range of local coordinates, which has one more below zero.
        let middle = |min: i32, max: i32| max - (max - min) / 2;
        let middle =
            BlockPos::new(middle(min.x, max.x), middle(min.y, max.y), middle(min.z, max.z));
        let origin = assembly.origin.unwrap_or(middle);
        let pivot = assembly.pivot.unwrap_or(Vec3::repeat(0.5));
        let pose = Pose::new(corner(origin), pivot, Rotation::IDENTITY)?;
        let local = |pos: BlockPos| pos.moved(origin.to_array().map(|coordinate| -coordinate));
        // A carrier keeps its cells by section, and has no sorting to do if they come that way.
        let section = |(pos, _): &(BlockPos, _)| local(*pos).section();
        let mut runs = Vec::from_iter(selected.chunk_by(|a, b| section(a) == section(b)));
        runs.sort_by_key(|run| section(&run[0]));
        let cells = runs.into_iter().flatten().map(|&(pos, WorldBlock { state, data })| {
            let payload = data.and_then(|data| data.payload.clone());
            let attachments = data.map_or_default(|data| data.attachments.clone());
            (local(pos), Cell { state, payload, attachments })
        });
        let mut carrier = Carrier::new(identity, pose, cells, &self.config.limits, content)?;
        let mut ticks = world.scheduled_ticks(area);
        ticks.retain(|tick| blocks.binary_search(&tick.pos).is_ok());
        for tick in &ticks {
            let aboard = ScheduledTick { pos: local(tick.pos), ..tick.clone() };
            carrier.schedule(aboard, &self.config.limits)?;
        }
        Ok(Lift { carrier, blocks, epochs, ticks })
    }

    fn lift(&mut self, host: &mut dyn Host, lift: Lift) -> Result<CarrierId, Refusal> {
        let Lift { carrier, blocks, ticks, .. } = lift;
        let (id, dimension) = (CarrierId::of(&carrier), carrier.identity().dimension.clone());
        let world = world_mut(host, &dimension)?;
        let mut writes = Vec::with_capacity(ticks.len() + blocks.len());
        for tick in ticks.into_iter().rev() {
            world.unschedule(&tick);
            writes.push(WorldWrite::Unscheduled(tick));
        }
        writes.extend(blocks.iter().map(|&pos| {
            // Field by field, as one wide load of what was just stored in parts would stall.
            let old = world.swap(pos, None).map(|WorldBlock { state, data }| (state, data));
            WorldWrite::Replaced(pos, old.map(|(state, data)| WorldBlock { state, data }))
        }));
        self.log_world(&dimension, writes);
        self.log.effects.push(Effect::BlocksChanged(dimension, blocks));
        let vessel = Vessel::new(carrier, &*host.content());
        self.launch(host, vessel);
        Ok(id)
    }
}

/// Refuses a block that could not run aboard, or could not be loaded again.
pub(crate) fn check_boarding(
    content: &dyn Content,
    pos: BlockPos,
    state: StateId,
    has_payload: bool,
    attachments: &[Attachment],
) -> Result<(), Refusal> {
    let (traits, adapters) = (content.traits(state), content.adapters());
    if traits.fixed {
        return Err(Refusal::Fixed(pos));
    }
    let has_payload = has_payload || traits.block_entity;
    let support = adapters.support(Boarding { state, has_payload, ticks: traits.ticks }, content);
    support.map_err(|cause| Refusal::Unsupported(pos, cause))?;
    match attachments.iter().find(|it| it.required && !adapters.knows_attachment(&it.key)) {
        Some(unknown) => Err(Refusal::UnknownAttachment(pos, unknown.key.clone())),
        None => Ok(()),
    }
}

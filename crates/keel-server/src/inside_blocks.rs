//! Lends the world and the carriers to the inside-block sweep.

use keel_inside::{Block, BlockView, Contact, Fluid, Frame, Placement, Providers, Shapes, Tick};
use keel_model::{Pose, Uuid, Vec3};
use keel_voxel::{BlockPos, Direction, Key, StateId, Unavailable};

use crate::{Bounds, Content, Host, Refusal, Server, host::world};

/// Nothing can change during a sweep, which borrows all that it reads.
pub(crate) struct View<'a, States> {
    pub states: States,
    pub content: &'a dyn Content,
}

impl<States: Fn(BlockPos) -> Result<Option<StateId>, Unavailable>> BlockView for View<'_, States> {
    #[inline]
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        let Some(state) = (self.states)(pos)? else { return Ok(None) };
        let Some(fluid) = self.content.fluid(state) else { return Ok(Some(Block::dry(state))) };
        let above =
            (self.states)(pos.neighbour(Direction::Up))?.and_then(|it| self.content.fluid(it));
        let height = if above.is_some_and(|it| it.kind == fluid.kind) { 1.0 } else { fluid.height };
        Ok(Some(Block { state, fluid: Some(Fluid { height, ..fluid }) }))
    }

    fn revision(&self) -> u64 {
        0
    }
}

impl Server {
    /// The blocks and carried cells that an actor was inside during this tick, in the order of its
    /// path. Call it after the actor's move. What [`World::update_actor`](crate::World::update_actor)
    /// did to the actor is its [`Movement::ride`](keel_inside::Movement::ride).
    pub fn sweep_inside<'a>(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        mut tick: Tick<'a>,
        shapes: &mut Shapes,
        providers: &mut dyn Providers,
    ) -> Result<&'a [Contact], Refusal> {
        let (world, content) = (world(host, dimension)?, &*host.content());
        let Some(path) = tick.bounds() else { return Ok(tick.contacts()) };
        let path = Bounds { min: path.min.into(), max: path.max.into() };
        let states = |pos| Ok(world.block(pos)?.map(|block| block.state));
        tick.world(&View { states, content }, shapes, providers)?;

        let mut near = Vec::new();
        self.load_near(content, dimension, &path, &mut near);
        for vessel in near.into_iter().filter_map(|uuid| self.fleet.loaded(uuid)) {
            let (before, after) = (vessel.pose_before(self.now), vessel.carrier.pose());
            if vessel.extent.placed(before).union(vessel.bounds()).meets(&path) {
                let frame = frame(vessel.id().uuid, before, after)
                    .expect("a carrier is inside the world border");
                let states = |pos| Ok(vessel.carrier.state(pos));
                tick.carrier(&frame, &View { states, content }, shapes, providers)?;
            }
        }
        Ok(tick.contacts())
    }
}

pub(crate) fn frame(carrier: Uuid, before: &Pose, after: &Pose) -> Option<Frame> {
    let placement = |pose: &Pose| {
        let rows = pose.rotation().matrix().transpose().into();
        Placement::new(rows, pose.world_from_local(Vec3::zeros()).into()).ok()
    };
    Some(Frame { carrier: carrier.as_u128(), before: placement(before)?, after: placement(after)? })
}

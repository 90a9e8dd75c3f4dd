//! Keeps the track graph like the host's blocks, which are the truth wherever they are loaded.

use keel_rails::{Rail, RailKind, RailShape, Rails, Side};
use keel_store::Holder;
use keel_voxel::{BlockPos, ChunkPos, Key, Unavailable};

use super::{RailContent, Railway};
use crate::{Host, Server, World};

/// What has happened to the blocks of one dimension: see [`Host::take_block_edits`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockEdits {
    /// Which dimension.
    pub dimension: Key,
    /// Blocks whose states have changed, whoever wrote them. Any that never was a rail and is
    /// not beside one may be left out.
    pub changed: Vec<BlockPos>,
    /// Chunks that have been loaded or generated, each with the positions of its rails.
    pub arrived: Vec<(ChunkPos, Vec<BlockPos>)>,
}

struct Blocks<'a> {
    world: &'a dyn World,
    content: &'a dyn RailContent,
}

impl Blocks<'_> {
    fn rail(&self, pos: BlockPos) -> Result<Option<Rail>, Unavailable> {
        let rail = self.world.block(pos)?.and_then(|block| self.content.rail(block.state));
        // A detector's power is its output, which need not be saved with the track.
        Ok(rail.map(|it| Rail { powered: it.powered && it.kind != RailKind::Detector, ..it }))
    }

    fn is_rail(&self, pos: BlockPos) -> bool {
        matches!(self.rail(pos), Ok(Some(_)))
    }

    fn is_solid(&self, pos: BlockPos) -> Result<bool, Unavailable> {
        Ok(self.world.block(pos)?.is_some_and(|block| self.content.stops_carts(block.state)))
    }
}

/// The blocks that a cart would enter from each end of a rail.
fn ends(pos: BlockPos, shape: RailShape) -> impl Iterator<Item = BlockPos> {
    let rise = move |side| i32::from(shape == RailShape::Slope(side));
    shape.sides().map(move |side| pos.neighbour(side.direction()).moved([0, rise(side), 0]))
}

/// All the rails that are in a chunk or can lead into it.
fn rails_around(rails: &Rails, chunk: ChunkPos) -> impl Iterator<Item = (BlockPos, &Rail)> {
    let offsets = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]].into_iter();
    offsets.flat_map(move |[x, z]| rails.rails_in(ChunkPos::new(chunk.x + x, chunk.z + z)))
}

/// Whether a rail leads to `pos`.
fn is_faced(rails: &Rails, pos: BlockPos) -> bool {
    let beside = Side::ALL.map(|side| pos.neighbour(side.direction()));
    let mut around = beside.into_iter().flat_map(|at| [at, at.moved([0, -1, 0])]);
    around.any(|at| rails.rail(at).is_some_and(|it| ends(at, it.shape).any(|end| end == pos)))
}

impl Railway {
    /// Tells whether the graph may have changed.
    fn follow(&mut self, blocks: &Blocks, pos: BlockPos) -> Result<bool, Unavailable> {
        let (new, old) = (blocks.rail(pos)?, self.rails.rail(pos));
        if new.as_ref() == old {
            return Ok(new.is_none() && self.follow_solid(blocks, pos)?);
        }
        match new {
            Some(rail) => {
                let is_switched =
                    old.is_some_and(|it| (&it.kind, it.shape) == (&rail.kind, rail.shape));
                let (activates, powered) = (rail.kind == RailKind::Activator, rail.powered);
                // An end in a chunk that is not loaded is looked at when that arrives. There is
                // no track beyond the world border.
                _ = match is_switched {
                    true => self.rails.set_power(pos, powered),
                    false => self.rails.set_rail(pos, rail, |end| blocks.is_solid(end) == Ok(true)),
                };
                if activates {
                    self.rails.carts_on(pos).into_iter().for_each(|it| self.activate(it, powered));
                }
            }
            None => _ = self.rails.remove_rail(pos),
        }
        self.follow_solid(blocks, pos).map(|_| true)
    }

    fn follow_solid(&mut self, blocks: &Blocks, pos: BlockPos) -> Result<bool, Unavailable> {
        let is_faced = is_faced(&self.rails, pos);
        if is_faced {
            self.rails.set_solid(pos, blocks.is_solid(pos)?);
        }
        Ok(is_faced)
    }

    /// The two differ only in a world that was made or edited without Keel, or after damage.
    fn reconcile(&mut self, blocks: &Blocks, chunk: ChunkPos, mut suspects: Vec<BlockPos>) {
        suspects.extend(self.rails.rails_in(chunk).map(|(pos, _)| pos));
        suspects.into_iter().for_each(|pos| _ = self.follow(blocks, pos));
        let ends = rails_around(&self.rails, chunk).flat_map(|(pos, rail)| ends(pos, rail.shape));
        for end in Vec::from_iter(ends.filter(|end| end.chunk() == chunk)) {
            _ = blocks.is_solid(end).map(|solid| self.rails.set_solid(end, solid));
        }
    }
}

impl Server {
    /// Brings the track up to date with [`Host::take_block_edits`], and links each chunk whose
    /// edits changed it. Ticks, saves and requests about rails do so themselves. A host calls it
    /// before it saves a chunk that it has written since. Inside a savepoint the edits wait.
    pub fn follow_blocks(&mut self, host: &mut dyn Host) {
        self.roll_back_dropped(host);
        if self.log.check_closed().is_ok() {
            host.take_block_edits().into_iter().for_each(|edits| self.follow_edits(host, edits));
        }
    }

    pub(super) fn follow_edits(&mut self, host: &dyn Host, edits: BlockEdits) {
        let (BlockEdits { dimension, changed, arrived }, content) = (edits, host.content());
        let (Some(world), Some(content)) = (host.world(&dimension), content.rails()) else {
            return;
        };
        let blocks = Blocks { world, content };
        if !self.railways.0.contains_key(&dimension) {
            let mut all = changed.iter().chain(arrived.iter().flat_map(|(_, rails)| rails));
            if !all.any(|&pos| blocks.is_rail(pos)) {
                return;
            }
        }
        let Ok(railway) = self.railways.open(&dimension, &self.config, content) else { return };
        let is_new_ground = !arrived.is_empty();
        arrived.into_iter().for_each(|(chunk, rails)| railway.reconcile(&blocks, chunk, rails));
        for run in changed.chunk_by(|a, b| a.chunk() == b.chunk()) {
            // Far from track, as for most assemblies, only a new rail matters.
            let (chunk, mut is_changed) = (run[0].chunk(), false);
            let is_near = rails_around(&railway.rails, chunk).next().is_some();
            for &pos in run.iter().filter(|&&pos| is_near || blocks.is_rail(pos)) {
                is_changed |=
                    world.heights().contains(&pos.y) && railway.follow(&blocks, pos) == Ok(true);
            }
            if is_changed {
                railway.is_linked = true;
                self.store.link(Holder::Chunk { dimension: dimension.clone(), pos: chunk });
            }
        }
        if is_new_ground || railway.is_linked {
            railway.review_carriages();
        }
    }
}

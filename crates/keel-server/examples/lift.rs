//! The smallest host: one dimension that is always loaded, one kind of block and one player. A
//! platform is assembled, rises with the player on it, and is set down.
//! Run with `cargo run -p keel-server --example lift`.
//!
//! This game writes no files of its own, so the store's journal keeps the last image of its chunk.
//! `docs/store.md` says how a game that does saves its chunks.

use std::{borrow::Cow, collections::BTreeMap, error::Error, ops::Range, sync::Arc};

use keel_server::{
    Action, Actor, ActorMove, Assembly, BlockData, BlockTraits, Bounds, Caller, CarrierId, Config,
    Content, End, Host, Intent, Selection, Server, World, WorldBlock,
    adapters::{
        Adapters, Contents, Fuel, Holdings, Oven, PayloadError, RotationRefusal, Stack,
        StateRotation,
    },
    contact::{WalkInput, Walker},
    model::{Bytes, CellRef, ScheduledTick, Step, Uuid, Vec3},
    residency::{ChunkStatus, Tickets},
    store::{Holder, Image, Loaded, Options, SimulatedDisk, Store},
    voxel::{
        BlockPos, ChangeLog, ChunkArea, ChunkPos, CubeRotation, Key, Registry, SectionPos, Shape,
        ShapeKind, StateId, Terrain, Unavailable,
    },
};

const PLANKS: StateId = StateId(1);
const PLANKS_NAME: &str = "lift:planks";

/// The game's content: planks, which are cubes that hold nothing and look the same from all sides.
#[derive(Default)]
struct Planks(Adapters);

impl Registry for Planks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        (state == PLANKS).then_some(PLANKS_NAME.into())
    }
    fn state(&self, name: &str) -> Option<StateId> {
        (name == PLANKS_NAME).then_some(PLANKS)
    }
    fn is_air(&self, _: StateId) -> bool {
        false
    }
}

impl Contents for Planks {
    fn read(&self, _: StateId, _: &[u8]) -> Result<Holdings, PayloadError> {
        Ok(Holdings::default())
    }
    fn write(&self, _: StateId, _: Option<&[u8]>, _: &Holdings) -> Result<Bytes, PayloadError> {
        unreachable!("no block has an adapter, so none has holdings to change")
    }
    fn stack_limit(&self, _: &Stack) -> u32 {
        64
    }
    fn fuel(&self, _: &Stack) -> Option<Fuel> {
        None
    }
    fn smelted(&self, _: Oven, _: &Stack) -> Option<Stack> {
        None
    }
    fn conducts(&self, _: StateId) -> bool {
        false
    }
}

impl StateRotation for Planks {
    fn rotate(
        &self,
        state: StateId,
        _: CubeRotation,
        _: &dyn Registry,
    ) -> Result<StateId, RotationRefusal> {
        Ok(state)
    }
}

impl Content for Planks {
    fn adapters(&self) -> &Adapters {
        &self.0
    }
    fn rotation(&self) -> &dyn StateRotation {
        self
    }
    fn traits(&self, _: StateId) -> BlockTraits {
        BlockTraits::default()
    }
    fn shape(&self, _: CellRef, _: ShapeKind) -> Cow<'_, Shape> {
        Cow::Borrowed(Shape::CUBE)
    }
    fn drops(&self, _: StateId, _: Option<&Bytes>) -> Result<Vec<Stack>, PayloadError> {
        Ok(Vec::new())
    }
}

/// The game and its only dimension.
struct Game {
    dimension: Key,
    content: Arc<Planks>,
    blocks: BTreeMap<BlockPos, WorldBlock>,
    changes: ChangeLog,
    player: Actor,
    /// The last number that was given out as an epoch or a UUID.
    counter: u64,
}

impl Terrain for Game {
    fn read_section(
        &self,
        section: SectionPos,
        _: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        let inside = self.blocks.keys().filter(|pos| pos.section() == section);
        inside.for_each(|&pos| visit(pos, Shape::CUBE));
        Ok(())
    }
    fn changes(&self) -> &ChangeLog {
        &self.changes
    }
}

impl World for Game {
    fn block(&self, pos: BlockPos) -> Result<Option<WorldBlock<&BlockData>>, Unavailable> {
        Ok(self.blocks.get(&pos).map(|it| WorldBlock { state: it.state, data: it.data.as_deref() }))
    }
    fn swap(&mut self, pos: BlockPos, block: Option<WorldBlock>) -> Option<WorldBlock> {
        self.changes.record(pos.section());
        match block {
            Some(block) => self.blocks.insert(pos, block),
            None => self.blocks.remove(&pos),
        }
    }
    fn new_epoch(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }
    fn heights(&self) -> Range<i32> {
        0..256
    }
    fn may_edit(&self, _: Caller, _: BlockPos) -> bool {
        true
    }
    // Planks schedule no ticks, so Keel has none to take or to give back.
    fn scheduled_ticks(&self, _: ChunkArea) -> Vec<ScheduledTick> {
        Vec::new()
    }
    fn schedule(&mut self, _: ScheduledTick) {}
    fn unschedule(&mut self, _: &ScheduledTick) {}
    fn actors(&self, _: Bounds, visit: &mut dyn FnMut(&Actor)) {
        visit(&self.player);
    }
    fn update_actor(&mut self, actor: &Actor) {
        self.player = *actor;
    }
}

impl Tickets for Game {
    fn acquire(&mut self, _: &Key, _: ChunkPos) -> bool {
        true
    }
    fn release(&mut self, _: &Key, _: ChunkPos) {}
    fn status(&self, _: &Key, _: ChunkPos) -> ChunkStatus {
        ChunkStatus::Ticking
    }
}

impl Host for Game {
    fn content(&self) -> Arc<dyn Content> {
        self.content.clone()
    }
    fn world(&self, dimension: &Key) -> Option<&dyn World> {
        (*dimension == self.dimension).then_some(self)
    }
    fn world_mut(&mut self, dimension: &Key) -> Option<&mut dyn World> {
        (*dimension == self.dimension).then_some(self)
    }
    fn permits(&self, _: Caller, _: Action, _: CarrierId) -> bool {
        true
    }
    // A game that restarts needs random ones, or a counter that it saves.
    fn new_uuid(&mut self) -> Uuid {
        Uuid::from_u64_pair(0, self.new_epoch())
    }
    /// A chunk is saved as the positions of its planks.
    fn image(&mut self, holder: &Holder) -> Option<Image> {
        let Holder::Chunk { pos: chunk, .. } = holder else { return None };
        let inside = self.blocks.keys().filter(|pos| pos.chunk() == *chunk);
        Some(
            Vec::from_iter(inside.flat_map(|pos| pos.to_array()).flat_map(i32::to_le_bytes)).into(),
        )
    }
    fn inventory(&self, _: &Holder) -> Option<Vec<Option<Stack>>> {
        None
    }
    fn set_inventory(&mut self, _: &Holder, _: Vec<Option<Stack>>) {}
    fn drop_items(&mut self, _: &Key, _: Vec3, _: Vec<Stack>) -> Holder {
        unreachable!("this game breaks no cell")
    }
    fn blocks_changed(&mut self, _: &Key, _: &[BlockPos]) {}
    fn contents_changed(&mut self, _: &Key, _: &[BlockPos]) {}
}

/// One tick: carriers move and carry their riders, and then the player makes its own move.
fn tick(server: &mut Server, game: &mut Game) -> Result<Option<End>, Box<dyn Error>> {
    let mut report = server.tick(game)?;
    report.save_error.map_or(Ok(()), Err)?;
    let mut moves = [ActorMove::new(game.player, Intent::Walk(WalkInput::default()))];
    let dimension = game.dimension.clone();
    server.move_actors(game, &dimension, &mut moves)?;
    game.player = moves[0].actor;
    Ok(report.motions.pop().map(|motion| motion.end))
}

fn main() -> Result<(), Box<dyn Error>> {
    let dimension = Key::new("lift:world")?;
    let platform = (0..9).map(|index| BlockPos::new(4 + index % 3, 64, 4 + index / 3));
    let mut game = Game {
        dimension: dimension.clone(),
        content: Arc::default(),
        blocks: platform.map(|pos| (pos, WorldBlock { state: PLANKS, data: None })).collect(),
        changes: ChangeLog::new(),
        player: Actor::new(Uuid::max(), Walker::new(Vec3::new(5.5, 65.0, 5.5))),
        counter: 0,
    };
    let disk = SimulatedDisk::new(1);
    let store = Store::open(Arc::new(disk.clone()), Options::default())?;
    let mut server = Server::new(store, Config::default(), &*game.content)?;

    let platform = Selection::Box(BlockPos::new(4, 64, 4), BlockPos::new(6, 64, 6));
    let assembly = Assembly::new(dimension.clone(), platform);
    let lift = server.assemble(&mut game, Caller::Game, &assembly)?;
    assert!(game.blocks.is_empty());

    let up = Step::new(Vec3::y() * 0.25, Vec3::zeros(), &server.config().limits)?;
    for _ in 0..40 {
        server.drive(&game, Caller::Game, lift, up)?;
        assert_eq!(tick(&mut server, &mut game)?, Some(End::Clear));
    }
    server.disassemble(&mut game, Caller::Game, lift)?;
    for _ in 0..10 {
        tick(&mut server, &mut game)?;
    }
    let Actor { walker, berth, .. } = game.player;
    assert!(walker.feet.y == 75.0 && walker.on_ground && berth.is_none());
    println!("The player rode from y = 65 to y = {}, and stands on blocks again", walker.feet.y);

    server.save(&mut game)?;
    let mut store = Store::open(Arc::new(disk.power_cut()), Options::default())?;
    let chunk = Holder::Chunk { dimension, pos: ChunkPos::new(0, 0) };
    let Loaded::Journal { image, .. } = store.load(&chunk, None)? else {
        return Err("the landing was not saved".into());
    };
    let planks = image.len() / size_of::<[i32; 3]>();
    assert_eq!((planks, store.carriers().count()), (9, 0));
    println!("After a power cut, the store has the chunk's {planks} planks and no carrier");
    Ok(())
}

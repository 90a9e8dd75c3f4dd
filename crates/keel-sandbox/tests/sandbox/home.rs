//! A flat world with a chest of coal, and short ways to ask things of it and of its disk.

pub use std::assert_matches;
use std::sync::{Arc, LazyLock};

pub use keel_adapters::{Holdings, Reach, Stack};
pub use keel_model::{Cell, Uuid, Vec3};
pub use keel_residency::ChunkStatus;
pub use keel_sandbox::{DimensionOptions, Error, Flat, Options, Sandbox, file_name, overworld};
pub use keel_server::{Assembly, Caller, CarrierId, Endpoint, Refusal, Selection};
pub use keel_store::{Disk, Holder, SimulatedDisk};
pub use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key};

pub const WORLD_FILE: &str = "sandbox.world";
pub const PLAYER: Uuid = Uuid::from_u128(7);
pub const CHEST: BlockPos = BlockPos::new(8, 70, 8);
/// In the next chunk.
pub const NEXT_DOOR: BlockPos = BlockPos::new(24, 70, 8);
pub const BOTH_CHUNKS: ChunkArea = ChunkArea { min: ChunkPos::new(0, 0), max: ChunkPos::new(1, 0) };

/// No threads.
pub fn options() -> Options {
    static FLAT: LazyLock<Options> = LazyLock::new(|| Options::with_terrain(Flat { surface: 64 }));
    Options { threads: false, view_chunks: 0, ..FLAT.clone() }
}

pub fn open(disk: &SimulatedDisk) -> Result<Sandbox, Error> {
    Sandbox::open(Arc::new(disk.clone()), options())
}

/// A saved world, with both chunks ticking and 64 coal in the chest.
pub fn settle(disk: impl Disk + 'static, options: Options) -> Sandbox {
    let mut sandbox = Sandbox::open(Arc::new(disk), options).unwrap();
    sandbox.force(&overworld(), BOTH_CHUNKS, ChunkStatus::Ticking).unwrap();
    put(&mut sandbox, CHEST, "chest", 64);
    sandbox.save().unwrap();
    sandbox
}

pub fn home() -> (SimulatedDisk, Sandbox) {
    let disk = SimulatedDisk::new(1);
    (disk.clone(), settle(disk, options()))
}

pub fn cell(sandbox: &mut Sandbox, block: &str, coal: u32) -> Cell {
    let state = sandbox.state(block).unwrap();
    let items = [(0, Stack::new("minecraft:coal".parse().unwrap(), coal))].into();
    let payload =
        || sandbox.game.catalog().payload(state, &Holdings { items, ..Holdings::default() });
    Cell { payload: (coal > 0).then(payload).transpose().unwrap(), ..Cell::new(state) }
}

pub fn put(sandbox: &mut Sandbox, pos: BlockPos, block: &str, coal: u32) -> Option<Cell> {
    let cell = Some(cell(sandbox, block, coal));
    sandbox.set_block(&overworld(), pos, cell.clone()).unwrap();
    cell
}

pub fn at(sandbox: &mut Sandbox, pos: BlockPos) -> Result<Option<Cell>, Error> {
    sandbox.block(&overworld(), pos)
}

pub fn lift(sandbox: &mut Sandbox, pos: BlockPos) -> CarrierId {
    let assembly = Assembly::new(overworld(), Selection::Box(pos, pos));
    sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly).unwrap()
}

pub fn container(sandbox: &Sandbox, pos: BlockPos) -> Endpoint {
    Endpoint::Block(sandbox.game.block_id(&overworld(), pos).unwrap(), Reach::All)
}

/// Lets the player in, and gives it coal from the chest.
pub fn pocket(sandbox: &mut Sandbox, coal: u32) {
    sandbox.join(PLAYER, &overworld(), Vec3::new(8.5, 64.0, 8.5)).unwrap();
    let (from, to) = (container(sandbox, CHEST), Endpoint::Inventory(Holder::Player(PLAYER)));
    let moved = sandbox.server.move_items(&mut sandbox.game, Caller::Game, &from, &to, coal);
    assert_eq!(moved, Ok(coal));
}

/// Lets the player in, and counts its items.
pub fn pocketed(sandbox: &mut Sandbox) -> Result<u32, Error> {
    sandbox.join(PLAYER, &overworld(), Vec3::new(8.5, 64.0, 8.5))?;
    Ok(sandbox.game.player(PLAYER).unwrap().slots.iter().flatten().map(|stack| stack.count).sum())
}

pub fn run(sandbox: &mut Sandbox, ticks: usize) {
    (0..ticks).for_each(|_| assert_eq!(sandbox.tick().unwrap().save_error, None));
}

pub fn items(sandbox: &mut Sandbox) -> i64 {
    sandbox.census().unwrap().total()
}

pub fn chunk_of(pos: BlockPos) -> Holder {
    Holder::Chunk { dimension: overworld(), pos: pos.chunk() }
}

pub fn file_of(pos: BlockPos) -> String {
    file_name(&chunk_of(pos)).unwrap()
}

pub fn bytes(disk: &SimulatedDisk, file: &str) -> Vec<u8> {
    disk.read(file, usize::MAX).unwrap().unwrap()
}

/// A copy of the disk, with other contents in one file.
pub fn with_file(disk: &SimulatedDisk, file: &str, contents: &[u8]) -> SimulatedDisk {
    let copy = disk.fork(1);
    copy.replace(file, contents).unwrap();
    copy
}

/// The world as it would be if the power failed now. The game runs on.
pub fn after_a_cut(disk: &SimulatedDisk) -> Sandbox {
    open(&disk.fork(disk.operations()).power_cut()).unwrap()
}

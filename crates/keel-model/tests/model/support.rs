use std::{borrow::Cow, collections::HashMap, sync::LazyLock};

use keel_model::{
    Attachment, Bytes, Carrier, CarrierError, Cell, Identity, Limit, Limits, Pose, Priority, Quat,
    Rotation, ScheduledTick, Site, Uuid, Vec3,
};
use keel_voxel::{BlockPos, Key, Registry, StateId};
use proptest::test_runner::{Config, RngSeed};

pub const AIR: StateId = StateId(0);
pub const STONE: StateId = StateId(1);
pub const CHEST: StateId = StateId(2);
pub const STATES: u32 = 2000;
pub const LIMITS: &Limits = &Limits::DEFAULT;
pub const ORIGIN: BlockPos = BlockPos::new(0, 0, 0);

pub static BLOCKS: LazyLock<Blocks> = LazyLock::new(|| Blocks::new(names()));

pub struct Blocks {
    names: Vec<String>,
    states: HashMap<String, StateId>,
}

impl Blocks {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<_> = names.into_iter().collect();
        Self { states: names.iter().cloned().zip((0..).map(StateId)).collect(), names }
    }
}

impl Registry for Blocks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        self.names.get(state.0 as usize).map(Cow::from)
    }

    fn state(&self, name: &str) -> Option<StateId> {
        self.states.get(name).copied()
    }

    fn is_air(&self, state: StateId) -> bool {
        self.names.get(state.0 as usize).is_some_and(|name| name == "test:ether")
    }
}

pub fn names() -> impl DoubleEndedIterator<Item = String> {
    let stairs = |n| format!("test:stairs_{n}[facing=north,half=top,waterlogged=false]");
    let plain = ["test:ether", "test:stone", "test:chest[facing=east]"];
    plain.map(String::from).into_iter().chain((3..STATES).map(stairs))
}

pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn key(text: &str) -> Key {
    Key::new(text).unwrap()
}

pub fn identity() -> Identity {
    let uuid = Uuid::from_u128(0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f);
    Identity { uuid, generation: 3, dimension: key("test:overworld") }
}

pub fn attachment(name: &str, bytes: usize, required: bool) -> Attachment {
    Attachment { key: key(name), data: vec![bytes as u8; bytes].into(), required }
}

pub fn tick(pos: BlockPos, kind: &str, delay: u32, priority: i8) -> ScheduledTick {
    ScheduledTick { pos, kind: key(kind), delay, priority: Priority::new(priority).unwrap() }
}

pub fn stone(positions: impl IntoIterator<Item = [i32; 3]>) -> Vec<(BlockPos, Cell)> {
    positions.into_iter().map(|pos| (pos.into(), Cell::new(STONE))).collect()
}

pub fn build(
    cells: impl IntoIterator<Item = (BlockPos, Cell)>,
    limits: &Limits,
) -> Result<Carrier, CarrierError> {
    Carrier::new(identity(), Pose::IDENTITY, cells, limits, &*BLOCKS)
}

pub fn encode(carrier: &Carrier) -> Vec<u8> {
    carrier.encode(&*BLOCKS).unwrap()
}

pub fn reloaded(carrier: &Carrier, limits: &Limits) -> Carrier {
    Carrier::decode(&encode(carrier), limits, &*BLOCKS).unwrap()
}

pub fn is_over(error: &CarrierError, limit: Limit) -> bool {
    matches!(error, CarrierError::OverLimit(over) if over.limit == limit)
}

/// The carrier of the golden file, with something in every field. Its cells, in order, are
/// (-20, 5, 127), (0, 0, 0), (0, 0, 1) and (1, 0, 0); the second and third hold data.
pub fn sample() -> Carrier {
    let mut cells = stone([[1, 0, 0]]);
    let attachments = vec![attachment("test:lock", 2, true), attachment("test:mark", 3, false)];
    cells.push((ORIGIN, Cell { attachments, ..Cell::new(CHEST).with_payload("40 apples") }));
    cells.push((BlockPos::new(0, 0, 1), Cell::new(CHEST).with_payload(Bytes::new())));
    let mut carrier = build(cells, LIMITS).unwrap();
    let far = BlockPos::new(-20, 5, 127);
    carrier.place(far, Cell::new(STONE), LIMITS, &*BLOCKS).unwrap();
    carrier.set_attachment(Site::Carrier, attachment("test:name", 4, false), LIMITS).unwrap();
    carrier.schedule(tick(ORIGIN, "test:fuse", 9, 3), LIMITS).unwrap();
    carrier.schedule(tick(far, "test:drip", 9, -3), LIMITS).unwrap();
    carrier.advance_clock().unwrap();
    let rotation = Rotation::new(Quat { w: 1.0, x: 2.0, y: -3.0, z: 4.0 }).unwrap();
    let pose = Pose::new(Vec3::new(10.1, 64.0, -0.0), Vec3::repeat(0.5), rotation);
    carrier.set_pose(pose.unwrap()).unwrap();
    carrier
}

/// A hollow hull of 3,508 cells in 145 states, with 140 payloads of about 100 KB in all.
pub fn ship() -> Vec<(BlockPos, Cell)> {
    let hull = (0..64 * 24 * 18)
        .map(|n| BlockPos::new(n / 432 - 32, n / 18 % 24 - 4, n % 18 - 9))
        .filter(|pos| pos.y == -4 || pos.z == -9 || pos.z == 8);
    let cell = |n: u32| Cell {
        payload: (n % 25 == 24).then(|| vec![n as u8; 715].into()),
        ..Cell::new(StateId(1 + n * 7 % 145))
    };
    hull.zip((0..3508).map(cell)).collect()
}

/// 262,144 cells in a solid cube, and as many with a section each.
pub fn cube(spacing: i32) -> impl Iterator<Item = (BlockPos, Cell)> {
    let pos = move |n: i32| [n >> 12, n >> 6 & 63, n & 63].map(|value| (value - 32) * spacing);
    (0..1 << 18).map(move |n| (pos(n).into(), Cell::new(StateId(1 + n as u32 % (STATES - 1)))))
}

//! A world of air on a simulated disk, and short ways to ask things of it.

use std::{
    ops::{Deref, DerefMut},
    sync::{Arc, LazyLock},
};

pub use keel_adapters::{Holdings, Reach, Stack};
pub use keel_model::{Carrier, Cell, Limits, Pose, Rotation, Step, Uuid, Vec3};
pub use keel_residency::{ChunkStatus, Pause, Place, State};
pub use keel_sandbox::{DimensionOptions, Error, Options, Sandbox, Void, overworld};
pub use keel_server::*;
pub use keel_store::Holder;
use keel_store::SimulatedDisk;
use keel_voxel::Registry;
pub use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key, ShapeKind};

pub const GAME: Caller = Caller::Game;
pub const PLAYER: Uuid = Uuid::from_u128(0xa11ce);

pub struct Yard {
    sandbox: Sandbox,
    pub options: Options,
    pub disk: SimulatedDisk,
}

impl Deref for Yard {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Yard {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

pub fn key(text: &str) -> Key {
    text.parse().unwrap()
}

pub fn nether() -> Key {
    key("minecraft:the_nether")
}

pub fn vec(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn slide(x: f64, y: f64, z: f64) -> Step {
    step(vec(x, y, z), 0.0)
}

pub fn step(translation: Vec3, yaw_degrees: f64) -> Step {
    Step::new(translation, Vec3::y() * yaw_degrees.to_radians(), &Limits::HARD_CAPS).unwrap()
}

pub fn stack(item: &str, count: u32) -> Stack {
    Stack::new(key(&format!("minecraft:{item}")), count)
}

pub fn cuboid(min: [i32; 3], max: [i32; 3]) -> impl Iterator<Item = [i32; 3]> + Clone {
    let span = move |axis: usize| min[axis]..=max[axis];
    span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])))
}

pub fn chunks(min: [i32; 2], max: [i32; 2]) -> ChunkArea {
    ChunkArea { min: ChunkPos::new(min[0], min[1]), max: ChunkPos::new(max[0], max[1]) }
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f64) {
    assert!((found - expected).amax() <= tolerance, "{found:?} is not {expected:?}");
}

impl Yard {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut Options)) -> Self {
        static VOID: LazyLock<Options> = LazyLock::new(|| Options::with_terrain(Void));
        let mut options = Options { threads: false, view_chunks: 2, ..VOID.clone() };
        options.dimensions.insert(nether(), DimensionOptions::new(Void));
        change(&mut options);
        let disk = SimulatedDisk::new(1);
        let sandbox = Sandbox::open(Arc::new(disk.clone()), options.clone()).unwrap();
        Self { sandbox, options, disk }
    }

    /// Saves, cuts the power, and opens the world again with nothing loaded.
    pub fn restart(&mut self) {
        self.save().unwrap();
        self.disk = self.disk.power_cut();
        self.sandbox = Sandbox::open(Arc::new(self.disk.clone()), self.options.clone()).unwrap();
    }

    /// Keeps chunks of the overworld ticking, and the carriers over them resident.
    pub fn attend(&mut self, area: ChunkArea) {
        self.force(&overworld(), area, ChunkStatus::Ticking).unwrap();
        let watcher = Uuid::from_u64_pair(area.min.x as u64, area.min.z as u64);
        self.server.watch(watcher, Some(Place { dimension: overworld(), area }));
    }

    /// Attends the chunks around a block.
    pub fn around(mut self, pos: [i32; 3]) -> Self {
        let ChunkPos { x, z } = BlockPos::from(pos).chunk();
        self.attend(chunks([x - 4, z - 4], [x + 4, z + 4]));
        self
    }

    pub fn ask<T>(&mut self, request: impl FnOnce(&mut Server, &mut dyn Host) -> T) -> T {
        request(&mut self.sandbox.server, &mut self.sandbox.game)
    }

    pub fn cell(&mut self, state: &str, holdings: Option<Holdings>) -> Cell {
        let state = self.state(state).unwrap();
        let payload = holdings.map(|it| self.game.catalog().payload(state, &it).unwrap());
        Cell { payload, ..Cell::new(state) }
    }

    pub fn put(&mut self, pos: [i32; 3], cell: Cell) {
        self.set_block(&overworld(), pos.into(), Some(cell)).unwrap();
    }

    pub fn set(&mut self, pos: [i32; 3], state: &str) {
        let cell = self.cell(state, None);
        self.put(pos, cell);
    }

    pub fn fill(&mut self, min: [i32; 3], max: [i32; 3], state: &str) {
        let cell = self.cell(state, None);
        cuboid(min, max).for_each(|pos| self.put(pos, cell.clone()));
    }

    pub fn stock(&mut self, pos: [i32; 3], state: &str, stacks: impl IntoIterator<Item = Stack>) {
        let holdings = Holdings { items: (0..).zip(stacks).collect(), ..Holdings::default() };
        let cell = self.cell(state, Some(holdings));
        self.put(pos, cell);
    }

    pub fn counter(&mut self, pos: [i32; 3], count: i64) {
        let cell = self.cell("keel:counter", Some(Holdings { count, ..Holdings::default() }));
        self.put(pos, cell);
    }

    pub fn at(&mut self, pos: [i32; 3]) -> Option<Cell> {
        self.block(&overworld(), pos.into()).unwrap()
    }

    pub fn name_at(&mut self, pos: [i32; 3]) -> String {
        let state = self.at(pos).map(|cell| cell.state);
        state.map_or("air".into(), |state| self.game.catalog().name(state).unwrap().into_owned())
    }

    pub fn blocks(&mut self, min: [i32; 3], max: [i32; 3]) -> Vec<([i32; 3], Cell)> {
        cuboid(min, max).filter_map(|pos| Some((pos, self.at(pos)?))).collect()
    }

    /// Assembles a box, with its lowest corner as cell (0, 0, 0).
    pub fn try_lift(&mut self, min: [i32; 3], max: [i32; 3]) -> Result<CarrierId, Refusal> {
        let assembly = Assembly::new(overworld(), Selection::Box(min.into(), max.into()));
        let assembly = Assembly { origin: Some(min.into()), ..assembly };
        self.ask(|server, host| server.assemble(host, GAME, &assembly))
    }

    /// Assembles a box, and has the chunks around it arrive without ticking it.
    pub fn lift(&mut self, min: [i32; 3], max: [i32; 3]) -> CarrierId {
        self.try_lift(min, max).unwrap()
    }

    /// A solid carrier of planks.
    pub fn raft(&mut self, min: [i32; 3], max: [i32; 3]) -> CarrierId {
        self.fill(min, max, "oak_planks");
        self.lift(min, max)
    }

    pub fn land(&mut self, id: CarrierId) -> Result<(), Refusal> {
        self.ask(|server, host| server.disassemble(host, GAME, id)).map(drop)
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| assert_eq!(self.tick().unwrap().save_error, None));
    }

    pub fn drive_all(&mut self, steps: &[(CarrierId, Step)]) -> Vec<Motion> {
        for &(id, step) in steps {
            self.ask(|server, host| server.drive(host, GAME, id, step)).unwrap();
        }
        self.tick().unwrap().motions
    }

    pub fn drive(&mut self, id: CarrierId, step: Step) -> Motion {
        self.drive_all(&[(id, step)]).remove(0)
    }

    /// Takes a step so many times, all clear.
    #[track_caller]
    pub fn sail(&mut self, id: CarrierId, step: Step, ticks: usize) {
        for tick in 0..ticks {
            assert_eq!(self.drive(id, step).end, End::Clear, "in tick {tick}");
        }
    }

    pub fn quarter_turn(&mut self, id: CarrierId) {
        self.sail(id, step(Vec3::zeros(), 5.0), 18);
    }

    /// Asks for a transfer until the destination has loaded.
    pub fn send(&mut self, id: CarrierId, dimension: &Key, pose: Pose) -> Result<(), Refusal> {
        for _ in 0..10 {
            match self.ask(|server, host| server.transfer(host, GAME, id, dimension, pose)) {
                Err(Refusal::Paused(_)) => self.run(1),
                outcome => return outcome,
            }
        }
        panic!("the destination never loads");
    }

    pub fn carrier(&self, id: CarrierId) -> &Carrier {
        self.server.carrier(id).unwrap()
    }

    pub fn position(&self, id: CarrierId) -> Vec3 {
        self.carrier(id).pose().translation()
    }

    pub fn cell_id(&self, id: CarrierId, pos: [i32; 3]) -> CellId {
        CellId::of(self.carrier(id), pos.into()).unwrap()
    }

    pub fn holdings(&self, id: CarrierId, pos: [i32; 3]) -> Holdings {
        <dyn Content>::rules(self.game.catalog())
            .view(self.carrier(id))
            .holdings(pos.into())
            .unwrap()
    }

    pub fn items(&mut self) -> i64 {
        self.census().unwrap().total()
    }

    pub fn residency(&self, id: CarrierId) -> State {
        let Some(Status::Sound(state)) = self.server.status(id.uuid) else {
            panic!("{id} is gone")
        };
        state
    }

    pub fn world(&mut self) -> &mut keel_sandbox::Dimension {
        self.game.dimension_mut(&overworld()).unwrap()
    }

    /// Whether the store has been told of any transfer since the last save.
    pub fn has_written(&self) -> bool {
        self.server.store().has_links()
    }
}

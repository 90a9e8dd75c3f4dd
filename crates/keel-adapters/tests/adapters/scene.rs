//! A carrier with its machinery, addressed by `[x, y, z]`.

use keel_adapters::{
    Aboard, Adapters, Blocks, Fault, Holdings, Level, LevelError, Machinery, Reach, Rules, Stack,
    View,
};
use keel_builds::BlockTable;
use keel_model::{Carrier, Cell, Identity, Limits, Pose, Uuid, Vec3};
use keel_voxel::BlockPos;

use crate::{
    host::{Nbt, TABLE, key},
    world::World,
};

pub type At = [i32; 3];

pub struct Host {
    pub adapters: Adapters,
    pub table: BlockTable,
    pub nbt: Nbt,
}

impl Host {
    pub fn rules(&self) -> Rules<'_> {
        Rules { adapters: &self.adapters, registry: &self.table, contents: &self.nbt }
    }
}

pub struct Scene {
    pub host: Host,
    pub limits: Limits,
    pub carrier: Carrier,
    pub machinery: Machinery,
}

impl Scene {
    pub fn new(blocks: &[(At, &str)]) -> Self {
        Self::with(Adapters::vanilla(), blocks)
    }

    pub fn with(adapters: Adapters, blocks: &[(At, &str)]) -> Self {
        let (mut table, limits) = (TABLE.clone(), Limits::DEFAULT);
        let cell = |&(at, text): &(At, &str)| (at.into(), Cell::new(table.intern(text).unwrap()));
        let cells: Vec<_> = blocks.iter().map(cell).collect();
        let identity = Identity { uuid: Uuid::from_u128(1), generation: 1, dimension: key("sea") };
        let pose = Pose::at(Vec3::zeros()).unwrap();
        let carrier = Carrier::new(identity, pose, cells, &limits, &table).unwrap();
        let host = Host { adapters, table, nbt: Nbt::default() };
        Self { machinery: Machinery::of(&carrier, host.rules()), host, limits, carrier }
    }

    pub fn run<T>(&mut self, work: impl FnOnce(&mut Machinery, &mut dyn Blocks, Rules) -> T) -> T {
        let Self { host, limits, carrier, machinery } = self;
        let result =
            work(machinery, &mut Aboard { carrier, limits, registry: &host.table }, host.rules());
        assert_eq!(self.carrier.open_savepoints(), 0);
        result
    }

    pub fn faults_of_a_tick(&mut self) -> Vec<Fault> {
        self.run(|machinery, blocks, rules| machinery.tick(blocks, rules))
    }

    #[track_caller]
    pub fn tick(&mut self, ticks: usize) {
        for _ in 0..ticks {
            assert_eq!(self.faults_of_a_tick(), []);
        }
    }

    pub fn edit<T>(
        &mut self,
        work: impl FnOnce(&mut Level) -> Result<T, LevelError>,
    ) -> Result<T, LevelError> {
        self.run(|machinery, blocks, rules| machinery.edit(blocks, rules, work))
    }

    /// Places a block, or mines one if `text` is empty.
    pub fn set(&mut self, at: At, text: &str) {
        _ = self.carrier.remove(at.into());
        if !text.is_empty() {
            let cell = Cell::new(self.host.table.intern(text).unwrap());
            self.carrier.place(at.into(), cell, &self.limits, &self.host.table).unwrap();
        }
        self.run(|machinery, blocks, rules| machinery.blocks_changed(blocks, rules, [at.into()]));
    }

    pub fn damage(&mut self, at: At) {
        self.carrier.set_payload(at.into(), Some("not NBT".into()), &self.limits).unwrap();
    }

    pub fn use_block(&mut self, at: At) -> bool {
        self.edit(|level| level.use_block(at.into())).unwrap()
    }

    #[track_caller]
    pub fn fill(&mut self, at: At, slot: usize, stack: Stack) {
        let count = self.edit(|level| level.insert(at.into(), Reach::Slot(slot), &stack));
        assert_eq!(count, Ok(stack.count));
    }

    /// Saves the carrier and loads it again, with new machinery.
    pub fn restart(&mut self) {
        let saved = self.carrier.encode(&self.host.table).unwrap();
        self.carrier = Carrier::decode(&saved, &self.limits, &self.host.table).unwrap();
        self.machinery = Machinery::of(&self.carrier, self.host.rules());
    }

    /// The same blocks, as a host's world, and the machinery that it makes as they load.
    pub fn to_world(&self) -> (World, Machinery) {
        let (mut world, mut machinery) = (World::default(), Machinery::default());
        world.now.cells.extend(self.carrier.cells().map(|cell| (cell.pos, cell.to_cell())));
        world.now.ticks.extend(self.carrier.scheduled_ticks());
        machinery.refresh(&world, self.host.rules(), world.now.cells.keys().copied());
        (world, machinery)
    }

    pub fn view(&self) -> View<'_> {
        self.host.rules().view(&self.carrier)
    }

    pub fn holdings(&self, at: At) -> Holdings {
        self.view().holdings(at.into()).unwrap()
    }

    pub fn count(&self, at: At, item: &str) -> u32 {
        let stacks = self.holdings(at).items.into_iter().map(|(_, stack)| stack);
        stacks.filter(|stack| stack.item == key(item)).map(|stack| stack.count).sum()
    }

    pub fn get(&self, at: At, property: &str) -> &str {
        self.host.table.property(self.carrier.state(BlockPos::from(at)).unwrap(), property).unwrap()
    }

    pub fn is(&self, at: At, property: &str) -> bool {
        self.get(at, property) == "true"
    }
}

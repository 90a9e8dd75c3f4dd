use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use keel_model::{Carrier, Cell, Identity, Limits, Pose, Step, Uuid, Vec3};
use keel_store::{
    Disk, Error, FILE_NAME, Holder, Image, Options, Quarantine, SimulatedDisk, Source, Store,
    Writer,
};
use keel_voxel::{BlockPos, ChunkPos, Key, Registry, StateId};

/// The first state is air.
pub struct Blocks(pub &'static [&'static str]);

pub const BLOCKS: Blocks = Blocks(&["game:air", "game:planks", "game:chest", "mod:engine"]);
pub const PLANKS: StateId = StateId(1);
pub const CHEST: StateId = StateId(2);
pub const ENGINE: StateId = StateId(3);
pub const LIMITS: Limits = Limits::HARD_CAPS;
pub const HOLD: BlockPos = BlockPos::new(0, 1, 0);

impl Registry for Blocks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        self.0.get(state.0 as usize).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        self.0.iter().position(|&known| known == name).map(|id| StateId(id as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 == 0
    }
}

pub fn key(text: &str) -> Key {
    text.parse().unwrap()
}

pub fn uuid(number: u128) -> Uuid {
    Uuid::from_u128(number)
}

pub fn chunk(x: i32) -> Holder {
    Holder::Chunk { dimension: key("game:sea"), pos: ChunkPos::new(x, -1) }
}

/// A deck of planks in rows of 16, and a chest at [`HOLD`].
pub fn ship(number: u128, planks: i32, cargo: &[u8]) -> Carrier {
    let identity = Identity { uuid: uuid(number), generation: 1, dimension: key("game:sea") };
    let deck = (0..planks).map(|n| (BlockPos::new(n % 16 - 2, 0, n / 16), Cell::new(PLANKS)));
    let chest = (HOLD, Cell::new(CHEST).with_payload(cargo.to_vec()));
    let pose = Pose::at(Vec3::new(10.0, 64.0, -3.0)).unwrap();
    Carrier::new(identity, pose, deck.chain([chest]), &LIMITS, &BLOCKS).unwrap()
}

pub fn sail(ship: &mut Carrier) {
    let step = Step::new(Vec3::new(0.7, 0.0, 0.1), Vec3::y() * 0.03, &LIMITS).unwrap();
    ship.advance(&step, 1.0).unwrap();
}

/// What a game has in memory.
#[derive(Default)]
pub struct World {
    pub images: BTreeMap<Holder, Vec<u8>>,
    pub carriers: BTreeMap<Uuid, Carrier>,
}

impl World {
    pub fn put(&mut self, store: &mut Store, holder: &Holder, image: impl AsRef<[u8]>) {
        self.images.insert(holder.clone(), image.as_ref().into());
        store.link(holder.clone());
    }

    pub fn launch(&mut self, store: &mut Store, carrier: Carrier) {
        store.link(Holder::Carrier(carrier.identity().uuid));
        self.carriers.insert(carrier.identity().uuid, carrier);
    }

    pub fn ship(&mut self, number: u128) -> &mut Carrier {
        self.carriers.get_mut(&uuid(number)).unwrap()
    }
}

impl Source for World {
    fn image(&mut self, holder: &Holder) -> Option<Image> {
        let snapshot = self.images.get(holder)?.clone();
        Some(Image::deferred(move || snapshot.into()))
    }

    fn carrier(&self, uuid: Uuid) -> Option<(&Carrier, &dyn Registry)> {
        Some((self.carriers.get(&uuid)?, &BLOCKS))
    }
}

pub fn try_open(disk: &SimulatedDisk) -> Result<Store, Error> {
    Store::open(Arc::new(disk.clone()), Options { writer: Writer::Caller, must_exist: false })
}

pub fn open(disk: &SimulatedDisk) -> Store {
    try_open(disk).unwrap()
}

pub fn inspect(disk: &SimulatedDisk) -> Result<Store, Error> {
    Store::inspect(Arc::new(disk.clone()))
}

pub fn fresh() -> (SimulatedDisk, Store, World) {
    let disk = SimulatedDisk::new(1);
    let store = open(&disk);
    (disk, store, World::default())
}

pub fn load(store: &Store, number: u128) -> Result<Carrier, Quarantine> {
    store.load_carrier(uuid(number), &BLOCKS, &|_| true)
}

pub fn file_of(disk: &SimulatedDisk) -> Vec<u8> {
    disk.read(FILE_NAME, usize::MAX).unwrap().unwrap()
}

pub fn disk_with(file: &[u8]) -> SimulatedDisk {
    let disk = SimulatedDisk::new(1);
    disk.replace(FILE_NAME, file).unwrap();
    disk.sync().unwrap();
    disk.fork(1)
}

/// Edits one record behind the store's back, so that redb's own checksums still hold. An empty
/// value is a missing record.
pub fn edit_record(
    disk: &SimulatedDisk,
    key: &[u8],
    edit: impl FnOnce(&mut Vec<u8>),
) -> SimulatedDisk {
    use redb::ReadableTable;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, file_of(disk)).unwrap();
    let database = redb::Database::open(&file).unwrap();
    let transaction = database.begin_write().unwrap();
    let definition = redb::TableDefinition::<&[u8], &[u8]>::new("keel");
    let mut table = transaction.open_table(definition).unwrap();
    let mut value = table.get(key).unwrap().map_or_default(|value| value.value().to_vec());
    edit(&mut value);
    if value.is_empty() { table.remove(key) } else { table.insert(key, &*value) }.unwrap();
    drop(table);
    transaction.commit().unwrap();
    drop(database);
    disk_with(&std::fs::read(&file).unwrap())
}

/// Makes the checksum at the end of a value right again.
pub fn reseal(value: &mut [u8]) {
    let (body, checksum) = value.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(body).to_le_bytes();
}

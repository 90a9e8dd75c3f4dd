//! A saved world in which one file, or one record of the store, is replaced. It is then played.

use std::{
    collections::BTreeMap,
    fmt, io,
    sync::{Arc, LazyLock},
};

use flate2::read::GzDecoder;
use keel_model::{Limits, Step, Uuid, Vec3};
use keel_sandbox::{Error, Flat, Options, Sandbox, overworld};
use keel_server::{
    Caller, CartOrder, Endpoint, NewCart, Spoils,
    adapters::{Reach, Stack},
    rails::{RailKind, Side},
    residency::ChunkStatus,
};
use keel_store::{Disk, DiskFile, FILE_NAME, Holder, SimulatedDisk};
use keel_voxel::{BlockPos, ChunkArea, ChunkPos};
use redb::{BackendError, ReadableTable, StorageBackend, TableDefinition};

use crate::{
    fixture, named,
    records::{CARRIER_HEADER_BYTES, RAIL_HEADER_BYTES, seal_carrier, seal_rail},
    split_named,
};

/// As in the golden world.
const PLAYER: Uuid = Uuid::from_u128(7);
const CHUNKS: ChunkArea = ChunkArea { min: ChunkPos::new(0, 0), max: ChunkPos::new(1, 0) };
const FILE_HEADER_BYTES: usize = 12;
const HEADER_KEY: &[u8] = &[0];

static OPTIONS: LazyLock<Options> = LazyLock::new(|| Options {
    threads: false,
    view_chunks: 0,
    ..Options::with_terrain(Flat { surface: 64 })
});

/// The golden world with a cart of coal, as it is saved, and with its images still in the journal.
static WORLDS: LazyLock<[SimulatedDisk; 2]> = LazyLock::new(|| {
    let text = io::read_to_string(GzDecoder::new(&fixture("sandbox-v1.json.gz")[..])).unwrap();
    let (files, disk) =
        (serde_json::from_str::<BTreeMap<String, Vec<u8>>>(&text), SimulatedDisk::new(1));
    files.unwrap().iter().for_each(|(name, file)| disk.replace(name, file).unwrap());
    let mut sandbox = enter(&disk).unwrap();
    let (Sandbox { server, game, .. }, at) = (&mut sandbox, |x| BlockPos::new(x, 64, 2));
    for x in 2..6 {
        server
            .lay_rail(game, Caller::Game, &overworld(), at(x), RailKind::Standard, Side::East)
            .unwrap();
    }
    let new =
        NewCart::new(overworld(), at(2), "minecraft:chest_minecart".parse().unwrap(), Side::East);
    let cart = server.add_cart(game, Caller::Game, &new).unwrap();
    let coal = Stack::new("minecraft:coal".parse().unwrap(), 9);
    server.insert_items(game, Caller::Game, &Endpoint::Cart(cart, Reach::All), &coal).unwrap();
    server.order_cart(game, Caller::Game, cart, CartOrder::Speed(8.0)).unwrap();
    sandbox.save().unwrap();
    let saved = disk.fork(1);
    let chunk = Holder::Chunk { dimension: overworld(), pos: CHUNKS.max };
    [chunk, Holder::Player(PLAYER)].into_iter().for_each(|it| sandbox.server.store_mut().link(it));
    sandbox.server.save(&mut sandbox.game).unwrap();
    let journalled = disk.fork(1);
    // Closes the store cleanly, which spares every input a recovery.
    [saved, journalled].map(|disk| {
        edit_store(&disk, |_| ());
        disk
    })
});

fn enter(disk: &SimulatedDisk) -> Result<Sandbox, Error> {
    let mut sandbox = Sandbox::open(Arc::new(disk.clone()), OPTIONS.clone())?;
    sandbox.force(&overworld(), CHUNKS, ChunkStatus::Ticking)?;
    sandbox.join(PLAYER, &overworld(), Vec3::new(0.5, 64.0, 0.5))?;
    Ok(sandbox)
}

/// Tells whether nothing was found damaged.
fn play(disk: &SimulatedDisk) -> bool {
    let Ok(mut sandbox) = enter(disk) else { return false };
    let is_sound = sandbox.server.store().check().is_ok_and(|problems| problems.is_empty());
    let failed_ticks = (0..4).filter(|_| sandbox.tick().is_err()).count();
    let is_counted = sandbox.census().is_ok_and(|it| it.quarantined == 0);
    let is_whole =
        sandbox.game.lost_entities().next().is_none() && sandbox.server.carts().len() == 1;
    wreck(&mut sandbox);
    sandbox.close().is_ok() && is_sound && failed_ticks == 0 && is_counted && is_whole
}

/// A value that loads may still be one that the next change trips over.
fn wreck(sandbox: &mut Sandbox) {
    let step = Step::new(Vec3::y() * 0.5, Vec3::y() * 0.05, &Limits::DEFAULT).unwrap();
    for id in sandbox.server.carriers() {
        _ = sandbox.server.drive(&sandbox.game, Caller::Game, id, step);
    }
    _ = sandbox.tick();
    let Sandbox { server, game, .. } = sandbox;
    for id in server.carriers() {
        _ = server.destroy(game, Caller::Game, id);
    }
    for cart in server.carts() {
        _ = server.break_cart(game, Caller::Game, cart, Spoils::Drop);
    }
    _ = sandbox.tick();
}

pub fn file(input: &[u8]) -> bool {
    let Some((name, covered)) = split_named(input) else { return false };
    let (disk, name) = (WORLDS[0].fork(1), String::from_utf8_lossy(name));
    let file = [&b"KEELSAND"[..], &crc32fast::hash(covered).to_le_bytes(), covered].concat();
    disk.replace(&name, &file).is_ok() && play(&disk)
}

pub fn file_seeds() -> Vec<Vec<u8>> {
    let names = WORLDS[0].list().unwrap().into_iter().filter(|name| !name.starts_with("keel."));
    let read = |name: &str| WORLDS[0].read(name, usize::MAX).unwrap().unwrap();
    names.map(|name| named(name.as_bytes(), &read(&name)[FILE_HEADER_BYTES..])).collect()
}

pub fn store_record(input: &[u8]) -> bool {
    let Some((key, body)) = split_named(input) else { return false };
    let body = match key {
        [2, ..] => seal_carrier(body),
        [7, rest @ ..] if let Some(name) = rest.get(..17) => seal_rail(name, body),
        _ => body.to_vec(),
    };
    let disk = WORLDS[1].fork(1);
    edit_store(&disk, |table| {
        table.insert(key, &*seal(&body)).unwrap();
        let mut records = read_all(table);
        let mut header = records.remove(HEADER_KEY).unwrap();
        let shares = records.iter().map(|(key, body)| {
            crc32fast::hash(&[key, &crc32fast::hash(body).to_le_bytes()[..]].concat())
        });
        if let Some(digest) = header.last_chunk_mut() {
            *digest = shares.map(u64::from).sum::<u64>().to_le_bytes();
        }
        table.insert(HEADER_KEY, &*seal(&header)).unwrap();
    });
    play(&disk)
}

pub fn store_seeds() -> Vec<Vec<u8>> {
    let records = edit_store(&WORLDS[1].fork(1), |table| read_all(table));
    let seed = |(key, body): (&Vec<u8>, &Vec<u8>)| match key[0] {
        2 => named(key, &body[CARRIER_HEADER_BYTES..]),
        7 => named(key, &body[RAIL_HEADER_BYTES..]),
        _ => named(key, body),
    };
    records.iter().map(seed).collect()
}

type Table<'a> = redb::Table<'a, &'static [u8], &'static [u8]>;

fn seal(body: &[u8]) -> Vec<u8> {
    [body, &crc32fast::hash(body).to_le_bytes()].concat()
}

/// Each key with its body.
fn read_all(table: &Table) -> BTreeMap<Vec<u8>, Vec<u8>> {
    let records = table.iter().unwrap().map(Result::unwrap);
    let body = |value: &[u8]| value[..value.len() - 4].to_vec();
    records.map(|(key, value)| (key.value().to_vec(), body(value.value()))).collect()
}

fn edit_store<T>(disk: &SimulatedDisk, edit: impl FnOnce(&mut Table) -> T) -> T {
    let file = Backend(disk.open(FILE_NAME).unwrap());
    let database = redb::Builder::new().create_with_backend(file).unwrap();
    let transaction = database.begin_write().unwrap();
    let result = edit(&mut transaction.open_table(TableDefinition::new("keel")).unwrap());
    transaction.commit().unwrap();
    result
}

struct Backend(Box<dyn DiskFile>);

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Backend")
    }
}

impl StorageBackend for Backend {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.size()?)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        Ok(self.0.read_at(offset, out)?)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        Ok(self.0.set_len(len)?)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(self.0.sync()?)
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        Ok(self.0.write_at(offset, data)?)
    }
}

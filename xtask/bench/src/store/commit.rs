//! A durable commit, from its capture to its last sync, beside redb given the finished records.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use keel_builds::BlockTable;
use keel_model::{Bytes, Carrier, Identity, Limits, Pose, Step, Uuid, Vec3};
use keel_residency::ChunkStatus;
use keel_sandbox::{Options, Sandbox, overworld};
use keel_server::Host;
use keel_store::{FILE_NAME, Holder, Image, SimulatedDisk, Source, Store};
use keel_voxel::{BlockPos, ChunkArea, Registry};
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};

use super::{SUITE, new_folder, open, timed};
use crate::{
    Subject,
    report::{Report, Row},
    timing::race_parts,
};

const TABLE: TableDefinition<&[u8], &[u8]> = TableDefinition::new("keel");
const SHIP: Uuid = Uuid::from_u128(0);

type Records = BTreeMap<Vec<u8>, Vec<u8>>;

/// What a commit holds.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// The whole ship, and the chunks under it.
    Transfer,
    Pose,
}

pub(super) fn run(subject: &Subject, report: &mut Report) -> Result<()> {
    for (case, change, others) in [
        ("commit", Change::Transfer, 0),
        ("commit-pose", Change::Pose, 0),
        ("commit-crowded", Change::Transfer, 200),
    ] {
        report.case(case, |rounds| measure(subject, case, change, others, rounds))?;
    }
    Ok(())
}

struct World<'a> {
    carriers: BTreeMap<Uuid, Carrier>,
    chunks: BTreeMap<Holder, Bytes>,
    table: &'a BlockTable,
}

impl Source for World<'_> {
    fn image(&mut self, holder: &Holder) -> Option<Image> {
        Some(self.chunks.get(holder)?.clone().into())
    }

    fn carrier(&self, uuid: Uuid) -> Option<(&Carrier, &dyn Registry)> {
        Some((self.carriers.get(&uuid)?, self.table))
    }
}

impl<'a> World<'a> {
    fn new(Subject { build, table }: &'a Subject, others: u128) -> Result<Self> {
        let mut carriers = BTreeMap::new();
        for uuid in (0..=others).map(Uuid::from_u128) {
            let identity = Identity { uuid, generation: 1, dimension: overworld() };
            carriers.insert(uuid, build.to_carrier(identity, Pose::IDENTITY, table)?.0);
        }
        let options = Options { threads: false, ..Options::default() };
        let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
        let far_corner = BlockPos::from(build.size().map(|side| side - 1));
        let area = ChunkArea { min: BlockPos::default().chunk(), max: far_corner.chunk() };
        sandbox.force(&overworld(), area, ChunkStatus::Loaded)?;
        let mut chunks = BTreeMap::new();
        for holder in area.chunks().map(|pos| Holder::Chunk { dimension: overworld(), pos }) {
            let image = sandbox.game.image(&holder).context("a chunk did not load")?;
            chunks.insert(holder, image.into_bytes());
        }
        Ok(Self { carriers, chunks, table })
    }

    fn commit(&mut self, store: &mut Store, change: Change) -> Result<()> {
        let step = Step::new(Vec3::x() / 8.0, Vec3::zeros(), &Limits::DEFAULT)?;
        self.carriers.get_mut(&SHIP).context("there is no ship")?.advance(&step, 1.0)?;
        store.mark_changed(SHIP);
        if change == Change::Transfer {
            store.link(Holder::Carrier(SHIP));
            self.chunks.keys().for_each(|chunk| store.link(chunk.clone()));
        }
        Ok(store.flush(self)?)
    }
}

fn measure(
    subject: &Subject,
    case: &'static str,
    change: Change,
    others: u128,
    rounds: u32,
) -> Result<Row> {
    let (folder, mut world) = (new_folder()?, World::new(subject, others)?);
    let folder = folder.path();
    let mut store = open(folder)?;
    world.carriers.keys().for_each(|&uuid| store.link(Holder::Carrier(uuid)));
    world.commit(&mut store, Change::Transfer)?;
    let before = read_records(folder)?;
    world.commit(&mut store, change)?;
    let mut changed = read_records(folder)?;
    changed.retain(|key, value| before.get(key) != Some(value));

    let peer = Database::create(folder.join("peer.redb"))?;
    write_records(&peer, &before)?;
    let [keel_ns, peer_ns] = race_parts(
        rounds,
        [&mut || Ok(timed(|| world.commit(&mut store, change))?.1), &mut || {
            Ok(timed(|| write_records(&peer, &changed))?.1)
        }],
    )?;

    drop(store);
    let saved = open(folder)?.load_carrier(SHIP, world.table, &|_| true)?;
    ensure!(saved == world.carriers[&SHIP], "the store has another ship than the last committed");
    let bytes: usize = changed.iter().map(|(key, value)| key.len() + value.len()).sum();
    let (records, times) = (changed.len(), keel_ns / peer_ns);
    let note = format!("{times:.2}× bare redb's time, for {bytes} bytes in {records} records");
    Ok(Row { note, ..Row::alone(SUITE, case, keel_ns).beside("redb", peer_ns) })
}

/// From a copy, as the store is open.
fn read_records(folder: &Path) -> Result<Records> {
    let copy = folder.join("copy.redb");
    std::fs::copy(folder.join(FILE_NAME), &copy)?;
    let database = Database::open(&copy)?;
    let table = database.begin_read()?.open_table(TABLE)?;
    let records = table.iter()?.map(|it| it.map(|(k, v)| (k.value().into(), v.value().into())));
    Ok(records.collect::<Result<_, _>>()?)
}

/// Immediate and two-phase, as Keel's commits are, but without saving the allocator's state.
fn write_records(database: &Database, records: &Records) -> Result<()> {
    let mut transaction = database.begin_write()?;
    transaction.set_two_phase_commit(true);
    let mut table = transaction.open_table(TABLE)?;
    for (key, value) in records {
        table.insert(key.as_slice(), value.as_slice())?;
    }
    drop(table);
    Ok(transaction.commit()?)
}

//! Assembles a chest from a chunk into a carrier, and cuts the power at every disk operation in
//! turn. The apples are always in exactly one place.
//! Run with `cargo run -p keel-store --example power_cut`.

use std::{borrow::Cow, error::Error, sync::Arc};

use keel_model::{Bytes, Carrier, Cell, Identity, Limits, Pose, Uuid};
use keel_store::{
    Disk, Gate, Holder, Image, Loaded, Options, SimulatedDisk, Source, Stamp, Store, Writer,
};
use keel_voxel::{BlockPos, ChunkPos, Registry, StateId};

const RAFT: Uuid = Uuid::from_u128(1);

/// One chunk, which is just its chest's contents, and perhaps a raft.
struct Game {
    chunk: Bytes,
    raft: Option<Carrier>,
}

impl Source for Game {
    fn image(&mut self, _the_chunk: &Holder) -> Option<Image> {
        Some(self.chunk.clone().into())
    }

    fn carrier(&self, _the_raft: Uuid) -> Option<(&Carrier, &dyn Registry)> {
        Some((self.raft.as_ref()?, &Chests))
    }
}

/// A registry of one block.
struct Chests;

impl Registry for Chests {
    fn name(&self, _: StateId) -> Option<Cow<'_, str>> {
        Some("game:chest".into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        (name == "game:chest").then_some(StateId(1))
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}

fn start(disk: &SimulatedDisk, chunk: &Holder) -> Result<(Store, Game), Box<dyn Error>> {
    let options = Options { writer: Writer::Caller, must_exist: false };
    let mut store = Store::open(Arc::new(disk.clone()), options)?;
    // The game's own file is a stamp and then the chunk.
    let file = disk.read("chunk", 1024)?;
    let file = file.as_ref().and_then(|file| file.split_first_chunk());
    let stamp = file.map(|(stamp, _)| Stamp(u64::from_le_bytes(*stamp)));
    let chunk = match store.load(chunk, stamp)? {
        Loaded::Journal { image, .. } => image,
        Loaded::File => file.map_or("64 apples".into(), |(_, saved)| saved.to_vec().into()),
    };
    let raft = store.carrier(RAFT).map(|_| store.load_carrier(RAFT, &Chests, &|_| true));
    Ok((store, Game { chunk, raft: raft.transpose()? }))
}

fn assemble(disk: &SimulatedDisk, chunk: &Holder) -> Result<(), Box<dyn Error>> {
    let (mut store, mut game) = start(disk, chunk)?;
    let identity =
        Identity { uuid: RAFT, generation: store.opening(), dimension: "game:sea".parse()? };
    let chest = Cell::new(StateId(1)).with_payload(std::mem::take(&mut game.chunk));
    let cells = [(BlockPos::default(), chest)];
    game.raft = Some(Carrier::new(identity, Pose::IDENTITY, cells, &Limits::DEFAULT, &Chests)?);
    store.link(chunk.clone());
    store.link(Holder::Carrier(RAFT));

    // A real game calls `commit` and `poll` at the end of each tick, and does not wait.
    store.flush(&mut game)?;
    if let Gate::Open { stamp } = store.gate(chunk) {
        disk.replace("chunk", &[&stamp.0.to_le_bytes(), &game.chunk[..]].concat())?;
        disk.sync()?;
        store.acknowledge(chunk.clone(), stamp);
    }
    Ok(store.flush(&mut game)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let chunk = Holder::Chunk { dimension: "game:sea".parse()?, pos: ChunkPos::new(0, 0) };
    let (mut ashore, mut aboard) = (0, 0);
    for operations in 0.. {
        let disk = SimulatedDisk::new(operations);
        disk.cut_after(operations);
        let result = assemble(&disk, &chunk);
        if !disk.is_cut() {
            result?;
            break;
        }
        let (_, game) = start(&disk.power_cut(), &chunk)?;
        match (game.chunk.is_empty(), game.raft) {
            (false, None) => ashore += 1,
            (true, Some(_)) => aboard += 1,
            _ => return Err("the apples were lost or duplicated".into()),
        }
    }
    println!("{ashore} power cuts left the apples ashore, {aboard} aboard, and none elsewhere");
    Ok(())
}

//! `fixtures/store-v1.redb.gz` must open for as long as version 1 is supported.

use std::io::{Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use keel_model::{Attachment, Priority, ScheduledTick, Site};
use keel_store::{Holder, Loaded, SimulatedDisk, Stamp};
use keel_voxel::ChunkPos;

use crate::support::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/store-v1.redb.gz");

/// Two openings and two commits, with a record of every kind.
fn save() -> (SimulatedDisk, World) {
    let (disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 40, b"64 apples"));
    world.launch(&mut store, ship(2, 3, b""));
    let tank = Attachment { key: key("mod:tank"), data: "fuel".into(), required: true };
    world.ship(2).set_attachment(Site::Cell(HOLD), tank, &LIMITS).unwrap();
    let priority = Priority::new(-1).unwrap();
    let tick = ScheduledTick { pos: HOLD, kind: key("game:chest"), delay: 7, priority };
    world.ship(2).schedule(tick, &LIMITS).unwrap();
    world.put(&mut store, &chunk(-5), "blocks");
    let entities = Holder::Entities { dimension: key("game:sky"), pos: ChunkPos::new(3, 70_000) };
    world.put(&mut store, &entities, "a parrot");
    world.put(&mut store, &Holder::Entity(uuid(3)), "");
    store.flush(&mut world).unwrap();
    drop(store);

    let mut store = open(&disk);
    sail(world.ship(1));
    let pose = *world.ship(1).pose();
    world.ship(1).relocate(key("game:sky"), pose).unwrap();
    store.mark_changed(uuid(1));
    world.put(&mut store, &Holder::Player(uuid(4)), "a compass");
    store.flush(&mut world).unwrap();
    (disk, world)
}

fn golden() -> SimulatedDisk {
    let mut file = Vec::new();
    GzDecoder::new(std::fs::File::open(PATH).unwrap()).read_to_end(&mut file).unwrap();
    disk_with(&file)
}

#[test]
fn the_golden_save_opens_with_all_that_was_in_it() {
    let (mut store, world) = (open(&golden()), save().1);
    assert_eq!((store.sequence(), store.opening(), store.check()), (Stamp(2), 3, Ok(vec![])));
    assert_eq!((store.carriers().len(), store.journal().len()), (2, 4));
    for number in [1, 2] {
        assert_eq!(load(&store, number).as_ref(), Ok(&world.carriers[&uuid(number)]));
    }
    for ((holder, image), stamp) in world.images.into_iter().zip([1, 1, 1, 2].map(Stamp)) {
        assert_eq!(store.load(&holder, None), Ok(Loaded::Journal { stamp, image: image.into() }));
    }
}

/// The header's digest covers the key and checksum of every other record.
#[test]
fn the_same_history_still_writes_the_same_records() {
    let header = |disk: &SimulatedDisk| {
        let mut found = Vec::new();
        edit_record(disk, &[0], |header| found.clone_from(header));
        found
    };
    assert_eq!(header(&golden()).len(), 32);
    assert_eq!(header(&save().0), header(&golden()));
}

#[test]
#[ignore = "writes the fixture; run it once for a new schema version, under a new name"]
fn write_the_golden_save() {
    let mut file = GzEncoder::new(std::fs::File::create_new(PATH).unwrap(), Compression::best());
    file.write_all(&file_of(&save().0)).unwrap();
    file.finish().unwrap();
}

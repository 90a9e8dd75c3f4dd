//! A world that was saved in format version 1 must always open, whole.

use std::{collections::BTreeMap, fs::File, path::PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use keel_model::{Attachment, Priority, ScheduledTick};
use keel_sandbox::Kind;
use keel_server::{CellId, Hold, World};

use crate::home::*;

fn path() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/sandbox-v1.json.gz")
}

fn pump(sandbox: &mut Sandbox) -> Cell {
    let note =
        Attachment { key: "mod:note".parse().unwrap(), data: "hello".into(), required: false };
    Cell { attachments: vec![note], ..Cell::new(sandbox.state("mod:pump[facing=east]").unwrap()) }
}

fn tick() -> ScheduledTick {
    let (kind, priority) = ("mod:pump".parse().unwrap(), Priority::new(-1).unwrap());
    ScheduledTick { pos: NEXT_DOOR, kind, delay: 500, priority }
}

fn kinds() -> [Kind; 4] {
    let apples = Stack::new("minecraft:apple".parse().unwrap(), 3);
    [Kind::Mob { wanders: true }, Kind::Item(apples), Kind::Arrow { stuck: false }, Kind::Snowball]
}

#[test]
#[ignore = "writes the fixture, which must not change once its format is released"]
fn write_the_golden_world() {
    let (disk, mut sandbox) = home();
    let pump = pump(&mut sandbox);
    sandbox.set_block(&overworld(), NEXT_DOOR, Some(pump)).unwrap();
    sandbox.game.dimension_mut(&overworld()).unwrap().schedule(tick());
    pocket(&mut sandbox, 9);
    let id = lift(&mut sandbox, CHEST);
    let seat = CellId::of(sandbox.server.carrier(id).unwrap(), BlockPos::default()).unwrap();
    sandbox.seat(PLAYER, seat).unwrap();
    sandbox.set_owner(PLAYER, id, true).unwrap();
    for kind in kinds() {
        sandbox.game.spawn(&overworld(), kind, Vec3::new(20.0, 80.0, 3.0), Vec3::x()).unwrap();
    }
    sandbox.close().unwrap();

    let files = disk.list().unwrap().into_iter().map(|name| (name.clone(), bytes(&disk, &name)));
    let mut out = GzEncoder::new(File::create(path()).unwrap(), Compression::best());
    std::io::Write::write_all(&mut out, &serde_json::to_vec(&BTreeMap::from_iter(files)).unwrap())
        .unwrap();
    out.finish().unwrap();
}

#[test]
fn the_golden_world_opens_whole() {
    let text = std::io::read_to_string(GzDecoder::new(File::open(path()).unwrap())).unwrap();
    let files: BTreeMap<String, Vec<u8>> = serde_json::from_str(&text).unwrap();
    let disk =
        files.iter().fold(SimulatedDisk::new(1), |disk, (name, file)| with_file(&disk, name, file));
    let mut sandbox = open(&disk).unwrap();

    assert_eq!(at(&mut sandbox, NEXT_DOOR), Ok(Some(pump(&mut sandbox))));
    assert_eq!(
        (at(&mut sandbox, CHEST), pocketed(&mut sandbox), items(&mut sandbox)),
        (Ok(None), Ok(9), 64 + 3)
    );
    let (world, carriers) =
        (sandbox.game.dimension(&overworld()).unwrap(), sandbox.server.carriers());
    assert_eq!(world.scheduled_ticks(BOTH_CHUNKS), [tick()]);
    let others = world.entities().iter().filter(|it| it.kind != Kind::Player);
    let others =
        Vec::from_iter(others.map(|it| (it.kind.clone(), it.feet(), it.actor.walker.velocity)));
    assert_eq!(others, kinds().map(|kind| (kind, Vec3::new(20.0, 80.0, 3.0), Vec3::x())));
    let berth = sandbox.game.entity(PLAYER).unwrap().1.actor.berth.unwrap();
    assert_matches!(berth.hold, Hold::Seated(..));
    assert!(
        carriers == [berth.carrier]
            && sandbox.game.player(PLAYER).unwrap().owns.contains(&berth.carrier)
    );
}

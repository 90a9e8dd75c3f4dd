use keel_store::FILE_NAME;

use crate::home::*;

fn everything(disk: &SimulatedDisk) -> Vec<(Vec<u8>, String)> {
    disk.list().unwrap().into_iter().map(|name| (bytes(disk, &name), name)).collect()
}

/// The store before an assembly, and the whole world after it.
fn old_store_and_new_world() -> (Vec<u8>, SimulatedDisk) {
    let (disk, mut sandbox) = home();
    let old_store = bytes(&disk, FILE_NAME);
    lift(&mut sandbox, CHEST);
    sandbox.close().unwrap();
    (old_store, disk)
}

#[test]
fn a_world_with_no_store_or_no_world_file_is_refused_and_left_alone() {
    let no_world = Error::Damaged { file: WORLD_FILE.into(), cause: "it is missing".into() };
    for (file, error) in [(FILE_NAME, keel_store::Error::Missing.into()), (WORLD_FILE, no_world)] {
        let (_, disk) = old_store_and_new_world();
        disk.remove(file).unwrap();
        let before = everything(&disk);
        assert_eq!(open(&disk).err(), Some(error));
        assert!(everything(&disk) == before);
    }
}

#[test]
fn a_store_that_was_rolled_back_is_refused_before_any_chunk_loads() {
    let (old_store, disk) = old_store_and_new_world();
    let rolled_back = with_file(&disk, FILE_NAME, &old_store);
    for _ in 0..3 {
        let error = open(&rolled_back).err();
        assert_matches!(error, Some(Error::RolledBack { world, store }) if world > store);
    }
    let restored = with_file(&rolled_back, FILE_NAME, &bytes(&disk, FILE_NAME));
    assert_eq!(items(&mut open(&restored).unwrap()), 64);
}

#[test]
fn a_chunk_that_is_newer_than_the_rest_of_a_backup_is_refused() {
    let (disk, mut sandbox) = home();
    let backup = disk.fork(1);
    lift(&mut sandbox, CHEST);
    sandbox.close().unwrap();
    let mixed = with_file(&backup, &file_of(CHEST), &bytes(&disk, &file_of(CHEST)));
    let loaded = at(&mut open(&mixed).unwrap(), CHEST);
    assert_matches!(loaded, Err(Error::Store(keel_store::Error::RolledBack { .. })));
}

/// A file cut short at a few lengths, and with one bit flipped in each field and in its body.
fn spoilt(file: &[u8]) -> Vec<Vec<u8>> {
    let places = [0, 8, 12, 20, file.len() / 2, file.len() - 1];
    let flip = |at: usize| [&file[..at], &[file[at] ^ 1], &file[at + 1..]].concat();
    places.into_iter().flat_map(|at| [file[..at].to_vec(), flip(at)]).collect()
}

#[test]
fn a_damaged_chunk_costs_only_itself_and_is_never_overwritten() {
    let (disk, mut sandbox) = home();
    put(&mut sandbox, NEXT_DOOR, "glass", 0);
    sandbox.close().unwrap();
    let name = file_of(CHEST);
    let another_chunk = bytes(&disk, &file_of(NEXT_DOOR));
    for contents in spoilt(&bytes(&disk, &name)).into_iter().chain([another_chunk]) {
        let disk = with_file(&disk, &name, &contents);
        let mut sandbox = open(&disk).unwrap();
        assert_matches!(at(&mut sandbox, CHEST), Err(Error::Damaged { file, .. }) if file == name);
        assert!(sandbox.force(&overworld(), BOTH_CHUNKS, ChunkStatus::Ticking).is_err());
        assert!(sandbox.tick().is_err());
        run(&mut sandbox, 3);
        let world = sandbox.game.dimension(&overworld()).unwrap();
        let status = [CHEST, NEXT_DOOR].map(|pos| world.status(pos.chunk()));
        assert_eq!(status, [ChunkStatus::Absent, ChunkStatus::Ticking]);
        sandbox.close().unwrap();
        assert_eq!(bytes(&disk, &name), contents);
    }
}

#[test]
fn a_player_with_a_damaged_file_cannot_join_and_keeps_the_file() {
    let (disk, mut sandbox) = home();
    pocket(&mut sandbox, 9);
    sandbox.close().unwrap();
    let name = file_name(&Holder::Player(PLAYER)).unwrap();
    for contents in spoilt(&bytes(&disk, &name)) {
        let disk = with_file(&disk, &name, &contents);
        let mut sandbox = open(&disk).unwrap();
        assert_matches!(pocketed(&mut sandbox), Err(Error::Damaged { file, .. }) if file == name);
        sandbox.close().unwrap();
        assert_eq!(bytes(&disk, &name), contents);
    }
}

#[test]
fn a_damaged_world_file_is_refused() {
    let (disk, _sandbox) = home();
    for contents in spoilt(&bytes(&disk, WORLD_FILE)) {
        let error = open(&with_file(&disk, WORLD_FILE, &contents)).err();
        assert_matches!(error, Some(Error::Damaged { file, .. }) if file == WORLD_FILE);
    }
}

fn resealed(mut file: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&file[12..]);
    file[8..12].copy_from_slice(&checksum.to_le_bytes());
    file
}

#[test]
fn a_file_of_another_version_is_named_as_that() {
    let (disk, _sandbox) = home();
    let mut file = bytes(&disk, WORLD_FILE);
    file[20] = 99;
    let error = open(&with_file(&disk, WORLD_FILE, &resealed(file))).err().unwrap();
    assert!(error.to_string().contains("format version 99"), "{error}");
}

#[test]
fn a_chunk_with_any_wrong_byte_under_a_right_checksum_loads_or_is_refused() {
    let (disk, mut sandbox) = home();
    sandbox.force(&overworld(), BOTH_CHUNKS, ChunkStatus::Absent).unwrap();
    let (name, mut refused) = (file_of(CHEST), 0);
    let intact = bytes(&disk, &name);
    for place in 24..intact.len() {
        run(&mut sandbox, 1);
        let mut file = intact.clone();
        file[place] ^= 0x81;
        disk.replace(&name, &resealed(file)).unwrap();
        if let Err(error) = at(&mut sandbox, CHEST) {
            assert_matches!(error, Error::Damaged { .. });
            refused += 1;
        }
    }
    assert!(refused > intact.len() / 2, "{refused} of {} are refused", intact.len());
}

#[test]
fn a_damaged_file_of_entities_costs_only_those_and_is_never_overwritten() {
    let (disk, mut sandbox) = home();
    let spawn = |sandbox: &mut keel_sandbox::Sandbox, pos| {
        let (mob, feet) = (keel_sandbox::Kind::Mob { wanders: false }, keel_model::centre(pos));
        sandbox.game.spawn(&overworld(), mob, feet, keel_model::Vec3::zeros()).unwrap()
    };
    let [lost, kept] = [CHEST, NEXT_DOOR].map(|pos| spawn(&mut sandbox, pos));
    sandbox.close().unwrap();
    let name = file_name(&Holder::Entities { dimension: overworld(), pos: CHEST.chunk() }).unwrap();
    for contents in spoilt(&bytes(&disk, &name)) {
        let disk = with_file(&disk, &name, &contents);
        let mut sandbox = open(&disk).unwrap();
        assert_eq!(sandbox.game.lost_entities().count(), 1);
        let new = spawn(&mut sandbox, CHEST);
        sandbox.close().unwrap();
        let game = open(&disk).unwrap().game;
        assert_eq!([lost, kept, new].map(|id| game.entity(id).is_some()), [false, true, true]);
        assert_eq!(bytes(&disk, &name), contents);
    }
}

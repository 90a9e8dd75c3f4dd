use std::{sync::Arc, thread, time::Duration};

use keel_model::Attachment;
use keel_store::Folder;

use crate::home::*;

#[test]
fn blocks_payloads_attachments_and_players_come_back() {
    let (disk, mut sandbox) = home();
    pocket(&mut sandbox, 9);
    let note = Attachment { key: "log:note".parse().unwrap(), data: "aft".into(), required: false };
    let barrel = Cell { attachments: vec![note], ..cell(&mut sandbox, "barrel[facing=up]", 3) };
    let (far, ground) = (BlockPos::new(-4000, -64, -17), BlockPos::new(3, 63, 3));
    sandbox.set_block(&overworld(), far, Some(barrel)).unwrap();
    sandbox.set_block(&overworld(), ground, None).unwrap();
    let sites = [CHEST, far, ground, ground.moved([1, 0, 0])];
    let before = sites.map(|pos| at(&mut sandbox, pos).unwrap());
    sandbox.close().unwrap();

    let mut sandbox = after_a_cut(&disk);
    assert_eq!(sites.map(|pos| at(&mut sandbox, pos).unwrap()), before);
    assert_eq!((pocketed(&mut sandbox), items(&mut sandbox)), (Ok(9), 67));
    // A clean end leaves everything in the sandbox's own files.
    assert_eq!(sandbox.server.store().journal().len(), 0);
}

#[test]
fn a_carrier_of_a_block_that_was_new_loads_after_a_crash() {
    let (disk, mut sandbox) = home();
    put(&mut sandbox, NEXT_DOOR, "ballast:pump", 0);
    let id = lift(&mut sandbox, NEXT_DOOR);
    run(&mut sandbox, 2);
    let mut sandbox = after_a_cut(&disk);
    assert_eq!((sandbox.server.carriers(), sandbox.census().unwrap().quarantined), (vec![id], 0));
}

#[test]
fn a_world_whose_creation_was_cut_short_opens() {
    let whole = SimulatedDisk::new(0);
    open(&whole).unwrap();
    for operations in 0..whole.operations() {
        let disk = SimulatedDisk::new(operations);
        disk.cut_after(operations);
        drop(open(&disk));
        assert!(disk.is_cut());
        for left in [disk.kill(), disk.power_cut()] {
            assert_eq!(open(&left).err(), None, "cut after {operations} operations");
        }
    }
}

#[test]
fn a_world_is_open_in_one_game_at_a_time() {
    let (disk, sandbox) = home();
    assert_eq!(open(&disk).err(), Some(keel_store::Error::Locked.into()));
    drop(sandbox);
    assert_eq!(open(&disk).err(), None);
}

#[test]
fn with_threads_on_a_real_folder_ticks_alone_bring_the_files_up_to_date() {
    let path = tempfile::tempdir().unwrap();
    let folder = Folder::existing(path.path()).unwrap();
    let options = Options { threads: true, autosave_ticks: 2, ..options() };
    let mut sandbox = settle(folder.clone(), options.clone());
    let read = |file: &str| folder.read(file, usize::MAX).unwrap();
    let (chunk, player) = (file_of(CHEST), file_name(&Holder::Player(PLAYER)).unwrap());
    let before = read(&chunk);
    pocket(&mut sandbox, 9);
    let id = lift(&mut sandbox, CHEST);
    while read(&chunk) == before || read(&player).is_none() {
        assert!(sandbox.ticks() < 60_000, "the files are never written");
        run(&mut sandbox, 1);
        thread::sleep(Duration::from_millis(1));
    }
    drop(sandbox);

    let mut sandbox = Sandbox::open(Arc::new(folder), options).unwrap();
    assert_eq!((sandbox.server.carriers(), at(&mut sandbox, CHEST)), (vec![id], Ok(None)));
    assert_eq!((pocketed(&mut sandbox), items(&mut sandbox)), (Ok(9), 64));
}

//! Opening, inspecting, and the refusals of both.

use std::{assert_matches, sync::Arc};

use keel_store::{Disk, Error, Folder, Options, SimulatedDisk, Stamp, Store};

use crate::support::*;

#[test]
fn a_store_in_a_real_folder_has_one_holder_at_a_time() {
    let temporary = tempfile::tempdir().unwrap();
    let path = temporary.path().join("world/keel");
    assert!(Folder::existing(&path).is_err());
    let open = || Store::open(Arc::new(Folder::new(&path).unwrap()), Options::default());
    let (mut store, mut world) = (open().unwrap(), World::default());
    world.launch(&mut store, ship(1, 40, b"cargo"));
    store.flush(&mut world).unwrap();
    assert_eq!(open().unwrap_err(), Error::Locked);
    assert_eq!(
        Store::inspect(Arc::new(Folder::existing(&path).unwrap())).unwrap_err(),
        Error::Locked
    );
    assert_eq!(store.check(), Ok(vec![]));

    drop(store);
    let store = open().unwrap();
    assert_eq!((store.opening(), store.sequence()), (2, Stamp(1)));
    assert_eq!(load(&store, 1).as_ref(), Ok(&*world.ship(1)));
}

#[test]
fn a_read_only_folder_gains_no_file_and_keeps_out_only_writers() {
    let temporary = tempfile::tempdir().unwrap();
    let open = || Store::open(Arc::new(Folder::new(&temporary).unwrap()), Options::default());
    let folder = Arc::new(Folder::read_only(&temporary).unwrap());
    let inspect = || Store::inspect(folder.clone());
    let store = open().unwrap();
    assert_eq!(inspect().unwrap_err(), Error::Locked);
    drop(store);

    let readers = [inspect().unwrap(), inspect().unwrap()];
    assert_eq!(open().unwrap_err(), Error::Locked);
    drop(readers);

    std::fs::remove_file(temporary.path().join("keel.lock")).unwrap();
    assert_eq!(inspect().unwrap().check(), Ok(vec![]));
    assert_matches!(Store::open(folder.clone(), Options::default()), Err(Error::Io { .. }));
    assert!(folder.create("other").is_err() && folder.remove("keel.redb").is_err());
    assert_eq!(folder.list().unwrap(), ["keel.redb"]);
}

#[test]
fn a_store_that_must_exist_is_not_created() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Arc::new(Folder::existing(&temporary).unwrap());
    let options = Options { must_exist: true, ..Options::default() };
    assert_eq!(Store::open(folder.clone(), options).unwrap_err(), Error::Missing);
    assert_eq!(Store::inspect(folder.clone()).unwrap_err(), Error::Missing);
    assert_eq!(folder.list().unwrap(), [""; 0]);
}

#[test]
fn inspecting_writes_nothing_even_after_a_crash() {
    let (disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 40, b"cargo"));
    store.flush(&mut world).unwrap();
    let disk = disk.power_cut();
    let mut store = inspect(&disk).unwrap();
    assert_eq!((store.opening(), store.check()), (1, Ok(vec![])));
    assert_eq!(load(&store, 1).as_ref(), Ok(&*world.ship(1)));
    store.mark_changed(uuid(1));
    assert_eq!(store.flush(&mut world), Err(Error::ReadOnly));
    drop(store);
    assert_eq!(disk.operations(), 0);
}

#[test]
fn another_schema_is_refused_and_left_alone() {
    let disk = edit_record(&fresh().0, &[0], |header| {
        *header = vec![2, 0, 0, 0, 0xAB, 0, 0, 0, 0];
        reseal(header);
    });
    assert_eq!(try_open(&disk).unwrap_err(), Error::UnsupportedSchema(2));
    assert_eq!(inspect(&disk).unwrap_err(), Error::UnsupportedSchema(2));
    assert_eq!(disk.operations(), 0);
}

#[test]
fn a_file_that_is_not_a_store_is_never_taken_for_a_new_one() {
    let whole = file_of(&fresh().0);
    for file in [&[], &b"hello"[..], &[0; 80_000], &whole[..100], &whole[..4096]] {
        let disk = disk_with(file);
        assert_matches!(try_open(&disk), Err(Error::Corrupt(_)));
        assert_eq!(disk.operations(), 0);
    }
}

#[test]
fn a_full_disk_refuses_to_open_until_there_is_room() {
    let disk = SimulatedDisk::new(1);
    for opening in [1, 2] {
        disk.set_full(true);
        assert_eq!(try_open(&disk).unwrap_err(), Error::DiskFull);
        disk.set_full(false);
        assert_eq!(open(&disk).opening(), opening);
    }
}

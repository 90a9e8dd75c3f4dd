//! Files that changed after they were written.

use std::assert_matches;

use keel_store::{
    Error, Holder, Listing, Loaded, Problem, Quarantine, SimulatedDisk, Stamp, Store,
};

use crate::support::*;

const CARGO: [&[u8]; 3] = [b"thirty apples", b"forty pears", b"fifty plums"];

/// Three ships and two images. The store is still open, so a copy of its file is a crashed one.
fn saved() -> (SimulatedDisk, Store, World) {
    let (disk, mut store, mut world) = fresh();
    for (number, cargo) in (0..).zip(CARGO) {
        world.launch(&mut store, ship(number, 100, cargo));
    }
    world.put(&mut store, &chunk(0), "a sandy shore");
    world.put(&mut store, &chunk(1), "a rocky shore");
    store.flush(&mut world).unwrap();
    sail(world.ship(0));
    store.mark_changed(uuid(0));
    store.flush(&mut world).unwrap();
    (disk, store, world)
}

/// Flips a bit in each copy of `text`.
fn rot(disk: &SimulatedDisk, text: &[u8]) -> SimulatedDisk {
    let mut file = file_of(disk);
    let places = Vec::from_iter((0..file.len()).filter(|&at| file[at..].starts_with(text)));
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| file[at] ^= 1);
    disk_with(&file)
}

fn record_key(tag: u8, number: u128) -> Vec<u8> {
    [&[tag][..], uuid(number).as_bytes()].concat()
}

fn assert_only_ship_1_is_damaged(store: &Store, world: &World) {
    assert_matches!(load(store, 1), Err(Quarantine::Damaged(_)));
    assert_matches!(store.check().unwrap()[..], [Problem::Carrier(bad, _)] if bad == uuid(1));
    for number in [0, 2] {
        assert_eq!(load(store, number).as_ref(), Ok(&world.carriers[&uuid(number)]));
    }
}

#[test]
fn a_rotten_record_costs_only_its_carrier_and_is_kept() {
    for crashed in [false, true] {
        let (disk, store, mut world) = saved();
        let _still_open = crashed.then_some(store);
        let disk = rot(&disk, CARGO[1]);
        let inspected = inspect(&disk).unwrap();
        assert_only_ship_1_is_damaged(&inspected, &world);
        let rotten = inspected.carrier_bytes(uuid(1)).unwrap();
        drop(inspected);

        let mut store = open(&disk);
        assert_matches!(store.carrier(uuid(1)), Some(Listing::Damaged { .. }));
        sail(world.ship(2));
        store.link(Holder::Carrier(uuid(2)));
        store.flush(&mut world).unwrap();
        let store = open(&disk.power_cut());
        assert_only_ship_1_is_damaged(&store, &world);
        assert_eq!(store.carrier_bytes(uuid(1)), Ok(rotten));
    }
}

#[test]
fn a_power_cut_while_a_rotten_file_is_copied_loses_nothing_more() {
    let (disk, _store, world) = saved();
    let rotten = rot(&disk, CARGO[1]);
    for operation in 0.. {
        let disk = rotten.fork(operation);
        disk.cut_after(operation);
        let opened = try_open(&disk);
        assert_only_ship_1_is_damaged(&open(&disk.power_cut()), &world);
        if opened.is_ok() {
            break;
        }
    }
}

#[test]
fn a_missing_short_or_foreign_record_costs_only_its_carrier() {
    let (disk, _store, world) = saved();
    let edits: [fn(&mut Vec<u8>); 4] = [
        |value| value.clear(),
        |value| value.truncate(2),
        |value| value[30] ^= 1,
        |value| {
            value[0] ^= 1;
            reseal(value);
        },
    ];
    for tag in [1, 2] {
        for edit in edits {
            let store = open(&edit_record(&disk, &record_key(tag, 1), edit));
            assert_eq!(store.carriers().len(), 3);
            assert_only_ship_1_is_damaged(&store, &world);
        }
    }
}

#[test]
fn a_rotten_image_refuses_its_holder_unless_the_file_is_as_new() {
    let (disk, _store, mut world) = saved();
    let mut store = open(&rot(&disk, b"sandy"));
    assert_eq!(store.check(), Ok(vec![Problem::Image(chunk(0))]));
    assert_eq!(store.load(&chunk(0), Some(Stamp(0))), Err(Error::DamagedImage(chunk(0))));
    assert_matches!(store.load(&chunk(1), None), Ok(Loaded::Journal { .. }));
    assert_eq!(store.load(&chunk(0), Some(Stamp(1))), Ok(Loaded::File));
    store.acknowledge(chunk(0), Stamp(1));
    store.flush(&mut world).unwrap();
    assert_eq!(store.check(), Ok(vec![]));
}

#[test]
fn an_image_with_a_rotten_stamp_refuses_its_holder_until_the_host_replaces_it() {
    let (disk, _store, mut world) = saved();
    let mut store = open(&rot(&disk, &[1u64.to_le_bytes(), (!1u64).to_le_bytes()].concat()));
    assert_eq!(store.load(&chunk(0), Some(Stamp(2))), Err(Error::DamagedImage(chunk(0))));
    store.link(chunk(0));
    store.flush(&mut world).unwrap();
    assert_eq!(store.check(), Ok(vec![Problem::Image(chunk(1))]));
}

#[test]
fn a_rotten_key_refuses_the_store_but_not_its_inspection() {
    let (disk, _store, world) = saved();
    // Each image becomes that of another chunk, so its own chunk would load stale.
    let disk = rot(&rot(&disk, b"\xFF\xFFgame:sea"), CARGO[1]);
    assert_matches!(try_open(&disk), Err(Error::Corrupt(_)));
    let store = inspect(&disk).unwrap();
    assert_eq!(store.faults().len(), 1);
    assert_matches!(store.check().unwrap()[..], [Problem::File(_), Problem::Carrier(..)]);
    assert_eq!(load(&store, 2).as_ref(), Ok(&world.carriers[&uuid(2)]));
    assert_eq!(disk.operations(), 0);
}

/// `KEEL_MUTATIONS=N` lengthens this test.
#[test]
fn a_mutated_file_is_refused_or_gives_only_what_was_saved() {
    let (disk, store, mut world) = saved();
    let crashed = file_of(&disk);
    drop(store);
    let files = [crashed, file_of(&disk)];
    let (mut refused, mut damaged) = (0, 0);
    let count = std::env::var("KEEL_MUTATIONS").map_or(600, |count| count.parse().unwrap());
    // On this file, redb aborts the process if it is allowed to commit as it closes.
    const ABORTS_ON_CLOSE: usize = 6448;
    for seed in (0..count).chain([ABORTS_ON_CLOSE]) {
        println!("seed {seed}");
        let disk = disk_with(&mutate(&files[seed % 2], seed as u64));
        if let Ok(store) = inspect(&disk) {
            _ = (store.check(), load(&store, 0));
        }
        let mut store = match try_open(&disk) {
            Ok(store) => store,
            Err(error) => {
                assert_matches!((error, disk.operations()), (Error::Corrupt(_), 0));
                refused += 1;
                continue;
            }
        };
        for number in 0..3 {
            match load(&store, number) {
                Ok(carrier) => assert_eq!(carrier, *world.ship(number)),
                Err(Quarantine::Damaged(_)) => damaged += 1,
                Err(other) => panic!("{other}"),
            }
        }
        for (holder, saved) in &world.images {
            match store.load(holder, None) {
                Ok(Loaded::Journal { image, .. }) => assert_eq!(image, saved),
                other => assert_matches!(other, Err(Error::DamagedImage(_))),
            }
        }
        store.link(Holder::Carrier(uuid(0)));
        store.flush(&mut world).unwrap();
    }
    assert!(refused > 20 && damaged > 20, "{refused} refused, {damaged} damaged");
}

fn mutate(file: &[u8], seed: u64) -> Vec<u8> {
    let (mut rng, mut file) = (fastrand::Rng::with_seed(seed), file.to_vec());
    // Most of a file is empty, and damage there shows nothing.
    let used = Vec::from_iter((0..file.len()).filter(|&at| file[at] != 0 && file[at] != 0xFF));
    let at = used[rng.usize(..used.len())] + rng.usize(..4);
    let (page, other) = (at / 4096 * 4096, rng.usize(..file.len() / 4096) * 4096);
    match rng.u8(..10) {
        0 => file.truncate(if rng.bool() { at } else { page }),
        1 => file[at / 512 * 512..][..512].fill(0),
        2 => file.copy_within(other..other + 4096, page),
        3 => file[page + rng.usize(..64)] = rng.u8(..),
        4 => file.iter_mut().skip(at).take(16).for_each(|byte| *byte = rng.u8(..)),
        _ => file[at] ^= 1 << rng.u8(..8),
    }
    file
}

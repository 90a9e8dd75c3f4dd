//! Each rule of the protocol, in the smallest scene that shows it.

use std::{
    assert_matches,
    sync::{Arc, mpsc},
    thread,
};

use keel_model::{Carrier, Uuid};
use keel_store::{
    Commit, Error, Gate, Holder, Image, Loaded, Options, SimulatedDisk, Source, Stamp, Store,
};
use keel_voxel::Registry;

use crate::support::*;

fn journal(stamp: u64, image: &'static str) -> Result<Loaded, Error> {
    Ok(Loaded::Journal { stamp: Stamp(stamp), image: image.into() })
}

/// Chunk 0 has the image "first", with stamp 1.
fn with_image() -> (SimulatedDisk, Store, World) {
    let (disk, mut store, mut world) = fresh();
    world.put(&mut store, &chunk(0), "first");
    store.flush(&mut world).unwrap();
    (disk, store, world)
}

/// Supplies one image.
struct Once(Option<Image>);

impl Source for Once {
    fn image(&mut self, _: &Holder) -> Option<Image> {
        self.0.take()
    }

    fn carrier(&self, _: Uuid) -> Option<(&Carrier, &dyn Registry)> {
        None
    }
}

#[test]
fn the_gate_is_shut_from_the_link_until_the_commit_is_durable() {
    let (_, mut store, mut world) = fresh();
    assert_eq!(store.commit(&mut world), Ok(Commit::Idle));
    world.put(&mut store, &chunk(0), "first");
    assert_eq!(store.gate(&chunk(0)), Gate::Shut);
    assert_eq!(store.gate(&chunk(1)), Gate::Open { stamp: Stamp(0) });

    assert_eq!(store.commit(&mut world), Ok(Commit::Started(Stamp(1))));
    assert_eq!((store.gate(&chunk(0)), store.sequence()), (Gate::Shut, Stamp(0)));
    assert!(!store.has_work() && !store.is_settled(&chunk(0)) && !store.forget(&chunk(0)));
    assert_eq!(store.load(&chunk(0), None), Err(Error::Unsettled(chunk(0))));

    assert_eq!(store.poll(), Ok(Some(Stamp(1))));
    assert_eq!(store.gate(&chunk(0)), Gate::Open { stamp: Stamp(1) });
    assert_eq!(store.poll(), Ok(None));
}

#[test]
fn a_link_during_a_commit_waits_for_the_next() {
    let (disk, mut store, mut world) = fresh();
    world.put(&mut store, &chunk(0), "first");
    store.commit(&mut world).unwrap();
    world.put(&mut store, &chunk(0), "second");
    assert_eq!(store.commit(&mut world), Ok(Commit::Busy));
    store.wait().unwrap();
    assert!(store.has_links());
    assert_eq!(open(&disk.fork(0).power_cut()).load(&chunk(0), None), journal(1, "first"));
    store.flush(&mut world).unwrap();
    assert_eq!(open(&disk.power_cut()).load(&chunk(0), None), journal(2, "second"));
}

#[test]
fn a_chunk_that_is_linked_on_every_tick_is_saved_from_its_committed_image() {
    let (_, mut store, mut world) = with_image();
    let mut previous = "first".to_string();
    for tick in 1..20 {
        world.put(&mut store, &chunk(0), tick.to_string());
        let committed = Gate::Committed { stamp: Stamp(tick), image: previous.into() };
        assert_eq!(store.gate(&chunk(0)), committed);
        store.commit(&mut world).unwrap();
        assert_eq!(store.gate(&chunk(0)), committed);
        store.acknowledge(chunk(0), Stamp(tick));
        store.wait().unwrap();
        previous = tick.to_string();
    }
}

#[test]
fn a_committed_image_is_not_offered_over_a_save_that_may_be_newer() {
    let (disk, mut store, _) = with_image();
    assert_eq!(store.gate(&chunk(0)), Gate::Open { stamp: Stamp(1) });
    store.link(chunk(0));
    assert_eq!(store.gate(&chunk(0)), Gate::Shut);

    let committed = Gate::Committed { stamp: Stamp(1), image: "first".into() };
    for (file, gate) in [(1, Gate::Shut), (0, committed)] {
        let mut store = open(&disk.power_cut());
        store.load(&chunk(0), Some(Stamp(file))).unwrap();
        store.link(chunk(0));
        assert_eq!(store.gate(&chunk(0)), gate);
    }
}

#[test]
fn the_higher_stamp_loads_and_the_file_wins_a_tie() {
    let mut store = open(&with_image().0.power_cut());
    assert_eq!(store.gate(&chunk(0)), Gate::Shut, "it has not been loaded");
    assert_eq!(store.load(&chunk(0), None), journal(1, "first"));
    assert_eq!(store.load(&chunk(0), Some(Stamp(0))), journal(1, "first"));
    assert_eq!(store.load(&chunk(0), Some(Stamp(1))), Ok(Loaded::File));
    assert!(store.has_image(&chunk(0)), "reading a stamp does not show that it is durable");
    assert_eq!(store.load(&chunk(1), Some(Stamp(1))), Ok(Loaded::File));
    assert_eq!(store.gate(&chunk(1)), Gate::Open { stamp: Stamp(1) });
    assert!(store.forget(&chunk(1)));
    assert_eq!(store.gate(&chunk(1)), Gate::Open { stamp: Stamp(0) });
}

#[test]
fn a_file_from_beyond_the_sequence_is_refused() {
    let refusal = Error::RolledBack { holder: chunk(5), file: Stamp(2), sequence: Stamp(1) };
    assert_eq!(with_image().1.load(&chunk(5), Some(Stamp(2))), Err(refusal));
}

#[test]
fn an_image_is_dropped_only_by_a_save_as_new_and_the_sequence_outlives_it() {
    let (disk, mut store, mut world) = with_image();
    for wrong in [0, 2] {
        store.acknowledge(chunk(0), Stamp(wrong));
        assert_eq!(store.commit(&mut world), Ok(Commit::Idle));
    }
    assert!(store.forget(&chunk(0)));
    store.acknowledge(chunk(0), Stamp(1));
    assert!(!store.has_work());
    assert_eq!(Vec::from_iter(store.journal()), [(&chunk(0), Stamp(1))]);
    store.flush(&mut world).unwrap();
    for store in [store, open(&disk.power_cut())] {
        assert_eq!((store.journal().len(), store.sequence()), (0, Stamp(2)));
    }
}

#[test]
fn an_acknowledgement_does_not_drop_the_image_that_overtook_it() {
    for overtaken_in_flight in [false, true] {
        let (disk, mut store, mut world) = with_image();
        world.put(&mut store, &chunk(0), "second");
        if overtaken_in_flight {
            store.commit(&mut world).unwrap();
        }
        store.acknowledge(chunk(0), Stamp(1));
        store.flush(&mut world).unwrap();
        assert!(store.has_image(&chunk(0)));
        assert_eq!(open(&disk.power_cut()).load(&chunk(0), None), journal(2, "second"));
    }
}

#[test]
fn a_full_disk_keeps_the_gate_shut_until_the_same_commit_lands() {
    let (disk, mut store, mut world) = with_image();
    world.put(&mut store, &chunk(1), "captured");
    disk.set_full(true);
    store.commit(&mut world).unwrap();
    world.images.insert(chunk(1), "edited since".into());
    for _ in 0..3 {
        assert_eq!(store.poll(), Err(Error::DiskFull));
        assert_eq!(store.gate(&chunk(1)), Gate::Shut);
        assert_eq!(store.commit(&mut world), Ok(Commit::Busy));
        assert_eq!(store.load(&chunk(0), None), journal(1, "first"), "loading goes on");
    }
    disk.set_full(false);
    assert_eq!(store.poll(), Ok(Some(Stamp(2))));
    assert_eq!(open(&disk.power_cut()).load(&chunk(1), None), journal(2, "captured"));
}

#[test]
fn opening_makes_what_a_killed_process_wrote_durable() {
    let (base, _store, mut world) = with_image();
    let mut rescued = 0;
    for operation in 0..20 {
        let disk = base.fork(operation);
        let mut store = open(&disk);
        store.link(chunk(0));
        disk.cut_after(operation);
        let failed = store.flush(&mut world).is_err();
        let disk = disk.kill();
        let after_kill = open(&disk);
        rescued += u32::from(failed && after_kill.sequence() == Stamp(2));
        for _ in 0..8 {
            let after_cut = open(&disk.power_cut());
            assert_eq!(after_cut.sequence(), after_kill.sequence());
            assert_eq!(after_cut.opening(), after_kill.opening() + 1);
        }
    }
    assert!(rescued > 0, "no kill left a commit readable but unsynced");
}

#[test]
fn a_holder_that_cannot_be_captured_stays_linked() {
    let (_, mut store, mut world) = fresh();
    world.put(&mut store, &chunk(0), "first");
    assert_eq!(store.commit(&mut Once(None)), Err(Error::NoImage(chunk(0))));
    let panics = Image::deferred(|| panic!("oops"));
    assert_eq!(
        store.flush(&mut Once(Some(panics))),
        Err(Error::ImagePanicked(chunk(0), "oops".into()))
    );
    let huge = vec![0; Image::MAX_BYTES + 1].into();
    assert_matches!(store.flush(&mut Once(Some(huge))), Err(Error::ImageTooLarge(..)));

    assert_eq!(store.gate(&chunk(0)), Gate::Shut);
    assert_eq!(store.commit(&mut world), Ok(Commit::Started(Stamp(1))));
}

#[test]
fn the_thread_encodes_while_the_game_goes_on_and_dropping_the_store_waits_for_it() {
    let disk = SimulatedDisk::new(1);
    let mut store = Store::open(Arc::new(disk.clone()), Options::default()).unwrap();
    let (release, released) = mpsc::channel();
    let image = Image::deferred(move || {
        released.recv().unwrap();
        thread::current().name().unwrap().to_string().into()
    });
    store.link(chunk(0));
    store.commit(&mut Once(Some(image))).unwrap();
    assert_eq!((store.poll(), store.gate(&chunk(0))), (Ok(None), Gate::Shut));
    release.send(()).unwrap();
    drop(store);
    assert_eq!(open(&disk).load(&chunk(0), None), journal(1, "keel-store"));
}

#[test]
fn the_thread_repeats_a_failed_commit() {
    let (disk, mut world) = (SimulatedDisk::new(1), World::default());
    let mut store = Store::open(Arc::new(disk.clone()), Options::default()).unwrap();
    world.put(&mut store, &chunk(0), "first");
    disk.fail_after(1);
    assert_matches!(store.flush(&mut world), Err(Error::Io { .. }));
    while store.poll().unwrap().is_none() {
        thread::yield_now();
    }
    assert_eq!(open(&disk.power_cut()).load(&chunk(0), None), journal(1, "first"));
}

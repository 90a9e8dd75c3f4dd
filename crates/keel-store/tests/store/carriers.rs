//! Saving, listing and loading carriers.

use keel_model::{Attachment, Carrier, CarrierError, Cell, Limits, Site};
use keel_store::{Bounds, CarrierSummary, Commit, Error, Holder, Listing, Quarantine, Stamp};
use keel_voxel::{BlockPos, StateId};

use crate::support::*;

fn attachment(name: &str, required: bool) -> Attachment {
    Attachment { key: key(name), data: "fuel".into(), required }
}

#[test]
fn a_listing_says_where_a_carrier_is_without_its_cells() {
    let (disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 40, b"cargo"));
    store.flush(&mut world).unwrap();
    sail(world.ship(1));
    let pose = *world.ship(1).pose();
    world.ship(1).relocate(key("game:sky"), pose).unwrap();
    store.mark_changed(uuid(1));
    assert!(store.has_work() && !store.has_links());
    store.flush(&mut world).unwrap();

    let listing = Listing::Intact(CarrierSummary {
        uuid: uuid(1),
        generation: 1,
        dimension: key("game:sky"),
        pose,
        revision: 2,
        cells_revision: 0,
        cell_count: 41,
        bounds: Some(Bounds { min: BlockPos::new(-2, 0, 0), max: BlockPos::new(13, 1, 2) }),
    });
    for store in [open(&disk.fork(0).power_cut()), store] {
        assert_eq!(Vec::from_iter(store.carriers()), [&listing]);
        assert_eq!(load(&store, 1).as_ref(), Ok(&*world.ship(1)));
    }
}

#[test]
fn a_move_does_not_rewrite_the_cells_even_after_a_restart() {
    let (mut disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 30_000, b"cargo"));
    store.flush(&mut world).unwrap();
    assert!(store.carrier_bytes(uuid(1)).unwrap().len() > 300_000);
    for _ in 0..2 {
        let before = disk.bytes_written();
        sail(world.ship(1));
        store.mark_changed(uuid(1));
        store.flush(&mut world).unwrap();
        assert!(disk.bytes_written() - before < 50_000, "{}", disk.bytes_written() - before);

        disk = disk.power_cut();
        store = open(&disk);
        let loaded = load(&store, 1).unwrap();
        assert!(loaded == *world.ship(1));
        *world.ship(1) = loaded;
    }
}

#[test]
fn any_history_of_moves_and_edits_loads_as_it_was_captured() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (_, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 5, b""));
    for _ in 0..400 {
        let (ship, pos) = (world.ship(1), BlockPos::new(rng.i32(-3..3), 2, 0));
        match rng.u8(..6) {
            0 => _ = ship.place(pos, Cell::new(PLANKS), &LIMITS, &BLOCKS),
            1 => _ = ship.remove(pos),
            2 => ship.set_payload(HOLD, Some(vec![rng.u8(..)].into()), &LIMITS).unwrap(),
            _ => sail(ship),
        }
        store.mark_changed(uuid(1));
        if rng.bool() {
            let captured = ship.clone();
            store.commit(&mut world).unwrap();
            sail(world.ship(1));
            store.wait().unwrap();
            let loaded = load(&store, 1).unwrap();
            assert_eq!(loaded, captured);
            if rng.bool() {
                *world.ship(1) = loaded;
            }
        }
    }
    store.flush(&mut world).unwrap();
    assert_eq!(store.check(), Ok(vec![]));
}

#[test]
fn a_new_generation_replaces_the_cells_of_the_old() {
    let (_, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 0, b"old"));
    store.flush(&mut world).unwrap();
    let old = world.ship(1);
    let identity = keel_model::Identity { generation: 2, ..old.identity().clone() };
    let cells = [(HOLD, Cell::new(ENGINE))];
    *old = Carrier::new(identity, *old.pose(), cells, &LIMITS, &BLOCKS).unwrap();
    store.mark_changed(uuid(1));
    store.flush(&mut world).unwrap();
    assert_eq!(load(&store, 1).as_ref(), Ok(&*world.ship(1)));
}

#[test]
fn a_carrier_can_be_emptied_and_then_removed() {
    let (disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 0, b""));
    world.ship(1).remove(HOLD).unwrap();
    assert_eq!(load(&store, 1), Err(Error::Unsettled(Holder::Carrier(uuid(1))).into()));
    store.flush(&mut world).unwrap();
    let restarted = open(&disk.fork(0));
    assert_eq!(restarted.carrier(uuid(1)).unwrap().summary().unwrap().bounds, None);
    assert_eq!(load(&restarted, 1).as_ref(), Ok(&*world.ship(1)));

    world.carriers.clear();
    store.link(Holder::Carrier(uuid(1)));
    store.flush(&mut world).unwrap();
    for store in [open(&disk.fork(0)), store] {
        assert_eq!(store.carriers().len(), 0);
        assert_eq!(load(&store, 1), Err(Error::NoCarrier(uuid(1)).into()));
        assert_eq!(store.carrier_bytes(uuid(1)), Err(Error::NoCarrier(uuid(1))));
    }
}

#[test]
fn a_save_is_refused_while_a_savepoint_is_open() {
    let (disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 3, b""));
    store.flush(&mut world).unwrap();
    world.put(&mut store, &chunk(0), "image");
    world.ship(1).begin();
    sail(world.ship(1));
    store.mark_changed(uuid(1));
    let operations = disk.operations();
    assert_eq!(store.flush(&mut world), Err(Error::SavepointOpen(uuid(1))));
    assert!(disk.operations() == operations && store.has_links() && !store.is_committing());
    world.ship(1).roll_back();
    assert_eq!(store.commit(&mut world), Ok(Commit::Started(Stamp(2))));
}

#[test]
fn a_state_with_no_name_refuses_the_commit() {
    let (_, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 3, b""));
    let larger = Blocks(&["game:air", "game:planks", "game:chest", "mod:engine", "mod:gone"]);
    world.ship(1).set_state(HOLD, StateId(4), &larger).unwrap();
    let cause = CarrierError::UnnamedState(StateId(4)).into();
    assert_eq!(store.commit(&mut world), Err(Error::Unencodable(uuid(1), cause)));
    assert!(store.has_links());
}

#[test]
fn each_commit_saves_the_names_of_the_registry_that_it_is_given() {
    struct Renamed(Carrier);
    const RENAMED: Blocks = Blocks(&["game:air", "game:chest", "game:planks"]);
    impl keel_store::Source for Renamed {
        fn image(&mut self, _: &Holder) -> Option<keel_store::Image> {
            None
        }
        fn carrier(&self, _: keel_model::Uuid) -> Option<(&Carrier, &dyn keel_voxel::Registry)> {
            Some((&self.0, &RENAMED))
        }
    }
    let (_disk, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, 40, b"cargo"));
    store.flush(&mut world).unwrap();
    store.link(Holder::Carrier(uuid(1)));
    store.flush(&mut Renamed(world.ship(1).clone())).unwrap();
    assert_eq!(store.load_carrier(uuid(1), &RENAMED, &|_| true).as_ref(), Ok(&*world.ship(1)));
}

#[test]
fn a_removed_mod_quarantines_its_carrier_which_returns_unchanged() {
    let (disk, mut store, mut world) = fresh();
    (1..=3).for_each(|number| world.launch(&mut store, ship(number, 5, b"cargo")));
    world.ship(1).set_attachment(Site::Carrier, attachment("mod:paint", false), &LIMITS).unwrap();
    world.ship(3).set_state(BlockPos::new(0, 0, 0), ENGINE, &BLOCKS).unwrap();
    world.ship(3).set_attachment(Site::Cell(HOLD), attachment("mod:tank", true), &LIMITS).unwrap();
    store.flush(&mut world).unwrap();
    let modded = world.carriers.remove(&uuid(3)).unwrap();

    let disk = disk.power_cut();
    let mut store = open(&disk);
    let plain = Blocks(&["game:air", "game:planks", "game:chest"]);
    let unknown = Quarantine::UnknownState("mod:engine".into());
    assert_eq!(store.load_carrier(uuid(3), &plain, &|_| false), Err(unknown));
    let unknown = Quarantine::UnknownAttachment(key("mod:tank"));
    assert_eq!(store.load_carrier(uuid(3), &BLOCKS, &|_| false), Err(unknown));
    for number in [1, 2] {
        *world.ship(number) = store.load_carrier(uuid(number), &plain, &|_| false).unwrap();
        (0..100).for_each(|_| sail(world.ship(number)));
        store.link(Holder::Carrier(uuid(number)));
    }
    store.flush(&mut world).unwrap();

    let store = open(&disk.power_cut());
    assert_eq!(load(&store, 3), Ok(modded));
    assert_eq!(load(&store, 1).unwrap().attachments(), [attachment("mod:paint", false)]);
    assert_eq!(store.check(), Ok(vec![]));
}

#[test]
fn a_required_attachment_of_the_carrier_itself_quarantines_it() {
    let (_, mut store, mut world) = fresh();
    world.launch(&mut store, ship(1, Limits::DEFAULT.cells as i32 * 2, b""));
    world.ship(1).set_attachment(Site::Carrier, attachment("mod:helm", true), &LIMITS).unwrap();
    store.flush(&mut world).unwrap();
    let load = |known: &str| store.load_carrier(uuid(1), &BLOCKS, &|key| key.as_str() == known);
    assert_eq!(load("mod:other"), Err(Quarantine::UnknownAttachment(key("mod:helm"))));
    assert!(load("mod:helm").unwrap().cell_count() > Limits::DEFAULT.cells);
}

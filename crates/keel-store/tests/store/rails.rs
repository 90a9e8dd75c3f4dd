//! The records of track and carts.

use std::assert_matches;

use keel_model::{Carrier, Uuid};
use keel_store::{Error, Holder, Image, Problem, RailKey, Source, Store};
use keel_voxel::Registry;

use crate::support::*;

fn name(number: u8) -> RailKey {
    RailKey { dimension: key("game:sea"), name: [number; 17] }
}

fn put(store: &mut Store, number: u8, record: &'static str) {
    store.put_rail_record(name(number), Some(record.into()));
}

fn records(store: &Store) -> Vec<(u8, String)> {
    let text = |key| store.rail_record(key).unwrap().map_or_default(Vec::from);
    store.rails().map(|key| (key.name[0], String::from_utf8(text(key)).unwrap())).collect()
}

#[test]
fn a_rail_record_is_no_journal_image_and_stays_until_it_is_deleted() {
    let (disk, mut store, mut world) = fresh();
    put(&mut store, 1, "a cart");
    put(&mut store, 2, "track");
    store.flush(&mut world).unwrap();

    let disk = disk.power_cut();
    let mut store = open(&disk);
    assert_eq!((store.journal().len(), store.check()), (0, Ok(vec![])));
    assert_eq!(records(&store), [(1, "a cart".into()), (2, "track".into())]);
    store.put_rail_record(name(1), None);
    store.flush(&mut world).unwrap();
    assert_eq!(records(&store), [(2, "track".into())]);
    assert_eq!(records(&open(&disk.power_cut())), [(2, "track".into())]);
}

#[test]
fn the_rail_records_of_an_abandoned_commit_go_into_the_next_unless_they_are_replaced() {
    struct Panicking;
    impl Source for Panicking {
        fn image(&mut self, _: &Holder) -> Option<Image> {
            Some(Image::deferred(|| panic!("no image")))
        }

        fn carrier(&self, _: Uuid) -> Option<(&Carrier, &dyn Registry)> {
            None
        }
    }

    let (_, mut store, mut world) = fresh();
    world.put(&mut store, &chunk(0), "a hopper");
    put(&mut store, 1, "old");
    put(&mut store, 2, "old");
    store.commit(&mut Panicking).unwrap();
    put(&mut store, 2, "new");
    assert_matches!(store.wait(), Err(Error::ImagePanicked(..)));
    store.flush(&mut world).unwrap();
    assert_eq!(records(&store), [(1, "old".into()), (2, "new".into())]);
}

#[test]
fn a_rotten_rail_record_is_named_and_costs_no_other() {
    let (disk, mut store, mut world) = fresh();
    put(&mut store, 1, "a cart");
    put(&mut store, 2, "track");
    store.flush(&mut world).unwrap();
    let key = [&[7][..], &[1; 17], b"game:sea"].concat();
    let store = open(&edit_record(&disk, &key, |value| value[0] ^= 1));

    assert_eq!(store.check(), Ok(vec![Problem::Rail(name(1))]));
    assert_eq!(records(&store), [(1, String::new()), (2, "track".into())]);
}

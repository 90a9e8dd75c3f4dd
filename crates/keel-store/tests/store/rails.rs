//! The records of track and carts.

use keel_store::{Error, Holder, Problem, Store};
use keel_voxel::ChunkPos;

use crate::support::*;

fn holders() -> [Holder; 3] {
    let track = Holder::Track { dimension: key("game:sea"), pos: ChunkPos::new(-4, 70_000) };
    [Holder::Cart(uuid(1)), track, Holder::Traffic(key("game:sea"))]
}

fn read(store: &Store, holder: &Holder) -> Option<Vec<u8>> {
    store.rail_record(holder).unwrap().map(Vec::from)
}

#[test]
fn a_rail_record_is_no_journal_image_and_stays_until_it_is_deleted() {
    let (disk, mut store, mut world) = fresh();
    holders().iter().for_each(|holder| world.put(&mut store, holder, holder.to_string()));
    assert_eq!(store.rail_record(&holders()[0]), Err(Error::Unsettled(holders()[0].clone())));
    store.flush(&mut world).unwrap();
    holders().into_iter().for_each(|holder| store.acknowledge(holder, store.sequence()));
    store.flush(&mut world).unwrap();

    let disk = disk.power_cut();
    let mut store = open(&disk);
    assert_eq!((store.journal().len(), store.check()), (0, Ok(vec![])));
    assert!(store.rails().eq(&holders()));
    for holder in holders() {
        assert_eq!(read(&store, &holder), Some(holder.to_string().into()));
    }
    world.put(&mut store, &holders()[0], "");
    store.flush(&mut world).unwrap();
    for store in [store, open(&disk.power_cut())] {
        assert!(store.rails().eq(&holders()[1..]));
        assert_eq!(read(&store, &holders()[0]), None);
    }
}

#[test]
fn a_rotten_rail_record_is_named_and_costs_no_other() {
    let (disk, mut store, mut world) = fresh();
    holders().iter().for_each(|holder| world.put(&mut store, holder, "ten coal"));
    store.flush(&mut world).unwrap();
    let key = [&[7][..], uuid(1).as_bytes()].concat();
    let store = open(&edit_record(&disk, &key, |value| value[0] ^= 1));

    let [cart, track, _] = holders();
    assert_eq!(store.check(), Ok(vec![Problem::Rail(cart.clone())]));
    assert_eq!(store.rail_record(&cart), Err(Error::DamagedRail(cart)));
    assert_eq!(read(&store, &track), Some("ten coal".into()));
}

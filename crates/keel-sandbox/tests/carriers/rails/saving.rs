//! What loading, restarts and crashes do to carts.

use std::sync::Arc;

use keel_store::{RailKey, Store};

use super::*;

/// A loop across four chunks, with boosters and a detector, and three carts that catch each other.
fn circuit() -> Yard {
    let mut yard = attended();
    for (z, corners) in [(-10, ["south_east", "south_west"]), (0, ["north_east", "north_west"])] {
        yard.fill([-9, Y, z], [9, Y, z], "rail[shape=east_west]");
        for (x, corner) in [-10, 10].into_iter().zip(corners) {
            yard.fill([x, Y, -9], [x, Y, -1], "rail[shape=north_south]");
            yard.set([x, Y, z], &format!("rail[shape={corner}]"));
        }
    }
    for [x, y, z] in cuboid([5, Y, 0], [8, Y, 0]).chain(cuboid([-8, Y, -10], [-5, Y, -10])) {
        yard.set([x, y - 1, z], "redstone_block");
        yard.set([x, y, z], "powered_rail[shape=east_west]");
    }
    yard.special(-7, "detector_rail");
    for (x, kind, speed) in
        [(-4, "minecart", 7.0), (0, "chest_minecart", 2.0), (3, "minecart", -1.0)]
    {
        yard.launch(x, kind, speed);
    }
    yard
}

fn motions(yard: &Yard) -> Vec<CartState> {
    yard.server.carts().into_iter().map(|cart| yard.motion(cart)).collect()
}

#[test]
fn carts_go_the_same_way_loaded_unloaded_and_across_restarts() {
    let (mut loaded, mut unloaded, mut restarted) = (circuit(), circuit(), circuit());
    loaded.stand_by(0);
    unloaded.restart();
    unloaded.run(1);
    restarted.run(1);
    let (mut seen, mut kept) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        restarted.restart();
        seen.extend(loaded.events(97));
        kept.extend(unloaded.events(97));
        restarted.run(97);
        assert_eq!(motions(&unloaded), motions(&loaded));
        assert_eq!(motions(&restarted), motions(&loaded));
    }
    let world = unloaded.world();
    assert_eq!((world.loaded_chunks(), world.reads()), Default::default());

    unloaded.attend(chunks([-1, -1], [0, 0]));
    seen.extend(loaded.events(1));
    kept.extend(unloaded.events(1));
    kept.sort_by_key(|event| event.time);
    assert_eq!(kept, seen);
    let count = |is: fn(&EventKind) -> bool| seen.iter().filter(|it| is(&it.kind)).count();
    let counts = (count(|it| it.block().is_some()), count(|it| it.block().is_none()));
    assert!(counts.0 > 10 && counts.1 > 1, "too little has happened: {counts:?}");
}

#[test]
fn a_crash_takes_carts_back_by_at_most_the_save_interval() {
    let mut yard = circuit();
    yard.restart();
    let history = Vec::from_iter((0..350).map(|_| (yard.run(1), motions(&yard)).1));
    yard.crash();
    let back_at = history.iter().position(|then| *then == motions(&yard));
    assert!(back_at.is_some_and(|tick| tick >= 350 - 103), "{back_at:?}");
}

#[test]
fn carts_stand_still_while_their_dimension_is_parked() {
    let mut yard = circuit();
    yard.park(&overworld()).unwrap();
    let parked = motions(&yard);
    yard.run(20);
    assert_eq!(motions(&yard), parked);
    yard.unpark(&overworld()).unwrap();
    yard.run(1);
    assert_ne!(motions(&yard), parked);
}

#[test]
fn a_world_without_rails_has_no_rail_records() {
    let mut yard = attended();
    yard.raft([0, Y, 0], [2, Y, 2]);
    yard.restart();
    assert!(yard.server.rails(&overworld()).is_none() && yard.server.store().rails().len() == 0);
}

#[test]
fn track_is_durable_with_its_chunk_before_any_autosave() {
    for ticks in 0..4 {
        let mut yard = attended();
        yard.line(0..=3);
        yard.run(ticks);
        yard.crash();
        let in_graph = yard.graph([2, Y, 0]).is_some();
        assert_eq!((in_graph, yard.at([2, Y, 0]).is_some()), (ticks >= 2, ticks >= 2));
    }
}

#[test]
fn a_damaged_record_of_track_is_mended_from_its_chunk_and_costs_no_cargo() {
    let mut yard = attended();
    yard.line(0..=9);
    let cart = yard.launch(4, "chest_minecart", 0.0);
    yard.give(&hold(cart), stack("apple", 5));
    yard.save().unwrap();
    yard.disk = yard.disk.power_cut();
    let mut store = Store::open(Arc::new(yard.disk.clone()), Default::default()).unwrap();
    let name = RecordKey::Track(ChunkPos::new(0, 0)).to_bytes();
    store.put_rail_record(RailKey { dimension: overworld(), name }, Some("rubbish".into()));
    store.flush(&mut Nothing).unwrap();
    drop(store);

    yard.crash();
    assert_eq!((yard.graph([4, Y, 0]), yard.motion(cart).rail), (None, None));
    yard.attend(chunks([-1, -1], [1, 1]));
    yard.run(1);
    assert_eq!((yard.motion(cart).rail, yard.items()), (Some([4, Y, 0].into()), 5));
}

#[test]
fn cargo_is_still_saved_as_the_same_bytes() {
    let mut yard = attended();
    yard.line(0..=0);
    let cart = yard.launch(0, "hopper_minecart", 0.0);
    yard.give(
        &Endpoint::Cart(cart, Reach::Slot(1)),
        Stack { extra: "red".into(), ..stack("apple", 7) },
    );
    let payload = yard.server.rails(&overworld()).unwrap().record(cart).unwrap().payload();
    insta::assert_snapshot!(payload.escape_ascii().to_string());
}

struct Nothing;

impl keel_store::Source for Nothing {
    fn image(&mut self, _: &Holder) -> Option<keel_store::Image> {
        None
    }

    fn carrier(&self, _: Uuid) -> Option<(&Carrier, &dyn keel_voxel::Registry)> {
        None
    }
}

#[test]
fn a_cart_whose_mod_is_gone_waits_with_its_cargo_until_it_is_back() {
    let mut yard = Yard::new();
    let without = yard.options.clone();
    yard.options.rails.add_cart_type(key("mod:wagon"), CartType::CHEST).unwrap();
    yard.restart();
    yard.line(0..=40);
    let cart = yard.try_cart([0, Y, 0], key("mod:wagon"), Side::East).unwrap();
    yard.give(&hold(cart), stack("apple", 5));
    yard.order(cart, CartOrder::Speed(4.0));

    let with = std::mem::replace(&mut yard.options, without);
    yard.restart();
    yard.run(20);
    assert_eq!((yard.spot(cart).x, yard.items()), (0.5, 5));
    yard.options = with;
    yard.restart();
    yard.run(20);
    assert_near(yard.spot(cart), vec(4.3, Y.into(), 0.5), 1e-6);
}

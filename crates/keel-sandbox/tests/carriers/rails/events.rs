//! Detectors, activators and handlers, loaded or not.

use std::time::Duration;

use super::*;

fn is_lit(yard: &mut Yard, pos: [i32; 3]) -> bool {
    yard.name_at(pos).contains("lit=true")
}

#[test]
fn a_fast_cart_enters_and_leaves_a_detector_once_at_the_same_times_however_it_is_watched() {
    let pass = |is_loaded: bool, has_entity: bool| {
        let mut yard = if is_loaded { attended() } else { Yard::new() };
        yard.line(0..=40);
        yard.special(4, "detector_rail");
        if has_entity {
            yard.stand_by(0);
        }
        yard.run(12);
        yard.launch(0, "minecart", 10.0);
        let mut events = yard.events(20);
        assert_eq!(events.is_empty(), !is_loaded);
        assert_eq!(yard.world().entities().len(), if has_entity { 2 } else { 0 });
        yard.attend(chunks([0, 0], [0, 0]));
        events.extend(yard.events(3));
        Vec::from_iter(events.into_iter().map(|event| (event.time, event.kind)))
    };
    let watched = pass(true, true);
    assert_eq!([pass(true, false), pass(false, false)], [watched.clone(), watched.clone()]);

    let pos = BlockPos::new(4, Y, 0);
    let kinds = [
        EventKind::Entered { pos, rail: RailKind::Detector, powered: false },
        EventKind::Left { pos },
    ];
    let reached =
        |blocks: f64| Duration::from_secs_f64((10.0 - (100.0 - 0.8 * blocks).sqrt()) / 0.4);
    assert_eq!(watched.len(), 2);
    for ((time, kind), (expected, blocks)) in
        watched.into_iter().zip(kinds.into_iter().zip([3.5, 4.5]))
    {
        assert!(kind == expected && time.abs_diff(reached(blocks)).as_micros() < 1);
    }
}

#[test]
fn a_detector_lights_a_lamp_while_a_cart_is_on_it() {
    let mut yard = attended();
    yard.line(0..=30);
    yard.special(4, "detector_rail");
    yard.set([4, Y, 1], "redstone_lamp");
    let cart = yard.launch(4, "minecart", 0.0);
    yard.run(10);
    assert!(is_lit(&mut yard, [4, Y, 1]));
    yard.order(cart, CartOrder::Speed(4.0));
    yard.run(10);
    assert!(!is_lit(&mut yard, [4, Y, 1]));
}

#[test]
fn a_pass_is_kept_across_a_restart_and_pulses_once_when_its_chunk_ticks() {
    let mut yard = Yard::new();
    yard.line(0..=30);
    yard.special(4, "detector_rail");
    yard.set([4, Y, 1], "redstone_lamp");
    yard.unload();
    yard.launch(0, "minecart", 4.0);
    assert_eq!(yard.events(60), []);
    yard.restart();
    yard.force(&overworld(), chunks([0, 0], [0, 0]), ChunkStatus::Loaded).unwrap();
    assert_eq!(yard.events(5), []);

    yard.attend(chunks([-1, -1], [1, 1]));
    assert_eq!((yard.events(1).len(), is_lit(&mut yard, [4, Y, 1])), (2, true));
    assert_eq!((yard.events(6).len(), is_lit(&mut yard, [4, Y, 1])), (0, false));
    yard.restart();
    yard.attend(chunks([-1, -1], [1, 1]));
    assert_eq!(yard.events(5), []);
}

#[test]
fn a_detector_that_was_saved_with_a_signal_and_no_cart_goes_off_when_it_loads() {
    let mut yard = attended();
    yard.set([4, Y, 0], "detector_rail[powered=true]");
    yard.restart();
    yard.attend(chunks([-1, -1], [1, 1]));
    yard.run(1);
    assert!(yard.name_at([4, Y, 0]).contains("powered=false"));
}

#[test]
fn an_activator_that_gets_power_just_after_a_cart_is_put_on_it_locks_that_cart() {
    let mut yard = attended();
    yard.special(0, "activator_rail");
    let cart = yard.launch(0, "hopper_minecart", 0.0);
    yard.set([0, Y, 1], "redstone_block");
    yard.run(1);
    assert!(yard.server.cart(cart).unwrap().is_locked);
}

#[test]
fn activators_lock_and_free_a_cart_while_they_are_not_loaded() {
    let mut yard = attended();
    yard.line(0..=40);
    yard.set([4, Y, 1], "redstone_block");
    [4, 12].into_iter().for_each(|x| yard.special(x, "activator_rail"));
    yard.restart();
    let cart = yard.launch(0, "hopper_minecart", 8.0);
    let locks = [5, 15, 20].map(|ticks| {
        yard.run(ticks);
        yard.server.cart(cart).unwrap().is_locked
    });
    assert_eq!((locks, yard.world().loaded_chunks()), ([false, true, false], vec![]));
}

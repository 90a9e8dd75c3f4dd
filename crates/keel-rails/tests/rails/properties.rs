//! What holds on any network. A failure prints its seed.

use std::{collections::BTreeSet, time::Duration};

use fastrand::Rng;
use keel_model::{Uuid, Vec3};
use keel_oracle::rails::Stepper;
use keel_rails::{CartState, Control, Event, EventKind, NoHook, Rails, Side};
use keel_voxel::ChunkPos;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{networks::*, scene::*};

fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { 48 };
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..default
    }
}

fn states(rails: &Rails) -> Vec<(Uuid, CartState)> {
    rails.carts().into_iter().map(|cart| (cart, state(rails, cart))).collect()
}

/// Centres are at least a block apart along the track, which is over 0.6 round any bend. To pass
/// through each other, two carts would have to come nearer than that in some tick.
fn assert_apart(rails: &Rails) {
    let on_rail = |(_, state): (Uuid, CartState)| Some((state.rail?, state));
    let carts: Vec<_> = states(rails).into_iter().filter_map(on_rail).collect();
    for (index, &(rail, one)) in carts.iter().enumerate() {
        for &(other_rail, other) in &carts[..index] {
            // A cart may run off an open end right beside another track.
            let joined =
                || Side::ALL.iter().any(|&side| rails.next_rail(rail, side) == Some(other_rail));
            let near = (one.place.position - other.place.position).norm() < 0.6;
            assert!(!(near && (rail == other_rail || joined())), "{one:?} is in {other:?}");
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn one_step_of_a_minute_equals_1200_ticks(seed: u64) {
        let mut whole = Yard::new(seed).rails;
        let (mut ticked, mut heard) = (whole.clone(), Vec::new());
        whole.advance(Duration::from_secs(60), &mut Scatter);
        for _ in 0..1200 {
            ticked.advance(TICK, &mut Scatter);
            heard.extend(events(&mut ticked));
        }
        assert_eq!(events(&mut whole), heard);
        assert_eq!(states(&whole), states(&ticked));
        assert!(whole.records() == ticked.records());
        assert!(heard.is_sorted_by_key(|event| event.time));
    }

    #[test]
    fn loaded_equals_unloaded(seed: u64) {
        let mut loaded = Yard::new(seed);
        let (mut unloaded, mut rng) = (loaded.clone(), Rng::with_seed(seed));
        let (mut heard, mut late) = (Vec::new(), Vec::new());
        for _ in 0..200 {
            loaded.tick();
            unloaded.tick();
            for cart in loaded.rails.carts_near(Vec3::zeros(), 12.0) {
                loaded.rails.respawn(cart).unwrap();
            }
            heard.extend(events(&mut loaded.rails));
            let ready = ChunkPos::new(rng.i32(-4..4), rng.i32(-4..4));
            late.extend(unloaded.rails.take_events(|chunk| chunk == ready));
        }
        for chunk in Vec::from_iter(unloaded.rails.kept_chunks()) {
            late.extend(unloaded.rails.take_kept(chunk));
        }
        let chunk = |event: &Event| event.kind.block().map(|pos| pos.chunk());
        heard.sort_by_key(chunk);
        late.sort_by_key(chunk);
        assert_eq!(heard, late);
        assert_eq!(states(&loaded.rails), states(&unloaded.rails));
    }

    #[test]
    fn a_restart_changes_nothing(seed: u64) {
        let (mut steady, mut disk) = (Yard::new(seed), Disk::default());
        let mut restarted = steady.clone();
        for tick in 0..600 {
            for yard in [&mut steady, &mut restarted] {
                yard.tick();
                match tick % 20 {
                    3 | 9 => yard.handle_cart(),
                    14 => yard.edit_track(),
                    _ => {}
                }
            }
            let ready = |chunk: ChunkPos| chunk.x >= 0;
            assert_eq!(steady.rails.take_events(ready), restarted.rails.take_events(ready));
            if tick % 7 == 0 {
                restarted.rails = disk.save(&mut restarted.rails).load(catalog());
                assert_eq!(states(&steady.rails), states(&restarted.rails));
                assert!(steady.rails.records() == restarted.rails.records(), "at tick {tick}");
            }
        }
    }

    #[test]
    fn carts_never_pass_through_one_another(seed: u64) {
        let mut yard = Yard::new(seed);
        for tick in 0..1200 {
            yard.tick();
            if tick % 10 == 0 {
                yard.handle_cart();
            }
            assert_apart(&yard.rails);
        }
    }

    #[test]
    fn track_edits_under_trains_lose_nothing(seed: u64) {
        let mut yard = Yard::new(seed);
        let (carts, mut inside) = (yard.rails.carts(), BTreeSet::new());
        for _ in 0..400 {
            yard.tick();
            yard.handle_cart();
            let before = states(&yard.rails);
            yard.edit_track();
            assert_eq!(yard.rails.carts(), carts);
            for (cart, old) in before {
                let new = state(&yard.rails, cart);
                let moved = new.place.position - old.place.position;
                assert!(moved.xz().norm() < 0.36 && moved.y.abs() <= 1.0, "{old:?} became {new:?}");
                assert!((new.speed.abs() - old.speed.abs()).abs() <= 0.025 && new.fuel == old.fuel);
                assert!(new.rail.is_none_or(|pos| yard.rails.carts_on(pos).contains(&cart)));
                assert!(yard.rails.carts_in(new.rail.unwrap_or(new.place.block()).chunk()).contains(&cart));
                assert_eq!(yard.rails.record(cart).unwrap().payload()[..], cart.as_bytes()[..]);
            }
            for Event { cart, kind, .. } in events(&mut yard.rails) {
                match kind {
                    EventKind::Entered { pos, .. } => assert!(inside.insert((cart, pos))),
                    EventKind::Left { pos } => assert!(inside.remove(&(cart, pos))),
                    _ => {}
                }
            }
        }
    }

    #[test]
    fn a_lone_cart_goes_as_the_plain_stepper_says(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let network = network(&mut rng);
        let (track, places) = (build(&network), places(&network));
        for &pos in rng.choose_multiple(&places, 8) {
            let (mut rails, mut plain) = (track.clone(), Stepper::default());
            let from = rng.choice(Vec::from_iter(rails.rail(pos).unwrap().shape.sides())).unwrap();
            let (speed, driven) = (rng.f64() * 10.0, rng.u8(..4) == 0);
            plain.network = network.clone();
            plain.add(pos.to_array(), from as usize, speed, driven);
            rails.add_cart(A, &key("cart"), pos, from.opposite()).unwrap();

            rails.set_control(A, if driven { Control::Forward } else { Control::Coast }).unwrap();
            rails.set_speed(A, speed).unwrap();
for _ in 0..400 { rails.advance(TICK, &mut NoHook);
                plain.tick(0.05);
                let off = (position(&rails, A) - Vec3::from(plain.carts[0].position())).norm();
                assert!(off < 1e-5, "{:?} is not {:?}", state(&rails, A), plain.carts[0]);
            }
            assert_eq!(state(&rails, A).rail.is_none(), plain.carts[0].derailed);
            let mut heard = events(&mut rails);
            heard.retain(|event| event.kind.block().is_some());
            assert_eq!(heard.len(), plain.signals.len());
            for (event, signal) in heard.iter().zip(&plain.signals) {
                assert_eq!(event.kind.block().unwrap().to_array(), signal.pos);
                assert_eq!(matches!(event.kind, EventKind::Entered { .. }), signal.on);
                assert!((event.time.as_secs_f64() - signal.time).abs() < 1e-5);
            }
        }
    }
}

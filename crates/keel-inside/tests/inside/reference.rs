//! The fast sweep beside the plain one.

use std::ops::ControlFlow;

use fastrand::Rng;
use keel_inside::{Collector, Contact, Effect, Frame, Placement, Sweep, traverse};
use keel_oracle::inside as oracle;
use proptest::prelude::*;

use crate::{
    carriers::{UPRIGHT, yawed},
    random::{Jumble, Path, config},
    scene::{shapes, sweep_world},
};

fn plain(contacts: &[Contact]) -> Vec<oracle::Contact> {
    let plain = |contact: &Contact| oracle::Contact {
        at: contact.pos.to_array(),
        step: contact.step.into(),
        block: contact.block.is_some(),
        fluid: contact.fluid.is_some(),
        precise: contact.precise,
    };
    contacts.iter().map(plain).collect()
}

proptest! {
    #![proptest_config(config(4000))]

    #[test]
    fn contacts_equal_the_oracles(seed: u64) {
        let (path, world) = (Path::new(&mut Rng::with_seed(seed)), Jumble(seed));
        let (actor, movements) = (path.actor(), path.movements());
        let found = sweep_world(&actor, &movements, &world, &mut shapes(), &mut world.providers());
        prop_assert_eq!(plain(&found), oracle::sweep(path.size, &path.moves, |at| world.cell(at)));
    }

    #[test]
    fn the_traversal_alone_offers_what_a_solid_world_is_hit_in(seed: u64) {
        let (path, mut offered) = (Path::new(&mut Rng::with_seed(seed)), Vec::new());
        let mut seen = std::collections::HashSet::new();
        _ = traverse(path.actor().body, &path.movements(), None, |offer| {
            if seen.insert(offer.pos) {
                offered.push((offer.pos.to_array(), i32::from(offer.step)));
            }
            ControlFlow::Continue(())
        });
        let solid = |_| Some(oracle::Cell { boxes: None, fluid: None });
        let expected = oracle::sweep(path.size, &path.moves, solid);
        prop_assert_eq!(offered, Vec::from_iter(expected.iter().map(|it| (it.at, it.step))));
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn a_carrier_on_the_worlds_grid_is_swept_as_the_world_is(seed: u64) {
        let (path, world) = (Path::new(&mut Rng::with_seed(seed)), Jumble(seed));
        let (actor, movements, mut sweep) = (path.actor(), path.movements(), Sweep::new());
        let frame = Frame::at_rest(1, Placement::new(UPRIGHT, [0.0; 3]).unwrap());
        let mut tick = sweep.begin(&actor, &movements);
        tick.carrier(&frame, &world, &mut shapes(), &mut world.providers()).unwrap();
        let expected = oracle::sweep(path.size, &path.moves, |at| world.cell(at));
        prop_assert_eq!(plain(tick.contacts()), expected);
    }

    #[test]
    fn one_candidate_at_a_time_gives_the_same_contacts(seed: u64, aboard: bool) {
        let (path, world) = (Path::new(&mut Rng::with_seed(seed)), Jumble(seed));
        let (actor, movements, mut sweep) = (path.actor(), path.movements(), Sweep::new());
        let (shapes, providers) = (&mut shapes(), &mut world.providers());
        let frame = Frame { carrier: 1, before: yawed(30.0, [0.0; 3]), after: yawed(30.0, [0.5; 3]) };
        let frame = aboard.then_some(&frame);

        let mut tick = sweep.begin(&actor, &movements);
        match frame {
            Some(frame) => tick.carrier(frame, &world, shapes, providers).unwrap(),
            None => tick.world(&world, shapes, providers).unwrap(),
        }
        let at_once = tick.contacts().to_vec();

        let (mut tick, mut applied) = (sweep.begin(&actor, &movements), Vec::new());
        let mut candidates = tick.candidates(frame);
        while let Some(candidate) = candidates.next(&actor, &world).unwrap() {
            let decision = candidate.decide(&world, shapes, providers);
            applied.extend(candidates.apply(decision, Some(&actor), &world).unwrap());
        }
        prop_assert_eq!(&applied, &at_once);
        prop_assert_eq!(tick.contacts(), at_once);
    }
}

#[test]
fn a_warm_sweep_allocates_nothing() {
    let (world, rng) = (Jumble(1), &mut Rng::with_seed(1));
    let paths = (0..200).map(|_| Path::new(rng)).map(|path| (path.actor(), path.movements()));
    let (paths, frame) = (Vec::from_iter(paths), Frame::at_rest(1, yawed(30.0, [0.0; 3])));
    let (mut sweep, mut shapes, mut collector) = (Sweep::new(), shapes(), Collector::new());
    let mut effects = 0;
    let mut pass = || {
        for (actor, movements) in &paths {
            let mut tick = sweep.begin(actor, movements);
            tick.carrier(&frame, &world, &mut shapes, &mut world.providers()).unwrap();
            let mut candidates = tick.candidates(None);
            while let Some(candidate) = candidates.next(actor, &world).unwrap() {
                let decision = candidate.decide(&world, &mut shapes, &mut world.providers());
                candidates.apply(decision, Some(actor), &world).unwrap();
            }
            collector.gather(tick.contacts(), |contact, _, collector| {
                collector.queue(Effect::LavaIgnite);
                collector.after(Effect::LavaIgnite, contact.pos);
                ControlFlow::Continue(())
            });
            effects += collector.finish().count();
        }
    };
    pass();
    assert_eq!(allocation_counter::measure(pass).count_total, 0);
    assert!(effects > 10_000);
}

use std::ops::ControlFlow;

use keel_inside::{Collector, Effect, NoProviders, Queued, Touch};
use keel_oracle::inside as oracle;
use proptest::prelude::*;

use crate::{random::config, scene::*};

#[test]
fn effects_follow_their_kinds_within_a_step_and_the_path_between_steps() {
    let mut collector = Collector::new();
    collector.advance(0);
    collector.queue(Effect::Extinguish);
    collector.after(Effect::LavaIgnite, "hurt");
    collector.advance(0);
    collector.queue(Effect::LavaIgnite);
    collector.queue(Effect::LavaIgnite);
    collector.advance(1);
    collector.queue(Effect::Freeze);
    let [lava, extinguish, freeze] =
        [Effect::LavaIgnite, Effect::Extinguish, Effect::Freeze].map(Queued::Effect);
    let expected = [lava, Queued::Action("hurt"), extinguish, freeze];
    assert_eq!(Vec::from_iter(collector.finish()), expected);
}

#[test]
fn an_abandoned_tick_leaves_nothing_for_the_next_actor() {
    let mut collector = Collector::new();
    collector.before(Effect::Freeze, 1);
    collector.queue(Effect::Freeze);
    drop(collector.finish());
    assert_eq!(collector.finish().count(), 0);
}

#[test]
fn a_block_is_called_before_its_fluid_and_nothing_after_the_contact_that_kills() {
    let grid = Grid::of(PLAIN, [[0, 0, 0], [1, 0, 0]]).soaked(WATER);
    let swim = [go(MIDDLE, [1.5, 0.25, 0.5])];
    let contacts = sweep_world(&actor(0.5, 0.5), &swim, &grid, &mut shapes(), &mut NoProviders);
    for (flow, cells) in [(ControlFlow::Continue(()), 2), (ControlFlow::Break(()), 1)] {
        let mut calls = Vec::new();
        Collector::<()>::new().gather(&contacts, |_, touch, _| {
            calls.push(touch);
            flow
        });
        assert_eq!(calls, [Touch::Block(PLAIN), Touch::Fluid(WATER)].repeat(cells));
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn the_order_equals_the_oracles(calls in prop::collection::vec((0..5, 0..5_usize), 0..60)) {
        let (mut fast, mut plain) = (Collector::new(), oracle::Collector::default());
        for (label, (call, kind)) in (0..).zip(calls) {
            let effect = Effect::ALL[kind];
            match call {
                0 => _ = (fast.advance(kind as u8 % 3), plain.advance(kind as i32 % 3)),
                1 => _ = (fast.before(effect, label), plain.before[kind].push(label)),
                2 => _ = (fast.after(effect, label), plain.after[kind].push(label)),
                _ => _ = (fast.queue(effect), plain.flagged[kind] = true),
            }
        }
        let found = fast.finish().map(|queued| match queued {
            Queued::Effect(effect) => oracle::Entry::Effect(effect as usize),
            Queued::Action(label) => oracle::Entry::Action(label),
        });
        prop_assert_eq!(Vec::from_iter(found), plain.finish());
    }
}

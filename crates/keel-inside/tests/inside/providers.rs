//! Providers are held to their capability and budget, and their failures are contained.

use std::assert_matches;

use keel_inside::{
    Block, Budget, Capability, Fault, HostSide, InsideShape, InvalidShape, LocalBox, Problem,
    ProviderId, Providers, ReadRefused, RegisterError, Shapes, Space, Usage,
};
use keel_voxel::{BlockPos, SectionPos, StateId, Unavailable};

use crate::scene::*;

/// Valid, and clear of [`MIDDLE`], so that a hit shows the default shape was used.
const ASIDE: LocalBox = [-16.0, 2.0, 0.0, 16.0, 3.0, 1.0];

fn is_hit(state: StateId, shapes: &mut Shapes, providers: &mut dyn Providers) -> bool {
    let grid = Grid::filled(state);
    !sweep_world(&actor(0.5, 0.5), &[stand(MIDDLE)], &grid, shapes, providers).is_empty()
}

fn problems(shapes: &Shapes) -> Vec<Problem> {
    shapes.diagnostics().iter().map(|diagnostic| diagnostic.problem.clone()).collect()
}

#[test]
fn the_largest_shape_is_accepted() {
    let shapes = &mut shapes();
    assert!(!is_hit(CUSTOM, shapes, &mut always(InsideShape::Boxes(&[ASIDE; 256]))));
    assert_eq!(problems(shapes), []);
}

#[test]
fn an_invalid_shape_is_rejected_whole_and_reported_once() {
    let ending_at = |x| vec![ASIDE, [0.0, 2.0, 0.0, x, 3.0, 1.0]];
    for (boxes, cause) in [
        (vec![ASIDE; 257], InvalidShape::TooManyBoxes(257)),
        (ending_at(f64::NAN), InvalidShape::OutOfRange(1)),
        (ending_at(f64::INFINITY), InvalidShape::OutOfRange(1)),
        (ending_at(16.0_f64.next_up()), InvalidShape::OutOfRange(1)),
        (ending_at(0.0), InvalidShape::NoVolume(1)),
        (ending_at(-1.0), InvalidShape::NoVolume(1)),
    ] {
        let shapes = &mut shapes();
        assert!(is_hit(CUSTOM, shapes, &mut always(InsideShape::Boxes(&boxes))));
        assert!(is_hit(CUSTOM, shapes, &mut script(|_, _| Err(cause.into()))));
        assert!(!is_hit(CUSTOM, shapes, &mut always(InsideShape::Empty)));
        assert_eq!(problems(shapes), [Problem::Invalid(cause)]);
        assert_eq!(shapes.next_tick().rejected_shapes, 2);
    }
}

#[test]
fn a_provider_is_held_to_the_capability_that_it_asked_for() {
    let shapes = &mut Shapes::default();
    shapes.register(Capability { max_boxes: 1, max_coordinate: 3.0 }, &[CUSTOM]).unwrap();
    let small = [0.0, 2.0, 0.0, 1.0, 3.0, 1.0];
    let verdicts = [&[small][..], &[small; 2], &[ASIDE]]
        .map(|boxes| is_hit(CUSTOM, shapes, &mut always(InsideShape::Boxes(boxes))));
    assert_eq!(verdicts, [false, true, true]);
}

#[test]
fn a_refused_registration_changes_nothing() {
    let (mut shapes, all) = (shapes(), Capability::SUPPORTED);
    for (max_boxes, max_coordinate) in [(257, 16.0), (256, 16.5), (1, f64::NAN)] {
        let error =
            shapes.register(Capability { max_boxes, max_coordinate }, &[PLAIN]).unwrap_err();
        assert!(error.to_string().starts_with("UnsupportedInsideContactShapeCapability"));
    }
    let taken = RegisterError::StateTaken(CUSTOM, ProviderId(0));
    assert_eq!(shapes.register(all, &[PLAIN, CUSTOM]), Err(taken));
    let huge = StateId(u32::MAX);
    assert_eq!(shapes.register(all, &[PLAIN, huge]), Err(RegisterError::StateOutOfRange(huge)));
    assert_eq!(shapes.register(all, &[PLAIN]), Ok(ProviderId(1)));
}

#[test]
fn a_provider_that_breaks_is_disabled_and_the_others_go_on() {
    let mut traps = script(|_, _| Err(Fault::Broken("€".repeat(1000))));
    let mut panics = script(|_, _| panic!("{}", "€".repeat(1000)));
    for broken in [&mut traps as &mut dyn Providers, &mut panics] {
        let shapes = &mut shapes();
        shapes.register(Capability::SUPPORTED, &[PLAIN]).unwrap();
        assert!(is_hit(CUSTOM, shapes, broken));
        shapes.next_tick();
        assert!(is_hit(CUSTOM, shapes, &mut always(InsideShape::Empty)));
        assert!(!is_hit(PLAIN, shapes, &mut always(InsideShape::Empty)));
        assert_eq!([0, 1].map(|id| shapes.is_disabled(ProviderId(id))), [true, false]);
        assert_eq!(problems(shapes), [Problem::Failed("€".repeat(85))]);
    }
}

#[test]
fn a_state_without_a_provider_makes_no_query() {
    let shapes = &mut shapes();
    assert!(is_hit(PLAIN, shapes, &mut always(InsideShape::Empty)));
    assert_eq!(shapes.next_tick(), Usage::default());
}

#[test]
fn past_the_budget_blocks_have_their_default_shapes_until_the_next_tick() {
    let unlimited = Budget::UNLIMITED;
    for budget in [Budget { queries: 2, ..unlimited }, Budget { boxes: 6, ..unlimited }] {
        let shapes = &mut shapes_within(budget);
        for _ in 0..2 {
            let providers = &mut always(InsideShape::Boxes(&[ASIDE; 3]));
            let hits = [(); 4].map(|()| is_hit(CUSTOM, shapes, providers));
            assert_eq!(hits, [false, false, true, true]);
            let usage = Usage { queries: 2, boxes: 6, refused_queries: 2, ..Usage::default() };
            assert_eq!(shapes.next_tick(), usage);
        }
        assert_eq!(problems(shapes), [Problem::NotAsked]);
    }
}

#[test]
fn reads_are_limited_for_a_query_and_for_a_tick() {
    let shapes = &mut shapes_within(Budget { reads: 5, reads_per_query: 3, ..Budget::UNLIMITED });
    let mut granted = Vec::new();
    for _ in 0..3 {
        let mut greedy = script(|_, reader| {
            granted.push((0..9).take_while(|_| reader.block(ORIGIN).is_ok()).count());
            assert_eq!(reader.block(ORIGIN), Err(ReadRefused::Exhausted));
            Ok(InsideShape::Empty)
        });
        assert!(!is_hit(CUSTOM, shapes, &mut greedy));
    }
    assert_eq!(granted, [3, 2, 0]);
    assert_eq!(problems(shapes), [Problem::ReadRefused]);
    assert_matches!(shapes.next_tick(), Usage { reads: 5, refused_reads: 6, .. });
}

#[test]
fn a_provider_sees_the_actor_and_tells_unloaded_from_air() {
    let unloaded = SectionPos::new(-1, 0, 0);
    let grid = Grid { unloaded: [unloaded].into(), ..Grid::of(CUSTOM, [[0, 0, 0]]).soaked(WATER) };
    let (actor, mut seen) = (actor(0.5, 0.5), None);
    let mut shapes = Shapes::new(HostSide::Client, Budget::DEFAULT);
    shapes.register(Capability::SUPPORTED, &[CUSTOM]).unwrap();
    let mut looking = script(|query, reader| {
        let facts = (query.side, *query.actor, query.space, query.segment.bounds().max);
        seen = Some((facts, [-1, 0, 1].map(|x| reader.block(BlockPos::new(x, 0, 0)))));
        Ok(InsideShape::Default)
    });
    sweep_world(&actor, &[stand(MIDDLE)], &grid, &mut shapes, &mut looking);
    drop(looking);
    let (facts, reads) = seen.unwrap();
    assert_eq!(facts, (HostSide::Client, actor, Space::World, [0.75; 3]));
    let soaked = Block { state: CUSTOM, fluid: Some(WATER) };
    assert_eq!(reads, [Err(Unavailable(unloaded).into()), Ok(Some(soaked)), Ok(None)]);
}

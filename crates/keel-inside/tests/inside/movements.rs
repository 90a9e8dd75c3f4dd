//! What goes into a sweep.

use keel_inside::{
    Aabb, Body, Frame, InputError, MAX_COORDINATE, Movement, MovementLog, NoProviders, Placement,
    Sweep,
};

use crate::{carriers::*, scene::*};

#[test]
fn numbers_out_of_range_are_refused() {
    for side in [0.0, -1.0, 2e-5, 64.5, f32::NAN] {
        assert!(Body::new(side, 1.0).is_err() && Body::new(1.0, side).is_err(), "{side}");
    }
    for value in [f64::NAN, f64::NEG_INFINITY, MAX_COORDINATE + 1.0] {
        let bad = [0.0, value, 0.0];
        assert!(Movement::straight(bad, MIDDLE).is_err() && Movement::ride(MIDDLE, bad).is_err());
        assert!(Movement::by_axis(MIDDLE, MIDDLE, bad).is_err());
        assert!(Placement::new(UPRIGHT, bad).is_err());
        assert_eq!(Placement::new([bad; 3], MIDDLE), Err(InputError::NotARotation));
    }
}

#[test]
fn the_most_extreme_movements_end_promptly() {
    let (far, actor, mut sweep) = (MAX_COORDINATE, actor(0.5, 0.5), Sweep::new());
    let movements = [go([-far; 3], [far; 3]), go([0.0; 3], [-5e-324, 5e-324, -3.0])];
    let frame = Frame { carrier: 1, before: yawed(45.0, [far; 3]), after: yawed(9.0, [-far; 3]) };
    let mut tick = sweep.begin(&actor, &movements);
    tick.world(&Grid::filled(PLAIN), &mut shapes(), &mut NoProviders).unwrap();
    tick.carrier(&frame, &Grid::filled(PLAIN), &mut shapes(), &mut NoProviders).unwrap();
    assert!((32..1000).contains(&tick.contacts().len()));
}

#[test]
fn a_ticks_bounds_hold_the_body_at_every_end() {
    let movements = [go([0.0; 3], [4.0, -1.0, 0.0]), go([4.0, -1.0, 0.0], [2.0, 1.0, 3.0])];
    let expected = Aabb { min: [-0.5, -1.0, -0.5], max: [4.5, 3.0, 3.5] };
    assert_eq!(Sweep::new().begin(&actor(1.0, 2.0), &movements).bounds(), Some(expected));
}

#[test]
fn the_log_covers_whatever_was_not_recorded() {
    let (mut log, at) = (MovementLog::new(), |x| [x, 0.0, 0.0]);
    assert_eq!(log.finish(at(1.0), at(1.0)).unwrap(), [stand(at(1.0))]);
    log.clear();
    let walk = Movement::by_axis(at(1.0), at(2.0), at(1.0)).unwrap();
    log.record(walk);
    assert_eq!(log.finish(at(1.0), at(2.000_009)).unwrap(), [walk]);
    assert_eq!(log.finish(at(1.0), at(5.0)).unwrap(), [walk, go(at(2.0), at(5.0))]);
}

#[test]
fn a_full_log_merges_its_oldest_two() {
    let (mut log, at) = (MovementLog::new(), |x| [f64::from(x), 0.0, 0.0]);
    let walk = |x| Movement::by_axis(at(x), at(x + 1), at(1)).unwrap();
    (0..102).for_each(|x| log.record(walk(x)));
    let expected = Vec::from_iter([go(at(0), at(3))].into_iter().chain((3..102).map(walk)));
    assert_eq!(log.finish(at(0), at(102)).unwrap(), expected);
}

//! An upright actor among the blocks of decks that move, turn and tilt.

use std::ops::ControlFlow;

use keel_inside::{
    Collector, Contact, Effect, Frame, Movement, NoProviders, Placement, Queued, Space, Sweep,
    Touch,
};

use crate::scene::*;

pub type Matrix = [[f64; 3]; 3];

pub const UPRIGHT: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// Rolls about Z, and then yaws.
fn attitude(yaw_degrees: f64, roll_degrees: f64) -> Matrix {
    let (sin, cos) = yaw_degrees.to_radians().sin_cos();
    let (lean, rise) = roll_degrees.to_radians().sin_cos();
    [[cos * rise, -cos * lean, sin], [lean, rise, 0.0], [-sin * rise, sin * lean, cos]]
}

pub fn yawed(degrees: f64, translation: [f64; 3]) -> Placement {
    Placement::new(attitude(degrees, 0.0), translation).unwrap()
}

pub fn world_from_local(rotation: Matrix, translation: [f64; 3], point: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|row| translation[row] + (0..3).map(|n| rotation[row][n] * point[n]).sum::<f64>())
}

fn aboard(size: [f32; 2], movements: &[Movement], frame: Frame, deck: &Grid) -> Vec<Contact> {
    let (actor, mut sweep) = (actor(size[0], size[1]), Sweep::new());
    let mut tick = sweep.begin(&actor, movements);
    tick.carrier(&frame, deck, &mut shapes(), &mut NoProviders).unwrap();
    tick.contacts().to_vec()
}

#[test]
fn a_rider_is_in_the_cobweb_that_travels_with_it_and_in_nothing_else() {
    let spot = [20.5, 1.0, -7.5];
    let pose =
        |tick: f64| (attitude(5.0 * tick, 0.0), [29e6 + 0.9 * tick, 64.0 + 0.1 * tick, -3.0]);
    for tick in 0..72 {
        let poses = [tick, tick + 1].map(|tick| pose(tick.into()));
        let [before, after] = poses.map(|(turn, at)| Placement::new(turn, at).unwrap());
        let [from, to] = poses.map(|(turn, at)| world_from_local(turn, at, spot));
        let (ride, frame) =
            ([Movement::ride(from, to).unwrap()], Frame { carrier: 9, before, after });
        let contacts = aboard([0.6, 1.8], &ride, frame, &Grid::filled(PLAIN));
        assert_eq!(cells(&contacts), [[20, 1, -8], [20, 2, -8]], "tick {tick}");
        assert!(contacts.iter().all(|it| (it.space, it.precise) == (Space::Carrier(9), true)));
    }
}

#[test]
fn a_rider_of_a_rolling_deck_meets_the_fire_and_not_the_planks() {
    let deck = Grid::of(PLAIN, (0..81).map(|n| [n / 9, 0, n % 9]).chain([[4, 1, 4]]));
    for roll in (-40..40).step_by(5).map(f64::from) {
        let [(before, from), (after, to)] = [roll, roll + 5.0].map(|roll| {
            let (turn, at) = (attitude(0.0, roll), [roll / 10.0, 70.0, 0.0]);
            let [x, y, z] = world_from_local(turn, at, [4.5, 1.0, 4.5]);
            // The body rests on its uphill edge.
            let feet = [x, y + 0.25 * roll.to_radians().tan().abs(), z];
            (Placement::new(turn, at).unwrap(), feet)
        });
        let (ride, frame) =
            ([Movement::ride(from, to).unwrap()], Frame { carrier: 1, before, after });
        assert_eq!(cells(&aboard([0.5, 1.8], &ride, frame, &deck)), [[4, 1, 4]], "roll {roll}");
    }
}

#[test]
fn a_rider_flush_with_a_cactus_is_not_pricked_as_the_deck_yaws() {
    let wall = Grid::of(PLAIN, (-2..3).map(|z| [1, 0, z]));
    for yaw in (0..360).step_by(5).map(f64::from) {
        let count = |depth: f64| {
            let [from, to] = [yaw, yaw + 5.0].map(|yaw| {
                let (sin, cos) = yaw.to_radians().sin_cos();
                let x = 1.0 - 0.25 * (sin.abs() + cos.abs()) + depth;
                world_from_local(attitude(yaw, 0.0), [0.0; 3], [x, 0.25, 0.5])
            });
            let [before, after] = [yaw, yaw + 5.0].map(|yaw| yawed(yaw, [0.0; 3]));
            let ride = [Movement::ride(from, to).unwrap()];
            aboard([0.5, 0.5], &ride, Frame { carrier: 1, before, after }, &wall).len()
        };
        assert_eq!([count(0.0), count(1e-3)], [0, 1], "yaw {yaw}");
    }
}

#[test]
fn a_passing_fire_sweeps_over_an_actor_that_stands_still() {
    let [before, after] = [-3.0, 3.0].map(|x| yawed(30.0, [x, 0.0, 0.5]));
    let (fire, waiting) = (Grid::of(PLAIN, [[0, 0, 0]]), [stand(MIDDLE)]);
    let count = |before, after| {
        aboard([0.5, 0.5], &waiting, Frame { carrier: 1, before, after }, &fire).len()
    };
    assert_eq!([count(before, before), count(before, after), count(after, after)], [0, 1, 0]);
}

#[test]
fn movements_meet_the_carrier_where_it_is_before_and_after_the_ride() {
    let frame =
        Frame { carrier: 1, before: yawed(0.0, [0.0; 3]), after: yawed(0.0, [0.0, 0.0, 4.0]) };
    let at = |x, z| [x, 0.25, z];
    let movements = [
        go(at(0.5, 0.5), at(1.5, 0.5)),
        Movement::ride(at(1.5, 0.5), at(1.5, 4.5)).unwrap(),
        go(at(1.5, 4.5), at(2.5, 4.5)),
    ];
    let contacts = aboard([0.5, 0.5], &movements, frame, &Grid::filled(PLAIN));
    assert_eq!(cells(&contacts), [[0, 0, 0], [1, 0, 0], [2, 0, 0]]);
}

#[test]
fn a_body_at_an_angle_misses_the_corner_that_its_bounds_reach() {
    let (turn, web) = (attitude(45.0, 0.0), Grid::of(PLAIN, [[0, 0, 0]]));
    let frame = Frame::at_rest(1, Placement::new(turn, [0.0; 3]).unwrap());
    let count = |gap: f64| {
        let feet = world_from_local(turn, [0.0; 3], [-gap, 0.25, -gap]);
        aboard([1.0, 0.5], &[stand(feet)], frame, &web).len()
    };
    assert_eq!([count(0.35), count(0.36)], [1, 0]);
}

#[test]
fn carried_and_still_blocks_share_one_collector_in_the_order_of_the_path() {
    // The deck's Z runs along the world's X, give or take 10°.
    let (fire, frame) =
        (Grid::of(PLAIN, [[0, 0, 3]]), Frame::at_rest(1, yawed(80.0, [0.0, 0.0, 0.4])));
    let (arrow, flight) = (actor(0.5, 0.5), [go(MIDDLE, [7.5, 0.25, 0.5])]);
    let [ignite, extinguish] = [Effect::FireIgnite, Effect::Extinguish].map(Queued::<()>::Effect);
    for (pool_x, expected) in [(1, [extinguish, ignite]), (6, [ignite, extinguish])] {
        let pool = Grid::of(CUSTOM, [[pool_x, 0, 0]]).soaked(WATER);
        let (mut sweep, mut collector) = (Sweep::new(), Collector::new());
        let mut tick = sweep.begin(&arrow, &flight);
        tick.world(&pool, &mut shapes(), &mut NoProviders).unwrap();
        tick.carrier(&frame, &fire, &mut shapes(), &mut NoProviders).unwrap();
        collector.gather(tick.contacts(), |_, touch, collector| {
            match touch {
                Touch::Block(PLAIN) => collector.queue(Effect::FireIgnite),
                Touch::Block(_) => {}
                Touch::Fluid(_) => collector.queue(Effect::Extinguish),
            }
            ControlFlow::Continue(())
        });
        assert_eq!(Vec::from_iter(collector.finish()), expected);
    }
}

#[test]
fn equal_positions_in_different_spaces_are_different_cells() {
    let (actor, waiting, mut sweep) = (actor(0.5, 0.5), [stand(MIDDLE)], Sweep::new());
    let (solid, mut tick) = (Grid::filled(PLAIN), sweep.begin(&actor, &waiting));
    for carrier in [5, 3] {
        let frame = Frame::at_rest(carrier, yawed(0.0, [0.0; 3]));
        tick.carrier(&frame, &solid, &mut shapes(), &mut NoProviders).unwrap();
    }
    tick.world(&solid, &mut shapes(), &mut NoProviders).unwrap();
    let spaces = Vec::from_iter(tick.contacts().iter().map(|contact| contact.space));
    assert_eq!(spaces, [Space::World, Space::Carrier(3), Space::Carrier(5)]);
}

//! Prediction on decks that are seen late.

use keel_sandbox::Kind;
use keel_server::contact::WalkInput;

use crate::harbour::*;

/// Round trips of 50, 200 and 400 ms, before jitter of up to 100 ms each way.
const DELAYS: [[u64; 2]; 3] = [[0, 1], [2, 2], [4, 4]];

fn whim(random: &mut fastrand::Rng) -> Controls {
    Controls {
        forward: [1, 1, 1, 0, -1][random.usize(..5)],
        strafe: random.i8(-1..=1),
        jump: random.u8(..3) == 0,
        sprint: random.bool(),
        turn_degrees: random.f32() * 20.0 - 10.0,
    }
}

#[test]
fn one_who_walks_and_jumps_on_a_fast_turning_deck_is_never_dropped_or_corrected() {
    for ([up, down], seed) in DELAYS.into_iter().flat_map(|it| (0..4).map(move |seed| (it, seed))) {
        let mut harbour = Harbour::with(seed, HubOptions::default());
        harbour.build_barge(7);
        harbour.fill([2, 71, -3], [4, 71, -1], "oak_slab");
        harbour.fill([-4, 71, 2], [-4, 71, 5], "oak_stairs");
        harbour.fill([-2, 71, -4], [-2, 73, -4], "oak_fence");
        harbour.fill([3, 70, 3], [6, 70, 6], "packed_ice");
        let barge = harbour.lift_barge(7);
        let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(up, 2));
        harbour.seat(id).down.conditions.delay_ticks = down;
        harbour.underway.push((barge, step(vec(0.8, 0.0, 0.6), 2.0)));

        let mut random = fastrand::Rng::with_seed(seed);
        let (mut walked, mut airborne, mut at_walls) = (0.0, 0, 0);
        for tick in 0..600 {
            if tick % 12 == 0 {
                harbour.seat(id).controls = whim(&mut random);
            }
            let before = harbour.predicted(id).feet;
            harbour.step();
            for footing in [harbour.predicted(id), harbour.footing(id)] {
                let is_aboard = footing.deck == Some(barge.uuid) && footing.feet.y > 1.0 - 1e-3;
                assert!(is_aboard, "{footing:?} in tick {tick}, delay {down}, seed {seed}");
            }
            let now = harbour.predicted(id);
            walked += (now.feet - before).xz().norm();
            airborne += u32::from(!now.on_ground);
            at_walls += u32::from(now.feet.add_scalar(-0.5).xz().amax() > 7.0);
        }
        assert!(walked > 40.0 && airborne > 100 && at_walls > 0, "{walked} {airborne} {at_walls}");
        assert!((harbour.pose(barge).translation() - vec(0.0, 70.0, 0.0)).norm() > 580.0);
        assert_eq!(harbour.corrections(id), [0.0; 0], "delay {down}, seed {seed}");
        assert_eq!(harbour.member(id).disputes, 0);
    }
}

#[test]
fn a_deck_that_is_seen_two_blocks_late_pulls_nobody_back() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(5);
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(4, 0));
    harbour.underway.push((barge, step(vec(0.5, 0.0, 0.0), 0.0)));
    harbour.seat(id).controls = Controls { turn_degrees: 6.0, ..WALK };
    harbour.run(20);
    let mut predictions = Vec::new();
    for tick in 0..200 {
        harbour.step();
        let seen = harbour.client(id).tracking().carrier(barge.uuid).unwrap().pose().translation();
        assert_near(harbour.pose(barge).translation() - seen, vec(2.0, 0.0, 0.0), 1e-3);
        predictions.push(harbour.predicted(id));
        let truth = harbour.footing(id);
        assert!(truth.on_ground && truth.deck == Some(barge.uuid));
        if tick >= 4 {
            assert_near(truth.feet, predictions[tick - 4].feet, 1e-9);
        }
    }
    assert_eq!(harbour.corrections(id), [0.0; 0]);
}

#[test]
fn a_client_walks_as_the_server_would_walk_its_player() {
    let mut harbour = Harbour::new();
    harbour.fill([-9, 70, -9], [9, 70, 9], "oak_planks");
    harbour.fill([-9, 71, 3], [9, 71, 3], "cobweb");
    harbour.fill([-9, 70, 5], [9, 70, 7], "ice");
    let raft = harbour.lift([-9, 70, -9], [9, 71, 9]);
    let (spawn, twin) = (vec(0.5, 71.0, 0.5), Uuid::from_u128(2));
    harbour.world().join(twin, &overworld(), spawn).unwrap();
    let id = harbour.join("Ada", Trust::Guest, spawn, lag(0, 0));
    harbour.underway.push((raft, step(vec(0.5, 0.0, 0.0), 0.0)));
    harbour.run(5);
    harbour.seat(id).controls = WALK;
    harbour.world().game.steer(twin, WalkInput { forward: 1, ..WalkInput::default() }).unwrap();
    let mut ticks_aboard = 0;
    for _ in 0..160 {
        harbour.step();
        let (own, twin) = (harbour.entity(id), harbour.hub.sandbox.game.entity(twin).unwrap().1);
        ticks_aboard += u32::from(own.actor.berth.is_some());
        // On leaving, it is a tick behind the deck, as that is where it saw it.
        let lag = if own.actor.berth.is_some() { 0.0 } else { 0.5 };
        assert_near(own.feet(), twin.feet() - vec(lag, 0.0, 0.0), 2e-3);
    }
    assert!(ticks_aboard > 80 && harbour.footing(id).feet.y == 60.0, "{ticks_aboard}");
    assert_eq!(harbour.corrections(id), [0.0; 0]);
}

#[test]
fn a_passing_hull_pushes_one_ashore_and_a_bridge_wipes_off_a_rider_without_a_correction() {
    let mut harbour = Harbour::new();
    harbour.fill([-8, 60, -2], [-7, 62, 2], "oak_planks");
    let ram = harbour.lift([-8, 60, -2], [-7, 62, 2]);
    harbour.fill([-2, 70, 20], [2, 70, 24], "oak_planks");
    let raft = harbour.lift([-2, 70, 20], [2, 70, 24]);
    harbour.fill([12, 72, 15], [12, 72, 30], "stone");
    let ashore = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(4, 1));
    let rider = harbour.join("Bo", Trust::Guest, vec(0.5, 71.0, 22.5), lag(4, 1));
    harbour.underway = [ram, raft].map(|id| (id, step(vec(0.5, 0.0, 0.0), 0.0))).into();
    for _ in 0..60 {
        assert!(harbour.step().report.unwrap().motions.iter().all(|it| it.end == End::Clear));
    }
    harbour.underway.clear();
    harbour.run(30);
    assert_near(harbour.footing(ashore).feet, vec(24.3, 60.0, 0.5), 2e-3);
    assert_eq!((harbour.footing(rider).deck, harbour.footing(rider).feet.y), (None, 60.0));
    for id in [ashore, rider] {
        assert_near(harbour.predicted(id).feet, harbour.footing(id).feet, 1e-6);
        assert!(
            harbour.corrections(id).iter().all(|&it| it <= 0.05),
            "{:?}",
            harbour.corrections(id)
        );
    }
}

#[test]
fn a_still_rider_is_drawn_fixed_to_its_deck_and_needs_no_updates() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(5);
    let (kind, feet) = (Kind::Mob { wanders: false }, vec(3.5, 71.0, -2.5));
    let mob = harbour.world().game.spawn(&overworld(), kind, feet, Vec3::zeros()).unwrap();
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(2, 1));
    harbour.underway.push((barge, step(vec(1.0, 0.0, 0.0), 2.0)));
    let before = harbour.client(id).figures()[&mob].clone();
    harbour.run(100);
    let (figure, own) =
        (harbour.client(id).figures()[&mob].clone(), harbour.client(id).own_figure());
    assert_eq!((&figure, &figure.look), (&before, &Look::Mob));
    let drawn = harbour.pose(barge).advanced(&harbour.underway[0].1, 0.3).unwrap();
    for (figure, local) in [(figure, vec(3.5, 1.0, -2.5)), (own.unwrap(), vec(0.5, 1.0, 0.5))] {
        let (feet, yaw_degrees) = figure.at(1.0, |_| Some(drawn)).unwrap();
        assert_near(drawn.local_from_world(feet), local, 1e-6);
        assert!((yaw_degrees - (360.0 - 200.6)).abs() < 0.1, "{yaw_degrees}");
    }
}

#[test]
fn a_round_trip_longer_than_the_history_still_keeps_a_rider_aboard() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(5);
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(15, 2));
    harbour.underway.push((barge, step(vec(1.0, 0.0, 0.0), 2.0)));
    harbour.seat(id).controls = Controls { jump: true, turn_degrees: 3.0, ..WALK };
    for _ in 0..300 {
        harbour.step();
        assert_eq!([harbour.footing(id).deck, harbour.predicted(id).deck], [Some(barge.uuid); 2]);
    }
}

#[test]
fn one_who_walks_on_while_a_ship_is_assembled_sailed_and_docked_is_barely_corrected() {
    for seed in 0..4 {
        let mut harbour = Harbour::with(seed, HubOptions::default());
        harbour.build_barge(6);
        let id = harbour.join("Ada", Trust::Host, vec(0.5, 71.0, 0.5), lag(4, 2));
        harbour.seat(id).controls = Controls { jump: seed % 2 == 1, turn_degrees: 9.0, ..WALK };
        harbour.run(20 + seed as usize * 3);
        let selection = Selection::Flood { from: [0, 70, 0].into(), diagonals: false };
        let Ok(Reply::Assembled(barge)) = harbour.ask(id, Request::assemble(selection)) else {
            panic!("it is refused")
        };
        let helm = Helm { velocity: Vec3::x(), turn_degrees: 2.0, ..Helm::default() };
        harbour.ask(id, Request::Steer(barge, helm)).unwrap();
        harbour.run(60);
        harbour.ask(id, Request::Dock(barge)).unwrap();
        harbour.run(20);
        harbour.ask(id, Request::Disassemble(barge)).unwrap();
        harbour.run(40);
        let corrections = harbour.corrections(id);
        assert!(corrections.iter().all(|&it| it <= 0.05), "{corrections:?} with seed {seed}");
        assert!(corrections.len() <= 6 && harbour.footing(id).feet.y >= 71.0, "{corrections:?}");
    }
}

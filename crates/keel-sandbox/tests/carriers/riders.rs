//! Actors that stand, jump, sit and are pushed.

use std::assert_matches;

use keel_sandbox::{Entity, Kind};
use keel_server::contact::WalkInput;

use crate::yard::*;

impl Yard {
    /// A mob that stands still until it is steered.
    pub fn mob(&mut self, feet: Vec3) -> Uuid {
        self.game.spawn(&overworld(), Kind::Mob { wanders: false }, feet, Vec3::zeros()).unwrap()
    }

    pub fn entity(&self, id: Uuid) -> &Entity {
        self.game.entity(id).unwrap().1
    }

    pub fn feet(&self, id: Uuid) -> Vec3 {
        self.entity(id).feet()
    }

    pub fn local(&self, id: Uuid, deck: CarrierId) -> Vec3 {
        self.carrier(deck).pose().local_from_world(self.feet(id))
    }

    pub fn hold(&self, id: Uuid) -> Option<Hold> {
        self.entity(id).actor.berth.map(|berth| berth.hold)
    }

    fn press(&mut self, id: Uuid, keys: WalkInput) {
        let yaw_degrees = self.entity(id).actor.yaw_degrees;
        self.game.steer(id, WalkInput { yaw_degrees, ..keys }).unwrap();
    }
}

const JUMP: WalkInput =
    WalkInput { forward: 0, strafe: 0, jump: true, sprint: false, yaw_degrees: 0.0 };

#[test]
fn a_rider_gets_the_displacement_of_the_deck_under_it_and_turns_with_it() {
    let mut yard = Yard::new().around([0; 3]);
    let (id, mob) = (yard.raft([0, 64, 0], [20, 64, 0]), yard.mob(vec(20.5, 65.0, 0.5)));
    yard.quarter_turn(id);
    assert_near(yard.feet(mob), vec(0.5, 65.0, -19.5), 1e-9);
    assert!((yard.entity(mob).actor.yaw_degrees - 270.0).abs() < 1e-3);
    assert_eq!(yard.hold(mob), Some(Hold::Standing));
}

#[test]
fn slow_motion_and_its_stop_are_as_exact_far_from_the_origin() {
    for x in [0, 16_384, 5_000_000, -29_999_000] {
        let mut yard = Yard::new().around([x, 0, 0]);
        yard.set([x + 4, 64, 0], "stone");
        let start = vec(x.into(), 64.0, 0.0);
        let (id, mob) =
            (yard.raft([x, 64, 0], [x + 1, 64, 0]), yard.mob(start + vec(0.5, 1.0, 0.5)));
        yard.sail(id, slide(0.001, 0.0, 0.0), 1000);
        assert_near(yard.feet(mob) - start, vec(1.5, 1.0, 0.5), 1e-5);
        (0..3).for_each(|_| _ = yard.drive(id, slide(0.7, 0.0, 0.0)));
        assert_near(yard.position(id) - start, vec(2.0, 0.0, 0.0), 1e-5);
        assert_near(yard.feet(mob) - start, vec(2.5, 1.0, 0.5), 1e-5);
    }
}

#[test]
fn riders_have_a_floor_in_every_tick_as_a_lift_is_assembled_and_set_down() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([0, 69, 0], [2, 69, 2], "oak_planks");
    yard.join(PLAYER, &overworld(), vec(0.5, 70.0, 0.5)).unwrap();
    let riders = [PLAYER, yard.mob(vec(2.5, 70.0, 2.5))];
    yard.run(3);
    let stand_at = |yard: &Yard, y| {
        riders.iter().all(|&it| yard.feet(it).y == y && yard.entity(it).actor.walker.on_ground)
    };
    let id = yard.lift([0, 69, 0], [2, 69, 2]);
    for y in 71..=80 {
        yard.sail(id, slide(0.0, 1.0, 0.0), 1);
        assert!(stand_at(&yard, y.into()));
    }
    yard.land(id).unwrap();
    for _ in 0..5 {
        yard.run(1);
        assert!(stand_at(&yard, 80.0) && yard.hold(PLAYER).is_none());
    }
}

#[test]
fn one_who_is_in_mid_jump_at_assembly_comes_down_on_the_deck() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "oak_planks");
    let mob = yard.mob(vec(0.5, 66.2, 0.5));
    let id = yard.lift([0, 64, 0], [0, 64, 0]);
    yard.sail(id, slide(1.0, 0.0, 0.0), 12);
    assert_near(yard.local(mob, id), vec(0.5, 1.0, 0.5), 1e-9);
}

#[test]
fn a_straight_jump_lands_where_it_began() {
    let motions = [
        (0, slide(0.5, 0.0, 0.0)),
        (20, step(Vec3::zeros(), 2.0)),
        (20, step(vec(0.5, -0.7, 0.0), 5.0)),
    ];
    for (out, motion) in motions {
        let mut yard = Yard::new().around([0; 3]);
        let id = yard.raft([0, 64, 0], [out + 4, 64, 4]);
        let local = vec(f64::from(out) + 2.5, 1.0, 2.5);
        yard.join(PLAYER, &overworld(), local + vec(0.0, 64.0, 0.0)).unwrap();
        yard.sail(id, motion, 3);
        yard.press(PLAYER, JUMP);
        yard.sail(id, motion, 1);
        yard.press(PLAYER, WalkInput::default());
        let mut ticks = 1;
        while yard.hold(PLAYER) == Some(Hold::Airborne) {
            yard.sail(id, motion, 1);
            ticks += 1;
        }
        assert_eq!((ticks, yard.hold(PLAYER)), (12, Some(Hold::Standing)));
        assert_near(yard.local(PLAYER, id), local, 1e-6);
    }
}

#[test]
fn one_who_leaves_the_surroundings_keeps_the_velocity_of_the_deck() {
    let mut yard = Yard::new().around([0; 3]);
    let (id, mob) = (yard.raft([0, 90, 0], [0, 90, 0]), yard.mob(vec(0.5, 91.0, 0.5)));
    yard.press(mob, WalkInput { forward: 1, ..WalkInput::default() });
    yard.sail(id, slide(0.5, 0.0, 0.0), 1);
    while yard.hold(mob).is_some() {
        assert!((yard.local(mob, id).x - 0.5).abs() < 1e-9 && yard.ticks() < 40);
        yard.sail(id, slide(0.5, 0.0, 0.0), 1);
    }
    assert_eq!(yard.entity(mob).actor.walker.velocity.x, 0.5);
}

#[test]
fn a_carrier_pushes_an_actor_and_stops_rather_than_crush_it() {
    for is_wall_carried in [false, true] {
        let mut yard = Yard::new().around([0; 3]);
        yard.fill([-3, 63, -3], [9, 63, 3], "stone");
        yard.fill([5, 64, -1], [5, 66, 1], "stone");
        is_wall_carried.then(|| yard.lift([5, 64, -1], [5, 66, 1]));
        let (ram, mob) = (yard.raft([0, 64, -1], [0, 65, 1]), yard.mob(vec(1.5, 64.0, 0.5)));
        yard.sail(ram, slide(1.0, 0.0, 0.0), 3);
        assert_near(yard.feet(mob), vec(4.3, 64.0, 0.5), 1e-5);
        for _ in 0..3 {
            assert_eq!(yard.drive(ram, slide(1.0, 0.0, 0.0)).end, End::Crushing(mob));
            assert_near(yard.feet(mob), vec(4.7, 64.0, 0.5), 1e-5);
            assert_near(yard.position(ram), vec(3.4, 64.0, -1.0), 1e-5);
        }
        yard.sail(ram, slide(-1.0, 0.0, 0.0), 1);
    }
}

#[test]
fn a_lift_stops_under_a_ceiling_and_holds_back_what_rises_beneath_it() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([-2, 67, -2], [2, 67, 2], "stone");
    let ids = [64, 63].map(|y| yard.raft([0, y, 0], [0, y, 0]));
    let mob = yard.mob(vec(0.5, 65.0, 0.5));
    let motions = yard.drive_all(&ids.map(|id| (id, slide(0.0, 1.0, 0.0))));
    assert_matches!(
        motions[..],
        [Motion { end: End::Crushing(_), .. }, Motion { end: End::Blocked(_), .. }]
    );
    assert!(motions.iter().all(|motion| (motion.fraction - 0.2).abs() < 1e-5));
    assert_near(yard.feet(mob), vec(0.5, 65.2, 0.5), 1e-5);
}

#[test]
fn a_rider_is_wiped_off_by_a_bridge_rather_than_taken_through_it() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([6, 66, -2], [6, 66, 2], "stone");
    let (id, mob) = (yard.raft([0, 64, 0], [4, 64, 0]), yard.mob(vec(4.5, 65.0, 0.5)));
    yard.sail(id, slide(1.0, 0.0, 0.0), 4);
    assert_near(yard.feet(mob), vec(5.7, 65.0, 0.5), 1e-5);
}

#[test]
fn mobs_are_held_while_any_chunk_of_their_deck_is_missing() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([0, 150, 4], [59, 150, 8]);
    let mobs = [0, 1, 2, 3, 4].map(|z| yard.mob(vec(58.5, 151.0, 4.5 + f64::from(z))));
    yard.sail(id, step(vec(0.3, 0.0, 0.0), 0.2), 10);
    let places = mobs.map(|mob| yard.local(mob, id));
    let stay =
        |yard: &mut Yard, ticks| {
            let feet = mobs.map(|mob| yard.feet(mob));
            for _ in 0..ticks {
                _ = yard.ask(|server, host| server.drive(host, GAME, id, slide(0.0, -1.0, 0.0)));
                yard.run(1);
                assert_eq!(mobs.map(|mob| yard.feet(mob)), feet);
                assert!(mobs.iter().all(|&it| yard.entity(it).fall_distance == 0.0
                    && yard.hold(it) == Some(Hold::Standing)));
            }
        };
    yard.world().halt(ChunkPos::new(0, 0), true);
    stay(&mut yard, 200);

    yard.restart();
    yard.force(&overworld(), chunks([3, 0], [3, 0]), ChunkStatus::Ticking).unwrap();
    yard.world().delay_arrival(ChunkPos::new(0, 0), 50);
    stay(&mut yard, 50);
    yard.run(5);
    yard.drive(id, slide(0.0, -1.0, 0.0));
    yard.sail(id, slide(0.0, -1.0, 0.0), 5);
    mobs.into_iter()
        .zip(places)
        .for_each(|(mob, place)| assert_near(yard.local(mob, id), place, 1e-9));
}

#[test]
fn passengers_go_to_another_dimension_and_back_in_their_seats() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([0, 64, 0], [2, 64, 0]);
    yard.join(PLAYER, &overworld(), vec(0.5, 65.0, 0.5)).unwrap();
    let passengers = [PLAYER, yard.mob(vec(2.5, 65.0, 0.5))];
    let seats = [0, 2].map(|x| yard.cell_id(id, [x, 0, 0]));
    passengers.into_iter().zip(seats).for_each(|(who, seat)| yard.seat(who, seat).unwrap());
    assert_eq!(yard.seat(PLAYER, seats[1]), Err(Refusal::ActorInTheWay(passengers[1]).into()));
    let are_seated_in = |yard: &Yard, dimension: &Key| {
        for (who, seat) in passengers.into_iter().zip(seats) {
            assert_eq!(yard.game.entity(who).unwrap().0, dimension);
            assert_eq!(yard.hold(who), Some(Hold::Seated(seat.pos, seat.epoch)));
            assert_near(yard.local(who, id), vec(f64::from(seat.pos.x) + 0.5, 1.0, 0.5), 1e-9);
        }
    };
    let turned =
        Pose::new(vec(900.0, 30.0, 0.0), Vec3::zeros(), Rotation::from_turn(Vec3::y()).unwrap());
    for (dimension, pose) in [(nether(), turned), (overworld(), Pose::at(vec(-30.0, 70.0, 9.0)))] {
        yard.send(id, &dimension, pose.unwrap()).unwrap();
        are_seated_in(&yard, &dimension);
        yard.run(2);
        yard.sail(id, step(vec(0.2, 0.0, 0.0), 3.0), 4);
        are_seated_in(&yard, &dimension);
    }

    // The first block is where the hull would be, and the second where a passenger's head would.
    let before = (yard.carrier(id).clone(), yard.feet(PLAYER));
    for (y, block) in [(20.0, [1, 20, 0]), (30.0, [2, 32, 0])] {
        yard.set(block, "stone");
        let refusal = yard.send(id, &overworld(), Pose::at(vec(0.0, y, 0.0)).unwrap());
        assert_matches!(refusal, Err(Refusal::Obstructed(..)));
        assert_eq!((yard.carrier(id).clone(), yard.feet(PLAYER)), before);
    }
    yard.ask(|server, host| server.mine(host, GAME, seats[0], Spoils::Drop)).unwrap();
    yard.game.leave_seat(passengers[1]).unwrap();
    yard.run(3);
    assert_eq!(passengers.map(|it| yard.hold(it)), [Some(Hold::Airborne), Some(Hold::Standing)]);
}

#[test]
fn a_player_rejoins_at_the_same_place_on_the_ship_or_else_where_it_left() {
    for ship_survives in [true, false] {
        let mut yard = Yard::new().around([0; 3]);
        yard.fill([0, 63, 0], [4, 63, 4], "stone");
        let id = yard.raft([0, 64, 0], [4, 64, 4]);
        yard.join(PLAYER, &overworld(), vec(2.5, 65.0, 2.5)).unwrap();
        yard.run(3);
        yard.leave(PLAYER).unwrap();
        yard.sail(id, slide(1.0, 0.0, 0.0), 300);
        yard.quarter_turn(id);
        let aboard = yard.carrier(id).pose().world_from_local(vec(2.5, 1.0, 2.5));
        (!ship_survives).then(|| yard.land(id).unwrap());
        yard.restart();
        yard.world().delay_arrival(ChunkPos::new(18, -1), 20);
        yard.join(PLAYER, &overworld(), Vec3::zeros()).unwrap();
        assert_near(
            yard.feet(PLAYER),
            if ship_survives { aboard } else { vec(2.5, 65.0, 2.5) },
            1e-9,
        );
        yard.run(40);
        assert_near(
            yard.feet(PLAYER),
            if ship_survives { aboard } else { vec(2.5, 64.0, 2.5) },
            1e-9,
        );
    }
}

#[test]
fn a_walker_crosses_from_a_quay_to_a_ship_and_slides_on_carried_ice() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([-9, 64, -3], [9, 64, -1], "stone");
    yard.fill([-4, 64, 0], [4, 64, 20], "ice");
    let (id, mob) = (yard.lift([-4, 64, 0], [4, 64, 20]), yard.mob(vec(0.5, 65.0, -1.5)));
    yard.press(mob, WalkInput { forward: 1, ..WalkInput::default() });
    while yard.feet(mob).z < 3.0 {
        yard.sail(id, slide(0.01, 0.0, 0.0), 1);
        assert!(yard.feet(mob).y == 65.0 && yard.ticks() < 200);
    }
    yard.press(mob, WalkInput::default());
    yard.run(40);
    assert!(yard.hold(mob) == Some(Hold::Standing) && yard.feet(mob).z > 3.6, "{}", yard.feet(mob));
}

#[test]
fn wandering_mobs_and_cargo_stay_aboard_through_a_restart() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([0, 64, 0], [5, 64, 3]);
    let kinds =
        [Kind::Mob { wanders: true }, Kind::Mob { wanders: true }, Kind::Item(stack("apple", 3))];
    let aboard = kinds.map(|kind| {
        yard.game.spawn(&overworld(), kind, vec(2.5, 65.5, 1.5), Vec3::zeros()).unwrap()
    });
    for _ in 0..2 {
        yard.sail(id, step(vec(0.6, 0.0, 0.3), 2.0), 600);
        yard.restart();
        yard.server.wake(id);
        yard.run(2);
        yard.drive(id, Step::STILL);
    }
    assert!(aboard.iter().all(|&it| yard.hold(it) == Some(Hold::Standing)));
    assert!((yard.local(aboard[0], id) - yard.local(aboard[1], id)).norm() > 0.1);
    assert_near(yard.local(aboard[2], id), vec(2.5, 1.0, 1.5), 1e-6);
}

#[test]
fn an_actor_with_impossible_values_fails_alone() {
    let mut yard = Yard::new().around([0; 3]);
    let walker = contact::Walker::new(vec(0.5, 70.0, 0.5));
    let walkers = [
        contact::Walker { velocity: Vec3::repeat(f64::NAN), ..walker },
        contact::Walker { velocity: Vec3::repeat(1e300), ..walker },
        contact::Walker { feet: Vec3::repeat(f64::INFINITY), ..walker },
        walker,
    ];
    let mut moves = walkers.map(|it| ActorMove::new(Actor::new(PLAYER, it), Intent::Coast));
    yard.ask(|server, host| server.move_actors(host, &overworld(), &mut moves)).unwrap();
    assert_eq!(moves.map(|it| matches!(it.outcome, Outcome::Failed(_))), [true, true, true, false]);
}

#[test]
fn one_who_is_flung_from_the_tip_of_a_spinning_spar_flies_on_and_can_rejoin() {
    let mut yard = Yard::with(|options| {
        options.server.limits = Limits::HARD_CAPS;
        options.server.quotas.chunks_per_carrier = 16_000;
    });
    yard.attend(chunks([0, 0], [13, 0]));
    let id = yard.raft([0, 64, 0], [200, 64, 0]);
    yard.join(PLAYER, &overworld(), vec(200.5, 65.0, 0.5)).unwrap();
    yard.run(3);
    yard.press(PLAYER, WalkInput { forward: 1, ..WalkInput::default() });
    for _ in 0..40 {
        yard.drive(id, step(Vec3::zeros(), 45.0));
        if yard.hold(PLAYER).is_none() {
            break;
        }
    }
    let speed = |yard: &Yard| yard.entity(PLAYER).actor.walker.velocity.xz().norm();
    assert!((23.0..25.0).contains(&speed(&yard)), "{}", speed(&yard));
    yard.run(30);
    assert!(speed(&yard) < 5.0, "{}", speed(&yard));
    yard.restart();
    yard.join(PLAYER, &overworld(), Vec3::zeros()).unwrap();
}

//! Decks that appear, vanish or jump under a client's feet.

use keel_server::{Hold, Refusal};

use crate::harbour::*;

impl Harbour {
    fn land(&mut self, id: CarrierId) {
        self.underway.clear();
        let world = self.world();
        world.server.disassemble(&mut world.game, Caller::Game, id).unwrap();
    }

    /// Whether the client has a block or a cell right under its player.
    fn sees_a_floor(&mut self, id: ClientId) -> bool {
        let client = self.client(id);
        let eye = client.eye().unwrap();
        let feet = client.course().unwrap().actor.walker.feet;
        let point = match client.aim(-Vec3::y()) {
            Some(Spot::Block(_, point, _)) => point,
            Some(Spot::Cell(hit)) => {
                let seen = client.course().unwrap().sighting(hit.cell.carrier.uuid).unwrap();
                seen.pose.world_from_local(hit.point_local)
            }
            None => eye,
        };
        (point - feet).norm() < 2e-3
    }
}

#[test]
fn a_client_has_a_floor_in_every_tick_as_its_lift_is_assembled_and_set_down() {
    for (link, seed) in [lag(0, 0), lag(2, 2), lag(4, 2)].into_iter().zip(1..) {
        let mut harbour = Harbour::with(seed, HubOptions::default());
        harbour.fill([-1, 69, -1], [1, 69, 1], "oak_planks");
        let id = harbour.join("Ada", Trust::Guest, vec(0.5, 70.0, 0.5), link);
        let lift = harbour.lift([-1, 69, -1], [1, 69, 1]);
        harbour.underway.push((lift, step(Vec3::y(), 0.0)));
        let mut lowest = 70.0;
        for tick in 0..50 {
            if tick == 10 {
                harbour.land(lift);
            }
            harbour.step();
            assert!((harbour.entity(id).feet().y - f64::from(80.min(71 + tick))).abs() < 1e-9);
            let walker = harbour.client(id).course().unwrap().actor.walker;
            assert!(walker.on_ground && walker.feet.y > lowest - 2e-3, "{walker:?} in tick {tick}");
            assert!(harbour.sees_a_floor(id), "in tick {tick} of {link:?}");
            lowest = walker.feet.y;
        }
        let on_blocks = Footing { deck: None, feet: vec(0.5, 80.0, 0.5), on_ground: true };
        assert_eq!([harbour.predicted(id), harbour.footing(id)], [on_blocks; 2]);
    }
}

#[test]
fn a_player_rejoins_at_its_place_on_the_ship_and_waits_for_a_slow_snapshot() {
    for ship_survives in [true, false] {
        let mut options = HubOptions::default();
        options.tracking.bytes_per_tick = 256;
        let mut harbour = Harbour::with(1, options);
        harbour.fill([0, 69, 0], [4, 69, 4], "stone");
        harbour.fill([0, 70, 0], [4, 70, 4], "oak_planks");
        // Noise that does not compress makes the snapshot long.
        let mut random = fastrand::Rng::with_seed(1);
        for pos in cuboid([5, 70, -10], [24, 78, 10]) {
            let (note, powered) = (random.u8(..25), random.bool());
            let state = format!("note_block[note={note},powered={powered}]");
            harbour.fill(pos.to_array(), pos.to_array(), &state);
        }
        let ship = harbour.lift([0, 70, -10], [24, 78, 10]);
        let id = harbour.join("Ada", Trust::Guest, vec(2.5, 71.0, 2.5), lag(2, 0));
        harbour.disconnect(id);
        for (motion, ticks) in [(step(Vec3::x(), 0.0), 300), (step(Vec3::zeros(), 5.0), 18)] {
            harbour.underway = vec![(ship, motion)];
            harbour.run(ticks);
        }
        assert!(harbour.pose(ship).translation().x > 290.0);
        match ship_survives {
            true => harbour.underway = vec![(ship, step(vec(0.0, 0.0, 0.3), 1.0))],
            false => {
                harbour.underway.clear();
                let world = harbour.world();
                world.server.destroy(&mut world.game, Caller::Game, ship).unwrap();
            }
        }

        let id = harbour.connect(player("Ada"), Trust::Guest, lag(2, 0)).unwrap();
        harbour.until(|it| it.client(id).course().is_some());
        let mut waited = 0;
        for _ in 0..300 {
            waited += u32::from(!harbour.client(id).is_ready());
            for Footing { deck, feet, .. } in [harbour.predicted(id), harbour.footing(id)] {
                assert_eq!(deck, ship_survives.then_some(ship.uuid));
                match ship_survives {
                    true => assert_near(feet, vec(2.5, 1.0, 2.5), 1e-6),
                    false => assert_near(feet, vec(2.5, 70.5, 2.5), 0.5),
                }
            }
            harbour.step();
        }
        assert!(harbour.sees_a_floor(id) && (waited >= 20 || !ship_survives), "{waited}");
    }
}

#[test]
fn a_rider_goes_with_its_ship_to_another_dimension_and_within_one() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(3);
    let id = harbour.join("Ada", Trust::Guest, vec(1.5, 71.0, 2.5), lag(3, 1));
    for (dimension, x, ground) in
        [(nether(), 500.0, 29), (nether(), 520.0, 29), (overworld(), -90.0, 59)]
    {
        let pose = Pose::at(vec(x, 80.0, 0.0)).unwrap();
        harbour.until(|it| {
            let world = it.world();
            let sent =
                world.server.transfer(&mut world.game, Caller::Game, barge, &dimension, pose);
            !matches!(sent, Err(Refusal::Paused(_)))
        });
        for _ in 0..40 {
            harbour.step();
            for footing in [harbour.predicted(id), harbour.footing(id)] {
                assert_near(footing.feet, vec(1.5, 1.0, 2.5), 1e-6);
            }
        }
        let client = harbour.client(id);
        assert!(client.is_ready() && client.dimension() == Some(&dimension));
        assert_near(client.course().unwrap().actor.walker.feet, vec(x + 1.5, 81.0, 2.5), 1e-6);
        let block = |y| client.block(BlockPos::new(x as i32, y, 0)).unwrap();
        assert!(block(ground).is_some() && block(ground + 1).is_none());
    }
}

#[test]
fn a_passenger_keeps_its_seat_until_it_jumps_and_a_teleport_reaches_the_client() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(3);
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(3, 1));
    harbour.underway.push((barge, step(Vec3::x(), 2.0)));
    harbour.run(20);
    let seat = harbour.aim(id, Some(barge), vec(2.5, 1.0, 0.5));
    assert_eq!(harbour.ask(id, Request::Sit(seat)), Ok(Reply::Done));
    harbour.seat(id).controls = WALK;
    harbour.run(30);
    for footing in [harbour.predicted(id), harbour.footing(id)] {
        assert_near(footing.feet, vec(2.5, 1.0, 0.5), 1e-6);
    }
    for (jump, ticks) in [(true, 1), (false, 30)] {
        harbour.seat(id).controls = Controls { jump, ..Controls::default() };
        harbour.run(ticks);
    }
    assert_eq!(harbour.entity(id).actor.berth.unwrap().hold, Hold::Standing);

    let (uuid, far) = (harbour.client(id).uuid(), vec(-700.5, 60.0, 300.5));
    harbour.world().game.teleport(uuid, &overworld(), far).unwrap();
    harbour.run(60);
    assert_eq!([harbour.predicted(id).feet, harbour.footing(id).feet], [far; 2]);
    assert!(harbour.client(id).is_ready());
}

#[test]
fn a_parked_dimension_holds_its_player_until_it_runs_again() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(3);
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(2, 1));
    harbour.world().park(&overworld()).unwrap();
    harbour.run(60);
    assert!(!harbour.client(id).is_ready() && harbour.client(id).chunks().is_empty());
    harbour.world().unpark(&overworld()).unwrap();
    harbour.run(60);
    assert!(harbour.client(id).is_ready() && harbour.sees_a_floor(id));
    assert_eq!(harbour.predicted(id), harbour.footing(id));
    assert_eq!(harbour.footing(id).deck, Some(barge.uuid));
}

#[test]
fn one_who_falls_out_of_the_world_is_put_back_at_the_spawn() {
    let (mut harbour, spawn) = (Harbour::new(), vec(0.5, 60.0, 0.5));
    let id = harbour.join("Ada", Trust::Guest, spawn, lag(2, 1));
    let uuid = harbour.client(id).uuid();
    harbour.world().game.teleport(uuid, &overworld(), vec(9.5, -80.0, 0.5)).unwrap();
    harbour.run(80);
    assert_eq!([harbour.predicted(id).feet, harbour.footing(id).feet], [spawn; 2]);
}

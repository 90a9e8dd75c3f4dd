//! What clients hold, over links that are slow or lose messages.

use keel_sandbox::Kind;
use keel_server::{CellId, Changes, Spoils};

use crate::harbour::*;

impl Harbour {
    /// Compares a client's blocks, cells, poses and figures with the server's.
    #[track_caller]
    fn assert_current(&mut self, id: ClientId) {
        let (client, world) = (&self.seats[&id].client, &self.hub.sandbox);
        let own = |state| client.catalog().state(&world.game.catalog().name(state).unwrap());
        assert_eq!(client.chunks().len(), 49);
        for chunk in client.chunks() {
            let [x, z] = [chunk.x * 16, chunk.z * 16];
            for pos in cuboid([x, 56, z], [x + 15, 80, z + 15]) {
                let truth = world.game.block(&overworld(), pos).unwrap();
                assert_eq!(
                    client.block(pos).unwrap(),
                    truth.and_then(|it| own(it.state)),
                    "at {pos}"
                );
            }
        }
        assert_eq!(client.tracking().carriers().count(), world.server.carriers().len());
        for id in world.server.carriers() {
            let (replica, carrier) =
                (client.tracking().carrier(id.uuid).unwrap(), world.server.carrier(id).unwrap());
            assert_eq!((replica.pose(), replica.revision()), (carrier.pose(), carrier.revision()));
            let cells = carrier.cells().map(|it| (it.pos, own(it.state).unwrap()));
            assert!(cells.eq(replica.cells().map(|it| (it.pos, it.state))));
        }
        let entities = world.game.dimension(&overworld()).unwrap().entities();
        assert_eq!(client.figures().len(), entities.len() - 1);
        for entity in entities.iter().filter(|it| it.actor.id != client.uuid()) {
            let poses = |uuid| Some(*client.tracking().carrier(uuid)?.pose());
            assert_near(
                client.figures()[&entity.actor.id].at(1.0, poses).unwrap().0,
                entity.feet(),
                1e-3,
            );
        }
    }
}

#[test]
fn clients_end_equal_to_the_server_under_loss_duplication_and_reordering() {
    for seed in 0..3 {
        let mut harbour = Harbour::with(seed, HubOptions::default());
        let (barge, mut random) = (harbour.barge(4), fastrand::Rng::with_seed(seed));
        let (kind, feet) = (Kind::Mob { wanders: false }, vec(2.5, 71.0, 2.5));
        harbour.world().game.spawn(&overworld(), kind, feet, Vec3::zeros()).unwrap();
        let link = Conditions { loss: 0.15, duplication: 0.1, ..lag(1, 3) };
        let rider = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), link);
        let walker = harbour.join("Bo", Trust::Guest, vec(0.5, 60.0, 0.5), link);
        harbour.seat(walker).controls = Controls { jump: true, ..WALK };
        harbour.underway.push((barge, step(vec(0.3, 0.0, 0.1), 1.0)));
        for tick in 0..200 {
            let pos = [random.i32(-20..60), random.i32(58..64), random.i32(-20..40)];
            let state = ["air", "glass", "mod:crate", "oak_log[axis=x]"][random.usize(..4)];
            harbour.fill(pos, if tick == 99 { [pos[0] + 20, 66, pos[2] + 20] } else { pos }, state);
            let (world, pos) = (harbour.world(), BlockPos::new(5, 3, random.i32(-4..5)));
            let cell = Cell::new(world.state("mod:lamp").unwrap());
            match CellId::of(world.server.carrier(barge).unwrap(), pos) {
                Some(it) if tick % 9 == 0 => {
                    world.server.mine(&mut world.game, Caller::Game, it, Spoils::Drop).unwrap()
                }
                _ => _ = world.server.place(&mut world.game, Caller::Game, barge, pos, &cell),
            }
            harbour.step();
        }
        (harbour.seat(walker).controls, harbour.underway) = Default::default();
        harbour.run(250);
        for id in [rider, walker] {
            harbour.assert_current(id);
            assert_near(harbour.predicted(id).feet, harbour.footing(id).feet, 1e-3);
        }
        assert_eq!(harbour.footing(rider).deck, Some(barge.uuid));
    }
}

#[test]
fn a_stalled_client_costs_bounded_memory_hinders_nobody_and_catches_up_or_times_out() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(4);
    let [ada, late, lost] = ["Ada", "Bo", "Cy"]
        .map(|it| harbour.join(it, Trust::Guest, vec(0.5, 71.0, 0.5), lag(1, 0)));
    [late, lost].into_iter().for_each(|id| harbour.seat(id).is_frozen = true);
    harbour.seat(ada).controls = Controls { turn_degrees: 15.0, ..WALK };
    harbour.underway.push((barge, step(Vec3::zeros(), 2.0)));
    let mut most = 0;
    for tick in 0..500 {
        let state = ["glass", "stone"][tick % 2];
        harbour.fill([16, 60, 0], [31, 61, 15], state);
        harbour.step();
        let backlog = harbour.hub.backlog(late).unwrap();
        most = most.max(backlog.queued_bytes + backlog.unacknowledged_bytes);
        let client = harbour.client(ada);
        let seen =
            client.block([16, 60, 0].into()).unwrap().and_then(|it| client.catalog().name(it));
        assert!(tick == 0 || !seen.unwrap().contains(state), "Ada is exactly a tick behind");
    }
    assert!((700 << 10..800 << 10).contains(&most), "{most}");
    assert_eq!(harbour.corrections(ada), [0.0; 0]);

    (harbour.seat(late).is_frozen, harbour.seat(ada).controls, harbour.underway) =
        Default::default();
    harbour.run(200);
    assert_eq!(harbour.ended, [(lost, NetError::TimedOut)]);
    harbour.assert_current(late);
    assert_eq!(harbour.predicted(late).deck, Some(barge.uuid));
}

#[test]
fn a_client_slows_down_for_a_slow_server_and_is_not_disputed() {
    let mut harbour = Harbour::new();
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(2, 1));
    harbour.seat(id).controls = WALK;
    for _ in 0..150 {
        let seat = harbour.seat(id);
        seat.client.tick(WALK).unwrap().into_iter().for_each(|it| seat.up.send(it));
        harbour.step();
    }
    assert!(harbour.footing(id).feet.z > 30.0);
    assert_eq!(harbour.member(id).disputes, 0);
}

#[test]
fn carriers_are_sent_afresh_when_the_feed_overflows() {
    let mut harbour = Harbour::new();
    harbour.build_barge(4);
    harbour.fill([3, 70, 3], [3, 70, 3], "oak_trapdoor");
    let barge = harbour.lift_barge(4);
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(1, 0));
    let world = harbour.world();
    let cell = CellId::of(world.server.carrier(barge).unwrap(), [3, 0, 3].into()).unwrap();
    for _ in 0..=Changes::CAPACITY / 2 {
        assert!(world.server.use_cell(&mut world.game, Caller::Game, cell).unwrap());
    }
    let last = CellId::of(world.server.carrier(barge).unwrap(), [2, 0, 2].into()).unwrap();
    world.server.mine(&mut world.game, Caller::Game, last, Spoils::Drop).unwrap();
    harbour.run(60);
    harbour.assert_current(id);
    assert_near(harbour.predicted(id).feet, vec(0.5, 1.0, 0.5), 1e-6);
}

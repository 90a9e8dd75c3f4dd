//! Random games over random networks, judged by comparing each replica with its carrier.

use std::collections::BTreeMap;

use fastrand::Rng;
use keel_tracking::{
    ClientConfig, ClientId, Config, Event, Heard, MessageSizes, Record,
    model::{Carrier, Identity, Pose, Uuid, Vec3},
    rig::{Conditions, Rig},
    voxel::{BlockPos, Key, StateId},
};
use proptest::prelude::*;

use crate::scene::*;

const CLIENTS: [ClientId; 3] = [ClientId(0), ClientId(1), ClientId(2)];

struct Play {
    scene: Scene,
    random: Rng,
    conditions: Conditions,
    generations: u64,
    places: [f64; 3],
    /// How many posts have gone to each client, and come from it.
    posts: [[u32; 2]; 3],
    records: BTreeMap<Uuid, Record>,
}

impl Play {
    fn place(&mut self) -> f64 {
        self.random.f64() * 600.0 - 300.0
    }

    fn connect(&mut self, client: usize) {
        let at = from(self.places[client]);
        self.scene
            .rig
            .connect(CLIENTS[client], ClientConfig::default(), at, self.conditions)
            .unwrap();
        self.posts[client] = [0; 2];
    }

    fn act_as_client(&mut self) {
        let client = self.random.usize(..3);
        let (id, [down, up]) = (CLIENTS[client], self.posts[client]);
        match self.random.u32(..60) {
            0 => self.connect(client),
            1 => self.scene.rig.tracker.set_budget(id, self.random.usize(256..4000)).unwrap(),
            2..5 => {
                self.places[client] = self.place();
                self.scene.look(id, from(self.places[client]));
            }
            _ => {
                let to_client = self.scene.rig.tracker.post(id, &down.to_be_bytes());
                self.scene.seat(id).client.post(&up.to_be_bytes()).unwrap();
                self.posts[client] = [down + u32::from(to_client.is_ok()), up + 1];
            }
        }
    }

    fn change_carrier(&mut self) {
        let (uuid, x) = (Uuid::from_u128(self.random.u128(..6)), self.place());
        let Self { scene, random, .. } = self;
        if !scene.game.fleet.carriers.contains_key(&uuid) {
            self.generations += 1;
            let identity = Identity { uuid, generation: self.generations, dimension: sea() };
            let cells = row(random.i32(0..30));
            return scene.add(Carrier::new(identity, at(x), cells, CAPS, &Blocks).unwrap());
        }
        let pos = BlockPos::new(random.i32(-3..20), random.i32(-1..1), 0);
        let (state, payload) =
            (StateId(random.u32(1..200)), noise(random.usize(..600), random.u64(..)));
        // An edit that the carrier refuses is reported all the same.
        match random.u32(..200) {
            0 => scene.remove(uuid),
            1 => {
                let dimension =
                    if random.u32(..3) > 0 { sea() } else { Key::new("a:sky").unwrap() };
                scene.change(uuid).relocate(dimension, at(x)).unwrap();
            }
            2 => {
                let old = *scene.change(uuid).pose();
                let pose = Pose::new(old.translation(), Vec3::repeat(x / 99.0), old.rotation());
                scene.change(uuid).set_pose(pose.unwrap()).unwrap();
            }
            3..30 => _ = scene.edit(uuid, pos).place(pos, block(state.0), CAPS, &Blocks),
            30..45 => _ = scene.edit(uuid, pos).remove(pos),
            45..65 => _ = scene.edit(uuid, pos).set_state(pos, state, &Blocks),
            65..90 => _ = scene.edit(uuid, pos).set_payload(pos, Some(payload), CAPS),
            _ => scene.sail(uuid, random.f64() * 4.0 - 2.0, random.f64() * 5.0),
        }
    }

    fn change_record(&mut self) {
        let (uuid, position) = (Uuid::from_u128(self.random.u128(..8)), Vec3::x() * self.place());
        let random = &mut self.random;
        if random.u32(..10) == 0 {
            self.records.remove(&uuid);
            return self.scene.rig.tracker.remove_record(uuid);
        }
        let (kind, data) = (random.u32(..10) / 9, noise(random.usize(..3), 1));
        let carrier = random.bool().then(|| Uuid::from_u128(random.u128(..7)));
        let record = Record { kind, carrier, dimension: sea(), position, data };
        self.scene.rig.tracker.set_record(uuid, record.clone()).unwrap();
        self.records.insert(uuid, record);
    }

    fn check(&self, client: usize) {
        let (id, x) = (CLIENTS[client], self.places[client]);
        let seat = &self.scene.rig.seats[&id];
        let distance = |point: Vec3| (point - Vec3::x() * x).xz().norm();
        // `None` where either is right.
        let is_wanted = |carrier: &Carrier| {
            let centres = carrier.cells().map(|cell| keel_tracking::model::centre(cell.pos));
            let distances = centres.map(|it| distance(carrier.pose().world_from_local(it)));
            match distances.reduce(f64::min)? {
                _ if carrier.identity().dimension != sea() => Some(false),
                ..=256.0 => Some(true),
                360.0.. => Some(false),
                _ => None,
            }
        };
        let carriers = &self.scene.game.fleet.carriers;
        for (&uuid, carrier) in carriers {
            assert_ne!(is_wanted(carrier), Some(seat.client.carrier(uuid).is_none()));
        }
        seat.client.carriers().for_each(|it| self.scene.assert_equal(id, it.identity().uuid));
        for (&uuid, record) in &self.records {
            let is_wanted = match record.carrier {
                Some(deck) => carriers.get(&deck).and_then(is_wanted),
                None => (distance(record.position) <= 256.0).then_some(true),
            };
            assert_ne!(is_wanted, Some(seat.client.record(uuid).is_none()));
        }
        for seen in seat.client.records() {
            let real = &self.records[&seen.uuid];
            assert_eq!(
                (seen.kind, seen.carrier, &seen.data),
                (real.kind, real.carrier, &real.data)
            );
        }

        let [down, up] = self.posts[client].map(|count| (0..count).map(u32::to_be_bytes));
        let posts = seat
            .events
            .iter()
            .filter_map(|it| if let Event::Post(it) = it { Some(&it[..]) } else { None });
        let heard = seat
            .heard
            .iter()
            .filter_map(|it| if let Heard::Post(it) = it { Some(&it[..]) } else { None });
        assert!(posts.eq(down) && heard.eq(up), "posts come once and in order");
        assert!(!seat.events.iter().any(|event| matches!(event, Event::Faulty(..))));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_client_ends_equal_to_the_server_under_loss_duplication_and_reordering(
        seed: u64,
        (loss, duplication) in (prop_oneof![Just(0.0), 0.0..0.5], 0.0..0.5),
        (delay_ticks, jitter_ticks) in (0..8u64, 0..12u64),
        bytes_per_tick in prop_oneof![256..1000usize, Just(32 << 10)],
        window_bytes in prop_oneof![1024..8000usize, Just(512 << 10)],
        log_bytes in prop_oneof![0..2000usize, Just(256 << 10)],
        queue_bytes in prop_oneof![1..500usize, Just(1 << 20)],
        size in prop_oneof![128..1500usize, Just(32_767)],
    ) {
        let config = Config {
            message_sizes: MessageSizes { to_client: size, to_server: size },
            bytes_per_tick, window_bytes, log_bytes, queue_bytes,
            ..Config::default()
        };
        let mut play = Play {
            scene: Scene::new(Config::default()).showing_payloads(),
            random: Rng::with_seed(seed),
            conditions: Conditions { loss, duplication, delay_ticks, jitter_ticks },
            generations: 0,
            places: [0.0; 3],
            posts: [[0; 2]; 3],
            records: BTreeMap::new(),
        };
        play.scene.rig = Rig::new(config, seed).unwrap();
        (0..3).for_each(|client| play.connect(client));
        for _ in 0..2 {
            for _ in 0..150 {
                (0..8).for_each(|_| play.change_carrier());
                play.change_record();
                play.act_as_client();
                play.scene.tick();
            }
            play.scene.settle();
            (0..3).for_each(|client| play.check(client));
        }
        for seat in play.scene.rig.seats.values() {
            prop_assert!(seat.down.largest_message.max(seat.up.largest_message) <= size);
        }
    }
}

use std::assert_matches;

use keel_tracking::{
    CarrierFault, Client, ClientConfig, Config, Error, Event, Exit, Malformed, Tracker,
    model::{Limit, OverLimit},
    voxel::Registry,
};

use crate::{
    forge::{self, message, numbers, sealed},
    scene::*,
    targets::{MEMORY_BYTES, TARGETS},
};

fn joined_client(config: ClientConfig) -> Client {
    let mut client = Client::new(config).unwrap();
    client.tick();
    client.receive(&forge::acceptance(), |_| None).unwrap();
    client
}

fn joined_tracker() -> Tracker {
    let mut tracker = Tracker::new(Config::default()).unwrap();
    tracker.connect(ANN);
    tracker.receive(ANN, &forge::offer()).unwrap();
    tracker
}

fn give(client: &mut Client, number: u64, items: &[Vec<u8>]) -> Result<Vec<Event>, Error> {
    client.receive(&message(number, &[vec![1], items.concat()].concat()), |it| Blocks.state(it))
}

fn one_cell() -> Vec<u8> {
    forge::snapshot(1, &forge::one_cell())
}

#[test]
fn truncated_altered_random_and_oversized_messages_are_errors_that_change_nothing() {
    let mut scene = Scene::with_ship(Config::default());
    scene.sail(SHIP, 1.0, 2.0);
    scene.seat(ANN).client.post(b"a move").unwrap();
    let down = scene.rig.tracker.tick(&scene.game).remove(0).1;
    let up = scene.seat(ANN).client.tick().remove(0);
    let spoiled = |whole: &[u8]| {
        let cut = (0..whole.len()).map(|len| whole[..len].to_vec());
        let flipped = (0..whole.len() * 8).map(|bit| {
            let mut copy = whole.to_vec();
            copy[bit / 8] ^= 1 << (bit % 8);
            copy
        });
        Vec::from_iter(cut.chain(flipped).chain((0..500).map(|n| noise(n, n as u64).to_vec())))
    };
    for bytes in spoiled(&down) {
        assert_eq!(scene.seat(ANN).client.receive(&bytes, |_| None), Err(Error::Damaged));
    }
    for bytes in spoiled(&up) {
        assert_eq!(scene.rig.tracker.receive(ANN, &bytes), Err(Error::Damaged));
    }
    assert_eq!(
        scene.seat(ANN).client.receive(&sealed(&[0; 65_533]), |_| None),
        Err(Error::TooLarge { found: 65_537, allowed: 65_536 })
    );
    assert_eq!(
        scene.rig.tracker.receive(ANN, &sealed(&[0; 32_764])),
        Err(Error::TooLarge { found: 32_768, allowed: 32_767 })
    );
    scene.settle();
    scene.assert_equal(ANN, SHIP);
    assert_eq!(scene.seat(ANN).heard.len(), 2, "the join and the post");
}

#[test]
fn a_frame_that_never_ends_or_a_gap_that_never_closes_ends_the_connection_in_bounded_memory() {
    for first_number in [1, 2] {
        let part = |number| sealed(&[vec![0], numbers(&[number]), vec![0; 30_000]].concat());
        let (mut client, mut tracker) = (joined_client(ClientConfig::default()), joined_tracker());
        let on_client = allocation_counter::measure(|| {
            let mut results = (first_number..9999).map(|it| client.receive(&part(it), |_| None));
            assert_matches!(results.find_map(Result::err), Some(Error::Protocol(_)));
        });
        let on_server = allocation_counter::measure(|| {
            let mut results = (first_number..9999).map(|it| tracker.receive(ANN, &part(it)));
            assert_matches!(results.find_map(Result::err), Some(Error::Protocol(_)));
        });
        assert!(on_client.bytes_max < 64 << 20 && on_server.bytes_max < 256 << 10);
        assert_eq!(client.receive(&part(1), |_| None), Err(Error::Ended));
        assert_eq!(tracker.receive(ANN, &part(1)), Err(Error::Ended));
    }
}

#[test]
fn a_client_may_send_only_posts_and_requests_and_acknowledge_only_what_was_sent() {
    for (bytes, what) in [
        (message(1, &[0, 2, 2, 2, 0, 0, 0]), "item from a client"),
        (sealed(&[6, 1, 99]), "acknowledgement"),
        (message(u64::MAX, &[]), "part number"),
    ] {
        assert_eq!(joined_tracker().receive(ANN, &bytes), Err(Malformed::Invalid(what).into()));
    }
}

#[test]
fn a_manifest_over_the_limits_is_refused_before_anything_is_allocated() {
    let config = ClientConfig { memory_bytes: MEMORY_BYTES, ..ClientConfig::default() };
    let fault = |cells, bytes| {
        let mut client = joined_client(config.clone());
        let items = [forge::introduction(1), numbers(&[6, 0, 0, cells, bytes, 10, 0])];
        let mut events = Vec::new();
        let usage = allocation_counter::measure(|| events = give(&mut client, 1, &items).unwrap());
        assert!(usage.bytes_max < 16 << 10 && !client.is_arriving(SHIP));
        let [Event::Faulty(SHIP, fault)] = &events[..] else { panic!("{events:?}") };
        fault.clone()
    };
    assert_matches!(
        fault(1 << 40, 10),
        CarrierFault::OverLimit(OverLimit { limit: Limit::Cells, .. })
    );
    assert_matches!(fault(1, u64::MAX), CarrierFault::OverLimit(_));
    assert_eq!(fault(1, 100 << 20), CarrierFault::Memory);
}

#[test]
fn a_snapshot_that_inflates_past_its_manifest_is_refused() {
    let packed = miniz_oxide::deflate::compress_to_vec(&vec![0; 20 << 20], 1);
    let manifest = numbers(&[6, 0, 0, 1, 99, packed.len() as u64, crc32fast::hash(&packed).into()]);
    let mut client = joined_client(ClientConfig::default());
    give(&mut client, 1, &[forge::introduction(1), manifest]).unwrap();
    let mut events = Vec::new();
    let usage = allocation_counter::measure(|| {
        for (number, segment) in (2..).zip(packed.chunks(50_000)) {
            events = give(&mut client, number, &[vec![7], forge::bytes(segment)]).unwrap();
        }
    });
    assert_eq!(events, [Event::Faulty(SHIP, Malformed::Invalid("compression").into())]);
    assert!(usage.bytes_max < 1 << 20);
}

#[test]
fn endless_introductions_end_the_connection_at_the_memory_limit() {
    let mut client =
        joined_client(ClientConfig { memory_bytes: MEMORY_BYTES, ..Default::default() });
    let usage = allocation_counter::measure(|| {
        let mut results = (1..99_999).map(|slot| {
            let uuid = u128::from(slot).to_be_bytes().to_vec();
            give(&mut client, slot, &[numbers(&[slot << 4 | 8]), uuid, vec![0]])
        });
        assert_matches!(results.find_map(Result::err), Some(Error::Protocol(_)));
    });
    assert!(usage.bytes_max < MEMORY_BYTES as u64);
}

#[test]
fn a_snapshot_with_a_bad_checksum_is_not_shown_and_is_asked_for_again_at_a_bounded_rate() {
    let mut client = joined_client(ClientConfig::default());
    let mut spoiled = one_cell();
    *spoiled.last_mut().unwrap() ^= 1;
    give(&mut client, 1, &[forge::introduction(1)]).unwrap();
    let mut requests = 0;
    for number in 2..102 {
        let events = give(&mut client, number, &[spoiled.clone()]).unwrap();
        assert_eq!(events, [Event::Faulty(SHIP, CarrierFault::Checksum)]);
        assert!(client.is_arriving(SHIP));
        requests += client.tick().iter().filter(|it| it[0] & 3 == forge::LAST_PART).count();
    }
    assert_eq!(requests, 5);
    assert_eq!(give(&mut client, 102, &[one_cell()]).unwrap(), [Event::Shown(SHIP)]);
}

#[test]
fn a_client_that_asks_for_snapshots_in_every_tick_gets_one_a_second() {
    let mut scene = Scene::with_ship(Config::default());
    let mut snapshots = 0;
    for number in 1..=100 {
        scene.rig.tracker.receive(ANN, &message(number, &[13])).unwrap();
        let sent = scene.rig.tracker.tick(&scene.game);
        snapshots += sent.iter().filter(|(_, it)| it[0] & 3 == forge::LAST_PART).count();
    }
    assert_eq!(snapshots, 5);
}

#[test]
fn a_removed_generation_is_never_shown_again_whatever_the_server_says() {
    let mut client = joined_client(ClientConfig::default());
    let mut visit = |number, generation| {
        give(&mut client, number, &[forge::introduction(generation), one_cell(), vec![11, 1]])
    };
    let whole_life = Ok(vec![Event::Shown(SHIP), Event::Left(SHIP, Exit::Removed)]);
    assert_eq!(visit(1, 5), whole_life);
    for (number, generation) in [(2, 5), (3, 4)] {
        assert_eq!(
            visit(number, generation).unwrap(),
            [Event::Faulty(SHIP, CarrierFault::OldGeneration)]
        );
    }
    assert_eq!(visit(4, 6), whole_life);
}

/// `MUTATIONS=N` lengthens it.
#[test]
fn no_mutation_of_a_valid_input_panics_or_takes_much_memory() {
    let count = std::env::var("MUTATIONS").map_or(3000, |count| count.parse().unwrap());
    for target in TARGETS {
        for seed in 0..count {
            let (mut random, mut input) = (fastrand::Rng::with_seed(seed), (target.seed)());
            for _ in 0..random.u32(..5) {
                let at = random.usize(..=input.len());
                let patch = match random.u32(..3) {
                    0 => vec![random.u8(..16)],
                    1 => numbers(&[u64::MAX >> random.u32(..64)]),
                    _ => noise(random.usize(..4), random.u64(..)).to_vec(),
                };
                input.splice(at..input.len().min(at + random.usize(..3)), patch);
            }
            let usage =
                std::panic::catch_unwind(|| allocation_counter::measure(|| (target.run)(&input)));
            let is_sound = usage.is_ok_and(|usage| usage.bytes_max < 2 * MEMORY_BYTES as u64);
            assert!(is_sound, "{} failed on {input:?}", target.name);
        }
    }
}

//! Truncated, oversized and random messages, in both directions.

use std::assert_matches;

use keel_sandbox::net::wire::{self, Call, Sketch, Update};
use keel_voxel::ChunkPos;

use crate::{
    harbour::*,
    raw::Raw,
    targets::{self, TARGETS},
};

fn target(name: &str) -> fn(&[u8]) -> bool {
    TARGETS.iter().find(|target| target.name == name).unwrap().run
}

#[test]
fn every_message_reads_back_and_none_does_once_it_is_cut_short() {
    for call in targets::calls() {
        let bytes = wire::encode(&call);
        assert_eq!(Call::decode(&bytes), Ok(call));
        assert!((0..bytes.len()).all(|end| Call::decode(&bytes[..end]).is_err()));
        assert!(Call::decode(&[&bytes[..], &[0]].concat()).is_err());
    }
    for update in targets::updates() {
        let bytes = wire::encode(&update);
        assert_eq!(Update::take(&mut &bytes[..]), Ok(update));
        assert!((0..bytes.len()).all(|end| Update::take(&mut &bytes[..end]).is_err()));
    }
    let bytes = wire::encode(&targets::sketch());
    assert_eq!(Sketch::decode(&bytes), Ok(targets::sketch()));
    assert!((0..bytes.len()).all(|end| Sketch::decode(&bytes[..end]).is_err()));
}

#[test]
fn mutated_and_random_posts_never_panic_and_take_bounded_memory() {
    let rounds = std::env::var("MUTATIONS").map_or(300, |it| it.parse().unwrap());
    for target in TARGETS {
        let (seed, mut refused) = ((target.seed)(), 0);
        assert!((target.run)(&seed), "the seed of {} is valid", target.name);
        for round in 0..rounds {
            let (mut random, mut input) = (fastrand::Rng::with_seed(round), seed.clone());
            for _ in 0..random.u8(1..4) {
                let at = random.usize(..input.len());
                match random.u8(..8) {
                    0 => input.truncate(at + 1),
                    1 => input[at..].fill_with(|| random.u8(..)),
                    2 => _ = input.splice(at..at, [0xff, 0xff, 0xff, 0xff, 0x07]),
                    3 => input[at] = [0, 0x7f, 0xff][random.usize(..3)],
                    _ => input[at] ^= 1 << random.u8(..8),
                }
            }
            let used = allocation_counter::measure(|| refused += u64::from(!(target.run)(&input)));
            assert!(used.bytes_max < 32 << 20, "{} in round {round}: {used:?}", target.name);
        }
        assert!((rounds / 4..rounds).contains(&refused), "{} refuses {refused}", target.name);
    }
}

#[test]
fn a_huge_count_allocates_nothing() {
    let huge = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    let used = allocation_counter::measure(|| {
        for head in [&[0][..], &[1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0], &[2, 0, 8, 1]] {
            assert!(Call::decode(&[head, &huge].concat()).is_err());
        }
        for head in [&[1][..], &[3, 0], &[3, 0, 0], &[6, 0], &[8], &[9, 1], &[11]] {
            assert!(Update::take(&mut &[head, &huge].concat()[..]).is_err());
        }
    });
    assert!(used.bytes_max < 1024, "{used:?}");
}

#[test]
fn a_client_drops_a_server_that_sends_what_does_not_fit() {
    let accepts = |updates: Vec<Update>| {
        target("sandbox_updates")(&Vec::from_iter(updates.iter().flat_map(wire::encode)))
    };
    let section = |y, runs| Update::Section { y, palette: vec!["minecraft:stone".into()], runs };
    let chunks =
        |count: i32| (0..count).map(|it| Update::Chunk(ChunkPos::new(it / 50, it % 50))).collect();
    assert!(accepts(vec![section(0, vec![(0, 4096)])]) && accepts(chunks(100)));
    for updates in [
        vec![section(0, vec![(0, 4095)])],
        vec![section(0, vec![(1, 4096)])],
        vec![section(0, vec![])],
        vec![section(i32::MIN, vec![(0, 4096)])],
        vec![Update::Dimension { key: overworld(), heights: (0, i32::MAX) }],
        vec![Update::Chunk(ChunkPos::new(i32::MAX, 0))],
        chunks(2000),
    ] {
        assert!(!accepts(updates.clone()), "{:?}", updates[0]);
    }
}

#[test]
fn a_client_that_breaks_the_protocol_is_told_so_and_dropped_alone() {
    let mut harbour = Harbour::new();
    let bystander = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(1, 0));
    let hello =
        |name: &str| wire::encode(&Call::Hello { name: name.into(), secret: secret("Mallory") });
    let Call::Stride { mut claim, .. } = targets::calls().remove(1) else { unreachable!() };
    let stride = |number, claim| wire::encode(&Call::Stride { number, corrections: 0, claim });
    let out_of_turn = stride(9, claim.clone());
    claim.controls.turn_degrees = f32::NAN;
    for (posts, words) in [
        (vec![out_of_turn.clone()], "greeting"),
        (vec![hello("M"), hello("M")], "greeting"),
        (vec![hello("\u{1b}[2J")], "control characters"),
        (vec![hello(&"M".repeat(9000))], "too long"),
        (vec![hello("M"), out_of_turn], "out of turn"),
        (vec![hello("M"), stride(1, claim)], "broke the protocol"),
    ] {
        let mut raw = Raw::connect(&mut harbour);
        posts.iter().for_each(|post| raw.inner.post(post).unwrap());
        raw.run(&mut harbour, 2);
        assert_matches!(&raw.updates[..], [Update::Goodbye(reason)] if reason.contains(words));
        assert!(harbour.hub.members().map(|it| it.client).eq([bystander]));
    }
}

#[test]
fn damaged_and_oversized_messages_end_a_connection_at_either_end() {
    let mut harbour = Harbour::new();
    let mut random = fastrand::Rng::with_seed(1);
    for length in [0, 1, 5, 100, 32_768, 70_000] {
        let noise = Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(length));
        let id = harbour.hub.connect(Trust::Guest).unwrap();
        assert_matches!(harbour.hub.receive(id, &noise), Err(NetError::Tracking(_)));
        assert_eq!(harbour.hub.receive(id, &noise), Err(NetError::Closed));
        let mut client = Client::new(player("Ada")).unwrap();
        assert_matches!(client.receive(&noise), Err(NetError::Tracking(_)));
        assert!(client.tick(WALK).is_err());
    }
}

#[test]
fn floods_dawdlers_and_crowds_are_cut_off() {
    let mut harbour = Harbour::with(1, HubOptions { max_connections: 2, ..HubOptions::default() });
    let (mut flooder, mut dawdler) = (Raw::connect(&mut harbour), Raw::connect(&mut harbour));
    assert_eq!(harbour.hub.connect(Trust::Guest), Err(NetError::Full));
    flooder.call(&targets::calls()[0]);
    let message = flooder.inner.tick().pop().unwrap();
    let taken =
        (0..10_000).take_while(|_| harbour.hub.receive(flooder.id, &message).is_ok()).count();
    assert!((2000..4096).contains(&taken), "{taken}");
    dawdler.run(&mut harbour, 100);
    assert_eq!(harbour.ended, [(flooder.id, NetError::Flood), (dawdler.id, NetError::TimedOut)]);

    let mut client = Client::new(player("Ada")).unwrap();
    assert_eq!(
        (0..601).map(|_| client.tick(WALK)).position(|it| it == Err(NetError::TimedOut)),
        Some(600)
    );
}

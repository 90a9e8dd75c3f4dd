//! One entry for each decoder, shared by the seeded mutation test and `cargo xtask fuzz`.

use std::borrow::Cow;

use keel_tracking::{
    Client, ClientConfig, ClientId, Config, Tracker, Viewpoint,
    model::{Carrier, Cell, Identity, Limits, Pose, Uuid, Vec3},
    rig::Fleet,
    voxel::{BlockPos, Key, Registry, StateId},
};

use crate::forge;

pub const MEMORY_BYTES: usize = 1 << 20;
/// Separates the messages or frames of an input.
pub const SEPARATOR: u8 = 0xfe;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// A valid input.
    pub seed: fn() -> Vec<u8>,
}

pub const TARGETS: [Target; 7] = [
    Target { name: "client_messages", run: client_messages, seed: messages_seed },
    Target {
        name: "client_answer",
        run: client_answer,
        seed: || [vec![0], forge::terms()].concat(),
    },
    Target { name: "client_frames", run: client_frames, seed: frames_seed },
    Target { name: "client_snapshot", run: client_snapshot, seed: snapshot_seed },
    Target { name: "server_messages", run: server_messages, seed: messages_seed },
    Target { name: "server_offer", run: server_offer, seed: || [vec![1], forge::terms()].concat() },
    Target {
        name: "server_frames",
        run: server_frames,
        seed: || vec![12, 1, 7, 13, SEPARATOR, 13],
    },
];

fn messages_seed() -> Vec<u8> {
    [&[1, 2, 1, 7][..], &[4, 1, 1, 12], &[7, 5, 1, 255], &[2, 9]].join(&SEPARATOR)
}

fn frames_seed() -> Vec<u8> {
    let shown = [vec![1], forge::introduction(1), forge::snapshot(1, &forge::one_cell())].concat();
    let edit =
        [vec![1, 4, 2, 0, 0, 1, 1, 1], forge::bytes(b"a"), vec![1, 1, 1, 9, 3, 5, 1]].concat();
    let record = [&[1, 24][..], &[9; 16], &[3, 25, 0, 26, 1, 7]].concat();
    [shown, edit, vec![1, 0, 2, 4, 6, 8, 10, 12], record, vec![1, 12, 1, 7, 11, 1]].join(&SEPARATOR)
}

fn snapshot_seed() -> Vec<u8> {
    [vec![2, 1], forge::bytes(b"a"), vec![1, 1, 1, 2, 2, 2, 1, 0, 3, 1, 1, 5, 1, 1, 7]].concat()
}

fn pieces(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == SEPARATOR)
}

fn frames(input: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (1..).zip(pieces(input)).map(|(number, frame)| forge::message(number, frame))
}

fn client_messages(input: &[u8]) {
    let messages = pieces(input).flat_map(|piece| [piece.to_vec(), forge::sealed(piece)]);
    feed_client([forge::acceptance()].into_iter().chain(messages));
}

fn client_answer(input: &[u8]) {
    feed_client([forge::message(0, input)]);
}

fn client_frames(input: &[u8]) {
    feed_client([forge::acceptance()].into_iter().chain(frames(input)));
}

fn client_snapshot(input: &[u8]) {
    let Some((&cells, body)) = input.split_first() else { return };
    let frame = [vec![1], forge::introduction(1), forge::snapshot(cells.into(), body)].concat();
    feed_client([forge::acceptance(), forge::message(1, &frame)]);
}

fn server_messages(input: &[u8]) {
    let messages = pieces(input).flat_map(|piece| [piece.to_vec(), forge::sealed(piece)]);
    feed_tracker([forge::offer()].into_iter().chain(messages));
}

fn server_offer(input: &[u8]) {
    feed_tracker([forge::message(0, input)]);
}

fn server_frames(input: &[u8]) {
    feed_tracker([forge::offer()].into_iter().chain(frames(input)));
}

fn feed_client(messages: impl IntoIterator<Item = Vec<u8>>) {
    let (limits, memory_bytes) = (Limits::DEFAULT, MEMORY_BYTES);
    let config = ClientConfig { limits, memory_bytes, ..ClientConfig::default() };
    let mut client = Client::new(config).unwrap();
    for message in messages {
        assert!(client.tick().iter().all(|message| message.len() <= 32_767));
        _ = client.receive(&message, |name| (name.len() < 20).then_some(StateId(1)));
        assert!(client.memory_bytes() <= MEMORY_BYTES);
        for replica in client.carriers() {
            let cells = replica.sections().flat_map(|section| replica.cells_in(section));
            assert!(cells.eq(replica.cells()));
            assert!(replica.cells().flat_map(|cell| cell.pos.to_array()).all(|it| it.abs() <= 128));
        }
    }
}

struct OneBlock;

impl Registry for OneBlock {
    fn name(&self, _: StateId) -> Option<Cow<'_, str>> {
        Some("test:block".into())
    }

    fn state(&self, _: &str) -> Option<StateId> {
        Some(StateId(1))
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}

fn feed_tracker(messages: impl IntoIterator<Item = Vec<u8>>) {
    let (uuid, id, sea) = (Uuid::from_u128(1), ClientId(1), Key::new("test:sea").unwrap());
    let identity = Identity { uuid, generation: 1, dimension: sea.clone() };
    let cells = [(BlockPos::default(), Cell::new(StateId(1)))];
    let mut fleet = Fleet::new(OneBlock);
    fleet.insert(
        Carrier::new(identity, Pose::IDENTITY, cells, &Limits::DEFAULT, &OneBlock).unwrap(),
    );
    let config = Config { bytes_per_tick: 256, refresh_ticks: 2, ..Config::default() };
    let mut tracker = Tracker::new(config).unwrap();
    tracker.connect(id);
    tracker.set_viewpoint(id, Some(Viewpoint::new(sea, Vec3::zeros()))).unwrap();
    tracker.carrier_changed(uuid);
    for message in messages {
        _ = tracker.receive(id, &message);
        _ = tracker.post(id, &[7; 100]);
        assert!(
            tracker.tick(&fleet).iter().map(|(_, message)| message.len()).sum::<usize>() <= 256
        );
    }
}

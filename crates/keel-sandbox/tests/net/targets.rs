//! One entry for each decoder, shared by the seeded mutation test and the fuzz targets.

use std::sync::{Arc, LazyLock};

use keel_sandbox::{
    DimensionOptions, Flat, Options, Sandbox,
    net::{
        CartDeed, CartSeat, Client, ClientId, ClientOptions, Controls, Helm, Hub, HubOptions, Look,
        Reply, Request, RequestId, Secret, Spot, Trust, tracking,
        wire::{self, Call, CartSketch, Sketch, Update},
    },
    overworld,
};
use keel_server::{
    Actor, Assembly, Berth, Caller, CarrierId, CellHit, CellId, Claim, Course, Footing, Hold,
    NewCart, Selection, Sighting,
    adapters::Stack,
    contact::Walker,
    model::{Carrier, Cell, Epoch, Identity, Limits, Pose, Uuid, Vec3},
    rails::{Control, Side},
    residency::ChunkStatus,
    store::SimulatedDisk,
    voxel::{BlockPos, ChunkPos, Direction, StateId},
};

/// Separates the posts of an input.
const SEPARATOR: u8 = 0xfe;
/// The first carrier of a new world.
const RAFT: CarrierId =
    CarrierId { uuid: Uuid::from_u128((1 << 36) + 1), generation: (1 << 36) + 1 };

/// Its first cart.
const CART: Uuid = Uuid::from_u128((1 << 36) + 2);

static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let mut options = Options { threads: false, view_chunks: 0, ..Options::default() };
    let ground = DimensionOptions { heights: 0..16, ..DimensionOptions::new(Flat { surface: 4 }) };
    options.dimensions.insert(overworld(), ground);
    options
});

pub struct Target {
    pub name: &'static str,
    /// Tells whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// A valid input.
    pub seed: fn() -> Vec<u8>,
}

pub const TARGETS: [Target; 4] = [
    Target {
        name: "sandbox_calls",
        run: feed_hub,
        seed: || joined(calls().iter().map(wire::encode)),
    },
    Target {
        name: "sandbox_updates",
        run: feed_posts,
        seed: || joined(updates().iter().map(wire::encode)),
    },
    Target {
        name: "sandbox_records",
        run: |input| feed_record(wire::ENTITY, input),
        seed: || wire::encode(&sketch()),
    },
    Target {
        name: "sandbox_carts",
        run: |input| feed_record(wire::CART, input),
        seed: || wire::encode(&cart_sketch()),
    },
];

fn joined(posts: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    Vec::from_iter(posts).join(&SEPARATOR)
}

fn coal() -> Stack {
    Stack::new("minecraft:coal".parse().unwrap(), 3)
}

/// One of each kind.
pub fn calls() -> Vec<Call> {
    let controls = Controls { forward: 1, jump: true, turn_degrees: 15.0, ..Controls::default() };
    let end = Footing { deck: Some(RAFT.uuid), feet: Vec3::new(0.5, 1.0, 0.5), on_ground: true };
    let claim = Claim { controls, seen: vec![(RAFT.uuid, 2)], end };
    let cell = CellId { carrier: RAFT, pos: BlockPos::default(), epoch: Epoch(0) };
    let (point_local, face) = (Vec3::new(0.5, 0.875, 0.5), Direction::Up);
    let chest = Spot::Cell(CellHit { cell, revision: 0, point_local, face });
    let ground = Spot::Block([6, 3, 8].into(), Vec3::new(6.5, 4.0, 8.5), face);
    let requests = [
        Request::Give("minecraft:stone".parse().unwrap(), 5),
        Request::Use(chest),
        Request::Put { slot: 0, most: 2 },
        Request::Take { slot: 0, most: 1 },
        Request::CloseMenu,
        Request::Mine(ground),
        Request::Place(chest, "stone".into()),
        Request::Sit(chest),
        Request::Steer(RAFT, Helm { velocity: Vec3::y(), in_world_axes: true, turn_degrees: 2.0 }),
        Request::ReleaseHelm,
        Request::Dock(RAFT),
        Request::Assemble {
            selection: Selection::Box([1, 3, 1].into(), [2, 3, 2].into()),
            origin: Some([1, 3, 1].into()),
            pivot: Some(Vec3::zeros()),
        },
        Request::Disassemble(RAFT),
        Request::Destroy(RAFT),
        Request::PlaceCart(ground, cart_sketch().kind),
        Request::Cart(CART, CartDeed::Use),
        Request::Dismount,
        Request::Mount(RAFT),
        Request::Drive(RAFT, Control::Brake),
        Request::Unmount(RAFT),
    ];
    let hello = Call::Hello { name: "Ada".into(), secret: Secret([7; 32]) };
    let requests = requests.into_iter().zip(0..).map(|(it, id)| Call::Request(RequestId(id), it));
    [hello, Call::Stride { number: 1, corrections: 1, claim }].into_iter().chain(requests).collect()
}

/// One of each kind but the goodbye.
pub fn updates() -> Vec<Update> {
    let local = Vec3::new(8.5, 5.0, 8.5);
    let berth = Some(Berth { carrier: RAFT, local, hold: Hold::Standing });
    let actor = Actor { berth, ..Actor::new(Uuid::nil(), Walker::new(local)) };
    let sightings = vec![Sighting::new(RAFT, 1, Pose::IDENTITY)];
    let course = Course { actor, slowed: Some(Vec3::repeat(0.25)), fall_distance: 0.0, sightings };
    let palette = vec!["minecraft:stone".into(), "mod:crate".into(), "minecraft:air".into()];
    vec![
        Update::Welcome { deferred: vec!["minecraft:cobweb".into()] },
        Update::Dimension { key: overworld(), heights: (0, 16) },
        Update::Section { y: 0, palette, runs: vec![(0, 96), (1, 1000), (2, 3000)] },
        Update::Chunk(ChunkPos::new(0, 0)),
        Update::Blocks { state: "minecraft:cobweb".into(), positions: vec![[8, 5, 9].into()] },
        Update::Course { strides: 0, course: course.clone().into(), seat: None },
        Update::Course {
            strides: 0,
            course: course.into(),
            seat: Some(CartSeat { cart: CART, yaw_degrees: 90.0 }),
        },
        Update::Tick,
        Update::Inventory(vec![None, Some(coal())]),
        Update::Menu(Some(vec![Some(coal())])),
        Update::Answer(RequestId(0), Ok(Reply::Assembled(RAFT))),
        Update::Answer(RequestId(1), Err("no".into())),
        Update::Notice("ahoy".into()),
        Update::Forget(ChunkPos::new(0, 0)),
    ]
}

pub fn sketch() -> Sketch {
    Sketch { look: Look::Item(coal().item, 3), feet: [2048, 4096, -2048], yaw: 64 }
}

pub fn cart_sketch() -> CartSketch {
    let (kind, position) = ("minecraft:minecart".parse().unwrap(), [2048, 4096, -2048]);
    let (yaw, pitch, rider) = (16_384, -8192, Some(Uuid::max()));
    CartSketch {
        kind,
        sequence: 3,
        position,
        yaw,
        pitch,
        rider,
        carriage: Some(RAFT.uuid),
        is_burning: false,
    }
}

fn feed_hub(input: &[u8]) -> bool {
    let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), OPTIONS.clone()).unwrap();
    let (pos, chest) = (BlockPos::new(9, 4, 8), Cell::new(sandbox.state("chest").unwrap()));
    sandbox.force(&overworld(), pos.chunk().into(), ChunkStatus::Ticking).unwrap();
    sandbox.set_block(&overworld(), pos, Some(chest)).unwrap();
    let raft = Assembly::new(overworld(), Selection::Box(pos, pos));
    assert_eq!(sandbox.server.assemble(&mut sandbox.game, Caller::Game, &raft), Ok(RAFT));
    let (pos, rail) = (BlockPos::new(7, 4, 10), Cell::new(sandbox.state("rail").unwrap()));
    sandbox.set_block(&overworld(), pos, Some(rail)).unwrap();
    let cart = NewCart::new(overworld(), pos, cart_sketch().kind, Side::South);
    assert_eq!(sandbox.server.add_cart(&mut sandbox.game, Caller::Game, &cart), Ok(CART));
    let options = HubOptions { spawn: Some(Vec3::new(7.5, 4.0, 8.5)), ..HubOptions::default() };
    let mut hub = Hub::new(sandbox, options).unwrap();
    let config =
        tracking::ClientConfig { features: [wire::feature()].into(), ..Default::default() };
    let (id, mut client) =
        (hub.connect(Trust::Host).unwrap(), tracking::Client::new(config).unwrap());
    let posts = input.split(|&byte| byte == SEPARATOR).take(32).map(Some);
    [None].into_iter().chain(posts).all(|post| {
        let is_accepted = post.is_none_or(|post| client.post(post).is_ok())
            && client.tick().iter().all(|message| hub.receive(id, message).is_ok());
        let round = hub.tick();
        round.report.unwrap();
        for (_, message) in round.messages {
            client.receive(&message, |_| Some(StateId(1))).unwrap();
        }
        is_accepted
    })
}

fn feed_posts(input: &[u8]) -> bool {
    feed_client(
        input.split(|&byte| byte == SEPARATOR).take(32),
        wire::CART,
        &wire::encode(&cart_sketch()),
    )
}

fn feed_record(kind: u32, input: &[u8]) -> bool {
    feed_client([&[][..]; 2].into_iter(), kind, input)
}

fn feed_client<'a>(posts: impl Iterator<Item = &'a [u8]>, kind: u32, record: &[u8]) -> bool {
    let (table, id) = (OPTIONS.table.clone(), ClientId(1));
    let options = ClientOptions::with_table("Ada", Secret([7; 32]), table.clone());
    let mut client = Client::new(ClientOptions { terrain_bytes: 1 << 20, ..options }).unwrap();
    let config = tracking::Config { features: [wire::feature()].into(), ..Default::default() };
    let mut tracker = tracking::Tracker::new(config).unwrap();
    let identity =
        Identity { uuid: RAFT.uuid, generation: RAFT.generation, dimension: overworld() };
    let cells = [(BlockPos::new(8, 4, 8), Cell::new(StateId(1)))];
    let raft = Carrier::new(identity, Pose::IDENTITY, cells, &Limits::DEFAULT, &table).unwrap();
    let mut fleet = tracking::rig::Fleet::new(table);
    fleet.insert(raft);
    tracker.connect(id);
    tracker.carrier_changed(RAFT.uuid);
    tracker.set_viewpoint(id, Some(tracking::Viewpoint::new(overworld(), Vec3::zeros()))).unwrap();
    let (dimension, position, data) = (overworld(), Vec3::zeros(), record.to_vec().into());
    let record = tracking::Record { kind, carrier: None, dimension, position, data };
    _ = tracker.set_record(CART, record);
    [&[][..]].into_iter().chain(posts).all(|post| {
        for message in client.tick(Controls { forward: 1, ..Controls::default() }).unwrap() {
            tracker.receive(id, &message).unwrap();
        }
        _ = (tracker.post(id, post), client.aim(-Vec3::y()), client.own_figure());
        _ = client.aim_at_cart(Vec3::y() * 2.0, -Vec3::y(), |_| None);
        client.figures().values().for_each(|figure| _ = figure.at(0.5, |_| None));
        tracker.tick(&fleet).iter().all(|(_, message)| client.receive(message).is_ok())
    })
}

//! A game with numbered blocks, beside a rig.

use std::{borrow::Cow, cell::Cell as Counter, mem};

use keel_tracking::{
    Client, ClientConfig, ClientId, Config, Event, Replica, Source, Viewpoint,
    model::{Bytes, Carrier, Cell, CellRef, Identity, Limits, Pose, Step, Uuid, Vec3},
    rig::{Conditions, Fleet, Rig, Seat, difference},
    voxel::{BlockPos, Key, Registry, StateId},
};

pub const SHIP: Uuid = Uuid::from_u128(1);
pub const ANN: ClientId = ClientId(1);
pub const BOB: ClientId = ClientId(2);
pub const CAPS: &Limits = &Limits::HARD_CAPS;
pub const STORMY: Conditions =
    Conditions { loss: 0.2, duplication: 0.2, delay_ticks: 2, jitter_ticks: 5 };

pub struct Blocks;

impl Registry for Blocks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        Some(format!("test:block_{}", state.0).into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        name.strip_prefix("test:block_")?.parse().ok().map(StateId)
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 == 0
    }
}

/// Counts how often the tracker asks for a carrier.
pub struct Game {
    pub fleet: Fleet<Blocks>,
    pub reads: Counter<usize>,
}

impl Source for Game {
    fn carrier(&self, uuid: Uuid) -> Option<&Carrier> {
        self.reads.update(|reads| reads + 1);
        self.fleet.carrier(uuid)
    }

    fn registry(&self) -> &dyn Registry {
        &Blocks
    }

    fn shown(&self, cell: CellRef<'_>) -> Option<Bytes> {
        self.fleet.shown(cell)
    }
}

pub struct Scene {
    pub rig: Rig,
    pub game: Game,
}

pub fn sea() -> Key {
    Key::new("test:sea").unwrap()
}

pub fn at(x: f64) -> Pose {
    Pose::at(Vec3::new(x, 64.0, 0.0)).unwrap()
}

pub fn from(x: f64) -> Viewpoint {
    Viewpoint::new(sea(), Vec3::new(x, 64.0, 0.0))
}

pub fn block(state: u32) -> Cell {
    Cell::new(StateId(state))
}

pub fn row(count: i32) -> impl Iterator<Item = (BlockPos, Cell)> {
    (0..count).map(|x| (BlockPos::new(x, 0, 0), block(1)))
}

pub fn noise(bytes: usize, seed: u64) -> Bytes {
    let mut data = vec![0; bytes];
    fastrand::Rng::with_seed(seed).fill(&mut data);
    data.into()
}

pub fn carrier(uuid: Uuid, pose: Pose, cells: impl Iterator<Item = (BlockPos, Cell)>) -> Carrier {
    let identity = Identity { uuid, generation: 1, dimension: sea() };
    Carrier::new(identity, pose, cells, CAPS, &Blocks).unwrap()
}

impl Scene {
    pub fn new(config: Config) -> Self {
        let game = Game { fleet: Fleet::new(Blocks), reads: Counter::new(0) };
        Self { rig: Rig::new(config, 1).unwrap(), game }
    }

    /// Ann has joined at the origin, and holds a ship of five cells.
    pub fn with_ship(config: Config) -> Self {
        let mut scene = Self::new(config);
        scene.add(carrier(SHIP, at(0.0), row(5)));
        scene.join(ANN, Conditions::default());
        scene.settle();
        scene.events(ANN);
        scene
    }

    pub fn showing_payloads(mut self) -> Self {
        self.game.fleet.shown = |cell| cell.payload.cloned();
        self
    }

    pub fn add(&mut self, carrier: Carrier) {
        self.rig.tracker.carrier_changed(carrier.identity().uuid);
        self.game.fleet.insert(carrier);
    }

    pub fn remove(&mut self, uuid: Uuid) {
        self.game.fleet.carriers.remove(&uuid);
        self.rig.tracker.carrier_removed(uuid);
    }

    pub fn join(&mut self, id: ClientId, conditions: Conditions) {
        self.rig.connect(id, ClientConfig::default(), from(0.0), conditions).unwrap();
    }

    /// A carrier to change, with the change reported.
    pub fn change(&mut self, uuid: Uuid) -> &mut Carrier {
        self.rig.tracker.carrier_changed(uuid);
        self.game.fleet.carriers.get_mut(&uuid).unwrap()
    }

    /// The same, for a change to one cell.
    pub fn edit(&mut self, uuid: Uuid, pos: BlockPos) -> &mut Carrier {
        self.rig.tracker.cells_changed(uuid, [pos]);
        self.game.fleet.carriers.get_mut(&uuid).unwrap()
    }

    pub fn sail(&mut self, uuid: Uuid, blocks: f64, degrees: f64) {
        let step = Step::new(Vec3::x() * blocks, Vec3::y() * degrees.to_radians(), CAPS).unwrap();
        self.change(uuid).advance(&step, 1.0).unwrap();
    }

    pub fn look(&mut self, id: ClientId, viewpoint: Viewpoint) {
        self.rig.tracker.set_viewpoint(id, Some(viewpoint)).unwrap();
    }

    pub fn tick(&mut self) {
        self.rig.tick(&self.game).unwrap();
    }

    #[track_caller]
    pub fn settle(&mut self) {
        assert!(self.rig.settle(&self.game, 20_000).unwrap(), "the rig never fell quiet");
    }

    pub fn seat(&mut self, id: ClientId) -> &mut Seat {
        self.rig.seats.get_mut(&id).unwrap()
    }

    pub fn client(&self, id: ClientId) -> &Client {
        &self.rig.seats[&id].client
    }

    #[track_caller]
    pub fn replica(&self, id: ClientId, uuid: Uuid) -> &Replica {
        self.client(id).carrier(uuid).unwrap()
    }

    pub fn events(&mut self, id: ClientId) -> Vec<Event> {
        mem::take(&mut self.seat(id).events)
    }

    /// Ticks, and tells how many bytes the client was sent.
    pub fn bytes_of_tick(&mut self, id: ClientId) -> usize {
        self.seat(id).down.bytes_sent = 0;
        self.tick();
        self.seat(id).down.bytes_sent
    }

    /// How far the worst corner of a replica's cells is from where it should be.
    pub fn error(&self, id: ClientId, uuid: Uuid) -> f64 {
        let (seen, real) = (self.replica(id, uuid).pose(), &self.game.fleet.carriers[&uuid]);
        let corners = real.cells().flat_map(|cell| {
            (0..8).map(move |bits| cell.pos.moved([bits & 1, bits >> 1 & 1, bits >> 2]))
        });
        let points = corners.map(|pos| Vec3::from(pos.to_array().map(f64::from)));
        let gap =
            |point| (seen.world_from_local(point) - real.pose().world_from_local(point)).norm();
        points.map(gap).fold(0.0, f64::max)
    }

    #[track_caller]
    pub fn assert_equal(&self, id: ClientId, uuid: Uuid) {
        assert_eq!(difference(self.replica(id, uuid), &self.game), None);
    }
}

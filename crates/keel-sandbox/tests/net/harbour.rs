//! A hub over flat ground at Y 60, and short ways to ask things of it.

use std::{
    ops::{Deref, DerefMut},
    sync::{Arc, LazyLock},
};

pub use keel_adapters::{Holdings, Stack};
pub use keel_model::{Cell, Limits, Pose, Step, Uuid, Vec3};
use keel_residency::ChunkStatus;
pub use keel_sandbox::{
    DimensionOptions, Entity, Flat, Options, Sandbox,
    net::{tracking::rig::Conditions, *},
    overworld,
};
pub use keel_server::{Assembly, Caller, CarrierId, Dispute, End, Footing, Selection};
pub use keel_store::SimulatedDisk;
pub use keel_voxel::{BlockPos, ChunkArea, Direction, Key, Registry};

static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let flat = Options::with_terrain(Flat { surface: 60 });
    let mut options = Options { threads: false, view_chunks: 2, ..flat };
    options.dimensions.insert(nether(), DimensionOptions::new(Flat { surface: 30 }));
    options
});

pub const WALK: Controls =
    Controls { forward: 1, strafe: 0, jump: false, sprint: false, turn_degrees: 0.0 };

pub struct Harbour {
    rig: Rig,
    pub disk: SimulatedDisk,
    /// The steps that are taken in every tick.
    pub underway: Vec<(CarrierId, Step)>,
    pub ended: Vec<(ClientId, NetError)>,
}

impl Deref for Harbour {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl DerefMut for Harbour {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}

pub fn nether() -> Key {
    "minecraft:the_nether".parse().unwrap()
}

pub fn vec(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn step(translation: Vec3, yaw_degrees: f64) -> Step {
    Step::new(translation, Vec3::y() * yaw_degrees.to_radians(), &Limits::DEFAULT).unwrap()
}

pub fn stack(item: &str, count: u32) -> Stack {
    Stack::new(format!("minecraft:{item}").parse().unwrap(), count)
}

pub fn cuboid(min: [i32; 3], max: [i32; 3]) -> impl Iterator<Item = BlockPos> {
    let span = move |axis: usize| min[axis]..=max[axis];
    span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z].into())))
}

/// Each way takes `delay_ticks`, and up to `jitter_ticks` more.
pub fn lag(delay_ticks: u64, jitter_ticks: u64) -> Conditions {
    Conditions { delay_ticks, jitter_ticks, ..Conditions::default() }
}

pub fn secret(name: &str) -> Secret {
    Secret([0; 32]).for_server(name)
}

pub fn player(name: &str) -> ClientOptions {
    ClientOptions::with_table(name, secret(name), OPTIONS.table.clone())
}

pub fn hub_on(disk: &SimulatedDisk, options: HubOptions) -> Hub {
    Hub::new(Sandbox::open(Arc::new(disk.clone()), OPTIONS.clone()).unwrap(), options).unwrap()
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f64) {
    assert!((found - expected).amax() <= tolerance, "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_refused(answer: Answer, words: &str) {
    assert!(answer.as_ref().is_err_and(|it| it.contains(words)), "{answer:?} lacks {words:?}");
}

impl Harbour {
    pub fn new() -> Self {
        Self::with(1, HubOptions::default())
    }

    pub fn with(seed: u64, options: HubOptions) -> Self {
        let disk = SimulatedDisk::new(1);
        let rig = Rig::new(hub_on(&disk, options), seed);
        Self { rig, disk, underway: Vec::new(), ended: Vec::new() }
    }

    /// Cuts the power, with no save, and opens the world again.
    pub fn crash(&mut self) {
        self.disk = self.disk.power_cut();
        self.rig = Rig::new(hub_on(&self.disk, self.hub.options.clone()), 1);
    }

    pub fn world(&mut self) -> &mut Sandbox {
        &mut self.hub.sandbox
    }

    pub fn fill(&mut self, min: [i32; 3], max: [i32; 3], state: &str) {
        let cell = (state != "air").then(|| Cell::new(self.world().state(state).unwrap()));
        for pos in cuboid(min, max) {
            self.world().set_block(&overworld(), pos, cell.clone()).unwrap();
        }
    }

    pub fn chest(&mut self, pos: [i32; 3], stack: Stack) {
        let state = self.world().state("chest").unwrap();
        let holdings = Holdings { items: [(0, stack)].into(), ..Holdings::default() };
        let payload = self.world().game.catalog().payload(state, &holdings).unwrap();
        let cell = Cell::new(state).with_payload(payload);
        self.world().set_block(&overworld(), pos.into(), Some(cell)).unwrap();
    }

    /// Assembles a box. Block (0, 70, 0) becomes cell (0, 0, 0).
    pub fn lift(&mut self, min: [i32; 3], max: [i32; 3]) -> CarrierId {
        let (min, max, world) = (BlockPos::from(min), BlockPos::from(max), self.world());
        let area = ChunkArea { min: min.chunk(), max: max.chunk() };
        world.force(&overworld(), area, ChunkStatus::Ticking).unwrap();
        let assembly = Assembly::new(overworld(), Selection::Box(min, max));
        let assembly = Assembly { origin: Some(BlockPos::new(0, 70, 0)), ..assembly };
        world.server.assemble(&mut world.game, Caller::Game, &assembly).unwrap()
    }

    /// Planks at Y 70, with walls 3 high around an inside that reaches `radius` from X and Z 0.
    pub fn build_barge(&mut self, radius: i32) {
        self.fill([-radius - 1, 70, -radius - 1], [radius + 1, 73, radius + 1], "oak_planks");
        self.fill([-radius, 71, -radius], [radius, 73, radius], "air");
    }

    pub fn lift_barge(&mut self, radius: i32) -> CarrierId {
        self.lift([-radius - 1, 70, -radius - 1], [radius + 1, 73, radius + 1])
    }

    pub fn barge(&mut self, radius: i32) -> CarrierId {
        self.build_barge(radius);
        self.lift_barge(radius)
    }

    /// Lets a new player in at `spawn`, and waits until it walks.
    pub fn join(&mut self, name: &str, trust: Trust, spawn: Vec3, link: Conditions) -> ClientId {
        self.hub.options.spawn = Some(spawn);
        let id = self.connect(player(name), trust, link).unwrap();
        self.until(|it| it.seats[&id].client.is_ready());
        self.run(30);
        self.seat(id).events.clear();
        id
    }

    pub fn step(&mut self) -> Round {
        for (id, step) in self.underway.clone() {
            let world = self.world();
            world.server.drive(&world.game, Caller::Game, id, step).unwrap();
        }
        let round = self.tick();
        assert_eq!(round.report.as_ref().unwrap().save_error, None);
        self.ended.extend(round.ended.iter().map(|(id, _, cause)| (*id, cause.clone())));
        round
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| _ = self.step());
    }

    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..1000 {
            if is_done(self) {
                return;
            }
            self.step();
        }
        panic!("it never happens; these connections ended: {:?}", self.ended);
    }

    pub fn seat(&mut self, id: ClientId) -> &mut Seat {
        self.seats.get_mut(&id).unwrap()
    }

    pub fn client(&mut self, id: ClientId) -> &mut Client {
        &mut self.seat(id).client
    }

    #[track_caller]
    pub fn ask(&mut self, id: ClientId, request: Request) -> Answer {
        let (number, mut found) = (self.client(id).request(request).unwrap(), None);
        self.until(|it| {
            found = it.seats[&id].events.iter().find_map(|event| match event {
                Event::Answer(other, answer) if *other == number => Some(answer.clone()),
                _ => None,
            });
            found.is_some()
        });
        found.unwrap()
    }

    /// What a player sees towards a point of the terrain, or of a carrier.
    #[track_caller]
    pub fn aim(&mut self, id: ClientId, on: Option<CarrierId>, point: Vec3) -> Spot {
        let client = self.client(id);
        let seen = on.map(|it| client.course().unwrap().sighting(it.uuid).unwrap().pose);
        let point = seen.unwrap_or(Pose::IDENTITY).world_from_local(point);
        client.aim(point - client.eye().unwrap()).unwrap()
    }

    pub fn member(&self, id: ClientId) -> &Member {
        self.hub.members().find(|member| member.client == id).unwrap()
    }

    pub fn entity(&self, id: ClientId) -> &Entity {
        self.hub.sandbox.game.entity(self.member(id).uuid).unwrap().1
    }

    /// Where the server has a player.
    pub fn footing(&self, id: ClientId) -> Footing {
        Footing::of(&self.entity(id).actor)
    }

    /// Where its client has it.
    pub fn predicted(&self, id: ClientId) -> Footing {
        Footing::of(&self.seats[&id].client.course().unwrap().actor)
    }

    pub fn pose(&self, id: CarrierId) -> Pose {
        *self.hub.sandbox.server.carrier(id).unwrap().pose()
    }

    /// How far each correction has moved a player.
    pub fn corrections(&self, id: ClientId) -> Vec<f64> {
        let distance = |it: &Event| if let Event::Corrected(it) = it { Some(*it) } else { None };
        self.seats[&id].events.iter().filter_map(distance).collect()
    }
}

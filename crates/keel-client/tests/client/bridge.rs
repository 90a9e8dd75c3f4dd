//! A player on a raft with a chest, over level stone.

use std::sync::Arc;

use keel_client::{Input, KeyCode, MouseButton, Session, Settings};
use keel_mod_host::ModSet;
use keel_model::{Cell, Pose, Vec3};
use keel_sandbox::{
    Flat, Options, Sandbox,
    net::{Client, ClientOptions, Hub, HubOptions, Mode, Secret, Service, TICK, Trust},
    overworld,
};
use keel_store::SimulatedDisk;
use keel_voxel::BlockPos;

pub struct Bridge {
    pub session: Session,
    service: Service,
}

impl Bridge {
    /// The player stands at the middle of the raft and faces +Z, where the chest is.
    pub fn new(trust: Trust) -> Self {
        Self::with_mods(trust, ModSet::default())
    }

    /// The same, with mods on both sides.
    pub fn with_mods(trust: Trust, mods: ModSet) -> Self {
        let mut options = Options {
            mods: mods.clone(),
            view_chunks: 1,
            threads: false,
            ..Options::with_terrain(Flat { surface: 64 })
        };
        options.dimensions.values_mut().for_each(|it| it.heights = 48..96);
        let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options).unwrap();
        let raft = (0..13 * 13).map(|n| ([n / 13 - 6, 70, n % 13 - 6], "oak_planks"));
        for (pos, name) in raft.chain([([0, 71, 2], "oak_planks"), ([0, 72, 2], "chest")]) {
            let cell = Cell::new(sandbox.state(name).unwrap());
            sandbox.set_block(&overworld(), BlockPos::from(pos), Some(cell)).unwrap();
        }
        let spawn = Some(Vec3::new(0.5, 71.0, 0.5));
        let hub = Hub::new(sandbox, HubOptions { spawn, ..HubOptions::default() }).unwrap();
        let (mut service, _) = Service::start(hub, Mode::Integrated).unwrap();
        let client =
            Client::new(ClientOptions { mods, ..ClientOptions::new("Ada", Secret([1; 32])) })
                .unwrap();
        let settings = Settings { radius_chunks: 1, ..Settings::default() };
        let session =
            Session::new(client, service.connect_local(trust).unwrap(), settings).unwrap();
        let mut bridge = Self { session, service };
        bridge.wait(30);
        bridge.click(MouseButton::Left);
        bridge
    }

    pub fn wait(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick(|_| {}));
    }

    /// A tick of four frames.
    pub fn tick(&mut self, mut after_frame: impl FnMut(&Session)) {
        for _ in 0..4 {
            self.session.advance(TICK / 4).unwrap();
            after_frame(&self.session);
        }
        self.service.tick().report.unwrap();
    }

    pub fn hold(&mut self, key: KeyCode, ticks: usize) {
        self.session.input(Input::Press(key));
        self.wait(ticks);
        self.session.input(Input::Release(key));
        self.wait(8);
    }

    pub fn tap(&mut self, keys: &[KeyCode]) {
        keys.iter().for_each(|&key| self.hold(key, 0));
    }

    pub fn click(&mut self, button: MouseButton) {
        self.session.input(Input::Click(button));
        self.wait(8);
    }

    /// Degrees to the right and down.
    pub fn look(&mut self, right: f32, down: f32) {
        self.session.input(Input::Motion(right / 0.15, down / 0.15));
        self.wait(2);
    }

    pub fn eye(&self) -> Vec3 {
        self.session.camera(1.0).position
    }

    /// The carrier's pose, and how many cells it has.
    pub fn ship(&self) -> Option<(Pose, usize)> {
        let replica = self.session.client().tracking().carriers().next()?;
        Some((*replica.pose(), replica.cells().count()))
    }

    pub fn on_deck(&self) -> Vec3 {
        self.session.client().course().unwrap().actor.berth.expect("the player is aboard").local
    }

    pub fn said(&self) -> &str {
        self.session.messages().last().unwrap_or_default()
    }
}

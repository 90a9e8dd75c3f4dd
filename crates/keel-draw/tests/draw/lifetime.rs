use std::sync::{Arc, Mutex};

use keel_draw::{Counts, Redraw};
use keel_model::{Carrier, Cell, Identity, Limits};
use keel_tracking::{
    ClientConfig, ClientId, Config, Viewpoint,
    rig::{Conditions, Fleet, Rig},
};

use crate::{
    reference::Gpu,
    renderers::{Chests, Log, marker},
    *,
};

const PLAYER: ClientId = ClientId(1);

/// A scene that follows a real client, and a carrier of 1,000 cells on its server.
struct Voyage {
    stage: Stage,
    rig: Rig,
    fleet: Fleet<BlockTable>,
    cells: Cells,
    log: Arc<Mutex<Log>>,
}

impl Voyage {
    fn new() -> Self {
        let (mut stage, log) = (Stage::new(), Arc::<Mutex<Log>>::default());
        let commands = vec![marker([1.0; 3])];
        stage.scene.add_renderer(Chests { commands, redraw: Redraw::EveryFrame, log: log.clone() });
        let mut cells = stage.block_of("oak_planks", [20, 5, 10]);
        cells.extend(stage.block_of("blue_stained_glass", [20, 1, 1]));
        cells.extend(stage.block_of("chest", [1, 1, 4]));
        let identity = Identity { uuid: SHIP, generation: 1, dimension: "t:sea".parse().unwrap() };
        let mut fleet = Fleet::new(stage.blocks.0.clone());
        let own = cells.iter().map(|(&pos, &state)| (pos, Cell::new(state)));
        fleet.insert(
            Carrier::new(identity, Pose::IDENTITY, own, &Limits::DEFAULT, &fleet.registry).unwrap(),
        );
        let mut rig = Rig::new(Config::default(), 1).unwrap();
        rig.connect(
            PLAYER,
            ClientConfig::default(),
            viewpoint("t:sea", 0.0),
            Conditions::default(),
        )
        .unwrap();
        rig.tracker.carrier_changed(SHIP);
        let mut voyage = Self { stage, rig, fleet, cells, log };
        voyage.settle();
        voyage
    }

    fn settle(&mut self) {
        assert!(self.rig.settle(&self.fleet, 200).unwrap());
        let seat = self.rig.seats.get_mut(&PLAYER).unwrap();
        for event in seat.events.drain(..) {
            self.stage.scene.follow(&seat.client, &event, &self.stage.blocks);
        }
        self.stage.scene.mesh_now();
    }

    fn look_from(&mut self, dimension: &str, x: f64) {
        self.rig.tracker.set_viewpoint(PLAYER, Some(viewpoint(dimension, x))).unwrap();
        self.settle();
        self.stage.draw(&all_seeing(Vec3::zeros()), 0.0);
        self.stage.uploads();
    }

    #[track_caller]
    fn assert_empty(&self) {
        assert_eq!(self.stage.scene.counts(), Counts::default());
        assert!(self.log.lock().unwrap().open.is_empty());
        let buffers = self.stage.scene.buffers();
        assert_eq!(
            (
                buffers.rects.items().len(),
                buffers.quads.items().len(),
                buffers.sections.items().len()
            ),
            (0, 0, 1)
        );
    }
}

fn viewpoint(dimension: &str, x: f64) -> Viewpoint {
    Viewpoint::new(dimension.parse().unwrap(), Vec3::x() * x)
}

#[test]
fn five_hundred_exits_with_reloads_and_changes_of_dimension_leave_nothing() {
    let mut voyage = Voyage::new();
    let mut cycles = |count| {
        for cycle in 0..count {
            voyage.look_from("t:sea", 0.0);
            if cycle % 50 == 10 {
                voyage.stage.scene.reload(Assets::default(), &voyage.stage.blocks);
                assert_eq!(voyage.stage.scene.counts().meshes, 0);
                voyage.look_from("t:sea", 0.0);
            }
            assert_eq!(
                voyage.stage.scene.counts(),
                Counts { bodies: 1, sections: 2, meshes: 2, stale: 0, contexts: 4 }
            );
            match cycle % 50 {
                20 => voyage.look_from("t:sky", 0.0),
                _ => voyage.look_from("t:sea", 10_000.0),
            }
            voyage.assert_empty();
        }
    };
    cycles(50);
    let usage = allocation_counter::measure(|| cycles(500));
    assert!(usage.bytes_current < 500, "{} bytes were kept", usage.bytes_current);

    voyage.look_from("t:sea", 0.0);
    voyage.stage.set(Body::Terrain, [0; 3], "chest");
    voyage.look_from("t:sea", 0.0);
    voyage.stage.scene.clear();
    voyage.assert_empty();
}

#[test]
fn edits_and_teleports_on_the_server_reach_the_scene() {
    let mut voyage = Voyage::new();
    // The chests go too, as the reference does not know what their renderer draws.
    let mined = Vec::from_iter((0..4).map(|z| BlockPos::new(0, 0, z)).chain([[16, 4, 5].into()]));
    for &pos in &mined {
        voyage.fleet.carriers.get_mut(&SHIP).unwrap().remove(pos).unwrap();
        voyage.cells.remove(&pos);
    }
    voyage.rig.tracker.cells_changed(SHIP, mined);
    voyage.settle();
    Gpu::default().assert_shows(&mut voyage.stage, &voyage.cells, "after mining");

    for (x, is_teleport, halfway) in [(1.0, false, 0.5), (2.0, true, 2.0)] {
        voyage.fleet.carriers.get_mut(&SHIP).unwrap().set_pose(yawed(Vec3::x() * x, 0.0)).unwrap();
        voyage.rig.tracker.carrier_changed(SHIP);
        if is_teleport {
            voyage.rig.tracker.carrier_teleported(SHIP);
        }
        voyage.settle();
        let tick = voyage.rig.seats[&PLAYER].client.carrier(SHIP).unwrap().pose_tick();
        assert_eq!(
            voyage.stage.scene.pose(SHIP, tick as f64 - 0.5).unwrap().translation().x,
            halfway
        );
    }
}

#[test]
fn a_mesh_from_before_a_reload_or_an_exit_is_refused() {
    let mut stage = Stage::new();
    let cells = stage.block_of("stone", [2; 3]);
    for is_reload in [true, false] {
        stage.scene.clear();
        stage.scene.insert(SHIP, 0, Pose::IDENTITY, blocks_of(&cells), &stage.blocks);
        let late = stage.scene.take_jobs(Vec3::zeros(), 1)[0].run();
        if is_reload {
            stage.scene.reload(Assets::default(), &stage.blocks);
        } else {
            stage.scene.remove(SHIP);
            stage.scene.insert(SHIP, 0, Pose::IDENTITY, blocks_of(&cells), &stage.blocks);
        }
        assert!(!stage.scene.install(&late));
        assert_eq!(stage.scene.mesh_now(), 1);
    }
}

#[test]
fn a_fresh_snapshot_meshes_only_what_differs() {
    let mut stage = Stage::new();
    let mut cells = stage.block_of("stone", [64, 2, 2]);
    stage.launch(Pose::IDENTITY, &cells);
    cells.remove(&BlockPos::new(40, 1, 1));
    stage.scene.insert(SHIP, 0, Pose::IDENTITY, blocks_of(&cells), &stage.blocks);
    assert_eq!(stage.scene.mesh_now(), 1);
    Gpu::default().assert_shows(&mut stage, &cells, "after the snapshot");
}

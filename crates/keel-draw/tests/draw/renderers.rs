use std::sync::{Arc, Mutex};

use keel_draw::{
    BlockEntity, ContextId, DrawCommand, DrawContext, DrawError, Paint, Redraw, Renderer,
};
use keel_model::{Bytes, Epoch, Quat};

use crate::*;

/// Draws chests, and keeps a log.
#[derive(Clone)]
pub struct Chests {
    pub commands: Vec<DrawCommand>,
    pub redraw: Redraw,
    pub log: Arc<Mutex<Log>>,
}

#[derive(Default)]
pub struct Log {
    pub open: std::collections::BTreeSet<ContextId>,
    pub draws: usize,
    pub last: Option<BlockEntity>,
}

impl Renderer for Chests {
    fn draws(&self, name: &str) -> bool {
        name.starts_with("minecraft:chest[")
    }

    fn open(&mut self, cell: &BlockEntity) {
        assert!(self.log.lock().unwrap().open.insert(cell.context));
    }

    fn draw(&mut self, cell: &BlockEntity, out: &mut DrawContext) -> Result<Redraw, DrawError> {
        let mut log = self.log.lock().unwrap();
        assert!(log.open.contains(&cell.context));
        (log.draws, log.last) = (log.draws + 1, Some(cell.clone()));
        self.commands.iter().for_each(|command| out.push(command.clone()));
        Ok(self.redraw)
    }

    fn close(&mut self, context: ContextId) {
        assert!(self.log.lock().unwrap().open.remove(&context));
    }
}

const MARK: [u8; 4] = [1, 2, 3, 255];

pub fn marker(max: [f32; 3]) -> DrawCommand {
    DrawCommand::Box { min: [0.0; 3], max, paint: Paint::colour(MARK) }
}

fn with_chest(commands: Vec<DrawCommand>, redraw: Redraw) -> (Stage, Arc<Mutex<Log>>) {
    let (mut stage, log) = (Stage::new(), Arc::<Mutex<Log>>::default());
    stage.scene.add_renderer(Chests { commands, redraw, log: log.clone() });
    let cells = [(BlockPos::new(20, 0, 0), stage.state("chest"))].into();
    stage.launch(yawed(Vec3::y() * 10.0, 90.0), &cells);
    (stage, log)
}

/// The bounds of the marked faces in the world.
fn marked(stage: &mut Stage) -> Option<[[f32; 3]; 2]> {
    stage.draw(&all_seeing(Vec3::zeros()), 0.0);
    let quads = stage.scene.buffers().quads.items();
    let corners = stage.frame.draws.iter().flat_map(|draw| {
        let own =
            draw.opaque.clone().map(|at| quads[at as usize]).filter(|it| it.surface.tint == MARK);
        own.flat_map(|it| it.corners)
            .map(|it| stage.frame.placements[draw.placement as usize].point(it))
    });
    corners.map(|it| [it.map(f32::round); 2]).reduce(|[min, max], [it, _]| {
        [[0, 1, 2].map(|at| min[at].min(it[at])), [0, 1, 2].map(|at| max[at].max(it[at]))]
    })
}

#[test]
fn a_drawing_goes_through_its_transform_its_cell_and_its_carriers_pose() {
    let half_turn = Quat { w: 0.0, x: 0.0, y: 0.0, z: 1.0 };
    let transform =
        DrawCommand::Transform { translation: [0.0, 5.0, 0.0], rotation: half_turn, scale: 2.0 };
    let (mut stage, _) = with_chest(vec![transform, marker([1.0, 2.0, 3.0])], Redraw::OnChange);
    assert_eq!(marked(&mut stage), Some([[0.0, 11.0, -20.0], [6.0, 15.0, -18.0]]));

    stage.set(Body::Moving(SHIP), [20, 0, 0], "stone");
    assert_eq!(marked(&mut stage), None);
    stage.set(Body::Terrain, [-100, 0, 40], "chest");
    assert_eq!(marked(&mut stage), Some([[-102.0, 1.0, 40.0], [-100.0, 5.0, 46.0]]));
}

#[test]
fn a_context_is_redrawn_when_its_cell_changes_and_renewed_when_it_is_replaced() {
    let (mut stage, log) = with_chest(vec![marker([1.0; 3])], Redraw::OnChange);
    let (chest, payload) = (stage.state("chest"), Bytes::from("lid"));
    let mut set = |payload, epoch| {
        let block = Block { payload, epoch: Epoch(epoch), ..Block::new([20, 0, 0].into(), chest) };
        stage.scene.edit(Body::Moving(SHIP), [block], &stage.blocks);
        marked(&mut stage);
        let log = log.lock().unwrap();
        (log.draws, log.last.as_ref().unwrap().context.0, stage.scene.mesh_now())
    };
    assert_eq!([set(None, 0), set(None, 0)], [(1, 1, 0); 2]);
    assert_eq!(set(Some(&payload), 0), (2, 1, 0));
    assert_eq!(set(Some(&payload), 1), (3, 2, 0));

    stage.scene.reload(Assets::default(), &stage.blocks);
    assert!(marked(&mut stage).is_some());
    let cell = log.lock().unwrap().last.clone().unwrap();
    assert_eq!((cell.context.0, cell.payload), (3, Some(payload)));
    drop(stage);
    assert!(log.lock().unwrap().open.is_empty());
}

#[test]
fn an_animated_context_is_drawn_in_each_near_frame_without_allocating() {
    let paint = Paint {
        texture: Some("keel:generated/wool-ffffff-ffffff".parse().unwrap()),
        ..Paint::colour(MARK)
    };
    let commands = vec![
        DrawCommand::Box { min: [0.0; 3], max: [1.0; 3], paint },
        DrawCommand::Block(StateId(1)),
    ];
    let (mut stage, log) = with_chest(commands, Redraw::EveryFrame);
    let mut frames = |x| {
        for _ in 0..10 {
            stage.draw(&all_seeing(Vec3::x() * x), 0.0);
            stage.uploads();
        }
    };
    frames(0.0);
    assert_eq!(allocation_counter::measure(|| frames(0.0)).count_total, 0);
    frames(100.0);
    assert_eq!(log.lock().unwrap().draws, 20);
}

#[test]
fn a_bad_drawing_is_refused_whole_and_once() {
    let transform = |w, scale| DrawCommand::Transform {
        translation: [0.0; 3],
        rotation: Quat { w, x: 0.0, y: 0.0, z: 0.0 },
        scale,
    };
    let (good, fence) = (marker([1.0; 3]), Stage::new().state("oak_fence[north=true]"));
    for (rest, error) in [
        (vec![marker([f32::NAN, 1.0, 1.0])], DrawError::Malformed(1)),
        (vec![marker([-1.0; 3])], DrawError::Malformed(1)),
        (vec![transform(0.0, 1.0)], DrawError::Malformed(1)),
        (vec![transform(1.0, f32::MAX), good.clone()], DrawError::OutOfReach(2)),
        (vec![good.clone(); 5000], DrawError::TooManyCommands),
        (vec![DrawCommand::Block(fence); 1000], DrawError::TooManyFaces),
    ] {
        let (mut stage, _) = with_chest([vec![good.clone()], rest].concat(), Redraw::EveryFrame);
        assert_eq!([marked(&mut stage), marked(&mut stage)], [None; 2]);
        assert_eq!(Vec::from_iter(stage.scene.take_faults().into_iter().map(|it| it.1)), [error]);
    }
}

#[test]
fn a_figure_follows_its_body_and_outlasts_a_refusal_and_a_reload() {
    let mut stage = Stage::new();
    stage.launch(yawed(Vec3::x() * 7.0, 0.0), &Cells::new());
    stage.scene.set_figure(SHIP, &[marker([1.0, 2.0, 1.0])], &stage.blocks).unwrap();
    assert!(stage.scene.set_figure(SHIP, &[marker([999.0; 3])], &stage.blocks).is_err());
    stage.scene.reload(Assets::default(), &stage.blocks);
    assert_eq!(marked(&mut stage), Some([[7.0, 0.0, 0.0], [8.0, 2.0, 1.0]]));
}

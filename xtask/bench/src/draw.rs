//! Meshing beside the `binary-greedy-meshing` crate, and the costs of an edit and of a frame.

mod cubes;
mod peer;

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use keel_draw::{Block, Blocks, Body, Camera, Frame, Mesh, MeshJob, Scene, assets::Assets};
use keel_model::{Pose, Uuid, Vec3};
use keel_voxel::{BlockPos, Registry, ShapeKind, StateId};

use super::{
    Subject, heap,
    report::{Report, Row},
    timing::race,
};
use cubes::{Cells, as_cube};
use peer::Peer;

const SUITE: &str = "draw";
const SHIP: Uuid = Uuid::from_u128(1);
const EDITED_CELLS: usize = 256;

pub(super) fn run(
    Subject { build, table }: &Subject,
    seed: u64,
    report: &mut Report,
) -> Result<()> {
    let cells: Cells = build.cells().map(|cell| (cell.pos, cell.state)).collect();
    report.case("build", |rounds| beside_peer("build", &cells, rounds))?;
    report.case("terrain", |rounds| beside_peer("terrain", &cubes::terrain(seed), rounds))?;
    let as_itself = |state| {
        Some((table.name(state)?.into_owned(), table.shape(state, ShapeKind::Selection).clone()))
    };
    report.case("edit", |rounds| edit(&cells, &as_itself, seed, rounds))?;
    report.case("frame", |rounds| frame(&cells, rounds))
}

/// A scene of one carrier, and a job for each of its sections, whose meshes it already has.
fn meshed(cells: &Cells, blocks: &dyn Blocks) -> (Scene, Vec<MeshJob>) {
    let mut scene = Scene::new(Assets::default());
    let cells = cells.iter().map(|(&pos, &state)| Block::new(pos, state));
    scene.insert(SHIP, 0, Pose::IDENTITY, cells, blocks);
    let jobs = scene.take_jobs(Vec3::zeros(), usize::MAX);
    jobs.iter().for_each(|job| _ = scene.install(&job.run()));
    (scene, jobs)
}

fn mesh_all(jobs: &[MeshJob], mesh: &mut Mesh) {
    for job in jobs {
        black_box(job).run_into(mesh);
        black_box(&*mesh);
    }
}

fn beside_peer(case: &'static str, cells: &Cells, rounds: u32) -> Result<Row> {
    let (mut scene, jobs) = meshed(cells, &as_cube);
    let faces = cubes::open_faces(cells);
    let rects = cubes::check(&jobs, &faces, scene.assets_mut())?;
    let mut small = Peer::<16>::checked(cells, &faces)?;
    let mut medium = Peer::<32>::checked(cells, &faces)?;
    let mut large = Peer::<62>::checked(cells, &faces)?;
    let mut mesh = Mesh::default();
    let [keel, peers @ ..] = race(
        rounds,
        1,
        [
            &mut || mesh_all(&jobs, &mut mesh),
            &mut || small.mesh_all(),
            &mut || medium.mesh_all(),
            &mut || large.mesh_all(),
        ],
    );
    let sizes = [(16, small.quads), (32, medium.quads), (62, large.quads)];
    let best = peers.into_iter().zip(sizes).min_by(|a, b| a.0.total_cmp(&b.0));
    let (peer, (side, quads)) = best.context("the peer was not timed")?;
    let note = format!(
        "{} faces in {rects} rectangles; the peer has {quads}, in chunks of {side}",
        faces.len()
    );
    Ok(Row { note, ..Row::alone(SUITE, case, keel).beside("binary-greedy-meshing", peer) })
}

/// An edit pays for finding, meshing and installing its sections. The full mesh only meshes.
fn edit(cells: &Cells, blocks: &dyn Blocks, seed: u64, rounds: u32) -> Result<Row> {
    let (_, jobs) = meshed(cells, blocks);
    let (mut scene, _) = meshed(cells, blocks);
    let chosen = fastrand::Rng::with_seed(seed).choose_multiple(cells, EDITED_CELLS);
    let mut set = |pos: BlockPos, state: Option<StateId>| {
        scene.edit(Body::Moving(SHIP), [Block::new(pos, state)], blocks);
        scene.mesh_now()
    };
    let mut mine_and_replace = || -> usize {
        chosen.iter().map(|&(&pos, &state)| set(pos, None) + set(pos, Some(state))).sum()
    };
    let edits = 2.0 * chosen.len() as f64;
    let sections = mine_and_replace() as f64 / edits;
    ensure!(sections > 0.0, "no edit changed a mesh");
    let mut mesh = Mesh::default();
    let [all_edits, full] =
        race(rounds, 1, [&mut || _ = mine_and_replace(), &mut || mesh_all(&jobs, &mut mesh)]);
    let note = format!("with real models; meshes {sections:.2} of {} sections", jobs.len());
    Ok(Row { note, ..Row::alone(SUITE, "edit", all_edits / edits).beside("a full mesh", full) })
}

fn frame(cells: &Cells, rounds: u32) -> Result<Row> {
    let camera = Camera::new(Vec3::new(0.0, 8.0, 60.0), 0.0, 0.0, 1.2, 1.6);
    let moved = Pose::at(Vec3::x())?;
    let drawer = |cells: &Cells| {
        let (mut scene, mut frame) = (meshed(cells, &as_cube).0, Frame::default());
        scene.move_to(SHIP, 1, moved);
        move || {
            scene.draw(black_box(&camera), 0.5, &as_cube, &mut frame);
            black_box(&frame).draws.len()
        }
    };
    let (mut whole, mut single) = (drawer(cells), drawer(&[([0; 3].into(), StateId(1))].into()));
    ensure!(whole() == 1 && single() == 1, "a carrier is not in view");
    let (_, usage) = heap::measure(&mut whole);
    let [keel, one_cell] = race(rounds, 1, [&mut || _ = whole(), &mut || _ = single()]);
    Ok(Row {
        keel_allocations: Some(usage.allocations),
        note: "as cubes, between two poses".into(),
        ..Row::alone(SUITE, "frame", keel).beside("a carrier of one cell", one_cell)
    })
}

use std::{fs, path::Path};

use fastrand::Rng;
use keel_builds::Build;
use keel_draw::assets::Pack;
use keel_voxel::{Direction, SectionPos};

use crate::{reference::Gpu, *};

/// Cubes that agree on some sides, on none, or but for their turn; then other models and fluids.
const NAMES: [&str; 16] = [
    "t:lacquered",
    "oak_planks",
    "stone",
    "oak_log[axis=y]",
    "oak_wood",
    "oak_log[axis=x]",
    "oak_slab[type=double]",
    "oak_stairs[waterlogged=true]",
    "oak_slab",
    "glass",
    "red_stained_glass",
    "oak_leaves",
    "poppy",
    "water",
    "lava[level=3]",
    "air",
];

/// A solid block with an overlay on one side, which so is not a cube face.
fn lacquered() -> Pack {
    let cube = |sides: &[Direction]| {
        let face = |side: &Direction| {
            format!(r#""{0}": {{"texture": "x", "cullface": "{0}"}}"#, side.name())
        };
        let faces = Vec::from_iter(sides.iter().map(face)).join(",");
        format!(r#"{{"from": [0, 0, 0], "to": [16, 16, 16], "faces": {{{faces}}}}}"#)
    };
    let (base, overlay) = (cube(&Direction::ALL), cube(&[Direction::East]));
    let model = format!(
        r#"{{"textures": {{"x": "keel:generated/wool-ff0000-ff0000"}}, "elements": [{base}, {overlay}]}}"#
    );
    let variants = r#"{"variants": {"": {"model": "t:m"}}}"#.to_owned();
    Pack::from_files(
        "test",
        [("assets/t/blockstates/lacquered.json", variants), ("assets/t/models/m.json", model)],
    )
}

/// Boxes and speckles around the origin, where eight sections meet.
fn random_edit(stage: &mut Stage, random: &mut Rng) -> Vec<(BlockPos, StateId)> {
    let state = stage.state(NAMES[random.usize(..NAMES.len())]);
    let corner = BlockPos::from([(); 3].map(|()| random.i32(-19..3)));
    let longest = if random.bool() { 22 } else { 4 };
    let ([x, y, z], gaps) =
        ([(); 3].map(|()| random.i32(1..longest)), [0.0, 0.02, 0.5][random.usize(..3)]);
    let cells = (0..x * y * z).map(|at| (corner.moved([at % x, at / x % y, at / x / y]), state));
    cells.filter(|_| random.f64() >= gaps).collect()
}

#[test]
fn expanded_rectangles_equal_the_enumerated_faces_through_random_edits() {
    let mut stage = Stage { scene: Scene::new(Assets::new([lacquered()])), ..Stage::new() };
    let mut gpu = Gpu::default();
    for seed in 0..24 {
        let (mut random, mut cells, mut pending) = (Rng::with_seed(seed), Cells::new(), Vec::new());
        let body = if seed % 2 == 0 { Body::Terrain } else { Body::Moving(SHIP) };
        stage.scene.clear();
        stage.launch(Pose::IDENTITY, &cells);
        for step in 1..=30 {
            let edit = random_edit(&mut stage, &mut random);
            stage.scene.edit(
                body,
                edit.iter().map(|&(pos, state)| Block::new(pos, state)),
                &stage.blocks,
            );
            cells.extend(edit);
            cells.retain(|_, state| !stage.blocks.0.is_air(*state));
            if body == Body::Terrain && step % 7 == 0 {
                let section = SectionPos::new(-1, random.i32(-1..1), -1);
                stage.scene.remove_terrain(section);
                cells.retain(|pos, _| pos.section() != section);
            }
            // Jobs finish late and in any order, as on a pool of threads.
            pending.extend(stage.scene.take_jobs(Vec3::zeros(), random.usize(..12)));
            random.shuffle(&mut pending);
            let kept = if step % 6 == 0 { 0 } else { pending.len() / 2 };
            pending.drain(kept..).for_each(|job| _ = stage.scene.install(&job.run()));
            if step % 6 == 0 {
                stage.scene.mesh_now();
                gpu.assert_shows(&mut stage, &cells, &format!("seed {seed}, step {step}"));
            }
        }
    }
}

fn check_build(path: &Path, assets: Assets) {
    let mut stage = Stage { scene: Scene::new(assets), ..Stage::new() };
    let (build, _) = Build::read(&fs::read(path).unwrap(), &mut stage.blocks.0).unwrap();
    let cells = build.cells().map(|cell| (cell.pos, cell.state)).collect();
    stage.launch(Pose::IDENTITY, &cells);
    Gpu::default().assert_shows(&mut stage, &cells, &path.to_string_lossy());
}

#[test]
fn the_ships_faces_equal_the_enumerated_ones() {
    check_build(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/ship.nbt"),
        Assets::default(),
    );
}

#[test]
#[ignore = "needs a folder of structure files in KEEL_BUILDS, and takes a resource pack in KEEL_PACK"]
fn other_builds_faces_equal_the_enumerated_ones() {
    let files = fs::read_dir(std::env::var_os("KEEL_BUILDS").unwrap())
        .unwrap()
        .map(|it| it.unwrap().path());
    let is_notes =
        |path: &Path| ["md", "txt", "tsv"].iter().any(|it| path.extension() == Some(it.as_ref()));
    let builds = Vec::from_iter(files.filter(|path| !is_notes(path)));
    assert!(!builds.is_empty());
    for path in builds {
        check_build(
            &path,
            Assets::new(std::env::var_os("KEEL_PACK").map(|it| Pack::open(it).unwrap())),
        );
    }
}

#[test]
fn faces_merge_exactly_where_their_paint_agrees() {
    let mut stage = Stage::new();
    let mut rects_beside_a_log = |name| {
        let mut cells = stage.block_of(name, [16; 3]);
        cells.extend(stage.block_of("oak_log[axis=y]", [8, 16, 16]));
        stage.scene.clear();
        stage.launch(Pose::IDENTITY, &cells);
        stage.draw(&all_seeing(Vec3::zeros()), 0.0).draws[0].rects.len()
    };
    assert_eq!(rects_beside_a_log("oak_log[axis=y]"), 6);
    assert_eq!(rects_beside_a_log("oak_wood[axis=y]"), 8, "only the ends differ");
    assert_eq!(rects_beside_a_log("oak_log[axis=x]"), 10, "the bark lies another way");
}

#[test]
fn an_edit_makes_stale_only_the_sections_that_it_touches() {
    let mut stage = Stage::new();
    let cells = stage.block_of("oak_planks", [48; 3]);
    stage.launch(Pose::IDENTITY, &cells);
    for (pos, name, sections) in [
        ([24, 24, 24], "air", 1),
        ([16, 24, 24], "air", 2),
        ([31, 16, 31], "air", 8),
        ([20, 20, 20], "oak_planks", 0),
    ] {
        stage.set(Body::Moving(SHIP), pos, name);
        assert_eq!(stage.scene.mesh_now(), sections, "{pos:?}");
    }
}

#[test]
fn a_floor_darkens_towards_a_block_across_a_sections_corner() {
    let mut stage = Stage::new();
    let cells = stage.block_of("oak_planks", [16; 3]);
    stage.launch(Pose::IDENTITY, &cells);
    let on_top = |stage: &mut Stage, x, z| {
        stage.scene.mesh_now();
        let mut sections = stage.scene.buffers().sections.items()[1..].iter();
        let floor = sections.find(|it| it.origin == [0.0; 3]).unwrap();
        (floor.ambient_occlusion([x, 16.0, z], Direction::Up) * 100.0).round()
    };
    assert_eq!(on_top(&mut stage, 16.0, 0.0), 100.0);
    stage.set(Body::Moving(SHIP), [16, 16, -1], "stone");
    assert_eq!(
        [(16.0, 0.0), (15.5, 0.5), (15.0, 0.0)].map(|(x, z)| on_top(&mut stage, x, z)),
        [80.0, 95.0, 100.0]
    );
    stage.set(Body::Moving(SHIP), [16, 16, 0], "stone");
    stage.set(Body::Moving(SHIP), [15, 16, -1], "stone");
    assert_eq!(on_top(&mut stage, 16.0, 0.0), 40.0);
}

#[test]
fn a_stream_slopes_without_a_gap_across_a_sections_edge() {
    let mut stage = Stage::new();
    stage.set(Body::Terrain, [15, 0, 0], "water");
    stage.set(Body::Terrain, [16, 0, 0], "water[level=4]");
    stage.scene.mesh_now();
    let tops = stage.scene.buffers().quads.items().iter().filter(|quad| quad.normal()[1] > 0.0);
    let ninths = tops.map(|quad| quad.corners.map(|corner| (corner[1] * 9.0).round()));
    assert_eq!(Vec::from_iter(ninths), [[8.0, 8.0, 6.0, 6.0], [6.0, 6.0, 4.0, 4.0]]);
}

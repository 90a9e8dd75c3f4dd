use std::f64::consts::PI;

use keel_voxel::WORLD_BORDER;

use crate::*;

/// The dominant channel of each translucent face's sprite, in drawing order and without repeats.
fn colour_order(stage: &mut Stage, camera: &Camera) -> Vec<&'static str> {
    stage.draw(camera, 0.0);
    let mut order = Vec::from_iter(stage.frame.translucent.iter().map(|sorted| {
        let sprite = stage.scene.buffers().quads.items()[sorted.quad as usize].surface.sprite;
        let texel = stage.scene.assets().atlas().texel(sprite, [0.5; 2]).unwrap();
        ["red", "green", "blue"][(0..3).max_by_key(|&channel| texel[channel]).unwrap()]
    }));
    order.dedup();
    order
}

#[test]
fn translucent_faces_are_sorted_by_their_distance_in_the_world() {
    let mut stage = Stage::new();
    let glass = [(0, "red_stained_glass"), (4, "blue_stained_glass")];
    let cells = glass.map(|(x, name)| (BlockPos::new(x, 0, 0), stage.state(name))).into();
    let (place, camera) = (Vec3::new(0.0, 64.0, 0.0), Vec3::new(20.0, 64.5, 0.5));
    let camera = Camera::new(camera, PI / 2.0, 0.0, 1.2, 1.0);
    stage.launch(yawed(place, 0.0), &cells);
    assert_eq!(colour_order(&mut stage, &camera), ["red", "blue"]);
    stage.scene.teleport(SHIP, 1, yawed(place, 180.0));
    assert_eq!(colour_order(&mut stage, &camera), ["blue", "red"]);

    stage.set(Body::Terrain, [-3, 64, 0], "green_stained_glass");
    stage.scene.mesh_now();
    assert_eq!(colour_order(&mut stage, &camera), ["blue", "green", "red"]);
}

#[test]
fn a_frame_at_the_world_border_equals_one_at_the_origin() {
    let [near, far] = [0, WORLD_BORDER - 32].map(|x| {
        let mut stage = Stage::new();
        let (cells, east) = (stage.block_of("stone", [3; 3]), Vec3::x() * f64::from(x));
        stage.launch(yawed(east + Vec3::repeat(0.3), 30.0), &cells);
        stage.set(Body::Terrain, [x + 5, 0, 0], "stone");
        stage.scene.mesh_now();
        stage.draw(&all_seeing(east + Vec3::repeat(1.7)), 0.0).placements.clone()
    });
    assert_eq!(near.len(), 2);
    for (near, far) in near.iter().zip(far) {
        let gap = Vec3::from(near.point([2.0; 3]).map(f64::from))
            - Vec3::from(far.point([2.0; 3]).map(f64::from));
        assert!(gap.norm() < 1e-6);
    }
}

#[test]
fn only_what_is_in_view_is_drawn_nearest_first() {
    let mut stage = Stage::new();
    for pos in [[0, 0, -100], [0, 0, -40], [0, 0, 60], [-100, 0, 0], [0, 200, 0]] {
        stage.set(Body::Terrain, pos, "stone");
    }
    stage.scene.mesh_now();
    let mut seen = |yaw, pitch, range| {
        let frame =
            stage.draw(&Camera { range, ..Camera::new(Vec3::zeros(), yaw, pitch, 1.0, 1.5) }, 0.0);
        Vec::from_iter(
            frame.draws.iter().map(|it| frame.placements[it.placement as usize].point([0.0; 3])),
        )
    };
    assert_eq!(seen(0.0, 0.0, 500.0), [[0.0, 0.0, -48.0], [0.0, 0.0, -112.0]]);
    assert_eq!(seen(0.0, 0.0, 60.0), [[0.0, 0.0, -48.0]]);
    assert_eq!(seen(PI / 2.0, 0.0, 500.0), [[-112.0, 0.0, 0.0]]);
    assert_eq!(seen(1.0, 1.5, 500.0), [[0.0, 192.0, 0.0]]);
}

#[test]
fn a_moving_carrier_is_one_draw_that_allocates_and_uploads_nothing() {
    let mut stage = Stage::new();
    let mut cells = stage.block_of("oak_planks", [40, 20, 40]);
    cells.extend(stage.block_of("red_stained_glass", [5; 3]));
    stage.launch(Pose::IDENTITY, &cells);
    stage.scene.move_to(SHIP, 1, yawed(Vec3::x(), 1.0));
    let camera = all_seeing(Vec3::repeat(-30.0));
    stage.draw(&camera, 0.0);
    assert!(stage.uploads() > 0);
    let usage = allocation_counter::measure(|| {
        for step in 0..10 {
            let frame = stage.draw(&camera, f64::from(step) / 10.0);
            assert_eq!((frame.draws.len(), frame.translucent.len()), (1, 75));
        }
    });
    assert_eq!((usage.count_total, stage.uploads(), stage.scene.counts().stale), (0, 0, 0));
}

#[test]
fn jobs_come_nearest_first_and_run_on_other_threads() {
    let mut stage = Stage::new();
    let cells = stage.block_of("stone", [64, 1, 1]);
    stage.scene.insert(SHIP, 0, yawed(Vec3::zeros(), 180.0), blocks_of(&cells), &stage.blocks);
    let jobs = stage.scene.take_jobs(Vec3::x() * -100.0, 2);
    assert_eq!(Vec::from_iter(jobs.iter().map(|job| job.section().x)), [3, 2]);
    for job in jobs {
        assert!(stage.scene.install(&std::thread::spawn(move || job.run()).join().unwrap()));
    }
    assert_eq!((stage.scene.counts().meshes, stage.scene.counts().stale), (2, 2));
}

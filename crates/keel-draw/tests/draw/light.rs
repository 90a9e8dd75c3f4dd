use keel_draw::{LightTexel, WorldLight};
use keel_voxel::{Direction, SectionPos};

use crate::*;

fn reader(
    texel: impl Fn(BlockPos) -> LightTexel,
) -> impl FnMut(SectionPos, &mut [LightTexel; 4096]) {
    move |section, texels| section.blocks().zip(texels).for_each(|(pos, place)| *place = texel(pos))
}

#[test]
fn a_carriage_half_in_a_tunnel_is_dark_in_front_and_lit_behind() {
    let mut light = WorldLight::new([8, 2, 2]);
    let tunnel = |pos: BlockPos| LightTexel::open(if pos.x < 0 { 15 } else { 0 }, 0);
    light.update(Vec3::zeros(), reader(tunnel), |_, _| {});
    let mut stage = Stage::new();
    let cells = stage.block_of("iron_block", [40, 1, 1]);
    stage.launch(yawed(Vec3::x() * -45.0, 0.0), &cells);
    stage.uploads();

    let ends = |stage: &mut Stage, time| {
        stage.draw(&all_seeing(Vec3::zeros()), time);
        let (buffers, placement) = (stage.scene.buffers(), stage.frame.placements[0]);
        [Direction::East, Direction::West].map(|side| {
            let mut rects =
                stage.frame.draws[0].rects.clone().map(|at| buffers.rects.items()[at as usize]);
            let rect = rects.find(|rect| rect.side() == side).unwrap();
            let origin = buffers.sections.items()[rect.section as usize].origin;
            let point = placement.point([0, 1, 2].map(|at| origin[at] + rect.corners()[0][at]));
            let normal = placement.direction(side.offset().map(|unit| unit as f32));
            light.sample(point.map(f64::from).into(), normal.map(f64::from).into()).sky
        })
    };
    assert_eq!(ends(&mut stage, 0.0), [15.0, 15.0]);
    (1..=25).for_each(|tick| {
        stage.scene.move_to(SHIP, tick, yawed(Vec3::x() * (tick as f64 - 45.0), 0.0))
    });
    assert_eq!(ends(&mut stage, 25.0), [0.0, 15.0]);
    assert_eq!((stage.scene.mesh_now(), stage.uploads()), (0, 0));
}

#[test]
fn the_dark_inside_a_wall_does_not_reach_the_floor_beside_it() {
    let mut light = WorldLight::new([2; 3]);
    let room = |pos: BlockPos| {
        if pos.x < 0 || pos.y < 0 { LightTexel::SOLID } else { LightTexel::open(3, 12) }
    };
    light.update(Vec3::zeros(), reader(room), |_, _| {});
    let sample = light.sample(Vec3::new(0.0, 0.0, 0.5), Vec3::y());
    assert_eq!((sample.sky, sample.block), (3.0, 12.0));
    assert_eq!(light.sample(Vec3::x() * -17.0, Vec3::y()).sky, 15.0, "outside the box");
}

#[test]
fn a_texture_kept_by_uploads_holds_the_light_where_the_window_says() {
    let world = |pos: BlockPos| {
        LightTexel::open((pos.x + 2 * pos.y).rem_euclid(15) as u8, pos.z.rem_euclid(13) as u8)
    };
    let mut light = WorldLight::new([3, 2, 4]);
    let mut texture = BTreeMap::new();
    let far = Vec3::new(-29_000_008.0, 64.0, 29_000_000.0);
    for (camera, invalid, expected) in [
        (far, false, 24),
        (far, false, 0),
        (far + Vec3::x() * 16.0, false, 8),
        (far + Vec3::x() * 16.0, true, 1),
    ] {
        let pos = BlockPos::new(camera.x as i32 + 9, 61, camera.z as i32 - 20);
        if invalid {
            light.invalidate(pos.section());
            light.invalidate(SectionPos::new(1, 1, 1));
        }
        let mut uploads = 0;
        light.update(camera, reader(world), |[x, y, z], texels| {
            uploads += 1;
            texture.extend(
                (0..)
                    .zip(texels)
                    .map(|(at, it)| ([x + at % 16, y + at / 16 % 16, z + at / 256], *it)),
            );
        });
        let (window, relative) = (light.window(camera), keel_model::centre(pos) - camera);
        let texel = [0, 1, 2]
            .map(|at| (relative[at] as f32 + window.offset[at]).rem_euclid(window.size[at]) as u32);
        assert_eq!((uploads, texture[&texel]), (expected, world(pos)));
    }
}

//! A build in its scenery, drawn with no window.

use std::array;

use keel_builds::{BlockTable, Build};
use keel_draw::{
    Camera,
    assets::{Assets, Problem},
};
use keel_model::{Vec3, centre, nalgebra::Rotation3};
use keel_voxel::{BlockPos, ChunkArea};
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    Error, Scenery,
    gpu::{Gpu, Haze, Renderer},
    view::View,
};

const FOV_Y_RADIANS: f64 = 0.75;
const MOST_RADIUS: f64 = 480.0;

/// How to [`photograph`] a build.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// Where the camera stands: 0 is south of the build, and 90 east. By default it sees the
    /// longer side at an angle.
    pub yaw_degrees: Option<f64>,
    /// How steeply it looks down.
    pub pitch_degrees: f64,
    /// Whether the build floats or stands on grass. By default it floats if its lowest layer
    /// covers little of its plan, as a keel does, or if it has water around it.
    pub floats: Option<bool>,
}

impl Shot {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 4096;
}

impl Default for Shot {
    fn default() -> Self {
        Self { size: [1600, 900], yaw_degrees: None, pitch_degrees: 14.0, floats: None }
    }
}

/// What [`photograph`] gives.
pub struct Picture {
    /// Red, green and blue, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
    /// The resources that were missing or broken.
    pub problems: Vec<Problem>,
}

/// Draws a build whose states are those of `table`.
pub fn photograph(
    build: &Build,
    table: &BlockTable,
    assets: Assets,
    shot: &Shot,
) -> Result<Picture, Error> {
    if !shot.size.iter().all(|side| (1..=Shot::MAX_SIDE).contains(side)) {
        return Err(Error::PictureSize(shot.size[0], shot.size[1]));
    }
    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let [x, y, z] = build.size();
    let footing = build.cells().filter(|cell| cell.pos.y == 0).count();
    // A ship that was saved with its sea has water at the corner of its plan.
    let own_sea = build.cells().filter(|it| it.pos.x == 0 && it.pos.z == 0);
    let is_water = |state| table.block_name(state) == Some("minecraft:water");
    let waterline = own_sea.filter(|it| is_water(it.state)).map(|it| it.pos.y + 1).max();
    let has_sea =
        shot.floats.unwrap_or(waterline.is_some() || 6 * footing < x as usize * z as usize);
    let draught = if has_sea { waterline.unwrap_or((y / 12).min(3)) } else { 0 };
    let corner = [-x / 2, Scenery::LEVEL - draught, -z / 2];
    let cells = Vec::from_iter(build.cells().map(|it| (it.pos.moved(corner), Some(it.state))));

    let middle = Vec3::new(0.0, f64::from(corner[1]) + f64::from(y) / 2.0, 0.0);
    let yaw = shot.yaw_degrees.unwrap_or(if x >= z { 32.0 } else { 58.0 }).to_radians();
    let camera = framing(cells.iter().map(|&(pos, _)| pos), middle, yaw, shot);
    let distance = (camera.position - middle).norm();
    let plan_radius = f64::from(x).hypot(f64::from(z)) / 2.0;
    let radius = (2.0 * distance + 64.0).min(MOST_RADIUS);
    let scenery = Scenery { has_sea, clearing: plan_radius.max(0.8 * distance) };

    let mut view = View::new(assets, table.clone(), (radius / 16.0).ceil() as u8)?;
    for chunk in ChunkArea::under([-radius; 3], [radius; 3]).chunks() {
        let mut ground = Vec::new();
        scenery.paint(chunk, table, |pos, state| ground.push((pos, Some(state))));
        view.set_terrain(&ground);
    }
    view.set_terrain(&cells);
    view.settle();

    // Each pixel is the mean of four, which smooths textures as well as edges.
    let (format, size) = (TextureFormat::Rgba8Unorm, shot.size.map(|side| 2 * side));
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let target = gpu.device.create_texture(&Gpu::image(size, format, usage));
    let mut renderer = Renderer::new(&gpu, &view, format, 1);
    let centre = Vec3::y() * f64::from(Scenery::SKY);
    let haze = Haze { centre, radius: radius.max(2.0 * plan_radius) };
    renderer.prepare(&gpu, &mut view, &camera, 0.0, haze);
    renderer.draw(&gpu, &target, &[]);
    let pixels = halved(&gpu.read(&target)?, size[0] as usize);
    Ok(Picture { pixels, problems: view.scene.assets_mut().take_problems() })
}

/// The nearest camera that has every cell well in view, with equal room on opposite sides.
fn framing(cells: impl Iterator<Item = BlockPos>, middle: Vec3, yaw: f64, shot: &Shot) -> Camera {
    let pitch = -shot.pitch_degrees.to_radians();
    let aspect = f64::from(shot.size[0]) / f64::from(shot.size[1]);
    let world_from_view = Rotation3::from_euler_angles(pitch, yaw, 0.0);
    let slopes = [aspect, 1.0].map(|it| 0.88 * it * (FOV_Y_RADIANS / 2.0).tan());
    // For each side of the view, how far out its plane must lie.
    let mut reach = [[f64::MIN; 2]; 2];
    for point in cells.map(|pos| world_from_view.inverse() * (centre(pos) - middle)) {
        for (axis, [low, high]) in reach.iter_mut().enumerate() {
            *low = low.max(slopes[axis] * point.z - point[axis]);
            *high = high.max(slopes[axis] * point.z + point[axis]);
        }
    }
    let reach = reach.map(|sides| sides.map(|it| if it == f64::MIN { 1.0 } else { it + 1.0 }));
    let [x, y] = reach.map(|[low, high]| (high - low) / 2.0);
    let [across, up] = [0, 1].map(|axis| (reach[axis][0] + reach[axis][1]) / 2.0 / slopes[axis]);
    let eye = middle + world_from_view * Vec3::new(x, y, across.max(up));
    Camera::new(eye, yaw, pitch, FOV_Y_RADIANS, aspect)
}

fn halved(pixels: &[[u8; 4]], width: usize) -> Vec<[u8; 3]> {
    let mean = |rows: &[[u8; 4]], x: usize| {
        let four = [x, x + 1, x + width, x + width + 1].map(|at| rows[at]);
        array::from_fn(|at| (four.iter().map(|it| u16::from(it[at])).sum::<u16>() / 4) as u8)
    };
    let row = |rows| (0..width).step_by(2).map(move |x| mean(rows, x));
    pixels.chunks(2 * width).flat_map(row).collect()
}

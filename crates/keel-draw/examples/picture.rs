//! A software renderer: all that a GPU's shaders must do with a frame, one pixel at a time.
//!
//! `cargo run --release -p keel-draw --example picture -- [OUT.png [BUILD [PACK]...]]`

use std::{array, env, error::Error, fs};

use keel_builds::{BlockTable, Build};
use keel_draw::assets::{Assets, Pack, Surface};
use keel_draw::model::{Pose, Rotation, Uuid, Vec3};
use keel_draw::voxel::{BlockPos, Direction, Registry, ShapeKind};
use keel_draw::{
    Block, Body, Camera, Frame, Placement, Quad, Scene, WorldLight, directional_shade,
};

const SIZE: [usize; 2] = [1280, 800];

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args().skip(1);
    let output = args.next();
    let file = args.next().map(fs::read).transpose()?;
    let mut table = BlockTable::vanilla();
    let (build, _) = Build::read(file.as_deref().unwrap_or(keel_builds::OWN_SHIP), &mut table)?;
    let mut scene = Scene::new(Assets::new(args.map(Pack::open).collect::<Result<Vec<_>, _>>()?));

    let [water, sand, grass] = ["water", "sand", "grass_block"].map(|name| table.intern(name));
    let (water, sand, grass) = (water?, sand?, grass?);
    let blocks = |state| {
        let name = table.name(state).filter(|_| !table.is_air(state))?;
        Some((name.into_owned(), table.shape(state, ShapeKind::Selection).clone()))
    };
    let columns = (-96..96).flat_map(|x| (-96..96).map(move |z| (x, z)));
    let bay = columns.flat_map(|(x, z)| {
        let swell = 2.5 * (f64::from(x) / 9.0).sin();
        let ground = ((f64::from(-z - 40) + 2.0 * swell) / 4.0).clamp(-5.0, 7.0 + swell) as i32;
        let state = move |y| {
            if y > ground {
                water
            } else if ground > 1 {
                grass
            } else {
                sand
            }
        };
        (-5..=ground.max(0)).map(move |y| Block::new(BlockPos::new(x, y, z), state(y)))
    });
    scene.edit(Body::Terrain, bay, &blocks);

    let size = Vec3::from(build.size().map(f64::from));
    let (pivot, turn) = (size / 2.0, Rotation::from_turn(Vec3::y() * -0.6)?);
    let pose = Pose::new(Vec3::new(-pivot.x, 0.0, -pivot.z), pivot, turn)?;
    let cells = build.cells().map(|cell| Block::new(cell.pos, cell.state));
    scene.insert(Uuid::from_u128(1), 0, pose, cells, &blocks);
    scene.mesh_now();
    scene.assets_mut().take_problems().iter().for_each(|problem| eprintln!("{problem}"));

    let eye = Vec3::y() * 0.42 * size.y
        + Vec3::new(0.0, 0.36, 0.93) * (0.85 * size.norm()).max(1.5 * size.y);
    let camera = Camera::new(eye, 0.0, -0.37, 0.85, SIZE[0] as f64 / SIZE[1] as f64);
    let mut frame = Frame::default();
    scene.draw(&camera, 0.0, &blocks, &mut frame);
    let mut light = WorldLight::new([2; 3]);
    light.update(eye, |_section, _daylight| {}, |_corner, _texels| {});

    let pixels = vec![([168.0, 204.0, 244.0], 0.0); SIZE[0] * SIZE[1]];
    let mut canvas = Canvas { scene: &scene, camera: &camera, light: &light, pixels };
    canvas.draw(&frame);
    println!("{} draws and {} translucent faces", frame.draws.len(), frame.translucent.len());
    if let Some(path) = output {
        let mut png = png::Encoder::new(fs::File::create(path)?, SIZE[0] as u32, SIZE[1] as u32);
        png.set_color(png::ColorType::Rgb);
        let bytes = canvas.pixels.iter().flat_map(|(colour, _)| colour.map(|value| value as u8));
        png.write_header()?.write_image_data(&Vec::from_iter(bytes))?;
    }
    Ok(())
}

struct Canvas<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    light: &'a WorldLight,
    /// Colour and depth.
    pixels: Vec<([f32; 3], f32)>,
}

/// What a vertex shader passes on.
struct Face {
    corners: [[f32; 3]; 4],
    uvs: [[f32; 2]; 4],
    normal: [f32; 3],
    surface: Surface,
    section: u32,
}

impl From<&Quad> for Face {
    fn from(quad @ &Quad { corners, surface, section, .. }: &Quad) -> Self {
        // Just short of 1, so that the far edge does not wrap around.
        let uvs = quad.uvs.map(|uv| uv.map(|value| f32::from(value) / 65_536.0));
        Self { corners, uvs, normal: quad.normal(), surface, section }
    }
}

impl Canvas<'_> {
    fn draw(&mut self, frame: &Frame) {
        let buffers = self.scene.buffers();
        for draw in &frame.draws {
            let placement = &frame.placements[draw.placement as usize];
            for rect in draw.rects.clone().map(|at| buffers.rects.items()[at as usize]) {
                let (corners, surface, section) = (rect.corners(), rect.surface, rect.section);
                let uvs = corners.map(|corner| surface.cube_uv(rect.side(), corner));
                let normal = rect.side().offset().map(|unit| unit as f32);
                self.fill(&Face { corners, uvs, normal, surface, section }, placement, false);
            }
            for at in draw.opaque.clone().chain(draw.cutout.clone()) {
                self.fill(&Face::from(&buffers.quads.items()[at as usize]), placement, false);
            }
        }
        for sorted in &frame.translucent {
            let face = Face::from(&buffers.quads.items()[sorted.quad as usize]);
            self.fill(&face, &frame.placements[sorted.placement as usize], true);
        }
    }

    fn fill(&mut self, face: &Face, placement: &Placement, blends: bool) {
        let section = &self.scene.buffers().sections.items()[face.section as usize];
        let place =
            |point: [f32; 3]| placement.point(array::from_fn(|at| section.origin[at] + point[at]));
        let [width, height] = SIZE.map(|pixels| pixels as f32);
        let screen = face.corners.map(|corner| {
            let ([x, y, z], matrix) = (place(corner), self.camera.clip_from_relative);
            let [x, y, _, w] =
                array::from_fn(|at| dot(matrix.map(|column| column[at]), [x, y, z, 1.0]));
            [(1.0 + x / w) * width / 2.0, (1.0 - y / w) * height / 2.0, 1.0 / w]
        });
        let normal = Vec3::from(placement.direction(face.normal).map(f64::from)).normalize();
        let towards = |side: &Direction| dot(side.offset().map(|unit| unit as f32), face.normal);
        let side = Direction::ALL.into_iter().max_by(|a, b| towards(a).total_cmp(&towards(b)));
        let Surface { sprite, flags, tint } = face.surface;

        for triangle in [[0, 1, 2], [0, 2, 3]] {
            for (pixel, shares, depth) in rasterise(triangle.map(|at| screen[at]), !blends) {
                let mixed = |value: &dyn Fn(usize) -> f32| dot(triangle.map(value), shares);
                let uv = [0, 1].map(|axis| mixed(&|at| face.uvs[at][axis]).rem_euclid(1.0));
                let texel = self.scene.assets().atlas().texel(sprite, uv).unwrap_or_default();
                let alpha = f32::from(texel[3]) * f32::from(tint[3]) / 65_025.0;
                // An overlay has the very depth of the face under it, so ties must pass.
                if depth < self.pixels[pixel].1 || (!blends && alpha < 0.5) {
                    continue;
                }
                let point = [0, 1, 2].map(|axis| mixed(&|at| face.corners[at][axis]));
                let in_world = self.camera.position + Vec3::from(place(point).map(f64::from));
                let light = self.light.sample(in_world, normal);
                let level = light.sky.max(light.block).max(f32::from(flags & Surface::EMISSION));
                let mut brightness = 0.1 + 0.9 * level / 15.0;
                if flags & Surface::SHADED != 0 {
                    brightness *= directional_shade(normal.cast::<f32>().into());
                }
                if let Some(side) = side.filter(|_| flags & Surface::OCCLUDED != 0) {
                    brightness *= section.ambient_occlusion(point, side);
                }
                let (colour, nearest) = &mut self.pixels[pixel];
                let opacity = if blends { alpha } else { 1.0 };
                for (channel, value) in colour.iter_mut().enumerate() {
                    let own = f32::from(texel[channel]) * f32::from(tint[channel]) / 255.0;
                    *value += (own * brightness - *value) * opacity;
                }
                *nearest = if blends { *nearest } else { depth };
            }
        }
    }
}

/// Each covered pixel, with its corners' shares and its depth. It has no clipping, so a triangle
/// that reaches behind the camera is left out.
fn rasterise(corners: [[f32; 3]; 3], culls: bool) -> impl Iterator<Item = (usize, [f32; 3], f32)> {
    let areas = move |x: f32, y: f32| {
        [(1, 2), (2, 0), (0, 1)].map(|(from, to)| {
            (corners[from][1] - y) * (corners[to][0] - x)
                - (corners[from][0] - x) * (corners[to][1] - y)
        })
    };
    let area: f32 = areas(corners[0][0], corners[0][1])[0];
    let is_drawn = corners.iter().all(|it| it[2] > 0.0) && (area > 0.0 || (!culls && area < 0.0));
    let [xs, ys] = [0, 1].map(|axis| {
        let values = corners.map(|corner| corner[axis]).into_iter();
        let end = values.clone().fold(0.0, f32::max).ceil() as usize;
        values.fold(f32::MAX, f32::min) as usize..if is_drawn { end.min(SIZE[axis]) } else { 0 }
    });
    ys.flat_map(move |y| xs.clone().map(move |x| (x, y))).filter_map(move |(x, y)| {
        let areas = areas(x as f32 + 0.5, y as f32 + 0.5);
        let weights = [0, 1, 2].map(|at| areas[at] / area * corners[at][2]);
        let depth: f32 = weights.iter().sum();
        weights
            .iter()
            .all(|it| *it >= 0.0)
            .then(|| (y * SIZE[0] + x, weights.map(|it| it / depth), depth))
    })
}

fn dot<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}

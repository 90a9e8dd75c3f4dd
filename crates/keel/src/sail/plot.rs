//! Draws a voyage from above, with north up. A long one is cut into strips.

use anyhow::{Context, Result};
use keel_builds::BlockTable;
use keel_model::{Pose, Vec3};
use tiny_skia::{ColorU8, FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::{
    canyon::{Canyon, Column, Ground},
    ship::{Ship, position},
    silhouette::Silhouette,
    voyage::Log,
};

/// The picture's width, and the gap between strips, in pixels.
const WIDTH: u32 = 1280;
const GAP: u32 = 6;
/// Strips are added to keep the picture about this many times as wide as it is high.
const ASPECT: f64 = 1.5;
const MOST_PIXELS_PER_BLOCK: f64 = 8.0;

const TRACK: [u8; 3] = [10, 120, 200];
const CONTACT: [u8; 3] = [226, 24, 40];
const WHITE: [u8; 3] = [255; 3];

/// The part of the world that one strip shows.
#[derive(Clone, Copy)]
struct View {
    west: f64,
    north: f64,
    pixels_per_block: f64,
    pixels_high: u32,
}

/// The bytes of a PNG file.
pub(super) fn draw(log: &Log, ship: &Ship, canyon: &Canyon, table: &BlockTable) -> Result<Vec<u8>> {
    let poses = log.ticks.iter().map(|tick| &tick.start).chain([&log.end]);
    let track: Vec<_> = poses.map(position).collect();
    let views =
        views(&track, ship.plan.radius().max(canyon.course.fairway) + 0.8 * canyon.course.scale);
    let silhouette = Silhouette::new(ship, table, views[0].pixels_per_block as f32)?;
    let portraits = portraits(log, ship);

    let mut pixels = Vec::new();
    for view in views {
        let mut strip = Pixmap::new(WIDTH, view.pixels_high).context("the plot is empty")?;
        shade_relief(&mut strip, view, canyon);
        for pose in &portraits {
            silhouette.draw(&mut strip, view.strip_from_world(), pose);
        }
        draw_track(&mut strip, view, &track);
        for hit in log.ticks.iter().filter_map(|tick| tick.passage.hit) {
            draw_contact(&mut strip, view.pixel(hit.point));
        }
        if !pixels.is_empty() {
            pixels.extend(WHITE.repeat((WIDTH * GAP) as usize));
        }
        pixels.extend(strip.pixels().iter().flat_map(|it| [it.red(), it.green(), it.blue()]));
    }
    encode(&pixels)
}

/// Strips that show `track` and `margin` blocks around it, from west to east.
fn views(track: &[Vec3], margin: f64) -> Vec<View> {
    let min = track.iter().fold(track[0], |min, it| min.inf(it)).add_scalar(-margin);
    let size = track.iter().fold(track[0], |max, it| max.sup(it)).add_scalar(margin) - min;
    let strips = (size.x / size.z / ASPECT).sqrt().round().max(1.0);
    let pixels_per_block = (f64::from(WIDTH) * strips / size.x).min(MOST_PIXELS_PER_BLOCK);
    let blocks_wide = f64::from(WIDTH) / pixels_per_block;
    let west = min.x - (blocks_wide * strips - size.x) / 2.0;
    let view = |index| View {
        west: west + f64::from(index) * blocks_wide,
        north: min.z,
        pixels_per_block,
        pixels_high: (size.z * pixels_per_block).ceil() as u32,
    };
    (0..strips as u32).map(view).collect()
}

/// Poses at which the ship does not hide itself: at contacts first, then wherever there is room.
fn portraits(log: &Log, ship: &Ship) -> Vec<Pose> {
    let contacts = log.ticks.array_windows().filter(|[tick, _]| tick.passage.hit.is_some());
    let candidates = contacts
        .map(|[_, next]| &next.start)
        .chain([&log.end])
        .chain(log.ticks.iter().map(|tick| &tick.start));
    let room = 2.4 * ship.plan.radius() + 6.0;
    // In order of X, so that only the two neighbours can be too near.
    let mut chosen: Vec<Pose> = Vec::new();
    for pose in candidates {
        let at = position(pose);
        let index = chosen.partition_point(|it| position(it).x < at.x);
        let mut neighbours = chosen.iter().skip(index.saturating_sub(1)).take(2);
        if neighbours.all(|it| (position(it) - at).norm() > room) {
            chosen.insert(index, *pose);
        }
    }
    chosen
}

impl View {
    fn strip_from_world(self) -> Transform {
        let (x, y) = self.pixel(Vec3::zeros());
        let scale = self.pixels_per_block as f32;
        Transform::from_row(scale, 0.0, 0.0, scale, x, y)
    }

    fn pixel(self, point: Vec3) -> (f32, f32) {
        let scaled = |blocks| (blocks * self.pixels_per_block) as f32;
        (scaled(point.x - self.west), scaled(point.z - self.north))
    }

    fn block(self, edge: f64, pixel: u32) -> i32 {
        (edge + (f64::from(pixel) + 0.5) / self.pixels_per_block).floor() as i32
    }
}

/// Colours each pixel by its column, under a sun in the north-west.
fn shade_relief(strip: &mut Pixmap, view: View, canyon: &Canyon) {
    let course = canyon.course;
    // Shadows are short, so that they leave most of the floor in the light.
    let reach = (0.08 * course.scale) as i32 + 1;
    for across in 0..WIDTH {
        let x = view.block(view.west, across);
        let [here, beside, sunward] = [0, 1, reach].map(|back| canyon.slice(x - back));
        let floor = course.floor(x.into());
        for down in 0..view.pixels_high {
            let z = view.block(view.north, down);
            let column = here.column(z);
            let slope = column.height - beside.column(z - 1).height;
            let is_in_shadow =
                f64::from(sunward.column(z - reach).height - column.height) > 0.2 * course.depth;
            let light = match slope {
                _ if is_in_shadow => 0.68,
                ..-1 => 0.8,
                2.. => 1.14,
                _ => 1.0,
            };
            let tint = tint(&column, (f64::from(column.height) - floor) / course.depth);
            let [red, green, blue] = tint.map(|it| (f64::from(it) * light) as u8);
            strip.pixels_mut()[(down * WIDTH + across) as usize] =
                ColorU8::from_rgba(red, green, blue, 255).premultiply();
        }
    }
}

/// `rise` is the column's height as a share of the wall's.
fn tint(column: &Column, rise: f64) -> [u8; 3] {
    const BANDS: [[u8; 3]; 11] = [
        [150, 84, 58],
        [160, 90, 60],
        [170, 98, 64],
        [182, 108, 70],
        [190, 120, 80],
        [200, 134, 92],
        [208, 146, 104],
        [214, 156, 114],
        [219, 165, 123],
        [224, 174, 133],
        [229, 184, 144],
    ];
    match column.ground {
        Ground::Floor if column.cap.is_some() => [238, 222, 184],
        Ground::Floor => [243, 229, 194],
        Ground::Pillar => [108, 100, 104],
        Ground::Wall => BANDS[((rise * 7.5) as usize).min(BANDS.len() - 1)],
    }
}

fn draw_track(strip: &mut Pixmap, view: View, track: &[Vec3]) {
    let mut path = PathBuilder::new();
    let near = -(GAP as f32)..(WIDTH + GAP) as f32;
    let points = track.iter().map(|&point| view.pixel(point));
    for (x, y) in points.map(|(x, y)| (x.clamp(near.start, near.end), y)) {
        if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    if let Some(path) = path.finish() {
        let stroke = Stroke { width: 2.0, line_join: LineJoin::Round, ..Stroke::default() };
        strip.stroke_path(&path, &paint(TRACK), &stroke, Transform::identity(), None);
    }
}

fn draw_contact(strip: &mut Pixmap, (x, y): (f32, f32)) {
    for (radius, colour) in [(6.5, WHITE), (4.5, CONTACT)] {
        if let Some(disc) = PathBuilder::from_circle(x, y, radius) {
            strip.fill_path(&disc, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }
}

fn paint([red, green, blue]: [u8; 3]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn encode(pixels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH, pixels.len() as u32 / (3 * WIDTH));
    encoder.set_color(png::ColorType::Rgb);
    // Flat colours compress best as they are.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(file)
}

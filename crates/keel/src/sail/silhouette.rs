//! A ship's collision boxes, seen from above.

use anyhow::{Context, Result};
use keel_builds::BlockTable;
use keel_model::Pose;
use tiny_skia::{Color, FilterQuality, Paint, Pixmap, PixmapPaint, Rect, Transform};

use super::ship::{Ship, Solid};

/// The image has more pixels than the plot, so that it stays sharp when it is turned.
const OVERSAMPLING: f32 = 2.0;

pub(super) struct Silhouette {
    image: Pixmap,
    local_from_image: Transform,
}

impl Silhouette {
    pub fn new(ship: &Ship, table: &BlockTable, pixels_per_block: f32) -> Result<Self> {
        let (min, max) = (ship.plan.min.cast::<f32>(), ship.plan.max.cast::<f32>());
        let scale = pixels_per_block * OVERSAMPLING;
        let border = OVERSAMPLING / scale;
        let (corner, size) =
            (min.add_scalar(-2.0 * border), (max - min).add_scalar(4.0 * border) * scale);
        let mut image =
            Pixmap::new(size.x.ceil() as u32, size.z.ceil() as u32).context("no image")?;
        let image_from_local =
            Transform::from_scale(scale, scale).pre_translate(-corner.x, -corner.z);
        let mut fill = |solid: &Solid, grow: f32, colour| {
            let (min, max) = (solid.min.cast::<f32>(), solid.max.cast::<f32>());
            let mut paint = Paint { anti_alias: false, ..Paint::default() };
            paint.set_color(colour);
            if let Some(rect) =
                Rect::from_ltrb(min.x - grow, min.z - grow, max.x + grow, max.z + grow)
            {
                image.fill_rect(rect, &paint, image_from_local, None);
            }
        };

        let mut solids = Vec::from_iter(&ship.solids);
        solids.sort_by(|a, b| a.max.y.total_cmp(&b.max.y));
        for solid in &solids {
            fill(solid, border, Color::from_rgba8(30, 22, 18, 255));
        }
        for solid in &solids {
            let height = (solid.max.y - ship.plan.min.y) / ship.plan.height;
            fill(solid, 0.0, colour(table.block_name(solid.state).unwrap_or_default(), height));
        }
        let local_from_image = image_from_local.invert().context("the plot has no scale")?;
        Ok(Self { image, local_from_image })
    }

    /// Draws the ship at a level `pose`.
    pub fn draw(&self, canvas: &mut Pixmap, canvas_from_world: Transform, pose: &Pose) {
        let turn = pose.rotation().matrix().cast::<f32>();
        let origin = pose.world_from_local(Default::default()).cast::<f32>();
        let world_from_local =
            Transform::from_row(turn.m11, turn.m31, turn.m13, turn.m33, origin.x, origin.z);
        let transform =
            canvas_from_world.pre_concat(world_from_local).pre_concat(self.local_from_image);
        let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        canvas.draw_pixmap(0, 0, self.image.as_ref(), &paint, transform, None);
    }
}

/// A rough colour by material, lighter as `height` goes from 0 to 1.
fn colour(block: &str, height: f64) -> Color {
    const MATERIALS: [(&[&str], [u8; 3]); 6] = [
        (&[":red_wool"], [200, 44, 40]),
        (&["wool", "quartz", "snow", "white"], [255, 255, 250]),
        (&["leaves", "grass", "moss"], [104, 160, 76]),
        (&["dark_oak"], [104, 70, 40]),
        (&["spruce"], [150, 106, 62]),
        (&["oak", "birch", "jungle", "acacia", "chest", "barrel"], [214, 168, 104]),
    ];
    let material = MATERIALS.iter().find(|(words, _)| words.iter().any(|it| block.contains(it)));
    let base = material.map_or([176, 184, 196], |&(_, colour)| colour);
    let [red, green, blue] = base.map(|it| (f64::from(it) * (0.72 + 0.5 * height)) as u8);
    Color::from_rgba8(red, green, blue, 255)
}

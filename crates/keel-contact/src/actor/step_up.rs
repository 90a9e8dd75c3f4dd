//! Getting past a low wall by rising first.

use keel_model::Vec3;

use super::{
    EPSILON,
    cast::Caster,
    face_rank,
    glide::Horizontal,
    solids::{Slant, Solid},
    supports,
};
use crate::Halt;

/// A plane that the actor might walk on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ledge {
    /// How far it is along its normal. Vanilla keeps this as an `f32`.
    height: f32,
    normal: Vec3,
}

pub(super) struct StepUp {
    pub base: Vec3,
    /// The level part of the move.
    pub wish: Vec3,
    pub max_height: f32,
    /// How far the move without a step rose.
    pub plain_rise: f64,
    /// Whether the base is where this move has just landed.
    pub landed: bool,
}

impl StepUp {
    /// The move over the lowest ledge that gets further than `plain`.
    pub fn attempt(
        &self,
        plain: &Horizontal,
        caster: &mut Caster,
        ledges: &mut Vec<Ledge>,
    ) -> Result<Option<Horizontal>, Halt> {
        ledges.clear();
        caster.solids.each(caster.meter, |solid| self.list_ledges(&solid, ledges))?;
        caster.meter.test_boxes(ledges.len())?;
        let order = |ledge: &Ledge| (ledge.height, face_rank(ledge.normal));
        ledges.sort_unstable_by(|a, b| {
            order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        ledges.dedup();

        // Two boxes of one wall stop the actor at places that differ by rounding.
        let margin = if caster.solids.slant == Slant::Aligned { EPSILON } else { 10.0 * EPSILON };
        for &Ledge { height, normal } in &*ledges {
            let stop = caster.cast(self.base, normal, height.into())?;
            let raised = self.base + normal * stop.map_or(height.into(), |stop| stop.distance);
            let mut stepped = caster.horizontal(raised, self.wish, normal)?;
            if stepped.progress.norm_squared() <= plain.progress.norm_squared()
                || (stepped.progress - plain.progress).amax() < margin
            {
                continue;
            }
            if caster.solids.slant == Slant::Tilted {
                match caster.cast(stepped.end, -Vec3::y(), slope_drop(self.base, &stepped))? {
                    // A face that leans away leaves more room higher up, and is still no ledge.
                    Some(stop) if !supports(stop.normal) => continue,
                    Some(stop) => stepped.end.y -= stop.distance,
                    None => {}
                }
            }
            return Ok(Some(stepped));
        }
        Ok(None)
    }

    fn list_ledges(&self, solid: &Solid, ledges: &mut Vec<Ledge>) {
        let mut add = |height: f64, normal: Vec3| {
            let height = height as f32;
            let tried =
                height == self.plain_rise as f32 || self.landed && f64::from(height) < EPSILON;
            if (0.0..=self.max_height).contains(&height) && !tried {
                ledges.push(Ledge { height, normal });
            }
        };
        if solid.group.slant != Slant::Aligned {
            for (axis, &[lo, hi]) in solid.axes.iter().zip(solid.spans).take(6) {
                let (normal, top) =
                    if axis.normal.y > 0.0 { (axis.normal, hi) } else { (-axis.normal, -lo) };
                if supports(normal) {
                    add(top - normal.dot(&self.base), normal);
                }
            }
        } else if self.is_in_the_way(solid) {
            // Vanilla tries the top and the bottom of each cell's box, hidden or not.
            let top = solid.spans[1][1] - self.base.y;
            let up = solid.group.sighting.place.local_direction(Vec3::y()).iamax();
            let brick = solid.brick;
            let first_seam = (top - f64::from(self.max_height)).max(1.0) as i32;
            let last_seam = (brick.last[up] - brick.first[up]).min(top as i32 + 1);
            (first_seam..=last_seam).for_each(|seam| add(top - f64::from(seam), Vec3::y()));
            add(top, Vec3::y());
            add(top - (brick.max[up] - brick.min[up]), Vec3::y());
        }
    }

    /// Whether the solid overlaps the actor's box, stretched by the whole step.
    fn is_in_the_way(&self, solid: &Solid) -> bool {
        let below = if self.landed { 0.0 } else { -f64::from(1e-5_f32) };
        let from = self.base + self.wish.inf(&Vec3::zeros()) + Vec3::y() * below;
        let to = self.base + self.wish.sup(&Vec3::zeros()) + Vec3::y() * f64::from(self.max_height);
        (0..3).all(|axis| solid.spans[axis][0] < to[axis] && from[axis] < solid.spans[axis][1])
    }
}

/// How far under the end of a move from `base` a slope of 45° could be.
pub(super) fn slope_drop(base: Vec3, moved: &Horizontal) -> f64 {
    (moved.end.y - base.y).max(0.0) + moved.progress.norm()
}

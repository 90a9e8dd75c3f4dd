//! The vertical and the horizontal part of a move, each deflected by what it meets.

use keel_model::Vec3;

use super::{cast::Caster, solids::Slant, supports};
use crate::Halt;

/// A part of a move that meets more faces than this is in a corner, and ends there.
const MOST_FACES: usize = 8;
/// A speed into a face, or a squared sine between two, that is only rounding.
const NOISE: f64 = 1e-14;

pub(super) struct Vertical {
    pub end: Vec3,
    /// If it was stopped, the normal of what stopped it.
    pub stopped_by: Option<Vec3>,
}

#[derive(Clone, Copy)]
pub(super) struct Horizontal {
    pub end: Vec3,
    /// The level part of the way to `end`.
    pub progress: Vec3,
    /// The wish, less what the walls took from it.
    pub velocity: Vec3,
    pub met_wall: bool,
}

impl Caster<'_> {
    /// Falls or rises by `height`. A floor or ceiling stops that, and a steeper face deflects it.
    pub fn vertical(&mut self, from: Vec3, height: f64) -> Result<Vertical, Halt> {
        let wish = Vec3::new(0.0, height, 0.0);
        let against = -height.signum();
        // Steep faces that wedge the actor hold it as a level one would.
        let (mut holder, mut last_face) = (Vec3::y() * against, None::<Vec3>);
        let (end, velocity) = self.glide(from, wish, |normal, moved| {
            if supports(normal * against) {
                holder = normal;
                return None;
            }
            let along_face = wish - normal * normal.dot(&wish);
            match last_face.replace(normal) {
                Some(other) if !moved && along_face.dot(&other) < -NOISE => {
                    let crease = normal.cross(&other).try_normalize(NOISE)?;
                    (crease.y * crease.y > 0.5).then(|| crease * crease.dot(&wish))
                }
                _ => Some(along_face),
            }
        })?;
        Ok(Vertical { end, stopped_by: velocity.is_none().then_some(holder) })
    }

    /// Goes by the level vector `wish`, starting along a floor with the given normal.
    pub fn horizontal(&mut self, from: Vec3, wish: Vec3, floor: Vec3) -> Result<Horizontal, Halt> {
        if self.solids.slant != Slant::Aligned {
            return self.straight(from, wish, floor);
        }
        // Vanilla's order. Beside a slanted wall it would meet what the straight line passes.
        let (x, z) = (Vec3::new(wish.x, 0.0, 0.0), Vec3::new(0.0, 0.0, wish.z));
        let (longer, shorter) = if wish.x.abs() < wish.z.abs() { (z, x) } else { (x, z) };
        let first = self.straight(from, longer, floor)?;
        let second = self.straight(first.end, shorter, floor)?;
        Ok(Horizontal {
            end: second.end,
            progress: first.progress + second.progress,
            velocity: first.velocity + second.velocity,
            met_wall: first.met_wall || second.met_wall,
        })
    }

    /// Floors set the height and cost no speed. Every other face is a wall, which is never climbed.
    fn straight(&mut self, from: Vec3, wish: Vec3, mut floor: Vec3) -> Result<Horizontal, Halt> {
        let (mut wall, mut other_wall) = (None, None);
        let (end, velocity) = self.glide(from, along(floor, wish), |normal, moved| {
            if supports(normal) {
                floor = normal;
            } else {
                other_wall = wall.replace(normal);
            }
            if moved {
                other_wall = None;
            }
            // A wall's normal as seen from above, for a point that stays on the floor.
            let outwards = |wall: Vec3| level(wall - floor * (wall.y / floor.y));
            let mut velocity = wish;
            if let Some(out) = wall.map(outwards).filter(|out| out.norm_squared() > NOISE) {
                velocity -= out * (out.dot(&wish).min(0.0) / out.norm_squared());
            }
            let cornered = other_wall.is_some_and(|wall| outwards(wall).dot(&velocity) < -NOISE);
            (!cornered).then(|| along(floor, velocity))
        })?;
        Ok(Horizontal {
            end,
            progress: level(end - from),
            velocity: velocity.map_or(Vec3::zeros(), level),
            met_wall: wall.is_some(),
        })
    }

    /// Moves at `velocity` for one tick, and returns the end and the last velocity. At each face,
    /// `steer` gets the normal and whether there was progress, and gives a new velocity or stops.
    #[inline(always)]
    fn glide(
        &mut self,
        mut at: Vec3,
        mut velocity: Vec3,
        mut steer: impl FnMut(Vec3, bool) -> Option<Vec3>,
    ) -> Result<(Vec3, Option<Vec3>), Halt> {
        let mut time_left = 1.0;
        for _ in 0..MOST_FACES {
            let leg = velocity * time_left;
            let length = leg.norm();
            let direction = leg / length;
            let stop = if length > 0.0 { self.cast(at, direction, length)? } else { None };
            let Some(stop) = stop else { return Ok((at + leg, Some(velocity))) };
            at += direction * stop.distance;
            time_left *= (1.0 - stop.distance / length).max(0.0);
            let Some(steered) = steer(stop.normal, stop.distance > 0.0) else { break };
            velocity = steered;
        }
        Ok((at, None))
    }
}

#[inline]
pub(super) fn level(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

/// The level `velocity`, with the rise that keeps it parallel to a floor.
#[inline]
fn along(floor: Vec3, velocity: Vec3) -> Vec3 {
    Vec3::new(velocity.x, -floor.dot(&velocity) / floor.y, velocity.z)
}

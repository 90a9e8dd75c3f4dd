//! Projectiles, which follow a ray in each tick.

use keel_model::{Uuid, Vec3};
use keel_server::{Aim, Berth, Hold, Refusal};
use keel_voxel::{Key, ShapeKind};

use super::{Entity, Kind};
use crate::{Error, Sandbox};

const GRAVITY: f64 = 0.05;
const DRAG: f64 = 0.99;
/// An arrow stops so far short of what it hits, and feels so far ahead for whether that is gone.
const STANDOFF: f64 = 1e-6;
const FEELER: f64 = 1e-3;

impl Sandbox {
    pub(super) fn fly(&mut self, key: &Key, id: Uuid) -> Result<(), Error> {
        let Some((_, Entity { actor, kind, slowed, .. })) = self.game.entity(id) else {
            return Ok(());
        };
        let (feet, velocity, kind) = (actor.walker.feet, actor.walker.velocity, kind.clone());
        let velocity = slowed.map_or(velocity, |factors| velocity.component_mul(&factors));
        let is_stuck = kind == Kind::Arrow { stuck: true };
        if let Some(Berth { carrier, hold: Hold::Seated(pos, epoch), .. }) = actor.berth {
            let holds = |carrier: &keel_model::Carrier| {
                carrier.cell(pos).is_some_and(|it| it.epoch == epoch)
            };
            match self.server.carrier(carrier) {
                Ok(carrier) if holds(carrier) => return Ok(()),
                Err(Refusal::Paused(_)) => return Ok(()),
                _ => {}
            }
        }
        let (had_berth, reach) =
            (actor.berth.is_some(), if is_stuck { velocity * FEELER } else { velocity });
        // Where the way ahead is not loaded, it waits.
        let Ok(aim) =
            self.server.cast_ray(&self.game, key, feet, feet + reach, ShapeKind::Collision)
        else {
            return Ok(());
        };
        match aim {
            Some(_) if kind == Kind::Snowball => {
                self.game.take(id).map(drop).ok_or(Error::NoEntity(id))
            }
            Some(Aim { cell: None, .. }) if is_stuck && !had_berth => Ok(()),
            Some(aim) => self.stick(id, &aim, velocity.normalize()),
            None => self.game.edit_entity(id, |entity| {
                let walker = &mut entity.actor.walker;
                walker.feet += reach;
                walker.velocity = reach * DRAG - Vec3::y() * GRAVITY;
                entity.actor.berth = None;
                if is_stuck {
                    entity.kind = Kind::Arrow { stuck: false };
                }
            }),
        }
    }

    /// A stuck arrow keeps its direction as its velocity.
    fn stick(&mut self, id: Uuid, Aim { hit, cell }: &Aim, direction: Vec3) -> Result<(), Error> {
        let feet = hit.point - direction * STANDOFF;
        let berth = cell.map(|hit| {
            let local = self.server.carrier(hit.cell.carrier)?.pose().local_from_world(feet);
            let hold = Hold::Seated(hit.cell.pos, hit.cell.epoch);
            Ok::<_, Refusal>(Berth { carrier: hit.cell.carrier, local, hold })
        });
        let berth = berth.transpose()?;
        self.game.edit_entity(id, |entity| {
            (entity.actor.walker.feet, entity.actor.walker.velocity) = (feet, direction);
            (entity.actor.berth, entity.kind) = (berth, Kind::Arrow { stuck: true });
        })
    }
}

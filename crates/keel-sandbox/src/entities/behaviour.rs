//! What entities do in a tick, after the carriers have moved them.

use std::mem;

use keel_model::Vec3;
use keel_residency::ChunkStatus;
use keel_server::{
    Actor, ActorMove, Intent, Outcome, Refusal, World,
    contact::{Aabb, WalkInput},
};
use keel_store::Holder;
use keel_voxel::{Key, ShapeKind};

use super::{Entity, Kind, crowd::chunk_of};
use crate::{Dimension, Dropped, Error, Sandbox};

/// What has fallen this far below the world stays there.
pub(crate) const ABYSS: f64 = 64.0;
/// A wandering mob changes its mind so often.
const WHIM_TICKS: u64 = 40;
/// It looks so far ahead of its feet, and steps down no further than the other.
const LOOK_AHEAD: f64 = 0.7;
const SAFE_DROP: f64 = 0.6;
const ITEM_GRAVITY: f64 = 0.04;
const ITEM_DRAG: f64 = 0.98;

impl Dimension {
    /// An entity with a berth is the server's to hold.
    pub(super) fn runs(&self, entity: &Entity) -> bool {
        entity.actor.berth.is_some()
            || self.status(chunk_of(entity)) == ChunkStatus::Ticking
                && entity.feet().y > f64::from(self.heights().start) - ABYSS
    }
}

impl Sandbox {
    pub(crate) fn tick_entities(&mut self, key: &Key) -> Result<(), Error> {
        self.scatter_drops(key)?;
        let (mut moves, mut indices, mut flying) = (Vec::new(), Vec::new(), Vec::new());
        let mut starts = Vec::new();
        for index in 0..self.game.dimension(key)?.crowd.all().len() {
            let dimension = self.game.dimension(key)?;
            let entity = &dimension.crowd.all()[index];
            if !dimension.runs(entity) || matches!(entity.kind, Kind::Cart { .. }) {
                continue;
            }
            let (mut actor, mut controls) = (entity.actor, entity.controls);
            starts.push((actor.id, entity.feet()));
            if entity.is_led || entity.riding.is_some() {
                continue;
            }
            if let Some(factors) = entity.slowed {
                actor.walker.velocity.component_mul_assign(&factors);
                actor.walker.gait.speed *= factors.x as f32;
            }
            controls.yaw_degrees = actor.yaw_degrees;
            let intent = match entity.kind {
                Kind::Mob { wanders: true } => Intent::Walk(self.wander(key, &actor, controls)),
                Kind::Player | Kind::Mob { .. } => Intent::Walk(controls),
                Kind::Item(_) | Kind::Cart { .. } => Intent::Coast,
                Kind::Arrow { .. } | Kind::Snowball => {
                    flying.push(actor.id);
                    continue;
                }
            };
            moves.push(ActorMove::new(actor, intent));
            indices.push(index);
        }
        if !moves.is_empty() {
            self.server.move_actors(&mut self.game, key, &mut moves)?;
        }
        let crowd = &mut self.game.dimension_mut(key)?.crowd;
        for (one, index) in moves.into_iter().zip(indices) {
            let after = crowd.all()[index].after(one);
            if let Some((actor, controls, fall_distance)) = after {
                crowd.edit(index, |it| {
                    (it.actor, it.controls, it.fall_distance) = (actor, controls, fall_distance)
                });
            }
        }
        flying.into_iter().try_for_each(|id| self.fly(key, id))?;
        starts.into_iter().try_for_each(|(id, start)| self.feel_blocks(key, id, start))
    }

    /// Drops are made inside transactions, where they lie in their chunk. Here they become entities.
    fn scatter_drops(&mut self, key: &Key) -> Result<(), Error> {
        let dimension = self.game.dimension_mut(key)?;
        for pos in mem::take(&mut dimension.with_drops) {
            let Some(chunk) = self.game.dimension_mut(key)?.chunk_mut(pos) else { continue };
            for Dropped { at, stack } in mem::take(&mut chunk.drops).iter().cloned() {
                let id = keel_server::Host::new_uuid(&mut self.game);
                let home = self.game.home_for(key, pos);
                self.game.add(key, Entity::new(id, Kind::Item(stack), at, home))?;
            }
            let ends =
                [Holder::Chunk { dimension: key.clone(), pos }, self.game.home_for(key, pos)];
            ends.into_iter().for_each(|holder| self.server.store_mut().link(holder));
        }
        Ok(())
    }

    fn wander(&mut self, key: &Key, actor: &Actor, mut controls: WalkInput) -> WalkInput {
        let (high, low) = actor.id.as_u64_pair();
        let own = fastrand::Rng::with_seed(high ^ low).u64(..);
        let mut rng = fastrand::Rng::with_seed(own ^ self.ticks());
        if own.wrapping_add(self.ticks()).is_multiple_of(WHIM_TICKS) {
            (controls.forward, controls.yaw_degrees) =
                (i8::from(rng.u32(..4) > 0), rng.f32() * 360.0);
        }
        if controls.forward != 0 && self.is_safe_ahead(key, actor, controls.yaw_degrees) != Ok(true)
        {
            controls.forward = 0;
        }
        controls
    }

    fn is_safe_ahead(
        &mut self,
        key: &Key,
        actor: &Actor,
        yaw_degrees: f32,
    ) -> Result<bool, Refusal> {
        let (sin, cos) = libm::sincos(f64::from(yaw_degrees).to_radians());
        let ahead = actor.walker.feet + Vec3::new(-sin, 0.0, cos) * LOOK_AHEAD;
        let [above, below] = [1.0, -SAFE_DROP].map(|height| ahead + Vec3::y() * height);
        if self.server.cast_ray(&self.game, key, above, below, ShapeKind::Collision)?.is_none() {
            return Ok(false);
        }
        if actor.berth.is_some() {
            return Ok(true);
        }
        let space = Aabb::standing(ahead + Vec3::y() * SAFE_DROP, 0.6, 1.2)?;
        Ok(self.server.carrier_in_the_way(&self.game, key, space, 10)?.is_none())
    }
}

impl Entity {
    /// Its actor, controls and fall distance after a move, unless they are as before.
    fn after(
        &self,
        ActorMove { mut actor, intent, outcome }: ActorMove,
    ) -> Option<(Actor, WalkInput, f64)> {
        let (mut controls, mut fall_distance) = (self.controls, self.fall_distance);
        actor.walker.gait = self.actor.walker.gait;
        if let Outcome::Moved(moved) = outcome {
            if self.slowed.is_some() {
                // Nothing of the last move carries over, but gravity.
                actor.walker.velocity =
                    Vec3::y() * if intent == Intent::Coast { 0.0 } else { -0.0784 };
            }
            let fell = (-moved.displacement.y).max(0.0);
            fall_distance = if moved.on_ground { 0.0 } else { fall_distance + fell };
            match intent {
                Intent::Walk(input) => controls = input,
                Intent::Coast => {
                    let grip = if moved.on_ground { actor.friction.into() } else { 1.0 };
                    let velocity = &mut actor.walker.velocity;
                    velocity.y -= ITEM_GRAVITY;
                    velocity.component_mul_assign(&(Vec3::new(grip, 1.0, grip) * ITEM_DRAG));
                    velocity.apply(|it| *it = if it.abs() < 1e-4 { 0.0 } else { *it });
                }
            }
        }
        let after = (actor, controls, fall_distance);
        (after != (self.actor, self.controls, self.fall_distance)).then_some(after)
    }
}

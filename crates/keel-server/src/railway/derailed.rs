//! Carts off the track fall and slide among the terrain and the carriers, until a rail catches them.

use keel_contact::{Aabb, Collider, MovingBox, Scene, Stepping};
use keel_model::{Uuid, Vec3};
use keel_rails::Rules;
use keel_residency::ChunkStatus;
use keel_voxel::{Key, ShapeKind};

use crate::{Bounds, Cart, Host, Refusal, Server, host::world};

/// A cart that has fallen this far below the world stays there.
const ABYSS: f64 = 64.0;

impl Server {
    pub(super) fn move_derailed_carts(&mut self, host: &dyn Host) {
        let mut due = Vec::new();
        for (dimension, railway) in &self.railways.0 {
            let is_ticking = |chunk| host.status(dimension, chunk) == ChunkStatus::Ticking;
            let carts = railway.rails.derailed_carts().filter(|&(chunk, _)| is_ticking(chunk));
            due.extend(carts.map(|(_, cart)| (dimension.clone(), cart)));
        }
        // One whose way is not loaded waits, with its velocity.
        due.into_iter().for_each(|(dimension, cart)| _ = self.tumble(host, &dimension, cart));
    }

    fn tumble(&mut self, host: &dyn Host, dimension: &Key, cart: Uuid) -> Result<(), Refusal> {
        let (state, rules) = (self.cart(cart)?.state, self.config.rails);
        let (feet, floor) = (state.place.position, world(host, dimension)?.heights().start);
        if state.dormant || feet.y < f64::from(floor) - ABYSS {
            return Ok(());
        }
        let body = Aabb::standing(feet, Cart::WIDTH.into(), Cart::HEIGHT.into())?;
        let reach = Bounds::from(body).grown(state.speed * Self::TICK.as_secs_f64() + 2.0);
        let within = Aabb::new(reach.min, reach.max)?;
        let (moved, velocity) =
            self.query(host, dimension, within, ShapeKind::Collision, |collider, scene| {
                fall(&rules, body, state.velocity, collider, scene)
            })??;
        let rails = &mut self.railways.of_mut(cart)?.rails;
        rails.move_derailed(cart, feet + moved, velocity)?;
        Ok(rails.rejoin(cart).map(drop)?)
    }
}

/// One tick's displacement, and the velocity after it.
fn fall(
    rules: &Rules,
    body: Aabb,
    velocity: Vec3,
    collider: &mut Collider,
    scene: &Scene,
) -> Result<(Vec3, Vec3), Refusal> {
    let mut attempt = |velocity, on_ground| {
        let (wish, after) = rules.fall(velocity, on_ground, Server::TICK.as_secs_f64());
        let stepping = Stepping { height: 0.0, on_ground };
        Ok::<_, Refusal>((collider.move_box(&MovingBox::new(body, wish)?, stepping, scene)?, after))
    };
    // Only a cart that has been stopped, or has left level track, has no vertical speed.
    let (mut moved, mut after) = attempt(velocity, velocity.y == 0.0)?;
    if velocity.y == 0.0 && !moved.on_ground {
        (moved, after) = attempt(velocity, false)?;
    }
    (0..3).filter(|&axis| moved.stopped[axis]).for_each(|axis| after[axis] = 0.0);
    let is_resting = moved.on_ground && after.norm() < rules.rest_speed;
    Ok((moved.displacement, if is_resting { Vec3::zeros() } else { after }))
}

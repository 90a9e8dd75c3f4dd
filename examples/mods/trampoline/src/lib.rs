//! String that is held on two opposite sides is a trampoline, ashore or aboard.
//!
//! It shows a custom inside shape: the shape says what counts as being in the block, and
//! `entity_inside` says what follows.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("trampoline", register);

const SHEET: Aabb = Aabb::new([0.0, 0.0, 0.0], [1.0, 0.125, 1.0]);
/// In blocks a tick.
const BOUNCE: f64 = 0.9;
const MOST_PUSH: f64 = 4.0;

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.inside("minecraft:tripwire", Trampoline);
    Ok(())
}

struct Trampoline;

impl InsidePart for Trampoline {
    fn support(&self) -> InsideSupport {
        InsideSupport { shape: Some(ShapeCapability::boxes(1)), listens: true }
    }

    fn get_entity_inside_collision_shape(
        &mut self,
        view: &InsideView,
        query: ShapeQuery,
    ) -> InsideShape {
        // A block that is not loaded is an error, and holds nothing.
        let holds = |x, z| matches!(view.block(query.position.moved(x, 0, z)), Ok(Some(_)));
        let is_taut = holds(-1, 0) && holds(1, 0) || holds(0, -1) && holds(0, 1);
        // Only the string under its feet counts, so that a wide sheet throws no harder.
        let feet = query.end.block();
        let is_over = (feet.x, feet.z) == (query.position.x, query.position.z);
        let is_falling = query.end.y < query.start.y;
        if is_taut && is_over && is_falling {
            InsideShape::Boxes(vec![SHEET])
        } else {
            InsideShape::Empty
        }
    }

    fn entity_inside(&mut self, host: &mut ServerHost, contact: InsideContact) -> Result<()> {
        let falling = -contact.entity.read(host)?.velocity.y;
        contact.entity.push(host, Vec3::UP * (falling + BOUNCE).clamp(0.0, MOST_PUSH))
    }
}

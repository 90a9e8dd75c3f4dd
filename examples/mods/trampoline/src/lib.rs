//! String that is held on two opposite sides is a trampoline, ashore or aboard.
//!
//! It shows a custom inside shape: the shape says what counts as being in the block, and
//! `entity_inside` says what follows.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("trampoline", register);

const SHEET: Aabb = Aabb::new([0.0, 0.0, 0.0], [1.0, 0.125, 1.0]);
const BOUNCE: Vec3 = Vec3::new(0.0, 0.9, 0.0);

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
        let is_rising = query.end.y > query.start.y;
        if is_taut && !is_rising { InsideShape::Boxes(vec![SHEET]) } else { InsideShape::Empty }
    }

    fn entity_inside(&mut self, host: &mut ServerHost, contact: InsideContact) -> Result<()> {
        contact.entity.push(host, BOUNCE)
    }
}

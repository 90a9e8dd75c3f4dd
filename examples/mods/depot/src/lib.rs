//! A freight wagon, a tee that sends wagons down a siding, and a rail that unloads them.
//!
//! Lay `depot:sorter_rail` as a tee. Every cart that is not a `depot:wagon` goes the usual way,
//! and a wagon takes the other. `depot:unloader_rail` empties a cart into a container under the
//! rail, and stops one that is slower than 7 blocks a second. Put it at the siding's end, against a
//! block: with power, it then sends the cart back.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("depot", register);

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.cart_type("wagon", CartType { mass: 3.0, slots: 54, ..CartType::BOGIE });
    registrar.rail("sorter_rail", Sorter);
    registrar.rail("unloader_rail", Unloader);
    Ok(())
}

struct Sorter;

impl RailPart for Sorter {
    fn next_direction(&mut self, approach: &Approach) -> Option<Direction> {
        let is_siding = |exit: &Direction| ![approach.entry, approach.usual_exit].contains(exit);
        approach
            .exits
            .iter()
            .copied()
            .find(is_siding)
            .filter(|_| approach.cart_kind == "depot:wagon")
    }
}

struct Unloader;

impl RailPart for Unloader {
    fn behaviour(&self) -> RailBehaviour {
        let drive = |acceleration| Drive { acceleration, below_speed: 8.0 };
        RailBehaviour { on: drive(16.0), off: drive(-24.0), bends: false }
    }

    fn entered(&mut self, host: &mut ServerHost, passage: Passage, _: bool) -> Result<()> {
        let below = passage.level.block(host, passage.position.moved(0, -1, 0))?;
        // If the chunk was not loaded, the cart may have gone by long ago.
        let is_here = passage.cart.read(host).is_ok_and(|it| it.rail == Some(passage.position));
        if let Some(container) = below.and_then(|block| block.handle).filter(|_| is_here) {
            passage.cart.items().move_to(host, container.items(), u32::MAX)?;
        }
        Ok(())
    }
}

//! A cart shuttles between two walls, over a detector in a chunk that is not loaded. The world is
//! saved and loaded, and then the chunk hears what it missed.

use std::time::Duration;

use keel_model::Uuid;
use keel_rails::{CartType, Catalog, NoHook, RailKind, Rails, Rules, Side};
use keel_voxel::{BlockPos, Key};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (minecart, cart) = (Key::new("game:minecart")?, Uuid::from_u128(1));
    let mut catalog = Catalog::default();
    catalog.add_cart_type(minecart.clone(), CartType::PLAIN)?;
    let mut rails = Rails::new(Rules::DEFAULT, catalog.clone())?;

    let at = |x| BlockPos::new(x, 64, 0);
    for x in 0..40 {
        let kind = match x {
            ..3 | 37.. => RailKind::Powered,
            20 => RailKind::Detector,
            _ => RailKind::Standard,
        };
        rails.place_rail(at(x), kind.clone(), Side::East, |pos| pos == at(-1) || pos == at(40))?;
        rails.set_power(at(x), kind == RailKind::Powered)?;
    }
    rails.add_cart(cart, &minecart, at(0), Side::East)?;

    rails.advance(Duration::from_secs(20), &mut NoHook);
    rails.take_events(|chunk| chunk != at(20).chunk());

    let mut rails = Rails::load(Rules::DEFAULT, catalog, rails.records())?.rails;
    for event in rails.take_kept(at(20).chunk()) {
        println!("{:6.3} s  {:?}", event.time.as_secs_f64(), event.kind);
    }
    let state = rails.cart(cart).ok_or("the cart is gone")?;
    println!(
        "The cart is at x = {:.2}, going {:.2} blocks/s.",
        state.place.position.x, state.speed
    );
    Ok(())
}

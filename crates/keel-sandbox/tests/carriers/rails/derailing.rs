//! Carts off the track.

use super::*;

/// A cart that is about to leave the end of a line at X = 6.
fn runaway(yard: &mut Yard) -> Uuid {
    yard.line(0..=5);
    let cart = yard.launch(4, "minecart", 8.0);
    while yard.motion(cart).rail.is_some() {
        yard.run(1);
    }
    cart
}

#[test]
fn in_the_air_a_cart_falls_freely() {
    let mut yard = attended();
    let cart = runaway(&mut yard);
    yard.run(3);
    let before = yard.motion(cart);
    yard.run(20);
    let fall = vec(0.0, -9.81, 0.0);
    assert_near(yard.motion(cart).velocity, before.velocity + fall, 1e-9);
    assert_near(yard.spot(cart), before.place.position + before.velocity + fall / 2.0, 1e-9);
}

#[test]
fn on_the_ground_a_cart_slides_to_rest_and_then_costs_no_commits() {
    let mut yard = attended();
    yard.fill([6, Y - 1, 0], [20, Y - 1, 0], "stone");
    let cart = runaway(&mut yard);
    let before = yard.motion(cart);
    yard.run(20);
    let kept = (-1.2_f64).exp();
    assert_near(yard.motion(cart).velocity, before.velocity * kept, 1e-9);
    assert_near(
        yard.spot(cart),
        before.place.position + before.velocity * (1.0 - kept) / 1.2,
        1e-6,
    );

    yard.run(300);
    let commits = yard.server.store().sequence();
    yard.run(300);
    assert_eq!((yard.motion(cart).speed, yard.server.store().sequence()), (0.0, commits));
}

#[test]
fn a_cart_crosses_a_gap_and_rejoins_lower_track() {
    let mut yard = attended();
    yard.fill([7, Y - 3, 0], [40, Y - 3, 0], "stone");
    yard.fill([7, Y - 2, 0], [40, Y - 2, 0], "rail[shape=east_west]");
    let cart = runaway(&mut yard);
    yard.run(20);
    let CartState { rail, speed, .. } = yard.motion(cart);
    assert!(rail.is_some_and(|pos| pos.y == Y - 2) && speed > 6.5, "{rail:?} at {speed}");
}

#[test]
fn a_derailed_cart_waits_for_its_terrain_and_then_goes_as_if_it_had_not() {
    let paths = [true, false].map(|waits| {
        let mut yard = Yard::new();
        yard.fill([6, Y - 1, 0], [20, Y - 1, 0], "stone");
        if !waits {
            yard.attend(chunks([-1, -1], [2, 1]));
        }
        let cart = runaway(&mut yard);
        if waits {
            let waiting = yard.motion(cart);
            yard.run(50);
            yard.restart();
            yard.run(50);
            assert_eq!((yard.motion(cart), yard.world().loaded_chunks()), (waiting, vec![]));
            yard.attend(chunks([-1, -1], [2, 1]));
        }
        yard.run(200);
        yard.motion(cart)
    });
    assert!(paths[0] == paths[1] && paths[0].place.position.x > 12.0);
}

#[test]
fn a_cart_whose_track_is_assembled_rests_on_the_deck_and_rejoins_when_that_lands() {
    let mut yard = attended();
    yard.line(0..=4);
    let cart = yard.launch(2, "chest_minecart", 0.0);
    yard.give(&hold(cart), stack("apple", 5));
    let id = yard.lift([0, Y - 1, 0], [4, Y, 0]);
    yard.run(20);
    assert_eq!(yard.motion(cart).rail, None);
    assert_near(yard.spot(cart), vec(2.5, Y.into(), 0.5), 1e-6);
    yard.land(id).unwrap();
    yard.run(1);
    assert_eq!((yard.motion(cart).rail, yard.items()), (Some([2, Y, 0].into()), 5));
}

//! Items in carts, and carts as items.

use std::{assert_matches, time::Duration};

use keel_sandbox::Kind;

use super::*;

fn block(yard: &Yard, pos: [i32; 3]) -> Endpoint {
    Endpoint::Block(yard.game.block_id(&overworld(), pos.into()).unwrap(), Reach::All)
}

#[test]
fn a_player_places_a_cart_from_an_item_and_gets_it_back_with_its_cargo() {
    let (mut yard, chest) = (attended(), cart_key("chest_minecart"));
    yard.line(0..=20);
    yard.stand_by(0);
    let rail = BlockPos::new(1, Y, 0);
    assert_eq!(yard.place_cart(PLAYER, rail, &chest), Err(Error::NoItem));
    yard.give(&pocket(), stack("chest_minecart", 2));
    yard.give(&pocket(), stack("apple", 70));
    assert_eq!(yard.place_cart(PLAYER, [9, Y, 0].into(), &chest), Err(Refusal::OutOfReach.into()));
    let cart = yard.place_cart(PLAYER, rail, &chest).unwrap();
    assert_eq!(
        yard.place_cart(PLAYER, rail, &chest),
        Err(Refusal::Rails(RailError::NoRoom).into())
    );
    assert_eq!(yard.count(&pocket()), 71);

    yard.use_cart(PLAYER, cart).unwrap();
    assert_eq!(yard.put_in_menu(PLAYER, Reach::All, &stack("apple", 70)), Ok(70));
    assert_eq!(yard.take_from_menu(PLAYER, 1, 64), Ok(6));
    assert_eq!((yard.menu(PLAYER).unwrap().slots.len(), yard.count(&hold(cart))), (27, 64));
    assert_eq!(yard.items(), 71);

    yard.break_cart(PLAYER, cart).unwrap();
    assert_matches!(yard.menu(PLAYER), Err(Error::Refused(Refusal::Rails(RailError::NoCart(_)))));
    yard.run(10);
    yard.game.teleport(PLAYER, &overworld(), vec(1.5, Y.into(), 0.5)).unwrap();
    assert_eq!((yard.pick_up(PLAYER), yard.count(&pocket())), (Ok(65), 72));
}

#[test]
fn a_cart_is_not_opened_or_broken_through_a_wall_or_in_anothers_claim() {
    let mut yard = attended();
    yard.line(0..=5);
    yard.stand_by(0);
    let cart = yard.launch(0, "chest_minecart", 0.0);
    yard.fill([0, Y, 1], [0, Y + 1, 1], "stone");
    assert_matches!(yard.open_cart(PLAYER, cart), Err(Error::Refused(Refusal::Obstructed(..))));
    yard.stand_by(3);
    yard.fill([0, Y, 1], [0, Y + 1, 1], "air");
    yard.world().protect([0, Y, 0].into(), [5, Y, 0].into(), None);
    assert_eq!(yard.open_cart(PLAYER, cart), Err(Refusal::Forbidden(Action::Use).into()));
    assert_eq!(yard.break_cart(PLAYER, cart), Err(Refusal::Forbidden(Action::Destroy).into()));
    assert_eq!(yard.shove_cart(PLAYER, cart), Err(Refusal::Forbidden(Action::Steer).into()));
}

#[test]
fn a_cart_is_not_broken_where_its_items_would_be_lost() {
    let mut yard = Yard::new();
    yard.line(0..=5);
    let [cart, small] =
        [(0, "chest_minecart"), (3, "hopper_minecart")].map(|(x, it)| yard.launch(x, it, 0.0));
    yard.give(&hold(cart), stack("apple", 5 * 64));
    yard.unload();
    let mut attempt = |spoils: Spoils| yard.ask(|it, host| it.break_cart(host, GAME, cart, spoils));
    assert_matches!(attempt(Spoils::Drop), Err(Refusal::Paused(_)));
    assert_eq!(attempt(Spoils::Store(&[hold(small)])), Err(Refusal::NoRoom));
    assert_eq!(attempt(Spoils::Store(&[hold(cart)])), Err(Refusal::NoRoom));
    assert_eq!([cart, small].map(|it| yard.count(&hold(it))), [5 * 64, 0]);
}

#[test]
fn a_hopper_cart_empties_a_chest_and_the_ground_and_is_emptied_by_a_hopper() {
    let mut yard = attended();
    yard.line(0..=20);
    yard.stock([0, Y + 1, 0], "chest", [stack("apple", 3)]);
    yard.set([10, Y - 1, 0], "hopper");
    yard.set([10, Y - 2, 0], "barrel");
    yard.set([11, Y, 0], "stone");
    let coal = Kind::Item(stack("coal", 2));
    yard.game.spawn(&overworld(), coal, vec(5.5, Y.into(), 0.5), Vec3::zeros()).unwrap();
    let cart = yard.launch(0, "hopper_minecart", 0.0);
    yard.run(5);
    assert_eq!(yard.count(&hold(cart)), 3);
    yard.order(cart, CartOrder::Speed(6.0));
    yard.run(30);
    assert_eq!((yard.count(&hold(cart)), yard.census().unwrap().dropped), (5, 0));
    let barrel = block(&yard, [10, Y - 2, 0]);
    yard.run(20);
    assert!((1..5).contains(&yard.count(&hold(cart))), "a hopper takes one at a time");
    yard.run(100);
    assert_eq!((yard.count(&barrel), yard.items()), (5, 5));
}

#[test]
fn a_hopper_fills_a_chest_cart_that_it_points_at() {
    let mut yard = attended();
    yard.line(0..=0);
    yard.stock([0, Y, 1], "hopper[facing=north]", [stack("apple", 2)]);
    yard.stock([0, Y, -1], "hopper[facing=north]", [stack("coal", 2)]);
    yard.stock([0, Y + 1, 0], "chest", [stack("stick", 2)]);
    let cart = yard.launch(0, "chest_minecart", 0.0);
    yard.run(30);
    assert!(yard.server.cart_items(cart).unwrap().into_iter().flatten().eq([stack("apple", 2)]));
}

#[test]
fn a_hopper_cart_takes_nothing_while_the_activator_under_it_has_power() {
    let mut yard = attended();
    yard.line(0..=0);
    yard.set([0, Y, 1], "redstone_block");
    yard.special(0, "activator_rail");
    yard.stock([0, Y + 1, 0], "chest", [stack("apple", 3)]);
    let cart = yard.launch(0, "hopper_minecart", 0.0);
    yard.run(10);
    assert_eq!(yard.count(&hold(cart)), 0);
    yard.set([0, Y, 1], "air");
    yard.run(10);
    assert_eq!(yard.count(&hold(cart)), 3);
}

#[test]
fn a_full_hopper_cart_under_a_chest_makes_no_commits() {
    let mut yard = attended();
    yard.line(0..=0);
    yard.stock([0, Y + 1, 0], "chest", [stack("apple", 3)]);
    let cart = yard.launch(0, "hopper_minecart", 0.0);
    yard.give(&hold(cart), stack("coal", 5 * 64));
    yard.save().unwrap();
    let commits = yard.server.store().sequence();
    yard.run(300);
    assert_eq!(yard.server.store().sequence(), commits);
}

#[test]
fn a_furnace_cart_burns_a_players_coal_and_drives_itself() {
    let mut yard = attended();
    yard.line(0..=30);
    yard.stand_by(0);
    let cart = yard.launch(0, "furnace_minecart", 0.0);
    assert_eq!(yard.use_cart(PLAYER, cart), Err(Error::NoItem));
    yard.give(&pocket(), stack("coal", 2));
    yard.use_cart(PLAYER, cart).unwrap();
    yard.run(100);
    let CartState { speed, fuel, .. } = yard.motion(cart);
    assert!((speed - 3.0).abs() < 1e-6);
    assert_eq!((fuel, yard.count(&pocket())), (Duration::from_secs(175), 1));
}

#[test]
fn a_hopper_outside_a_claim_does_not_drain_a_cart_inside_it() {
    let mut yard = attended();
    yard.line(0..=5);
    yard.set([2, Y - 1, 0], "hopper");
    let cart = yard.launch(2, "chest_minecart", 0.0);
    yard.give(&hold(cart), stack("apple", 64));
    yard.world().protect([0, Y, 0].into(), [5, Y, 0].into(), None);
    yard.run(20);
    assert_eq!(yard.count(&hold(cart)), 64);
    yard.world().unprotect_all();
    yard.run(20);
    assert!(yard.count(&hold(cart)) < 64);
}

#[test]
fn a_plain_rail_reports_carts_while_it_is_watched() {
    let mut yard = attended();
    yard.line(0..=20);
    let pos = BlockPos::new(5, Y, 0);
    yard.ask(|server, host| server.watch_rail(host, &overworld(), pos, true)).unwrap();
    yard.launch(0, "minecart", 6.0);
    let kinds = Vec::from_iter(yard.events(30).into_iter().map(|event| event.kind));
    let entered = EventKind::Entered { pos, rail: RailKind::Standard, powered: false };
    assert_eq!(kinds, [entered, EventKind::Left { pos }]);
}

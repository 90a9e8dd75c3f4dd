//! What a player can do with track and carts, and what it cannot.

use keel_sandbox::net::{
    CartDeed::*,
    wire::{Call, Update},
};
use keel_server::{CartOrder, rails::Spacing};

use crate::{harbour::*, raw::Raw, track::key};

const DEEDS: [CartDeed; 5] = [Use, Open, Push, Uncouple, Break];

fn yard(trust: Trust) -> (Harbour, ClientId) {
    let mut harbour = Harbour::with(1, HubOptions { free_items: true, ..HubOptions::default() });
    harbour.line(40);
    let id = harbour.join("Ada", trust, vec(2.5, 60.0, 2.5), lag(2, 1));
    (harbour, id)
}

fn held(harbour: &mut Harbour, id: ClientId) -> Vec<Stack> {
    harbour.run(10);
    harbour.client(id).inventory().iter().flatten().cloned().collect()
}

#[test]
fn a_lone_rail_and_a_new_cart_face_as_the_player_does() {
    let (mut harbour, id) = yard(Trust::Guest);
    harbour.ask(id, Request::Give(key("rail"), 2)).unwrap();
    for (yaw, x, shape) in [(10.0, 1, "north_south"), (80.0, 4, "east_west")] {
        harbour.face(id, yaw);
        let ground = harbour.aim(id, None, vec(f64::from(x) + 0.5, 60.0, 4.5));
        harbour.ask(id, Request::Place(ground, "rail[shape=south_east]".into())).unwrap();
        let state = harbour.world().state(&format!("rail[shape={shape}]")).unwrap();
        let block = harbour.world().block(&overworld(), [x, 60, 4].into()).unwrap();
        assert_eq!(block.unwrap().state, state);
    }

    let [rail, ground] = [0.5, 1.5].map(|z| harbour.aim(id, None, vec(2.5, 60.0, z - 0.2)));
    let place = |spot| Request::PlaceCart(spot, key("minecart"));
    assert_refused(harbour.ask(id, place(rail)), "no such item");
    harbour.ask(id, Request::Give(key("minecart"), 2)).unwrap();
    assert_refused(harbour.ask(id, place(ground)), "no rail");
    let Ok(Reply::Cart(cart)) = harbour.ask(id, place(rail)) else { panic!("it is refused") };
    assert!(harbour.ask(id, place(rail)).is_err(), "there is one there");
    assert_eq!(held(&mut harbour, id), [stack("minecart", 1)]);
    assert_eq!(harbour.client(id).carts()[&cart].yaw_degrees, 90.0);
}

#[test]
fn a_player_uncouples_the_nearer_link_and_pushes_stokes_and_breaks_carts() {
    let (mut harbour, id) = yard(Trust::Guest);
    let [last, middle, first] = [2, 4, 6].map(|x| harbour.add_cart(x, "furnace_minecart"));
    harbour.order(last, CartOrder::Couple(middle, Spacing::Present));
    harbour.order(middle, CartOrder::Couple(first, Spacing::Present));
    harbour.act(id, middle, Uncouple).unwrap();
    assert_eq!(harbour.world().server.rails(&overworld()).unwrap().train(first).len(), 2);
    assert_refused(harbour.act(id, last, Uncouple), "not coupled");

    harbour.face(id, 270.0);
    harbour.act(id, middle, Push).unwrap();
    assert!(harbour.cart(first).state.speed > 1.0 && harbour.cart(last).state.speed == 0.0);

    assert_refused(harbour.act(id, last, Use), "no such item");
    harbour.ask(id, Request::Give(key("coal"), 2)).unwrap();
    harbour.act(id, last, Use).unwrap();
    assert_eq!(held(&mut harbour, id), [stack("coal", 1)]);
    assert!(harbour.client(id).carts()[&last].is_burning);

    harbour.act(id, last, Break).unwrap();
    harbour.run(10);
    let dropped = Look::Item(key("furnace_minecart"), 1);
    assert!(harbour.client(id).figures().values().any(|it| it.look == dropped));
    assert!(!harbour.client(id).carts().contains_key(&last));
}

#[test]
fn a_carts_menu_closes_for_good_when_the_cart_rolls_away_or_is_broken() {
    let (mut harbour, id) = yard(Trust::Guest);
    let cart = harbour.add_cart(2, "chest_minecart");
    let take = || Request::Take { slot: 0, most: 1 };
    harbour.ask(id, Request::Give(key("coal"), 9)).unwrap();
    harbour.act(id, cart, Use).unwrap();
    assert_eq!(harbour.ask(id, Request::Put { slot: 0, most: 5 }), Ok(Reply::Moved(5)));
    assert_eq!(harbour.ask(id, take()), Ok(Reply::Moved(1)));
    assert_eq!(harbour.client(id).menu().unwrap()[0], Some(stack("coal", 4)));

    harbour.order(cart, CartOrder::Speed(4.0));
    harbour.until(|it| it.client(id).menu().is_none());
    harbour.order(cart, CartOrder::Speed(-4.0));
    harbour.until(|it| it.cart(cart).position().x < 3.0);
    harbour.order(cart, CartOrder::Speed(0.0));
    assert_refused(harbour.ask(id, take()), "no menu");

    // The click arrives before the server has ticked, and so before it has closed the menu.
    harbour.act(id, cart, Open).unwrap();
    harbour.client(id).request(Request::Cart(cart, Break)).unwrap();
    assert_refused(harbour.ask(id, take()), "no cart");
    assert_eq!(held(&mut harbour, id)[0], stack("coal", 5));
    assert_eq!(harbour.client(id).menu(), None);
}

#[test]
fn nothing_is_done_to_a_cart_that_is_far_hidden_elsewhere_or_made_up() {
    let (mut harbour, id) = yard(Trust::Host);
    let [hidden, far] = [2, 12].map(|x| harbour.add_cart(x, "chest_minecart"));
    harbour.fill([0, 60, 1], [4, 62, 1], "stone");
    harbour.ask(id, Request::Give(key("minecart"), 1)).unwrap();
    let before = [hidden, far].map(|it| harbour.cart(it).state);
    for deed in DEEDS {
        assert_refused(harbour.act(id, hidden, deed), "in the way");
        assert_refused(harbour.act(id, far, deed), "reach");
        assert_refused(harbour.act(id, Uuid::max(), deed), "no cart");
    }
    for (x, words) in [(4, "in the way"), (20, "reach")] {
        let point = vec(f64::from(x) + 0.5, 60.1, 0.5);
        let spot = Spot::Block([x, 60, 0].into(), point, Direction::Up);
        assert_refused(harbour.ask(id, Request::PlaceCart(spot, key("minecart"))), words);
    }
    let uuid = harbour.member(id).uuid;
    harbour.world().game.teleport(uuid, &nether(), vec(12.5, 60.0, 1.5)).unwrap();
    assert_refused(harbour.act(id, far, Break), "reach");
    assert_eq!([hidden, far].map(|it| harbour.cart(it).state), before);
}

#[test]
fn protection_and_a_closed_world_keep_a_guest_from_all_but_riding() {
    let (mut harbour, id) = yard(Trust::Guest);
    let (chest, plain) = (harbour.add_cart(1, "chest_minecart"), harbour.add_cart(3, "minecart"));
    harbour.ask(id, Request::Give(key("minecart"), 1)).unwrap();
    let place = Request::PlaceCart(harbour.aim(id, None, vec(5.5, 60.0, 0.3)), key("minecart"));
    harbour.hub.options.guests_build = false;
    assert_refused(harbour.ask(id, place.clone()), "only operators");
    assert_refused(harbour.act(id, plain, Break), "only operators");

    harbour.hub.options.guests_build = true;
    let world = harbour.world().game.dimension_mut(&overworld()).unwrap();
    world.protect([0, 60, 0].into(), [9, 60, 0].into(), None);
    assert_refused(harbour.ask(id, place), "protected");
    for deed in [Use, Open, Break] {
        assert!(harbour.act(id, chest, deed).is_err());
    }
    assert_eq!(harbour.act(id, plain, Use), Ok(Reply::Done));
    assert_refused(harbour.act(id, plain, Push), "a rider");
    assert_eq!(harbour.world().server.carts().len(), 2);
}

#[test]
fn pushes_are_rationed_like_any_request() {
    let mut harbour = Harbour::new();
    harbour.line(40);
    let cart = harbour.add_cart(2, "minecart");
    let mut raw = Raw::join(&mut harbour, vec(2.5, 60.0, 2.5));
    (0..150).for_each(|n| raw.call(&Call::Request(RequestId(n), Request::Cart(cart, Push))));
    raw.run(&mut harbour, 3);
    let done = raw.updates.iter().filter(|it| matches!(it, Update::Answer(_, Ok(_))));
    assert_eq!(done.count(), 100);
}

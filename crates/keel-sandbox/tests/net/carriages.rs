//! Carriers on carts, as players make, drive and ride them.

use keel_server::rails::Control;

use crate::harbour::*;

/// A free platform over two carts, on a long line.
fn wagon() -> (Harbour, CarrierId, [Uuid; 2]) {
    let mut harbour = Harbour::new();
    harbour.line(120);
    let bogies = [3, 7].map(|x| harbour.add_cart(x, "minecart"));
    harbour.fill([2, 61, -1], [8, 61, 1], "oak_planks");
    let wagon = harbour.lift([2, 61, -1], [8, 61, 1]);
    (harbour, wagon, bogies)
}

#[test]
fn a_player_mounts_a_carriage_drives_it_from_its_deck_and_takes_it_off() {
    let (mut harbour, wagon, bogies) = wagon();
    let id = harbour.join("Ada", Trust::Host, vec(5.5, 62.0, 0.5), lag(3, 2));
    let borne = |it: &mut Harbour| bogies.map(|cart| it.client(id).carts()[&cart].carriage);
    assert_refused(harbour.ask(id, Request::Drive(wagon, Control::Forward)), "no bogies");
    harbour.ask(id, Request::Mount(wagon)).unwrap();
    harbour.until(|it| borne(it) == [Some(wagon.uuid); 2]);

    harbour.face(id, 270.0);
    let stood = harbour.footing(id).feet;
    harbour.ask(id, Request::Drive(wagon, Control::Forward)).unwrap();
    for _ in 0..60 {
        harbour.run(1);
        let client = harbour.client(id);
        let deck = client.tracking().carrier(wagon.uuid).unwrap().pose();
        let bogie = deck.local_from_world(client.carts()[&bogies[0]].pose.translation());
        assert_near(bogie, vec(3.5, -10.0, 0.5), 0.01);
    }
    harbour.ask(id, Request::Drive(wagon, Control::Brake)).unwrap();
    harbour.until(|it| it.cart(bogies[0]).state.speed == 0.0);
    assert!(harbour.entity(id).feet().x > 40.0);
    assert_near(harbour.footing(id).feet, stood, 1e-3);
    assert_eq!((harbour.corrections(id), harbour.member(id).disputes), (vec![], 0));

    harbour.ask(id, Request::Unmount(wagon)).unwrap();
    harbour.until(|it| borne(it) == [None; 2]);
}

#[test]
fn a_carriage_obeys_only_one_who_may_steer_it_and_is_beside_it() {
    let (mut harbour, wagon, [bogie, _]) = wagon();
    let guest = harbour.join("Bo", Trust::Guest, vec(0.5, 60.0, 0.5), lag(1, 0));
    let far = harbour.join("Cy", Trust::Host, vec(5.5, 60.0, 20.5), lag(1, 0));
    assert_refused(harbour.ask(far, Request::Mount(wagon)), "reach");
    assert_refused(harbour.ask(guest, Request::Mount(wagon)), "Steer");
    let Sandbox { server, game, .. } = harbour.world();
    let carts = server.carts_under(wagon).unwrap();
    server.mount(game, Caller::Game, wagon, &carts).unwrap();
    for request in [Request::Drive(wagon, Control::Forward), Request::Unmount(wagon)] {
        assert_refused(harbour.ask(far, request.clone()), "reach");
        assert_refused(harbour.ask(guest, request), "Steer");
    }
    assert_refused(harbour.act(guest, bogie, CartDeed::Push), "Steer");
    for deed in [CartDeed::Use, CartDeed::Uncouple, CartDeed::Break] {
        assert!(harbour.act(guest, bogie, deed).is_err(), "{deed:?}");
    }
    assert_eq!(harbour.world().server.carriages(), [wagon.uuid]);
    assert_eq!(harbour.cart(bogie).position().x, 3.5);
}

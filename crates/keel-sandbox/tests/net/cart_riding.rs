//! Players in carts, over slow links.

use keel_sandbox::net::wire::Call;
use keel_server::{CartOrder, Spoils, rails::Control};

use crate::{harbour::*, raw::Raw};

const BRAKE: Controls = Controls { forward: -1, ..WALK };

/// A guest who faces east in a still cart on the circuit.
fn aboard(seed: u64, link: Conditions) -> (Harbour, ClientId, Uuid) {
    let mut harbour = Harbour::with(seed, HubOptions::default());
    harbour.circuit();
    let cart = harbour.add_cart(2, "minecart");
    let id = harbour.join("Ada", Trust::Guest, vec(2.5, 60.0, 2.5), link);
    harbour.face(id, 270.0);
    harbour.act(id, cart, CartDeed::Use).unwrap();
    harbour.until(|it| it.client(id).riding() == Some(cart));
    (harbour, id, cart)
}

fn degrees_apart(a: f32, b: f32) -> f32 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}

#[test]
fn a_rider_drives_brakes_and_walks_away_with_no_dispute_and_no_pull_back() {
    let lossy = Conditions { loss: 0.1, duplication: 0.1, ..lag(1, 2) };
    for (seed, link) in (0..).zip([lag(0, 0), lag(3, 0), lag(4, 3), lossy]) {
        let (mut harbour, id, cart) = aboard(seed, link);
        let (stance, mut highest) = (harbour.client(id).own_figure().unwrap().stance, 0.0_f64);
        harbour.seat(id).controls = Controls { jump: true, sprint: true, strafe: 1, ..WALK };
        for _ in 0..300 {
            harbour.run(1);
            let (truth, entity) = (harbour.cart(cart), harbour.entity(id));
            assert_near(entity.feet(), truth.position() + Vec3::y() * 0.1, 1e-9);
            assert!(degrees_apart(entity.actor.yaw_degrees, truth.yaw_degrees()) < 0.05);
            let client = harbour.client(id);
            let (now, seen) = (client.own_figure().unwrap().stance, client.carts()[&cart].pose);
            assert_eq!((now.deck, now.feet), (Some(cart), stance.feet));
            assert!(degrees_apart(now.yaw_degrees, 0.0) < 0.05, "it still faces ahead");
            assert_near(client.course().unwrap().actor.walker.feet, seen.translation(), 0.11);
            highest = highest.max(seen.translation().y);
        }
        assert!(harbour.cart(cart).state.speed > 9.0 && highest == 61.0);
        assert_eq!(harbour.corrections(id).len(), 1, "only getting in has moved it");
        assert_eq!(harbour.member(id).disputes, 0);

        harbour.seat(id).controls = BRAKE;
        harbour.until(|it| it.cart(cart).state.speed == 0.0);
        harbour.seat(id).controls = WALK;
        harbour.ask(id, Request::Dismount).unwrap();
        harbour.run(40);
        harbour.seat(id).controls = Controls::default();
        harbour.run(60);
        assert_eq!((harbour.client(id).riding(), harbour.cart(cart).rider), (None, None));
        assert_eq!(harbour.cart(cart).state.control, Control::Coast);
        assert_eq!(harbour.predicted(id), harbour.footing(id));
        // Losses can hold up more than a second's strides, which no walker is allowed.
        if link.loss == 0.0 {
            assert_eq!((harbour.corrections(id).len(), harbour.member(id).disputes), (2, 0));
        }
    }
}

#[test]
fn a_still_cart_sets_off_the_way_that_its_rider_has_turned() {
    let (mut harbour, id, cart) = aboard(1, lag(2, 0));
    harbour.face(id, 90.0);
    harbour.seat(id).controls = WALK;
    harbour.run(12);
    assert!(harbour.cart(cart).state.velocity.x < -1.0);
}

#[test]
fn others_see_a_rider_in_its_seat_and_hear_only_of_the_cart() {
    let (mut harbour, id, cart) = aboard(1, lag(2, 1));
    harbour.seat(id).controls = WALK;
    let onlooker = harbour.join("Bo", Trust::Guest, vec(9.5, 60.0, 4.5), lag(1, 2));
    let (rider, mut updates) = (harbour.member(id).uuid, 0);
    for _ in 0..200 {
        harbour.run(1);
        let Seat { client, events, .. } = harbour.seat(onlooker);
        let seen = &client.carts()[&cart];
        let (feet, yaw) = client.figures()[&rider].at(0.5, |_| Some(seen.pose)).unwrap();
        assert_eq!((seen.rider, client.figures()[&rider].stance.deck), (Some(rider), Some(cart)));
        assert_near(feet, seen.pose.translation(), 0.11);
        assert!(degrees_apart(yaw, seen.yaw_degrees) < 1.0);
        let news = Event::Tracking(tracking::Event::Record(rider));
        updates += events.drain(..).filter(|it| *it == news).count();
    }
    assert!(updates <= 4, "{updates}: one for each chunk that it enters");
    harbour.order(cart, CartOrder::Speed(0.0));
    let beside = harbour.cart(cart).position() + Vec3::y() * 2.0;
    let uuid = harbour.member(onlooker).uuid;
    harbour.world().game.teleport(uuid, &overworld(), beside).unwrap();
    assert_refused(harbour.act(onlooker, cart, CartDeed::Use), "in the way");
}

#[test]
fn a_player_rejoins_in_its_cart_wherever_that_has_gone_even_after_a_crash() {
    for crashes in [false, true] {
        let (mut harbour, id, cart) = aboard(1, lag(2, 0));
        harbour.seat(id).controls = WALK;
        harbour.run(40);
        let left_at = harbour.cart(cart).position();
        harbour.disconnect(id);
        harbour.run(40);
        assert_eq!(harbour.cart(cart).state.control, Control::Coast);
        assert!((harbour.cart(cart).position() - left_at).norm() > 5.0);
        if crashes {
            harbour.world().save().unwrap();
            harbour.crash();
        }
        let id = harbour.join("Ada", Trust::Guest, vec(50.5, 60.0, 50.5), lag(2, 0));
        assert_eq!(harbour.client(id).riding(), Some(cart));
        harbour.seat(id).controls = WALK;
        harbour.run(100);
        assert!(harbour.cart(cart).state.speed.abs() > 9.0);
        assert_eq!((harbour.corrections(id).len(), harbour.member(id).disputes), (0, 0));
    }
}

#[test]
fn a_rider_is_on_foot_again_when_its_cart_breaks_or_it_is_teleported() {
    for breaks in [false, true] {
        let (mut harbour, id, cart) = aboard(1, lag(3, 1));
        harbour.seat(id).controls = WALK;
        harbour.run(30);
        let (uuid, Sandbox { server, game, .. }) = (harbour.member(id).uuid, harbour.world());
        match breaks {
            true => server.break_cart(game, Caller::Game, cart, Spoils::Drop).unwrap(),
            false => game.teleport(uuid, &nether(), vec(0.5, 30.0, 0.5)).unwrap(),
        }
        harbour.run(40);
        harbour.seat(id).controls = Controls::default();
        harbour.run(40);
        assert_eq!(harbour.client(id).riding(), None);
        assert_eq!(harbour.predicted(id), harbour.footing(id));
        assert!(harbour.footing(id).on_ground);
        assert!(!breaks || harbour.member(id).disputes == 0);
    }
}

#[test]
fn a_cart_coasts_once_its_rider_has_fallen_silent() {
    let (mut harbour, id, cart) = aboard(1, lag(0, 0));
    harbour.seat(id).controls = WALK;
    harbour.run(5);
    harbour.seat(id).is_frozen = true;
    harbour.run(15);
    assert_eq!(harbour.cart(cart).state.control, Control::Forward);
    harbour.run(10);
    assert_eq!(harbour.cart(cart).state.control, Control::Coast);
}

#[test]
fn a_fast_rider_throws_a_lever_from_where_it_saw_itself() {
    let mut harbour = Harbour::new();
    harbour.line(80);
    harbour.fill([40, 60, 2], [40, 60, 2], "lever[face=floor]");
    let cart = harbour.add_cart(2, "minecart");
    let id = harbour.join("Ada", Trust::Guest, vec(2.5, 60.0, 2.5), lag(7, 0));
    harbour.face(id, 270.0);
    harbour.act(id, cart, CartDeed::Use).unwrap();
    harbour.seat(id).controls = WALK;
    harbour.until(|it| it.client(id).eye().unwrap().x > 40.0);
    let lever = harbour.aim(id, None, vec(40.5, 60.1, 2.5));
    harbour.run(1);
    assert_eq!(harbour.ask(id, Request::Use(lever)), Ok(Reply::Done));
}

#[test]
fn no_claim_takes_a_rider_or_its_reach_out_of_the_cart() {
    let mut harbour = Harbour::new();
    harbour.line(40);
    let cart = harbour.add_cart(2, "minecart");
    let mut raw = Raw::join(&mut harbour, vec(2.5, 60.0, 2.5));
    raw.call(&Call::Request(RequestId(0), Request::Cart(cart, CartDeed::Use)));
    let (far, pos) = (vec(20.5, 60.0, 5.5), BlockPos::new(20, 59, 5));
    let end = Footing { deck: None, feet: far, on_ground: true };
    for n in 1..30 {
        (0..10)
            .for_each(|_| raw.stride(Controls { forward: 0, strafe: 1, jump: true, ..WALK }, end));
        raw.call(&Call::Request(RequestId(n), Request::Mine(Spot::Block(pos, far, Direction::Up))));
        raw.run(&mut harbour, 1);
    }
    assert_near(harbour.entity(raw.id).feet(), vec(2.5, 60.1, 0.5), 1e-9);
    assert!(harbour.world().block(&overworld(), pos).unwrap().is_some());
}

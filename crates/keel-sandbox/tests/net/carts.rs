//! What clients see of carts.

use keel_residency::ChunkStatus;
use keel_sandbox::Kind;
use keel_server::{CartOrder, rails::Control};

use crate::{harbour::*, track::key};

#[test]
fn a_client_sees_a_cart_where_the_server_had_it_round_corners_and_over_slopes() {
    let mut harbour = Harbour::new();
    harbour.circuit();
    let cart = harbour.add_cart(2, "chest_minecart");
    let id = harbour.join("Ada", Trust::Guest, vec(9.5, 60.0, 4.5), lag(3, 0));
    harbour.order(cart, CartOrder::Control(Control::Forward));
    let (mut places, mut steepest) = (Vec::new(), 0.0_f64);
    for tick in 0..200_usize {
        harbour.run(1);
        places.push(harbour.cart(cart).state.place);
        let Some(sent) = tick.checked_sub(3) else { continue };
        let pose = harbour.client(id).carts()[&cart].pose;
        let axes = pose.rotation().matrix();
        assert_near(pose.translation(), places[sent].position, 2e-4);
        assert_near(axes * Vec3::z(), places[sent].facing, 2e-4);
        assert!((axes * Vec3::x()).y.abs() < 1e-9, "a cart does not roll");
        steepest = steepest.max(places[sent].facing.y);
    }
    assert!(steepest > 0.5, "{steepest}");
    assert_eq!(harbour.client(id).carts()[&cart].kind, key("chest_minecart"));
    assert!(harbour.client(id).figures().is_empty(), "a cart is no figure");
}

#[test]
fn still_carts_reach_a_late_joiner_and_then_cost_nothing() {
    let traffic = |count: i32| {
        let mut harbour = Harbour::new();
        harbour.line(30);
        (0..count).for_each(|n| _ = harbour.add_cart(2 * n, "minecart"));
        harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 4.5), lag(1, 0));
        let id = harbour.join("Bo", Trust::Guest, vec(9.5, 60.0, 4.5), lag(1, 0));
        assert_eq!(harbour.client(id).carts().len(), count as usize);
        let before = harbour.seat(id).down.bytes_sent;
        harbour.run(50);
        harbour.seat(id).down.bytes_sent - before
    };
    assert_eq!(traffic(15), traffic(0));
}

#[test]
fn a_cart_leaves_the_loaded_world_unseen_and_comes_back_with_a_new_entity() {
    let mut harbour = Harbour::new();
    harbour.line(100);
    harbour.fill([100, 60, 0], [100, 60, 0], "stone");
    let cart = harbour.add_cart(2, "minecart");
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 4.5), lag(2, 2));
    let first = harbour.client(id).carts()[&cart].sequence;
    harbour.order(cart, CartOrder::Control(Control::Forward));
    harbour.until(|it| it.client(id).carts().is_empty());
    harbour.until(|it| it.cart(cart).position().x > 90.0);
    harbour.order(cart, CartOrder::Speed(-10.0));
    harbour.until(|it| !it.client(id).carts().is_empty());
    let seen = &harbour.client(id).carts()[&cart];
    assert!(seen.sequence > first && seen.pose.translation().x <= 48.0, "{seen:?}");
}

#[test]
fn an_entity_that_was_left_behind_is_never_shown() {
    let mut harbour = Harbour::new();
    harbour.line(200);
    let cart = harbour.add_cart(2, "minecart");
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 4.5), lag(0, 0));
    let (uuid, old) = (harbour.member(id).uuid, harbour.cart(cart).sequence);
    harbour.world().game.teleport(uuid, &overworld(), vec(190.5, 60.0, 4.5)).unwrap();
    harbour.until(|it| it.client(id).carts().is_empty());
    harbour.order(cart, CartOrder::Control(Control::Forward));
    harbour.until(|it| !it.client(id).carts().is_empty());
    harbour.order(cart, CartOrder::Control(Control::Coast));
    harbour.order(cart, CartOrder::Speed(0.0));

    let entities = |it: &Harbour| {
        let all = it.hub.sandbox.game.dimension(&overworld()).unwrap().entities();
        all.iter().filter(|it| matches!(it.kind, Kind::Cart { .. })).count()
    };
    assert_eq!(entities(&harbour), 2);
    let behind = BlockPos::new(2, 60, 0).chunk().into();
    for tick in 0..20 {
        if tick == 10 {
            harbour.world().force(&overworld(), behind, ChunkStatus::Ticking).unwrap();
        }
        harbour.run(1);
        let seen = Vec::from_iter(harbour.client(id).carts().values());
        assert!(matches!(seen[..], [it] if it.sequence > old && it.pose.translation().x > 100.0));
    }
    assert_eq!(entities(&harbour), 1);
}

#[test]
fn a_cart_is_aimed_at_unless_it_is_far_or_behind_a_block() {
    let mut harbour = Harbour::new();
    harbour.line(20);
    let [near, far] = [2, 9].map(|x| harbour.add_cart(x, "minecart"));
    let id = harbour.join("Ada", Trust::Guest, vec(2.5, 60.0, 3.5), lag(0, 0));
    let aim = |harbour: &mut Harbour, point: Vec3| {
        let eye = harbour.client(id).eye().unwrap();
        harbour.client(id).aim_at_cart(eye, point - eye, |_| None)
    };
    assert!(harbour.client(id).carts().contains_key(&far));
    assert_eq!(aim(&mut harbour, vec(2.5, 60.1, 0.5)), Some(near));
    assert_eq!(aim(&mut harbour, vec(3.3, 60.1, 0.5)), None);
    assert_eq!(aim(&mut harbour, vec(9.5, 60.3, 0.5)), None);
    harbour.fill([2, 60, 1], [2, 61, 1], "glass");
    harbour.run(2);
    assert_eq!(aim(&mut harbour, vec(2.5, 60.1, 0.5)), None);
}

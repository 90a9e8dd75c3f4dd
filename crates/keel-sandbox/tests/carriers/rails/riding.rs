//! Riders, and the entities of carts.

use keel_sandbox::{Entity, Kind};

use super::*;

fn player(yard: &Yard) -> &Entity {
    yard.game.entity(PLAYER).unwrap().1
}

fn aboard(length: i32) -> (Yard, Uuid) {
    let mut yard = Yard::new();
    yard.line(0..=length);
    yard.stand_by(0);
    let cart = yard.launch(0, "minecart", 0.0);
    yard.use_cart(PLAYER, cart).unwrap();
    (yard, cart)
}

/// The sequence number and the X of each cart's entity.
fn shown(yard: &mut Yard) -> Vec<(u64, f64)> {
    let show = |entity: &Entity| match entity.kind {
        Kind::Cart { sequence, .. } => Some((sequence, entity.feet().x)),
        _ => None,
    };
    yard.world().entities().iter().filter_map(show).collect()
}

#[test]
fn a_rider_drives_its_cart_and_moves_with_it() {
    let (mut yard, cart) = aboard(100);
    yard.control_cart(PLAYER, Control::Forward).unwrap();
    for _ in 0..80 {
        yard.run(1);
        assert_near(player(&yard).feet(), yard.spot(cart) + vec(0.0, 0.1, 0.0), 1e-9);
    }
    assert_near(yard.spot(cart), vec(28.0, Y.into(), 0.5), 1e-6);

    yard.dismount(PLAYER).unwrap();
    assert_eq!(yard.control_cart(PLAYER, Control::Brake), Err(Error::NotRiding(PLAYER)));
    yard.run(20);
    assert_near(player(&yard).feet(), vec(28.0, Y.into(), 0.5), 1e-6);
    assert!((yard.motion(cart).speed - 9.6).abs() < 1e-6);
}

#[test]
fn a_rider_is_back_in_its_cart_after_a_restart_wherever_that_has_rolled() {
    let (mut yard, cart) = aboard(150);
    yard.control_cart(PLAYER, Control::Forward).unwrap();
    yard.run(40);
    yard.restart();
    yard.run(100);
    assert!((yard.motion(cart).speed - 6.0).abs() < 1e-6, "nobody holds the control");
    yard.join(PLAYER, &overworld(), Vec3::zeros()).unwrap();
    yard.run(3);
    assert_eq!(player(&yard).riding, Some(cart));
    assert_near(player(&yard).feet(), yard.spot(cart), 0.11);
}

#[test]
fn a_seat_holds_one_and_is_freed_by_a_teleport_or_taken_from_the_absent() {
    let (mut yard, cart) = aboard(5);
    let mob = Kind::Mob { wanders: false };
    let mob = yard.game.spawn(&overworld(), mob, vec(2.5, Y.into(), 0.5), Vec3::zeros()).unwrap();
    assert_eq!(yard.ride(mob, cart), Err(Refusal::ActorInTheWay(PLAYER).into()));
    yard.stand_by(1);
    assert_eq!((yard.server.cart(cart).unwrap().rider, player(&yard).feet().z), (None, 2.5));

    yard.ride(PLAYER, cart).unwrap();
    yard.leave(PLAYER).unwrap();
    yard.ride(mob, cart).unwrap();
    yard.join(PLAYER, &overworld(), Vec3::zeros()).unwrap();
    assert_eq!((player(&yard).riding, yard.server.cart(cart).unwrap().rider), (None, Some(mob)));
}

#[test]
fn only_an_activator_with_power_throws_a_rider_out() {
    let (mut yard, cart) = aboard(60);
    yard.set([10, Y, 1], "redstone_block");
    [5, 10].into_iter().for_each(|x| yard.special(x, "activator_rail"));
    yard.control_cart(PLAYER, Control::Forward).unwrap();
    yard.run(80);
    assert_eq!((player(&yard).riding, yard.motion(cart).control), (None, Control::Coast));
    assert_near(player(&yard).feet(), vec(10.0, Y.into(), 0.5), 0.5);
}

#[test]
fn a_cart_rolls_on_without_its_entity_and_only_the_newest_entity_survives() {
    let mut yard = Yard::with(|options| options.view_chunks = 0);
    yard.line(0..=90);
    yard.stand_by(0);
    let cart = yard.launch(0, "minecart", 8.0);
    yard.run(2);
    assert_eq!(shown(&mut yard), [(1, yard.spot(cart).x)]);
    yard.leave(PLAYER).unwrap();
    yard.run(97);
    let [(1, left_at)] = shown(&mut yard)[..] else { panic!("it should have stayed behind") };
    assert!(left_at < 16.0 && yard.world().loaded_chunks().is_empty());

    let second = Uuid::from_u128(2);
    yard.force(&overworld(), chunks([2, 0], [2, 0]), ChunkStatus::Ticking).unwrap();
    yard.join(second, &overworld(), vec(40.5, Y.into(), 0.5)).unwrap();
    yard.run(1);
    assert_near(yard.spot(cart), vec(35.5, Y.into(), 0.5), 1e-6);
    assert!((yard.motion(cart).speed - 6.0).abs() < 1e-6);
    assert_eq!(shown(&mut yard), [(1, left_at), (2, yard.spot(cart).x)]);

    yard.attend(chunks([0, 0], [0, 0]));
    yard.run(1);
    assert_eq!(shown(&mut yard), [(2, yard.spot(cart).x)]);
}

#[test]
fn a_cart_has_an_entity_only_once_a_player_is_near_and_until_it_is_broken() {
    let mut yard = attended();
    yard.line(0..=5);
    let cart = yard.launch(0, "minecart", 0.0);
    yard.run(2);
    assert_eq!(shown(&mut yard), []);
    yard.stand_by(0);
    yard.shove_cart(PLAYER, cart).unwrap();
    yard.run(5);
    assert!(yard.spot(cart).x > 1.0);
    assert_eq!(shown(&mut yard), [(1, yard.spot(cart).x)]);
    yard.ride(PLAYER, cart).unwrap();
    yard.break_cart(PLAYER, cart).unwrap();
    yard.run(1);
    assert_eq!((shown(&mut yard), player(&yard).riding), (vec![], None));
}

use std::time::Duration;

use keel_model::{Bytes, Uuid, Vec3};
use keel_rails::{CartType, Control, MAX_FUEL, MAX_PAYLOAD_BYTES, RailError, Side};

use crate::scene::*;

#[test]
fn a_cart_runs_on_without_its_entity_and_only_the_newest_survives() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 8.0);
    let old = rails.respawn(A).unwrap();
    run_to(&mut rails, 2.0);
    let player = Vec3::new(40.0, 0.0, 0.0);
    assert!(rails.carts_near(player, 8.0).is_empty());
    run_to(&mut rails, 5.0);
    assert_eq!(rails.carts_near(player, 8.0), [A]);
    let new = rails.respawn(A).unwrap();
    assert!(rails.record(A).unwrap().sequence() == new && new != old);
    near(east(&rails, A), 35.0);
    near(state(&rails, A).speed, 6.0);
}

#[test]
fn a_rider_who_leaves_lets_go() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 0.0);
    rails.set_rider(A, Some(C)).unwrap();
    rails.set_control(A, Control::Forward).unwrap();
    rails.set_rider(A, None).unwrap();
    assert_eq!(state(&rails, A).control, Control::Coast);
}

#[test]
fn a_refusal_changes_nothing() {
    let mut rails = line(0..10);
    add(&mut rails, A, 0, 1.0);
    rails.add_cart(B, &key("furnace"), at(5), Side::East).unwrap();
    let before = rails.records();
    let mut add = |cart, kind, x| rails.add_cart(cart, &key(kind), at(x), Side::East).unwrap_err();
    assert_eq!(add(A, "cart", 2), RailError::CartExists(A));
    assert_eq!(add(C, "tnt", 2), RailError::UnknownType(key("tnt")));
    assert_eq!(add(C, "cart", 20), RailError::NoRail(at(20)));
    assert_eq!(add(C, "cart", 5), RailError::NoRoom);
    assert_eq!(rails.set_overhang(A, 6.0), Err(RailError::NoRoom));
    assert_eq!(rails.set_rider(B, Some(C)), Err(RailError::NoSeat(B)));
    assert_eq!(rails.add_fuel(A, TICK), Err(RailError::NoFurnace(A)));
    assert_eq!(rails.rejoin(A), Err(RailError::OnRail(A)));
    assert_eq!(rails.set_speed(Uuid::max(), 1.0), Err(RailError::NoCart(Uuid::max())));
    for refused in [
        rails.set_speed(A, f64::NAN),
        rails.push(A, Vec3::repeat(f64::INFINITY)),
        rails.set_speed_limit(A, Some(-1.0)),
        rails.add_fuel(B, MAX_FUEL + TICK),
        rails.add_fuel(B, Duration::MAX),
        rails.set_payload(A, Bytes::from(vec![0; MAX_PAYLOAD_BYTES + 1])),
        catalog().add_cart_type(key("ghost"), CartType { mass: 0.0, ..CartType::PLAIN }),
    ] {
        assert!(matches!(refused, Err(RailError::OutOfRange { .. })));
    }
    assert_eq!(rails.records(), before);
    assert_eq!(rails.carts_near(Vec3::zeros(), f64::INFINITY), [A, B]);
    assert!(rails.carts_near(Vec3::repeat(f64::NAN), 5.0).is_empty());
}

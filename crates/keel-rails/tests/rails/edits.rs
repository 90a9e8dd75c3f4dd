//! Track that changes, and carts that leave it.

use keel_model::Vec3;
use keel_rails::{CartEnd, EventKind, RailKind, RailShape, Rules, Side};
use keel_voxel::BlockPos;

use crate::scene::*;

#[test]
fn one_long_step_jumps_no_gap_and_the_cart_waits_with_its_velocity() {
    let mut rails = line(0..100);
    rails.remove_rail(at(20));
    add(&mut rails, A, 0, 8.0);
    run_to(&mut rails, 60.0);
    assert_eq!(kinds(&mut rails), [EventKind::Derailed]);
    near(position(&rails, A).x, 20.0);
    near(state(&rails, A).velocity.x, (64.0 - 0.8 * 19.5_f64).sqrt());
    assert_eq!(Vec::from_iter(rails.derailed_carts()), [(at(20).chunk(), A)]);
    assert_eq!(rails.carts_in(at(20).chunk()), [A]);
}

#[test]
fn a_cart_does_not_rejoin_the_end_that_it_is_leaving() {
    let mut rails = line(0..10);
    add(&mut rails, A, 5, -8.0);
    run_to(&mut rails, 5.0);
    assert_eq!((state(&rails, A).place.block(), rails.rejoin(A)), (at(0), Ok(false)));
}

#[test]
fn a_cart_rejoins_with_its_velocity_along_the_rail_where_there_is_room() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, -1.0);
    add(&mut rails, B, 10, 0.0);
    run_to(&mut rails, 5.0);
    let velocity = Vec3::new(-3.0, -1.0, 2.0);
    for (position, rejoins) in
        [([10.9, 0.0, 0.4], false), ([40.2, 0.8, 0.4], false), ([40.2, 0.1, 0.4], true)]
    {
        rails.move_derailed(A, position.into(), velocity).unwrap();
        assert_eq!(rails.rejoin(A), Ok(rejoins));
    }
    near((position(&rails, A) - Vec3::new(40.2, 0.0, 0.5)).norm(), 0.0);
    near(state(&rails, A).speed, -3.0);
    assert_eq!(rails.derailed_carts().count(), 0);
}

#[test]
fn off_rail_motion_is_the_same_in_one_step_or_many() {
    let velocity = Vec3::new(6.0, 0.0, 0.0);
    assert_eq!(Rules::DEFAULT.fall(velocity, false, 2.0).0, Vec3::new(12.0, -19.62, 0.0));
    let (moved, after) = (0..20).fold((Vec3::zeros(), velocity), |(moved, velocity), _| {
        let (step, after) = Rules::DEFAULT.fall(velocity, true, 0.05);
        (moved + step, after)
    });
    near(after.x, 6.0 * (-1.2_f64).exp());
    near(moved.x, (6.0 - after.x) / 1.2);
}

#[test]
fn removing_the_rail_under_a_middle_car_derails_it_alone() {
    let mut rails = line(-10..100);
    add(&mut rails, A, 0, 0.0);
    rails.add_coupled(B, &key("cart"), A, CartEnd::Back, 2.0).unwrap();
    rails.add_coupled(C, &key("cart"), B, CartEnd::Back, 2.0).unwrap();
    rails.set_speed(A, 8.0).unwrap();
    run_to(&mut rails, 5.0);
    rails.remove_rail(at(33));
    assert_eq!(
        kinds(&mut rails),
        [EventKind::Uncoupled(B), EventKind::Uncoupled(A), EventKind::Derailed]
    );
    for (cart, x, on_rail) in [(A, 35.0, true), (B, 33.0, false), (C, 31.0, true)] {
        near(east(&rails, cart), x);
        near(state(&rails, cart).velocity.x, 6.0);
        assert_eq!((state(&rails, cart).rail.is_some(), rails.train(cart)), (on_rail, vec![cart]));
    }
}

#[test]
fn track_laid_ahead_of_a_cart_carries_it_on() {
    let mut rails = line(0..10);
    add(&mut rails, A, 0, 8.0);
    run_to(&mut rails, 1.0);
    for x in 10..50 {
        rails.place_rail(at(x), RailKind::Standard, Side::North, |_| false).unwrap();
    }
    run_to(&mut rails, 5.0);
    near(east(&rails, A), 35.0);
}

#[test]
fn a_rail_that_becomes_a_slope_lifts_its_cart_which_rolls_down() {
    let mut rails = line(-20..1);
    add(&mut rails, A, 0, 0.0);
    rails.place_rail(BlockPos::new(1, 1, 0), RailKind::Standard, Side::North, |_| false).unwrap();
    assert_eq!(rails.rail(at(0)).unwrap().shape, RailShape::Slope(Side::East));
    near(position(&rails, A).y, 0.5);
    run_to(&mut rails, 0.5);
    near(state(&rails, A).speed, -1.025);
}

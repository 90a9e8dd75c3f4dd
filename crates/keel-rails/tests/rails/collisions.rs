use keel_model::Uuid;
use keel_rails::{CartEnd, Control, EventKind, RailError, RailShape, Rails, Rules, Side, Spacing};
use keel_voxel::BlockPos;

use crate::scene::*;

#[test]
fn a_fast_cart_swaps_speeds_with_a_still_one() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 6.0);
    add(&mut rails, B, 10, 0.0);
    run_to(&mut rails, 3.0);
    let [hit] = &events(&mut rails)[..] else { panic!() };
    assert_eq!((hit.cart, &hit.kind), (A, &EventKind::Collided(B)));
    near(hit.time.as_secs_f64(), 1.583592);
    near(east(&rails, A), 9.0);
    near(state(&rails, A).speed, 0.0);
    near(east(&rails, B), 17.2);
    near(state(&rails, B).speed, 4.8);
}

#[test]
fn a_head_on_collision_keeps_momentum_and_energy() {
    let mut rails = line(-100..100);
    rails.reconfigure(Rules { friction: 0.0, ..Rules::DEFAULT }, catalog()).unwrap();
    add(&mut rails, A, -5, 5.0);
    rails.add_cart(B, &key("heavy"), at(5), Side::West).unwrap();
    rails.set_speed(B, 4.0).unwrap();
    run_to(&mut rails, 2.0);
    near(east(&rails, A), -8.5);
    near(east(&rails, B), 1.5);
}

/// Equal carts that swap speeds move as ghosts would, once their lengths are taken out.
#[test]
fn many_equal_carts_end_where_ghosts_would() {
    let mut rails = line(-600..600);
    rails
        .reconfigure(Rules { friction: 0.0, coupling_cars: 0, ..Rules::DEFAULT }, catalog())
        .unwrap();
    let speed = |index: i32| f64::from(index * 7 % 19 - 9);
    let cart = |index: i32| Uuid::from_u128(index as u128);
    (0..19).for_each(|index| add(&mut rails, cart(index), index * 13 - 130, speed(index)));
    run_to(&mut rails, 40.0);
    let mut ghosts: Vec<_> =
        (0..19).map(|index| f64::from(index * 12 - 130) + speed(index) * 40.0).collect();
    ghosts.sort_by(f64::total_cmp);
    for (index, ghost) in (0..).zip(ghosts) {
        near(east(&rails, cart(index)), ghost + f64::from(index));
    }
}

#[test]
fn a_cart_bounces_off_the_side_of_one_on_a_cross() {
    let mut rails = junction(RailShape::Cross);
    launch(&mut rails, B, at(0), Side::North, 0.0);
    add(&mut rails, A, -5, 6.0);
    run_to(&mut rails, 2.0);
    assert_eq!(kinds(&mut rails), [EventKind::Collided(B)]);
    near(east(&rails, A), -1.0 - (11.2 - 4.0));
    near(position(&rails, B).z, 0.5);
}

#[test]
fn a_cart_beside_a_cross_does_not_block_it() {
    let mut rails = junction(RailShape::Cross);
    launch(&mut rails, B, BlockPos::new(0, 0, 1), Side::North, 0.0);
    add(&mut rails, A, -5, 6.0);
    run_to(&mut rails, 2.0);
    near(east(&rails, A), 6.2);
}

#[test]
fn a_slow_cart_couples_and_the_slack_is_drawn_out() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 3.5);
    add(&mut rails, B, 2, 0.0);
    run_to(&mut rails, 0.5);
    assert_eq!((kinds(&mut rails), rails.train(A)), (vec![EventKind::Coupled(B)], vec![B, A]));
    near(state(&rails, B).speed, 3.3);
    assert!((1.0..1.2).contains(&rails.distance_between(A, B).unwrap()));
    run_to(&mut rails, 5.0);
    near(east(&rails, B), 13.5);
    near(east(&rails, A), 12.1);
    rails.uncouple(A, B).unwrap();
    rails.set_speed(A, 0.0).unwrap();
    run_to(&mut rails, 6.0);
    near(east(&rails, B) - east(&rails, A), 2.7);
}

fn train(rails: &mut Rails, first: u128, x: i32, cars: u128) -> Uuid {
    add(rails, Uuid::from_u128(first), x, 0.0);
    for car in first + 1..first + cars {
        let [cart, ahead] = [car, car - 1].map(Uuid::from_u128);
        rails.add_coupled(cart, &key("cart"), ahead, CartEnd::Back, 1.4).unwrap();
    }
    Uuid::from_u128(first)
}

#[test]
fn the_limit_of_four_counts_both_trains() {
    for (ahead, cars) in [(2, 4), (3, 2)] {
        let mut rails = line(-20..40);
        let striker = train(&mut rails, 10, 0, 2);
        train(&mut rails, 20, 6, ahead);
        rails.set_speed(striker, 3.0).unwrap();
        run_to(&mut rails, 20.0);
        assert_eq!(rails.train(striker).len(), cars);
    }
}

#[test]
fn only_free_ends_within_reach_can_be_coupled() {
    let mut rails = line(-20..40);
    let lead = train(&mut rails, 10, 0, 2);
    launch(&mut rails, A, at(2), Side::West, 0.0);
    add(&mut rails, B, 4, 0.0);
    add(&mut rails, C, 9, 0.0);
    for (cart, other, spacing) in [
        (lead, B, Spacing::Present),
        (Uuid::from_u128(11), A, Spacing::Present),
        (B, C, Spacing::Standard),
        (A, A, Spacing::Standard),
    ] {
        assert_eq!(rails.couple(cart, other, spacing), Err(RailError::CannotCouple));
    }
    rails.couple(lead, A, Spacing::Standard).unwrap();
    rails.couple(C, B, Spacing::Present).unwrap();
    rails.couple(A, B, Spacing::Blocks(2.5)).unwrap();
    assert_eq!(rails.uncouple(A, C), Err(RailError::NotCoupled));
    rails.set_speed(C, 4.0).unwrap();
    run_to(&mut rails, 20.0);
    for (cart, other, apart) in [(lead, A, 1.4), (A, B, 2.5), (B, C, 5.0)] {
        near(east(&rails, other) - east(&rails, cart), apart);
    }
    assert!(state(&rails, A).place.facing.x < 0.0);
}

#[test]
fn a_cart_is_not_coupled_to_the_side_of_one_on_a_tee() {
    let mut rails = junction(RailShape::Tee(Side::South));
    launch(&mut rails, A, at(1), Side::West, 0.0);
    rails.add_coupled(B, &key("cart"), A, CartEnd::Front, 2.0).unwrap();
    launch(&mut rails, C, BlockPos::new(0, 0, 2), Side::North, 0.0);
    assert_eq!(rails.couple(C, A, Spacing::Present), Err(RailError::CannotCouple));
}

#[test]
fn a_cart_that_pushes_others_against_a_wall_goes_on_when_it_is_gone() {
    let mut rails = line(0..12);
    rails.reconfigure(Rules { coupling_cars: 0, ..Rules::DEFAULT }, catalog()).unwrap();
    rails.set_solid(at(12), true);
    [(A, 0), (B, 5), (C, 6)].into_iter().for_each(|(cart, x)| add(&mut rails, cart, x, 0.0));
    rails.set_control(A, Control::Forward).unwrap();
    run_to(&mut rails, 600.0);
    assert!((8.99..=9.000001).contains(&east(&rails, A)), "{}", east(&rails, A));
    rails.remove_cart(B).unwrap();
    run_to(&mut rails, 610.0);
    assert!((9.99..=10.000001).contains(&east(&rails, A)), "{}", east(&rails, A));
}

#[test]
fn a_cart_that_rolls_against_a_braked_one_does_not_creep() {
    let mut rails = empty();
    lay(&mut rails, 0..3, keel_rails::RailKind::Powered, false);
    (1..3).for_each(|up| set(&mut rails, [-up, up - 1, 0], RailShape::Slope(Side::West)));
    rails.reconfigure(Rules { coupling_cars: 0, ..Rules::DEFAULT }, catalog()).unwrap();
    add(&mut rails, B, 0, 0.0);
    add(&mut rails, A, -1, 0.0);
    run_to(&mut rails, 20.0);
    let settled = east(&rails, B);
    run_to(&mut rails, 600.0);
    assert!(settled > 0.0 && east(&rails, B) == settled);
}

#[test]
fn a_blow_does_not_run_for_ever_round_a_full_ring() {
    let mut rails = ring(2);
    let cells: Vec<_> = rails.rails_in(at(0).chunk()).map(|(pos, _)| pos).collect();
    for (index, pos) in (1..).zip(cells) {
        launch(&mut rails, Uuid::from_u128(index), pos, Side::East, 0.0);
    }
    rails.set_speed(A, 9.0).unwrap();
    run_to(&mut rails, 10.0);
    assert!(rails.carts().into_iter().all(|cart| state(&rails, cart).speed == 0.0));
}

//! One train, against values worked out by hand.

use std::{f64::consts::SQRT_2, time::Duration};

use keel_model::Vec3;
use keel_rails::{
    Approach, CartEnd, Control, EventKind, NoHook, Rail, RailHook, RailKind, RailShape, Rails,
    Rules, Side,
};
use keel_voxel::BlockPos;

use crate::scene::*;

#[track_caller]
fn expect(rails: &mut Rails, time: f64, distance: f64, speed: f64) {
    run_to(rails, time);
    near(east(rails, A), distance);
    near(state(rails, A).speed, speed);
}

fn powered_line(on: bool, speed: f64) -> Rails {
    let mut rails = empty();
    lay(&mut rails, 0..100, RailKind::Powered, on);
    add(&mut rails, A, 0, speed);
    rails
}

#[test]
fn a_coasting_cart_slows_and_rests() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 8.0);
    expect(&mut rails, 5.0, 35.0, 6.0);
    expect(&mut rails, 19.937499, 79.999219, 0.025);
    expect(&mut rails, 19.937501, 79.999219, 0.0);
}

#[test]
fn powered_rail_drives_a_cart_to_eight_and_holds_it_there() {
    let mut rails = powered_line(true, 2.0);
    expect(&mut rails, 0.375, 1.875, 8.0);
    expect(&mut rails, 1.0, 6.875, 8.0);
}

#[test]
fn powered_rail_without_power_brakes_only_below_eight() {
    let mut rails = powered_line(false, 6.0);
    expect(&mut rails, 0.25, 1.125, 3.0);
    expect(&mut rails, 0.4979166, 1.499974, 0.0250008);
    expect(&mut rails, 0.497917, 1.499974, 0.0);
    expect(&mut powered_line(false, 9.0), 2.75, 21.25 + 1.625, 5.0);
}

#[test]
fn a_rider_drives_to_the_top_speed_and_brakes() {
    let mut rails = line(0..200);
    add(&mut rails, A, 0, 0.0);
    rails.set_control(A, Control::Forward).unwrap();
    expect(&mut rails, 2.5, 12.5, 10.0);
    expect(&mut rails, 4.0, 27.5, 10.0);
    rails.set_control(A, Control::Brake).unwrap();
    expect(&mut rails, 6.0, 44.5, 7.0);
}

#[test]
fn a_cart_that_stops_climbing_rolls_back() {
    let mut rails = empty();
    (-10..10).for_each(|x| set(&mut rails, [x, x, 0], RailShape::Slope(Side::East)));
    add(&mut rails, A, 0, 5.0);
    expect(&mut rails, 1.754386, 4.385965 / SQRT_2, 0.0);
    expect(&mut rails, 3.0, 2.795622 / SQRT_2, -2.553509);
    near(position(&rails, A).y, 0.5 + 2.795622 / SQRT_2);
    let place = state(&rails, A).place;
    near((place.rotation().matrix() * Vec3::x() - Vec3::new(1.0, 1.0, 0.0) / SQRT_2).norm(), 0.0);
    near((place.rotation().matrix() * Vec3::z() - Vec3::z()).norm(), 0.0);
}

#[test]
fn a_cart_comes_to_rest_in_a_dip() {
    let mut rails = empty();
    for up in 0..3 {
        set(&mut rails, [up, up, 0], RailShape::Slope(Side::East));
        set(&mut rails, [-1 - up, up, 0], RailShape::Slope(Side::West));
    }
    launch(&mut rails, A, BlockPos::new(2, 2, 0), Side::East, 0.0);
    expect(&mut rails, 100.0, -0.5, 0.0);
}

#[test]
fn a_staircase_of_corners_is_a_diagonal() {
    let mut rails = line(-5..0);
    for step in 0..30 {
        set(&mut rails, [step, 0, step], RailShape::Corner(Side::South));
        set(&mut rails, [step, 0, step + 1], RailShape::Corner(Side::North));
    }
    add(&mut rails, A, -1, 8.0);
    run_to(&mut rails, 5.0);
    let across = 34.5 / SQRT_2;
    near((position(&rails, A) - Vec3::new(across, 0.0, across + 0.5)).norm(), 0.0);
}

#[test]
fn a_wall_stops_a_cart_and_powered_rail_sends_it_back() {
    let mut rails = line(-50..5);
    lay(&mut rails, 5..6, RailKind::Powered, false);
    rails.set_solid(at(6), true);
    add(&mut rails, A, 0, 10.0);
    expect(&mut rails, 60.0, 5.0, 0.0);
    assert!(state(&rails, A).reversing);
    rails.set_power(at(5), true).unwrap();
    expect(&mut rails, 60.25, 4.5, -4.0);
    expect(&mut powered_line(true, 0.0), 10.0, 0.0, 0.0);
}

fn exit(shape: RailShape, powered: bool, from: Side) -> Side {
    let mut rails = junction(shape);
    rails.set_power(at(0), powered).unwrap();
    let start = at(0).moved(from.direction().offset().map(|along| 3 * along));
    launch(&mut rails, A, start, from.opposite(), 6.0);
    run_to(&mut rails, 2.0);
    Side::nearest(position(&rails, A))
}

#[test]
fn a_tee_follows_its_power_and_a_cross_never_turns() {
    let tee = RailShape::Tee(Side::South);
    for (powered, selected) in [(false, Side::West), (true, Side::East)] {
        assert_eq!(exit(tee, powered, Side::South), selected);
        assert_eq!(exit(tee, powered, selected), Side::South);
        assert_eq!(exit(tee, powered, selected.opposite()), selected);
    }
    for from in Side::ALL {
        assert_eq!(exit(RailShape::Cross, true, from), from.opposite());
    }
}

#[test]
fn a_tee_that_switches_under_a_train_does_not_part_it() {
    let mut rails = junction(RailShape::Tee(Side::West));
    add(&mut rails, A, -2, 0.0);
    rails.add_coupled(B, &key("cart"), A, CartEnd::Back, 5.0).unwrap();
    rails.set_speed(A, 8.0).unwrap();
    run_to(&mut rails, 0.4);
    rails.set_power(at(0), true).unwrap();
    run_to(&mut rails, 2.0);
    assert_eq!(rails.train(A), [A, B]);
    near(position(&rails, B).z, 0.5 - (15.2 - 7.0));
}

#[test]
fn coupled_carts_take_a_rise_and_a_corner_in_order() {
    let mut rails = line(-5..3);
    set(&mut rails, [3, 0, 0], RailShape::Slope(Side::East));
    set(&mut rails, [4, 1, 0], RailShape::Corner(Side::South));
    (1..60).for_each(|z| set(&mut rails, [4, 1, z], RailShape::NorthSouth));
    add(&mut rails, A, 0, 0.0);
    rails.add_coupled(B, &key("cart"), A, CartEnd::Back, 1.4).unwrap();
    rails.set_speed(A, 6.0).unwrap();
    for _ in 0..60 {
        rails.advance(TICK, &mut NoHook);
        assert_eq!(rails.train(B), [A, B]);
        assert!(state(&rails, A).speed > 3.0 && state(&rails, B).speed == state(&rails, A).speed);
        near(rails.distance_between(A, B).unwrap(), 1.4);
    }
    assert!(position(&rails, B).z > 5.0);
    near(position(&rails, A).z - position(&rails, B).z, 1.4);
}

#[test]
fn a_furnace_drives_its_whole_train_until_its_fuel_is_gone() {
    let mut rails = line(-10..1000);
    rails.add_cart(A, &key("furnace"), at(0), Side::East).unwrap();
    rails.add_coupled(B, &key("cart"), A, CartEnd::Back, 1.4).unwrap();
    rails.add_coupled(C, &key("heavy"), B, CartEnd::Back, 1.4).unwrap();
    rails.add_fuel(A, Rules::COAL).unwrap();
    expect(&mut rails, 5.0, 7.5, 3.0);
    assert_eq!(state(&rails, A).fuel, Duration::from_secs(175));
    expect(&mut rails, 185.0, 720.0 - 40.0 / 3.0 + 15.0, 2.0);
    assert_eq!(state(&rails, A).fuel, Duration::ZERO);
}

#[test]
fn a_still_cart_is_driven_the_way_that_it_is_aimed() {
    let mut rails = line(-20..20);
    add(&mut rails, A, 0, 0.0);
    rails.aim(A, Vec3::new(-1.0, 0.0, 0.3)).unwrap();
    rails.set_control(A, Control::Forward).unwrap();
    expect(&mut rails, 1.0, -2.0, -4.0);
    rails.aim(A, Vec3::x()).unwrap();
    rails.push(A, Vec3::new(1.0, 0.0, 5.0)).unwrap();
    expect(&mut rails, 2.0, -7.0, -7.0);
}

struct Steer(Option<Side>, Vec<BlockPos>);

impl RailHook for Steer {
    fn next_direction(&mut self, approach: &Approach<'_>) -> Option<Side> {
        assert_eq!((approach.kind, approach.cart, approach.entry), (&key("sorter"), A, Side::West));
        self.1.push(approach.pos);
        self.0
    }
}

#[test]
fn a_hook_steers_custom_rail_alone_and_only_where_it_leads() {
    let answers = [(Side::South, Side::South), (Side::West, Side::West), (Side::East, Side::North)];
    for (answer, way) in answers {
        let mut rails = junction(RailShape::Cross);
        let sorter = Rail::new(RailKind::Custom(key("sorter")), RailShape::Tee(Side::West));
        rails.set_rail(at(0), sorter, |_| false).unwrap();
        set(&mut rails, [-2, 0, 0], RailShape::Cross);
        add(&mut rails, A, -4, 6.0);
        let mut hook = Steer(Some(answer), Vec::new());
        rails.advance(Duration::from_secs(2), &mut hook);
        assert_eq!((Side::nearest(position(&rails, A)), hook.1), (way, vec![at(0)]));
        near(state(&rails, A).speed.abs(), 5.2);
    }
}

#[test]
fn custom_rail_drives_as_the_catalog_says() {
    let mut rails = empty();
    lay(&mut rails, 0..40, RailKind::Custom(key("booster")), true);
    add(&mut rails, A, 0, 4.0);
    expect(&mut rails, 2.05, 15.95, 9.0);
    let entered =
        kinds(&mut rails).into_iter().filter(|kind| matches!(kind, EventKind::Entered { .. }));
    assert_eq!(entered.count(), 17);
}

#[test]
fn new_rules_hold_from_the_moment_that_they_are_set() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 8.0);
    run_to(&mut rails, 5.0);
    rails
        .reconfigure(Rules { max_speed: 5.0, friction: 0.0, ..Rules::DEFAULT }, catalog())
        .unwrap();
    expect(&mut rails, 7.0, 45.0, 5.0);
    assert!(rails.reconfigure(Rules { friction: f64::NAN, ..Rules::DEFAULT }, catalog()).is_err());
}

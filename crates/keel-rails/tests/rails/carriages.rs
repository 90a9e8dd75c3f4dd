//! Trains that the caller steps.

use keel_rails::{
    CartEnd, Control, NoHook, Obstacle, Pace, RailError, RailKind, RailShape, Rails, Side, Stride,
};

use crate::scene::*;

/// Bogies A at `x` and B six blocks behind it.
fn carriage(rails: &mut Rails, x: i32, speed: f64) {
    add(rails, A, x, 0.0);
    rails.add_coupled(B, &key("cart"), A, CartEnd::Back, 6.0).unwrap();
    rails.set_pace(A, Pace::Stepped).unwrap();
    rails.set_speed(A, speed).unwrap();
}

/// One tick, in which the train goes just as its stride and preview said.
fn step(rails: &mut Rails) -> Stride {
    rails.advance(TICK, &mut NoHook);
    let before = rails.records();
    let stride = rails.stride(A, TICK, &mut NoHook).unwrap();
    let preview = rails.preview(A, stride.distance, &mut NoHook).unwrap();
    assert_eq!(rails.records(), before);
    assert_eq!(rails.commit(A, TICK, stride.distance, &mut NoHook), Ok(stride));
    for (cart, place) in preview {
        near((state(rails, cart).place.position - place.position).norm(), 0.0);
        near((state(rails, cart).place.facing - place.facing).norm(), 0.0);
    }
    stride
}

#[test]
fn a_stepped_train_goes_as_a_free_one_and_turns_smoothly() {
    let mut rails = junction(RailShape::Tee(Side::West));
    (0..12).for_each(|up| set(&mut rails, [0, up, -5 - up], RailShape::Slope(Side::North)));
    lay(&mut rails, -3..-2, RailKind::Detector, false);
    carriage(&mut rails, -8, 6.0);
    let mut free = rails.clone();
    free.set_pace(A, Pace::Free).unwrap();
    for _ in 0..70 {
        let facing = state(&rails, A).place.facing;
        let stride = step(&mut rails);
        assert!(state(&rails, A).place.facing.angle(&facing) <= 2.0 * stride.distance + 1e-6);
        free.advance(TICK, &mut NoHook);
        near((position(&rails, B) - position(&free, B)).norm(), 0.0);
    }
    assert_eq!(kinds(&mut rails), kinds(&mut free));
    (0..120).for_each(|_| _ = step(&mut rails));
    assert!(state(&rails, A).speed < 0.0 && position(&rails, A).y == 0.0);
}

#[test]
fn the_caller_can_shorten_cap_stop_and_pause() {
    let mut rails = line(-10..100);
    carriage(&mut rails, 0, 8.0);
    run_to(&mut rails, 1.0);
    near(rails.commit(A, TICK, 0.1, &mut NoHook).unwrap().distance, 0.1);
    near(east(&rails, A), 0.1);
    rails.set_control(A, Control::Forward).unwrap();
    rails.set_speed_limit(A, Some(2.0)).unwrap();
    near(step(&mut rails).distance, 0.1);
    rails.set_pace(A, Pace::Paused).unwrap();
    near(step(&mut rails).distance, 0.0);
    rails.set_pace(A, Pace::Stepped).unwrap();
    near(step(&mut rails).distance, 0.1);
    rails.set_speed(A, 0.0).unwrap();
    near(step(&mut rails).distance, 1.8 * 0.05 * 0.05 / 2.0);
    rails.set_pace(A, Pace::Free).unwrap();
    assert_eq!(rails.stride(A, TICK, &mut NoHook), Err(RailError::NotStepped(A)));
}

#[test]
fn a_stepped_train_stops_at_an_open_end() {
    let mut rails = line(-10..5);
    carriage(&mut rails, 0, 8.0);
    let obstacles: Vec<_> = (0..30).filter_map(|_| step(&mut rails).obstacle).collect();
    assert_eq!((obstacles, rails.train(A)), (vec![Obstacle::End], vec![A, B]));
    near(east(&rails, A), 4.0);
}

#[test]
fn an_overhang_strikes_a_cart_and_does_not_couple() {
    let mut rails = line(-10..100);
    carriage(&mut rails, 0, 3.0);
    rails.set_overhang(A, 2.5).unwrap();
    add(&mut rails, C, 5, 0.0);
    assert!((0..30).any(|_| step(&mut rails).obstacle == Some(Obstacle::Train(C))));
    near(east(&rails, A), 2.0);
    let speed = (9.0 - 0.8 * 2.0_f64).sqrt();
    near(state(&rails, A).speed, speed / 3.0);
    near(state(&rails, C).speed, speed * 4.0 / 3.0);
}

#[test]
fn nothing_comes_between_two_bogies() {
    let mut rails = junction(RailShape::Cross);
    carriage(&mut rails, 3, 0.0);
    assert_eq!(rails.add_cart(C, &key("cart"), at(1), Side::East), Err(RailError::NoRoom));
    launch(&mut rails, C, at(0).moved([0, 0, 5]), Side::North, 6.0);
    run_to(&mut rails, 2.0);
    assert!(position(&rails, C).z > 5.0);
}

#[test]
fn bogies_whose_overhangs_overlap_do_not_pass_when_they_are_parted() {
    let mut rails = line(-20..100);
    carriage(&mut rails, 0, 0.0);
    rails.set_pace(A, Pace::Free).unwrap();
    [A, B].into_iter().for_each(|bogie| rails.set_overhang(bogie, 4.0).unwrap());
    rails.uncouple(A, B).unwrap();
    rails.set_speed(B, 8.0).unwrap();
    run_to(&mut rails, 5.0);
    near(east(&rails, B), -6.0);
    near(east(&rails, A), 35.0);
}

#[test]
fn a_paused_train_does_not_give_way() {
    let mut rails = line(-40..10);
    carriage(&mut rails, 0, 5.0);
    rails.set_pace(A, Pace::Paused).unwrap();
    add(&mut rails, C, -10, 6.0);
    run_to(&mut rails, 1.0);
    near(state(&rails, C).speed, -5.6);
    near(state(&rails, A).speed, 5.0);
    near(east(&rails, A), 0.0);
}

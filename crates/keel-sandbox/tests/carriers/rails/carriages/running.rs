//! Carriages under way.

use super::*;

#[test]
fn on_a_straight_a_carriage_goes_as_its_carts_would_alone() {
    let (mut laden, mut bare) = (straight(), straight());
    let (coach, cart) = (laden.coach(0, TROLLEY), bare.launch(1, "minecart", 6.0));
    laden.send_off(&coach, 6.0);
    for _ in 0..320 {
        laden.glide(coach.alone(), 1);
        bare.run(1);
        assert_near(laden.spot(coach.bogies[0]), bare.spot(cart), 1e-6);
    }
    assert_eq!(laden.speed(&coach), 0.0);
    assert_eq!(laden.tick().unwrap().counters, Counters::default());
}

/// Drives a train round the loop, and tells how many ticks that took.
#[track_caller]
fn lap(yard: &mut Yard, train: &[Coach], mut each_tick: impl FnMut(&mut Yard)) -> usize {
    yard.control(train, Control::Forward);
    let (mut has_climbed, mut steepest) = (false, 0.0);
    for tick in 0..4000 {
        yard.glide(train, 1);
        each_tick(yard);
        let spot = yard.spot(train[0].bogies[0]);
        has_climbed |= spot.y == f64::from(Y + 6);
        let pitch = (yard.pose(&train[0]).rotation().matrix() * Vec3::x()).y.abs().asin();
        steepest = pitch.to_degrees().max(steepest);
        if has_climbed && spot.z == 0.5 && (0.5..20.0).contains(&spot.x) {
            assert!((steepest - 45.0).abs() < 1e-4, "the steepest pitch was {steepest}°");
            return tick;
        }
    }
    panic!("it is still at {:?}", yard.spot(train[0].bogies[0]));
}

#[test]
fn one_bogie_or_two_follow_corners_and_slopes_either_way_round() {
    for plan in [TROLLEY, SHORT, LONG, (1, 0, &[0])] {
        for way in [Vec3::x(), -Vec3::x()] {
            let mut yard = hilly();
            let train = yard.train(&[plan], 0);
            yard.order(train[0].bogies[0], CartOrder::Aim(way));
            lap(&mut yard, &train, |_| {});
            assert_near(yard.pose(&train[0]).rotation().matrix() * Vec3::x(), Vec3::x(), 1e-9);
        }
    }
}

#[test]
fn carriages_of_one_train_do_not_block_each_other_even_if_built_touching() {
    for plans in [[SHORT, SHORT, SHORT], [LONG, TROLLEY, LONG], [TROLLEY, TROLLEY, SHORT]] {
        // The links are drawn out on a long first side.
        let mut yard = Yard::new().around([48, 0, 0]);
        yard.track(&HILLY.map(|[x, y, z]| [if x > 20 { x + 60 } else { x }, y, z]));
        // A chimney at each end of the first, as tall as a train can be built here.
        [0, plans[0].0 - 1]
            .into_iter()
            .for_each(|x| yard.fill([x, Y + 2, 0], [x, Y + 4, 0], "stone"));
        let train = yard.train(&plans, 0);
        lap(&mut yard, &train, |_| {});
    }
}

#[test]
fn a_train_slows_to_a_limit_that_the_operator_lowers() {
    let mut yard = straight();
    let train = yard.train(&[SHORT, SHORT], 4);
    yard.control(&train, Control::Forward);
    yard.send_off(&train[0], 10.0);
    yard.glide(&train, 10);
    let mut config = yard.server.config().clone();
    (config.limits.step_blocks, config.limits.step_degrees) = (0.125, 2.0);
    yard.server.configure(config.clone()).unwrap();
    yard.glide(&train, 40);
    assert!((yard.x(&train[0]) - 10.5).abs() < 0.01, "{}", yard.x(&train[0]));

    let laps = [None, Some(config)].map(|config| {
        let mut yard = hilly();
        config.into_iter().for_each(|config| yard.server.configure(config).unwrap());
        let train = yard.train(&[SHORT], 0);
        lap(&mut yard, &train, |_| {})
    });
    assert!(laps[1] > 2 * laps[0], "{laps:?}");
}

#[test]
fn a_train_that_is_slowed_for_a_corner_has_its_speed_again_after_it() {
    let (mut laden, mut bare) = (hilly(), hilly());
    let (coach, cart) = (laden.coach(20, TROLLEY), bare.launch(21, "minecart", 4.0));
    laden.send_off(&coach, 4.0);
    laden.glide(coach.alone(), 300);
    bare.run(300);
    assert!(bare.spot(cart).z > 10.0);
    assert_near(laden.spot(coach.bogies[0]), bare.spot(cart), 1e-5);
}

#[test]
fn riders_stand_and_machines_work_through_corners_and_slopes() {
    let mut yard = hilly();
    yard.counter([0, Y + 2, -1], 0);
    yard.stock([0, Y + 2, 1], "chest", []);
    yard.stock([0, Y + 3, 1], "hopper[facing=down]", [stack("apple", 20)]);
    let train = yard.train(&[LONG, TROLLEY], 4);
    let deck = f64::from(Y + 2);
    yard.join(PLAYER, &overworld(), vec(3.5, deck, 1.4)).unwrap();
    let riders = [(PLAYER, train[0].id), (yard.mob(vec(11.2, deck, -0.2)), train[1].id)];
    yard.run(2);
    let places = riders.map(|(rider, deck)| yard.local(rider, deck));
    let (count, ticks) = (yard.holdings(train[0].id, [0, 1, 0]).count, yard.ticks());
    lap(&mut yard, &train, |yard| {
        for (rider, deck) in riders {
            let berth = yard.entity(rider).actor.berth.unwrap();
            assert_eq!((berth.carrier, berth.hold), (deck, Hold::Standing));
        }
    });
    for ((rider, deck), place) in riders.into_iter().zip(places) {
        assert_near(yard.local(rider, deck), place, 0.05);
    }
    let counted = yard.holdings(train[0].id, [0, 1, 0]).count - count;
    assert_eq!(counted as u64, yard.ticks() - ticks);
    assert_eq!(yard.holdings(train[0].id, [0, 1, 2]).items, [(0, stack("apple", 20))]);
}

#[test]
fn a_furnace_cart_pulls_a_carriage_and_the_clock_takes_it_back_when_it_lets_go() {
    let mut yard = straight();
    let (coach, engine) = (yard.coach(0, SHORT), yard.launch(4, "furnace_minecart", 0.0));
    yard.order(engine, CartOrder::Couple(coach.bogies[1], Spacing::Standard));
    yard.stand_by(7);
    yard.give(&pocket(), stack("coal", 1));
    yard.use_cart(PLAYER, engine).unwrap();
    yard.game.teleport(PLAYER, &overworld(), vec(-20.5, Y.into(), 0.5)).unwrap();
    yard.glide(coach.alone(), 100);
    assert!((yard.speed(&coach) - 3.0).abs() < 1e-6 && yard.motion(engine).pace == Pace::Stepped);
    yard.order(engine, CartOrder::Uncouple(coach.bogies[1]));
    yard.glide(coach.alone(), 170);
    assert_eq!((yard.speed(&coach), yard.motion(engine).speed), (0.0, 4.0));
}

#[test]
fn a_carriage_runs_as_true_at_the_world_border() {
    let far = 29_999_900;
    let mut yard = Yard::new().around([far, 0, 0]);
    yard.track(&HILLY.map(|[x, y, z]| [x + far, y, z]));
    let train = [yard.coach(far, SHORT)];
    yard.control(&train, Control::Forward);
    yard.glide(&train, 600);
    assert_eq!(yard.speed(&train[0]), 10.0);
}

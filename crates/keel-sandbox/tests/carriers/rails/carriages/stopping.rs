//! What stops a train, and how it gets away again.

use keel_oracle::{Body, Placement, separation};
use keel_server::contact::Obstacle;

use super::{
    wandering::{cube, placement},
    *,
};

impl Yard {
    /// Rolls until the train is at rest, and gives the ends of its first hindered tick.
    #[track_caller]
    fn run_into(&mut self, train: &[Coach]) -> Vec<End> {
        let mut ends = Vec::new();
        for _ in 0..400 {
            let motions = self.roll(train, 1);
            if ends.is_empty() && motions.iter().any(|it| it.end != End::Clear) {
                assert!(motions.iter().all(|it| it.fraction == motions[0].fraction));
                ends.extend(motions.into_iter().map(|it| it.end));
            }
            if !ends.is_empty() && self.speed(&train[0]) == 0.0 {
                return ends;
            }
        }
        panic!("it has not stopped, at {:?}", self.spot(train[0].bogies[0]));
    }
}

#[test]
fn a_whole_train_stops_at_a_block_that_only_its_last_carriage_meets() {
    let mut yard = straight();
    yard.set([2, Y + 2, 0], "stone");
    let train = yard.train(&[SHORT, SHORT], 4);
    yard.set([20, Y + 2, 0], "stone");
    yard.send_off(&train[0], 9.0);
    assert_matches!(
        yard.run_into(&train)[..],
        [End::Blocked(hit), End::Coupled(cause)]
            if cause == train[0].id && hit.obstacle_cell == [20, Y + 2, 0].into()
    );
    assert!((yard.x(&train[0]) - 17.5).abs() < 1e-5);
    assert_eq!(yard.roll(&train, 5), []);
}

#[test]
fn a_driven_train_presses_on_an_obstacle_backs_away_and_goes_on_once_that_is_gone() {
    // On a straight, in a corner, on the climb and on the way down.
    let blocks = [[20, Y + 1, 1], [31, Y + 1, 3], [29, Y + 5, 27], [10, Y + 4, 25]];
    for (block, plan) in blocks.into_iter().flat_map(|it| [(it, SHORT), (it, TROLLEY)]) {
        let mut yard = hilly();
        let train = yard.train(&[plan, plan], 4);
        let cart = train[0].bogies[0];
        yard.set(block, "stone");
        yard.control(&train, Control::Forward);
        assert_matches!(yard.run_into(&train)[..], [End::Coupled(_), End::Blocked(_)]);
        let stopped = yard.spot(cart);
        yard.roll(&train, 20);
        assert_near(yard.spot(cart), stopped, 0.01);
        assert_eq!(yard.speed(&train[0]), 0.0, "at {block:?}");

        yard.order(cart, CartOrder::Aim(-yard.motion(cart).heading()));
        yard.glide(&train, 30);
        assert!((yard.spot(cart) - stopped).norm() > 0.5, "at {block:?}");
        yard.send_off(&train[0], 5.0);
        yard.run_into(&train);
        assert_near(yard.spot(cart), stopped, 0.02);
        yard.set_block(&overworld(), block.into(), None).unwrap();
        yard.glide(&train, 40);
        assert!((yard.spot(cart) - stopped).norm() > 0.5, "at {block:?}");
    }
}

#[test]
fn a_coasting_carriage_ends_against_what_it_meets_in_a_corner() {
    let mut yard = hilly();
    let train = [yard.coach(20, SHORT)];
    yard.set([31, Y + 1, 3], "stone");
    yard.send_off(&train[0], 8.0);
    yard.run_into(&train);
    let deck = Vec::from_iter(cuboid([0; 3], [2, 0, 2]).map(cube));
    let deck = Body { blocks: &deck, placement: placement(&yard.pose(&train[0]), &Step::STILL) };
    let block = Body { blocks: &[cube([31, Y + 1, 3])], placement: Placement::WORLD };
    let gap = separation(deck, block, 0.0);
    assert!((-1e-6..0.005).contains(&gap), "it has stopped {gap} blocks away");
}

#[test]
fn a_train_stops_rather_than_crush_someone() {
    let mut yard = straight();
    let train = yard.train(&[SHORT, SHORT], 4);
    yard.fill([20, Y + 1, 1], [20, Y + 3, 1], "stone");
    yard.fill([16, Y, 1], [20, Y, 1], "stone");
    let mob = yard.mob(vec(18.5, f64::from(Y + 1), 1.5));
    yard.send_off(&train[0], 6.0);
    assert_eq!(yard.run_into(&train), [End::Coupled(train[1].id), End::Crushing(mob)]);
    assert_near(yard.feet(mob), vec(19.7, f64::from(Y + 1), 1.5), 1e-4);
    assert!((yard.x(&train[1]) - 16.9).abs() < 1e-4);
}

#[test]
fn a_train_stops_at_a_free_carrier_and_at_the_end_of_its_track() {
    let mut yard = straight();
    let train = [yard.coach(0, SHORT)];
    let raft = yard.raft([10, Y + 1, 1], [10, Y + 1, 1]);
    yard.send_off(&train[0], 8.0);
    assert_matches!(
        yard.run_into(&train)[..],
        [End::Blocked(hit)] if hit.obstacle == Obstacle::Body(raft.uuid)
    );
    yard.send_off(&train[0], -10.0);
    yard.glide(&train, 200);
    assert_eq!((yard.x(&train[0]), yard.speed(&train[0])), (-29.5, 0.0));
}

#[test]
fn trains_that_meet_bounce_with_their_carriages_on_their_bogies() {
    for (speeds, x) in [[8.0, -8.0], [10.0, -3.0], [9.0, 2.0], [6.0, 0.0]]
        .into_iter()
        .flat_map(|speeds| [(speeds, 9), (speeds, 10), (speeds, 11)])
    {
        let mut yard = straight();
        let both = [yard.coach(0, TROLLEY), yard.coach(x, TROLLEY)];
        both.iter().zip(speeds).for_each(|(coach, speed)| yard.send_off(coach, speed));
        for _ in 0..30 {
            yard.roll(&both, 1);
            assert!(yard.x(&both[1]) - yard.x(&both[0]) > 3.0 - 1e-6);
        }
        for (coach, other) in both.iter().zip(speeds.into_iter().rev()) {
            assert!((yard.speed(coach) - other).abs() < 0.7, "{speeds:?}: {}", yard.speed(coach));
        }
    }
}

#[test]
fn a_loose_cart_strikes_a_carriage_at_its_end_and_sets_it_rolling() {
    let mut yard = straight();
    let train = [yard.coach(0, TROLLEY)];
    let cart = yard.launch(-4, "minecart", 3.0);
    yard.glide(&train, 40);
    assert!(yard.speed(&train[0]) > 1.0);
    assert_near(yard.spot(cart), vec(-0.5, Y.into(), 0.5), 0.01);
}

#[test]
fn two_trains_that_reach_a_cross_together_keep_their_carriages() {
    let mut yard = straight();
    yard.track(&[[10, Y, -10], [10, Y, 20]]);
    yard.set(
        [10, Y, 0],
        "keel:junction_rail[east=true,north=true,powered=false,south=true,west=true]",
    );
    let coach = yard.coach(3, (1, 0, &[0]));
    let other = yard.raft([10, Y + 1, -7], [10, Y + 1, -7]);
    let cart = yard.try_cart([10, Y, -7], cart_key("minecart"), Side::South).unwrap();
    yard.try_mount(other, &[cart]).unwrap();
    [coach.bogies[0], cart]
        .into_iter()
        .for_each(|it| yard.order(it, CartOrder::Control(Control::Forward)));
    for _ in 0..90 {
        yard.roll(coach.alone(), 1);
        let middle = yard.carrier(other).pose().world_from_local(vec(0.5, -1.0, 0.5));
        assert_near(middle, yard.spot(cart), 1e-6);
    }
    assert!(yard.x(&coach) > 12.0 && yard.spot(cart).z > 2.0);
}

#[test]
fn a_driven_carriage_stays_at_the_end_of_the_track() {
    let mut yard = straight();
    let train = [yard.coach(0, SHORT)];
    yard.control(&train, Control::Forward);
    yard.run(400);
    let end = yard.x(&train[0]);
    yard.run(20);
    assert!(end > 10.0 && yard.x(&train[0]) == end, "{end} {}", yard.x(&train[0]));
}

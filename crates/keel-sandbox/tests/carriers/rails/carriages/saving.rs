//! What restarts and power cuts do to carriages.

use super::*;

fn under_way() -> (Yard, Vec<Coach>) {
    let mut yard = hilly();
    yard.stock([1, Y + 2, 0], "chest", [stack("apple", 7)]);
    let train = yard.train(&[SHORT, TROLLEY], 1);
    yard.control(&train, Control::Forward);
    (yard, train)
}

/// Ticks until the train has moved, as it does not while its carriages and their chunks arrive.
#[track_caller]
fn advance(yard: &mut Yard) {
    let has_moved = |_| yard.tick().unwrap().motions.iter().any(|it| it.fraction > 0.0);
    assert!((0..10).any(has_moved));
}

fn snapshot(yard: &Yard, train: &[Coach]) -> Vec<(Pose, CartState)> {
    train.iter().map(|coach| (yard.pose(coach), yard.motion(coach.bogies[0]))).collect()
}

#[test]
fn restarts_change_no_bit_of_a_train_s_motion() {
    let ((mut steady, train), (mut restarted, _)) = (under_way(), under_way());
    for _ in 0..16 {
        restarted.restart();
        for _ in 0..37 {
            advance(&mut steady);
            advance(&mut restarted);
            assert_eq!(snapshot(&restarted, &train), snapshot(&steady, &train));
        }
    }
}

#[test]
fn a_power_cut_takes_carriages_and_carts_back_to_one_moment() {
    let (mut steady, train) = under_way();
    let history =
        Vec::from_iter((0..400).map(|_| (advance(&mut steady), snapshot(&steady, &train)).1));
    let (mut yard, mut reached) = (under_way().0, 0);
    yard.save().unwrap();
    for ticks in [7, 31, 63, 120, 45] {
        for tick in 0..ticks {
            advance(&mut yard);
            // Other business makes commits long before the carriages are due to be saved.
            if tick % 20 == 3 {
                yard.set([-20 - ticks % 11, Y, tick % 60], "rail[shape=east_west]");
            }
        }
        yard.crash();
        advance(&mut yard);
        let now = snapshot(&yard, &train);
        let at = history.iter().position(|then| *then == now).expect("it has never been there");
        assert!(at > reached, "nothing was saved in {ticks} ticks");
        reached = at;
    }
    assert_eq!(yard.items(), 7);
}

#[test]
fn a_power_cut_leaves_a_mounting_or_an_unmounting_whole_or_undone() {
    for mounts in [true, false] {
        let outcomes = [0, 1, 2, 3].map(|ticks| {
            let mut yard = straight();
            let coach = if mounts { yard.unmounted(0, SHORT) } else { yard.coach(0, SHORT) };
            yard.save().unwrap();
            yard.ask(|server, host| match mounts {
                true => server.mount(host, GAME, coach.id, &coach.bogies).unwrap(),
                false => server.unmount(host, GAME, coach.id).unwrap(),
            });
            yard.run(ticks);
            yard.crash();
            let mut yard = yard.around([0; 3]);
            yard.run(2);
            let is_mounted = yard.server.carriage(coach.id.uuid).is_some();
            assert_eq!(yard.carrier(coach.id).attachments().len(), usize::from(is_mounted));
            yard.send_off(&coach, 1.0);
            yard.run(10);
            assert_eq!((yard.position(coach.id).x > 0.0, yard.x(&coach) > 0.5), (is_mounted, true));
            is_mounted == mounts
        });
        assert_eq!(outcomes, [false, false, true, true]);
    }
}

//! A train waits for all its carriages.

use keel_server::contact::Work;

use super::*;

#[test]
fn a_train_waits_with_its_speed_while_a_chunk_under_one_carriage_does_not_tick() {
    let (mut halted, mut plain) = (straight(), straight());
    let [train, _] = [&mut halted, &mut plain].map(|yard| {
        let train = yard.train(&[SHORT, SHORT], 20);
        yard.send_off(&train[0], 6.0);
        yard.glide(&train, 3);
        train
    });
    let chunk = ChunkPos::new(1, 0);
    halted.world().halt(chunk, true);
    for _ in 0..10 {
        let ends = Vec::from_iter(halted.roll(&train, 1).into_iter().map(|it| it.end));
        assert_eq!(ends, [End::Coupled(train[1].id), End::Paused(Pause::NotTicking(chunk))]);
        assert_eq!(halted.motion(train[0].bogies[0]).pace, Pace::Paused);
    }
    halted.world().halt(chunk, false);
    // The chunk ticks again from the end of the next tick.
    halted.roll(&train, 1);
    for yard in [&mut halted, &mut plain] {
        yard.glide(&train, 20);
    }
    assert_eq!(halted.motion(train[0].bogies[0]), plain.motion(train[0].bogies[0]));
}

#[test]
fn a_train_keeps_its_own_chunks_while_it_rolls_and_then_sleeps() {
    let mut yard = attended();
    yard.line(0..=200);
    let train = yard.train(&[SHORT, SHORT], 4);
    yard.send_off(&train[0], 10.0);
    yard.restart();
    let mut most = 0;
    for _ in 0..520 {
        yard.run(1);
        most = most.max(yard.world().loaded_chunks().len());
    }
    assert!((yard.x(&train[0]) - 125.5).abs() < 0.01 && (1..=10).contains(&most), "{most}");
    yard.run(150);
    assert_eq!(
        (yard.residency(train[0].id), yard.world().loaded_chunks()),
        (State::Dormant, vec![])
    );

    yard.send_off(&train[0], -2.0);
    assert_eq!(yard.tick().unwrap().paused.len(), 2);
    yard.run(5);
    yard.glide(&train, 100);
    assert!((yard.x(&train[0]) - 120.5).abs() < 0.01);
}

#[test]
fn a_quarantined_carriage_holds_its_train_until_it_is_back_or_its_bogie_is_broken() {
    let mut yard = straight();
    yard.set([7, Y + 2, 0], "ballast:pump");
    let train = yard.train(&[SHORT, SHORT], 4);
    yard.send_off(&train[0], 4.0);
    let restart = |yard: &mut Yard, removed: &[&str]| {
        yard.options.removed_mods = removed.iter().map(|&it| it.into()).collect();
        yard.restart();
        let before = yard.x(&train[0]);
        yard.run(20);
        yard.x(&train[0]) - before
    };
    assert_eq!((restart(&mut yard, &["ballast"]), yard.speed(&train[0])), (0.0, 4.0));
    assert!(restart(&mut yard, &[]) > 2.0);
    yard.glide(&train, 1);

    assert_eq!(restart(&mut yard, &["ballast"]), 0.0);
    let (before, bogie) = (yard.x(&train[0]), train[1].bogies[1]);
    yard.attend(chunks([-1, -1], [1, 1]));
    yard.ask(|server, host| server.break_cart(host, GAME, bogie, Spoils::Drop)).unwrap();
    yard.glide(&train[..1], 20);
    assert!(yard.x(&train[0]) > before + 2.0);
}

#[test]
fn a_spent_quota_defers_whole_trains_and_each_has_its_turn() {
    let starved = |it: &mut Options| it.server.tick_work = Work { boxes: 1, iterations: 1 };
    let mut yard = Yard::with(starved).around([0; 3]);
    yard.line(-64..=79);
    // More carriages than there are lanes, each of which sweeps one whatever the quota.
    let coaches = Vec::from_iter((0..24).map(|it| yard.coach(it * 5 - 60, (1, 0, &[0]))));
    for train in coaches.chunks(8) {
        for [rear, front] in train.array_windows() {
            yard.order(rear.bogies[0], CartOrder::Couple(front.bogies[0], Spacing::Present));
        }
        yard.send_off(&train[0], 2.0);
    }
    let motions = yard.roll(&coaches, 21);
    assert!(motions.iter().any(|it| it.end == End::Deferred));
    for (index, coach) in coaches.iter().enumerate() {
        let gone = yard.x(coach) - (index as f64 * 5.0 - 59.5);
        assert!(gone > 0.5 && yard.speed(coach) > 1.5, "carriage {index} went {gone}");
    }
}

#[test]
fn a_train_stands_still_while_its_dimension_is_parked() {
    let mut yard = straight();
    let train = yard.train(&[SHORT], 0);
    yard.send_off(&train[0], 4.0);
    yard.park(&overworld()).unwrap();
    yard.run(20);
    assert_eq!(yard.x(&train[0]), 0.5);
    yard.unpark(&overworld()).unwrap();
    yard.run(3);
    yard.glide(&train, 20);
    assert!(yard.x(&train[0]) > 4.0);
}

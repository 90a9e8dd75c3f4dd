//! When a carriage or a bogie goes, the other is free.

use super::*;

#[test]
fn the_end_of_a_carriage_frees_its_bogies() {
    let endings: [fn(&mut Yard, CarrierId); 4] = [
        |yard, id| yard.land(id).unwrap(),
        |yard, id| yard.ask(|server, host| server.destroy(host, GAME, id)).unwrap(),
        |yard, id| yard.ask(|server, host| server.dismantle(host, GAME, id, &[pocket()])).unwrap(),
        |yard, id| {
            for x in 0..3 {
                assert!(yard.server.carriage(id.uuid).is_some());
                let cell = yard.cell_id(id, [x, 0, 0]);
                yard.ask(|server, host| server.mine(host, GAME, cell, Spoils::Drop)).unwrap();
            }
        },
    ];
    for end in endings {
        let mut yard = straight();
        yard.stand_by(-9);
        let coach = yard.coach(0, (3, 0, &[0, 2]));
        yard.send_off(&coach, 8.0);
        end(&mut yard, coach.id);
        assert_eq!(
            (yard.server.carriages(), yard.server.carriage_on(coach.bogies[0])),
            (vec![], None)
        );
        yard.restart();
        yard.run(20);
        assert_eq!(yard.motion(coach.bogies[0]).pace, Pace::Free);
        assert!((yard.x(&coach) - 8.3).abs() < 1e-6);
    }
}

#[test]
fn a_carriage_that_has_turned_a_corner_can_be_docked_and_set_down() {
    let mut yard = hilly();
    let train = [yard.coach(20, SHORT)];
    let id = train[0].id;
    yard.send_off(&train[0], 3.7);
    yard.glide(&train, 300);
    yard.ask(|server, host| server.unmount(host, GAME, id)).unwrap();
    while let Some(step) = docking_step(yard.carrier(id), &Limits::DEFAULT).unwrap() {
        yard.sail(id, step, 1);
    }
    yard.land(id).unwrap();
    assert_eq!(yard.blocks([29, Y + 1, 1], [31, Y + 1, 12]).len(), 9);
}

#[test]
fn a_lost_bogie_leaves_a_free_carrier_with_all_that_it_held() {
    let losses: [fn(&mut Yard, &Coach); 3] = [
        |yard, coach| {
            let storage = Spoils::Store(&[pocket()]);
            yard.ask(|server, host| server.break_cart(host, GAME, coach.bogies[0], storage))
                .unwrap();
        },
        |yard, coach| {
            let rail = yard.motion(coach.bogies[1]).rail.unwrap();
            yard.set_block(&overworld(), rail, None).unwrap();
        },
        // Neither derails, but the link between them is cut.
        |yard, coach| {
            let rail = yard.motion(coach.bogies[0]).rail.unwrap().moved([2, 0, 0]);
            yard.set_block(&overworld(), rail, None).unwrap();
        },
    ];
    for lose in losses {
        let mut yard = straight();
        yard.stand_by(-9);
        yard.stock([1, Y + 2, 0], "chest", [stack("apple", 7)]);
        let train = yard.train(&[LONG, SHORT], 4);
        yard.send_off(&train[0], 5.0);
        yard.glide(&train, 10);
        let (before, ahead) = (yard.carrier(train[0].id).clone(), yard.x(&train[1]));
        lose(&mut yard, &train[0]);
        yard.glide(&train[1..], 10);
        assert_eq!(yard.carrier(train[0].id), &before);
        assert!(yard.x(&train[1]) > ahead + 2.0);
        yard.restart();
        let mut yard = yard.around([0; 3]);
        yard.run(2);
        assert_eq!(yard.holdings(train[0].id, [1, 1, 1]).items, [(0, stack("apple", 7))]);
        yard.assert_free(&train[0]);
        assert_eq!(yard.server.carriages(), [train[1].id.uuid]);
    }
}

#[test]
fn a_dormant_carriage_is_freed_too_and_can_be_mounted_again() {
    let mut yard = straight();
    let mut coach = yard.coach(0, SHORT);
    yard.restart();
    yard.set_block(&overworld(), [2, Y, 0].into(), None).unwrap();
    yard.run(1);
    assert_eq!((yard.residency(coach.id), yard.server.carriages()), (State::Dormant, vec![]));

    let mut yard = yard.around([0; 3]);
    yard.line(2..=2);
    yard.run(5);
    coach.bogies = yard.server.carts_under(coach.id).unwrap();
    yard.try_mount(coach.id, &coach.bogies).unwrap();
    yard.send_off(&coach, 5.0);
    yard.glide(coach.alone(), 20);
    assert!(yard.x(&coach) > 5.0);
}

#[test]
fn edits_that_leave_the_bogies_where_they_are_keep_the_carriage() {
    let mut yard = straight();
    let train = [yard.coach(0, LONG)];
    yard.send_off(&train[0], 5.0);
    for _ in 0..30 {
        let x = yard.x(&train[0]) as i32;
        yard.special(x + 2, "detector_rail");
        yard.glide(&train, 1);
    }
    assert!(yard.x(&train[0]) > 7.0);
}

//! What can be mounted, and what a carriage refuses.

use super::*;

#[test]
fn a_mounted_carrier_stays_where_it_was_and_goes_with_its_carts() {
    let mut yard = straight();
    let coach = yard.unmounted(0, LONG);
    let (before, spare) = (yard.pose(&coach), yard.launch(9, "minecart", 0.0));
    assert_eq!(yard.server.carts_under(coach.id), Ok(coach.bogies.clone()));
    yard.ask(|server, host| server.drive(host, GAME, coach.id, slide(0.0, 1.0, 0.0))).unwrap();
    yard.try_mount(coach.id, &coach.bogies).unwrap();
    assert_eq!((yard.roll(coach.alone(), 3), yard.pose(&coach)), (vec![], before));
    let carriage = yard.server.carriage_on(coach.bogies[1]).unwrap();
    assert_eq!((carriage.carrier, &carriage.bogies), (coach.id.uuid, &coach.bogies));
    assert_eq!(
        (yard.server.carriages(), yard.server.carriage_on(spare)),
        (vec![coach.id.uuid], None)
    );

    yard.send_off(&coach, -8.0);
    yard.glide(coach.alone(), 40);
    assert_near(yard.position(coach.id), before.translation() - Vec3::x() * 15.2, 1e-6);
}

#[test]
fn a_mounting_that_cannot_be_is_refused_with_its_cause_and_changes_nothing() {
    let mut yard = straight();
    let (coach, taken) = (yard.unmounted(0, (5, 1, &[0, 2, 4])), yard.coach(10, SHORT));
    let &[west, middle, east] = &coach.bogies[..] else { unreachable!() };
    let far = yard.launch(30, "minecart", 0.0);
    let state = |yard: &Yard| {
        (yard.server.rails(&overworld()).unwrap().records(), yard.carrier(coach.id).clone())
    };
    let before = state(&yard);
    let cases: [(&[Uuid], Refusal); 8] = [
        (&[], CarriageError::BogieCount.into()),
        (&[west, west], CarriageError::BogieCount.into()),
        (&coach.bogies, CarriageError::BogieCount.into()),
        (&[west, far], CarriageError::NotUnder(far).into()),
        (&[taken.bogies[0]], CarriageError::Bogie(taken.bogies[0]).into()),
        (&[PLAYER], RailError::NoCart(PLAYER).into()),
        (&[west, east], RailError::CannotCouple.into()),
        // This is found only after the two have been coupled: the third is under the deck's end.
        (&[west, middle], RailError::NoRoom.into()),
    ];
    for (carts, cause) in cases {
        assert_eq!(yard.try_mount(coach.id, carts), Err(cause));
        assert!(state(&yard) == before, "{carts:?} changed something");
    }
    assert_eq!(yard.try_mount(taken.id, &[far]), refused(CarriageError::Mounted));
    let unmounting = yard.ask(|server, host| server.unmount(host, GAME, coach.id));
    assert_eq!(unmounting, refused(CarriageError::NotMounted));

    yard.ask(|server, host| server.board_cart(host, GAME, middle, PLAYER)).unwrap();
    assert_eq!(yard.try_mount(coach.id, &[middle]), Err(Refusal::ActorInTheWay(PLAYER)));
}

#[test]
fn a_carrier_must_lie_square_to_its_bogies_but_may_face_any_way() {
    let mut yard = straight();
    let id = yard.raft([0, Y + 1, 0], [0, Y + 1, 0]);
    let cart = yard.launch(0, "minecart", 0.0);
    yard.sail(id, step(Vec3::zeros(), 5.0), 1);
    assert_eq!(yard.try_mount(id, &[cart]), refused(CarriageError::Askew));
    yard.sail(id, step(Vec3::zeros(), 5.0), 17);
    yard.try_mount(id, &[cart]).unwrap();
    let before = *yard.carrier(id).pose();
    yard.order(cart, CartOrder::Speed(8.0));
    yard.run(20);
    assert_near(yard.position(id), before.translation() + Vec3::x() * 7.8, 1e-6);
    assert_eq!(yard.carrier(id).pose().rotation(), before.rotation());
}

#[test]
fn nothing_takes_a_carriage_off_its_bogies_by_accident() {
    let mut yard = straight();
    let coach = yard.coach(0, SHORT);
    let (id, [west, east]) = (coach.id, [coach.bogies[0], coach.bogies[1]]);
    yard.ask(|server, host| {
        let mounted = refused(CarriageError::Mounted);
        assert_eq!(server.drive(host, GAME, id, slide(0.0, 1.0, 0.0)), mounted);
        assert_eq!(server.transfer(host, GAME, id, &nether(), Pose::IDENTITY), mounted);
        let bogie = refused(CarriageError::Bogie(west));
        assert_eq!(server.order_cart(host, GAME, west, CartOrder::Uncouple(east)), bogie);
        assert_eq!(server.board_cart(host, GAME, west, PLAYER), bogie);
        let detached = server.detach(host, GAME, &Bearer::Carrier(id), &key("keel:bogies"));
        assert_eq!(detached, refused(CarriageError::Reserved));
    });
    let ram = yard.raft([1, Y + 1, 4], [1, Y + 1, 4]);
    let before = yard.pose(&coach);
    (0..5).for_each(|_| _ = yard.drive(ram, slide(0.0, 0.0, -1.0)));
    assert_eq!((yard.pose(&coach), yard.position(ram).z), (before, 2.0));
}

#[test]
fn a_savepoint_takes_back_a_mounting_and_an_unmounting() {
    let mut yard = straight();
    let coach = yard.unmounted(0, SHORT);
    let undone = |yard: &mut Yard, request: &dyn Fn(&mut Server, &mut dyn Host)| {
        yard.ask(|server, host| {
            server.follow_blocks(host);
            let savepoint = server.begin().unwrap();
            request(server, host);
            server.roll_back(host, savepoint);
        });
    };
    undone(&mut yard, &|server, host| server.mount(host, GAME, coach.id, &coach.bogies).unwrap());
    assert_eq!(yard.carrier(coach.id).attachments(), []);
    assert_eq!(yard.server.rails(&overworld()).unwrap().train(coach.bogies[0]).len(), 1);

    yard.try_mount(coach.id, &coach.bogies).unwrap();
    undone(&mut yard, &|server, host| server.unmount(host, GAME, coach.id).unwrap());
    undone(&mut yard, &|server, host| server.destroy(host, GAME, coach.id).unwrap());
    yard.send_off(&coach, 8.0);
    yard.glide(coach.alone(), 20);
    assert!(yard.x(&coach) > 8.0);
}

#[test]
fn a_player_mounts_drives_and_unmounts_what_it_reaches_and_may_steer() {
    let mut yard = straight();
    let coach = yard.unmounted(0, SHORT);
    let cause = |outcome: Result<(), Error>| outcome.unwrap_err().to_string();
    yard.stand_by(20);
    assert_eq!(cause(yard.mount(PLAYER, coach.id, &[])), Refusal::OutOfReach.to_string());
    yard.stand_by(-2);
    yard.mount(PLAYER, coach.id, &[]).unwrap();
    assert_eq!(cause(yard.mount(PLAYER, coach.id, &[])), CarriageError::Mounted.to_string());

    let tender = yard.launch(-2, "minecart", 0.0);
    yard.order(tender, CartOrder::Couple(coach.bogies[0], Spacing::Present));
    yard.game.permit(Caller::Actor(PLAYER), Action::Steer, coach.id, false);
    let forbidden = Refusal::Forbidden(Action::Steer).to_string();
    assert_eq!(cause(yard.shove_cart(PLAYER, tender)), forbidden);
    assert_eq!(cause(yard.unmount(PLAYER, coach.id)), forbidden);
    assert_eq!(cause(yard.break_cart(PLAYER, tender)), forbidden);
    assert_eq!(cause(yard.ride(PLAYER, tender)), forbidden);

    yard.game.permit(Caller::Actor(PLAYER), Action::Steer, coach.id, true);
    yard.game.teleport(PLAYER, &overworld(), vec(1.5, f64::from(Y + 2), 0.5)).unwrap();
    yard.control_carriage(PLAYER, coach.id, Control::Forward).unwrap();
    yard.glide(coach.alone(), 40);
    assert!(yard.feet(PLAYER).x > 5.0);
    yard.order(coach.bogies[1], CartOrder::Control(Control::Brake));
    assert_eq!(yard.motion(coach.bogies[0]).control, Control::Brake);
    yard.unmount(PLAYER, coach.id).unwrap();
    assert_eq!(yard.motion(coach.bogies[0]).control, Control::Coast);
    assert_eq!(yard.carrier(coach.id).attachments(), []);
    yard.assert_free(&coach);
}

//! Who and what goes along when a carrier is sent elsewhere.

use std::assert_matches;

use crate::yard::*;

fn turned(translation: Vec3, turn_degrees: Vec3) -> Pose {
    let rotation = Rotation::from_turn(turn_degrees.map(f64::to_radians)).unwrap();
    Pose::new(translation, Vec3::repeat(0.5), rotation).unwrap()
}

#[test]
fn those_on_deck_go_along_with_a_transfer_in_the_tick_of_assembly() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([2, 64, 2], [6, 64, 5], "oak_planks");
    let (aboard, ashore) = (yard.mob(vec(3.5, 65.0, 3.5)), yard.mob(vec(6.5, 65.0, 3.5)));
    yard.run(2);
    let jumper = yard.mob(vec(4.5, 66.0, 4.5));
    let id = yard.lift([2, 64, 2], [5, 64, 5]);
    let pose = turned(vec(20.0, 80.0, 2.0), Vec3::zeros());
    yard.ask(|server, host| server.transfer(host, GAME, id, &overworld(), pose)).unwrap();
    yard.run(20);
    assert_near(yard.local(aboard, id), vec(1.5, 1.0, 1.5), 1e-9);
    assert_near(yard.local(jumper, id), vec(2.5, 1.0, 2.5), 1e-9);
    assert_eq!(yard.feet(ashore), vec(6.5, 65.0, 3.5));
}

#[test]
fn a_transfer_that_tilts_the_deck_leaves_its_riders_on_top_of_it() {
    for degrees in [vec(1.0, 0.0, 0.0), vec(10.0, 0.0, 0.0), vec(20.0, 70.0, -20.0)] {
        let mut yard = Yard::new().around([0; 3]);
        let id = yard.raft([0, 64, 0], [4, 64, 4]);
        let mob = yard.mob(vec(2.5, 65.0, 2.5));
        yard.run(2);
        yard.send(id, &nether(), turned(vec(20.0, 80.0, 0.0), degrees)).unwrap();
        yard.run(40);
        assert_eq!(yard.hold(mob), Some(Hold::Standing), "at {degrees:?}");
        assert_near(yard.local(mob, id), vec(2.5, 1.0, 2.5), 0.25);
    }
}

#[test]
fn a_transfer_that_turns_a_wall_into_a_rider_makes_room_or_is_refused() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([0, 64, 0], [4, 64, 4], "oak_planks");
    yard.fill([0, 65, 0], [4, 66, 0], "oak_planks");
    let id = yard.lift([0, 64, 0], [4, 66, 4]);
    let mob = yard.mob(vec(2.5, 65.0, 1.301));
    yard.run(2);

    let capsized = turned(vec(20.0, 80.0, 0.0), vec(180.0, 0.0, 0.0));
    assert_matches!(yard.send(id, &nether(), capsized), Err(Refusal::ActorInTheWay(it)) if it == mob);
    yard.send(id, &nether(), turned(vec(20.0, 80.0, 0.0), vec(0.0, 45.0, 0.0))).unwrap();
    let half_diagonal = 0.3 * 2_f64.sqrt();
    assert!(yard.local(mob, id).z >= 1.0 + half_diagonal, "{:?}", yard.local(mob, id));
}

#[test]
fn a_transfer_that_is_rolled_back_gives_its_tickets_back_to_the_source() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([4, 64, 4], [6, 64, 6]);
    let pose = turned(vec(4.0, 64.0, 4.0), Vec3::zeros());
    loop {
        let outcome = yard.ask(|server, host| {
            server.transaction(host, |server, host| {
                server.transfer(host, GAME, id, &nether(), pose)?;
                Err::<(), _>(Refusal::Changed)
            })
        });
        yard.run(1);
        if outcome == Err(Refusal::Changed) {
            break;
        }
        assert!(yard.ticks() < 10, "{outcome:?}");
    }
    yard.run(300);
    assert_eq!(yard.residency(id), State::Resident);
    assert_eq!(yard.game.dimension(&nether()).unwrap().loaded_chunks(), []);
}

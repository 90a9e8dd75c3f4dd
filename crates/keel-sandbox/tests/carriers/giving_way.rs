//! Items and arrows ride and are pushed, but stop nothing.

use keel_sandbox::Kind;

use crate::yard::*;

fn drop_apples(yard: &mut Yard, feet: Vec3) -> Uuid {
    yard.game.spawn(&overworld(), Kind::Item(stack("apple", 3)), feet, Vec3::zeros()).unwrap()
}

fn feet(yard: &Yard, id: Uuid) -> Vec3 {
    yard.game.entity(id).unwrap().1.feet()
}

#[test]
fn an_item_is_pushed_up_to_a_wall_and_left_there_as_the_carrier_goes_on() {
    for reloads in [false, true] {
        let mut yard = Yard::new().around([0; 3]);
        yard.fill([-3, 63, -3], [9, 63, 3], "stone");
        yard.fill([5, 64, -1], [5, 66, 1], "stone");
        let ram = yard.raft([0, 64, -1], [0, 65, 1]);
        let apples = drop_apples(&mut yard, vec(1.5, 64.0, 0.5));
        if reloads {
            yard.restart();
            yard = yard.around([0; 3]);
            yard.run(2);
        }
        yard.sail(ram, slide(1.0, 0.0, 0.0), 4);
        assert_near(feet(&yard, apples), vec(4.875, 64.0, 0.5), 1e-5);
        yard.sail(ram, slide(-1.0, 0.0, 0.0), 3);
        assert_near(feet(&yard, apples), vec(4.875, 64.0, 0.5), 1e-5);
        assert_eq!(yard.items(), 3);
    }
}

#[test]
fn a_carrier_comes_down_on_an_item_and_leaves_it_on_the_ground() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([-3, 63, -3], [3, 63, 3], "stone");
    let (lid, spot) = (yard.raft([-1, 66, -1], [1, 67, 1]), vec(0.5, 64.0, 0.5));
    let apples = drop_apples(&mut yard, spot);
    yard.sail(lid, slide(0.0, -0.125, 0.0), 16);
    yard.sail(lid, slide(0.0, 0.125, 0.0), 16);
    assert_near(feet(&yard, apples), spot, 1e-5);
}

#[test]
fn an_arrow_in_flight_stops_no_carrier() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([1, 60, -1], [1, 66, 1], "stone");
    let ram = yard.raft([-1, 60, -1], [-1, 66, 1]);
    let arrow = Kind::Arrow { stuck: false };
    yard.game.spawn(&overworld(), arrow, vec(0.5, 64.0, 0.5), Vec3::zeros()).unwrap();
    assert_eq!(yard.drive(ram, slide(1.0, 0.0, 0.0)).fraction, 1.0);
}

#[test]
fn an_item_refuses_no_placement_or_transfer_and_stays_aboard() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([8, 71, 0], "stone");
    let raft = yard.raft([0, 64, 0], [1, 64, 0]);
    let loose = [0.5, 1.5].map(|x| drop_apples(&mut yard, vec(x, 65.0, 0.5)));
    yard.run(2);
    let stone = yard.cell("stone", None);
    let above = yard.carrier(raft).pose().local_from_world(vec(1.0, 65.0, 0.0)).map(|it| it as i32);
    let above = BlockPos::new(above.x, above.y, above.z);
    yard.ask(|server, host| server.place(host, GAME, raft, above, &stone)).unwrap();

    // The first stack arrives inside the stone, and sails out of it again.
    let pose = Pose::at(yard.position(raft) + vec(8.0, 6.0, 0.0)).unwrap();
    yard.send(raft, &overworld(), pose).unwrap();
    yard.sail(raft, slide(0.0, 0.0, 1.0), 2);
    for (id, x) in loose.into_iter().zip([8.5, 9.5]) {
        assert_near(feet(&yard, id), vec(x, 71.0, 2.5), 1e-5);
    }
}

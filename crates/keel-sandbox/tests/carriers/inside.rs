//! Carried blocks that act on the entities inside them.

use keel_sandbox::Kind;
use keel_server::{contact::WalkInput, inside::Space};

use crate::yard::*;

/// A deck that has turned by 30°, with a block standing on cell (4, 0, 1).
fn deck(block: &str) -> (Yard, CarrierId) {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([0, 64, 0], [12, 64, 2], "stone");
    yard.set([4, 65, 1], block);
    let id = yard.lift([0, 64, 0], [12, 65, 2]);
    yard.sail(id, step(Vec3::zeros(), 5.0), 6);
    (yard, id)
}

fn mob_at(yard: &mut Yard, id: CarrierId, local: Vec3) -> Uuid {
    let feet = yard.carrier(id).pose().world_from_local(local);
    yard.mob(feet)
}

#[test]
fn a_fire_on_a_moving_deck_burns_who_stands_in_it_and_not_who_stands_in_its_wake() {
    let (mut yard, id) = deck("fire");
    let [inside, behind] = [4.5, 3.5].map(|x| mob_at(&mut yard, id, vec(x, 1.0, 1.5)));
    yard.sail(id, step(vec(0.86, 0.0, -0.5), 1.0), 10);
    assert_eq!([inside, behind].map(|it| yard.entity(it).fire_ticks), [160, 0]);
    let [(who, contact)] = yard.inside.contacts() else { panic!() };
    assert_eq!(
        (*who, contact.space, contact.pos),
        (inside, Space::Carrier(id.uuid.as_u128()), BlockPos::new(4, 1, 1))
    );
}

#[test]
fn a_cobweb_slows_a_walker_against_the_deck_and_not_against_the_world() {
    let [free, webbed] = ["air", "cobweb"].map(|block| {
        let (mut yard, id) = deck(block);
        let mob = mob_at(&mut yard, id, vec(3.2, 1.0, 1.5));
        yard.game
            .steer(mob, WalkInput { forward: 1, yaw_degrees: -120.0, ..WalkInput::default() })
            .unwrap();
        yard.sail(id, step(vec(0.0, 0.0, 0.9), 2.0), 40);
        yard.local(mob, id)
    });
    assert!(free.x > 7.0 && (3.7..4.5).contains(&webbed.x), "{free} {webbed}");
    assert!((webbed.z - 1.5).abs() < 0.01);
}

#[test]
fn a_passing_fire_sweeps_over_an_item_ashore_and_carried_water_puts_it_out() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([9, 63, 0], "stone");
    yard.set([3, 64, 0], "fire");
    yard.set([0, 64, 0], "water");
    let id = yard.lift([0, 64, 0], [3, 64, 0]);
    let item = yard
        .game
        .spawn(&overworld(), Kind::Item(stack("apple", 1)), vec(9.5, 64.0, 0.5), Vec3::zeros())
        .unwrap();
    let burns = Vec::from_iter((0..10).map(|_| {
        yard.sail(id, slide(1.0, 0.0, 0.0), 1);
        yard.entity(item).fire_ticks > 0
    }));
    assert_eq!(burns, [false, false, false, false, false, true, true, true, false, false]);
}

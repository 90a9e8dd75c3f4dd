//! Claims about those aboard.

use keel_model::{Cell, Uuid, Vec3};
use keel_sandbox::{Entity, Kind, overworld};
use keel_server::{Hold, adapters::Stack};
use keel_voxel::BlockPos;

use super::{Manifest, Profile, Voyage, Yard, cuboid, dock, position};
use crate::sail::riders::MOST_STOPS;

fn entities<'a>(voyage: &'a Voyage) -> &'a [Entity] {
    voyage.world.sandbox.game.dimension(&overworld()).unwrap().entities()
}

fn first(voyage: &Voyage, is_wanted: fn(&Kind) -> bool) -> Uuid {
    entities(voyage).iter().find(|it| is_wanted(&it.kind)).unwrap().actor.id
}

#[test]
fn the_crew_walks_and_jumps_the_mobs_wander_and_the_cargo_lies_still() {
    let raft = |block| Yard::of(cuboid([0; 3], [6, 0, 4]).map(|pos| (pos, block)));
    for yard in [Yard::own_ship(), raft("stone"), raft("blue_ice")] {
        let mut voyage = yard.launch(1);
        voyage.sail(0..1).unwrap();
        let berths = |voyage: &Voyage| {
            Vec::from_iter(entities(voyage).iter().map(|it| it.actor.berth.expect("it is aboard")))
        };
        let (mut walked, mut jumped) = ([0.0; 8], [false; 8]);
        for number in 1..800 {
            let before = berths(&voyage);
            voyage.sail(number..number + 1).unwrap();
            for (index, after) in berths(&voyage).into_iter().enumerate() {
                let moved = after.local - before[index].local;
                walked[index] += moved.xz().norm();
                jumped[index] |= after.hold == Hold::Airborne && moved.y > 0.4;
            }
        }
        for ((entity, walked), jumped) in entities(&voyage).iter().zip(walked).zip(jumped) {
            let is_good = match entity.kind {
                Kind::Player => walked > 10.0 && jumped,
                Kind::Mob { .. } => walked > 2.0,
                _ => walked < 0.5,
            };
            assert!(is_good, "{:?} walked {walked}, and jumped: {jumped}", entity.kind);
        }
    }
}

/// A raft with a slot in its deck that a player fits only while the raft is square to the world.
fn slotted_raft() -> Yard {
    let stones = cuboid([0; 3], [8, 0, 4]).chain([[4, 1, 1], [4, 1, 3]]);
    let lining = ([4, 1, 2], "oak_trapdoor[facing=north,open=true]");
    Yard::of(stones.map(|pos| (pos, "stone")).chain([lining]))
}

#[test]
fn a_wedged_rider_is_put_ashore_so_that_the_ship_can_land() {
    let yard = slotted_raft();
    let square = yard.ship.pose(Vec3::new(0.0, 70.0, 0.0), 0.0).unwrap();
    let mut voyage = yard.launch_at(Profile(|_| 62), 1, Some(square)).unwrap();
    let player = first(&voyage, |kind| *kind == Kind::Player);
    let slot = voyage.log.end.world_from_local(Vec3::new(4.5, 1.0, 2.4));
    voyage.world.sandbox.game.teleport(player, &overworld(), slot).unwrap();
    voyage.riders.check_clear(&mut voyage.world).unwrap();

    let corners = dock::land(&mut voyage).unwrap().corners(yard.ship.size);
    let aboard = dock::settle(&mut voyage, corners).unwrap();
    assert_eq!((voyage.riders.put_ashore(), aboard.players, aboard.total()), (1, 1, 7));
}

#[test]
fn the_pilot_backs_away_from_a_rider_that_it_would_crush_and_sails_on() {
    let yard = Yard::stones(cuboid([0; 3], [8, 2, 40]));
    let dam = Profile(|x| if (60..65).contains(&x) { 70 } else { 62 });
    let mut voyage = yard.launch_over(dam, 1).unwrap();
    let player = first(&voyage, |kind| *kind == Kind::Player);
    let stops = |voyage: &Voyage| {
        voyage.log.ticks.iter().filter(|tick| tick.passage.stopped_for.is_some()).count()
    };
    for number in 0..600 {
        let corners = [[0.0, 0.0], [9.0, 0.0], [0.0, 41.0], [9.0, 41.0]]
            .map(|[x, z]| voyage.log.end.world_from_local(Vec3::new(x, 0.0, z)));
        let bow = corners.into_iter().max_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
        // The player turns up on the floor, between the bow and the dam.
        if stops(&voyage) == 0 && (58.0..59.3).contains(&bow.x) {
            let feet = Vec3::new(59.7, 62.0, bow.z);
            voyage.world.sandbox.game.teleport(player, &overworld(), feet).unwrap();
        }
        voyage.sail(number..number + 1).unwrap();
    }
    assert!((1..=MOST_STOPS).contains(&stops(&voyage)), "{} stops", stops(&voyage));
    assert!(position(&voyage.log.end).x > 100.0);
}

#[test]
fn a_rider_inside_a_block_is_an_error_unless_it_is_cargo_in_the_ship() {
    let yard = Yard::stones([[0; 3]]);
    let mut voyage = yard.launch(1);
    let cargo = first(&voyage, |kind| matches!(kind, Kind::Item(_)));
    let player = first(&voyage, |kind| *kind == Kind::Player);
    let sandbox = &mut voyage.world.sandbox;
    let middle = Vec3::repeat(0.5);
    let in_rock = voyage.log.end.block_of(BlockPos::new(0, 5, 0));
    sandbox.set_block(&overworld(), in_rock, Some(Cell::new(yard.ship.solids[0].state))).unwrap();
    let in_ship = voyage.log.end.world_from_local(middle);
    let mut check = |rider, feet| {
        voyage.world.sandbox.game.teleport(rider, &overworld(), feet).unwrap();
        voyage.riders.check_clear(&mut voyage.world).map_err(|error| error.to_string())
    };
    let error = check(cargo, keel_model::centre(in_rock)).unwrap_err();
    assert!(error.contains("the cargo of") && error.contains("blocks deep"), "{error}");
    assert_eq!(check(cargo, in_ship), Ok(()));
    let error = check(player, in_ship).unwrap_err();
    assert!(error.contains("a player") && error.contains("blocks deep"), "{error}");
}

#[test]
fn cargo_that_is_short_or_over_is_an_error() {
    let yard = Yard::stones([[0; 3]]);
    let mut voyage = yard.launch(1);
    let cargo = Vec::from_iter(voyage.riders.cargo().cloned());
    let mut set_apart = |cargo: &[Stack]| {
        let mut manifest = Manifest::of_carrier(&mut voyage.world, voyage.id).unwrap();
        let counted = manifest.set_apart(cargo.iter()).map_err(|error| error.to_string());
        counted.map(|counted| (counted, manifest.items.total()))
    };
    assert_eq!(set_apart(&cargo), Ok((112, 0)));
    assert!(set_apart(&[cargo[0].with_count(65)]).unwrap_err().contains("is short"));
    assert!(set_apart(&cargo[1..]).unwrap_err().contains("112 lie in the world"));
}

//! Rays, blows and blasts, and the hits that they give.

use std::assert_matches;

use keel_sandbox::{Interaction, Kind};
use keel_server::contact::Obstacle;
use keel_voxel::Direction;

use crate::yard::*;

/// Five cells that point north from (10, 64, 10).
fn beam() -> (Yard, CarrierId) {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([10, 64, 10], [14, 64, 10]);
    yard.quarter_turn(id);
    (yard, id)
}

/// A player on a deck, facing a wall with a lever and a chest.
fn cabin() -> (Yard, CarrierId) {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([0, 64, 0], [8, 64, 2], "oak_planks");
    yard.fill([3, 65, 0], [3, 66, 2], "oak_planks");
    yard.set([2, 66, 1], "lever[face=wall,facing=west]");
    yard.stock([2, 65, 0], "chest", [stack("stone", 2)]);
    let id = yard.lift([0, 64, 0], [8, 66, 2]);
    yard.join(PLAYER, &overworld(), vec(0.5, 65.0, 1.5)).unwrap();
    yard.sail(id, step(vec(0.3, 0.0, 0.0), 3.0), 11);
    (yard, id)
}

fn look_at(yard: &mut Yard, id: CarrierId, local: Vec3) -> CellHit {
    let direction = yard.carrier(id).pose().world_from_local(local) - yard.entity(PLAYER).eye();
    yard.aim(PLAYER, direction).unwrap().unwrap().cell.unwrap()
}

#[test]
fn a_projectile_meets_a_turned_cell_in_its_second_tick() {
    let (mut yard, id) = beam();
    let mut tick = |x: f64| {
        let (from, to) = (vec(x, 64.5, 7.5), vec(x + 3.0, 64.5, 7.5));
        yard.ask(|server, host| server.cast_ray(host, &overworld(), from, to, ShapeKind::Collision))
            .unwrap()
    };
    let (first, Aim { hit, cell }) = (tick(5.0), tick(8.0).unwrap());
    assert_eq!((first, cell.unwrap().cell), (None, yard.cell_id(id, [3, 0, 0])));
    assert_near(hit.point, vec(10.0, 64.5, 7.5), 1e-9);
    assert_near(hit.normal, -Vec3::x(), 1e-9);
    assert_eq!(cell.unwrap().face, Direction::North);
}

#[test]
fn an_arrow_sticks_in_a_carrier_goes_with_it_and_falls_when_its_cell_is_blasted() {
    let (mut yard, id) = beam();
    let arrow = yard
        .game
        .spawn(&overworld(), Kind::Arrow { stuck: false }, vec(5.0, 64.5, 7.5), Vec3::x() * 3.0)
        .unwrap();
    yard.run(2);
    assert_matches!(yard.hold(arrow), Some(Hold::Seated(BlockPos { x: 3, .. }, _)));
    yard.sail(id, slide(0.0, 1.0, 0.0), 2);
    assert_near(yard.feet(arrow), vec(10.0, 66.5, 7.5), 0.05);
    yard.sail(id, slide(0.0, -1.0, 0.0), 2);

    let centre = vec(9.5, 64.5, 7.5);
    let hits =
        yard.ask(|server, host| server.cells_within(host, &overworld(), centre, 1.2)).unwrap();
    let mut cells = Vec::from_iter(hits.iter().map(|hit| hit.cell.pos.x));
    cells[1..].sort_unstable();
    assert_eq!(cells, [3, 2, 4]);
    yard.game.permit(Caller::Actor(PLAYER), Action::Build, id, false);
    assert_eq!(yard.explode(Caller::Actor(PLAYER), &overworld(), centre, 1.2), Ok(0));
    assert_eq!(yard.explode(GAME, &overworld(), centre, 1.2), Ok(3));
    yard.run(10);
    assert!(yard.feet(arrow).y < 63.0 && yard.items() == 3);
}

#[test]
fn a_thin_wall_that_flies_at_an_arrow_does_not_pass_it() {
    for gap in [0.2, 0.6, 0.9, 3.5] {
        let mut yard = Yard::new().around([0; 3]);
        yard.fill([8, 63, -1], [8, 65, 1], "oak_trapdoor[facing=east,open=true]");
        let id = yard.lift([8, 63, -1], [8, 65, 1]);
        let arrow = Kind::Arrow { stuck: false };
        let arrow = yard
            .game
            .spawn(&overworld(), arrow, vec(8.0 - gap, 64.5, 0.5), Vec3::x() * 2.0)
            .unwrap();
        yard.sail(id, slide(-1.0, 0.0, 0.0), 3);
        assert_matches!(yard.hold(arrow), Some(Hold::Seated(..)), "from {gap}");
        assert!(yard.local(arrow, id).x <= 0.0);
    }
}

#[test]
fn a_player_uses_opens_places_and_mines_on_a_turning_deck() {
    let (mut yard, id) = cabin();
    let lever = look_at(&mut yard, id, vec(2.9, 2.5, 1.5));
    assert_eq!(lever.cell.pos, BlockPos::new(2, 2, 1));
    yard.sail(id, step(vec(0.3, 0.0, 0.0), 3.0), 5);
    assert_eq!(yard.interact(PLAYER, &lever, Interaction::Use), Ok(()));
    // Whoever saw it before it was thrown has seen another state.
    assert_eq!(yard.interact(PLAYER, &lever, Interaction::Use), Err(Refusal::StaleHit.into()));

    let (stone, wall) = (yard.state("stone").unwrap(), look_at(&mut yard, id, vec(3.0, 2.5, 2.5)));
    assert_eq!(yard.interact(PLAYER, &wall, Interaction::Place(stone)), Err(Error::NoItem));
    let chest = look_at(&mut yard, id, vec(2.5, 1.5, 0.5));
    yard.interact(PLAYER, &chest, Interaction::Use).unwrap();
    assert_eq!(yard.take_from_menu(PLAYER, 0, 2), Ok(2));
    let underfoot = look_at(&mut yard, id, vec(0.5, 1.0, 1.5));
    let in_the_way = Refusal::ActorInTheWay(PLAYER).into();
    assert_eq!(yard.interact(PLAYER, &underfoot, Interaction::Place(stone)), Err(in_the_way));
    assert_eq!(yard.interact(PLAYER, &wall, Interaction::Place(stone)), Ok(()));
    assert_eq!((yard.carrier(id).state(BlockPos::new(2, 2, 2)), yard.items()), (Some(stone), 1));

    let beside = look_at(&mut yard, id, vec(1.5, 1.0, 1.5));
    assert_eq!(yard.interact(PLAYER, &beside, Interaction::Mine), Ok(()));
    yard.run(1);
    assert_eq!((yard.pick_up(PLAYER), yard.pick_up(PLAYER)), (Ok(1), Ok(0)));
    yard.restart();
    assert_eq!((yard.items(), yard.census().unwrap().dropped), (2, 0));
}

#[test]
fn a_forged_hit_is_refused_for_each_of_its_faults() {
    let (mut yard, id) = cabin();
    let true_hit = look_at(&mut yard, id, vec(1.5, 1.0, 1.5));
    let on_floor = |yard: &Yard, x: i32| CellHit {
        cell: yard.cell_id(id, [x, 0, 1]),
        point_local: vec(f64::from(x) + 0.2, 1.0, 1.5),
        ..true_hit
    };
    let carrier = CarrierId { generation: id.generation + 1, ..id };
    let epoch = keel_model::Epoch(7);
    let forgeries = [
        (CellHit { cell: CellId { carrier, ..true_hit.cell }, ..true_hit }, Refusal::StaleCarrier),
        (
            CellHit { cell: CellId { epoch, ..true_hit.cell }, ..true_hit },
            Refusal::StaleBlock(true_hit.cell.pos),
        ),
        (CellHit { revision: true_hit.revision + 1, ..true_hit }, Refusal::StaleHit),
        (CellHit { point_local: Vec3::repeat(f64::NAN), ..true_hit }, Refusal::OutOfReach),
        (CellHit { cell: on_floor(&yard, 8).cell, ..true_hit }, Refusal::OutOfReach),
        (on_floor(&yard, 8), Refusal::OutOfReach),
        (on_floor(&yard, 4), Refusal::Obstructed(Obstacle::Body(id.uuid), BlockPos::new(3, 1, 1))),
    ];
    let before = yard.carrier(id).clone();
    for (hit, refusal) in forgeries {
        assert_eq!(yard.interact(PLAYER, &hit, Interaction::Mine), Err(refusal.into()));
    }
    yard.game.permit(Caller::Actor(PLAYER), Action::Build, id, false);
    assert_eq!(
        yard.interact(PLAYER, &true_hit, Interaction::Mine),
        Err(Refusal::Forbidden(Action::Build).into())
    );
    assert_eq!(yard.carrier(id), &before);
}

#[test]
fn a_carried_wall_stops_a_blow() {
    let (mut yard, id) = cabin();
    let [near, behind] = [1.5, 4.6].map(|x| {
        let feet = yard.carrier(id).pose().world_from_local(vec(x, 1.0, 2.3));
        yard.mob(feet)
    });
    assert_matches!(yard.attack(PLAYER, behind), Err(Error::Refused(Refusal::Obstructed(..))));
    assert_eq!(yard.attack(PLAYER, near), Ok(()));
    assert_eq!([near, behind].map(|it| yard.entity(it).damage), [1.0, 0.0]);
}

//! Placing and mining cells, and ending carriers as items.

use std::assert_matches;

use keel_server::contact::Obstacle;

use crate::yard::*;

const POCKET: Endpoint = Endpoint::Inventory(Holder::Player(PLAYER));

/// Eight planks and a chest with 100 coal.
fn barge() -> (Yard, CarrierId) {
    let mut yard = Yard::new().around([0; 3]);
    yard.join(PLAYER, &overworld(), vec(0.0, 90.0, 0.0)).unwrap();
    yard.fill([0, 64, 0], [3, 64, 1], "oak_planks");
    yard.stock([0, 65, 0], "chest", [stack("coal", 64), stack("coal", 36)]);
    let id = yard.lift([0, 64, 0], [3, 65, 1]);
    (yard, id)
}

fn count(yard: &mut Yard, item: &str) -> u64 {
    yard.census().unwrap().items.get(&stack(item, 1).item).copied().unwrap_or(0)
}

#[test]
fn destruction_drops_each_block_and_item_once_where_the_carrier_is() {
    let (mut yard, id) = barge();
    yard.sail(id, slide(1.0, 0.0, 0.0), 30);
    assert_eq!(yard.ask(|server, host| server.destroy(host, GAME, id)), Ok(()));
    assert_eq!(yard.ask(|server, host| server.destroy(host, GAME, id)), Err(Refusal::StaleCarrier));
    assert!(yard.world().drops().iter().all(|drop| (30.0..34.0).contains(&drop.at.x)));
    yard.restart();
    assert_eq!(["oak_planks", "chest", "coal"].map(|item| count(&mut yard, item)), [8, 1, 100]);
    assert_eq!((yard.census().unwrap().dropped, yard.server.carriers()), (109, vec![]));
}

#[test]
fn dismantling_stores_everything_or_nothing() {
    let (mut yard, id) = barge();
    yard.stock([9, 64, 0], "dropper", vec![stack("stone", 64); 6]);
    let dropper = yard.game.block_id(&overworld(), BlockPos::new(9, 64, 0)).unwrap();
    let (dropper, before) = (Endpoint::Block(dropper, Reach::All), yard.census().unwrap());
    let own_chest = Endpoint::Cell(yard.cell_id(id, [0, 1, 0]), Reach::All);
    let mut dismantle = |storage: &[Endpoint]| {
        let outcome = yard.ask(|server, host| server.dismantle(host, GAME, id, storage));
        (outcome, yard.census().unwrap())
    };
    assert_eq!(dismantle(std::slice::from_ref(&dropper)), (Err(Refusal::NoRoom), before.clone()));
    assert_eq!(dismantle(&[own_chest]), (Err(Refusal::StaleCarrier), before.clone()));
    let (outcome, after) = dismantle(&[dropper, POCKET]);
    assert_eq!((outcome, after.total(), after.dropped), (Ok(()), before.total() + 9, 0));
    assert_eq!(yard.server.carriers(), []);
}

#[test]
fn cells_are_placed_and_mined_under_way_and_collide_at_once() {
    let (mut yard, id) = barge();
    yard.fill([8, 64, 0], [8, 64, 1], "stone");
    yard.sail(id, slide(0.75, 0.0, 0.0), 3);
    let planks = yard.cell("oak_planks", None);
    let place = |yard: &mut Yard, x| {
        yard.ask(|server, host| server.place(host, GAME, id, BlockPos::new(x, 0, 0), &planks))
    };
    let bow = place(&mut yard, 4).unwrap();
    assert_eq!(
        place(&mut yard, 5),
        Err(Refusal::Obstructed(Obstacle::Terrain, BlockPos::new(8, 64, 0)))
    );
    assert_matches!(place(&mut yard, 4), Err(Refusal::Carrier(_)));
    assert_matches!(place(&mut yard, 128), Err(Refusal::Carrier(_)));
    assert_eq!(yard.drive(id, slide(1.0, 0.0, 0.0)).fraction, 0.75);

    yard.ask(|server, host| server.mine(host, GAME, bow, Spoils::Store(&[POCKET]))).unwrap();
    yard.sail(id, slide(1.0, 0.0, 0.0), 1);
    assert_eq!((yard.carrier(id).cell_count(), count(&mut yard, "oak_planks")), (9, 1));
}

#[test]
fn a_door_is_mined_whole_and_a_carrier_ends_with_its_last_cell() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "oak_door[half=lower]");
    yard.set([0, 65, 0], "oak_door[half=upper]");
    let id = yard.lift([0, 64, 0], [0, 65, 0]);
    let top = yard.cell_id(id, [0, 1, 0]);
    yard.ask(|server, host| server.mine(host, GAME, top, Spoils::Drop)).unwrap();
    assert_eq!((yard.items(), yard.server.carriers()), (1, vec![]));
}

#[test]
fn a_cell_whose_payload_cannot_be_read_is_not_broken() {
    let mut yard = Yard::new().around([0; 3]);
    let chest = yard.cell("chest", None).with_payload("not NBT");
    yard.put([0, 64, 0], chest.clone());
    let id = yard.lift([0, 64, 0], [0, 64, 0]);
    assert_matches!(
        yard.ask(|server, host| server.destroy(host, GAME, id)),
        Err(Refusal::Payload(..))
    );
    yard.land(id).unwrap();
    assert_eq!(yard.at([0, 64, 0]), Some(chest));
}

#[test]
fn a_refused_placement_leaves_the_carrier_as_small_as_it_was() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([4, 64, 4], [6, 64, 6]);
    let (far, torch) = (BlockPos::new(127, 0, 127), yard.cell("torch", None));
    for _ in 0..2 {
        let refused = yard.ask(|server, host| server.place(host, GAME, id, far, &torch));
        assert_eq!(refused, Err(Pause::TooManyChunks(81).into()));
        yard.run(3);
    }
    yard.sail(id, slide(1.0, 0.0, 0.0), 20);
}

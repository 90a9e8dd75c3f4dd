//! Blocks that work aboard.

use crate::yard::*;

#[test]
fn the_counter_ticks_once_in_an_active_tick_and_not_at_all_in_a_paused_one() {
    let mut yard = Yard::new().around([0; 3]);
    yard.counter([8, 64, 8], 40);
    let id = yard.lift([8, 64, 8], [8, 64, 8]);
    yard.run(1);
    assert_eq!(yard.holdings(id, [0; 3]).count, 41);
    yard.world().halt(ChunkPos::new(0, 0), true);
    assert_eq!(yard.tick().unwrap().paused, [(id, Pause::NotTicking(ChunkPos::new(0, 0)))]);
    assert_eq!(yard.holdings(id, [0; 3]).count, 41);

    yard.world().halt(ChunkPos::new(0, 0), false);
    yard.run(1);
    let resumed = yard.holdings(id, [0; 3]).count;
    yard.land(id).unwrap();
    yard.run(3);
    let id = yard.lift([8, 64, 8], [8, 64, 8]);
    assert_eq!(yard.holdings(id, [0; 3]).count, resumed + 3);
}

#[test]
fn a_hopper_feeds_a_furnace_under_way_and_then_the_carrier_costs_nothing() {
    let mut yard = Yard::new().around([0; 3]);
    yard.stock([0, 64, 0], "furnace", []);
    yard.stock([0, 65, 0], "hopper[facing=down]", [stack("raw_iron", 2)]);
    yard.stock([1, 64, 0], "hopper[facing=west]", [stack("coal", 1)]);
    let id = yard.lift([0, 64, 0], [1, 65, 0]);
    yard.sail(id, step(vec(0.05, 0.0, 0.0), 2.0), 200);
    yard.restart();
    let mut yard = yard.around([0; 3]);
    yard.run(1700);
    assert_eq!(yard.holdings(id, [0; 3]).items, [(2, stack("iron_ingot", 2))]);
    assert_eq!(yard.tick().unwrap().counters, Counters::default());
}

#[test]
fn a_door_that_a_lever_opens_stops_blocking() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "iron_door[facing=east,half=lower]");
    yard.set([0, 65, 0], "iron_door[facing=east,half=upper]");
    yard.set([0, 64, 1], "lever[face=floor]");
    let id = yard.lift([0, 64, 0], [0, 65, 1]);
    let lever = yard.cell_id(id, [0, 0, 1]);
    yard.ask(|server, host| {
        let (from, to) = (vec(-2.0, 65.5, 0.5), vec(2.0, 65.5, 0.5));
        assert!(
            server.cast_ray(host, &overworld(), from, to, ShapeKind::Collision).unwrap().is_some()
        );
        assert_eq!(server.use_cell(host, GAME, lever), Ok(true));
        assert_eq!(server.cast_ray(host, &overworld(), from, to, ShapeKind::Collision), Ok(None));
    });
}

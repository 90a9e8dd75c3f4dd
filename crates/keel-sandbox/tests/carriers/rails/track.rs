//! The graph follows the blocks, whoever writes them.

use std::{assert_matches, sync::Arc};

use keel_builds::Build;
use keel_sandbox::{Game, RailHandler};

use super::*;

const TEE: &str = "keel:junction_rail[east=true,north=false,powered=false,south=true,west=true]";

fn standard(shape: RailShape) -> Option<Rail> {
    Some(Rail::new(RailKind::Standard, shape))
}

/// A line with a branch from the south at X = 0.
fn junction(yard: &mut Yard, block: &str) {
    yard.line(-20..=20);
    yard.fill([0, Y, 1], [0, Y, 5], "rail[shape=north_south]");
    yard.set([0, Y, 0], block);
}

fn from_the_branch(yard: &mut Yard) -> Vec3 {
    let cart = yard.try_cart([0, Y, 4], cart_key("minecart"), Side::North).unwrap();
    yard.order(cart, CartOrder::Speed(6.0));
    yard.run(30);
    let spot = yard.spot(cart);
    yard.ask(|server, host| server.break_cart(host, GAME, cart, Spoils::Drop)).unwrap();
    spot
}

#[test]
fn laying_rails_makes_corners_tees_crosses_and_slopes() {
    let mut yard = attended();
    let arms = [[1, Y, 0], [0, Y, 1], [-1, Y, 0], [0, Y, -1]];
    let mut middles = Vec::new();
    for (arm, facing) in arms.into_iter().zip([Side::East, Side::South].into_iter().cycle()) {
        yard.lay(arm, facing).unwrap();
        yard.lay([0, Y, 0], Side::North).unwrap();
        middles.push(yard.name_at([0, Y, 0]));
        let middle = BlockPos::new(0, Y, 0);
        yard.ask(|it, host| it.remove_rail(host, GAME, &overworld(), middle, Spoils::Drop))
            .unwrap();
    }
    let plain = |shape| format!("minecraft:rail[shape={shape},waterlogged=false]");
    let cross = TEE.replace("north=false", "north=true");
    assert_eq!(middles, [plain("east_west"), plain("south_east"), TEE.into(), cross]);
    assert_eq!(yard.census().unwrap().items, [(key("minecraft:rail"), 4)].into());

    yard.lay([2, Y + 1, 0], Side::North).unwrap();
    assert_eq!(yard.name_at([1, Y, 0]), plain("ascending_east"));
    assert_eq!(yard.graph([1, Y, 0]), standard(RailShape::Slope(Side::East)));
}

#[test]
fn a_rail_that_would_raise_a_protected_neighbour_is_refused_whole() {
    let mut yard = attended();
    yard.line(0..=0);
    yard.world().protect([0, Y, 0].into(), [0, Y, 0].into(), None);
    assert_eq!(yard.lay([1, Y + 1, 0], Side::East), Err(Refusal::Protected([0, Y, 0].into())));
    assert_eq!(yard.lay([0, Y - 1, 0], Side::East), Err(Refusal::Occupied([0, Y - 1, 0].into())));
    assert_eq!((yard.at([1, Y + 1, 0]), yard.graph([1, Y + 1, 0])), (None, None));
}

#[test]
fn the_graph_follows_pasting_setting_and_a_lost_support() {
    let mut yard = attended();
    let state = yard.state("powered_rail[shape=ascending_west,powered=true]").unwrap();
    let table = yard.game.catalog().table().clone();
    let cell = keel_builds::Cell { pos: BlockPos::default(), state, payload: None };
    yard.paste(&Build::new(vec![cell], &table).unwrap(), &table, &overworld(), [5, Y, 5].into())
        .unwrap();
    let shape = RailShape::Slope(Side::West);
    assert_eq!(yard.graph([5, Y, 5]), Some(Rail { kind: RailKind::Powered, shape, powered: true }));

    yard.line(0..=1);
    yard.set([1, Y, 0], TEE);
    assert_eq!(yard.graph([1, Y, 0]), standard(RailShape::Tee(Side::South)));
    for x in [0, 1] {
        yard.set_block(&overworld(), [x, Y - 1, 0].into(), None).unwrap();
        assert_eq!(yard.graph([x, Y, 0]), None);
    }
    assert_eq!(yard.census().unwrap().items, [(key("minecraft:rail"), 2)].into());
}

#[test]
fn a_tee_leaves_the_graph_aboard_and_comes_back_turned() {
    let mut yard = attended();
    yard.line(0..=0);
    yard.set([0, Y, 0], TEE);
    let id = yard.lift([0, Y - 1, 0], [0, Y, 0]);
    assert_eq!(yard.graph([0, Y, 0]), None);
    yard.run(1);
    yard.quarter_turn(id);
    yard.land(id).unwrap();
    let (pos, _) = yard.blocks([-2, Y, -2], [2, Y, 2]).remove(0);
    assert_eq!(yard.graph(pos), standard(RailShape::Tee(Side::East)));
}

#[test]
fn redstone_switches_a_tee() {
    let mut yard = attended();
    junction(&mut yard, TEE);
    yard.set([0, Y, -1], "lever[face=floor]");
    assert!(from_the_branch(&mut yard).x < -3.0);
    yard.game.use_block(&overworld(), [0, Y, -1].into()).unwrap();
    assert!(from_the_branch(&mut yard).x > 3.0);
}

#[test]
fn a_powered_rail_holds_a_cart_against_a_wall_until_it_has_power() {
    let mut yard = attended();
    yard.line(0..=30);
    yard.special(0, "powered_rail");
    yard.set([-1, Y, 0], "oak_stairs");
    let cart = yard.launch(0, "minecart", 0.0);
    yard.run(5);
    assert_eq!(yard.motion(cart).speed, 0.0);
    yard.set([0, Y, 1], "redstone_block");
    yard.run(20);
    assert!(yard.spot(cart).x > 3.0 && yard.motion(cart).speed > 3.0);
}

#[test]
fn a_block_in_the_next_chunk_stops_a_cart_for_as_long_as_it_is_there() {
    for is_there in [true, false] {
        let mut yard = Yard::new();
        yard.set([16, Y, 0], "stone");
        yard.unload();
        yard.line(0..=15);
        yard.unload();
        // Only now does the graph learn of it.
        yard.at([16, Y, 0]);
        if !is_there {
            yard.run(1);
            yard.set_block(&overworld(), [16, Y, 0].into(), None).unwrap();
        }
        yard.unload();
        let cart = yard.launch(10, "minecart", 8.0);
        yard.run(40);
        let stopped_on = is_there.then_some(BlockPos::new(15, Y, 0));
        assert_eq!(yard.motion(cart).rail, stopped_on);
    }
}

#[test]
fn a_custom_rail_steers_a_registered_cart_while_nothing_is_loaded() {
    struct Sorter;
    impl RailHandler for Sorter {
        fn next_direction(&self, _: &mut Game, _: &Key, at: &Approach) -> Option<Side> {
            (*at.cart_type == key("mod:wagon")).then_some(Side::East)
        }
    }

    let mut yard = Yard::with(|options| {
        options.rails.add_rail(key("mod:sorting_rail"), RailBehaviour::PLAIN).unwrap();
        options.rails.add_cart_type(key("mod:wagon"), CartType::CHEST).unwrap();
    });
    yard.game.rail_handler = Some(Arc::new(Sorter));
    junction(&mut yard, &TEE.replace("keel:junction", "mod:sorting"));
    yard.unload();
    for (kind, way) in [(key("mod:wagon"), 1.0), (cart_key("minecart"), -1.0)] {
        let cart = yard.try_cart([0, Y, 4], kind, Side::North).unwrap();
        yard.order(cart, CartOrder::Speed(4.0));
        yard.run(60);
        assert!(yard.spot(cart).x * way > 3.0);
    }
    let unknown = yard.try_cart([0, Y, 4], key("mod:barrow"), Side::North);
    assert_matches!(unknown, Err(Refusal::Rails(RailError::UnknownType(_))));
}

#[test]
fn a_savepoint_takes_back_track_carts_cargo_and_orders() {
    let mut yard = attended();
    yard.line(0..=9);
    yard.special(8, "detector_rail");
    let [first, second] = [2, 3].map(|x| yard.launch(x, "chest_minecart", 0.0));
    yard.order(first, CartOrder::Couple(second, Spacing::Standard));
    yard.give(&hold(first), stack("apple", 5));
    yard.run(1);
    let all = |yard: &mut Yard| {
        (yard.server.rails(&overworld()).unwrap().records(), yard.blocks([0, Y, 0], [10, Y + 1, 0]))
    };
    let before = all(&mut yard);

    let savepoint = yard.server.begin().unwrap();
    yard.ask(|it, host| it.move_items(host, GAME, &hold(first), &hold(second), 2)).unwrap();
    yard.lay([10, Y + 1, 0], Side::East).unwrap();
    let third = yard.launch(8, "minecart", 3.0);
    let under = BlockPos::new(3, Y, 0);
    yard.ask(|it, host| it.remove_rail(host, GAME, &overworld(), under, Spoils::Drop)).unwrap();
    yard.ask(|it, host| it.break_cart(host, GAME, first, Spoils::Drop)).unwrap();
    assert_eq!((yard.server.carts(), yard.motion(second).rail), (vec![second, third], None));
    yard.ask(|server, host| server.roll_back(host, savepoint));

    assert_eq!(yard.graph([10, Y + 1, 0]), None);
    assert!(all(&mut yard) == before);
    assert_eq!((yard.events(2), yard.items()), (vec![], 5));
}

//! MCEdit's numeric ids, and the properties that come from neighbours.

use fastnbt::nbt;

use crate::{Loaded, files::*};

const AIR: (u8, u8) = (0, 0);
const STONE: (u8, u8) = (1, 0);

/// One layer, given as rows from north to south.
fn layer<const WIDTH: usize>(rows: &[[(u8, u8); WIDTH]]) -> Loaded {
    Loaded::new(&java(&numeric([WIDTH as i16, 1, rows.len() as i16], rows.as_flattened())))
}

fn column(blocks: &[(u8, u8)]) -> Loaded {
    Loaded::new(&java(&numeric([1, blocks.len() as i16, 1], blocks)))
}

#[test]
fn every_vanilla_id_has_a_current_state_whatever_its_data() {
    let ids = (1..=255).filter(|id| ![217, 253, 254].contains(id));
    let blocks: Vec<_> = ids.flat_map(|id| (0..16).map(move |data| (id, data))).collect();
    let report = column(&blocks).report;
    assert_eq!(report.distinct_states, blocks.len());
    assert_eq!((report.unknown_blocks, report.ignored_properties), Default::default());
}

#[test]
fn numeric_ids_take_the_renames() {
    column(&[(44, 8), (31, 1), (118, 2), (35, 14)]).assert_cells(&[
        ([0, 0, 0], "smooth_stone_slab[type=top,waterlogged=false]"),
        ([0, 1, 0], "short_grass"),
        ([0, 2, 0], "water_cauldron[level=2]"),
        ([0, 3, 0], "red_wool"),
    ]);
}

#[test]
fn add_blocks_extends_ids_in_the_order_of_the_tool_that_wrote_them() {
    let root = with(numeric([2, 1, 1], &[(1, 3), (1, 0)]), nbt!({"AddBlocks": bytes([0x02])}));
    Loaded::new(&java(&root))
        .assert_cells(&[([0, 0, 0], "legacy:513[data=3]"), ([1, 0, 0], "stone")]);
    let mapping = nbt!({"SchematicaMapping": {"ships:keel": 513_i16, "minecraft:stone": 1_i16}});
    Loaded::new(&java(&with(root, mapping)))
        .assert_cells(&[([0, 0, 0], "diorite"), ([1, 0, 0], "ships:keel[data=0]")]);
}

#[test]
fn a_ring_of_stairs_turns_its_corners() {
    let [east, west, south, north] = [0, 1, 2, 3].map(|data| (53, data));
    let shapes = |ring: Loaded| {
        [[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 0, 2], [2, 0, 2]]
            .map(|pos| ring.property(pos, "shape").to_owned())
    };
    let roof = layer(&[[south; 3], [east, AIR, west], [north; 3]]);
    assert_eq!(
        shapes(roof),
        ["outer_left", "straight", "outer_right", "outer_right", "outer_left"]
    );
    let basin = layer(&[[north; 3], [west, AIR, east], [south; 3]]);
    assert_eq!(
        shapes(basin),
        ["inner_left", "straight", "inner_right", "inner_right", "inner_left"]
    );
    let junction = layer(&[[south; 3], [AIR, east, AIR]]);
    assert_eq!(junction.property([1, 0, 0], "shape"), "straight");
}

#[test]
fn fences_panes_and_walls_join_their_kind_and_full_faces() {
    let (fence, pane, wall) = ((85, 0), (102, 0), (139, 0));
    let (slab, leaves, brick_fence) = ((44, 0), (18, 0), (113, 0));
    let (gate_across, gate_along) = ((107, 0), (107, 1));
    let (stair_back, stair_front) = ((53, 1), (53, 0));
    let joins = |block, east| {
        !["false", "none"].contains(&layer(&[[block, east]]).property([0, 0, 0], "east"))
    };
    let neighbours = [
        STONE,
        stair_back,
        stair_front,
        slab,
        leaves,
        fence,
        brick_fence,
        pane,
        wall,
        gate_across,
        gate_along,
    ];
    let pattern = |block| neighbours.map(|it| if joins(block, it) { 'x' } else { '-' });
    assert_eq!(String::from_iter(pattern(fence)), "xx---x---x-");
    assert_eq!(String::from_iter(pattern(pane)), "xx-----xx--");
    assert_eq!(String::from_iter(pattern(wall)), "xx-----xxx-");
    let run = layer(&[[wall; 3]]);
    assert_eq!([0, 1, 2].map(|x| run.property([x, 0, 0], "up")), ["true", "false", "true"]);
}

#[test]
fn the_halves_of_doors_plants_and_chests_agree() {
    let door =
        |half| format!("oak_door[facing=west,half={half},hinge=left,open=true,powered=false]");
    column(&[(64, 6), (64, 8), (175, 5), (175, 10)]).assert_cells(&[
        ([0, 0, 0], &door("lower")),
        ([0, 1, 0], &door("upper")),
        ([0, 2, 0], "peony[half=lower]"),
        ([0, 3, 0], "peony[half=upper]"),
    ]);
    let chests = layer(&[[(54, 2), (54, 2), AIR, (54, 2)]]);
    assert_eq!([0, 1, 3].map(|x| chests.property([x, 0, 0], "type")), ["left", "right", "single"]);
}

use std::collections::BTreeMap;

use fastnbt::{IntArray, LongArray, Value, nbt};
use keel_builds::Omission;
use keel_voxel::ShapeKind;

use crate::{Loaded, files::*};

/// A structure with one block of each state, in a row along X.
fn row(states: Value) -> Value {
    let Value::List(list) = &states else { panic!() };
    let blocks: Vec<_> =
        (0..list.len() as i32).map(|x| nbt!({"pos": [x, 0, 0], "state": x})).collect();
    nbt!({"palette": states, "blocks": blocks})
}

#[test]
fn every_format_gives_the_same_cells_and_payload_bytes() {
    let first = Loaded::new(&java(&structure()));
    first.assert_cells(&SAMPLE_CELLS);
    assert_eq!(first.payload([0, 1, 0]), chest());
    for (format, file) in samples() {
        let Loaded { build, report, .. } = Loaded::new(&file);
        assert_eq!(report.format.name(), format);
        assert!(build.cells().eq(first.build.cells()), "{format}: {build:?}");
        assert_eq!(build.size(), [2, 2, 3]);
        assert_eq!((report.distinct_states, report.block_entities, report.item_total), (4, 1, 69));
        assert_eq!(report.omissions, BTreeMap::new());
    }
}

#[test]
fn gzip_an_unwrapped_sponge_3_and_trailing_padding_are_accepted() {
    let padded = [bedrock(&mcstructure()), vec![0; 7]].concat();
    for file in [gzip(&java(&litematic())[..]), java(&sponge(3)), padded] {
        Loaded::new(&file).assert_cells(&SAMPLE_CELLS);
    }
}

#[test]
fn a_file_of_no_blocks_is_an_empty_build() {
    let no_blocks = with(dimensions([3, 3, 3]), nbt!({"Version": 3}));
    for root in [nbt!({"blocks": [], "palette": []}), nbt!({"Regions": {}}), no_blocks] {
        let build = Loaded::new(&java(&root)).build;
        assert_eq!((build.cells().len(), build.size()), (0, [0; 3]));
    }
}

#[test]
fn the_first_of_several_palettes_is_used_and_the_others_are_reported() {
    let loaded = Loaded::new(&java(&nbt!({
        "palettes": [[{"Name": "oak_planks"}], [{"Name": "birch_planks"}], [{"Name": "stone"}]],
        "blocks": [{"pos": [0, 0, 0], "state": 0}],
    })));
    loaded.assert_cells(&[([0, 0, 0], "oak_planks")]);
    assert_eq!(loaded.report.omissions, [(Omission::OtherPalettes, 2)].into());
}

#[test]
fn states_are_counted_as_written_and_stored_in_full() {
    let loaded = Loaded::new(&java(&row(nbt!([
        {"Name": "minecraft:oak_slab"},
        {"Name": "minecraft:oak_slab", "Properties": {"type": "bottom"}},
        {"Name": "minecraft:oak_slab", "Properties": {"type": "bottom"}},
        {"Name": "minecraft:oak_slab", "Properties": {"type": "side", "wet": "true"}},
        {"Name": "minecraft:structure_void"},
        {"Name": "minecraft:cave_air"},
    ]))));
    let slab = "oak_slab[type=bottom,waterlogged=false]";
    loaded.assert_cells(&[0, 1, 2, 3].map(|x| ([x, 0, 0], slab)));
    assert_eq!(loaded.report.distinct_states, 3);
    let ignored = ["minecraft:oak_slab[type=side]", "minecraft:oak_slab[wet=true]"];
    assert!(loaded.report.ignored_properties.iter().eq(ignored));
}

#[test]
fn an_unknown_block_keeps_its_name_and_is_a_listed_cube() {
    let loaded = Loaded::new(&java(&row(nbt!([
        {"Name": "ships:helm", "Properties": {"spokes": "8", "facing": "west"}},
        {"Name": "ships:helm"},
    ]))));
    loaded.assert_cells(&[
        ([0, 0, 0], "ships:helm[facing=west,spokes=8]"),
        ([1, 0, 0], "ships:helm"),
    ]);
    assert_eq!(loaded.report.unknown_blocks, [("ships:helm".into(), 2)].into());
    assert!(loaded.table.shape(loaded.cell([0, 0, 0]).state, ShapeKind::Collision).is_cube());
}

#[test]
fn only_a_1_13_stone_slab_is_the_smooth_one() {
    for (version, name) in [(1631, "smooth_stone_slab"), (1976, "stone_slab"), (1343, "stone_slab")]
    {
        let root =
            with(row(nbt!([{"Name": "minecraft:stone_slab"}])), nbt!({"DataVersion": version}));
        let state = format!("{name}[type=bottom,waterlogged=false]");
        Loaded::new(&java(&root)).assert_cells(&[([0, 0, 0], &state)]);
    }
}

#[test]
fn a_payload_keeps_every_kind_of_tag_and_modified_utf_8() {
    let data = nbt!({
        "id": "ships:log", "text": "\0 ⚓ 🚢", "numbers": [{"b": 1_i8, "s": 2_i16, "l": 3_i64}],
        "f": 0.5_f32, "d": [0.25], "lists": [[], [1, 2], ["a"]], "bytes": bytes([0, 255]),
        "ints": IntArray::new(vec![-1, 2]), "longs": LongArray::new(vec![i64::MIN]),
    });
    let block = nbt!({"pos": [0, 0, 0], "state": 1, "nbt": data});
    let java_file = fastnbt::to_bytes(&with(structure(), nbt!({"blocks": [block]}))).unwrap();
    let contents = nbt!({
        "block_palette": [{"name": "ships:log"}],
        "block_position_data": {"0": {"block_entity_data": data}},
    });
    for file in [java_file, bedrock(&bedrock_structure([1; 3], nbt!([[0]]), contents))] {
        assert_eq!(Loaded::new(&file).payload([0, 0, 0]), data);
    }
}

#[test]
fn a_block_entity_off_the_cells_is_counted_and_reported() {
    let stray = with(chest(), nbt!({"Pos": [40, 0, 0]}));
    let loaded = Loaded::new(&java(&with(sponge(2), nbt!({"BlockEntities": [stray]}))));
    assert_eq!((loaded.report.block_entities, loaded.report.item_total), (1, 69));
    assert_eq!(loaded.report.omissions, [(Omission::StrayBlockEntities, 1)].into());
    assert!(loaded.build.cells().all(|cell| cell.payload.is_none()));
}

#[test]
fn litematica_indices_of_every_width_cross_word_borders() {
    for count in [1, 2, 4, 5, 9, 17, 33, 65, 129, 256] {
        let names: Vec<_> = (0..count).map(|n| format!("test:block_{n}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let grid: Vec<_> = (0..300).map(|x| (x * 7 % count) as u8).collect();
        let root = nbt!({"Regions": {"row": region([0; 3], [-300, 1, 1], &names, &grid)}});
        let expected = (0..).zip(&grid).map(|(x, &n)| ([x, 0, 0], names[usize::from(n)]));
        Loaded::new(&java(&root)).assert_cells(&expected.collect::<Vec<_>>());
    }
}

#[test]
fn where_regions_overlap_a_later_block_wins_and_air_does_not() {
    let loaded = Loaded::new(&java(&nbt!({"Regions": {
        "a": region([-5, 0, 0], [2, 1, 1], &["air", "stone"], &[1, 1]),
        "b": region([-3, 0, 0], [-3, 1, 1], &["air", "dirt"], &[0, 1, 1]),
    }})));
    loaded.assert_cells(&[([0, 0, 0], "stone"), ([1, 0, 0], "dirt"), ([2, 0, 0], "dirt")]);
    assert_eq!(loaded.report.omissions, [(Omission::OverlappedBlocks, 1)].into());
}

#[test]
fn bedrock_states_map_only_for_blocks_that_java_has() {
    let palette = nbt!({"block_palette": [
        {"name": "minecraft:oak_stairs", "states": {"weirdo_direction": 1, "upside_down_bit": 1_i8}},
        {"name": "minecraft:grass"},
        {"name": "minecraft:log", "states": {"pillar_axis": "x"}},
        {"name": "minecraft:water"},
    ]});
    let layers = nbt!([[0, 1, 2], [3, -1, -1]]);
    let loaded = Loaded::new(&bedrock(&bedrock_structure([3, 1, 1], layers, palette)));
    loaded.assert_cells(&[
        ([0, 0, 0], "oak_stairs[facing=west,half=top,shape=straight,waterlogged=false]"),
        ([1, 0, 0], "grass_block[snowy=false]"),
        ([2, 0, 0], "log[pillar_axis=x]"),
    ]);
    assert_eq!(loaded.report.omissions, [(Omission::SecondLayerBlocks, 1)].into());
}

#[test]
fn raw_bytes_in_a_bedrock_string_do_not_spoil_the_file() {
    let mut file = bedrock(&with(mcstructure(), nbt!({"StorageKey": "~~"})));
    let at = file.array_windows().position(|pair| pair == b"~~").unwrap();
    file[at] = 0xff;
    Loaded::new(&file).assert_cells(&SAMPLE_CELLS);
}

use std::collections::BTreeSet;

use keel_builds::{BlockEntity, BlockTable, Bound, Error};
use keel_voxel::{Registry, ShapeKind, StateId};

use crate::vanilla;

fn all_states() -> impl Iterator<Item = StateId> {
    (0..29_873).map(StateId)
}

fn corners(text: &str, kind: ShapeKind) -> Vec<[[f64; 3]; 2]> {
    let mut table = vanilla();
    let state = table.intern(text).unwrap();
    table.shape(state, kind).boxes().iter().map(|it| [it.min(), it.max()]).collect()
}

fn interned(text: &str) -> String {
    let mut table = vanilla();
    let state = table.intern(text).unwrap();
    table.name(state).unwrap().replace("minecraft:", "")
}

#[test]
fn every_canonical_name_leads_back_to_its_state_without_allocating() {
    let table = BlockTable::vanilla();
    let names: Vec<_> = all_states().map(|state| table.name(state).unwrap()).collect();
    let allocations = allocation_counter::measure(|| {
        assert!(names.iter().map(|name| table.state(name).unwrap()).eq(all_states()));
    });
    assert_eq!(allocations.count_total, 0);
    assert_eq!(table.name(StateId(29_873)), None);
}

#[test]
fn the_registry_takes_only_canonical_names() {
    let table = vanilla();
    let slab = "minecraft:oak_slab";
    for name in ["stone", "minecraft:stone[]", slab, &format!("{slab}[waterlogged=false,type=top]")]
    {
        assert_eq!(table.state(name), None, "{name}");
    }
}

#[test]
fn no_current_state_is_renamed() {
    let mut table = vanilla();
    for state in all_states() {
        let name = table.name(state).unwrap().into_owned();
        assert_eq!(table.intern(&name), Ok(state), "{name}");
    }
}

#[test]
fn old_names_and_properties_become_current() {
    for (old, current) in [
        ("grass", "short_grass"),
        ("grass[snowy=true]", "grass_block[snowy=true]"),
        ("minecraft:grass_path", "dirt_path"),
        ("chain[axis=x]", "iron_chain[axis=x,waterlogged=false]"),
        ("wall_sign[facing=east]", "oak_wall_sign[facing=east,waterlogged=false]"),
        ("cauldron[level=0]", "cauldron"),
        ("cauldron[level=3]", "water_cauldron[level=3]"),
        ("jigsaw[facing=west]", "jigsaw[orientation=west_up]"),
        ("brick_wall[east=true,up=false]", &interned("brick_wall[east=low,up=false]")),
        ("ships_bark", "ships_bark"),
    ] {
        assert_eq!(interned(old), current);
    }
}

#[test]
fn text_that_is_no_state_is_refused() {
    for text in ["", "stone[", "stone[a]", "a=b", "stone[a=b=c]", "sto\x1bne"] {
        std::assert_matches!(vanilla().intern(text), Err(Error::MalformedState(_)), "{text:?}");
    }
}

#[test]
fn an_overlong_state_is_refused() {
    assert_eq!(vanilla().intern(&"a".repeat(1020)), Err(Error::TooLarge(Bound::StateBytes)));
    let properties: String = (0..33).map(|n| format!("p{n}=0,")).collect();
    let outcome = vanilla().intern(&format!("stone[{properties}]"));
    assert_eq!(outcome, Err(Error::TooLarge(Bound::Properties)));
}

#[test]
fn changing_a_property_leaves_the_others() {
    let mut table = vanilla();
    for block in ["oak_stairs", "ships:helm"] {
        let [north, west] = ["north", "west"]
            .map(|facing| table.intern(&format!("{block}[half=top,facing={facing}]")).unwrap());
        assert_eq!(table.with_property(north, "facing", "west"), Some(west));
        assert_eq!(table.property(west, "half"), Some("top"));
        assert_eq!(table.with_property(north, "facing", "up"), None);
        assert_eq!(table.with_property(north, "colour", "red"), None);
    }
}

#[test]
fn collision_boxes_follow_the_properties_and_may_overhang() {
    let collision = |text| corners(text, ShapeKind::Collision);
    assert_eq!(collision("oak_slab[type=top]"), [[[0.0, 0.5, 0.0], [1.0; 3]]]);
    assert_eq!(collision("oak_fence"), [[[0.375, 0.0, 0.375], [0.625, 1.5, 0.625]]]);
    assert!(collision("water").is_empty() && collision("oak_fence_gate[open=true]").is_empty());
}

#[test]
fn everything_visible_but_fluid_can_be_picked() {
    let table = vanilla();
    let unpickable = all_states().filter(|it| table.shape(*it, ShapeKind::Selection).is_empty());
    let mut names: Vec<_> = unpickable.map(|it| &table.block_name(it).unwrap()[10..]).collect();
    names.dedup();
    assert_eq!(
        names.join(" "),
        "air water lava moving_piston light structure_void void_air cave_air bubble_column"
    );
}

#[test]
fn selection_boxes_sit_where_the_block_is_mounted() {
    let selection = |text| corners(text, ShapeKind::Selection);
    assert_eq!(
        selection("lever[face=wall,facing=east]"),
        [[[0.0, 0.25, 0.25], [0.375, 0.75, 0.75]]]
    );
    assert_eq!(selection("lever[face=ceiling]"), [[[0.25, 0.625, 0.25], [0.75, 1.0, 0.75]]]);
    assert_eq!(selection("rail"), [[[0.0; 3], [1.0, 0.125, 1.0]]]);
    assert_eq!(selection("mod:booster_rail[powered=true]"), selection("rail"));
    let slope = |block| corners(&format!("{block}[shape=ascending_east]"), ShapeKind::Selection);
    assert_eq!(slope("mod:booster_rail"), slope("rail"));
    assert_eq!(selection("oak_fence"), [[[0.375, 0.0, 0.375], [0.625, 1.0, 0.625]]]);
}

#[test]
fn block_entities_tickers_and_fluids_are_told_apart() {
    let mut table = vanilla();
    for (blocks, expected) in [
        ("stone piston piston_head bookshelf oak_slab[waterlogged=true] a:furnace", [false; 3]),
        ("chest red_bed oak_wall_sign zombie_head shulker_box jukebox", [true, false, false]),
        ("furnace moving_piston bee_nest spawner soul_campfire", [true, true, false]),
        (
            "jukebox[has_record=true] creaking_heart[creaking_heart_state=awake]",
            [true, true, false],
        ),
        ("water[level=3] lava bubble_column", [false, false, true]),
    ] {
        for block in blocks.split(' ') {
            let it = table.intern(block).unwrap();
            let found = [table.has_block_entity(it), table.ticks(it), table.is_fluid(it)];
            assert_eq!(found, expected, "{block}");
        }
    }
}

#[test]
fn every_kind_of_block_entity_has_a_block() {
    let table = vanilla();
    let kinds = |has: fn(&BlockTable, StateId) -> bool| {
        let blocks = all_states().filter(|it| has(&table, *it));
        let entities = blocks.map(|it| BlockEntity::empty(table.block_name(it).unwrap()));
        entities.map(|it| it.encode().unwrap()).collect::<BTreeSet<_>>().len()
    };
    assert_eq!((kinds(BlockTable::has_block_entity), kinds(BlockTable::ticks)), (49, 22));
}

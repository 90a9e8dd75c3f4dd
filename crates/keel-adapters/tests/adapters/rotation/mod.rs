//! Every vanilla state under every cube rotation.

mod examples;
mod solids;

use std::{collections::BTreeSet, sync::LazyLock};

use keel_adapters::{RotationRefusal, StateRotation, VanillaRotation};
use keel_builds::BlockTable;
use keel_voxel::{CubeRotation, Direction, Registry, ShapeKind, StateId};

use crate::host::TABLE;

static ROTATIONS: LazyLock<Vec<CubeRotation>> = LazyLock::new(|| CubeRotation::all().collect());
/// By state, then by place in `ROTATIONS`.
static TURNED: LazyLock<Vec<[Option<StateId>; 24]>> = LazyLock::new(|| {
    let outcome = |state, rotation| match rotate(&TABLE, state, rotation) {
        Ok(turned) => Some(turned),
        Err(RotationRefusal::Upright { .. } | RotationRefusal::Inexpressible { .. }) => None,
        Err(refusal) => panic!("{refusal}"),
    };
    states().map(|state| std::array::from_fn(|at| outcome(state, ROTATIONS[at]))).collect()
});

fn rules(table: &BlockTable) -> VanillaRotation<impl Fn(StateId) -> bool> {
    VanillaRotation::new(|state| table.shape(state, ShapeKind::Collision).is_cube())
}

fn rotate(
    table: &BlockTable,
    state: StateId,
    rotation: CubeRotation,
) -> Result<StateId, RotationRefusal> {
    let rules: &dyn StateRotation = &rules(table);
    rules.rotate(state, rotation, table)
}

fn states() -> impl Iterator<Item = StateId> {
    (0..u32::MAX).map(StateId).take_while(|state| TABLE.is_vanilla(*state))
}

fn turned(state: StateId, rotation: usize) -> Option<StateId> {
    TURNED[state.0 as usize][rotation]
}

fn index(rotation: CubeRotation) -> usize {
    ROTATIONS.iter().position(|known| *known == rotation).unwrap()
}

fn block(state: StateId) -> &'static str {
    TABLE.block_name(state).unwrap().trim_start_matches("minecraft:")
}

fn name(state: StateId) -> String {
    TABLE.name(state).unwrap().into_owned()
}

/// Those that a rotation can change. `open` changes when a trapdoor is tilted.
const DIRECTIONAL: &str = "axis down east face facing half north open orientation rotation shape \
    south type up vertical_direction west";
const UNCHANGING: &str = "age attached attachment berries bites bloom bottom can_summon candles \
    charges conditional copper_golem_pose cracked crafting creaking_heart_state delay disarmed \
    distance drag dusted eggs enabled extended eye flower_amount hanging has_book has_bottle_0 \
    has_bottle_1 has_bottle_2 has_record hatch hinge honey_level hydration in_wall instrument \
    inverted layers leaves level lit locked mode moisture natural note occupied ominous part \
    persistent pickles power powered sculk_sensor_phase segment_amount short shrieking side_chain \
    signal_fire slot_0_occupied slot_1_occupied slot_2_occupied slot_3_occupied slot_4_occupied \
    slot_5_occupied snowy stage thickness tilt tip trial_spawner_state triggered unstable \
    vault_state waterlogged";

#[test]
fn every_property_is_classified_and_only_directional_ones_change() {
    let (mut all, mut changed) = (BTreeSet::new(), BTreeSet::new());
    for state in states() {
        all.extend(TABLE.properties(state).map(|(property, _)| property));
        for result in (0..24).filter_map(|rotation| turned(state, rotation)) {
            assert_eq!(block(result), block(state));
            let pairs = TABLE.properties(state).zip(TABLE.properties(result));
            changed.extend(pairs.filter(|(old, new)| old != new).map(|(old, _)| old.0));
        }
    }
    assert_eq!(changed, DIRECTIONAL.split(' ').collect());
    assert_eq!(&all - &changed, UNCHANGING.split(' ').collect());
}

/// A quarter turn as a rewriting of words, which also covers blocks that have no boxes.
#[test]
fn a_quarter_turn_replaces_each_compass_word_by_the_next() {
    let next = |word| {
        let cycle = ["east", "north", "west", "south", "east", "x", "z", "x"];
        cycle.iter().position(|known| *known == word).map_or(word, |at| cycle[at + 1])
    };
    let quarter = index(CubeRotation::yaw(1));
    for state in states() {
        let result = turned(state, quarter).unwrap_or_else(|| panic!("{}", name(state)));
        for (property, value) in TABLE.properties(state) {
            let found = TABLE.property(result, next(property)).unwrap();
            if property == "rotation" {
                assert_eq!(found, ((value.parse::<u8>().unwrap() + 12) % 16).to_string());
            } else {
                let words: BTreeSet<_> = value.split('_').map(next).collect();
                assert_eq!(words, found.split('_').collect(), "{}", name(state));
            }
        }
    }
}

#[test]
fn four_quarter_turns_restore_every_state() {
    let quarter = index(CubeRotation::yaw(1));
    assert!(states().count() > 25_000);
    for state in states() {
        assert_eq!((0..4).try_fold(state, |state, _| turned(state, quarter)), Some(state));
    }
}

#[test]
fn rotations_compose_and_are_undone() {
    let identity = index(CubeRotation::IDENTITY);
    for (first, &first_turn) in ROTATIONS.iter().enumerate() {
        let wholes: Vec<_> = ROTATIONS.iter().map(|&then| index(then * first_turn)).collect();
        for state in states() {
            assert_eq!(turned(state, identity), Some(state));
            let Some(midway) = turned(state, first) else { continue };
            // Refusals agree too: only where a block ends up decides whether it may.
            for (second, &whole) in wholes.iter().enumerate() {
                assert_eq!(turned(midway, second), turned(state, whole), "{}", name(state));
            }
        }
    }
}

#[test]
fn under_a_tilt_sides_and_six_way_facings_follow_the_rotation() {
    for state in states() {
        let is_six_way = TABLE.with_property(state, "facing", "up").is_some();
        let facing = TABLE.property(state, "facing").and_then(Direction::named);
        let has_six_sides = TABLE.property(state, "down").is_some();
        for (at, &rotation) in ROTATIONS.iter().enumerate() {
            if is_six_way {
                let expected = (rotation * facing.unwrap()).name();
                assert_eq!(turned(state, at), TABLE.with_property(state, "facing", expected));
            }
            for side in Direction::ALL.into_iter().filter(|_| has_six_sides) {
                let found = TABLE.property(turned(state, at).unwrap(), (rotation * side).name());
                assert_eq!(found, TABLE.property(state, side.name()));
            }
        }
    }
}

#[test]
fn only_these_blocks_tilt_among_those_that_are_no_cubes_or_face_four_ways() {
    let has_an_up = |state| {
        let faces = |way| TABLE.with_property(state, "facing", way).is_some();
        !TABLE.shape(state, ShapeKind::Collision).is_cube() || faces("north") && !faces("up")
    };
    let tilts = |state| (0..24).filter_map(|at| turned(state, at)).count() > 4;
    let blocks = states().filter(|&state| has_an_up(state) && tilts(state)).map(block);
    let last_words: BTreeSet<_> = blocks.filter_map(|it| it.rsplit('_').next()).collect();
    let expected = "air bud button chain clump cluster cobweb conduit dripstone gateway grindstone \
        head lava lever lichen light piston plant rod slab snow stairs trapdoor vein void water";
    assert_eq!(last_words, expected.split(' ').collect());
}

use keel_adapters::LevelError;
use proptest::prelude::*;

use crate::{
    host::cases,
    scene::{At, Scene},
};

const HERE: At = [0, 0, 0];

/// `source` at the origin, then so many wires to the east, and then `end`.
fn line(source: &str, wires: i32, end: &str) -> Scene {
    let mut scene = Scene::new(&[(HERE, source), ([wires + 1, 0, 0], end)]);
    (1..=wires).for_each(|x| scene.set([x, 0, 0], "redstone_wire"));
    scene
}

#[test]
fn a_lever_lights_a_lamp_through_fifteen_wires_but_not_sixteen() {
    for (wires, lit) in [(15, true), (16, false)] {
        let mut scene = line("lever[face=floor]", wires, "redstone_lamp");
        assert!(scene.use_block(HERE));
        assert_eq!(
            (scene.get([15, 0, 0], "power"), scene.is([wires + 1, 0, 0], "lit")),
            ("1", lit)
        );
    }
}

#[test]
fn a_button_lets_go_after_its_delay_and_the_lamp_four_ticks_later() {
    for (button, delay) in [("stone_button", 20), ("oak_button", 30)] {
        let mut scene = line(button, 2, "redstone_lamp");
        scene.use_block(HERE);
        scene.restart();
        let mut after = |ticks| {
            scene.tick(ticks);
            [scene.is(HERE, "powered"), scene.is([3, 0, 0], "lit")]
        };
        let seen = [delay - 1, 1, 3, 1].map(&mut after);
        assert_eq!(seen, [[true, true], [false, true], [false, true], [false, false]]);
    }
}

#[test]
fn a_lever_works_through_the_block_that_it_is_fixed_to_if_that_conducts() {
    for (lever, wall, lit) in [
        ("lever[face=wall,facing=west]", "stone", true),
        ("lever[face=wall,facing=west]", "glass", false),
        ("lever[face=floor]", "stone", false),
    ] {
        let mut scene =
            Scene::new(&[(HERE, lever), ([1, 0, 0], wall), ([2, 0, 0], "redstone_lamp")]);
        scene.use_block(HERE);
        assert_eq!(scene.is([2, 0, 0], "lit"), lit, "{lever} on {wall}");
    }
}

#[test]
fn parts_that_do_not_run_keep_giving_the_signal_that_their_state_shows() {
    for (source, power) in [
        ("redstone_torch[lit=true]", "15"),
        ("redstone_torch[lit=false]", "0"),
        ("redstone_wall_torch[facing=west,lit=true]", "0"),
        ("repeater[facing=west,powered=true]", "15"),
        ("repeater[facing=east,powered=true]", "0"),
        ("comparator[facing=west,powered=true]", "15"),
        ("light_weighted_pressure_plate[power=6]", "6"),
    ] {
        assert_eq!(line(source, 1, "stone").get([1, 0, 0], "power"), power, "{source}");
    }
}

#[test]
fn wire_turns_to_the_end_of_a_repeater_but_not_to_its_side() {
    for (facing, joint) in [("north", "side"), ("east", "none")] {
        let mut scene = line("lever", 2, "lever");
        scene.set([1, 0, 1], &format!("repeater[facing={facing}]"));
        assert_eq!(scene.get([1, 0, 0], "south"), joint);
    }
}

#[test]
fn wire_that_climbs_glass_keeps_its_shape() {
    let climbing = "redstone_wire[east=up,west=side]";
    let mut scene = Scene::new(&[(HERE, climbing), ([1, 0, 0], "glass")]);
    scene.set([1, 1, 0], "redstone_wire");
    assert_eq!(scene.get(HERE, "east"), "up");
    scene.set([1, 1, 0], "");
    assert_eq!(scene.get(HERE, "east"), "side");
}

#[test]
fn both_halves_of_a_door_move_together_and_an_iron_one_only_by_power() {
    for (door, by_hand) in [("oak_door", true), ("iron_door", false)] {
        let [lower, upper] = ["lower", "upper"].map(|half| format!("{door}[half={half}]"));
        let mut scene = Scene::new(&[(HERE, &lower), ([0, 1, 0], &upper), ([1, 0, 0], "lever")]);
        let open = |scene: &Scene| [HERE, [0, 1, 0]].map(|at| scene.is(at, "open"));
        assert_eq!((scene.use_block([0, 1, 0]), open(&scene)), (by_hand, [by_hand; 2]));
        for powered in [true, false] {
            scene.use_block([1, 0, 0]);
            assert_eq!(open(&scene), [powered; 2]);
        }
    }
}

#[test]
fn a_trapdoor_or_gate_stays_as_a_hand_left_it() {
    for block in ["oak_trapdoor", "oak_fence_gate"] {
        let mut scene = Scene::new(&[(HERE, block)]);
        scene.use_block(HERE);
        scene.set([1, 0, 0], "stone");
        assert!(scene.is(HERE, "open"));
    }
}

#[test]
fn a_bridge_passes_a_signal_either_way_but_never_back() {
    let mut scene = line("keel:bridge", 3, "lever");
    assert!(scene.machinery.bridges().eq([HERE.into()]));
    scene.edit(|level| level.feed_bridge(HERE.into(), 9)).unwrap();
    scene.restart();
    assert_eq!(
        (scene.get([3, 0, 0], "power"), scene.view().bridge_output(HERE.into())),
        ("7", Ok(0))
    );
    scene.edit(|level| level.feed_bridge(HERE.into(), 0)).unwrap();
    assert_eq!(scene.get([1, 0, 0], "power"), "0");
    scene.use_block([4, 0, 0]);
    assert_eq!(scene.view().bridge_output(HERE.into()), Ok(13));

    let wire = [1, 0, 0].into();
    assert_eq!(scene.edit(|level| level.feed_bridge(wire, 9)), Err(LevelError::NotABridge(wire)));
}

#[test]
fn an_update_that_needs_an_unloaded_block_waits_for_it() {
    let scene = Scene::new(&[(HERE, "lever"), ([1, 0, 0], "redstone_lamp")]);
    let ((mut world, mut machinery), rules) = (scene.to_world(), scene.host.rules());
    world.unloaded.insert([2, 0, 0].into());
    machinery.edit(&mut world, rules, |level| level.use_block(HERE.into())).unwrap();
    let faults = machinery.tick(&mut world, rules);
    assert_eq!(faults[0].error, LevelError::Unavailable([2, 0, 0].into()));
    world.unloaded.clear();
    assert_eq!(machinery.tick(&mut world, rules), []);
    assert!(rules.view(&world).block([1, 0, 0].into()).unwrap().unwrap().name().is("lit"));
}

#[test]
fn landing_blocks_that_agree_with_each_other_changes_none() {
    let mut scene = line("lever[face=floor]", 3, "redstone_lamp");
    scene.set([0, 0, 1], "oak_button");
    scene.set([0, 0, 2], "rail[shape=east_west]");
    scene.set([0, 0, 3], "rail[shape=east_west]");
    scene.use_block(HERE);
    let ((mut world, mut machinery), rules) = (scene.to_world(), scene.host.rules());
    let before = world.now.cells.clone();
    machinery.blocks_changed(&mut world, rules, before.keys().copied());
    assert_eq!((world.now.cells, world.now.ticks), (before, vec![]));
}

const WIDTH: usize = 3;
const COLUMNS: usize = WIDTH * 18;

/// A floor at height 0 or 1, and what stands on it.
#[derive(Clone, Copy, Debug)]
struct Column {
    height: i32,
    floor: &'static str,
    top: &'static str,
}

/// Floods the whole field from nothing, for as long as power can last.
fn powers(field: &[Column]) -> Vec<u8> {
    let apart =
        |a: usize, b: usize| (a / WIDTH).abs_diff(b / WIDTH) + (a % WIDTH).abs_diff(b % WIDTH);
    (0..15).fold(vec![0_u8; COLUMNS], |old, _| {
        let given = |from: usize, to: usize| match (field[from], field[to].height) {
            (Column { top: "redstone_block", height, .. }, level) if height == level => 15,
            (Column { top: "redstone_wire", floor: "glass", height: 1 }, 0) => 0,
            (Column { top: "redstone_wire", .. }, _) => old[from].saturating_sub(1),
            _ => 0,
        };
        let best = |to| (0..COLUMNS).filter(|&it| apart(it, to) == 1).map(|it| given(it, to)).max();
        (0..COLUMNS).filter_map(best).collect()
    })
}

fn top() -> impl Strategy<Value = &'static str> {
    prop_oneof![30 => Just("redstone_wire"), 6 => Just(""), 1 => Just("redstone_block")]
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn after_any_edit_wire_has_the_power_that_a_flood_from_nothing_gives(
        floors in prop::collection::vec((0..2, prop::sample::select(vec!["stone", "glass"])), COLUMNS),
        first in prop::collection::vec(top(), COLUMNS),
        edits in prop::collection::vec((0..COLUMNS, prop_oneof![top(), Just("redstone_block")]), 30),
    ) {
        let at = |index: usize, y| [(index / WIDTH) as i32, y, (index % WIDTH) as i32];
        let mut field = Vec::from_iter(floors.iter().map(|&(height, floor)| Column { height, floor, top: "" }));
        let blocks = field.iter().enumerate().map(|(index, it)| (at(index, it.height), it.floor));
        let mut scene = Scene::new(&Vec::from_iter(blocks));
        // Each source is then removed again, so that power also has to fade.
        let removals = edits.iter().map(|&(index, _)| (index, "redstone_wire"));
        for (index, top) in first.into_iter().enumerate().chain(edits.clone()).chain(removals) {
            field[index].top = top;
            scene.set(at(index, field[index].height + 1), top);
            for (index, (column, power)) in field.iter().zip(powers(&field)).enumerate() {
                if column.top == "redstone_wire" {
                    prop_assert_eq!(scene.get(at(index, column.height + 1), "power"), power.to_string());
                }
            }
        }
    }
}

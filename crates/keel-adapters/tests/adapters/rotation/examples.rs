//! Results worked out by hand, and blocks that are not in the vanilla table.

use std::assert_matches;

use keel_adapters::RotationRefusal::{self, Inexpressible, NotUnderstood, Unregistered, Upright};
use keel_adapters::rotate_or_register;
use keel_voxel::{CubeRotation, Direction, Registry, StateId};

use super::{TABLE, rotate, rules};

fn yaw() -> CubeRotation {
    CubeRotation::yaw(1)
}

/// A quarter turn about X, which takes up to south and north to up.
fn pitch() -> CubeRotation {
    CubeRotation::new(Direction::East, Direction::South).unwrap()
}

#[track_caller]
fn assert_turns(rotation: CubeRotation, block: &str, pairs: &[(&str, &str)]) {
    let mut table = TABLE.clone();
    for &(from, to) in pairs {
        let [from, to] = [from, to].map(|it| table.intern(&format!("{block}[{it}]")).unwrap());
        assert_eq!(rotate(&table, from, rotation), Ok(to), "{block}");
    }
}

#[track_caller]
fn refusal(rotation: CubeRotation, text: &str) -> RotationRefusal {
    let mut table = TABLE.clone();
    let state = table.intern(text).unwrap();
    assert_eq!(rotate(&table, state, CubeRotation::IDENTITY), Ok(state));
    rotate(&table, state, rotation).unwrap_err()
}

#[test]
fn east_facing_stairs_face_north_and_keep_their_half_and_corner() {
    let corner = ["east", "north"].map(|it| format!("facing={it},half=top,shape=outer_left"));
    assert_turns(yaw(), "oak_stairs", &[("facing=east", "facing=north"), (&corner[0], &corner[1])]);
}

#[test]
fn rails_keep_their_line() {
    let shapes = [
        ("shape=north_south", "shape=east_west"),
        ("shape=south_east", "shape=north_east"),
        ("shape=ascending_east", "shape=ascending_north"),
    ];
    assert_turns(yaw(), "rail", &shapes);
}

#[test]
fn signs_take_the_new_heading() {
    assert_turns(yaw(), "oak_sign", &[("rotation=0", "rotation=12"), ("rotation=5", "rotation=1")]);
    assert_turns(yaw(), "oak_wall_sign", &[("facing=north", "facing=west")]);
}

#[test]
fn both_halves_of_a_chest_a_door_and_a_bed_turn_alike_and_none_lies_on_its_side() {
    for (block, halves) in [
        ("chest", ["type=left", "type=right"]),
        ("oak_door", ["half=lower,hinge=right", "half=upper,hinge=right"]),
        ("red_bed", ["part=head", "part=foot"]),
    ] {
        for half in halves {
            let [north, west] = ["north", "west"].map(|way| format!("facing={way},{half}"));
            assert_turns(yaw(), block, &[(&north, &west)]);
            let refused = refusal(pitch(), &format!("{block}[{north}]"));
            assert_matches!(refused, Upright { state } if state.contains(block));
        }
    }
}

#[test]
fn what_has_a_state_for_the_result_is_tilted() {
    assert_turns(pitch(), "stone", &[("", "")]);
    assert_turns(pitch(), "oak_log", &[("axis=y", "axis=z"), ("axis=x", "axis=x")]);
    let lever = [
        ("face=floor,facing=south", "face=wall,facing=south"),
        ("face=wall,facing=north", "face=floor,facing=north"),
        ("face=wall,facing=south", "face=ceiling,facing=north"),
    ];
    assert_turns(pitch(), "lever", &lever);
    assert_turns(pitch(), "crafter", &[("orientation=up_north", "orientation=south_up")]);
    let hatch = ("facing=north,half=bottom,open=false", "facing=south,half=bottom,open=true");
    assert_turns(pitch(), "oak_trapdoor", &[hatch]);
    let spike = ("vertical_direction=up", "vertical_direction=down");
    assert_turns(pitch() * pitch(), "pointed_dripstone", &[spike]);
}

#[test]
fn a_tilt_that_no_state_expresses_names_the_property() {
    for (text, blamed) in [
        ("oak_slab[type=top]", "type"),
        ("oak_stairs[facing=east]", "half"),
        ("lever[face=floor,facing=east]", "face"),
        ("jigsaw[orientation=east_up]", "orientation"),
        ("ships:hatch[facing=east,hinge=left]", "hinge"),
        ("ships:flag[rotation=3]", "rotation"),
        ("ships:rope[east=true,north=true,south=true,west=false]", "east"),
    ] {
        let refused = refusal(pitch(), text);
        assert_matches!(refused, Inexpressible { property, .. } if property == blamed);
    }
}

#[test]
fn foreign_cubes_without_direction_turn_freely() {
    for rotation in CubeRotation::all() {
        assert_turns(rotation, "ships:floater", &[("", ""), ("power=3", "power=3")]);
        assert_turns(rotation, "planks", &[("wood_type=oak", "wood_type=oak")]);
        assert_turns(rotation, "keel:battery", &[("charge=3", "charge=3")]);
    }
}

#[test]
fn a_foreign_block_turns_once_the_registry_has_the_result() {
    let mut table = TABLE.clone();
    let helm = table.intern("ships:helm[facing=east,lit=true]").unwrap();
    let name = rules(&table).turned_name(helm, yaw(), &table).unwrap();
    assert_eq!(name, "ships:helm[facing=north,lit=true]");
    assert_matches!(rotate(&table, helm, yaw()), Err(Unregistered { turned, .. }) if turned == name);
    let turned = table.intern(&name).unwrap();
    assert_eq!(rotate(&table, helm, yaw()), Ok(turned));
}

#[test]
fn the_host_may_register_the_turned_name_or_decline_but_not_give_another_state() {
    let (mut table, rules) = (TABLE.clone(), rules(&TABLE));
    let helm = table.intern("ships:helm[facing=east]").unwrap();
    for answer in [None, Some(helm)] {
        let refused = rotate_or_register(&rules, helm, yaw(), &mut table, |_, _| answer);
        assert_matches!(refused, Err(Unregistered { .. }));
    }
    let turned =
        rotate_or_register(&rules, helm, yaw(), &mut table, |table, name| table.intern(name).ok());
    assert_eq!(table.name(turned.unwrap()).unwrap(), "ships:helm[facing=north]");
}

#[test]
fn a_property_that_may_be_a_direction_is_refused_by_name() {
    for (text, blamed) in [
        ("legacy:600[data=0]", "data"),
        ("ships:pump[axis_along_first=true,facing=up]", "axis_along_first"),
        ("ships:pump[facing=3]", "facing"),
        ("ships:pump[mode=north]", "mode"),
        ("ships:pump[north=true]", "north"),
        ("ships:pump[rotation=90]", "rotation"),
        ("ships:pump[shape=wide]", "shape"),
        ("ships:pillar[variant=lines_x]", "variant"),
    ] {
        assert_matches!(refusal(yaw(), text), NotUnderstood { property, .. } if property == blamed);
    }
    let nameless = StateId(u32::MAX);
    assert_eq!(rotate(&TABLE, nameless, yaw()), Err(RotationRefusal::Unnamed(nameless)));
}

//! Menus, and the moving of items, fluid and energy.

use std::assert_matches;

use keel_adapters::{Fluid, Level, LevelError, Reach, StateRotation, VanillaRotation};
use keel_model::{Attachment, CarrierError};
use keel_voxel::{BlockPos, CubeRotation};

use crate::{
    host::{key, stack},
    scene::{At, Scene},
};

const A: At = [0, 0, 0];
const B: At = [1, 0, 0];
const DOUBLE_CHEST: [(At, &str); 2] =
    [(A, "chest[facing=north,type=left]"), (B, "chest[facing=north,type=right]")];

fn all(at: At) -> (BlockPos, Reach) {
    (at.into(), Reach::All)
}

fn fluid(kind: &str, amount: u64) -> Fluid {
    Fluid { kind: key(kind), amount }
}

#[test]
fn a_turned_double_chest_has_each_of_its_54_stacks_in_the_same_slot() {
    let mut scene = Scene::new(&DOUBLE_CHEST);
    (0..54).for_each(|slot| scene.fill(A, slot, stack("stone", slot as u32 + 1)));
    let menu = scene.view().menu(A.into()).unwrap().unwrap();
    assert_eq!(menu.slots, Vec::from_iter((1..=54).map(|count| Some(stack("stone", count)))));
    assert_eq!(scene.view().menu(B.into()), Ok(Some(menu.clone())));

    let ((mut world, mut machinery), rules) = (scene.to_world(), scene.host.rules());
    let (yaw, rotation) = (CubeRotation::yaw(1), VanillaRotation::new(|_| false));
    for (pos, mut cell) in std::mem::take(&mut world.now.cells) {
        cell.state = rotation.rotate(cell.state, yaw, rules.registry).unwrap();
        world.now.cells.insert(yaw.turn(pos.to_array()).into(), cell);
    }
    let landed = [[0, 0, -1].into(), A.into()];
    machinery.blocks_changed(&mut world, rules, landed);
    let turned = rules.view(&world).menu(A.into()).unwrap().unwrap();
    assert_eq!((turned.cells, turned.slots), (landed.to_vec(), menu.slots));
}

#[test]
fn half_a_chest_becomes_single_and_joins_a_new_half() {
    let mut scene = Scene::new(&DOUBLE_CHEST);
    scene.fill(A, 27, stack("stone", 9));
    scene.set(B, "");
    let menu = scene.view().menu(A.into()).unwrap().unwrap();
    assert_eq!((menu.cells, menu.slots.len()), (vec![A.into()], 27));
    assert_eq!((scene.get(A, "type"), &menu.slots[0]), ("single", &Some(stack("stone", 9))));
    scene.set(B, DOUBLE_CHEST[1].1);
    assert_eq!(scene.get(A, "type"), "left");
}

#[test]
fn a_chest_that_has_gone_gives_and_takes_nothing() {
    let mut scene = Scene::new(&[(A, "chest"), (B, "oak_sign")]);
    scene.fill(A, 0, stack("stone", 64));
    scene.set(A, "");
    let before = scene.carrier.clone();
    for pos in [A, B].map(BlockPos::from) {
        assert_eq!(scene.view().menu(pos), Ok(None));
        assert_eq!(scene.edit(|level| level.extract(pos, Reach::All, 32, |_| true)), Ok(None));
        assert_eq!(scene.edit(|level| level.insert(pos, Reach::All, &stack("stone", 1))), Ok(0));
    }
    assert_eq!(scene.carrier, before);
}

#[test]
fn slots_keep_to_their_limits_and_filters() {
    let mut scene = Scene::new(&[(A, "dropper"), (B, "shulker_box")]);
    let mut insert =
        |at: At, item| scene.edit(|level| level.insert(at.into(), Reach::All, &stack(item, 999)));
    assert_eq!(insert(A, "stone"), Ok(9 * 64));
    assert_eq!(insert(B, "red_shulker_box"), Ok(0));
    assert_eq!(insert(B, "bucket"), Ok(27));
    let taken = scene.edit(|level| level.extract(A.into(), Reach::All, 100, |_| true));
    assert_eq!((taken, scene.count(A, "stone")), (Ok(Some(stack("stone", 100))), 476));
    assert_eq!(scene.edit(|level| level.move_items(all(A), all(A), 64)), Ok(0));
}

#[test]
fn a_stack_in_a_slot_that_the_block_lacks_is_out_of_reach_but_still_drops() {
    let mut scene = Scene::new(&[(A, "dropper")]);
    scene.edit(|level| level.update(A.into(), |held| held.put(40, stack("coal", 2)))).unwrap();
    scene.fill(A, 0, stack("stone", 1));
    let coal = scene.edit(|level| level.extract(A.into(), Reach::All, 9, |it| it.count == 2));
    assert_eq!(coal, Ok(None));
    let (cell, rules) = (scene.carrier.cell(A.into()).unwrap(), scene.host.rules());
    let payload = cell.payload.unwrap();
    assert_eq!(rules.stacks(cell.state, payload), Ok(vec![stack("stone", 1), stack("coal", 2)]));
    let emptied = rules.without_stacks(cell.state, payload).unwrap();
    assert_eq!(rules.stacks(cell.state, &emptied), Ok(vec![]));
}

#[test]
fn a_move_whose_second_write_fails_undoes_the_first_even_if_the_caller_goes_on() {
    let mut scene = Scene::new(&[(A, "barrel"), (B, "barrel")]);
    scene.fill(A, 0, stack("stone", 5));
    let before = scene.carrier.clone();
    scene.limits.carrier_bytes = before.data_bytes();
    let moved = scene.edit(|level| Ok(level.move_items(all(A), all(B), 2))).unwrap();
    assert_matches!(moved, Err(LevelError::Carrier(CarrierError::OverLimit(_))));
    assert_eq!(scene.carrier, before);
}

#[test]
fn tanks_and_batteries_keep_to_their_capacity_and_fluids_do_not_mix() {
    let [tank, spare, battery, backup] = [0, 1, 2, 3].map(|x| BlockPos::new(x, 0, 0));
    let mut scene = Scene::new(&[
        (A, "keel:tank"),
        (B, "keel:tank"),
        ([2, 0, 0], "keel:battery"),
        ([3, 0, 0], "keel:battery"),
    ]);
    let run = scene.edit(|level| {
        assert_eq!(level.insert_fluid(tank, &fluid("water", u64::MAX))?, 16_000);
        assert_eq!(level.insert_fluid(spare, &fluid("lava", 10))?, 10);
        assert_eq!(level.move_fluid(tank, spare, 500)?, 0);
        assert_eq!(level.extract_fluid(spare, 99)?, Some(fluid("lava", 10)));
        assert_eq!(level.move_fluid(tank, spare, 500)?, 500);
        assert_eq!(level.move_fluid(tank, battery, 500)?, 0);
        assert_eq!(level.insert_energy(battery, u64::MAX)?, 100_000);
        assert_eq!(level.insert_energy(backup, 99_000)?, 99_000);
        assert_eq!(level.move_energy(battery, backup, 5_000)?, 1_000);
        assert_eq!(level.insert_energy(tank, 1)?, 0);
        level.extract_energy(battery, u64::MAX)
    });
    assert_eq!(run, Ok(99_000));
    let fluids = [A, B].map(|at| scene.holdings(at).fluid);
    assert_eq!(fluids, [15_500, 500].map(|amount| Some(fluid("water", amount))));
}

#[test]
fn items_fluid_energy_states_schedules_and_attachments_roll_back_together() {
    let blocks = ["barrel", "keel:tank", "keel:battery", "stone_button", "redstone_lamp"];
    let mut scene = Scene::new(&Vec::from_iter((0..).map(|x| [x, 0, 0]).zip(blocks)));
    let [barrel, tank, battery, button] = [0, 1, 2, 3].map(|x| BlockPos::new(x, 0, 0));
    let owner = Attachment { key: key("owner"), data: "Ada".into(), required: false };
    let everything = |level: &mut Level| {
        level.insert(barrel, Reach::All, &stack("stone", 1))?;
        level.insert_fluid(tank, &fluid("water", 1))?;
        level.insert_energy(battery, 1)?;
        level.use_block(button)?;
        level.attach(barrel, owner.clone())
    };
    let failing =
        |level: &mut Level| everything(level).and(Err::<(), _>(LevelError::NoBlock(tank)));
    let before = scene.carrier.clone();
    assert!(scene.edit(failing).is_err());
    assert_eq!(scene.edit(|level| Ok(level.transaction(failing).is_err())), Ok(true));
    assert_eq!((&scene.carrier, scene.machinery.is_idle()), (&before, true));

    scene.edit(everything).unwrap();
    assert!(scene.is([4, 0, 0], "lit"));
    assert_eq!(scene.view().attachment(barrel, &owner.key), Ok(Some(&owner)));
    scene.edit(|level| level.detach(barrel, &owner.key)).unwrap();
    assert_eq!(scene.view().attachment(barrel, &owner.key), Ok(None));
}

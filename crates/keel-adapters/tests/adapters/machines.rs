//! Tickers: the counter, the hopper and the furnace.

use std::assert_matches;

use keel_adapters::{Fault, LevelError, Reach};
use keel_voxel::Direction;

use crate::{
    host::stack,
    scene::{At, Scene},
};

const LOW: At = [0, 0, 0];
const MIDDLE: At = [0, 1, 0];
const HIGH: At = [0, 2, 0];

fn chute() -> Scene {
    Scene::new(&[(HIGH, "chest"), (MIDDLE, "hopper"), (LOW, "barrel")])
}

#[test]
fn the_counter_goes_from_40_to_41_in_one_tick_and_a_restart_adds_nothing() {
    let mut scene = Scene::new(&[(LOW, "keel:counter"), (MIDDLE, "stone")]);
    scene.edit(|level| level.update(LOW.into(), |holdings| holdings.count = 40)).unwrap();
    scene.tick(1);
    assert_eq!((scene.holdings(LOW).count, scene.machinery.ticker_count()), (41, 1));
    scene.restart();
    assert_eq!(scene.holdings(LOW).count, 41);
    scene.tick(9);
    assert_eq!(scene.holdings(LOW).count, 50);
    scene.set(LOW, "");
    assert_eq!(scene.machinery.ticker_count(), 0);
}

#[test]
fn a_hopper_moves_one_item_every_eight_ticks() {
    let mut scene = chute();
    scene.fill(HIGH, 4, stack("stone", 5));
    let mut arrivals = Vec::new();
    for tick in 1..60 {
        scene.tick(1);
        if scene.count(LOW, "stone") as usize > arrivals.len() {
            arrivals.push(tick);
        }
    }
    assert_eq!(arrivals, [9, 17, 25, 33, 41]);
}

#[test]
fn a_line_of_hoppers_is_as_fast_in_either_direction() {
    let ticks_to_cross = |step: i32, hopper| {
        let mut blocks = Vec::from_iter((0..4).map(|x| ([x * step, 0, 0], hopper)));
        blocks.push(([4 * step, 0, 0], "barrel"));
        let mut scene = Scene::new(&blocks);
        scene.fill(LOW, 0, stack("stone", 1));
        (1..99).find(|_| {
            scene.tick(1);
            scene.count([4 * step, 0, 0], "stone") == 1
        })
    };
    assert_eq!(ticks_to_cross(1, "hopper[facing=east]"), Some(22));
    assert_eq!(ticks_to_cross(-1, "hopper[facing=west]"), Some(22));
}

#[test]
fn settled_machines_read_and_write_nothing_until_something_near_them_changes() {
    let mut scene = Scene::new(&[
        (HIGH, "chest[facing=north,type=left]"),
        ([1, 2, 0], "chest[facing=north,type=right]"),
        (MIDDLE, "hopper"),
        (LOW, "furnace"),
    ]);
    scene.fill(LOW, 1, stack("coal", 1));
    scene.tick(1);
    let before = (scene.carrier.revision(), scene.host.nbt.reads.get());
    scene.tick(100);
    assert!(scene.machinery.is_idle());
    assert_eq!((scene.carrier.revision(), scene.host.nbt.reads.get()), before);

    // The first slot is in the half that does not touch the hopper.
    scene.fill(HIGH, 0, stack("stone", 1));
    assert!(!scene.machinery.is_idle());
    scene.tick(30);
    assert_eq!((scene.count(LOW, "stone"), scene.machinery.is_idle()), (1, true));
}

#[test]
fn a_powered_hopper_stands_still() {
    let mut scene = chute();
    scene.set([1, 1, 0], "redstone_block");
    scene.fill(MIDDLE, 0, stack("stone", 1));
    scene.tick(20);
    assert_eq!(scene.count(LOW, "stone"), 0);
    scene.set([1, 1, 0], "");
    scene.tick(1);
    assert_eq!(scene.count(LOW, "stone"), 1);
}

#[test]
fn one_coal_smelts_eight_items_in_a_furnace_and_in_half_the_time_in_a_blast_furnace() {
    for (oven, ticks) in [("furnace", 200), ("blast_furnace", 100)] {
        let mut scene = Scene::new(&[(LOW, oven)]);
        scene.fill(LOW, 0, stack("raw_iron", 10));
        scene.fill(LOW, 1, stack("coal", 1));
        scene.tick(ticks - 1);
        assert_eq!((scene.count(LOW, "iron_ingot"), scene.is(LOW, "lit")), (0, true));
        scene.restart();
        scene.tick(1);
        assert_eq!(scene.count(LOW, "iron_ingot"), 1);
        scene.tick(ticks * 9);
        assert_eq!(
            scene.holdings(LOW).items,
            [(0, stack("raw_iron", 2)), (2, stack("iron_ingot", 8))]
        );
        assert!(!scene.is(LOW, "lit") && scene.machinery.is_idle());
    }
}

#[test]
fn a_furnace_burns_nothing_without_a_recipe_or_room_for_the_result() {
    for (oven, output) in [("smoker", 0), ("furnace", 64)] {
        let mut scene = Scene::new(&[(LOW, oven)]);
        scene.fill(LOW, 0, stack("raw_iron", 1));
        scene.fill(LOW, 1, stack("coal", 1));
        let made = stack("iron_ingot", output);
        scene.edit(|level| level.update(LOW.into(), |holdings| holdings.put(2, made))).unwrap();
        scene.tick(3);
        assert_eq!((scene.count(LOW, "coal"), scene.machinery.is_idle()), (1, true));
    }
}

#[test]
fn a_hopper_under_a_furnace_takes_results_and_empty_buckets_but_no_fuel() {
    let mut scene = Scene::new(&[(MIDDLE, "furnace"), (LOW, "hopper")]);
    let offer = |scene: &mut Scene, face, item| {
        scene.edit(|level| level.insert(MIDDLE.into(), Reach::Face(face), &stack(item, 1))).unwrap()
    };
    assert_eq!(offer(&mut scene, Direction::East, "raw_iron"), 0);
    assert_eq!(offer(&mut scene, Direction::East, "lava_bucket"), 1);
    scene.tick(20);
    assert_eq!(scene.holdings(LOW).items, []);
    assert_eq!(offer(&mut scene, Direction::Up, "raw_iron"), 1);
    scene.tick(210);
    assert_eq!(scene.holdings(LOW).items, [(0, stack("bucket", 1)), (1, stack("iron_ingot", 1))]);
}

#[test]
fn a_damaged_machine_is_reported_once_and_keeps_its_bytes_while_the_others_run() {
    let mut scene = Scene::new(&[(LOW, "furnace"), ([9, 0, 0], "keel:counter")]);
    scene.damage(LOW);
    let faults = scene.faults_of_a_tick();
    assert_matches!(faults[..], [Fault { pos, error: LevelError::Payload(..) }] if pos == LOW.into());
    scene.tick(2);
    assert_eq!(scene.holdings([9, 0, 0]).count, 3);
    assert_eq!(scene.carrier.cell(LOW.into()).unwrap().payload.unwrap(), "not NBT");
}

#[test]
fn a_hopper_waits_for_an_unloaded_target_and_tells_the_host_of_each_move() {
    let mut scene = chute();
    scene.fill(MIDDLE, 0, stack("stone", 1));
    let ((mut world, mut machinery), rules) = (scene.to_world(), scene.host.rules());
    let before = world.now.cells.clone();
    world.unloaded.insert(LOW.into());
    (0..20).for_each(|_| _ = machinery.tick(&mut world, rules));
    assert_eq!(world.now.cells, before);
    world.unloaded.clear();
    assert_eq!(machinery.tick(&mut world, rules), []);
    assert_eq!(world.now.transfers, [(MIDDLE.into(), LOW.into())]);
    assert_eq!(rules.view(&world).holdings(LOW.into()).unwrap().items, [(0, stack("stone", 1))]);
}

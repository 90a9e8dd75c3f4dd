//! Random factories, used at random.

use std::{cell::Cell, collections::BTreeMap};

use keel_adapters::{Level, LevelError, Machinery, Reach, Stack};
use keel_voxel::{BlockPos, Direction, Key};
use proptest::{prelude::*, sample::select, test_runner::TestRunner};

use crate::{
    host::{cases, key, stack},
    scene::{At, Scene},
};

const HALVES: [&str; 2] = ["chest[facing=north,type=left]", "chest[facing=north,type=right]"];
const BLOCKS: &[&str] = &[
    "hopper[facing=down]",
    "hopper[facing=down]",
    "hopper[facing=east]",
    "hopper[facing=west]",
    "hopper[facing=north]",
    "hopper[facing=south]",
    "blast_furnace",
    "blast_furnace",
    HALVES[0],
    HALVES[0],
    HALVES[0],
    "dropper",
    "lever[face=floor]",
    "stone_button[face=ceiling]",
    "redstone_wire",
    "redstone_lamp",
];
const ITEMS: &[&str] = &["raw_iron", "raw_iron", "coal", "stick", "stone", "bucket"];
const CELLS: usize = 18;

#[derive(Clone, Debug)]
enum Action {
    Insert(BlockPos, Reach, Stack),
    Extract(BlockPos, Reach, u32),
    Move((BlockPos, Reach), (BlockPos, Reach), u32),
    Use(BlockPos),
}

#[derive(Clone, Debug)]
struct Turn {
    action: Action,
    rolls_back: bool,
    ticks_after: usize,
}

fn at(index: usize) -> At {
    [index % 3, index / 3 % 3, index / 9].map(|it| it as i32)
}

fn factory(mut blocks: Vec<&str>) -> Scene {
    for index in (0..CELLS).filter(|index| index % 3 < 2) {
        if blocks[index] == HALVES[0] {
            blocks[index + 1] = HALVES[1];
        }
    }
    Scene::new(&Vec::from_iter((0..).map(at).zip(blocks)))
}

/// So that a short history smelts.
fn stocked(mut scene: Scene) -> Scene {
    for pos in (0..CELLS).map(|index| at(index).into()) {
        scene.edit(|level| level.insert(pos, Reach::Slot(1), &stack("stick", 5))).unwrap();
        scene.edit(|level| level.insert(pos, Reach::Slot(0), &stack("raw_iron", 2))).unwrap();
    }
    scene
}

fn history() -> impl Strategy<Value = (Vec<&'static str>, Vec<Turn>)> {
    let pos = || (0..CELLS).prop_map(|index| BlockPos::from(at(index)));
    let faces = select(Direction::ALL.to_vec()).prop_map(Reach::Face);
    let reach = prop_oneof![Just(Reach::All), (0..6_usize).prop_map(Reach::Slot), faces];
    let end = || (pos(), reach.clone());
    let items = (select(ITEMS), 0..200_u32).prop_map(|(item, count)| stack(item, count));
    let action = prop_oneof![
        4 => (end(), items).prop_map(|((pos, reach), items)| Action::Insert(pos, reach, items)),
        2 => (end(), 0..99_u32).prop_map(|((pos, reach), most)| Action::Extract(pos, reach, most)),
        2 => (end(), end(), 0..999_u32).prop_map(|(from, to, most)| Action::Move(from, to, most)),
        2 => pos().prop_map(Action::Use),
    ];
    let turn = (action, prop::bool::weighted(0.15), 0..20_usize)
        .prop_map(|(action, rolls_back, ticks_after)| Turn { action, rolls_back, ticks_after });
    (prop::collection::vec(select(BLOCKS), CELLS), prop::collection::vec(turn, 30))
}

impl Turn {
    /// The item that came in or went out, and by how many the level's stock of it rose.
    fn apply(&self, level: &mut Level) -> Result<Option<(Key, i64)>, LevelError> {
        let gained = match self.action {
            Action::Insert(pos, reach, ref items) => {
                Some((items.item.clone(), level.insert(pos, reach, items)?.into()))
            }
            Action::Extract(pos, reach, most) => {
                level.extract(pos, reach, most, |_| true)?.map(|it| (it.item, -i64::from(it.count)))
            }
            Action::Move(from, to, most) => level.move_items(from, to, most).map(|_| None)?,
            Action::Use(pos) => level.use_block(pos).map(|_| None)?,
        };
        if self.rolls_back { Err(LevelError::Refused("vetoed".into())) } else { Ok(gained) }
    }
}

fn stock(scene: &Scene) -> BTreeMap<Key, i64> {
    let mut stock: BTreeMap<_, _> =
        ITEMS.iter().chain(&["iron_ingot"]).map(|item| (key(item), 0)).collect();
    for (_, stack) in (0..CELLS).flat_map(|index| scene.holdings(at(index)).items) {
        *stock.get_mut(&stack.item).unwrap() += i64::from(stack.count);
    }
    stock
}

#[test]
fn items_appear_and_vanish_only_by_smelting_and_burning() {
    let smelted = Cell::new(0);
    let run = TestRunner::new(cases(24)).run(&history(), |(blocks, turns)| {
        let mut scene = stocked(factory(blocks));
        let mut expected = stock(&scene);
        let fires = |scene: &Scene| Vec::from_iter((0..CELLS).map(|it| scene.holdings(at(it))));
        for turn in turns {
            if let Ok(Some((item, count))) = scene.edit(|level| turn.apply(level)) {
                *expected.get_mut(&item).unwrap() += count;
            }
            for _ in 0..turn.ticks_after {
                let before = fires(&scene);
                scene.tick(1);
                // A furnace's timers tell when it has lit fuel or finished an item.
                for (old, new) in before.iter().zip(fires(&scene)) {
                    let mut add = |item, count| *expected.get_mut(&key(item)).unwrap() += count;
                    if new.burn_left > old.burn_left {
                        add(if new.burn_total == 800 { "coal" } else { "stick" }, -1);
                    }
                    let had_input = old.slot(0).is_some() && new.burn_left > 0;
                    if had_input && (old.cooked, new.cooked) == (99, 0) {
                        add("raw_iron", -1);
                        add("iron_ingot", 1);
                        smelted.update(|count| count + 1);
                    }
                }
            }
            prop_assert_eq!(&stock(&scene), &expected);
        }
        Ok(())
    });
    run.unwrap();
    assert!(smelted.get() >= 10, "only {} items were smelted", smelted.get());
}

#[test]
fn a_sleeping_carrier_matches_a_world_in_which_every_machine_runs_on_every_tick() {
    let idle_ticks = Cell::new(0);
    let run = TestRunner::new(cases(64)).run(&history(), |(blocks, turns)| {
        let mut scene = factory(blocks);
        let (mut world, _) = scene.to_world();
        for turn in turns {
            let outcome = scene.edit(|level| turn.apply(level));
            let rules = scene.host.rules();
            let other = Machinery::default().edit(&mut world, rules, |level| turn.apply(level));
            prop_assert_eq!(outcome, other);
            for _ in 0..turn.ticks_after {
                match scene.machinery.is_idle() {
                    true => idle_ticks.update(|count| count + 1),
                    false => scene.tick(1),
                }
                let (mut all_awake, rules) = (Machinery::default(), scene.host.rules());
                all_awake.refresh(&world, rules, world.now.cells.keys().copied());
                prop_assert_eq!(all_awake.tick(&mut world, rules), []);
            }
            prop_assert_eq!(&scene.to_world().0.now.cells, &world.now.cells);
        }
        Ok(())
    });
    run.unwrap();
    assert!(idle_ticks.get() >= 100, "only {} ticks were idle", idle_ticks.get());
}

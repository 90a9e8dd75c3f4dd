//! Scheduled ticks, and adapters that misbehave.

use keel_adapters::{Abilities, Adapter, Adapters, Block, Level, LevelError, Machinery, StateName};
use keel_model::{Priority, ScheduledTick};

use crate::{
    host::key,
    scene::{At, Scene},
};

const HERE: At = [0, 0, 0];

/// Appends its X to the count at `HERE`, and then fails if that block has energy.
struct Alarm;

impl Adapter for Alarm {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { timed: true, ..Abilities::NONE }
    }

    fn scheduled_tick(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let energy = level.update(HERE.into(), |log| {
            log.count = log.count * 10 + i64::from(block.pos.x);
            log.energy
        })?;
        if energy > 0 { Err(LevelError::Refused("jammed".into())) } else { Ok(()) }
    }
}

/// Answers each change with another.
struct Flicker;

impl Adapter for Flicker {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { listens: true, ..Abilities::NONE }
    }

    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        level.set_properties(block.pos, &[("lit", &(!block.name().is("lit")).to_string())])
    }
}

fn alarms() -> Scene {
    let mut adapters = Adapters::default();
    adapters.register("game:alarm", Alarm);
    Scene::with(adapters, &[0, 1, 2, 3, 4].map(|x| ([x, 0, 0], "game:alarm")))
}

fn set_alarm(scene: &mut Scene, x: i32, delay: u32, priority: i8) {
    scene.edit(|level| level.schedule([x, 0, 0].into(), delay, Priority::new(priority)?)).unwrap();
}

#[test]
fn ticks_run_by_due_time_then_priority_then_insertion_across_a_restart() {
    let mut scene = alarms();
    for (x, delay, priority) in [(1, 3, -3), (4, 2, 0), (2, 2, 0), (3, 2, -1), (3, 1, 0)] {
        set_alarm(&mut scene, x, delay, priority);
    }
    scene.tick(1);
    scene.restart();
    scene.tick(5);
    assert_eq!((scene.holdings(HERE).count, scene.machinery.is_idle()), (3421, true));
}

#[test]
fn a_failed_tick_is_rolled_back_reported_and_tried_again() {
    let mut scene = alarms();
    scene.edit(|level| level.update(HERE.into(), |log| log.energy = 1)).unwrap();
    set_alarm(&mut scene, 2, 1, 0);
    assert_eq!(scene.faults_of_a_tick()[0].to_string(), "the machine at (2, 0, 0) failed: jammed");
    scene.edit(|level| level.update(HERE.into(), |log| log.energy = 0)).unwrap();
    scene.tick(3);
    assert_eq!(scene.holdings(HERE).count, 2);
}

#[test]
fn a_tick_that_no_adapter_runs_is_held_and_keeps_nothing_awake() {
    let mut scene = alarms();
    let priority = Priority::default();
    let flow = ScheduledTick { pos: [1, 0, 0].into(), kind: key("water"), delay: 2, priority };
    scene.carrier.schedule(flow.clone(), &scene.limits).unwrap();
    scene.restart();
    assert!(scene.machinery.is_idle());
    set_alarm(&mut scene, 1, 5, 0);
    scene.tick(10);
    assert_eq!((scene.holdings(HERE).count, scene.machinery.is_idle()), (1, true));
    assert!(scene.carrier.scheduled_ticks().eq([ScheduledTick { delay: 0, ..flow }]));
}

#[test]
fn an_endless_chain_of_updates_is_cut_off_and_left_for_later() {
    let mut adapters = Adapters::default();
    adapters.register("minecraft:redstone_lamp", Flicker);
    let mut scene = Scene::with(adapters, &[(HERE, "redstone_lamp")]);
    scene.set([1, 0, 0], "stone");
    assert_eq!(scene.carrier.revision(), 1 + Machinery::MAX_CHAINED_UPDATES as u64);
    assert!(!scene.machinery.is_idle());
}

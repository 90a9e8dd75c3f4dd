//! A fault at every write and sync. Starting a [`Game`] checks that nothing was lost.

use fastrand::Rng;
use keel_store::SimulatedDisk;

use crate::{
    game::{Game, Promised},
    support::*,
};

const TURNS: usize = 80;

/// `KEEL_HISTORIES=N` lengthens these tests.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("KEEL_HISTORIES").map_or(3, |count| count.parse().unwrap())
}

/// Plays until the disk is cut off, or else to a clean exit.
fn play(disk: &SimulatedDisk, seed: u64, turns: usize, promised: Promised) -> Promised {
    let mut game = match Game::start(disk, promised.clone()) {
        Ok(game) => game,
        Err(_) if disk.is_cut() => return promised,
        Err(error) => panic!("the world did not load: {error}"),
    };
    let mut rng = Rng::with_seed(seed);
    if let Err(error) = (0..turns).try_for_each(|_| game.play(&mut rng)) {
        assert!(disk.is_cut(), "{error}");
    }
    game.promised
}

/// Calls `test` with a new disk for each operation of each history, from creation to closing.
fn at_every_operation(test: impl Fn(SimulatedDisk, u64, u64)) {
    for seed in seeds() {
        let disk = SimulatedDisk::new(seed);
        play(&disk, seed, TURNS, Promised::default());
        assert!(disk.operations() > 60);
        for operation in 0..disk.operations() {
            println!("history {seed}, operation {operation}");
            test(SimulatedDisk::new(seed << 32 | operation), seed, operation);
        }
    }
}

#[test]
fn a_power_cut_at_any_operation_leaves_one_owner() {
    at_every_operation(|disk, seed, operation| {
        disk.cut_after(operation);
        let promised = play(&disk, seed, TURNS, Promised::default());
        assert!(disk.is_cut());
        for _ in 0..3 {
            let game = Game::start(&disk.power_cut(), promised.clone()).unwrap();
            assert_eq!(game.store.check(), Ok(vec![]));
        }
    });
}

#[test]
fn a_kill_at_any_operation_and_then_a_power_cut_leave_one_owner() {
    at_every_operation(|disk, seed, operation| {
        disk.cut_after(operation);
        let promised = play(&disk, seed, TURNS, Promised::default());
        let disk = disk.kill();
        disk.cut_after(Rng::with_seed(operation).u64(..40));
        let promised = play(&disk, seed + 1, TURNS / 2, promised);
        Game::start(&disk.power_cut(), promised).unwrap();
    });
}

#[test]
fn one_failure_at_any_operation_loses_nothing() {
    at_every_operation(|disk, seed, operation| {
        disk.fail_after(operation);
        let start = || Game::start(&disk, Promised::default());
        let mut game = start().or_else(|_| start()).unwrap();
        let mut rng = Rng::with_seed(seed);
        let mut failures = 0;
        for _ in 0..TURNS {
            if game.play(&mut rng).is_err() {
                failures += 1;
                Game::start(&disk.fork(seed).power_cut(), game.promised.clone()).unwrap();
            }
        }
        assert!(failures <= 1, "the store did not recover");
        game.store.flush(&mut game.world).or_else(|_| game.store.flush(&mut game.world)).unwrap();
        let restarted = Game::start(&disk.power_cut(), game.promised).unwrap();
        assert_eq!(restarted.store.sequence(), game.store.sequence());
        assert_eq!(restarted.world.carriers, game.world.carriers);
    });
}

#[test]
fn an_interrupted_save_leaves_nine_carriers_all_old_or_all_new() {
    let (base, mut store, mut world) = fresh();
    (0..9).for_each(|number| world.launch(&mut store, ship(number, 600, b"cargo")));
    store.flush(&mut world).unwrap();
    let old = world.carriers.clone();
    sail(world.ship(4));
    // This makes the file grow.
    world.ship(7).set_payload(HOLD, Some(vec![7; 200_000].into()), &LIMITS).unwrap();

    let mut seen = [false; 2];
    for operation in 0.. {
        let disk = base.fork(operation);
        let mut store = open(&disk);
        [4, 7].into_iter().for_each(|number| store.mark_changed(uuid(number)));
        disk.cut_after(operation);
        let saved = store.flush(&mut world).is_ok();
        drop(store);
        let finished = !disk.is_cut();
        for _ in 0..4 {
            let store = open(&disk.power_cut());
            let found =
                (0..9).map(|number| (uuid(number), load(&store, number).unwrap())).collect();
            let is_new = world.carriers == found;
            assert!(is_new || (!saved && old == found), "operation {operation}");
            seen[usize::from(is_new)] = true;
        }
        if finished {
            break;
        }
    }
    assert_eq!(seen, [true; 2]);
}

#[test]
fn equal_histories_make_equal_files() {
    let [first, second] = [1, 2].map(|disk_seed| {
        let disk = SimulatedDisk::new(disk_seed);
        play(&disk, 5, TURNS, Promised::default());
        (disk.operations(), file_of(&disk))
    });
    assert!(first == second);
}

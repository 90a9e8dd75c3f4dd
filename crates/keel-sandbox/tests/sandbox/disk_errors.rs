use std::io::ErrorKind;

use crate::home::*;

#[test]
fn the_game_runs_on_a_full_disk_and_catches_up_when_there_is_room() {
    let disk = SimulatedDisk::new(1);
    let mut sandbox = settle(disk.clone(), Options { autosave_ticks: 1, ..options() });
    disk.set_full(true);
    let (id, glass) = (lift(&mut sandbox, CHEST), put(&mut sandbox, NEXT_DOOR, "glass", 0));
    sandbox.force(&overworld(), BOTH_CHUNKS, ChunkStatus::Absent).unwrap();
    run(&mut sandbox, 1);
    for _ in 0..20 {
        assert_matches!(sandbox.tick(), Err(Error::Io { kind: ErrorKind::StorageFull, .. }));
    }
    assert_eq!(sandbox.save(), Err(keel_store::Error::DiskFull.into()));
    assert_eq!(sandbox.game.block(&overworld(), NEXT_DOOR), Ok(glass.clone()));
    let mut recovered = after_a_cut(&disk);
    assert_eq!((recovered.server.carriers(), items(&mut recovered)), (vec![], 64));

    disk.set_full(false);
    run(&mut sandbox, 5);
    let mut recovered = after_a_cut(&disk);
    assert_eq!((recovered.server.carriers(), items(&mut recovered)), (vec![id], 64));
    assert_eq!(at(&mut recovered, NEXT_DOOR), Ok(glass));
}

#[test]
fn a_new_state_is_not_given_out_until_it_is_durable() {
    let (disk, mut sandbox) = home();
    disk.set_full(true);
    for _ in 0..2 {
        assert_matches!(sandbox.state("ballast:pump"), Err(Error::Io { .. }));
    }
    disk.set_full(false);
    assert_matches!(sandbox.state("ballast:pump"), Ok(_));
}

#[test]
fn a_save_that_fails_at_any_operation_says_so_and_can_be_repeated() {
    for threads in [false, true] {
        let mut failures = 0;
        loop {
            let disk = SimulatedDisk::new(failures);
            let mut sandbox = settle(disk.clone(), Options { threads, ..options() });
            pocket(&mut sandbox, 9);
            let (id, glass) = (lift(&mut sandbox, CHEST), put(&mut sandbox, NEXT_DOOR, "glass", 0));
            let start = disk.operations();
            disk.fail_after(failures);
            if sandbox.save().is_ok() {
                assert_eq!(disk.operations() - start, failures, "a failure went unreported");
                break;
            }
            sandbox.save().unwrap();
            let mut recovered = after_a_cut(&disk);
            assert_eq!((recovered.server.carriers(), items(&mut recovered)), (vec![id], 64));
            assert_eq!(
                (pocketed(&mut recovered), at(&mut recovered, NEXT_DOOR)),
                (Ok(9), Ok(glass))
            );
            failures += 1;
        }
        assert!(failures > 20);
    }
}

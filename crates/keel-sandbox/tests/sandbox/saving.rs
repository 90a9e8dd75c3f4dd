use crate::home::*;

fn stamp(file: &[u8]) -> u64 {
    u64::from_le_bytes(file[12..20].try_into().unwrap())
}

#[test]
fn chunks_that_hoppers_link_in_every_tick_still_get_their_files_saved() {
    let disk = SimulatedDisk::new(1);
    let mut sandbox = settle(disk.clone(), Options { autosave_ticks: 10, ..options() });
    // A hopper moves an item in every eighth tick, so eight that start in turn leave no gap.
    for z in 0..8 {
        put(&mut sandbox, BlockPos::new(16, 70, z), "barrel", 0);
        put(&mut sandbox, BlockPos::new(15, 70, z), "hopper[facing=east]", 64);
        run(&mut sandbox, 1);
    }
    run(&mut sandbox, 12);
    let stamps = || [CHEST, NEXT_DOOR].map(|pos| stamp(&bytes(&disk, &file_of(pos))));
    let mut saved = stamps();
    for _ in 0..5 {
        for _ in 0..10 {
            run(&mut sandbox, 1);
            assert!(!sandbox.server.store().is_settled(&chunk_of(CHEST)));
            assert!(!sandbox.server.store().is_settled(&chunk_of(NEXT_DOOR)));
        }
        let now = stamps();
        assert!(now[0] > saved[0] && now[1] > saved[1], "{now:?} follows {saved:?}");
        assert_eq!(items(&mut after_a_cut(&disk)), 9 * 64);
        saved = now;
    }
}

#[test]
fn an_edit_is_durable_soon_after_the_next_autosave_and_an_idle_world_writes_nothing() {
    let disk = SimulatedDisk::new(1);
    let mut sandbox = settle(disk.clone(), Options { autosave_ticks: 20, ..options() });
    let glass = put(&mut sandbox, NEXT_DOOR, "glass", 0);
    run(&mut sandbox, 19);
    assert_eq!(at(&mut after_a_cut(&disk), NEXT_DOOR), Ok(None));
    run(&mut sandbox, 3);
    assert_eq!(at(&mut after_a_cut(&disk), NEXT_DOOR), Ok(glass));

    let operations = disk.operations();
    run(&mut sandbox, 100);
    assert_eq!(disk.operations(), operations);
}

#[test]
fn a_chunk_leaves_memory_only_once_its_file_is_durable() {
    let (disk, mut sandbox) = home();
    let glass = put(&mut sandbox, NEXT_DOOR, "glass", 0);
    sandbox.force(&overworld(), BOTH_CHUNKS, ChunkStatus::Absent).unwrap();
    while sandbox.game.block(&overworld(), NEXT_DOOR).is_ok() {
        assert!(sandbox.ticks() < 10);
        run(&mut sandbox, 1);
    }
    for seed in 0..10 {
        let mut recovered = open(&disk.fork(seed).power_cut()).unwrap();
        assert_eq!(at(&mut recovered, NEXT_DOOR), Ok(glass.clone()));
    }
}

#[test]
fn a_player_who_leaves_and_comes_straight_back_has_what_it_left_with() {
    for ticks in 0..8 {
        let (_, mut sandbox) = home();
        pocket(&mut sandbox, 9);
        sandbox.leave(PLAYER).unwrap();
        run(&mut sandbox, ticks);
        assert_eq!((pocketed(&mut sandbox), items(&mut sandbox)), (Ok(9), 64));
    }
}

#[test]
fn a_parked_dimension_is_durable_out_of_memory_and_still() {
    let (disk, mut sandbox) = home();
    let id = lift(&mut sandbox, CHEST);
    put(&mut sandbox, NEXT_DOOR.moved([0, -1, 0]), "barrel", 0);
    let hopper = put(&mut sandbox, NEXT_DOOR, "hopper[facing=down]", 5);
    sandbox.park(&overworld()).unwrap();
    let mut recovered = after_a_cut(&disk);
    assert_eq!(recovered.server.carriers(), [id]);
    assert_eq!(at(&mut recovered, NEXT_DOOR), Ok(hopper.clone()));

    run(&mut sandbox, 50);
    assert_eq!(sandbox.game.dimension(&overworld()).unwrap().loaded_chunks(), []);
    assert_eq!(at(&mut sandbox, NEXT_DOOR), Err(Refusal::NoDimension(overworld()).into()));
    assert_eq!(items(&mut sandbox), 69);

    sandbox.unpark(&overworld()).unwrap();
    assert_eq!(at(&mut sandbox, NEXT_DOOR), Ok(hopper.clone()));
    run(&mut sandbox, 10);
    assert_ne!(at(&mut sandbox, NEXT_DOOR), Ok(hopper));
}

#[test]
fn a_dimension_with_a_path_in_its_name_is_saved_and_found_again() {
    let (disk, mut options) = (SimulatedDisk::new(1), options());
    let moon: Key = "space:moons/no.1".parse().unwrap();
    options.dimensions.insert(moon.clone(), DimensionOptions::new(Flat { surface: 0 }));
    let mut sandbox = settle(disk.clone(), options.clone());
    let barrel = cell(&mut sandbox, "barrel", 5);
    sandbox.set_block(&moon, BlockPos::new(-1, 0, -17), Some(barrel)).unwrap();
    sandbox.close().unwrap();
    assert!(disk.list().unwrap().contains(&"space+moons~no.1.-1.-2.chunk".into()));
    assert_eq!(items(&mut Sandbox::open(std::sync::Arc::new(disk), options).unwrap()), 69);
}

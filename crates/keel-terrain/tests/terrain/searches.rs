//! How a search fills in, and what it costs.

use crate::world::*;

fn ores(reader: &mut Reader, range: f32, limit: u32) -> (Vec<[i32; 3]>, bool) {
    let Found { positions, finished } = reader.find_blocks(&["t:ore"], range, limit).unwrap();
    (positions.iter().map(|pos| pos.to_array()).collect(), finished)
}

#[test]
fn a_new_search_is_empty_and_fills_in_from_the_middle() {
    let mut world = World::new(Lending::Bare);
    let all = [[1, 1, 1], [-20, 0, 0], [0, 32, 0]];
    all.into_iter().chain([[0, 33, 0], [24, 24, 0]]).for_each(|pos| world.set(pos, LIT_ORE));
    let (mut reader, mut answers) = (world.reader(Limits::DEFAULT), Vec::new());
    for _ in 0..60 {
        answers.push(ores(&mut reader, 32.0, 10));
        world.next(&mut reader);
        assert!(world.cell_reads.take() <= 8192);
    }
    answers.dedup();
    let first = |count, finished| (all[..count].to_vec(), finished);
    assert_eq!(answers[..3], [first(0, false), first(1, false), first(2, false)]);
    assert_eq!(answers.last(), Some(&first(3, true)));
}

#[test]
fn ties_go_by_position_even_across_sections() {
    let mut world = World::new(Lending::Indexed);
    [[5, 0, 0], [0, 5, 0], [0, 0, -5], [-5, 0, 0]].into_iter().for_each(|pos| world.set(pos, ORE));
    let mut reader = world.reader(Limits::DEFAULT);
    ores(&mut reader, 64.0, 3);
    world.next(&mut reader);
    assert_eq!(ores(&mut reader, 64.0, 3), (vec![[-5, 0, 0], [0, 0, -5], [0, 5, 0]], true));
}

#[test]
fn a_search_reads_only_sections_that_may_match_and_stops_when_it_has_enough() {
    let mut world = World::new(Lending::Among);
    [[40, 0, 0], [0, -90, 0]].into_iter().for_each(|pos| world.set(pos, ORE));
    (-5..5).for_each(|x| world.set([x * 16, 20, 0], STONE));
    let mut reader = world.reader(Limits::DEFAULT);
    ores(&mut reader, 128.0, 1);
    world.next(&mut reader);
    assert_eq!(ores(&mut reader, 128.0, 1), (vec![[40, 0, 0]], true));
    assert_eq!(world.cell_reads.take(), 4096);

    // A step changes the distances, but nothing is read again.
    reader.end_callback();
    world.show(&mut reader, [17.0, 0.0, 0.0]);
    assert_eq!((ores(&mut reader, 128.0, 1).1, world.cell_reads.take()), (true, 0));
}

#[test]
fn blocks_in_a_column_that_unloads_are_dropped_in_the_next_frame() {
    let mut world = World::new(Lending::Indexed);
    world.set([20, 0, 0], ORE);
    let mut reader = world.reader(Limits::DEFAULT);
    ores(&mut reader, 32.0, 1);
    for count in [1, 0, 1] {
        world.next(&mut reader);
        assert_eq!(ores(&mut reader, 32.0, 1).0.len(), count);
        world.toggle_chunk(ChunkPos::new(1, 0));
    }
}

#[test]
fn a_column_that_changes_in_every_frame_holds_up_neither_the_search_nor_a_region() {
    let (mut world, query) = (World::new(Lending::Opaque), cube([0; 3], 16));
    world.set([30, 0, 0], ORE);
    let (mut reader, mut stamp, mut updates) = (world.reader(Limits::DEFAULT), None, 0);
    for frame in 0..150 {
        ores(&mut reader, 32.0, 10);
        if let ReadResult::Changed(region) = reader.read_region(query, stamp).unwrap() {
            (stamp, updates) = (Some(region.stamp), updates + 1);
        }
        world.set(SectionPos::default().block(frame), STONE);
        world.next(&mut reader);
    }
    assert_eq!((ores(&mut reader, 32.0, 10), updates), ((vec![[30, 0, 0]], false), 149));
}

#[test]
fn a_near_edit_shows_long_before_a_wide_search_ends() {
    let mut world = World::new(Lending::Opaque);
    world.set([1, 1, 1], ORE);
    let mut reader = world.reader(Limits::DEFAULT);
    for frame in 0..24 {
        assert_eq!(ores(&mut reader, 128.0, 10).0.len(), usize::from(frame > 0));
        world.next(&mut reader);
    }
    world.set([1, 1, 1], AIR);
    for _ in 0..2 {
        ores(&mut reader, 128.0, 10);
        world.next(&mut reader);
    }
    assert_eq!(ores(&mut reader, 128.0, 10), (vec![], false));
}

#[test]
fn searches_work_at_the_world_border_and_for_air() {
    let (world, edge) = (World::new(Lending::Sparse), -WORLD_BORDER);
    let mut reader = world.reader(Limits::DEFAULT);
    reader.find_blocks(&["t:air"], 1.0, 1024).unwrap();
    world.show(&mut reader, [f64::from(edge) + 0.5; 3]);
    let found = reader.find_blocks(&["t:air"], 1.0, 1024).unwrap();
    assert_eq!((found.positions.len(), found.positions[0]), (7, [edge; 3].into()));
}

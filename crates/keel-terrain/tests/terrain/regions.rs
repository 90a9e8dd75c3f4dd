//! Stamps, and the sharing of a frame's budget.

use std::assert_matches;

use crate::world::*;

#[test]
fn the_stamp_changes_with_the_region_and_not_with_its_surroundings() {
    for lending in LENDINGS {
        let (mut world, query) = (World::new(lending), cube([0; 3], 4));
        let mut reader = world.reader(Limits::DEFAULT);
        reader.read_region(query, None).unwrap();
        world.next(&mut reader);
        let first = changed(reader.read_region(query, None).unwrap());

        world.set([4, 0, 0], STONE);
        world.next(&mut reader);
        let after = Some(first.stamp);
        assert_eq!(reader.read_region(query, after), Ok(ReadResult::Unchanged(first.stamp)));
        let foreign = Some(Stamp { session: 8, ..first.stamp });
        assert_eq!(reader.read_region(query, foreign), Ok(ReadResult::Changed(first.clone())));

        world.set([3, 0, 0], STONE);
        world.next(&mut reader);
        assert_ne!(changed(reader.read_region(query, after).unwrap()).stamp, first.stamp);
    }
}

#[test]
fn an_unchanged_frame_reads_no_cell_and_allocates_nothing() {
    let (world, query) = (World::new(Lending::Opaque), cube([-8; 3], 16));
    let mut reader = world.reader(Limits::DEFAULT);
    let frame = |reader: &mut Reader| {
        reader.read_region(query, None).unwrap();
        let finished = reader.find_blocks(&["t:ore"], 8.0, 4).unwrap().finished;
        (finished, world.next(reader))
    };
    (0..20).for_each(|_| _ = frame(&mut reader));
    world.cell_reads.set(0);
    let heap = allocation_counter::measure(|| assert_eq!(frame(&mut reader), (true, 0)));
    assert_eq!((heap.count_total, world.cell_reads.get()), (0, 0));
}

#[test]
fn another_dimension_registry_or_source_is_read_afresh_even_at_equal_revisions() {
    let (mut here, mut there) = (World::new(Lending::Indexed), World::new(Lending::Indexed));
    here.set([0; 3], ORE);
    there.set([0; 3], WATER);
    let (start, query) = (Frame::at(ORIGIN), cube([0; 3], 1));
    for frame in [
        Frame { dimension: -1, ..start },
        Frame { registry: 5, ..start },
        Frame { source: 1, ..start },
    ] {
        let mut reader = here.reader(Limits::DEFAULT);
        reader.read_region(query, None).unwrap();
        reader.find_blocks(&["t:ore"], 4.0, 1).unwrap();
        here.next(&mut reader);
        let old = changed(reader.read_region(query, None).unwrap()).stamp;
        assert_eq!(reader.find_blocks(&["t:ore"], 4.0, 1).unwrap().positions.len(), 1);

        reader.end_callback();
        reader.sample(&there, &Blocks, frame);
        let new = changed(reader.read_region(query, Some(old)).unwrap());
        assert_eq!(new.palette[0].runtime_id, WATER);
        assert_eq!((new.stamp.dimension, new.stamp.registry), (frame.dimension, frame.registry));
        assert_eq!(reader.find_blocks(&["t:ore"], 4.0, 1).unwrap().positions, []);
    }
}

#[test]
fn four_full_regions_take_turns_at_two_a_frame() {
    let mut world = World::new(Lending::Opaque);
    let queries = [0, 16, 32, 48].map(|y| cube([0, y, 0], 16));
    let (mut reader, mut stamps) = (world.reader(Limits::DEFAULT), [None; 4]);
    for frame in 0..9 {
        let mut fresh = [false; 4];
        for (at, query) in queries.into_iter().enumerate() {
            if let ReadResult::Changed(region) = reader.read_region(query, stamps[at]).unwrap() {
                (stamps[at], fresh[at]) = (Some(region.stamp), true);
            }
            world.set(query.min.moved([frame, 0, 0]), STONE);
        }
        let (first, second) = (frame % 2 == 1, frame % 2 == 0 && frame > 0);
        assert_eq!(fresh, [first, first, second, second], "in frame {frame}");
        assert_eq!((world.next(&mut reader), world.cell_reads.take()), (8192, 8192));
    }
}

#[test]
fn a_region_that_the_origin_has_left_is_not_sampled() {
    let (world, query) = (World::new(Lending::Bare), cube([0; 3], 4));
    let mut reader = world.reader(Limits::DEFAULT);
    reader.read_region(query, None).unwrap();
    reader.end_callback();
    assert_eq!(world.show(&mut reader, [0.0, 0.0, 128.5]), 0);
    assert_eq!(reader.read_region(query, None), Err(ReadError::OutOfRange));
    world.show(&mut reader, [0.0, 0.0, 128.0]);
    assert_matches!(reader.read_region(query, None), Ok(ReadResult::Changed(_)));
}

#[test]
fn a_byte_past_the_palette_is_not_loaded() {
    struct Broken;
    impl Source for Broken {
        fn state(&self, _: BlockPos, _: u8) -> Result<StateId, Unavailable> {
            Ok(AIR)
        }
        fn section(&self, _: SectionPos, _: u8) -> Section<'_> {
            Section::Indexed { palette: &[AIR], entries: &[1; 4096] }
        }
    }
    let mut reader = World::new(Lending::Bare).reader(Limits::DEFAULT);
    reader.read_region(cube([0; 3], 2), None).unwrap();
    reader.sample(&Broken, &Blocks, Frame::at(ORIGIN));
    let region = changed(reader.read_region(cube([0; 3], 2), None).unwrap());
    assert_eq!((&region.loaded[..], region.palette.len()), (&[0][..], 0));
}

#[test]
fn a_shape_that_depends_on_the_next_column_follows_it() {
    let (mut world, query) =
        (World::new(Lending::Indexed), query([15, 0, 0], [1, 3, 1], Geometry::ALL));
    (0..3).for_each(|y| world.set([15, y, 0], FENCE));
    let mut reader = world.reader(Limits::DEFAULT);
    reader.read_region(query, None).unwrap();
    // The second edit brings no new shape: it only gives a known one to another slot.
    for y in [1, 2] {
        world.set([16, y, 0], STONE);
        world.next(&mut reader);
        let region = changed(reader.read_region(query, None).unwrap());
        assert_eq!(region.boxes(y as usize, 0, ShapeKind::Collision).unwrap()[0][4], 1.5);
    }
}

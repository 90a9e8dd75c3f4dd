//! Who may ask for what, and which queries stay subscribed.

use std::assert_matches;

use ReadError::{BudgetExhausted, Denied, InvalidQuery, OutOfRange};

use crate::world::*;

const PENDING: Result<ReadResult, ReadError> = Ok(ReadResult::Pending);

fn start() -> (World, Reader) {
    let world = World::new(Lending::Indexed);
    let reader = world.reader(Limits::DEFAULT);
    (world, reader)
}

/// The error of a call, which must have allocated nothing.
#[track_caller]
fn refusal(call: impl FnOnce() -> Option<ReadError>) -> Option<ReadError> {
    let mut error = None;
    assert_eq!(allocation_counter::measure(|| error = call()).count_total, 0);
    error
}

#[test]
fn the_grant_is_checked_first_and_its_loss_ends_the_subscriptions() {
    let mut reader = Reader::new(1, Grant::Denied, Limits::DEFAULT).unwrap();
    assert_eq!(reader.read_region(cube([0; 3], 0), None), Err(Denied));
    assert_eq!(reader.find_blocks(&["t:ore"], 8.0, 1), Err(Denied));

    let (world, mut reader) = start();
    reader.read_region(cube([0; 3], 1), None).unwrap();
    world.next(&mut reader);
    reader.set_grant(Grant::Denied);
    assert_eq!(reader.read_region(cube([0; 3], 1), None), Err(Denied));
    reader.set_grant(Grant::Granted);
    assert_eq!(reader.read_region(cube([0; 3], 1), None), PENDING);
}

#[test]
fn without_a_frame_nothing_is_available() {
    let (world, region) = (World::new(Lending::Bare), cube([0; 3], 1));
    let mut reader = Reader::new(1, Grant::Granted, Limits::DEFAULT).unwrap();
    assert_eq!(reader.read_region(region, None), Err(ReadError::Unavailable));
    for nowhere in [f64::NAN, f64::INFINITY, -3e9] {
        world.show(&mut reader, ORIGIN);
        world.show(&mut reader, [0.0, nowhere, 0.0]);
        assert_eq!(reader.find_blocks(&["t:ore"], 8.0, 1), Err(ReadError::Unavailable));
    }
}

#[test]
fn a_region_has_sides_of_1_to_16_within_128_of_the_origin() {
    let (world, mut reader) = start();
    for axis in 0..3 {
        let along = |min: i32, max: i32| {
            let (mut low, mut high) = ([0; 3], [1; 3]);
            (low[axis], high[axis]) = (min, max);
            RegionQuery { min: low.into(), max: high.into(), geometry: Geometry::ALL }
        };
        reader.end_callback();
        world.show(&mut reader, [0.0; 3]);
        for (min, max, error) in [
            (0, 0, InvalidQuery),
            (1, 0, InvalidQuery),
            (0, 17, InvalidQuery),
            (i32::MIN, i32::MAX, InvalidQuery),
            (i32::MAX, i32::MIN, InvalidQuery),
            (113, 129, OutOfRange),
            (-129, -128, OutOfRange),
            (i32::MAX - 1, i32::MAX, OutOfRange),
        ] {
            assert_eq!(refusal(|| reader.read_region(along(min, max), None).err()), Some(error));
        }
        assert_eq!(reader.read_region(along(112, 128), None), PENDING);
        assert_eq!(reader.read_region(along(-128, -112), None), PENDING);
    }
}

#[test]
fn longer_sides_do_not_raise_the_cells_of_a_region() {
    let mut reader = World::new(Lending::Bare).reader(Limits { extent: 64, ..Limits::DEFAULT });
    assert_eq!(reader.read_region(query([0; 3], [64, 1, 64], Geometry::NONE), None), PENDING);
    assert_eq!(reader.read_region(cube([0; 3], 17), None), Err(InvalidQuery));
}

#[test]
fn a_search_has_1_to_8_names_a_range_of_1_to_128_and_1_to_1024_results() {
    let (_, mut reader) = start();
    let long = format!("t:{}", "a".repeat(1 << 20));
    let mut error = |names: &[&str], range, limit| {
        reader.end_callback();
        refusal(|| reader.find_blocks(names, range, limit).err())
    };
    for names in [&[][..], &["t:ore"; 9], &[&long]] {
        assert_eq!(error(names, 8.0, 1), Some(InvalidQuery));
    }
    for range in [0.99, 128.01, -8.0, f32::NAN, f32::INFINITY] {
        assert_eq!(error(&["t:ore"], range, 1), Some(InvalidQuery));
    }
    for limit in [0, 1025, u32::MAX] {
        assert_eq!(error(&["t:ore"], 8.0, limit), Some(InvalidQuery));
    }
    for name in ["ore", "t:ore[lit=true]", "T:ore", ""] {
        assert_eq!(reader.find_blocks(&["t:ore", name], 8.0, 1), Err(InvalidQuery));
    }
    assert_matches!(reader.find_blocks(&["t:ore"; 8], 128.0, 1024), Ok(_));
    assert_matches!(reader.find_blocks(&["t:unheard_of"], 1.0, 1), Ok(_));
}

#[test]
fn regions_and_searches_share_4_queries_and_16_calls() {
    let (world, mut reader) = start();
    for side in 1..=3 {
        reader.read_region(cube([0; 3], side), None).unwrap();
    }
    reader.find_blocks(&["t:ore", "t:stone"], 8.0, 1).unwrap();
    assert_eq!(refusal(|| reader.read_region(cube([0; 3], 4), None).err()), Some(BudgetExhausted));
    assert_eq!(refusal(|| reader.find_blocks(&["t:ore"], 8.0, 1).err()), Some(BudgetExhausted));
    for _ in 6..16 {
        reader.find_blocks(&["t:stone", "t:ore", "t:stone"], 8.0, 1).unwrap();
    }
    assert_eq!(reader.read_region(cube([0; 3], 1), None), Err(BudgetExhausted));

    // The next callback may swap all four at once.
    world.next(&mut reader);
    for side in 5..=8 {
        assert_eq!(reader.read_region(cube([0; 3], side), None), PENDING);
    }
    reader.end_callback();
    assert_eq!(reader.subscription_count(), 4);
}

#[test]
fn a_query_that_a_callback_does_not_read_lapses() {
    let (world, mut reader) = start();
    reader.read_region(cube([0; 3], 2), None).unwrap();
    assert_eq!(reader.read_region(cube([0; 3], 2), None), PENDING);
    assert_eq!(world.next(&mut reader), 8);
    assert_eq!(world.next(&mut reader), 0);
    assert_eq!(reader.subscription_count(), 0);
    assert_eq!(reader.read_region(cube([0; 3], 2), None), PENDING);
}

#[test]
fn a_deferred_or_skipped_callback_keeps_the_subscriptions_from_before_it() {
    let (world, mut reader) = start();
    let (old, new) = (cube([0; 3], 2), cube([0; 3], 3));
    reader.read_region(old, None).unwrap();
    world.next(&mut reader);
    reader.read_region(new, None).unwrap();
    reader.defer_callback();
    reader.suspend();
    world.show(&mut reader, ORIGIN);
    world.show(&mut reader, ORIGIN);
    assert_matches!(reader.read_region(old, None), Ok(ReadResult::Changed(_)));
    assert_eq!(reader.read_region(new, None), PENDING);
}

#[test]
fn limits_that_could_never_be_met_are_refused_by_name() {
    let field = |limits| Reader::new(1, Grant::Granted, limits).err().map(|error| error.field);
    assert_eq!(field(Limits::HARD_CAPS), None);
    assert_eq!(field(Limits { distance: 257, ..Limits::DEFAULT }), Some("distance"));
    assert_eq!(field(Limits { calls: 0, ..Limits::DEFAULT }), Some("calls"));
    assert_eq!(field(Limits { cells: 8193, ..Limits::DEFAULT }), Some("cells_per_frame"));
}

use std::{assert_matches, iter};

use keel_model::{
    Attachment, Carrier, CarrierError, Cell, Limit, Limits, Pose, Priority, Site, Step,
};
use keel_voxel::{BlockPos, StateId};

use crate::support::*;

#[test]
fn building_refuses_each_bad_cell_by_cause() {
    let holding = |attachments| Cell { attachments, ..Cell::new(CHEST) };
    let numbered = |n| attachment(&format!("t:{n}"), 0, false);
    for (cell, error) in [
        (Cell::new(AIR), CarrierError::Air(AIR)),
        (Cell::new(StateId(STATES)), CarrierError::UnnamedState(StateId(STATES))),
        (holding([1, 2, 1].map(numbered).into()), CarrierError::DuplicateAttachment(key("t:1"))),
        (holding((0..1025).map(numbered).collect()), CarrierError::TooManyAttachments),
    ] {
        assert_eq!(build([(ORIGIN, cell)], LIMITS), Err(error));
    }
    let twice = stone([[0, 0, 0], [40, 0, 0], [0, 0, 0]]);
    assert_eq!(build(twice, LIMITS), Err(CarrierError::Occupied(ORIGIN)));
    assert_eq!(Priority::new(-4), Err(CarrierError::BadPriority(-4)));
}

#[test]
fn a_state_that_would_not_load_again_is_refused() {
    let too_long = "x".repeat(Cell::MAX_STATE_NAME + 1);
    let blocks = Blocks::new(["t:twin".into(), too_long, "t:twin".into()]);
    for state in [StateId(0), StateId(1)] {
        let cells = [(ORIGIN, Cell::new(state))];
        let built = Carrier::new(identity(), Pose::IDENTITY, cells, LIMITS, &blocks);
        assert_eq!(built, Err(CarrierError::UnnamedState(state)));
    }
}

#[test]
fn the_default_limits_end_where_they_say() {
    let filled = |count, bytes| {
        let cell = Cell::new(CHEST).with_payload(vec![0; bytes]);
        build(cube(1).take(count).map(|(pos, _)| (pos, cell.clone())), LIMITS)
    };
    let at = |pos| build(stone([pos]), LIMITS);
    for (fits, over, limit) in [
        (filled(4096, 0), filled(4097, 0), Limit::Cells),
        (filled(1, 65_536), filled(1, 65_537), Limit::CellBytes),
        (filled(255, 65_536), filled(256, 65_536), Limit::CarrierBytes),
        (at([127; 3]), at([0, 128, 0]), Limit::Extent),
        (at([-128; 3]), at([0, 0, -129]), Limit::Extent),
        (at([0; 3]), at([i32::MIN, i32::MAX, 0]), Limit::Extent),
    ] {
        assert!(fits.is_ok(), "{limit}");
        assert_matches!(over.err(), Some(ref error) if is_over(error, limit));
    }
}

#[test]
fn building_stops_reading_an_endless_source() {
    let endless = iter::repeat((ORIGIN, Cell::new(STONE)));
    assert!(is_over(&build(endless, LIMITS).unwrap_err(), Limit::Cells));
}

#[test]
fn a_cell_placed_again_after_a_save_has_a_new_epoch() {
    let mut carrier = build(stone([[0; 3]]), LIMITS).unwrap();
    let mut epochs = vec![carrier.cell(ORIGIN).unwrap().epoch];
    for _ in 0..3 {
        let cell = carrier.remove(ORIGIN).unwrap();
        carrier = reloaded(&carrier, LIMITS);
        let epoch = carrier.place(ORIGIN, cell, LIMITS, &*BLOCKS).unwrap();
        assert!(!epochs.contains(&epoch));
        epochs.push(epoch);
    }
}

#[test]
fn ticks_run_by_due_tick_then_priority_then_insertion_across_a_save() {
    let mut carrier = build(stone([[0; 3]]), LIMITS).unwrap();
    for (kind, delay, priority) in [("t:late", 3, -3), ("t:z", 2, 0), ("t:y", 2, 0)] {
        carrier.schedule(tick(ORIGIN, kind, delay, priority), LIMITS).unwrap();
    }
    assert_eq!(carrier.advance_clock(), Ok(vec![]));
    let mut carrier = reloaded(&carrier, LIMITS);
    for (kind, delay, priority) in [("t:x", 1, 0), ("t:urgent", 1, -1), ("t:now", 0, 3)] {
        carrier.schedule(tick(ORIGIN, kind, delay, priority), LIMITS).unwrap();
    }
    for expected in [&["t:now", "t:urgent", "t:z", "t:y", "t:x"][..], &["t:late"], &[]] {
        let due = carrier.advance_clock().unwrap();
        assert_eq!(due.iter().map(|tick| tick.kind.as_str()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn lowered_limits_block_growth_only() {
    let none = Limits { cells: 0, extent: 0, carrier_bytes: 0, cell_bytes: 0, ..*LIMITS };
    let mut carrier = sample();
    assert!(carrier.set_payload(ORIGIN, Some("400 apples".into()), &none).is_err());
    assert!(carrier.set_attachment(Site::Carrier, attachment("t:new", 0, true), &none).is_err());
    assert!(carrier.place(BlockPos::new(2, 0, 0), Cell::new(STONE), &none, &*BLOCKS).is_err());
    assert_eq!(carrier, sample());

    carrier.set_payload(ORIGIN, Some("41 apples".into()), &none).unwrap();
    carrier.set_payload(ORIGIN, Some("9 apples".into()), &none).unwrap();
    carrier.set_attachment(Site::Carrier, attachment("test:name", 1, true), &none).unwrap();
    carrier.remove_attachment(Site::Carrier, &key("test:name")).unwrap();
    carrier.advance(&Step::STILL, 1.0).unwrap();
    for cell in sample().cells() {
        carrier.remove(cell.pos).unwrap();
    }
    assert_eq!((carrier.data_bytes(), carrier.scheduled_ticks().len()), (0, 0));
}

#[test]
fn a_full_holder_can_replace_an_attachment_but_not_add_one() {
    let mut carrier = build([], LIMITS).unwrap();
    let mut set = |n: usize| {
        carrier.set_attachment(Site::Carrier, attachment(&format!("t:{n}"), 1, true), LIMITS)
    };
    (0..Attachment::MAX_PER_HOLDER).try_for_each(&mut set).unwrap();
    assert_eq!((set(7), set(9999)), (Ok(()), Err(CarrierError::TooManyAttachments)));
    assert_eq!(reloaded(&carrier, LIMITS), carrier);
}

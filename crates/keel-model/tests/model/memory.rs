use keel_model::{Carrier, Cell, Limits, Site, Step, Vec3};
use keel_voxel::BlockPos;

use crate::support::*;

/// A carrier, and the bytes that the allocator says it holds.
fn measured(make: impl FnOnce() -> Carrier) -> (Carrier, usize) {
    std::sync::LazyLock::force(&BLOCKS);
    let mut carrier = None;
    let heap = allocation_counter::measure(|| carrier = Some(make()));
    (carrier.unwrap(), heap.bytes_current as usize)
}

/// Tree nodes that are full are reported as if 5 of their 11 entries were in use.
#[track_caller]
fn assert_reports(carrier: &Carrier, held: usize) {
    assert!(
        (held..held * 11 / 5).contains(&carrier.heap_bytes()),
        "{held}: {}",
        carrier.heap_bytes()
    );
}

#[test]
fn a_ship_holds_at_most_14_bytes_a_cell_however_it_was_made() {
    let cells = ship();
    // Sharing a payload for the first time allocates its reference count.
    drop(cells.clone());
    let built = measured(|| build(cells.clone(), LIMITS).unwrap());
    let placed = measured(|| {
        let mut carrier = build([], LIMITS).unwrap();
        for (pos, cell) in cells.clone() {
            carrier.place(pos, cell, LIMITS, &*BLOCKS).unwrap();
        }
        carrier
    });
    for (carrier, held) in [built, placed] {
        assert_eq!(carrier.cell_count(), 3508);
        assert_reports(&carrier, held);
        assert!(carrier.heap_bytes() <= 14 * 3508, "{}", carrier.heap_bytes());
    }
}

#[test]
fn large_carriers_round_trip_in_memory_that_follows_their_cells() {
    for (spacing, bytes_a_cell) in [(1, 11), (16, 64)] {
        let built = build(cube(spacing), &Limits::HARD_CAPS).unwrap();
        let (loaded, held) = measured(|| reloaded(&built, &Limits::HARD_CAPS));
        assert!(loaded == built);
        assert!(held <= bytes_a_cell << 18, "{held}");
        assert_reports(&loaded, held);
    }
}

#[test]
fn reported_memory_covers_attachments_and_ticks() {
    let (carrier, held) = measured(|| {
        let mut carrier = build(stone([[0; 3]]), LIMITS).unwrap();
        for n in 0..500 {
            let holder = if n % 2 == 0 { Site::Carrier } else { Site::Cell(ORIGIN) };
            carrier.set_attachment(holder, attachment(&format!("t:{n}"), 0, true), LIMITS).unwrap();
            carrier.schedule(tick(ORIGIN, "test:drip", n, 0), LIMITS).unwrap();
        }
        carrier
    });
    assert_reports(&carrier, held);
}

#[test]
fn a_step_allocates_nothing_and_an_edit_no_more_than_its_section() {
    let limits = Limits::HARD_CAPS;
    let mut carrier = build(cube(1), &limits).unwrap();
    let step = Step::new(Vec3::x(), Vec3::y() * 0.05, &limits).unwrap();
    let moving = allocation_counter::measure(|| {
        carrier.advance(&step, 1.0).unwrap();
        carrier.advance_clock().unwrap();
    });
    assert_eq!(moving.count_total, 0);
    let editing = allocation_counter::measure(|| {
        let pos = BlockPos::new(3, 3, 3);
        carrier.remove(pos).unwrap();
        carrier.place(pos, Cell::new(STONE), &limits, &*BLOCKS).unwrap();
    });
    assert!(editing.bytes_total <= 2 * 4096 * 10, "{}", editing.bytes_total);
}

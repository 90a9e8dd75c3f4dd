use std::time::Duration;

use keel_rails::{Control, EventKind, KEPT_PER_CHUNK, NoHook, RailKind};

use crate::scene::*;

#[test]
fn a_fast_cart_trips_a_detector_once_whatever_the_step_and_entity() {
    for (steps, has_entity) in [(1, false), (1, true), (20, false), (20, true)] {
        let mut rails = line(0..30);
        lay(&mut rails, 4..5, RailKind::Detector, false);
        add(&mut rails, A, 0, 10.0);
        if has_entity {
            rails.respawn(A).unwrap();
        }
        (0..steps).for_each(|_| rails.advance(Duration::from_secs(1) / steps, &mut NoHook));
        let [on, off] = &events(&mut rails)[..] else { panic!() };
        assert_eq!(
            on.kind,
            EventKind::Entered { pos: at(4), rail: RailKind::Detector, powered: false }
        );
        assert_eq!(off.kind, EventKind::Left { pos: at(4) });
        let time = |distance: f64| (10.0 - (100.0 - 0.8 * distance).sqrt()) / 0.4;
        near(on.time.as_secs_f64(), time(3.5));
        near(off.time.as_secs_f64(), time(4.5));
    }
}

#[test]
fn plain_rail_reports_nothing_unless_it_is_watched() {
    let mut rails = line(0..100);
    lay(&mut rails, 10..20, RailKind::Powered, true);
    rails.set_watched(at(30), true).unwrap();
    add(&mut rails, A, 0, 8.0);
    run_to(&mut rails, 10.0);
    assert_eq!(rails.take_events(|_| false), []);
    assert_eq!(Vec::from_iter(rails.kept_chunks()), [at(30).chunk()]);
    assert_eq!(rails.take_kept(at(30).chunk()).len(), 2);
    assert_eq!(rails.kept_chunks().count(), 0);
}

#[test]
fn power_on_a_rail_that_drives_nothing_is_reported_and_changes_no_bit_of_motion() {
    let mut rails = line(0..100);
    lay(&mut rails, 20..22, RailKind::Activator, false);
    add(&mut rails, A, 0, 8.0);
    let mut untouched = rails.clone();
    run_to(&mut rails, 1.234);
    rails.set_power(at(21), true).unwrap();
    run_to(&mut rails, 9.0);
    run_to(&mut untouched, 9.0);
    assert_eq!(state(&rails, A), state(&untouched, A));
    let entered =
        |x, powered| EventKind::Entered { pos: at(x), rail: RailKind::Activator, powered };
    assert_eq!(
        Vec::from_iter(kinds(&mut rails).into_iter().step_by(2)),
        [entered(20, false), entered(21, true)]
    );
}

#[test]
fn a_cart_leaves_a_detector_however_it_goes() {
    let entered = |rail| EventKind::Entered { pos: at(1), rail, powered: false };
    let left = EventKind::Left { pos: at(1) };
    let mut rails = line(0..3);
    add(&mut rails, A, 1, 0.0);
    lay(&mut rails, 1..2, RailKind::Detector, false);
    lay(&mut rails, 1..2, RailKind::Activator, false);
    rails.remove_cart(A).unwrap();
    let both =
        [entered(RailKind::Detector), left.clone(), entered(RailKind::Activator), left.clone()];
    assert_eq!(kinds(&mut rails), both);
    add(&mut rails, A, 1, 0.0);
    rails.remove_rail(at(1));
    assert_eq!(kinds(&mut rails), [entered(RailKind::Activator), left, EventKind::Derailed]);
}

#[test]
fn days_over_an_unloaded_detector_keep_few_events_and_count_the_rest() {
    let mut rails = ring(10);
    lay(&mut rails, 5..6, RailKind::Detector, false);
    add(&mut rails, A, 1, 10.0);
    rails.set_control(A, Control::Forward).unwrap();
    for _ in 0..48 {
        rails.advance(Duration::from_hours(1), &mut NoHook);
        assert_eq!(rails.take_events(|_| false), []);
    }
    let mut rails = Disk::default().save(&mut rails).load(catalog());
    rails.advance(Duration::from_secs(4), &mut NoHook);
    let events = events(&mut rails);
    assert!(events.len() <= KEPT_PER_CHUNK + 2 && events.is_sorted_by_key(|event| event.time));
    let EventKind::Missed { passes, .. } = events[0].kind else { panic!("{:?}", events[0]) };
    for pass in events[1..].chunks(2) {
        assert!(matches!(
            [&pass[0].kind, &pass[1].kind],
            [EventKind::Entered { .. }, EventKind::Left { .. }]
        ));
    }
    assert_eq!(passes + events.len() as u64 / 2, 48 * 3600 / 4 + 1);
}

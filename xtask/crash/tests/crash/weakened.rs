use keel_crash::{Report, Rules, Weakness, kill_children, scripts};

use crate::{PROGRAM, assert_sound, play};

/// Plays the counter-example, once it is known to do the real protocol no harm.
#[track_caller]
fn expose(weakness: Weakness) -> Report {
    let history = scripts::counter_example(weakness);
    assert_sound(&play(Rules::faithful_apart(), [history.clone()]), 1);
    play(Rules::weakened(weakness), [history])
}

#[test]
fn with_no_gate_items_are_lost() {
    assert_ne!(expose(Weakness::NoGate).lost, 0);
}

#[test]
fn a_carrier_that_is_saved_alone_duplicates_items() {
    assert_ne!(expose(Weakness::CarrierAlone).duplicated, 0);
}

#[test]
fn unreported_moves_duplicate_items() {
    assert_ne!(expose(Weakness::UnreportedMoves).duplicated, 0);
}

#[test]
fn dropping_an_image_before_the_sync_duplicates_items() {
    assert_ne!(expose(Weakness::DropBeforeSync).duplicated, 0);
}

#[test]
fn dropping_an_image_on_reading_its_file_duplicates_items() {
    assert_ne!(expose(Weakness::DropOnReadBack).duplicated, 0);
}

#[test]
fn unconditional_replay_undoes_an_edit_although_every_count_is_right() {
    let Report { lost, duplicated, undone, .. } = expose(Weakness::UnconditionalReplay);
    assert_eq!((lost, duplicated, undone > 0), (0, 0, true));
}

#[test]
fn unordered_saves_undo_an_edit() {
    assert_ne!(expose(Weakness::UnorderedSaves).undone, 0);
}

#[test]
fn moves_that_are_reported_only_when_linked_duplicate_items() {
    assert_ne!(expose(Weakness::ReportedIfLinked).duplicated, 0);
}

#[test]
fn with_no_sync_on_opening_an_intact_store_is_refused() {
    let faults = expose(Weakness::NoSyncOnOpen).faults;
    let is_behind = |fault: &keel_crash::Fault| fault.to_string().contains("ends at commit");
    assert!(faults.iter().any(|(_, fault)| is_behind(fault)), "{faults:#?}");
}

#[test]
fn each_hopper_script_depends_on_its_moves_being_reported() {
    for history in scripts::hoppers() {
        let report = play(Rules::weakened(Weakness::UnreportedMoves), [history.clone()]);
        assert_ne!(report.lost + report.duplicated, 0, "{}", history.name);
    }
}

#[test]
fn real_kills_expose_a_carrier_that_is_saved_alone() {
    // Where a kill lands is up to the scheduler, so there are as many tries as it takes.
    let is_exposed = (0..50).any(|seed| {
        let (mut report, weakness) = (Report::default(), Some(Weakness::CarrierAlone));
        kill_children(PROGRAM.as_ref(), 2, seed, weakness, &mut report).unwrap();
        report.duplicated > 0
    });
    assert!(is_exposed);
}

use keel_crash::{
    Action::{Kill, PowerCut},
    History, Report, Rules, kill_children, scripts,
};

use crate::{PROGRAM, assert_sound, play};

#[test]
fn forty_cells_and_a_chest_are_all_ashore_or_all_aboard_after_any_cut() {
    assert_sound(&play(Rules::faithful(), [scripts::assembly_and_disassembly()]), 50);
}

#[test]
fn nine_carriers_all_load_as_they_were_or_as_they_are_after_any_cut() {
    assert_sound(&play(Rules::faithful(), [scripts::one_of_nine_moves()]), 50);
}

#[test]
fn every_kind_of_transfer_is_whole_after_any_cut() {
    assert_sound(&play(Rules::faithful(), scripts::transfers()), 500);
    assert_sound(&play(Rules::faithful(), scripts::hoppers()), 100);
}

#[test]
fn carts_their_cargo_and_their_track_are_whole_after_any_cut() {
    assert_sound(&play(Rules::faithful(), scripts::carts()), 200);
}

#[test]
fn a_recovery_can_itself_be_cut_or_killed() {
    let crashes = [(PowerCut(1), None), (Kill(2), Some(PowerCut(2))), (Kill(1), Some(Kill(3)))];
    let histories = crashes.map(|(crash, again)| scripts::crashed_commit(crash, again));
    assert_sound(&play(Rules::faithful(), histories), 100);
}

#[test]
fn random_histories_keep_every_item() {
    let report = play(Rules::faithful(), (0..3).map(|seed| History::random(seed, 100)));
    assert_sound(&report, 500);
    for kind in
        ["Assemble", "Disassemble", "Move", "Mine", "Rails", "Edit", "Kill", "PowerCut", "Fail"]
    {
        assert!(report.steps.contains_key(kind), "no {kind} in {:?}", report.steps);
    }
}

#[test]
fn a_real_process_can_be_killed_at_any_time() {
    let mut report = Report::default();
    kill_children(PROGRAM.as_ref(), 8, 1, None, &mut report).unwrap();
    assert_eq!((report.faults.first(), report.kills), (None, 8));
}

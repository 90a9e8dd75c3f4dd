//! A quick set of crashes, and proof that the harness notices a broken protocol.

mod faithful;
mod weakened;

use keel_crash::{History, Report, Rules, Simulator};

const PROGRAM: &str = env!("CARGO_BIN_EXE_keel-crash");

fn play(rules: Rules, histories: impl IntoIterator<Item = History>) -> Report {
    let mut simulator = Simulator::new(rules, 1).unwrap();
    histories.into_iter().for_each(|history| simulator.play(&history).unwrap());
    simulator.report
}

#[track_caller]
fn assert_sound(report: &Report, fewest_cuts: u64) {
    assert_eq!(report.faults.first(), None, "{report}");
    assert!(report.cuts >= fewest_cuts, "{report}");
}

//! A short `cargo xtask endure`, and proof that each of its checks can fail.
#![cfg(target_os = "linux")]

use std::time::Duration;

use keel_endure::{Deed, Plan, Sabotage};

fn plan(sabotage: Option<Sabotage>) -> Plan {
    let (keel, duration) = (env!("CARGO_BIN_EXE_keel").into(), Duration::from_secs(5));
    Plan { keel, duration, long_life: None, seed: 1, sabotage }
}

#[track_caller]
fn assert_fails(plan: Plan, cause: &str) {
    let found = format!("{:#}", plan.run().unwrap_err());
    assert!(found.contains(cause), "{found}");
}

#[test]
fn players_traps_and_kills_change_no_count() {
    let tally = plan(None).run().unwrap();
    assert!([Deed::Kill, Deed::Trap, Deed::TradeAboard].iter().all(|&it| tally.count(it) > 0));
}

#[test]
fn a_lost_item_fails_the_run() {
    assert_fails(plan(Some(Sabotage::Theft)), "the count of minecraft:");
}

#[test]
fn a_server_that_dies_fails_the_run() {
    assert_fails(plan(Some(Sabotage::Death)), "ended by itself");
}

#[test]
fn a_leak_fails_the_run() {
    let plan = plan(Some(Sabotage::Leak));
    assert_fails(Plan { long_life: Some(plan.duration), ..plan }, "memory grew");
}

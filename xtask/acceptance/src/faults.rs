//! A mod that misbehaves. Each scenario ends by checking that it has harmed nothing.

mod failures;
mod reviews;
mod values;

use anyhow::Result;

use crate::{
    dock::{Dock, MODS},
    matrix::Scenario,
};

const FOREVER: u64 = u64::MAX;

fn docked(name: &str, play: impl Fn(&mut Dock) -> Result<()> + Sync + 'static) -> Scenario {
    let play = move |run: &_| {
        let mut dock = Dock::new(run)?;
        play(&mut dock)?;
        dock.expect_unharmed()?;
        dock.stage.agree()
    };
    Scenario::new(format!("faults/{name}"), play).with(MODS)
}

pub(crate) fn scenarios() -> Vec<Scenario> {
    let fails = |name, ending: &str, cause| {
        let ending = ending.to_owned();
        docked(name, move |dock| failures::in_every_callback(dock, &ending, Some(cause)))
    };
    vec![
        Scenario::new("faults/none", failures::none).with(MODS),
        docked("stale-handles", values::stale_handles),
        docked("bad-numbers", values::bad_numbers),
        docked("absurd-positions", values::absurd_positions),
        docked("bad-names", values::bad_names),
        docked("bad-answers", values::bad_answers),
        docked("floods", values::floods),
        docked("error", |dock| failures::in_every_callback(dock, "refuse no", None)),
        fails("panic", "panic", "it panicked: \"as it was told to\""),
        fails("trap", "abort", "it trapped").wasm_only(),
        fails("endless-loop", &format!("burn {FOREVER}"), "it ran out of fuel").wasm_only(),
        fails("endless-calls", &format!("log {FOREVER}"), "it ran out of fuel").wasm_only(),
        fails("runaway-memory", "hog", "it ran out of memory").wasm_only(),
        fails("runaway-recursion", "recurse", "it ran out of stack").wasm_only(),
        fails("oversized-value", "oversize ship 4300000", "it handed over too much data")
            .wasm_only(),
        docked("fuel-of-a-tick", failures::fuel_of_a_tick).wasm_only(),
        Scenario::new("faults/fresh-state", failures::fresh_state).with(MODS),
        docked("veto", reviews::veto),
        docked("review-edits-selection", reviews::edits_selection),
        docked("re-entry", reviews::re_entry).with(&["puppet", "counter", "rival"]),
    ]
}

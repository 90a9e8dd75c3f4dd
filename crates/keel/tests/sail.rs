//! `keel sail`, run as a user runs it.

use std::{
    fs,
    io::Cursor,
    path::Path,
    process::{Command, Output},
};

use fastnbt::nbt;
use serde_json::{Value, json};
use tempfile::TempDir;

fn sail_in(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    command.arg("sail").args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

/// Sails `build.nbt`, a row of these blocks.
fn sail_row(blocks: &[&str], arguments: &str) -> Output {
    let palette: Vec<_> = blocks.iter().map(|name| nbt!({"Name": name})).collect();
    let row = (0..blocks.len() as i32).map(|index| nbt!({"pos": [index, 0, 0], "state": index}));
    let build = nbt!({"palette": palette, "blocks": row.collect::<Vec<_>>()});
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("build.nbt"), fastnbt::to_bytes(&build).unwrap()).unwrap();
    sail_in(folder.path(), &format!("build.nbt {arguments}"))
}

fn sail(arguments: &str) -> Output {
    sail_in(TempDir::new().unwrap().path(), arguments)
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn report(output: &Output) -> Value {
    assert!(output.status.success(), "{}", text(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn error(output: &Output) -> &str {
    assert!(!output.status.success() && output.stdout.is_empty());
    text(&output.stderr)
}

#[test]
fn the_default_voyage_ends_in_a_pinned_pose() {
    let output = sail("--json");
    assert_eq!(text(&output.stderr), "", "progress is for terminals only");
    let report = report(&output);
    let pinned = ["cells", "ticks", "blocked_ticks", "pose_hash"].map(|field| &report[field]);
    insta::assert_snapshot!(json!(pinned));
}

#[test]
fn the_seed_picks_the_canyon() {
    let hash =
        |seed| report(&sail(&format!("--json --ticks 50 --seed {seed}")))["pose_hash"].take();
    assert_eq!(hash(7), hash(7));
    assert_ne!(hash(7), hash(8));
}

#[test]
fn every_tick_is_counted_as_steady_or_as_reading_terrain() {
    let report = report(&sail("--json --ticks 200"));
    let [steady, reading] = ["steady", "reading"].map(|it| report[it]["ticks"].as_u64().unwrap());
    assert!(0 < reading && reading < steady && steady + reading == 200, "{report}");
    let costs = ["tick_median_us", "tick_p99_us", "tick_max_us"].map(|it| report[it].as_f64());
    assert!(costs[0] > Some(0.0) && costs.is_sorted(), "{report}");
}

#[test]
fn the_account_names_the_blocks_that_met() {
    let output = sail("--ticks 400");
    let (account, costs) = text(&output.stdout).split_once("\n\n").unwrap();
    insta::assert_snapshot!(account);
    assert!(costs.contains("median µs"), "{costs}");
}

#[test]
fn water_is_carried_and_an_unknown_block_is_a_listed_cube() {
    let blocks = ["minecraft:water", "ships:\u{202e}helm"];
    let output = sail_row(&blocks, "--json --ticks 400");
    let report = report(&output);
    assert_eq!((&report["cells"], &report["contacts"][0]["block"]), (&json!(2), &json!(blocks[1])));
    assert!(text(&output.stderr).contains(r"ships:\u{202e}helm: 1"));
    assert!(text(&sail_row(&blocks, "--ticks 400").stdout).contains(r"ships:\u{202e}helm hit"));
}

#[test]
fn what_cannot_sail_gets_a_clear_error() {
    assert!(error(&sail_row(&["minecraft:air"], "--json")).contains("it has no cells"));
    assert!(
        error(&sail_row(&["minecraft:water"], "--json")).contains("none of its cells is solid")
    );
    assert!(error(&sail_row(&["minecraft:stone"; 2049], "--json")).contains("limit of 2048"));
    assert!(error(&sail("missing.nbt")).contains("cannot read \"missing.nbt\""));
    assert!(error(&sail("--ticks 0")).contains("--ticks"));
}

#[test]
fn a_bad_plot_path_is_an_error() {
    for path in ["missing/voyage.png", "."] {
        let output = sail(&format!("--plot {path}"));
        assert!(error(&output).contains(&format!("cannot write {path:?}")));
    }
}

#[test]
fn the_plot_marks_contacts_once_there_are_some() {
    let folder = TempDir::new().unwrap();
    let marked_pixels = |ticks| {
        report(&sail_in(folder.path(), &format!("--json --plot voyage.png --ticks {ticks}")));
        let file = Cursor::new(fs::read(folder.path().join("voyage.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels.as_chunks().0.iter().filter(|&&pixel| pixel == [226, 24, 40]).count()
    };
    assert!(marked_pixels(400) > 50);
    assert_eq!(marked_pixels(1), 0);
}

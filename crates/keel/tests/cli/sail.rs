//! `keel sail`, run as a user runs it.

use std::{
    collections::BTreeMap,
    fs,
    io::Cursor,
    path::Path,
    process::{Command, Output},
    sync::Arc,
};

use fastnbt::nbt;
use keel_sandbox::{DimensionOptions, Options, Sandbox, Void, overworld};
use keel_store::Folder;
use keel_voxel::{BlockPos, Registry};
use serde_json::{Value, json};
use tempfile::TempDir;

fn sail_in(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    command.arg("sail").args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

/// A folder with `build.nbt`, a row of these states.
fn row(states: &[fastnbt::Value], more_blocks: &[fastnbt::Value]) -> TempDir {
    let row = (0..states.len() as i32).map(|index| nbt!({"pos": [index, 0, 0], "state": index}));
    let blocks = Vec::from_iter(row.chain(more_blocks.iter().cloned()));
    let build = nbt!({"palette": states, "blocks": blocks});
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("build.nbt"), fastnbt::to_bytes(&build).unwrap()).unwrap();
    folder
}

fn sail_row(blocks: &[&str], arguments: &str) -> Output {
    let states = Vec::from_iter(blocks.iter().map(|name| nbt!({"Name": name})));
    sail_in(row(&states, &[]).path(), &format!("build.nbt {arguments}"))
}

fn open_world(folder: &Path) -> Sandbox {
    let dimension = DimensionOptions { heights: 0..320, ..DimensionOptions::new(Void) };
    let options = Options { dimensions: [(overworld(), dimension)].into(), ..Options::default() };
    Sandbox::open(Arc::new(Folder::existing(folder).unwrap()), options).unwrap()
}

/// Sails a row of states, and reads the blocks at the landing from the files of the world.
fn land_row(states: &[fastnbt::Value]) -> (Value, Vec<String>) {
    let folder = row(states, &[]);
    let landing =
        report(&sail_in(folder.path(), "build.nbt --json --ticks 60 --world w"))["landing"].take();
    let corner =
        |it| BlockPos::from(serde_json::from_value::<[i32; 3]>(landing[it].clone()).unwrap());
    let mut world = open_world(&folder.path().join("w"));
    assert_eq!(world.server.carriers(), []);
    let blocks = world.copy(&overworld(), corner("min"), corner("max")).unwrap();
    let names = blocks.cells().map(|cell| world.game.catalog().name(cell.state).unwrap().into());
    (landing, names.collect())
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
    let pinned =
        ["cells", "ticks", "blocked_ticks", "riders_boarded", "riders_aboard", "pose_hash"]
            .map(|field| &report[field]);
    insta::assert_snapshot!(json!(pinned));
}

#[test]
fn the_cells_and_items_are_those_of_the_build_even_after_one_tick() {
    let ship = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/ship.nbt");
    let mut inspect = Command::new(env!("CARGO_BIN_EXE_keel"));
    let build = report(&inspect.args(["inspect", "--json", ship]).output().unwrap());
    assert!(build["item_total"].as_u64() > Some(0));
    for ticks in [1, 100] {
        let voyage = report(&sail(&format!("--json --ticks {ticks}")));
        let found = ["restarts", "cells", "cells_after", "items_before", "items_after"];
        let [cells, items] = [&build["cells"], &build["item_total"]];
        assert_eq!(found.map(|field| &voyage[field]), [&json!(1), cells, cells, items, items]);
    }
}

#[test]
fn items_without_a_block_are_left_out_and_noted() {
    let holder = |x, count: i32| {
        let items = nbt!([{"Slot": 0_i8, "id": "minecraft:apple", "count": count}]);
        nbt!({"pos": [x, 0, 0], "state": x, "nbt": {"id": "minecraft:chest", "Items": items}})
    };
    let states = [nbt!({"Name": "minecraft:chest"}), nbt!({"Name": "minecraft:air"})];
    let folder = row(&states, &[holder(0, 5), holder(1, 7)]);
    let output = sail_in(folder.path(), "build.nbt --json --ticks 2");
    assert_eq!(report(&output)["items_after"], 5);
    assert!(text(&output.stderr).contains("block entities without a block"));
}

#[test]
fn the_ship_lands_with_its_states_turned_unknown_ones_too() {
    let facing_east = |name| nbt!({"Name": name, "Properties": {"facing": "east"}});
    let (landing, blocks) = land_row(&["ships:cannon", "minecraft:anvil"].map(facing_east));
    assert_eq!(
        (&landing["turned_degrees"], &landing["unturned_because"]),
        (&json!(90), &json!(null))
    );
    assert_eq!(blocks, ["minecraft:anvil[facing=north]", "ships:cannon[facing=north]"]);
}

#[test]
fn a_ship_with_a_block_that_cannot_be_rotated_lands_unturned_and_says_why() {
    let states = [
        nbt!({"Name": "ships:vane", "Properties": {"points": "north_by_east"}}),
        nbt!({"Name": "minecraft:anvil", "Properties": {"facing": "east"}}),
    ];
    let (landing, blocks) = land_row(&states);
    assert_eq!(landing["turned_degrees"], 0);
    assert_eq!(blocks, ["ships:vane[points=north_by_east]", "minecraft:anvil[facing=east]"]);
    let cause = landing["unturned_because"].as_str().unwrap();
    assert!(cause.contains("(0, 0, 0)") && cause.contains("ships:vane"), "{cause}");
    let account = sail_in(row(&states, &[]).path(), "build.nbt --ticks 2");
    assert!(text(&account.stdout).contains(&format!("unturned because {cause}")));
}

#[test]
fn a_ship_left_afloat_is_a_carrier_in_the_kept_world() {
    let folder = TempDir::new().unwrap();
    let voyage = report(&sail_in(folder.path(), "--json --ticks 20 --afloat --world a/b"));
    let mut world = open_world(&folder.path().join("a/b"));
    assert_eq!((world.server.carriers().len(), &voyage["landing"]), (1, &json!(null)));
    let census = world.census().unwrap();
    assert_eq!(census.dropped, voyage["riders"]["cargo_items"]);
    assert_eq!(census.total() - census.dropped as i64, voyage["items_before"]);
    let entities = world.game.dimension(&overworld()).unwrap().entities();
    assert_eq!(entities.iter().filter(|it| it.actor.berth.is_some()).count(), 6, "mobs and cargo");
    assert_eq!(voyage["riders_aboard"], 8);
}

#[test]
fn a_folder_that_holds_a_world_is_refused_and_left_alone() {
    let folder = TempDir::new().unwrap();
    let files = || {
        let paths = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        BTreeMap::from_iter(paths.map(|path| (path.clone(), fs::read(path).unwrap())))
    };
    report(&sail_in(folder.path(), "--json --ticks 2 --world ."));
    let before = files();
    assert!(error(&sail_in(folder.path(), "--world .")).contains("it already holds a world"));
    assert!(files() == before);
}

#[test]
fn the_temporary_world_is_removed() {
    let folder = TempDir::new().unwrap();
    let sail_with_temporaries_in = |folder: &Path| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, folder)));
        command.args(["sail", "--json", "--ticks", "2"]).output().unwrap()
    };
    report(&sail_with_temporaries_in(folder.path()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    let output = sail_with_temporaries_in(&folder.path().join("missing"));
    assert!(error(&output).contains("cannot create a world"));
}

#[test]
fn a_build_with_no_solid_cell_sails_and_hits_nothing() {
    let voyage = report(&sail_row(&["minecraft:water"; 3], "--json --ticks 400 --plot it.png"));
    assert_eq!((&voyage["cells_after"], &voyage["blocked_ticks"]), (&json!(3), &json!(0)));
    assert!(voyage["progress"].as_f64() > Some(200.0), "{voyage}");
    assert_eq!([&voyage["riders_boarded"], &voyage["riders_aboard"]], [0, 0]);
    let account = sail_row(&["minecraft:water"], "--ticks 2");
    assert!(text(&account.stdout).contains("the build has nowhere to stand"));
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
fn a_plot_never_replaces_the_build() {
    let folder = row(&[nbt!({"Name": "minecraft:stone"})], &[]);
    let (folder, read) = (folder.path(), |name| fs::read(folder.path().join(name)).unwrap());
    let build = read("build.nbt");
    fs::write(folder.join("build.png"), &build).unwrap();
    for (name, complaint) in [("build.nbt", "must end in .png"), ("build.png", "it is the build")] {
        let output = sail_in(folder, &format!("{name} --plot ./{name} --world w"));
        assert!(error(&output).contains(complaint), "{}", error(&output));
        assert!(read(name) == build && !folder.join("w").exists());
    }
    report(&sail_in(folder, "build.nbt --json --ticks 1 --plot VOYAGE.PNG"));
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

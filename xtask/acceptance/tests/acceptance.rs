//! The whole matrix, and short soaks.

use keel_acceptance::{Filter, Mode, Target, play_matrix, soak};
use keel_builds::{BlockTable, Build, Cell, OutputFormat};

#[test]
fn every_scenario_passes() {
    let (passed, failed): (Vec<_>, Vec<_>) =
        play_matrix(&Filter::default()).into_iter().partition(|line| line.passed);
    assert!(failed.is_empty(), "{failed:#?}");
    for name in ["late-join", "disconnect", "ticket-refusal", "parked-dimension", "crash-recovery"]
    {
        let lines = passed.iter().filter(|line| line.scenario == name);
        let all = Mode::ALL.into_iter().flat_map(|mode| Target::ALL.map(|caller| (mode, caller)));
        assert!(lines.map(|line| (line.mode, line.caller)).eq(all), "{name}");
    }
}

const SHORT: soak::Settings = soak::Settings {
    builds: Vec::new(),
    ships: 3,
    actors: 50,
    ticks: 1000,
    border: false,
    threads: 1,
    seed: 1,
};

#[test]
fn a_short_soak_finds_no_overlap_at_the_origin_or_at_the_border() {
    for border in [false, true] {
        let summary = soak::run(&soak::Settings { border, ..SHORT }).unwrap();
        assert!(
            summary.blocked > 100 && summary.edits > 100 && summary.ticks_aboard > 2000,
            "{summary:?}"
        );
    }
}

/// Threads are woken only for a crowd.
#[test]
fn a_crowded_soak_ends_in_the_same_state_on_one_thread_and_on_two() {
    let mut table = BlockTable::vanilla();
    let states =
        ["oak_planks", "oak_stairs", "oak_slab", "oak_fence"].map(|it| table.intern(it).unwrap());
    let cells = (0..20).map(|it| Cell {
        pos: [it % 5, it / 17, it / 5].into(),
        state: states[it as usize % 7 % 4],
        payload: None,
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        Build::new(cells, &table).unwrap().write(OutputFormat::Sponge, &table).unwrap(),
    )
    .unwrap();

    let crowd = soak::Settings {
        builds: vec![file.path().into()],
        ships: 70,
        actors: 200,
        ticks: 300,
        ..SHORT
    };
    let [one, two] =
        [1, 2].map(|threads| soak::run(&soak::Settings { threads, ..crowd.clone() }).unwrap());
    assert!(one.blocked > 100 && one.crushes_avoided > 0, "{one:?}");
    assert_eq!(one, two);
}

//! The parsers of the `keel` command, which is no library: its sources are compiled again here.

use std::io::{self, Write};

use clap::{Command, FromArgMatches, Subcommand};
use tempfile::NamedTempFile;

use crate::texts;

#[path = "../../../crates/keel/src"]
#[allow(dead_code)]
mod keel {
    pub(super) mod probe;

    pub(super) mod serve {
        mod console;
        mod log;
        mod values;

        use values::{Address, Amount, Coordinate, Count, PlayerId};

        /// A value of each kind that the server's settings have.
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Settings {
            address: Option<Address>,
            spawn: Option<[Coordinate; 3]>,
            operators: Option<Vec<PlayerId>>,
            view_chunks: Option<Count<1, 32>>,
            range_blocks: Option<Amount<32, 8192>>,
        }

        pub fn read_settings(path: &std::path::Path) -> anyhow::Result<()> {
            values::read_toml::<Settings>(path).map(drop)
        }

        pub fn is_command(line: &[u8]) -> bool {
            console::parse(line, &["mod:command"]).is_some_and(|order| order.is_ok())
        }
    }
}

pub fn console(line: &[u8]) -> bool {
    keel::serve::is_command(line)
}

pub fn console_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "put 'my raft.schem' -12 70 -12 --assemble --replace",
        "steer 5 0.2 0 -0.001 --turn -4",
        "kick \"Ada\" no\\ apples",
        "block 0 70 0 oak_log[axis=x]",
        "assemble 0 0 0 1 1 -1",
        "spawn mob 1 2 3",
        "mod:command a b",
    ])
}

pub fn settings(text: &[u8]) -> bool {
    thread_local! {
        static FILE: NamedTempFile = NamedTempFile::new().unwrap();
    }
    FILE.with(|file| {
        // Some file systems flush a file that has been emptied and written again.
        let mut writer = file.reopen().unwrap();
        writer.write_all(text).and_then(|()| writer.set_len(text.len() as u64)).unwrap();
        let read = keel::serve::read_settings(file.path());
        read.inspect_err(|error| assert!(!format!("{error:#}").contains(char::is_control))).is_ok()
    })
}

pub fn settings_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "\u{feff}address = '[::1]:0' # é\r\nspawn = [0.5, 80, -1e3]\nview_chunks = 4\nrange_blocks = 64",
        "operators = [\"00000000-0000-0000-0000-000000000007\"]",
    ])
}

pub fn probe(name: &str, mut lines: &[u8]) -> bool {
    let matches = keel::probe::Probe::augment_subcommands(Command::new("probe"))
        .get_matches_from(["probe", name]);
    let probe = keel::probe::Probe::from_arg_matches(&matches).unwrap();
    keel::probe::run(&probe, &mut lines, &mut io::sink()).is_ok()
}

pub fn inside_seeds() -> Vec<Vec<u8>> {
    let flight = r#""size":[0.6,1.8],"moves":[{"from":[0.5,0.25,0.5],"to":[3.5,1,0.5],"by_axis":[3,0.75,0]}]"#;
    let blocks =
        r#"{"at":[0,0,0],"shape":"empty","fluid":0.5},{"at":[1,0,0],"shape":[[0,0,0,1,0.5,1]]}"#;
    texts(&[
        &format!(r#"{{"id":"a",{flight},"blocks":[{blocks}]}}"#),
        &format!(r#"{{{flight},"fill":{{"min":[0,0,0],"max":[2,2,2]}}}}"#),
    ])
}

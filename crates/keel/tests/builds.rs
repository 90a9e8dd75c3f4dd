//! `keel inspect` and `keel convert`, run as a user runs them.

use std::{
    fs,
    process::{Command, Output},
};

use fastnbt::nbt;
use tempfile::TempDir;

/// A folder that holds `raft.nbt`.
struct Folder(TempDir);

impl Folder {
    fn with_raft_of_length(length: i32) -> Self {
        let raft = nbt!({
            "palette": [
                {"Name": "minecraft:barrel", "Properties": {"lid": "off"}},
                {"Name": "ships:\u{202e}helm"},
                {"Name": "minecraft:air"},
            ],
            "blocks": [
                {"pos": [1, 1, 1], "state": 0, "nbt": {"Items": [{"count": 12}]}},
                {"pos": [1, 2, length], "state": 1},
                {"pos": [0, 0, 0], "state": 2, "nbt": {}},
            ],
        });
        let folder = Self(TempDir::new().unwrap());
        folder.write("raft.nbt", &fastnbt::to_bytes(&raft).unwrap());
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
        command.args(arguments.split(' ')).current_dir(&self.0).env("RUST_BACKTRACE", "1");
        command
    }

    /// The exit code, then standard output, then standard error.
    fn keel(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        format!("exit {}\n{stdout}--\n{stderr}", status.code().unwrap())
    }
}

#[test]
fn inspect_lists_the_figures_and_escapes_names() {
    insta::assert_snapshot!(Folder::with_raft_of_length(4).keel("inspect raft.nbt"), @r"
    exit 0
    Format           structure
    Size             1 x 2 x 4
    Cells            2
    Distinct states  2
    Block entities   2
    Items            12
    Entities         0
    Unknown blocks, kept and counted as cubes:
      ships:\u{202e}helm: 1
    Properties ignored:
      minecraft:barrel[lid=off]
    Left out:
      block entities without a block: 1
    --
    ");
}

#[test]
fn convert_says_what_it_leaves_out_and_keeps_the_rest() {
    let folder = Folder::with_raft_of_length(4);
    folder.write("copy.schem", b"replace me");
    let converted = folder.keel("convert raft.nbt copy.schem");
    let (stdout, stderr) = converted.split_once("--\n").unwrap();
    assert_eq!(stdout, "exit 0\nWrote 2 cells to \"copy.schem\"\n");
    assert!(stderr.contains("Left out:") && folder.keel("inspect raft.nbt").contains(stderr));
    let printed = folder.command("inspect copy.schem --json").output().unwrap().stdout;
    let expected = serde_json::json!({
        "format": "sponge3", "size": [1, 2, 4], "cells": 2, "distinct_states": 2,
        "block_entities": 1, "item_total": 12, "entities": 0,
        "unknown_blocks": {"ships:\u{202e}helm": 1}, "ignored_properties": [], "left_out": {},
    });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&printed).unwrap(), expected);
}

#[test]
fn a_failure_is_one_line_and_leaves_the_folder_as_it_was() {
    let folder = Folder::with_raft_of_length(100_000);
    folder.write("old.schem", &[0x1f, 0x8b]);
    let failures =
        ["inspect old.schem --json", "convert raft.nbt old.schem", "convert raft.nbt a.zip"];
    insta::assert_snapshot!(failures.map(|it| folder.keel(it)).concat(), @r#"
    exit 1
    --
    error: cannot read "old.schem": the file is truncated
    exit 1
    --
    error: cannot write "old.schem": over the limit of 65535 blocks along a side of a .schem file
    exit 1
    --
    error: cannot write "a.zip": the name must end in .nbt or .schem
    "#);
    fs::create_dir(folder.0.path().join("folder.nbt")).unwrap();
    assert!(folder.keel("convert raft.nbt folder.nbt").starts_with("exit 1"));
    assert_eq!(fs::read(folder.0.path().join("old.schem")).unwrap(), [0x1f, 0x8b]);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::with_raft_of_length(4);
    let output = folder.command("inspect raft.nbt").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

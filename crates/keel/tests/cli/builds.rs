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

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = Folder::with_raft_of_length(4);
    folder.write("kept.nbt", b"keep me");
    let path = folder.0.path().join("kept.nbt");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let refusal = "exit 1\n--\nerror: cannot write \"kept.nbt\": it is read-only\n";
    assert_eq!(folder.keel("convert raft.nbt kept.nbt"), refusal);
    assert_eq!(fs::read(path).unwrap(), b"keep me");
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_not_replaced() {
    let folder = Folder::with_raft_of_length(4);
    let link = folder.0.path().join("link.nbt");
    std::os::unix::fs::symlink("unmounted/raft.nbt", &link).unwrap();
    assert_eq!(
        folder.keel("convert raft.nbt link.nbt"),
        "exit 1\n--\nerror: cannot write \"link.nbt\": it is a link that leads to no file\n"
    );
    assert!(link.is_symlink());
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::with_raft_of_length(4);
    let pipe = folder.0.path().join("pipe.nbt");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || fs::read(pipe).unwrap()
    });
    for output in ["pipe.nbt", "file.nbt"] {
        assert!(folder.keel(&format!("convert raft.nbt {output}")).starts_with("exit 0"));
    }
    assert!(!pipe.is_file());
    assert_eq!(reader.join().unwrap(), fs::read(folder.0.path().join("file.nbt")).unwrap());
}

#[test]
fn convert_warns_that_java_cannot_read_a_bedrock_chest() {
    // Little-endian NBT. A list starts with the kind and the number of its entries.
    let text = |text: &str| [&[text.len() as u8, 0], text.as_bytes()].concat();
    let tag = |kind: u8, name: &str, body: &[u8]| [&[kind], &text(name)[..], body].concat();
    let compound = |name: &str, tags: &[Vec<u8>]| tag(10, name, &[tags.concat(), vec![0]].concat());
    let chest = [vec![10, 1, 0, 0, 0], tag(8, "name", &text("chest")), vec![0]].concat();
    let data = compound("0", &[compound("block_entity_data", &[])]);
    let contents = [tag(9, "block_palette", &chest), compound("block_position_data", &[data])];
    let structure = [
        tag(9, "block_indices", &[9, 1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 0]),
        compound("palette", &[compound("default", &contents)]),
    ];
    let size = tag(9, "size", &[3, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);

    let folder = Folder::with_raft_of_length(4);
    folder.write("chest.mcstructure", &compound("", &[size, compound("structure", &structure)]));
    insta::assert_snapshot!(folder.keel("convert chest.mcstructure chest.nbt"), @r#"
    exit 0
    Wrote 1 cell to "chest.nbt"
    --
    Block entities with Bedrock's tags, which Java does not read: 1
    "#);
}

//! Slips of the hand that must cost the user nothing.

use std::{fs, path::Path, process::Command};

fn refusal(folder: &Path, arguments: &[&str]) -> String {
    let mut keel = Command::new(env!("CARGO_BIN_EXE_keel"));
    let output = keel.args(arguments).current_dir(folder).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_picture_never_replaces_a_build() {
    let (folder, ship) =
        (tempfile::tempdir().unwrap(), include_bytes!("../../../../fixtures/ship.nbt"));
    fs::write(folder.path().join("my.nbt"), ship).unwrap();
    assert!(refusal(folder.path(), &["render", "my.nbt", "-o", "my.nbt"]).contains(".png"));
    assert_eq!(fs::read(folder.path().join("my.nbt")).unwrap(), ship);
}

#[test]
fn a_world_is_not_opened_with_another_command_s_terrain() {
    for (file, arguments, cause) in [
        (keel_store::FILE_NAME, &["serve", ".", "--address", "127.0.0.1:0"][..], "no served.toml"),
        ("served.toml", &["play", "--world", "."], "a server's world"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(file), "").unwrap();
        assert!(refusal(folder.path(), arguments).contains(cause), "{arguments:?}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

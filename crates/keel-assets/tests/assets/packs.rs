use std::{
    assert_matches, fs,
    io::{Cursor, Write},
};

use keel_assets::PackError;
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::*;

fn zipped(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        zip.start_file(path, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_folder_and_a_jar_read_alike() {
    let Files(files) = Files::new().variant(json!({"model": "t:green"}));
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in &files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let jar = folder.path().join("client.jar");
    fs::write(&jar, zipped(&files)).unwrap();
    for path in [folder.path(), &jar] {
        assert_eq!(shown(&mut Assets::new([Pack::open(path).unwrap()]), "t:b"), [GREEN]);
    }
}

#[test]
fn a_later_pack_overrides_files_and_states_and_leaves_the_rest() {
    let variants = json!({"a=1": {"model": "t:red"}, "a=2": {"model": "t:red"}});
    let base = Files::new().blockstate(json!({"variants": variants}));
    let over = Files(Vec::new()).blockstate(json!({"variants": {"a=2": {"model": "t:blue"}}}));
    let mut assets = Assets::new([base.pack(), over.sprite("red", 1, &[GREEN]).pack()]);
    assert_eq!(shown(&mut assets, "t:b[a=1]"), [GREEN]);
    assert_eq!(shown(&mut assets, "t:b[a=2]"), [BLUE]);
}

#[test]
fn what_is_not_a_pack_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    assert_matches!(Pack::open(folder.path()).err(), Some(PackError::NoAssets(_)));
    assert_matches!(Pack::open(folder.path().join("gone")).err(), Some(PackError::Unreadable(name, _)) if name.ends_with("gone"));
    assert_matches!(Pack::from_zip("x", vec![7; 100]).err(), Some(PackError::NotAnArchive(..)));
    let server = zipped(&[("data/x".into(), vec![1])]);
    assert_matches!(Pack::from_zip("x", server).err(), Some(PackError::NoAssets(_)));
}

#[test]
fn a_file_that_unpacks_past_the_limit_is_refused() {
    let bomb =
        Files(Vec::new()).file("blockstates/b.json", vec![b' '; Pack::MAX_FILE_BYTES as usize + 1]);
    let mut assets = Assets::new([Pack::from_zip("bomb.zip", zipped(&bomb.0)).unwrap()]);
    model(&mut assets, "t:b");
    let message = "bomb.zip/assets/t/blockstates/b.json: it is larger than the limit of 16 MiB";
    assert_eq!(assets.take_problems()[0].to_string(), message);
}

use std::io::{Read, repeat};

use fastnbt::nbt;
use keel_builds::{Bound, Build, Error, OutputFormat};
use keel_voxel::Registry;
use proptest::{collection::vec, prelude::*, sample::Index};

use crate::{Loaded, cases, files::*, refusal, vanilla};

/// The refusal of `file`, which must come within this much memory.
#[track_caller]
fn refusal_within(file: &[u8], bytes: u64) -> Error {
    let (mut table, mut outcome) = (vanilla(), None);
    let memory = allocation_counter::measure(|| outcome = Build::read(file, &mut table).err());
    assert!(memory.bytes_max <= bytes, "{memory:?}");
    outcome.unwrap()
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let gzipped = gzip(&java(&structure())[..]);
    for file in samples().map(|(_, file)| file).into_iter().chain([gzipped]) {
        // Shorter than this, a file does not show its byte order.
        for length in (1..4).chain(6..file.len()) {
            assert_eq!(refusal(&file[..length]), Error::Truncated, "{length} of {}", file.len());
        }
    }
}

#[test]
fn an_empty_file_is_called_empty() {
    assert_eq!(refusal(&[]), Error::Empty);
}

#[test]
fn every_format_reads_the_same_gzipped() {
    for (_, file) in samples() {
        assert_eq!(Loaded::new(&gzip(&file[..])).build, Loaded::new(&file).build);
    }
}

#[test]
fn other_files_are_of_no_known_format() {
    for file in [
        b"PK\x03\x04".to_vec(),
        b"\n\n\n<!DOCTYPE html>".to_vec(),
        gzip(&b"text"[..]),
        java(&nbt!({"Data": {"Time": 1}})),
    ] {
        assert_eq!(refusal(&file), Error::UnknownFormat);
    }
}

#[test]
fn a_wrong_checksum_is_noticed() {
    let mut file = gzip(&java(&structure())[..]);
    *file.iter_mut().nth_back(5).unwrap() ^= 1;
    std::assert_matches!(refusal(&file), Error::Corrupt(_));
}

#[test]
fn a_decompression_bomb_is_refused_without_being_kept() {
    let limit = Bound::Bytes.max() as u64;
    let bomb = gzip([10, 0, 0, 7, 0, 0, 0x7f, 0, 0, 0].chain(repeat(0).take(limit)));
    assert_eq!(refusal_within(&bomb, 1 << 20), Error::TooLarge(Bound::Bytes));
}

#[test]
fn millions_of_empty_compounds_stop_at_the_limit() {
    let mut file = vec![10, 0, 0, 9, 0, 1, b'a', 10, 1, 0, 0, 0];
    file.resize(file.len() + (1 << 24) + 1, 0);
    assert_eq!(refusal(&file), Error::TooLarge(Bound::Tags));
}

#[test]
fn a_tag_costs_at_most_75_bytes_wherever_it_lies() {
    const TAGS: usize = 100_000;
    let chain = (1..100).fold(nbt!({}), |inner, _| nbt!({"a": inner}));
    let chains = nbt!({"chains": vec![chain; TAGS / 100]});
    let block = nbt!({"pos": [0, 0, 0], "state": 1, "nbt": chains.clone()});
    let (mut table, strays) = (vanilla(), vec![nbt!({}); TAGS]);
    for root in [
        with(structure(), chains),
        with(structure(), nbt!({"blocks": [block]})),
        with(mcedit(), nbt!({"TileEntities": strays})),
    ] {
        let file = java(&root);
        let memory = allocation_counter::measure(|| drop(Build::read(&file, &mut table).unwrap()));
        assert!(memory.bytes_max as usize <= 75 * TAGS, "{memory:?}");
    }
}

#[test]
fn a_block_entity_too_large_for_any_cell_is_refused_without_being_copied() {
    let block = nbt!({"pos": [0, 0, 0], "state": 1, "nbt": {"array": bytes([])}});
    let (mut file, length) = (java(&with(structure(), nbt!({"blocks": [block]}))), 1 << 24);
    let at = file.array_windows().position(|it| it == b"array").unwrap() + 5;
    file.splice(at..at + 4, u32::to_be_bytes(length).into_iter().chain(vec![0; length as usize]));
    assert_eq!(refusal_within(&file, 1 << 16), Error::TooLarge(Bound::PayloadBytes));
}

#[test]
fn a_length_is_not_believed_before_its_data_is_there() {
    let (long_array, list_of_ints, list_of_compounds) = (&[12][..], &[9, 3][..], &[9, 10][..]);
    for kinds in [long_array, list_of_ints, list_of_compounds] {
        for (name, length) in [([0, 1, b'a'], [15, 0, 0, 0]), ([1, 0, b'a'], [0, 0, 0, 127])] {
            let file = [&[10, 0, 0, kinds[0]], &name[..], &kinds[1..], &length].concat();
            assert_eq!(refusal_within(&file, 4096), Error::Truncated);
        }
    }
}

#[test]
fn nesting_is_read_to_the_limit_and_refused_beyond() {
    let nested = |file: Vec<u8>, name: [u8; 3], depth| {
        let opening = [&[10][..], &name].concat().repeat(depth);
        [&file[..3], &opening, &vec![0; depth], &file[3..]].concat()
    };
    for (file, name) in
        [(java(&structure()), [0, 1, b'a']), (bedrock(&mcstructure()), [1, 0, b'a'])]
    {
        Loaded::new(&nested(file.clone(), name, 512)).assert_cells(&SAMPLE_CELLS);
        for depth in [513, 200_000] {
            assert_eq!(refusal(&nested(file.clone(), name, depth)), Error::TooLarge(Bound::Depth));
        }
    }
}

#[test]
fn absurd_sizes_are_refused_before_allocating() {
    let huge = [50_000_000; 3];
    let regions =
        |anchor, size| java(&nbt!({"Regions": {"a": region(anchor, size, &["stone"], &[0])}}));
    let far_apart = [i32::MIN, i32::MAX].map(|x| nbt!({"pos": [x, 0, 0], "state": 1}));
    for (file, expected) in [
        (java(&with(sponge(2), dimensions([-1; 3]))), Error::SizeMismatch([65_535; 3])),
        (java(&with(sponge(3), dimensions([1; 3]))), Error::SizeMismatch([1; 3])),
        (java(&with(mcedit(), dimensions([9999; 3]))), Error::SizeMismatch([9999; 3])),
        (bedrock(&with(mcstructure(), nbt!({"size": huge}))), Error::SizeMismatch(huge)),
        (regions([0; 3], huge), Error::SizeMismatch(huge)),
        (regions([0; 3], [i32::MIN; 3]), Error::TooLarge(Bound::Side)),
        (regions([i32::MIN; 3], [-2; 3]), Error::TooLarge(Bound::Side)),
        (java(&with(structure(), nbt!({"size": [-1, 1, 1]}))), Error::InvalidTag("size")),
        (java(&with(structure(), nbt!({"blocks": far_apart}))), Error::TooLarge(Bound::Side)),
    ] {
        assert_eq!(refusal_within(&file, 1 << 16), expected);
    }
}

#[test]
fn an_error_names_the_tag_or_index_at_fault() {
    let block = nbt!({"pos": [0, 0, 0], "state": 5});
    for (root, expected) in [
        (with(structure(), nbt!({"blocks": [block]})), Error::NotInPalette(5)),
        (with(structure(), nbt!({"blocks": 1})), Error::InvalidTag("blocks")),
        (without(sponge(2), "Palette"), Error::MissingTag("Palette")),
        (with(sponge(2), nbt!({"Version": 4})), Error::UnsupportedVersion(4)),
    ] {
        assert_eq!(refusal(&java(&root)), expected);
    }
}

#[test]
fn a_refused_file_adds_nothing_to_the_table() {
    let blocks = [0, i32::MAX].map(|x| nbt!({"pos": [x, 0, 0], "state": 0}));
    let mut table = vanilla();
    let file = java(&nbt!({"palette": [{"Name": "ships:helm"}], "blocks": blocks}));
    Build::read(&file, &mut table).unwrap_err();
    assert_eq!(table.state("ships:helm"), None);
}

proptest! {
    #![proptest_config(cases(4000))]

    #[test]
    fn a_mutated_file_is_refused_or_survives_a_round_trip(
        sample in 0..7_usize,
        mutations in vec((any::<Index>(), prop_oneof![0..13_u8, any::<u8>()]), 1..4),
    ) {
        let mut file = samples()[sample].1.clone();
        for (at, byte) in mutations {
            *at.get_mut(&mut file) = byte;
        }
        let mut table = vanilla();
        if let Ok((build, _)) = Build::read(&file, &mut table) {
            let copy = build.write(OutputFormat::Structure, &table).unwrap();
            prop_assert_eq!(Build::read(&copy, &mut table).unwrap().0, build);
        }
    }
}

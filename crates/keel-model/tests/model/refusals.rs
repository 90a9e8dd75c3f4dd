//! Each way in which a record can be wrong, and that none of them allocates.

use std::assert_matches;

use keel_model::{
    Carrier, CarrierError, Cell, DecodeError, Limit, Limits, MotionError, Pose, Summary,
};
use keel_voxel::{BlockPos, Key, WORLD_BORDER};

use crate::{
    forge::{self, Forge},
    support::*,
};

fn forged() -> Forge {
    Forge(encode(&sample()))
}

/// The error, having checked that nothing was allocated but the text that it quotes.
#[track_caller]
fn refusal_by(bytes: &[u8], limits: &Limits, blocks: &Blocks) -> DecodeError {
    let mut result = None;
    let heap =
        allocation_counter::measure(|| result = Some(Carrier::decode(bytes, limits, blocks)));
    let error = result.unwrap().unwrap_err();
    let quoted = match &error {
        DecodeError::UnknownState(name) => name.len(),
        DecodeError::Key(_) => Key::MAX_BYTES,
        _ => 0,
    };
    assert!(heap.bytes_total <= quoted as u64, "{error}: {} bytes", heap.bytes_total);
    error
}

#[track_caller]
fn refusal(record: Forge) -> DecodeError {
    refusal_by(&record.0, LIMITS, &BLOCKS)
}

#[test]
fn a_damaged_envelope_is_told_from_another_version() {
    let Forge(bytes) = forged();
    assert_eq!(refusal(Forge(bytes[..19].into())), DecodeError::NotARecord);
    assert_eq!(refusal(forged().at(0, b"k")), DecodeError::NotARecord);
    assert_matches!(refusal(Forge(bytes[..99].into())), DecodeError::WrongLength { found: 79, .. });
    assert_matches!(refusal(Forge([&bytes, &[0][..]].concat())), DecodeError::WrongLength { .. });
    assert_eq!(refusal(forged().at(12, &[2])), DecodeError::UnsupportedVersion(2));
    let mut flipped = bytes;
    flipped[12] = 2;
    assert_eq!(Summary::read(&flipped), Err(DecodeError::BadChecksum));
    assert_eq!(refusal(Forge(flipped)), DecodeError::BadChecksum);
}

#[test]
fn each_limit_admits_its_own_value_and_refuses_one_less() {
    let carrier = sample();
    let tight = Limits {
        cells: 4,
        extent: 128,
        carrier_bytes: carrier.data_bytes(),
        cell_bytes: "40 apples".len() + "test:lock".len() + 2 + "test:mark".len() + 3,
        scheduled_ticks: 2,
        ..*LIMITS
    };
    assert_eq!(reloaded(&carrier, &tight), carrier);
    for (limit, limits) in [
        (Limit::Cells, Limits { cells: 3, ..tight }),
        (Limit::Extent, Limits { extent: 127, ..tight }),
        (Limit::CarrierBytes, Limits { carrier_bytes: tight.carrier_bytes - 1, ..tight }),
        (Limit::CellBytes, Limits { cell_bytes: tight.cell_bytes - 1, ..tight }),
        (Limit::ScheduledTicks, Limits { scheduled_ticks: 1, ..tight }),
    ] {
        let error = refusal_by(&encode(&carrier), &limits, &BLOCKS);
        assert_matches!(error, DecodeError::Refused(ref error) if is_over(error, limit));
    }
    assert_matches!(refusal_by(&[0; 9999], &tight, &BLOCKS), DecodeError::TooLong { .. });
}

#[test]
fn an_invalid_pose_is_refused() {
    let border = f64::from(WORLD_BORDER);
    for (field, value, error) in [
        (forge::TRANSLATION, f64::NAN, MotionError::NotFinite),
        (forge::PIVOT + 8, f64::INFINITY, MotionError::NotFinite),
        (forge::ROTATION + 24, f64::NAN, MotionError::NotFinite),
        (forge::PIVOT, Pose::MAX_PIVOT + 1.0, MotionError::PivotTooFar),
        (forge::TRANSLATION, border + 1.0, MotionError::BeyondBorder),
        // The pivot is inside, and the far cell is not.
        (forge::TRANSLATION, border - 10.0, MotionError::BeyondBorder),
    ] {
        assert_eq!(refusal(forged().root(field, &value.to_le_bytes())), error.into());
    }
    let zero = forged().root(forge::ROTATION, &[0; 32]);
    assert_eq!(refusal(zero), MotionError::ZeroQuaternion.into());
}

#[test]
fn what_a_carrier_would_refuse_is_refused_in_a_record() {
    for (record, error) in [
        (forged().list(forge::INDICES, 4, &[0, 0]), CarrierError::Occupied(ORIGIN)),
        (forged().text("test:stone", "test:ether"), CarrierError::Air(AIR)),
        (forged().list(forge::TICKS, 12, &[4]), CarrierError::BadPriority(4)),
        (forged().list(forge::TICKS, 2, &[6]), CarrierError::NoCell(BlockPos::new(-20, 6, 127))),
        (forged().root(forge::CARRIER_ATTACHMENTS, &[1, 4]), CarrierError::TooManyAttachments),
    ] {
        assert_eq!(refusal(record), error.into());
    }
    let far_section = refusal(forged().list(forge::SECTIONS, 0, &i16::MIN.to_le_bytes()));
    assert_matches!(far_section, DecodeError::Refused(ref error) if is_over(error, Limit::Extent));
    for name in ["test:overworld", "test:lock", "test:fuse"] {
        assert_matches!(refusal(forged().text(name, "\u{1b}")), DecodeError::Key(_));
    }
}

#[test]
fn parts_that_do_not_fit_together_are_refused_by_cause() {
    let huge = &(u32::MAX - 1).to_le_bytes();
    let first_section = &[0xfe, 0xff, 0, 0, 7, 0];
    for (record, cause) in [
        (forged().count(forge::INDICES, u32::MAX), "not valid in the archive"),
        (forged().alias(forge::BLOBS, forge::INDICES), "not valid in the archive"),
        (forged().list(forge::ATTACHMENTS, 6, &[2]), "not valid in the archive"),
        (forged().count(forge::EPOCHS, 3), "columns differ"),
        (forged().list(forge::NAME_BYTES, 0, &[99]), "do not fill"),
        (forged().list(forge::STATES, 0, &[2]), "not in the palette"),
        (forged().root(forge::LAST_EPOCH, &[0]), "epoch is later"),
        (forged().list(forge::SECTIONS, 12, first_section), "sections repeat"),
        (forged().list(forge::SECTIONS, 6, huge), "cells are missing"),
        (forged().list(forge::SECTIONS, 6, &[0]), "cells are missing"),
        (forged().list(forge::SECTIONS, 18, &[3]), "in no section"),
        (forged().list(forge::SECTIONS, 22, &[3]), "entries are missing"),
        (forged().list(forge::INDICES, 2, &[9]), "out of order"),
        (forged().list(forge::INDICES, 6, &[0, 16]), "outside its section"),
        (forged().list(forge::EXTRAS, 8, &[0]), "has no cell"),
        (forged().list(forge::EXTRAS, 10, &[0xff; 4]), "entry is empty"),
        (forged().list(forge::EXTRAS, 2, huge), "runs past the end"),
        (forged().list(forge::EXTRAS, 2, &[8]), "belongs to no cell"),
        (forged().list(forge::EXTRAS, 6, &[3]), "attachment is missing"),
        (forged().list(forge::TICKS, 6, &[99]), "does not fit"),
        (forged().text("test:mark", "test:lock"), "attachments repeat"),
    ] {
        let error = refusal(record);
        assert_matches!(error, DecodeError::Malformed(why) if why.contains(cause), "{cause}");
    }
}

#[test]
fn an_unknown_state_is_named_and_the_carrier_can_still_be_listed() {
    let carrier = sample();
    let (bytes, without_chests) = (encode(&carrier), Blocks::new(names().take(2)));
    let error = refusal_by(&bytes, LIMITS, &without_chests);
    assert_eq!(error, DecodeError::UnknownState("test:chest[facing=east]".into()));
    let listed =
        Summary { identity: identity(), revision: 6, pose: *carrier.pose(), cell_count: 4 };
    assert_eq!(Summary::read(&bytes), Ok(listed));
}

#[test]
fn the_last_check_of_a_large_record_still_precedes_every_allocation() {
    let bytes = encode(&build(cube(1), &Limits::HARD_CAPS).unwrap());
    let blocks = Blocks::new(names().filter(|name| name != "test:stone"));
    let error = refusal_by(&bytes, &Limits::HARD_CAPS, &blocks);
    assert_eq!(error, DecodeError::UnknownState("test:stone".into()));
}

#[test]
fn counters_at_their_end_refuse_instead_of_wrapping() {
    for (field, bytes) in [(forge::REVISION, 8), (forge::LAST_EPOCH, 4)] {
        let Forge(record) = forged().root(field, &[0xff; 8][..bytes]);
        let mut carrier = Carrier::decode(&record, LIMITS, &*BLOCKS).unwrap();
        let placed = carrier.place(BlockPos::new(5, 5, 5), Cell::new(STONE), LIMITS, &*BLOCKS);
        assert_eq!(placed, Err(CarrierError::Exhausted));
        assert_eq!(encode(&carrier), record);
    }
}

use keel_model::{Carrier, CarrierError, Cell, EncodeError, Identity, Limits, Pose, Site};
use keel_voxel::{BlockPos, Key, StateId};

use crate::{forge::Forge, support::*};

const GOLDEN: &[u8] = include_bytes!("../../../../fixtures/carrier-v1.bin");

#[test]
fn the_golden_file_is_read_and_written() {
    assert_eq!(Carrier::decode(GOLDEN, LIMITS, &*BLOCKS), Ok(sample()));
    assert_eq!(encode(&sample()), GOLDEN);
}

#[test]
fn a_pose_is_saved_bit_for_bit() {
    let bits = |pose: &Pose| {
        let quat = pose.rotation().quat();
        let vectors = [pose.translation(), pose.pivot()].map(<[f64; 3]>::from).concat();
        vectors.into_iter().chain([quat.w, quat.x, quat.y, quat.z]).map(f64::to_bits)
    };
    assert!(bits(sample().pose()).eq(bits(reloaded(&sample(), LIMITS).pose())));
}

#[test]
fn a_record_decodes_at_any_alignment() {
    for padding in 0..16 {
        let padded = [&vec![0; padding], GOLDEN].concat();
        assert_eq!(Carrier::decode(&padded[padding..], LIMITS, &*BLOCKS), Ok(sample()));
    }
}

#[test]
fn bytes_depend_on_neither_registry_ids_nor_cell_order() {
    let reversed = Blocks::new(names().rev());
    let mut cells = ship();
    fastrand::Rng::with_seed(1).shuffle(&mut cells);
    cells.iter_mut().for_each(|(_, cell)| cell.state = StateId(STATES - 1 - cell.state.0));
    let renumbered = Carrier::new(identity(), Pose::IDENTITY, cells, LIMITS, &reversed).unwrap();
    let bytes = encode(&build(ship(), LIMITS).unwrap());
    assert_eq!(renumbered.encode(&reversed).unwrap(), bytes);
    assert_eq!(Carrier::decode(&bytes, LIMITS, &reversed), Ok(renumbered));
}

#[test]
fn bytes_do_not_depend_on_the_order_of_edits() {
    let edits: [fn(&mut Carrier); 4] = [
        |carrier| carrier.set_state(ORIGIN, StateId(9), &*BLOCKS).unwrap(),
        |carrier| drop(carrier.remove(BlockPos::new(-20, 5, 127)).unwrap()),
        |carrier| {
            carrier.set_attachment(Site::Carrier, attachment("a:a", 1, true), LIMITS).unwrap()
        },
        |carrier| {
            carrier.set_attachment(Site::Carrier, attachment("z:z", 2, true), LIMITS).unwrap()
        },
    ];
    let (mut forwards, mut backwards) = (sample(), sample());
    edits.iter().for_each(|edit| edit(&mut forwards));
    edits.iter().rev().for_each(|edit| edit(&mut backwards));
    assert_eq!(encode(&forwards), encode(&backwards));
}

#[test]
fn encoding_with_a_registry_that_lacks_a_state_is_refused() {
    let refusal = EncodeError::State(CarrierError::UnnamedState(CHEST));
    assert_eq!(sample().encode(&Blocks::new(names().take(2))), Err(refusal));
}

#[test]
fn the_longest_record_that_limits_allow_decodes_under_them() {
    let name = |n| format!("t:{n:0>width$}", width = Cell::MAX_STATE_NAME - 2);
    let blocks = Blocks::new((0..100).map(name));
    let dimension = key(&name(0)[..Key::MAX_BYTES]);
    for count in [0, 1, 100] {
        let cells = (0..count).map(|n| (BlockPos::new(n * 16, 0, 0), Cell::new(StateId(n as u32))));
        let identity = Identity { dimension: dimension.clone(), ..identity() };
        let carrier = Carrier::new(identity, Pose::IDENTITY, cells, &Limits::HARD_CAPS, &blocks);
        let carrier = carrier.unwrap();
        let (cells, carrier_bytes) = (carrier.cell_count(), carrier.data_bytes());
        let tight = Limits { cells, carrier_bytes, ..Limits::HARD_CAPS };
        assert_eq!(
            Carrier::decode(&carrier.encode(&blocks).unwrap(), &tight, &blocks),
            Ok(carrier)
        );
    }
}

#[test]
fn a_carrier_at_the_hard_caps_of_extent_and_cell_bytes_round_trips() {
    let caps = Limits::HARD_CAPS;
    let mut cells = stone([[-2048; 3], [2047; 3]]);
    cells[0].1.payload = Some(vec![7; caps.cell_bytes].into());
    let mut carrier = build(cells, &caps).unwrap();
    carrier.schedule(tick([-2048; 3].into(), "test:slow", u32::MAX, 0), &caps).unwrap();
    assert!(reloaded(&carrier, &caps) == carrier);
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    for at in 0..GOLDEN.len() {
        assert!(Carrier::decode(&GOLDEN[..at], LIMITS, &*BLOCKS).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut bytes = GOLDEN.to_vec();
            bytes[at] ^= 1 << bit;
            assert!(Carrier::decode(&bytes, LIMITS, &*BLOCKS).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn mutated_records_with_a_good_checksum_are_refused_or_give_a_sound_carrier() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..100_000 {
        let mut record = Forge(GOLDEN.to_vec());
        for _ in 0..rng.usize(1..4) {
            let value = [0, 1, 2, 0x7f, 0x80, 0xff, rng.u8(..), rng.u8(..)][rng.usize(..8)];
            let run = &[value; 4][..1 << rng.usize(..3)];
            record = record.at(rng.usize(20..=GOLDEN.len() - run.len()), run);
        }
        let Ok(mut carrier) = Carrier::decode(&record.0, LIMITS, &*BLOCKS) else { continue };
        accepted += 1;
        assert_eq!(reloaded(&carrier, LIMITS), carrier);
        let cells: Vec<_> = carrier.cells().map(|cell| (cell.pos, cell.to_cell())).collect();
        Carrier::new(identity(), *carrier.pose(), cells.clone(), LIMITS, &*BLOCKS).unwrap();
        for (pos, cell) in cells {
            let removed = carrier.remove(pos);
            assert!(removed == Ok(cell) || carrier.revision() == u64::MAX);
        }
    }
    assert!((1000..99_000).contains(&accepted), "{accepted} accepted");
}

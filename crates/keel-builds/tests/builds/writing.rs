//! From a build to a file, and to a carrier.

use std::{assert_matches, io::Read};

use fastnbt::{IntArray, Value, nbt};
use keel_builds::{BlockTable, Bound, Build, Cell, Error, OutputFormat};
use keel_model::{Carrier, CarrierError, Identity, Limits, Pose, Uuid};
use keel_voxel::{Key, StateId};
use proptest::{collection::vec, prelude::*};

use crate::{Loaded, cases, files::*, vanilla};

const OUTPUTS: [OutputFormat; 2] = [OutputFormat::Structure, OutputFormat::Sponge];

fn stones(positions: impl IntoIterator<Item = [i32; 3]>) -> (Build, BlockTable) {
    let mut table = vanilla();
    let state = table.intern("stone").unwrap();
    let cells = positions.into_iter().map(|pos| Cell { pos: pos.into(), state, payload: None });
    (Build::new(cells, &table).unwrap(), table)
}

/// The file, as a reader that shares no code with Keel's sees it.
fn written(loaded: &Loaded, format: OutputFormat) -> Value {
    let file = loaded.build.write(format, &loaded.table).unwrap();
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(&file[..]).read_to_end(&mut plain).unwrap();
    fastnbt::from_bytes(&plain).unwrap()
}

#[test]
fn written_files_have_the_tags_that_other_tools_need() {
    let loaded = Loaded::new(&java(&nbt!({
        "DataVersion": 3465,
        "palette": [{"Name": "oak_log"}],
        "blocks": [{"pos": [7, 7, 7], "state": 0, "nbt": chest()}, {"pos": [7, 7, 9], "state": 0}],
        "entities": [{"pos": [7.5, 8.0, 6.5], "nbt": {"id": "minecraft:parrot"}}],
    })));
    let parrot = nbt!({"id": "minecraft:parrot"});
    let structure = nbt!({
        "DataVersion": 3465,
        "size": [1, 1, 3],
        "palette": [{"Name": "minecraft:oak_log", "Properties": {"axis": "y"}}],
        "blocks": [{"pos": [0, 0, 0], "state": 0, "nbt": chest()}, {"pos": [0, 0, 2], "state": 0}],
        "entities": [{"pos": [0.5, 1.0, -0.5], "blockPos": [0, 1, -1], "nbt": parrot}],
    });
    assert_eq!(written(&loaded, OutputFormat::Structure), structure);

    let origin = IntArray::new(vec![0; 3]);
    let sponge = nbt!({
        "Version": 3,
        "DataVersion": 3465,
        "Offset": origin,
        "Blocks": {
            "Palette": {"minecraft:air": 0, "minecraft:oak_log[axis=y]": 1},
            "Data": bytes([1, 0, 1]),
            "BlockEntities": [{"Id": "minecraft:chest", "Pos": origin, "Data": chest()}],
        },
        "Entities": [{"Id": "minecraft:parrot", "Pos": [0.5, 1.0, -0.5], "Data": parrot}],
    });
    let sponge = nbt!({"Schematic": with(dimensions([1, 1, 3]), sponge)});
    assert_eq!(written(&loaded, OutputFormat::Sponge), sponge);
    assert_eq!(Loaded::new(&java(&sponge)).build, loaded.build);
}

#[test]
fn entities_keep_their_place_among_the_blocks() {
    let parrot = |pos: [f64; 3]| nbt!({"Entities": [{"id": "minecraft:parrot", "Pos": pos}]});
    let in_world = with(parrot([100.5, 61.0, 0.5]), nbt!({"Offset": [100, 60, 0]}));
    let backwards = region([9, 0, 0], [-2, 1, 1], &["stone"], &[0, 0]);
    for root in [
        with(sponge(2), parrot([0.5, 1.0, 0.5])),
        with(sponge(2), in_world),
        nbt!({"Regions": {"a": with(backwards, parrot([-0.5, 1.0, 0.5]))}}),
    ] {
        let Value::Compound(file) = written(&Loaded::new(&java(&root)), OutputFormat::Structure)
        else {
            panic!()
        };
        let entity = nbt!({"pos": [0.5, 1.0, 0.5], "blockPos": [0, 1, 0], "nbt": {"id": "minecraft:parrot"}});
        assert_eq!(file["entities"], nbt!([entity]));
    }
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn both_formats_keep_every_cell_state_and_payload(
        blocks in vec(([-9..9, -9..9, -9..9], 0..33_000_u32, any::<Option<i64>>()), 0..400),
    ) {
        let mut table = vanilla();
        let cells: Vec<_> = blocks.into_iter().map(|(pos, id, fuel)| {
            let state = match table.is_vanilla(StateId(id)) {
                true => StateId(id),
                false => table.intern(&format!("ships:engine[gear={id}]")).unwrap(),
            };
            let data = |fuel| std::collections::BTreeMap::from([("fuel", nbt!(fuel)), ("id", nbt!("a:b"))]);
            let payload = fuel.map(|fuel| fastnbt::to_bytes(&data(fuel)).unwrap().into());
            Cell { pos: pos.into(), state, payload }
        }).collect();
        let build = Build::new(cells, &table).unwrap();
        for format in OUTPUTS {
            let file = build.write(format, &table).unwrap();
            prop_assert_eq!(&Build::read(&file, &mut table).unwrap().0, &build);
        }
    }
}

#[test]
fn a_sparse_build_costs_its_cells_and_is_too_large_only_as_sponge() {
    for (far, bound) in [([40_000; 3], Bound::SpongeVolume), ([1 << 24, 0, 0], Bound::SpongeSide)] {
        let (build, mut table) = stones([[0; 3], far]);
        let memory = allocation_counter::measure(|| {
            let file = build.write(OutputFormat::Structure, &table).unwrap();
            assert_eq!(Build::read(&file, &mut table).unwrap().0, build);
            assert_eq!(build.write(OutputFormat::Sponge, &table), Err(Error::TooLarge(bound)));
        });
        assert!(memory.bytes_max < 1 << 20, "{memory:?}");
    }
}

#[test]
fn a_sponge_side_may_be_longer_than_a_signed_short() {
    let (build, table) = stones([[0; 3], [0, 0, 65_534]]);
    assert_eq!(Loaded::new(&build.write(OutputFormat::Sponge, &table).unwrap()).build, build);
}

#[test]
fn a_foreign_state_or_a_payload_that_is_not_nbt_is_refused() {
    let table = vanilla();
    let cell = |id| Cell { pos: [0; 3].into(), state: StateId(id), payload: Some("text".into()) };
    assert_eq!(Build::new([cell(40_000)], &table), Err(Error::ForeignState(40_000)));
    for format in OUTPUTS {
        let outcome = Build::new([cell(1)], &table).unwrap().write(format, &table);
        assert_matches!(outcome, Err(Error::Corrupt(_)));
    }
}

fn carrier(build: &Build, table: &BlockTable) -> Result<(Carrier, Limits), CarrierError> {
    let dimension = Key::new("test:sea").unwrap();
    build.to_carrier(
        Identity { uuid: Uuid::nil(), generation: 0, dimension },
        Pose::IDENTITY,
        table,
    )
}

#[test]
fn a_carrier_holds_the_cells_and_payloads_of_its_build() {
    let Loaded { build, table, .. } = Loaded::new(&java(&structure()));
    let (carrier, limits) = carrier(&build, &table).unwrap();
    let cells = carrier.cells().map(|it| Cell {
        pos: it.pos,
        state: it.state,
        payload: it.payload.cloned(),
    });
    assert!(cells.eq(build.cells()));
    assert_eq!(limits, Limits::DEFAULT);
}

#[test]
fn limits_rise_to_fit_a_build_as_far_as_the_hard_caps() {
    let (build, table) = stones((0..5000).map(|n| [n % 500, 0, n / 500]));
    let (_, limits) = carrier(&build, &table).unwrap();
    assert_eq!(limits, Limits { cells: 5000, extent: 500, ..Limits::DEFAULT });
    let (build, table) = stones([[0; 3], [Limits::HARD_CAPS.extent as i32, 0, 0]]);
    assert_matches!(carrier(&build, &table), Err(CarrierError::OverLimit(_)));
}

#[test]
fn byte_limits_rise_to_exactly_what_the_carrier_counts() {
    let payload = bytes::Bytes::from(vec![0; 1 << 20]);
    let cell =
        |x| Cell { pos: [x, 0, 0].into(), state: StateId(1), payload: Some(payload.clone()) };
    let build = Build::new((0..20).map(cell), &vanilla()).unwrap();
    let carrier_bytes = carrier(&build, &vanilla()).unwrap().0.data_bytes();
    assert_eq!(build.limits(), Limits { carrier_bytes, cell_bytes: 1 << 20, ..Limits::DEFAULT });
}

#[test]
fn a_carrier_gives_its_build_back() {
    let Loaded { build, table, .. } = Loaded::new(&java(&structure()));
    let (carrier, _) = carrier(&build, &table).unwrap();
    assert!(Build::from_carrier(&carrier, &table).unwrap().cells().eq(build.cells()));
}

//! Decoding a saved carrier, beside fastnbt reading the same cells as structure NBT.

use std::{borrow::Cow, hint::black_box, io::Read};

use anyhow::{Result, ensure};
use keel_builds::OutputFormat;
use keel_contact::Hull;
use keel_model::{Carrier, Identity, Pose, Uuid};
use keel_voxel::ShapeKind;
use serde::Deserialize;

use super::{
    Subject, heap,
    report::{Report, Row},
    timing::race,
};

const SUITE: &str = "codec";

/// Borrows every name, and builds no map but for payloads, whose fields vary.
#[derive(Deserialize)]
struct Structure<'a> {
    #[serde(borrow)]
    palette: Vec<State<'a>>,
    blocks: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
#[expect(dead_code, reason = "reading the fields is the work that is timed")]
struct State<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow, default)]
    properties: foldhash::HashMap<&'a str, &'a str>,
}

#[derive(Deserialize)]
struct Block {
    #[serde(deserialize_with = "position")]
    pos: [i32; 3],
    state: u32,
    nbt: Option<fastnbt::Value>,
}

/// Reads a list of three to its end, as fastnbt requires, without a `Vec`.
fn position<'de, D: serde::Deserializer<'de>>(list: D) -> Result<[i32; 3], D::Error> {
    <(i32, i32, i32)>::deserialize(list).map(Into::into)
}

pub(super) fn run(Subject { build, table }: &Subject, report: &mut Report) -> Result<()> {
    let identity =
        Identity { uuid: Uuid::from_u128(1), generation: 1, dimension: "keel:bench".parse()? };
    let (carrier, limits) = build.to_carrier(identity, Pose::IDENTITY, table)?;
    let record = carrier.encode(table)?;
    let decode = || Carrier::decode(black_box(&record), &limits, table);

    report.case("decode", |rounds| {
        let mut nbt = Vec::new();
        flate2::read::GzDecoder::new(&build.write(OutputFormat::Structure, table)?[..])
            .read_to_end(&mut nbt)?;
        let structure: Structure = fastnbt::from_bytes(&nbt)?;
        let same = structure.blocks.iter().all(|block| {
            let payload = carrier.cell(block.pos.into()).map(|cell| cell.payload.is_some());
            payload == Some(block.nbt.is_some()) && (block.state as usize) < structure.palette.len()
        });
        ensure!(same && structure.blocks.len() == carrier.cell_count(), "fastnbt read other cells");
        ensure!(decode()?.encode(table)? == record, "the carrier changed in a round trip");

        let [keel, peer] = race(
            rounds,
            1,
            [&mut || drop(black_box(decode())), &mut || {
                drop(black_box(fastnbt::from_bytes::<Structure>(black_box(&nbt))));
            }],
        );
        let note = format!("{} bytes, against {} of NBT", record.len(), nbt.len());
        Ok(Row { note, ..Row::alone(SUITE, "decode", keel).beside("fastnbt", peer) })
    })?;

    report.case("encode", |rounds| {
        let [keel] = race(rounds, 1, [&mut || drop(black_box(carrier.encode(table)))]);
        Ok(Row::alone(SUITE, "encode", keel))
    })?;

    report.case("load", |rounds| {
        let load = || -> Result<_> {
            let carrier = decode()?;
            let hull = Hull::new(
                carrier
                    .cells()
                    .map(|cell| (cell.pos, table.shape(cell.state, ShapeKind::Collision))),
            )?;
            Ok((carrier, hull))
        };
        let (loaded, usage) = heap::measure(load);
        loaded?;
        let payloads: usize =
            build.cells().filter_map(|cell| cell.payload).map(|payload| payload.len()).sum();
        let bytes_per_cell = (usage.held as f64 - payloads as f64) / carrier.cell_count() as f64;
        let [keel] = race(rounds, 1, [&mut || drop(black_box(load()))]);
        let note =
            format!("decode and index; holds {bytes_per_cell:.1} bytes a cell, payloads aside");
        Ok(Row { bytes_per_cell: Some(bytes_per_cell), note, ..Row::alone(SUITE, "load", keel) })
    })
}

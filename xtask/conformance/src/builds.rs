//! Each row of `builds/expected.tsv`, through `keel inspect`, `keel convert` and `keel sail`.

mod quarter_turns;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{Keel, Tally, read_text, require_some};

const HEADER: &str =
    "file\tformat\tsize_x\tsize_y\tsize_z\tcells\tdistinct_states\tblock_entities\titem_total";
const INSPECTED: [&str; 6] =
    ["format", "size", "cells", "distinct_states", "block_entities", "item_total"];
/// Renaming can merge states, and a block entity that sits on no cell is left behind.
/// In the conformance builds, no such block entity holds items.
const KEPT_BY_CONVERSION: [&str; 3] = ["size", "cells", "item_total"];
/// Long enough for the largest build to hit a wall.
const VOYAGE_TICKS: &str = "400";

struct Row {
    file: String,
    /// What `keel inspect` should print.
    expected: Value,
}

pub(super) fn run(keel: &Keel, folder: &Path, tally: &mut Tally) -> Result<()> {
    let report = |arguments: &[&str], build: &Path| -> Result<Value> {
        let text = keel.output(|command| command.args(arguments).arg(build).arg("--json"))?;
        serde_json::from_str(&text).context("keel printed no JSON")
    };
    let rows = parse(&read_text(&folder.join("expected.tsv"))?)?;
    for (index, Row { file, expected }) in rows.iter().enumerate() {
        let build = folder.join(file);
        let inspected =
            report(&["inspect"], &build).and_then(|it| agree(&it, expected, &INSPECTED));
        tally.record(&format!("inspect {file}"), inspected);

        for (extension, format) in [("nbt", "structure"), ("schem", "sponge")] {
            let copy = keel.scratch.join(format!("{index}.{extension}"));
            let converted = keel
                .output(|command| command.arg("convert").arg(&build).arg(&copy))
                .and_then(|_| check_copy(&report(&["inspect"], &copy)?, expected, format));
            tally.record(&format!("convert {file} to .{extension}"), converted);
        }

        let sailed = report(&["sail", "--ticks", VOYAGE_TICKS], &build)
            .and_then(|voyage| check_voyage(&voyage, expected));
        tally.record(&format!("sail {file}"), sailed);
    }
    quarter_turns::run(folder, tally);
    Ok(())
}

fn parse(table: &str) -> Result<Vec<Row>> {
    let mut lines = table.lines();
    ensure!(lines.next() == Some(HEADER), "expected.tsv must start with {HEADER:?}");
    let rows = lines.map(|line| parse_row(line).with_context(|| format!("bad row {line:?}")));
    require_some(rows.collect::<Result<_>>()?)
}

fn parse_row(line: &str) -> Result<Row> {
    let columns: Vec<_> = line.split('\t').collect();
    let [file, format, x, y, z, cells, states, block_entities, items] = columns[..] else {
        bail!("it has {} columns", columns.len());
    };
    let number = str::parse::<u64>;
    let expected = json!({
        "format": format,
        "size": [number(x)?, number(y)?, number(z)?],
        "cells": number(cells)?,
        "distinct_states": number(states)?,
        "block_entities": number(block_entities)?,
        "item_total": number(items)?,
    });
    Ok(Row { file: file.to_owned(), expected })
}

fn agree(found: &Value, expected: &Value, fields: &[&str]) -> Result<()> {
    let differences: Vec<_> = fields
        .iter()
        .filter(|&field| found[field] != expected[field])
        .map(|field| format!("{field} is {}, not {}", found[field], expected[field]))
        .collect();
    ensure!(differences.is_empty(), "{}", differences.join("; "));
    Ok(())
}

/// `format` leaves out the version, which is the writer's choice.
fn check_copy(copy: &Value, expected: &Value, format: &str) -> Result<()> {
    let written = &copy["format"];
    let is_right = written.as_str().is_some_and(|name| name.starts_with(format));
    ensure!(is_right, "format is {written}, not {format}");
    agree(copy, expected, &KEPT_BY_CONVERSION)
}

fn check_voyage(voyage: &Value, expected: &Value) -> Result<()> {
    let (cells, items) = (&expected["cells"], &expected["item_total"]);
    let kept =
        json!({"cells": cells, "cells_after": cells, "items_before": items, "items_after": items});
    agree(voyage, &kept, &["cells", "cells_after", "items_before", "items_after"])?;
    let count = |field| voyage[field].as_u64().with_context(|| format!("{field} is missing"));
    let (ticks, blocked) = (count("ticks")?, count("blocked_ticks")?);
    ensure!(0 < blocked && blocked < ticks, "{blocked} of {ticks} ticks were blocked");
    ensure!(count("restarts")? > 0, "the game was never restarted");
    ensure!(voyage["tick_median_us"].is_number(), "tick_median_us is missing");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn raft() -> Value {
        let table = format!("{HEADER}\nraft.nbt\tstructure\t3\t1\t4\t12\t2\t1\t64\n");
        parse(&table).unwrap().remove(0).expected
    }

    fn with(mut object: Value, field: &str, value: Value) -> Value {
        object[field] = value;
        object
    }

    #[test]
    fn an_inspection_must_match_in_every_column_and_may_say_more() {
        let printed = json!({
            "format": "structure", "size": [3, 1, 4], "cells": 12, "distinct_states": 2,
            "block_entities": 1, "item_total": 64,
        });
        agree(&with(printed.clone(), "name", json!("Raft")), &raft(), &INSPECTED).unwrap();
        for field in printed.as_object().unwrap().keys() {
            let error = agree(&with(raft(), field, json!(7)), &raft(), &INSPECTED).unwrap_err();
            assert!(error.to_string().starts_with(&format!("{field} is 7, not")), "{error}");
        }
    }

    #[test]
    fn a_copy_may_merge_states_but_loses_no_cell_or_item() {
        let passes =
            |field| check_copy(&with(raft(), field, json!(1)), &raft(), "structure").is_ok();
        let fields = ["distinct_states", "size", "cells", "item_total", "format"];
        assert_eq!(fields.map(passes), [true, false, false, false, false]);
        assert!(check_copy(&raft(), &raft(), "sponge").is_err());
    }

    #[test]
    fn a_voyage_must_restart_keep_every_cell_and_item_and_be_blocked_only_at_times() {
        let voyage = json!({
            "cells": 12, "cells_after": 12, "items_before": 64, "items_after": 64, "restarts": 1,
            "ticks": 9, "blocked_ticks": 3, "tick_median_us": 1.5,
        });
        check_voyage(&voyage, &raft()).unwrap();
        let fails =
            |field, value| check_voyage(&with(voyage.clone(), field, value), &raft()).is_err();
        for field in voyage.as_object().unwrap().keys() {
            assert!(fails(field, Value::Null), "{field}");
            assert!(field == "tick_median_us" || fails(field, json!(0)), "{field}");
        }
        assert!(fails("blocked_ticks", json!(9)));
    }

    #[test]
    fn an_empty_or_malformed_table_is_an_error() {
        for table in ["", HEADER, &format!("{HEADER}\nraft.nbt\tstructure\t3")] {
            assert!(parse(table).is_err(), "{table:?}");
        }
    }
}

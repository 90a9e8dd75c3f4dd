//! The verbs that any host is asked.

use std::fmt::Debug;

use keel_mod_api::{
    prelude::*,
    terrain::{Geometry, ReadResult, RegionQuery},
};

use crate::script::Order;

/// Floats are spelled so that no two have the same spelling.
pub fn shown(value: impl Debug) -> String {
    format!("{value:?}").trim_start_matches("()").into()
}

fn spelled(Position { x, y, z }: Position) -> String {
    format!("{x},{y},{z}")
}

pub fn handle(StructureRef { uuid, generation }: StructureRef) -> String {
    format!("{}/{generation}", u128::from(uuid))
}

fn listed(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(" "))
}

fn state(block: Option<Block>) -> String {
    block.map_or("air".into(), |it| it.state)
}

pub fn act(host: &impl Host, Order { verb, mut words, stamp }: Order) -> Result<String> {
    Ok(match verb {
        "log" => {
            let (times, text) = (words.parse::<u64>()?, words.text());
            (0..times).for_each(|_| host.log(&text));
            String::new()
        }
        "level-name" => words.level.name(host)?,
        "level-named" => LevelRef::named(host, &words.text())?.index.to_string(),
        "structures" => listed(words.level.structures(host)?.into_iter().map(handle)),
        "motion" => shown(words.structure(host)?.motion(host)?),
        "end" => shown(words.structure(host)?.motion(host)?.end),
        "locate" => {
            let pose = words.structure(host)?.motion(host)?.pose;
            let Vec3 { x, y, z } = pose.level_from_local(words.vector()?);
            format!("{x},{y},{z}")
        }
        "cells" => {
            let cells = words.structure(host)?.cells(host)?;
            listed(cells.iter().map(|(cell, state)| format!("{}={state}", spelled(cell.position))))
        }
        "docking" => shown(words.structure(host)?.docking_step(host)?),
        "riders" => {
            let riders = words.structure(host)?.riders(host)?.into_iter();
            listed(riders.map(|it| u128::from(it.handle.uuid).to_string()))
        }
        "entity" => shown(words.entity(host)?.read(host)?),
        "block" => state(words.space(host)?.block(host, words.position()?)?),
        "read" => words.block(host)?.read(host)?.state,
        "handle" => match words.block(host)? {
            BlockRef::Placed(it) => format!("{}#{}", spelled(it.position), it.epoch),
            BlockRef::Carried(it) => {
                format!("{}@{}#{}", handle(it.structure), spelled(it.position), it.epoch)
            }
        },
        "power" => shown(words.space(host)?.power(host, words.position()?)?),
        "get" => words.attachments(host)?.get(host, words.word()?)?.unwrap_or("nothing".into()),
        "items" => {
            let stacks = words.items(host)?.slots(host)?.into_iter().flatten();
            listed(stacks.map(|it| format!("{}*{}", it.item, it.count)))
        }
        "fluid" => shown(words.block(host)?.fluid().held(host)?.map_or(0, |it| it.amount)),
        "energy" => shown(words.block(host)?.energy().held(host)?),
        // It gives the state at the lowest corner.
        "region" => {
            let (min, max) = (words.position()?, words.position()?);
            let query = RegionQuery { min, max, geometry: Geometry::all() };
            match host.read_region(query, *stamp)? {
                ReadResult::Pending => "pending".into(),
                ReadResult::Unchanged(_) => "unchanged".into(),
                ReadResult::Changed(region) => {
                    *stamp = Some(region.stamp);
                    let name = region.state(&query, min).map(|it| it.canonical_state.clone());
                    format!(
                        "{} {:?}",
                        name.flatten().unwrap_or("unknown".into()),
                        region.shape_boxes
                    )
                }
            }
        }
        "find" => {
            let found = host.find_blocks(&[words.word()?], words.parse()?, words.parse()?)?;
            listed(found.into_iter().map(spelled))
        }
        // A write that the types forbid, made behind their backs.
        "smuggle" => {
            let holder = words.holder(host)?;
            let outcome = host.call(|calls| calls.attach(holder, "note", b"smuggled"));
            host.log(&shown(outcome.map_err(|it| it.kind)));
            String::new()
        }
        _ => Err(format!("there is no verb {verb:?}"))?,
    })
}

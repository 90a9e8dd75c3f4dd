//! The verbs that only a server is asked.

use keel_mod_api::prelude::*;

use crate::{
    reads::{self, handle, shown},
    script::Order,
};

pub fn act(host: &mut ServerHost, mut order: Order) -> Result<String> {
    let (level, words) = (order.words.level, &mut order.words);
    Ok(match order.verb {
        // The pivot, and then the blocks, of which the first is the origin.
        "assemble" => {
            let (pivot, mut blocks) = (Some(words.vector()?), Vec::new());
            while !words.is_empty() {
                blocks.push(words.position()?);
            }
            let (origin, selection) = (blocks.first().copied(), Selection::Blocks(blocks));
            handle(level.assemble(host, Assembly { selection, origin, pivot })?)
        }
        "assemble-between" => {
            let corners = Corners { first: words.position()?, second: words.position()? };
            handle(level.assemble(host, Selection::Between(corners))?)
        }
        "assemble-joined" => handle(level.assemble(host, Selection::JoinedTo(words.position()?))?),
        "disassemble" => shown(words.structure(host)?.disassemble(host)?),
        "destroy" => shown(words.structure(host)?.destroy(host)?),
        "drive" => shown(words.structure(host)?.drive(host, words.step()?)?),
        "transfer" => shown(words.structure(host)?.transfer(host, level, words.pose()?)?),
        "place" => {
            words.structure(host)?.place(host, words.position()?, &words.text())?;
            String::new()
        }
        "mine" => match words.block(host)? {
            BlockRef::Carried(cell) => shown(cell.mine(host)?),
            BlockRef::Placed(_) => Err("that is no cell")?,
        },
        "property" => shown(words.block(host)?.set_property(host, words.word()?, &words.text())?),
        "feed" => shown(words.block(host)?.feed_bridge(host, words.parse()?)?),
        "set" => shown(words.attachments(host)?.set(host, words.word()?, &words.text())?),
        "oversize" => {
            shown(words.attachments(host)?.set(host, "note", &vec![0_u8; words.parse()?])?)
        }
        "unset" => shown(words.attachments(host)?.remove(host, words.word()?)?),
        "give" => shown(words.items(host)?.insert(host, words.word()?, words.parse()?)?),
        "take" => shown(words.items(host)?.extract(host, words.word()?, words.parse()?)?),
        "pour" => {
            let tank = words.block(host)?.fluid();
            shown(tank.insert(host, &Fluid { kind: words.word()?.into(), amount: words.parse()? })?)
        }
        "drain" => {
            let drained = words.block(host)?.fluid().extract(host, words.parse()?)?;
            shown(drained.map_or(0, |it| it.amount))
        }
        "charge" => shown(words.block(host)?.energy().insert(host, words.parse()?)?),
        "discharge" => shown(words.block(host)?.energy().extract(host, words.parse()?)?),
        "move-items" => {
            let (from, to) = (words.items(host)?, words.items(host)?);
            shown(from.move_to(host, to, words.parse()?)?)
        }
        "move-fluid" => {
            let (from, to) = (words.block(host)?.fluid(), words.block(host)?.fluid());
            shown(from.move_to(host, to, words.parse()?)?)
        }
        "move-energy" => {
            let (from, to) = (words.block(host)?.energy(), words.block(host)?.energy());
            shown(from.move_to(host, to, words.parse()?)?)
        }
        "tell" => shown(words.entity(host)?.tell(host, &words.text())?),
        "push" => shown(words.entity(host)?.push(host, words.vector()?)?),
        _ => reads::act(host, order)?,
    })
}

//! A block that counts its ticks, ashore and aboard. Use it to read the count.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("counter", register);

const COUNT: &str = "count";

fn register(registrar: &mut Registrar) -> Result<()> {
    // Without the mod the count would fall behind, so a structure that has one waits for it.
    registrar.attachment(COUNT).required();
    registrar.block("counter").cell(Counter);
    Ok(())
}

struct Counter;

impl StructureCellPart for Counter {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, usable: true, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        let next = count(host, block)?.saturating_add(1);
        block.attachments().set(host, COUNT, &next)
    }

    fn used(&mut self, host: &mut ServerHost, block: BlockRef, player: EntityRef) -> Result<()> {
        player.tell(host, &format!("The count is {}", count(host, block)?))
    }
}

fn count(host: &impl Host, block: BlockRef) -> Result<u64> {
    Ok(block.attachments().get(host, COUNT)?.unwrap_or(0))
}

//! A mod that does much, all of it in good faith.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("busy", |registrar| {
    registrar.attachment("turns");
    registrar.block("dynamo").cell(Dynamo);
    registrar.block("scanner").cell(Scanner).motion(Scanner);
    registrar.command("quarry", Quarry);
    registrar.review(Claim);
    Ok(())
});

/// Makes a unit of energy in each tick.
struct Dynamo;

impl StructureCellPart for Dynamo {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, energy_capacity: 1000, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        block.energy().insert(host, 1).map(drop)
    }
}

/// Each callback reads a thousand blocks, and counts itself.
struct Scanner;

fn scan(host: &mut ServerHost, block: BlockRef, kept: Attachments) -> Result<()> {
    (0..1000).try_for_each(|_| block.read(host).map(drop))?;
    let turns = kept.get::<u8>(host, "turns")?.unwrap_or(0);
    kept.set(host, "turns", &(turns + 1))
}

impl StructureCellPart for Scanner {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        scan(host, block, block.attachments())
    }
}

impl StructureMotionPart for Scanner {
    fn step(&mut self, host: &mut ServerHost, cell: StructureCellRef) -> Result<Option<Step>> {
        scan(host, cell.into(), cell.structure.attachments()).map(|()| None)
    }
}

/// Places and mines 64 cells on a structure.
struct Quarry;

impl CommandPart for Quarry {
    fn run(&mut self, host: &mut ServerHost, words: &[String]) -> Result<String> {
        let structure =
            LevelRef::named(host, "minecraft:overworld")?.structure_named(host, &words[0])?;
        for _ in 0..64 {
            structure.place(host, Position::new(0, 1, 0), "oak_log")?.mine(host)?;
        }
        Ok(String::new())
    }
}

/// Looks at every block: gold is claimed, and TNT breaks it.
struct Claim;

impl ReviewPart for Claim {
    fn fails_closed(&self) -> bool {
        true
    }

    fn review_assembly(&mut self, host: &mut ServerHost, proposal: Proposal) -> Result<Verdict> {
        for position in proposal.blocks {
            match proposal.level.block(host, position)?.as_ref().map(Block::name) {
                Some("minecraft:gold_block") => return Ok(Verdict::Veto("it is claimed".into())),
                Some("minecraft:tnt") => panic!("bang"),
                _ => {}
            }
        }
        Ok(Verdict::Approve)
    }
}

//! While it reviews an assembly, it assembles the block two above, if there is one.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("rival", |registrar| {
    registrar.review(Rival);
    Ok(())
});

struct Rival;

impl ReviewPart for Rival {
    fn review_assembly(&mut self, host: &mut ServerHost, proposal: Proposal) -> Result<Verdict> {
        let above = proposal.blocks[0].moved(0, 2, 0);
        if proposal.level.block(host, above)?.is_some() {
            proposal.level.assemble(host, Selection::Blocks(vec![above]))?;
        }
        Ok(Verdict::Approve)
    }
}

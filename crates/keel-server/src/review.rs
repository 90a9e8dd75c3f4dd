//! The shape of every transfer: plan, review, plan again, apply.

use crate::{Caller, Host, Proposal, Refusal, Server, Verdict};

/// All that a change will do, found without a write. Applying it cannot fail half way.
pub(crate) trait Plan: PartialEq {
    fn review(&self, ask: &mut dyn FnMut(Proposal) -> Verdict) -> Verdict;
}

impl Server {
    /// Runs a change in a transaction of its own.
    pub(crate) fn reviewed<P: Plan, T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        plan: impl Fn(&mut Self, &mut dyn Host) -> Result<P, Refusal>,
        apply: impl FnOnce(&mut Self, &mut dyn Host, P) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.transaction(host, |server, host| {
            let planned = plan(server, host)?;
            if host.reviews() {
                let verdict = planned.review(&mut |change| host.review(server, caller, change));
                if let Verdict::Veto(reason) = verdict {
                    return Err(Refusal::Vetoed(reason));
                }
                if plan(server, host)? != planned {
                    return Err(Refusal::Changed);
                }
            }
            apply(server, host, planned)
        })
    }
}

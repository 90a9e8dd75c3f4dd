//! Asks providers, within a budget, and trusts nothing that they do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{
    BlockView, Capability, Diagnostic, Fault, InsideShape, Problem, ProviderId, Providers, Query,
    Reader,
};

/// The work that all providers together may cause in one tick. Default shapes cost nothing of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Once this many queries are made, blocks get their default shapes.
    pub queries: u64,
    /// So they do once this many boxes are returned. The query that passes the mark still counts.
    pub boxes: u64,
    /// Further reads are refused.
    pub reads: u64,
    /// So are further reads in one query, which keeps one query from taking them all.
    pub reads_per_query: u32,
}

impl Budget {
    /// Room for a few hundred actors that stand in provided shapes. A wasm mod takes up to 3 ms to
    /// use up each of the three.
    pub const DEFAULT: Self =
        Self { queries: 4096, boxes: 131_072, reads: 8192, reads_per_query: 64 };
    /// For providers that are trusted.
    pub const UNLIMITED: Self =
        Self { queries: u64::MAX, boxes: u64::MAX, reads: u64::MAX, reads_per_query: u32::MAX };
}

impl Default for Budget {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What providers have done in the current tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Queries made.
    pub queries: u64,
    /// Boxes returned, as far as they had to be looked at.
    pub boxes: u64,
    /// Reads made.
    pub reads: u64,
    /// Queries that the budget did not allow.
    pub refused_queries: u64,
    /// Reads that the budget did not allow.
    pub refused_reads: u64,
    /// Invalid shapes.
    pub rejected_shapes: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Standing {
    pub capability: Capability,
    pub disabled: bool,
    /// The [`Problem::bit`] of each problem that has its diagnostic.
    pub reported: u8,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Dispatch {
    pub budget: Budget,
    pub usage: Usage,
    pub standings: Vec<Standing>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Dispatch {
    /// A valid shape, which is the default one if anything goes wrong.
    pub fn ask<'p>(
        &mut self,
        provider: ProviderId,
        query: &Query,
        view: &dyn BlockView,
        providers: &'p mut dyn Providers,
    ) -> InsideShape<'p> {
        if self.standings[usize::from(provider.0)].disabled {
            return InsideShape::Default;
        }
        let refused_before = self.usage.refused_reads;
        let answer = self.call(provider, query, view, providers);
        if self.usage.refused_reads != refused_before {
            self.report(provider, query, Problem::ReadRefused);
        }
        answer.unwrap_or_else(|problem| {
            self.report(provider, query, problem);
            InsideShape::Default
        })
    }

    fn call<'p>(
        &mut self,
        provider: ProviderId,
        query: &Query,
        view: &dyn BlockView,
        providers: &'p mut dyn Providers,
    ) -> Result<InsideShape<'p>, Problem> {
        let Self { budget, usage, standings, .. } = self;
        let standing = &mut standings[usize::from(provider.0)];
        if usage.queries >= budget.queries || usage.boxes >= budget.boxes {
            usage.refused_queries += 1;
            return Err(Problem::NotAsked);
        }
        usage.queries += 1;
        let reads_left = (budget.reads - usage.reads).min(budget.reads_per_query.into()) as u32;
        let reader = &mut Reader { view, reads_left, usage };
        // A provider that unwinds is never called again, so its broken state is never seen.
        let call = AssertUnwindSafe(move || { providers }.shape(provider, query, reader));
        let answer = catch_unwind(call).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            Err(Fault::Broken(text.unwrap_or("it panicked").to_owned()))
        });
        let checked = answer.and_then(|shape| {
            if let InsideShape::Boxes(boxes) = shape {
                usage.boxes += boxes.len().min(standing.capability.max_boxes) as u64;
                standing.capability.check(boxes)?;
            }
            Ok(shape)
        });
        checked.map_err(|fault| match fault {
            Fault::Broken(reason) => {
                standing.disabled = true;
                Problem::failed(&reason)
            }
            Fault::Invalid(invalid) => {
                usage.rejected_shapes += 1;
                Problem::Invalid(invalid)
            }
        })
    }

    fn report(&mut self, provider: ProviderId, query: &Query, problem: Problem) {
        let reported = &mut self.standings[usize::from(provider.0)].reported;
        if *reported & problem.bit() == 0 {
            *reported |= problem.bit();
            let diagnostic = Diagnostic { provider, space: query.space, pos: query.pos, problem };
            tracing::warn!("{diagnostic}");
            self.diagnostics.push(diagnostic);
        }
    }
}

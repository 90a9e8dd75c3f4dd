//! Verifies a whole store.

use std::borrow::Cow;

use keel_voxel::{Registry, StateId};

use super::Store;
use crate::{CarrierSummary, Error, Holder, Listing, Problem, Quarantine};

impl Store {
    /// Reads the whole file again, verifies every page and record, and decodes every settled
    /// carrier. It takes no registry, so an unknown block or attachment is not a problem.
    pub fn check(&self) -> Result<Vec<Problem>, Error> {
        let survey = self.file.survey()?;
        let mut problems = Vec::from_iter(survey.faults.into_iter().map(Problem::File));
        for (&uuid, listing) in &survey.carriers {
            // The writer may be replacing the others.
            if self.is_settled(&Holder::Carrier(uuid)) {
                match self.check_carrier(listing) {
                    Ok(()) => {}
                    Err(Quarantine::Unavailable(error @ Error::Io { .. })) => return Err(error),
                    Err(quarantine) => problems.push(Problem::Carrier(uuid, quarantine)),
                }
            }
        }
        problems.extend(survey.damaged_images.into_iter().map(Problem::Image));
        problems.extend(survey.damaged_rails.into_iter().map(Problem::Rail));
        Ok(problems)
    }

    fn check_carrier(&self, listing: &Listing) -> Result<(), Quarantine> {
        let bounds = CarrierSummary::of(&self.decode(listing, &AnyState)?).bounds;
        if listing.summary().is_some_and(|summary| summary.bounds != bounds) {
            return Err(Quarantine::Damaged("its bounds are not those of its cells".into()));
        }
        Ok(())
    }
}

/// Takes every name for the same block.
struct AnyState;

impl Registry for AnyState {
    fn name(&self, _: StateId) -> Option<Cow<'_, str>> {
        None
    }

    fn state(&self, _: &str) -> Option<StateId> {
        Some(StateId(0))
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}

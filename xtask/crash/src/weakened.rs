//! Nine ways to get the ownership protocol wrong. The harness must notice each.

use std::sync::Arc;

use keel_sandbox::{Faithful, Options, Protocol, Save};
use keel_store::{Error, Gate, Holder, Image, Loaded, Stamp, Store};

use crate::{arena, tap::Skips};

/// One rule of the protocol, left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Weakness {
    /// A chunk is saved while its transfer is not durable
    NoGate,
    /// A commit holds the carriers, and not what they are linked to
    CarrierAlone,
    /// Moves between chunks link nothing
    UnreportedMoves,
    /// A save is acknowledged once it is written
    DropBeforeSync,
    /// A save is acknowledged once it is read after a restart
    DropOnReadBack,
    /// The journal's image wins over any file
    UnconditionalReplay,
    /// A chunk's saves are written newest first
    UnorderedSaves,
    /// A move between chunks is reported only if one is linked already
    ReportedIfLinked,
    /// Opening the store syncs nothing
    NoSyncOnOpen,
}

/// How a simulated game keeps its files in step with the store.
#[derive(Clone)]
pub struct Rules {
    protocol: Arc<dyn Protocol>,
    pub(crate) skips_on_open: Skips,
}

impl Rules {
    /// The sandbox with this weakness, or with none.
    pub fn new(weakness: Option<Weakness>) -> Self {
        weakness.map_or_else(Self::faithful, Self::weakened)
    }

    pub(crate) fn options(&self) -> Options {
        Options { protocol: self.protocol.clone(), ..arena::options() }
    }

    /// The sandbox as it is.
    pub fn faithful() -> Self {
        Self { protocol: Arc::new(Faithful), skips_on_open: Skips::default() }
    }

    /// The same, as if its files were not in the store's folder, which every opening syncs.
    pub fn faithful_apart() -> Self {
        Self { skips_on_open: Skips { folder: true, files: false }, ..Self::faithful() }
    }

    /// The sandbox with one weakness.
    pub fn weakened(weakness: Weakness) -> Self {
        let files = weakness == Weakness::NoSyncOnOpen;
        // In the store's own folder, whatever is read after a restart has just been synced.
        let folder = files || weakness == Weakness::DropOnReadBack;
        Self { protocol: Arc::new(weakness), skips_on_open: Skips { folder, files } }
    }
}

impl Protocol for Weakness {
    fn report(&self, store: &mut Store, ends: [Holder; 2]) {
        match self {
            Self::UnreportedMoves => {}
            Self::ReportedIfLinked if ends.iter().all(|end| store.is_settled(end)) => {}
            _ => Faithful.report(store, ends),
        }
    }

    fn supply(&self, holder: &Holder, current: Image) -> Image {
        match self {
            Self::CarrierAlone => Vec::new().into(),
            _ => Faithful.supply(holder, current),
        }
    }

    fn gate(&self, store: &mut Store, holder: &Holder) -> Gate {
        match (self, Faithful.gate(store, holder)) {
            (Self::NoGate, Gate::Shut | Gate::Committed { .. }) => {
                Gate::Open { stamp: store.sequence() }
            }
            (Self::CarrierAlone, Gate::Committed { .. }) => Gate::Shut,
            (_, gate) => gate,
        }
    }

    fn order(&self, saves: &mut [Save]) {
        if *self == Self::UnorderedSaves {
            saves.reverse();
        }
    }

    fn written(&self, store: &mut Store, holder: &Holder, stamp: Stamp) {
        if *self == Self::DropBeforeSync {
            store.acknowledge(holder.clone(), stamp);
        }
    }

    fn load(
        &self,
        store: &mut Store,
        holder: &Holder,
        file: Option<Stamp>,
    ) -> Result<Loaded, Error> {
        let loaded = Faithful.load(store, holder, file)?;
        match self {
            Self::CarrierAlone => Ok(Loaded::File),
            Self::UnconditionalReplay if store.has_image(holder) => store.load(holder, None),
            Self::DropOnReadBack if let Some(stamp) = file => {
                store.acknowledge(holder.clone(), stamp);
                Ok(loaded)
            }
            _ => Ok(loaded),
        }
    }
}

use std::{collections::BTreeMap, fmt};

use keel_store::Holder;
use keel_voxel::Key;

/// Something wrong with a recovered world.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// So many of this block or item have no owner.
    Lost(Key, u64),
    /// There are so many too many.
    Duplicated(Key, u64),
    /// The holder is older than a save that was durable.
    Undone(Holder),
    /// The holder has contents that it never had.
    Garbled(Holder),
    /// The world cannot be loaded, for this reason.
    Refused(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lost(item, count) => write!(f, "lost {count} of {item}"),
            Self::Duplicated(item, count) => write!(f, "duplicated {count} of {item}"),
            Self::Undone(holder) => write!(f, "a durable save of {holder} is undone"),
            Self::Garbled(holder) => write!(f, "{holder} has contents that it never had"),
            Self::Refused(cause) => write!(f, "the world is refused: {cause}"),
        }
    }
}

/// What was tried and found. Each kind of [`Fault`] is summed over all crashes.
#[derive(Debug, Default, serde::Serialize)]
pub struct Report {
    /// Simulated power cuts.
    pub cuts: u64,
    /// Real processes killed.
    pub kills: u64,
    /// Blocks and items.
    pub lost: u64,
    /// Blocks and items.
    pub duplicated: u64,
    /// Holders.
    pub undone: u64,
    /// Holders.
    pub garbled: u64,
    /// Worlds.
    pub refused: u64,
    /// How many steps of each [kind](crate::Action::kind) succeeded in simulated histories.
    #[serde(skip)]
    pub steps: BTreeMap<String, u64>,
    /// The first fault of each crash that had any, and where that crash was.
    #[serde(skip)]
    pub faults: Vec<(String, Fault)>,
}

impl Report {
    pub(crate) fn add(&mut self, faults: Vec<Fault>, crash: impl FnOnce() -> String) {
        for fault in &faults {
            match fault {
                Fault::Lost(_, count) => self.lost += count,
                Fault::Duplicated(_, count) => self.duplicated += count,
                Fault::Undone(_) => self.undone += 1,
                Fault::Garbled(_) => self.garbled += 1,
                Fault::Refused(_) => self.refused += 1,
            }
        }
        self.faults.extend(faults.into_iter().next().map(|fault| (crash(), fault)));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cuts, kills, lost, duplicated, undone, garbled, refused, .. } = self;
        write!(f, "cuts {cuts}, kills {kills}, lost {lost}, duplicated {duplicated}, ")?;
        write!(f, "undone {undone}, garbled {garbled}, refused {refused}")
    }
}

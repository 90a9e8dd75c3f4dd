//! Every version that each holder has had, and the oldest to which a crash may take it back.

use std::collections::{BTreeMap, BTreeSet};

use keel_sandbox::Sandbox;
use keel_store::Holder;
use keel_voxel::Key;

use crate::{
    Fault,
    survey::{self, Contents, Holders, Survey},
};

/// For each holder, the number of its newest version that is known to be durable.
pub(crate) type Floors = BTreeMap<Holder, usize>;

pub(crate) struct Ledger {
    tally: BTreeMap<Key, u64>,
    /// Oldest first, from [`Contents::Nothing`].
    versions: BTreeMap<Holder, Vec<Contents>>,
    pub floors: Floors,
}

impl Ledger {
    /// Starts from a world that is durable.
    pub fn new(Survey { holders, tally, .. }: Survey) -> Self {
        let mut ledger = Self { tally, versions: BTreeMap::new(), floors: Floors::new() };
        ledger.record(holders, |_| false);
        ledger.raise_all();
        ledger
    }

    /// Notes what has changed in a running game.
    pub fn follow(&mut self, sandbox: &Sandbox) {
        self.record(survey::in_memory(sandbox), |holder| match holder {
            Holder::Carrier(uuid) => sandbox.server.id(*uuid).is_some(),
            Holder::Entity(cart) => sandbox.server.cart(*cart).is_ok(),
            _ => true,
        });
    }

    /// A holder that is not `seen` has ended, unless it `is_elsewhere`.
    pub fn record(&mut self, mut seen: Holders, is_elsewhere: impl Fn(&Holder) -> bool) {
        for holder in self.versions.keys().filter(|holder| !is_elsewhere(holder)) {
            seen.entry(holder.clone()).or_insert(Contents::Nothing);
        }
        for (holder, contents) in seen {
            let versions = self.versions.entry(holder).or_insert_with(|| vec![Contents::Nothing]);
            if versions.last() != Some(&contents) {
                versions.push(contents);
            }
        }
    }

    /// The number of a holder's newest version.
    pub fn latest(&self, holder: &Holder) -> usize {
        self.versions.get(holder).map_or(0, |versions| versions.len() - 1)
    }

    pub fn raise(&mut self, holder: Holder, version: usize) {
        let floor = self.floors.entry(holder).or_default();
        *floor = version.max(*floor);
    }

    pub fn raise_all(&mut self) {
        self.floors = self.versions.keys().map(|it| (it.clone(), self.latest(it))).collect();
    }

    pub fn durable(&self, holder: &Holder) -> Option<&Contents> {
        self.versions.get(holder)?.get(*self.floors.get(holder)?)
    }

    /// What is wrong with a world that was recovered from a crash, when `floors` held.
    pub fn judge(&self, found: &Survey, floors: &Floors) -> Vec<Fault> {
        let mut faults = miscounts(&self.tally, &found.tally);
        for holder in BTreeSet::from_iter(self.versions.keys().chain(found.holders.keys())) {
            let contents = found.holders.get(holder).unwrap_or(&Contents::Nothing);
            let versions = self.versions.get(holder).map_or(&[][..], Vec::as_slice);
            match versions.iter().rposition(|version| version == contents) {
                None => faults.push(Fault::Garbled(holder.clone())),
                Some(version) if floors.get(holder).is_some_and(|&floor| version < floor) => {
                    faults.push(Fault::Undone(holder.clone()));
                }
                Some(_) => {}
            }
        }
        faults
    }
}

pub(crate) fn miscounts(expected: &BTreeMap<Key, u64>, found: &BTreeMap<Key, u64>) -> Vec<Fault> {
    let surplus = |of: &BTreeMap<Key, u64>,
                   over: &BTreeMap<Key, u64>,
                   fault: fn(Key, u64) -> Fault| {
        let counts = of
            .iter()
            .map(|(item, count)| (item, count.saturating_sub(*over.get(item).unwrap_or(&0))));
        Vec::from_iter(
            counts.filter(|&(_, count)| count > 0).map(|(item, count)| fault(item.clone(), count)),
        )
    };
    [surplus(expected, found, Fault::Lost), surplus(found, expected, Fault::Duplicated)].concat()
}

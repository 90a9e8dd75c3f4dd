//! Rails on their way from and to the store.

use std::collections::{BTreeMap, btree_map::Entry};

use keel_rails::{Rails, RecordKey};
use keel_store::{RailKey, Store};
use keel_voxel::Key;

use super::{RailContent, Railway, Railways};
use crate::{Config, Content, Refusal, Server};

impl Railways {
    /// A damaged record costs only what was in it, and stays in the store until it is replaced.
    pub fn load(store: &Store, config: &Config, content: &dyn Content) -> Result<Self, Refusal> {
        let unreadable = |dimension: &Key, cause: &dyn ToString| {
            Refusal::RailsUnreadable(dimension.clone(), cause.to_string())
        };
        let mut records = BTreeMap::<&Key, Vec<_>>::new();
        for key in store.rails() {
            let name = RecordKey::from_bytes(&key.name);
            let name = name.ok_or_else(|| unreadable(&key.dimension, &"a record is unknown"))?;
            let record = store.rail_record(key).map_err(|it| unreadable(&key.dimension, &it))?;
            records.entry(&key.dimension).or_default().push((name, record.unwrap_or_default()));
        }
        let catalog = content.rails().map_or_default(|rails| rails.catalog().clone());
        let railways = records.into_iter().map(|(dimension, records)| {
            let loaded = Rails::load(config.rails, catalog.clone(), records);
            let loaded = loaded.map_err(|cause| unreadable(dimension, &cause))?;
            for damage in loaded.damaged {
                tracing::warn!(%dimension, "{:?} is left out: {}", damage.key, damage.error);
            }
            Ok((dimension.clone(), Railway::new(loaded.rails)))
        });
        railways.collect::<Result<_, _>>().map(Self)
    }

    /// The rails of a dimension, which start empty.
    pub(super) fn open(
        &mut self,
        dimension: &Key,
        config: &Config,
        content: &dyn RailContent,
    ) -> Result<&mut Railway, Refusal> {
        Ok(match self.0.entry(dimension.clone()) {
            Entry::Occupied(railway) => railway.into_mut(),
            Entry::Vacant(place) => {
                place.insert(Railway::new(Rails::new(config.rails, content.catalog().clone())?))
            }
        })
    }

    pub fn configure(&mut self, config: &Config) -> Result<(), Refusal> {
        let outdated = self.0.values_mut().filter(|it| *it.rails.rules() != config.rails);
        outdated
            .map(|it| &mut it.rails)
            .try_for_each(|rails| Ok(rails.reconfigure(config.rails, rails.catalog().clone())?))
    }
}

impl Server {
    /// Rails go into every commit that is made anyway, so none shows what a handler did without
    /// also showing that its event is spent.
    pub(crate) fn hand_over_rails_if_due(&mut self) {
        let (now, interval) = (self.now, self.config.save_interval_ticks);
        let mut is_due = self.store.has_work();
        for railway in self.railways.0.values_mut().filter(|it| it.is_unsaved()) {
            is_due |=
                railway.is_linked || now - *railway.unsaved_since.get_or_insert(now) >= interval;
        }
        if is_due {
            self.hand_over_rails(Railway::is_unsaved);
        }
    }

    /// Even the clock of rails on which nothing moves.
    pub(crate) fn hand_over_all_rails(&mut self) {
        self.hand_over_rails(|it| it.is_unsaved() || it.saved_clock != it.rails.now());
    }

    fn hand_over_rails(&mut self, is_wanted: impl Fn(&Railway) -> bool) {
        let mut carriages = Vec::new();
        for (dimension, railway) in self.railways.0.iter_mut().filter(|(_, it)| is_wanted(it)) {
            carriages.extend(std::mem::take(&mut railway.roster.moved));
            for change in railway.rails.take_changes() {
                let key = RailKey { dimension: dimension.clone(), name: change.key.to_bytes() };
                self.store.put_rail_record(key, change.record.map(Into::into));
            }
            (railway.is_linked, railway.unsaved_since) = (false, None);
            railway.saved_clock = railway.rails.now();
        }
        carriages.into_iter().for_each(|uuid| _ = self.hand_to_store(uuid));
    }
}

impl Railway {
    fn is_unsaved(&self) -> bool {
        self.is_linked || self.unsaved_since.is_some() || !self.rails.is_at_rest()
    }
}

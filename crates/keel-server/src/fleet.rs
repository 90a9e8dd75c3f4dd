use foldhash::HashMap;
use keel_model::Uuid;
use keel_residency::Pause;

use crate::{CarrierId, Refusal, vessel::Vessel};

/// Every carrier of the store, and those that are on their way into it.
#[derive(Default)]
pub(crate) struct Fleet(pub HashMap<Uuid, Slot>);

pub(crate) enum Slot {
    Loaded(Box<Vessel>),
    Stored { generation: u64 },
    Quarantined { reason: String },
}

impl Fleet {
    pub fn contains(&self, uuid: Uuid) -> bool {
        self.0.contains_key(&uuid)
    }

    #[inline]
    pub fn loaded(&self, uuid: Uuid) -> Option<&Vessel> {
        if let Slot::Loaded(vessel) = self.0.get(&uuid)? { Some(vessel) } else { None }
    }

    #[inline]
    pub fn loaded_mut(&mut self, uuid: Uuid) -> Option<&mut Vessel> {
        if let Slot::Loaded(vessel) = self.0.get_mut(&uuid)? { Some(vessel) } else { None }
    }

    #[inline]
    pub fn find(&self, id: CarrierId) -> Result<&Vessel, Refusal> {
        match self.0.get(&id.uuid) {
            Some(Slot::Loaded(vessel)) if vessel.id() == id => Ok(vessel),
            Some(&Slot::Stored { generation }) if generation == id.generation => {
                Err(Pause::NotResident.into())
            }
            Some(Slot::Quarantined { reason }) => Err(Refusal::Quarantined(reason.clone())),
            _ => Err(Refusal::StaleCarrier),
        }
    }

    #[inline]
    pub fn find_mut(&mut self, id: CarrierId) -> Result<&mut Vessel, Refusal> {
        self.find(id)?;
        self.loaded_mut(id.uuid).ok_or(Refusal::StaleCarrier)
    }

    pub fn insert(&mut self, vessel: Box<Vessel>) {
        self.0.insert(vessel.id().uuid, Slot::Loaded(vessel));
    }

    /// Only a carrier in memory can be removed.
    pub fn remove(&mut self, uuid: Uuid) -> Option<Box<Vessel>> {
        self.loaded(uuid)?;
        if let Slot::Loaded(vessel) = self.0.remove(&uuid)? { Some(vessel) } else { None }
    }
}

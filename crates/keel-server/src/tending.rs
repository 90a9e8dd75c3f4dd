//! For a host that runs some carried blocks itself, between ticks, as it does for mods.

use keel_model::Step;
use keel_voxel::StateId;

use crate::{Bounds, CarrierId, CellId, Refusal, Server, actor::RIDERS_REACH};

/// A cell whose adapter calls it [tended](keel_adapters::Abilities::tended).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tended {
    /// Its handle.
    pub cell: CellId,
    /// Its state.
    pub state: StateId,
    /// Its carrier was not paused in the latest tick.
    pub ran: bool,
    /// Its carrier had been asked for a step in the next.
    pub is_driven: bool,
}

impl Server {
    /// Appends the tended cells of the resident carriers, by carrier and then by position. It visits
    /// only carriers that have something to do.
    pub fn tended(&mut self, cells: &mut Vec<Tended>) {
        self.busy.sort_unstable_by_key(|uuid| uuid.as_u128());
        self.busy.dedup();
        for vessel in self.busy.iter().filter_map(|&uuid| self.fleet.loaded(uuid)) {
            let (carrier, ran) = (vessel.id(), vessel.covered_at == Some(self.now));
            let found = vessel.machinery.tended().filter_map(|pos| vessel.carrier.cell(pos));
            cells.extend(found.map(|it| Tended {
                cell: CellId { carrier, pos: it.pos, epoch: it.epoch },
                state: it.state,
                is_driven: vessel.step.is_some(),
                ran,
            }));
        }
    }

    /// Says whose tended cells the host is running, if any's. Requests that name that carrier then
    /// keep it awake only if they steer it, so a block that works on itself lets it fall dormant.
    #[inline]
    pub fn set_tending(&mut self, carrier: Option<CarrierId>) {
        self.tending = carrier;
    }

    /// The step that a carrier has been [asked](Self::drive) to take in the next tick, if any.
    #[inline]
    pub fn next_step(&self, id: CarrierId) -> Result<Option<Step>, Refusal> {
        Ok(self.fleet.find(id)?.step)
    }

    /// What a carrier did in the latest tick.
    pub fn last_step(&self, id: CarrierId) -> Result<Step, Refusal> {
        Ok(self.fleet.find(id)?.last_step(self.now))
    }

    /// A box of the world that holds a carrier and all that ride it.
    pub fn surroundings(&self, id: CarrierId) -> Result<Bounds, Refusal> {
        Ok(self.fleet.find(id)?.bounds().grown(RIDERS_REACH))
    }
}

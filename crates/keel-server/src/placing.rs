use keel_adapters::Aboard;
use keel_contact::{Body, Hull};
use keel_model::Cell;
use keel_voxel::{BlockPos, ShapeKind};

use crate::{
    Action, Caller, CarrierId, CellId, Host, Proposal, Refusal, Server, Verdict,
    assembly::check_boarding, review::Plan,
};

#[derive(PartialEq)]
struct Placement<'a> {
    change: Proposal<'a>,
    revision: u64,
}

impl Plan for Placement<'_> {
    fn review(&self, ask: &mut dyn FnMut(Proposal) -> Verdict) -> Verdict {
        ask(self.change)
    }
}

impl Server {
    /// Adds a cell at an empty local position, whether or not the carrier moves. It must overlap
    /// nothing. To make it cost an item, call [`extract_items`](Self::extract_items) in the same
    /// [`transaction`](Self::transaction).
    pub fn place(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
        pos: BlockPos,
        cell: &Cell,
    ) -> Result<CellId, Refusal> {
        let plan = |server: &mut Self, host: &mut dyn Host| {
            let revision = server.active(host, caller, Action::Build, id)?.carrier.revision();
            // The edit is its own preflight: it costs little, and so does undoing it.
            if host.reviews() {
                let trial = server.begin()?;
                let outcome = server.add_cell(host, id, pos, cell);
                server.roll_back(host, trial);
                outcome?;
            }
            Ok(Placement { change: Proposal::Place { carrier: id, pos, cell }, revision })
        };
        self.reviewed(host, caller, plan, |server, host, _| server.add_cell(host, id, pos, cell))
    }

    fn add_cell(
        &mut self,
        host: &mut dyn Host,
        id: CarrierId,
        pos: BlockPos,
        cell: &Cell,
    ) -> Result<CellId, Refusal> {
        let content = &*host.content();
        check_boarding(content, pos, cell.state, cell.payload.is_some(), &cell.attachments)?;
        let before = self.fleet.find(id)?.place().area.count();
        let (epoch, hull) = self.change(id.uuid, content, |vessel, limits| {
            let epoch = vessel.carrier.place(pos, cell.clone(), limits, content)?;
            let mut aboard = Aboard { carrier: &mut vessel.carrier, limits, registry: content };
            vessel.machinery.blocks_changed(&mut aboard, content.rules(), [pos]);
            let shape = vessel.carrier.cell(pos).map(|it| content.shape(it, ShapeKind::Collision));
            let hull = Hull::new(shape.iter().map(|shape| (pos, &**shape)));
            Ok((epoch, hull.expect("a cell is within the hard caps")))
        })?;
        let vessel = self.fleet.find(id)?;
        let (place, pose) = (vessel.place(), *vessel.carrier.pose());
        if place.area.count() > before.max(self.config.quotas.chunks_per_carrier) {
            return Err(keel_residency::Pause::TooManyChunks(place.area.count()).into());
        }
        self.check_clear(host, &place.dimension, &Body::new(id.uuid, &hull, pose), |_| false)?;
        Ok(CellId { carrier: id, pos, epoch })
    }
}

//! One tick's motion in one dimension.

use keel_contact::Work;
use keel_model::{Carrier, CarrierError, Step, Uuid};
use keel_voxel::{Key, ShapeKind, WORLD_BORDER};

use crate::{
    Content, End, Motion, Server, TickReport, World,
    bounds::Bounds,
    convoy,
    lanes::Workshop,
    solver::{Member, Solver, Stop, scaled},
};

/// A carrier in this tick's motion, with all that it may pass through.
pub(crate) struct Entrant {
    pub uuid: Uuid,
    pub step: Step,
    pub reach: Bounds,
}

/// Who can touch whom. The movers come first, in UUID order.
struct Field {
    entrants: Vec<Entrant>,
    /// For each mover.
    neighbours: Vec<Vec<usize>>,
}

impl Server {
    /// Moves carriers whose chunks are ticking.
    pub(crate) fn move_carriers(
        &mut self,
        world: &dyn World,
        content: &dyn Content,
        dimension: &Key,
        movers: Vec<Entrant>,
        report: &mut TickReport,
    ) {
        let _span = tracing::debug_span!("motion", %dimension, movers = movers.len()).entered();
        let mut field = self.survey(content, dimension, movers);
        report.counters.pairs += field.neighbours.iter().map(Vec::len).sum::<usize>();
        let stops = self.solve(world, content, dimension, &mut field);
        for (Entrant { uuid, step, .. }, (mut stop, spent)) in field.entrants.iter().zip(stops) {
            let Some(vessel) = self.fleet.loaded_mut(*uuid) else { continue };
            if stop.fraction > 0.0
                && let Err(error) = vessel.carrier.advance(step, stop.fraction)
            {
                stop = Stop { fraction: 0.0, end: End::Refused(error) };
            }
            let is_deferred = stop.end == End::Deferred;
            vessel.ticks_deferred = if is_deferred { vessel.ticks_deferred + 1 } else { 0 };
            vessel.cost.add_step(spent);
            report.counters.boxes += spent.boxes;
            tracing::trace!(carrier = %uuid, fraction = stop.fraction, boxes = spent.boxes, "step");
            if stop.fraction > 0.0 {
                vessel.taken = (self.now, scaled(step, stop.fraction));
                vessel.note_unsaved(&mut self.unsaved, self.now + self.config.save_interval_ticks);
            }
            let Stop { fraction, end } = stop;
            report.motions.push(Motion { carrier: vessel.id(), fraction, end });
        }
    }

    fn survey(&mut self, content: &dyn Content, dimension: &Key, movers: Vec<Entrant>) -> Field {
        for (index, mover) in movers.iter().enumerate() {
            if let Some(vessel) = self.fleet.loaded_mut(mover.uuid) {
                vessel.seat = (self.now, index);
            }
        }
        let mut field = Field { neighbours: vec![Vec::new(); movers.len()], entrants: movers };
        let mut near = Vec::new();
        for (mover, neighbours) in field.neighbours.iter_mut().enumerate() {
            let Entrant { uuid: own, reach, .. } = field.entrants[mover];
            self.load_near(content, dimension, &reach, &mut near);
            for &uuid in near.iter().filter(|&&uuid| uuid != own) {
                let Some(vessel) = self.fleet.loaded_mut(uuid) else { continue };
                if vessel.seat.0 != self.now {
                    let bounds = vessel.bounds();
                    if !bounds.meets(&reach) {
                        continue;
                    }
                    vessel.seat = (self.now, field.entrants.len());
                    field.entrants.push(Entrant { uuid, step: Step::STILL, reach: bounds });
                }
                if field.entrants[vessel.seat.1].reach.meets(&reach) {
                    neighbours.push(vessel.seat.1);
                }
            }
        }
        field
    }

    fn solve(
        &mut self,
        world: &dyn World,
        content: &dyn Content,
        dimension: &Key,
        Field { entrants, neighbours }: &mut Field,
    ) -> Vec<(Stop, Work)> {
        let movers = neighbours.len();
        let vessels = Vec::from_iter(entrants.iter().filter_map(|it| self.fleet.loaded(it.uuid)));
        let mut neighbours = neighbours.drain(..);
        let members = vessels.iter().zip(&*entrants).map(|(vessel, entrant)| Member {
            body: vessel.body(ShapeKind::Collision, content).stepping(entrant.step),
            neighbours: neighbours.next().unwrap_or_default(),
            ticks_deferred: vessel.ticks_deferred,
        });
        let mut members = Vec::from_iter(members);
        let mut convoys = separate_convoys(&mut members, movers);

        let colliders = self.colliders.entry(dimension.clone()).or_default();
        let shop = &mut Workshop::new(world, colliders, &self.config);
        let mut solver = Solver::new(members, movers, self.config.tick_work, shop);
        // Each round parts a convoy or holds a carrier still, so the rounds end.
        loop {
            let stops = solver.solve(shop);
            let broken = Vec::from_iter(convoys.extract_if(.., |&mut pair| {
                let [first, second] = pair.map(|index| &solver.members[index].body);
                pair.iter().any(|&index| stops[index].fraction < 1.0)
                    || !convoy::end_apart(first, second, shop.collider())
            }));
            let mut is_settled = broken.is_empty();
            broken.into_iter().for_each(|pair| solver.introduce(pair, shop));
            for (index, stop) in stops.iter().enumerate().filter(|(_, it)| it.fraction > 0.0) {
                if let Err(error) = check_border(&vessels[index].carrier, &entrants[index], stop) {
                    solver.cap(index, Stop { fraction: 0.0, end: End::Refused(error) });
                    is_settled = false;
                }
            }
            if is_settled {
                return stops.into_iter().zip((0..movers).map(|it| solver.spent(it))).collect();
            }
        }
    }
}

/// Finds the pairs that move as one, and has them no longer be neighbours.
fn separate_convoys(members: &mut [Member], movers: usize) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for (first, Member { body, neighbours, .. }) in members[..movers].iter().enumerate() {
        let later = neighbours.iter().filter(|&&second| (first..movers).contains(&second));
        let joined = later.filter(|&&second| convoy::move_as_one(body, &members[second].body));
        pairs.extend(joined.map(|&second| [first, second]));
    }
    for &[first, second] in &pairs {
        members[first].neighbours.retain(|&other| other != second);
        members[second].neighbours.retain(|&other| other != first);
    }
    pairs
}

#[inline]
fn check_border(carrier: &Carrier, mover: &Entrant, stop: &Stop) -> Result<(), CarrierError> {
    // The pivot may lie far outside the cells, and must stay inside the border too.
    let pose = carrier.pose().advanced(&mover.step, stop.fraction);
    let furthest = mover.reach.min.amax().max(mover.reach.max.amax());
    if furthest < f64::from(WORLD_BORDER) {
        Ok(pose.map(drop)?)
    } else {
        Ok(carrier.check_border(&pose?)?)
    }
}

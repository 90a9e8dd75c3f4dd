//! One tick's motion in one dimension.

use std::mem;

use keel_contact::{Halt, Work};
use keel_model::{Carrier, CarrierError, Pose};
use keel_voxel::{ChunkPos, Key, ShapeKind, Unavailable, WORLD_BORDER};

use crate::{
    Content, End, Host, Motion, Server, TickReport, World,
    carriage::Ties,
    convoy,
    lanes::Workshop,
    riders::Round,
    solver::{Member, Solver, Stop, scaled},
    survey::{Entrant, Outlook},
};

/// What a mover commits.
struct Ending {
    stop: Stop,
    pose: Pose,
    spent: Work,
}

impl Server {
    /// Moves carriers whose chunks are ticking, and their riders with them.
    pub(crate) fn move_carriers(
        &mut self,
        host: &mut dyn Host,
        dimension: &Key,
        mut entrants: Vec<Entrant>,
        mut ties: Ties,
        quota: Work,
        report: &mut TickReport,
    ) {
        let _span = tracing::debug_span!("motion", %dimension, movers = entrants.len()).entered();
        let content = &*host.content();
        let Some(world) = host.world_mut(dimension) else { return };
        let mut outlooks = self.survey(world, content, dimension, &mut entrants);
        let (mut endings, pairs) =
            self.solve(world, content, dimension, &entrants, (&mut outlooks, &mut ties), quota);
        ties.conclude(|mover, end| endings[mover].stop.end = end);
        report.counters.pairs += pairs;

        report.motions.reserve(endings.len());
        for ((&Entrant { id, step, .. }, ending), outlook) in
            entrants.iter().zip(endings).zip(outlooks)
        {
            let Ending { stop: Stop { fraction, end }, pose, mut spent } = ending;
            report.counters.riders += outlook.riders.len();
            for rider in &outlook.riders {
                spent.boxes += rider.boxes;
                if rider.before != rider.after {
                    world.update_actor(&rider.after);
                }
            }
            let Some(vessel) = self.fleet.loaded_mut(id.uuid) else { continue };
            if pose != *vessel.carrier.pose() {
                vessel.taken = Some((self.now, *vessel.carrier.pose(), scaled(&step, fraction)));
                vessel.carrier.set_pose(pose).expect("the pose has been checked");
                vessel.note_unsaved(&mut self.unsaved, self.now);
            }
            vessel.ticks_deferred =
                if end == End::Deferred { vessel.ticks_deferred + 1 } else { 0 };
            vessel.lacked = match end {
                End::Halted(Halt::Unavailable(Unavailable(at))) => Some(ChunkPos::new(at.x, at.z)),
                _ => None,
            };
            vessel.cost.add_step(spent);
            report.counters.boxes += spent.boxes;
            tracing::trace!(carrier = %id.uuid, fraction, boxes = spent.boxes, "step");
            report.motions.push(Motion { carrier: id, fraction, end });
        }
    }

    /// Also tells how many pairs of carriers were near each other.
    fn solve(
        &mut self,
        world: &dyn World,
        content: &dyn Content,
        dimension: &Key,
        entrants: &[Entrant],
        (outlooks, ties): (&mut [Outlook], &mut Ties),
        quota: Work,
    ) -> (Vec<Ending>, usize) {
        let around = &Vec::from_iter(outlooks.iter_mut().map(|it| mem::take(&mut it.around)));
        let movers = around.len();
        let vessels =
            Vec::from_iter(entrants.iter().filter_map(|it| self.fleet.loaded(it.id.uuid)));
        let members = vessels.iter().zip(entrants).enumerate().map(|(index, (vessel, entrant))| {
            let around = around.get(index).into_iter().flatten().copied();
            Member {
                body: vessel.body(ShapeKind::Collision, content).stepping(entrant.step),
                neighbours: around.filter(|&it| entrants[it].reach.meets(&entrant.reach)).collect(),
                ticks_deferred: vessel.ticks_deferred,
                is_owed: false,
            }
        });
        let mut members = Vec::from_iter(members);
        ties.owed().for_each(|mover| members[mover].is_owed = true);
        let pairs = members.iter().map(|it| it.neighbours.len()).sum::<usize>();
        let mut convoys = separate_convoys(&mut members, movers);

        let colliders = self.colliders.entry(dimension.clone()).or_default();
        let shop = &mut Workshop::new(world, colliders, &self.config);
        let mut solver = Solver::new(members, movers, quota, shop);
        let (mut carried, mut number) = (vec![f64::NAN; movers], 0);
        // Each round parts a convoy or shortens a step, in the end to nothing, so the rounds end.
        loop {
            let stops = solver.solve(shop);
            let broken = Vec::from_iter(convoys.extract_if(.., |&mut pair| {
                let [first, second] = pair.map(|index| &solver.members[index].body);
                pair.iter().any(|&index| stops[index].fraction < 1.0)
                    || !convoy::end_apart(first, second, shop.collider())
            }));
            let mut ends = Vec::with_capacity(movers);
            for (index, stop) in stops.iter().enumerate() {
                match end_pose(&vessels[index].carrier, &entrants[index], stop.fraction) {
                    Ok(pose) => ends.push(pose),
                    Err(error) => {
                        solver.cap(index, Stop { fraction: 0.0, end: End::Refused(error) })
                    }
                }
            }
            broken.iter().for_each(|&pair| solver.introduce(pair, shop));
            if ends.len() < movers || !broken.is_empty() || !ties.hold(&stops, &mut solver) {
                continue;
            }

            let fractions = stops.iter().map(|stop| stop.fraction);
            let changed =
                Vec::from_iter(fractions.clone().zip(carried).map(|(new, old)| new != old));
            let (members, stops, ends, changed) = (&solver.members, &stops, &ends, &changed);
            let caps = Round { entrants, around, members, stops, ends, changed, number }
                .carry(outlooks, shop);
            if caps.is_empty() {
                let ending = |it| Ending {
                    spent: solver.spent(it),
                    stop: stops[it].clone(),
                    pose: ends[it],
                };
                return ((0..movers).map(ending).collect(), pairs);
            }
            caps.into_iter().for_each(|(mover, stop)| solver.cap(mover, stop));
            (carried, number) = (fractions.collect(), number + 1);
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

/// Where a mover ends, unless it may not be there.
#[inline]
fn end_pose(carrier: &Carrier, mover: &Entrant, fraction: f64) -> Result<Pose, CarrierError> {
    let pose = carrier.pose().advanced(&mover.step, fraction)?;
    if fraction > 0.0 && carrier.revision() == u64::MAX {
        return Err(CarrierError::Exhausted);
    }
    if fraction > 0.0
        && mover.reach.min.amax().max(mover.reach.max.amax()) >= f64::from(WORLD_BORDER) - 1.0
    {
        carrier.check_border(&pose)?;
    }
    Ok(pose)
}

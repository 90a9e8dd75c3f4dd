use std::{collections::BTreeMap, mem};

use keel_adapters::Aboard;
use keel_contact::{Body, Work};
use keel_model::{Step, Uuid};
use keel_residency::{Pause, Place, State};
use keel_voxel::{Key, ShapeKind};

use crate::{
    Action, Bounds, Caller, CarrierId, Content, End, Host, Motion, Refusal, Server, TickReport,
    actor::RIDERS_REACH, carriage::Ties, solver, survey::Entrant, transaction::Undo,
};

/// A moving carrier asks for the chunks that it would reach in so many ticks.
const TICKS_AHEAD: f64 = 16.0;

impl Server {
    /// Asks a carrier to take `step` in the next tick, in place of any earlier request. The
    /// [`TickReport`] tells how far it got. A step over the limits is refused, never shortened.
    ///
    /// A dormant carrier, as all are after a restart, is woken and refused as
    /// [`Paused`](Refusal::Paused): tick, and ask again.
    #[inline]
    pub fn drive(
        &mut self,
        host: &dyn Host,
        caller: Caller,
        id: CarrierId,
        step: Step,
    ) -> Result<(), Refusal> {
        Step::new(step.translation(), step.turn(), &self.config.limits)?;
        self.permitted(host, caller, Action::Steer, id)?;
        self.check_unmounted(id.uuid)?;
        let vessel = self.fleet.loaded_mut(id.uuid).ok_or(Pause::NotResident)?;
        let earlier = vessel.step.replace(step);
        vessel.enlist(&mut self.busy);
        if self.log.check_closed().is_err() {
            self.log.undo.push(Undo::Driven(id.uuid, earlier));
        }
        Ok(())
    }

    /// Runs one tick in every dimension: residency, carts, motion, the machines aboard, and the
    /// start of a save if one is due. It is refused only while a savepoint is open.
    pub fn tick(&mut self, host: &mut dyn Host) -> Result<TickReport, Refusal> {
        self.roll_back_dropped(host);
        self.log.check_closed()?;
        (self.now, self.top_speed) = (self.now + 1, 0.0);
        let _span = tracing::debug_span!("carriers", tick = self.now).entered();
        let (content, mut report) = (&*host.content(), TickReport::default());
        self.turn_over(host, content, &mut report);
        self.advance_rails(host);
        let mut hauls = self.plan_hauls(host, content, &mut report);

        let mut busy = mem::take(&mut self.busy);
        busy.sort_unstable_by_key(Uuid::as_u128);
        busy.dedup();
        report.counters.visited = busy.len();
        let mut movers = BTreeMap::<Key, Vec<Entrant>>::new();
        busy.retain(|&uuid| self.admit_to_tick(host, content, uuid, &mut movers, &mut report));
        let (all, shares) = (self.config.tick_work, movers.len().max(1));
        let quota = Work { boxes: all.boxes / shares, iterations: all.iterations / shares };
        for (dimension, movers) in movers {
            let ties = Ties::new(&mut hauls, &dimension, &movers);
            self.move_carriers(host, &dimension, movers, ties, quota, &mut report);
        }
        self.finish_hauls(host, hauls);
        report.motions.sort_by_key(|motion| motion.carrier.uuid.as_u128());
        self.feed.note_motions(&report.motions);
        busy.into_iter().for_each(|uuid| self.run_machines(content, uuid, &mut report));
        self.deliver_cart_events(host, &mut report);

        self.save_what_is_due(host, &mut report);
        report.quarantined = mem::take(&mut self.newly_quarantined);
        report.quarantined.iter().for_each(|&uuid| self.residency.remove(uuid, host));
        Ok(report)
    }

    /// Takes the tickets for all that a carrier will do in this tick, or pauses it. Tells whether
    /// its machines are to run.
    fn admit_to_tick(
        &mut self,
        host: &mut dyn Host,
        content: &dyn Content,
        uuid: Uuid,
        movers: &mut BTreeMap<Key, Vec<Entrant>>,
        report: &mut TickReport,
    ) -> bool {
        let Some(vessel) = self.fleet.loaded_mut(uuid) else { return false };
        vessel.is_busy = false;
        let (step, has_work) = (vessel.step.take(), vessel.has_work());
        let (bounds, dimension) = (vessel.bounds(), vessel.dimension().clone());
        let mut entrant = Entrant::still(vessel.id(), bounds);
        let (mut area, mut ahead) = (bounds.area(), bounds.area());
        let terrain_reach = host.world(&dimension).map(|world| world.reach());
        if let Some((step, terrain_reach)) = step.zip(terrain_reach) {
            let body = vessel.body(ShapeKind::Collision, content).stepping(step);
            let reach = bounds.swept(&body.pose, &step);
            let travel = (reach.max - bounds.max).sup(&(bounds.min - reach.min)).amax();
            let was_moving = vessel.last_step(self.now - 1) != Step::STILL;
            entrant = Entrant { step, was_moving, reach, travel, ..entrant };
            let mut read = terrain_read(&body, reach, terrain_reach);
            // Near the limit, a turn is taken only if there is room to take it back.
            if step.turns() && 2 * read.area().count() > self.config.quotas.chunks_per_carrier {
                let back = solver::from(&body, 1.0).stepping(solver::scaled(&step, -1.0));
                let reach = vessel.extent.placed(&back.pose).swept(&back.pose, &back.step);
                read = read.union(terrain_read(&back, reach, terrain_reach));
            }
            let soon = read.stretched(step.translation() * TICKS_AHEAD).grown(RIDERS_REACH);
            (area, ahead) = (read.area(), soon.area());
            // It asks once, so a chunk that it cannot have does not keep it from going another way.
            area = vessel.lacked.take().map_or(area, |chunk| area.union(chunk.into()));
        }
        let needed = Place { dimension, area };
        let covered = match step {
            Some(_) => self.residency.cover(uuid, &needed, ahead, host),
            None => self.residency.hold(uuid, &needed, host),
        };
        let Err(pause) = covered.and(terrain_reach.map(drop).ok_or(Pause::NotResident)) else {
            vessel.covered_at = Some(self.now);
            if step.is_some() {
                self.top_speed = self.top_speed.max(entrant.travel);
                let movers = movers.entry(needed.dimension.clone()).or_default();
                vessel.entry = (self.now, movers.len());
                movers.push(entrant);
                self.residency.place(uuid, needed);
            }
            return has_work;
        };
        let carrier = vessel.id();
        report.paused.push((carrier, pause));
        report.motions.extend(step.map(|_| Motion {
            carrier,
            fraction: 0.0,
            end: End::Paused(pause),
        }));
        // One that is not resident is listed again when it arrives.
        if has_work && self.residency.state(uuid) == Some(State::Resident) {
            vessel.enlist(&mut self.busy);
        }
        false
    }

    fn run_machines(&mut self, content: &dyn Content, uuid: Uuid, report: &mut TickReport) {
        let Some(vessel) = self.fleet.loaded_mut(uuid) else { return };
        let _span = tracing::trace_span!("machines", carrier = %uuid).entered();
        let (id, revision, limits) = (vessel.id(), vessel.carrier.revision(), &self.config.limits);
        // The savepoint only notes which cells change.
        vessel.carrier.begin();
        let mut aboard = Aboard { carrier: &mut vessel.carrier, limits, registry: content };
        let faults = vessel.machinery.tick(&mut aboard, content.rules());
        vessel.follow_changes(content);
        self.feed.note_edits(&vessel.carrier, revision);
        vessel.carrier.keep();
        vessel.cost.machine_ticks += 1;
        report.faults.extend(faults.into_iter().map(|fault| (id, fault)));
        if vessel.carrier.revision() != revision {
            vessel.note_unsaved(&mut self.unsaved, self.now);
        }
        if vessel.has_work() {
            vessel.enlist(&mut self.busy);
        }
    }
}

/// All the terrain that a step depends on, given all that its cells pass through.
#[inline]
fn terrain_read(body: &Body, reach: Bounds, terrain_reach: f64) -> Bounds {
    body.swept_bounds().map_or(reach, |solid| reach.union(solid.into())).grown(terrain_reach)
}

//! The trains' share of a tick: asking their carriages to step, and then following with the carts.

use std::{cmp::Reverse, collections::BTreeSet};

use keel_contact::Halt;
use keel_model::Uuid;
use keel_rails::{Pace, RailError};
use keel_residency::Pause;
use keel_voxel::Key;

use super::{
    fitting::{Fit, fit_train},
    roster::{Memory, agree, frame_now},
    seat::Seat,
    stepping::{Move, Wagon, plan_move},
};
use crate::{
    CarrierId, Content, End, Host, Motion, Server, TickReport,
    railway::{Railway, Steering},
    solver::Stop,
};

/// A train that is this near an obstacle, in blocks, has reached it.
const NEAR: f64 = 1e-3;
/// The share of the way to an obstacle on a curve that a train then goes, before it tries a whole
/// step again. A shorter step does not quite follow the longer.
const CAUTION: f64 = 0.99;

/// One train's move in this tick.
pub(crate) struct Haul {
    pub(super) dimension: Key,
    /// In UUID order. The first keeps the train's [`Memory`].
    pub(super) wagons: Vec<Wagon>,
    pub(super) planned: Move,
    pub(super) ticks_waited: u32,
    /// No step within the limits takes it any further.
    is_stuck: bool,
    /// What its carriages' steps came to, once they have been taken.
    pub(super) outcome: Option<Outcome>,
}

pub(super) struct Outcome {
    /// The share of its move that the train takes.
    pub fraction: f64,
    /// The stop of the carriage that decided it.
    pub cause: Stop,
}

impl Server {
    /// Gives a step to each carriage whose train is to move.
    pub(crate) fn plan_hauls(
        &mut self,
        host: &mut dyn Host,
        content: &dyn Content,
        report: &mut TickReport,
    ) -> Vec<Haul> {
        let mut due = Vec::new();
        for (dimension, Railway { rails, roster, .. }) in &self.railways.0 {
            let stirring = roster.carriages.iter().filter(|(_, it)| !rails.is_idle(it.bogies[0]));
            let stirring = stirring.filter(|_| host.world(dimension).is_some());
            due.extend(stirring.map(|(&carrier, it)| (dimension.clone(), carrier, it.bogies[0])));
        }
        let (mut hauls, mut seen) = (Vec::new(), BTreeSet::new());
        for (dimension, carrier, bogie) in due {
            if !seen.contains(&carrier) {
                let haul = self.plan_haul(host, content, dimension, bogie, &mut seen, report);
                hauls.extend(haul.ok().flatten());
            }
        }
        self.take_turns(host, &mut hauls);
        for Haul { wagons, planned, .. } in &hauls {
            for (wagon, &step) in wagons.iter().zip(&planned.steps) {
                let Some(vessel) = self.fleet.loaded_mut(wagon.id.uuid) else { continue };
                vessel.step = Some(step);
                vessel.enlist(&mut self.busy);
            }
        }
        hauls
    }

    fn plan_haul(
        &mut self,
        host: &mut dyn Host,
        content: &dyn Content,
        dimension: Key,
        bogie: Uuid,
        seen: &mut BTreeSet<Uuid>,
        report: &mut TickReport,
    ) -> Result<Option<Haul>, RailError> {
        let Some(railway) = self.railways.0.get_mut(&dimension) else { return Ok(None) };
        let train = railway.rails.train(bogie);
        let borne = train.iter().filter_map(|&cart| railway.rails.record(cart)?.carrier());
        let carriers = BTreeSet::from_iter(borne);
        seen.extend(&carriers);
        railway.rails.set_pace(bogie, Pace::Stepped)?;
        if railway.rails.is_idle(bogie) {
            return Ok(None);
        }

        let (mut wagons, mut ends) = (Vec::new(), Vec::new());
        for &carrier in &carriers {
            self.residency.wake(carrier);
            let Some(entry) = railway.roster.carriages.get(&carrier) else { continue };
            let vessel = self.fleet.loaded(carrier);
            let seated = vessel.filter(|it| *it.dimension() == dimension).and_then(|vessel| {
                let (seat, pose) = (Seat::of(&vessel.carrier)?, *vessel.carrier.pose());
                let belongs = seat.on(&frame_now(&railway.rails, &entry.bogies)?)?;
                agree(&pose, &belongs).then_some((vessel, seat, pose))
            });
            if let Some((vessel, seat, pose)) = seated {
                ends.extend(Fit::of(vessel, &seat, &entry.bogies, &railway.rails, content));
                wagons.push(Wagon { id: vessel.id(), pose, seat, bogies: entry.bogies.clone() });
            } else if vessel.is_some() || !self.fleet.contains(carrier) {
                tracing::warn!(%carrier, "freed, as it is not where its bogies are");
                railway.free_carriage(carrier);
                return Ok(None);
            }
        }
        if wagons.len() < carriers.len() {
            railway.rails.set_pace(bogie, Pace::Paused)?;
            self.report_absence(carriers.into_iter().filter_map(|it| self.id(it)), report);
            return Ok(None);
        }
        // A body that has been built out over another train is left to the contact kernel.
        _ = fit_train(&mut railway.rails, &train, &ends);

        let (cart, hook) = (wagons[0].bogies[0], &mut Steering { host, dimension: &dimension });
        let Memory { room, ticks_waited } = *railway.memory(wagons[0].id);
        let reversing = railway.rails.cart(cart).map(|state| state.reversing);
        let room = room.filter(|it| Some(it.1) == reversing).map_or(f64::INFINITY, |it| it.0);
        let wish = railway.rails.stride(cart, Self::TICK, hook)?.distance.min(room);
        let planned = plan_move(&mut railway.rails, &wagons, wish, &self.config.limits, hook)?;
        let is_stuck = wish > 0.0 && planned.distance == 0.0;
        Ok(Some(Haul { dimension, wagons, planned, ticks_waited, is_stuck, outcome: None }))
    }

    /// Reports a train that waits for carriages which are not in memory.
    fn report_absence(&self, carriers: impl Iterator<Item = CarrierId>, report: &mut TickReport) {
        for carrier in carriers.filter(|id| self.fleet.loaded(id.uuid).is_none()) {
            report.paused.push((carrier, Pause::NotResident));
            let end = End::Paused(Pause::NotResident);
            report.motions.push(Motion { carrier, fraction: 0.0, end });
        }
    }

    /// Each move was planned as if all other trains stood still. So of two that would use the same
    /// rail, only the one that has waited longer moves in this tick.
    fn take_turns(&mut self, host: &mut dyn Host, hauls: &mut Vec<Haul>) {
        if hauls.len() < 2 {
            return;
        }
        hauls.sort_by_key(|haul| Reverse(haul.ticks_waited));
        let mut taken = foldhash::HashSet::default();
        hauls.retain(|Haul { dimension, wagons, planned, .. }| {
            let mut railways = self.railways.0.iter_mut().enumerate();
            let Some((index, (_, railway))) = railways.find(|(_, it)| it.0 == dimension) else {
                return false;
            };
            let hook = &mut Steering { host, dimension };
            let rails = railway.rails.footprint(wagons[0].bogies[0], planned.distance, hook);
            let rails = rails.unwrap_or_default().into_iter().map(|pos| (index, pos));
            if rails.clone().any(|rail| taken.contains(&rail)) {
                let waited = &mut railway.memory(wagons[0].id).ticks_waited;
                *waited = waited.saturating_add(1);
                return false;
            }
            taken.extend(rails);
            true
        });
    }

    /// Takes each train's carts as far as its carriages have gone.
    pub(crate) fn finish_hauls(&mut self, host: &mut dyn Host, hauls: Vec<Haul>) {
        for haul in hauls {
            if let Some(railway) = self.railways.0.get_mut(&haul.dimension)
                && let Err(cause) = railway.follow_haul(host, &haul)
            {
                tracing::warn!("a train did not follow its carriages: {cause}");
            }
        }
    }
}

impl Railway {
    fn memory(&mut self, carrier: CarrierId) -> &mut Memory {
        &mut self.roster.carriages.get_mut(&carrier.uuid).expect("it has a wagon").memory
    }

    fn follow_haul(&mut self, host: &mut dyn Host, haul: &Haul) -> Result<(), RailError> {
        let Haul { dimension, wagons, planned, .. } = haul;
        let (id, cart) = (wagons[0].id, wagons[0].bogies[0]);
        let Outcome { fraction, cause } = match &haul.outcome {
            Some(outcome) => outcome,
            None if planned.steps.is_empty() => &Outcome { fraction: 1.0, cause: Stop::CLEAR },
            None => return self.rails.set_pace(cart, Pace::Paused),
        };
        let waits =
            matches!(cause.end, End::Paused(_) | End::Deferred | End::Halted(Halt::Unavailable(_)));
        if waits && *fraction == 0.0 {
            let waited = haul.ticks_waited.saturating_add(1);
            self.memory(id).ticks_waited = if cause.end == End::Deferred { waited } else { 0 };
            return self.rails.set_pace(cart, Pace::Paused);
        }

        let hook = &mut Steering { host, dimension };
        self.rails.commit(cart, Server::TICK, planned.distance * fraction, hook)?;
        let is_stopped = !waits && *fraction < 1.0;
        let room = (cause.fraction - fraction) * planned.distance * CAUTION;
        *self.memory(id) = Memory::default();
        if is_stopped && room > NEAR {
            self.memory(id).room = self.rails.cart(cart).map(|state| (room, state.reversing));
        } else if is_stopped || haul.is_stuck {
            self.rails.set_speed(cart, 0.0)?;
        }
        for Wagon { id, bogies, .. } in wagons.iter().filter(|_| *fraction > 0.0) {
            let frame = frame_now(&self.rails, bogies);
            self.roster.carriages.entry(id.uuid).and_modify(|entry| entry.frame = frame);
            self.roster.moved.insert(id.uuid);
        }
        Ok(())
    }
}

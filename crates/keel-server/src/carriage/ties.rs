//! Has all the carriages of a train take the same share of their steps.

use keel_contact::Obstacle;
use keel_residency::Pause;
use keel_voxel::Key;

use super::hauling::{Haul, Outcome};
use crate::{
    CarrierId, End,
    solver::{Solver, Stop},
    survey::Entrant,
};

/// A train whose move has been shortened so often is held still.
const PATIENCE: usize = 6;

/// The trains among the movers of one dimension.
pub(crate) struct Ties<'a>(Vec<Tie<'a>>);

struct Tie<'a> {
    haul: &'a mut Haul,
    /// Its carriages that are not paused, each with its index among the movers.
    movers: Vec<(usize, CarrierId)>,
    /// The carriage that holds it back.
    culprit: Option<CarrierId>,
    outcome: Outcome,
    rounds: usize,
}

impl<'a> Ties<'a> {
    /// `movers` are in UUID order.
    pub fn new(hauls: &'a mut [Haul], dimension: &Key, movers: &[Entrant]) -> Self {
        let index = |id: CarrierId| movers.binary_search_by_key(&id.uuid, |it| it.id.uuid).ok();
        let tie = |haul: &'a mut Haul| {
            let ids = haul.wagons.iter().map(|wagon| wagon.id);
            let movers = ids.clone().filter_map(|id| Some((index(id)?, id))).collect();
            let culprit = ids.into_iter().find(|&id| index(id).is_none());
            let paused = Stop { fraction: 0.0, end: End::Paused(Pause::NotResident) };
            let cause = culprit.map_or(Stop::CLEAR, |_| paused);
            let outcome = Outcome { fraction: cause.fraction, cause };
            Tie { haul, movers, culprit, outcome, rounds: 0 }
        };
        let here =
            |haul: &&mut Haul| haul.dimension == *dimension && !haul.planned.steps.is_empty();
        Self(hauls.iter_mut().filter(here).map(tie).collect())
    }

    /// The movers of the train that has waited longest. They are swept whatever the quota, as a
    /// train that never has all its carriages swept in one tick would never move.
    pub fn owed(&self) -> impl Iterator<Item = usize> {
        let waiting = self.0.iter().filter(|tie| tie.haul.ticks_waited > 0);
        let longest = waiting.max_by_key(|tie| tie.haul.ticks_waited);
        longest.into_iter().flat_map(|tie| &tie.movers).map(|&(mover, _)| mover)
    }

    /// Holds each train to its slowest carriage, and tells whether the stops need no change.
    pub fn hold(&mut self, stops: &[Stop], solver: &mut Solver) -> bool {
        let mut is_settled = true;
        for tie in &mut self.0 {
            tie.follow_slowest(stops);
            let (Some(culprit), fraction) = (tie.culprit, tie.outcome.fraction) else { continue };
            for &(mover, _) in &tie.movers {
                solver.cap(mover, Stop { fraction, end: End::Coupled(culprit) });
                is_settled &= stops[mover].fraction == fraction;
            }
        }
        is_settled
    }

    /// Tells each haul how far it got, and each of its movers why.
    pub fn conclude(self, mut tell: impl FnMut(usize, End)) {
        for Tie { haul, movers, culprit, outcome, .. } in self.0 {
            for (culprit, (mover, id)) in movers.into_iter().filter_map(|it| Some((culprit?, it))) {
                tell(
                    mover,
                    if id == culprit { outcome.cause.end.clone() } else { End::Coupled(culprit) },
                );
            }
            haul.outcome = Some(outcome);
        }
    }
}

impl Tie<'_> {
    fn follow_slowest(&mut self, stops: &[Stop]) {
        // One that runs into the carriage ahead just as that stops is not the cause.
        let is_own = |stop: &Stop| match stop.end {
            End::Blocked(hit) => {
                self.movers.iter().any(|it| hit.obstacle == Obstacle::Body(it.1.uuid))
            }
            _ => false,
        };
        let stops = self.movers.iter().map(|&(mover, id)| (&stops[mover], id));
        let slowest = stops.min_by_key(|(stop, _)| (stop.fraction.to_bits(), is_own(stop)));
        if let Some((stop, id)) = slowest.filter(|it| it.0.fraction < self.outcome.fraction) {
            let takes_part = self.haul.planned.is_straight && self.rounds < PATIENCE;
            let fraction = if takes_part { stop.fraction } else { 0.0 };
            (self.culprit, self.outcome) = (Some(id), Outcome { fraction, cause: stop.clone() });
            self.rounds += 1;
        }
    }
}

//! The event loop.

use std::time::Duration;

use crate::{
    Event, EventKind, RailHook, Rails,
    agenda::{Due, LOOK_AHEAD},
    rails::{claim, release},
    routes::Refusal,
    track::Segment,
    train::{Car, Goal, Piece, Train, TrainId},
    units::{BLOCK, Length, NEVER, Nanos, nanos_of},
};

impl Train {
    /// Takes it so far along its plan.
    pub fn proceed(
        &mut self,
        elapsed: Nanos,
        distance: Length,
        speed: f64,
        left: impl FnMut(Piece),
    ) {
        self.shift(distance);
        self.burn(elapsed);
        self.speed = speed;
        self.trim_tail(left);
        if self.tail().abs() > BLOCK << 20 {
            self.renumber(-self.tail());
        }
    }

    pub fn catch_up(&mut self, now: Nanos, left: impl FnMut(Piece)) {
        let elapsed = self.elapsed(now);
        self.proceed(elapsed, self.distance_after(elapsed), self.speed_after(elapsed), left);
        self.since = now;
    }
}

impl Rails {
    /// Lets time pass. The result is the same however the time is divided between calls, and the
    /// cost follows the number of events in it.
    pub fn advance(&mut self, elapsed: Duration, hook: &mut dyn RailHook) {
        let until = self.now.saturating_add(nanos_of(elapsed)).min(NEVER - 1);
        while let Some((time, due)) = self.agenda.pop(&self.trains, until) {
            self.now = self.now.max(time);
            match due {
                Due::Contact { striker, target } => self.collide(striker, target),
                Due::Arrival(id) => {
                    self.fetch_ahead();
                    self.arrive(id, hook);
                }
            }
        }
        self.now = until;
    }

    /// Among many trains, an event would spend most of its time waiting for memory. Each step
    /// here reads only what the one before it asked for, a few events earlier.
    fn fetch_ahead(&self) {
        let (trains, segments) = (&self.trains, &self.track.segments);
        let upcoming = |events| trains.get(self.agenda.upcoming(events)?);
        if let Some(id) = self.agenda.upcoming(LOOK_AHEAD - 1) {
            trains.prefetch(id, size_of::<Train>());
        }
        for piece in upcoming(LOOK_AHEAD / 2).iter().flat_map(|train| &train.pieces) {
            segments.prefetch(piece.segment, size_of::<Segment>());
        }
        if let Some(train) = upcoming(LOOK_AHEAD / 4)
            && train.plan.goal == Goal::Segment
        {
            let next = segments[train.head().segment].last_known(train.head().exit());
            segments.prefetch(next, size_of::<Segment>());
        }
    }

    fn arrive(&mut self, id: TrainId, hook: &mut dyn RailHook) {
        match self.finish_plan(id) {
            Goal::Change => {}
            Goal::Segment => {
                if let Err(refusal) = self.enter_next(id, hook) {
                    self.rebound(id, refusal);
                }
            }
            Goal::Buffer => self.trains[id].turn_round(),
            Goal::Edge => return self.derail_lead(id),
        }
        self.replan(id);
    }

    pub(crate) fn finish_plan(&mut self, id: TrainId) -> Goal {
        let train = &mut self.trains[id];
        let plan = train.plan;
        train.proceed(plan.duration, plan.distance, plan.final_speed, |piece| {
            release(&mut self.track, id, &piece);
        });
        (train.since, train.leaning) = (self.now, false);
        plan.goal
    }

    /// Takes the nose into the segment that it has reached.
    pub(crate) fn enter_next(
        &mut self,
        id: TrainId,
        hook: &mut dyn RailHook,
    ) -> Result<(), Refusal> {
        let train = &self.trains[id];
        let piece = self.choose_way(*train.head(), train.lead().cart, hook)?;
        claim(&mut self.track, id, &piece);
        self.trains[id].push(piece);
        Ok(())
    }

    /// Brings a train's state to the present. It must then be replanned or removed.
    pub(crate) fn catch_up(&mut self, id: TrainId) {
        self.trains[id].catch_up(self.now, |piece| release(&mut self.track, id, &piece));
    }

    /// Makes a train's plan, and reports the rails that its cars have entered and left.
    pub(crate) fn settle(&mut self, id: TrainId) {
        let train = &mut self.trains[id];
        train.make_plan(&self.track);
        train.trim_tail(|piece| release(&mut self.track, id, &piece));
        if !train.plan.rolling {
            // A train that merely touches a junction does not hold it.
            train.trim_nose(|piece| release(&mut self.track, id, &piece));
        }
        for index in (0..train.cars.len()).rev() {
            let Car { at, watched, inside, .. } = train.cars[index];
            if train.plan.rolling && !watched && inside.is_none() {
                continue;
            }
            let piece = &train.pieces[train.piece_index(at)];
            let (zone, ..) = piece.zone(&self.track, at);
            let inside = zone.watched.then(|| zone.pos(&self.track.segments[piece.segment]));
            let car = &mut train.cars[index];
            if inside != car.inside {
                let left = car.inside.map(|pos| EventKind::Left { pos });
                let entered = inside.map(|pos| EventKind::Entered {
                    pos,
                    rail: zone.rail_kind(&self.track, pos),
                    powered: zone.powered,
                });
                let (time, kinds) =
                    (Duration::from_nanos(self.now), left.into_iter().chain(entered));
                self.events.extend(kinds.map(|kind| Event { time, cart: car.cart, kind }));
                car.inside = inside;
            }
        }
    }

    /// Follows every change to a train.
    pub(crate) fn replan(&mut self, id: TrainId) {
        self.settle(id);
        let train = &mut self.trains[id];
        train.planned = self.agenda.next_stamp();
        if !std::mem::replace(&mut train.changed, true) {
            self.changed_trains.insert(id);
        }
        let due = train.due();
        if due != NEVER {
            self.agenda.add_arrival(&self.trains, id, due);
        }
        self.foresee_contacts(id);
    }
}

impl Train {
    pub fn turn_round(&mut self) {
        self.speed = 0.0;
        self.reverse();
    }
}

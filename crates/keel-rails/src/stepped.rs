//! Trains that the caller moves one tick at a time, so that it can check each move first.

use std::time::Duration;

use keel_model::Uuid;
use keel_voxel::BlockPos;

use crate::{
    Place, RailError, RailHook, Rails,
    error::in_range,
    rails::{claim, release},
    relay::rails_under,
    routes::usual_way,
    track::End,
    train::{Goal, Train, TrainId},
    units::{BLOCK, Length, Nanos, blocks, length, nanos_of},
};

/// The longest step.
const MAX_STEP: Duration = Duration::from_secs(60);

/// What moves a train. The later are the stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// [`Rails::advance`].
    #[default]
    Free,
    /// [`Rails::commit`]. Such a train stops at an open end as at a wall, and couples only when
    /// told to. Between its steps, other trains meet it where it stands.
    Stepped,
    /// Nothing. It keeps its speed and fuel, and other trains bounce off it.
    Paused,
}

/// How far a stepped train goes in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stride {
    /// In blocks along the track, the way that the train is [heading](crate::CartState::heading).
    /// A step never turns back: it ends where the train stops.
    pub distance: f64,
    /// What ends it early.
    pub obstacle: Option<Obstacle>,
}

/// What a stepped train runs into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The end of the track, which stops it. It keeps its heading.
    End,
    /// A junction that another train is crossing, or a custom rail that sends it back. It stops.
    Junction,
    /// The train of this cart, with which it collides.
    Train(Uuid),
}

impl Rails {
    /// Says what moves a cart's train from now on.
    pub fn set_pace(&mut self, cart: Uuid, pace: Pace) -> Result<(), RailError> {
        if self.trains[self.train_of(cart)?].pace == pace {
            return Ok(());
        }
        self.edit_train(cart, |train, _, _| train.pace = pace)
    }

    /// How far a stepped train would go in `elapsed`, which is at most a minute. Changes nothing.
    pub fn stride(
        &mut self,
        cart: Uuid,
        elapsed: Duration,
        hook: &mut dyn RailHook,
    ) -> Result<Stride, RailError> {
        let id = self.stepped(cart, elapsed)?;
        let (before, events) = (self.trains[id].clone(), self.events.len());
        let stride = self.walk(id, nanos_of(elapsed), Length::MAX, hook);
        before.pieces.iter().for_each(|piece| claim(&mut self.track, id, piece));
        let after = std::mem::replace(&mut self.trains[id], before);
        after.pieces.iter().for_each(|piece| release(&mut self.track, id, piece));
        self.events.truncate(events);
        Ok(stride)
    }

    /// Where the carts of a train would be after it had gone `distance`, up to 1,000 blocks, the
    /// lead first. It follows the points as they lie, ignores other trains, and goes no further
    /// than the track. Changes nothing.
    pub fn preview(
        &mut self,
        cart: Uuid,
        distance: f64,
        hook: &mut dyn RailHook,
    ) -> Result<Vec<(Uuid, Place)>, RailError> {
        let mut train = self.scout(cart, distance, 0, hook)?;
        train.shift(length(distance).min(train.head().end() - train.lead().at));
        let places = train
            .cars
            .iter()
            .rev()
            .map(|car| (car.cart, train.place(&self.track, car.at, car.backwards)));
        Ok(places.collect())
    }

    /// The rails that a train would be on, or touch with its nose, while it went `distance` as in
    /// [`preview`](Self::preview). Stepped trains that have none in common can be committed in any
    /// order, and each still goes as its [`stride`](Self::stride) said.
    pub fn footprint(
        &mut self,
        cart: Uuid,
        distance: f64,
        hook: &mut dyn RailHook,
    ) -> Result<Vec<BlockPos>, RailError> {
        const TOUCH: Length = BLOCK >> 10;
        let mut train = self.scout(cart, distance, TOUCH, hook)?;
        let lead = train.cars.len() - 1;
        train.cars[lead].overhang += length(distance) + TOUCH;
        Ok(rails_under(&train, &self.track).0.iter().map(|passage| passage.pos).collect())
    }

    /// Whether [`commit`](Self::commit) has nothing to do for a cart's train, as that is dormant, or
    /// is stepped, at rest and without fuel.
    pub fn is_idle(&self, cart: Uuid) -> bool {
        self.train_of(cart)
            .map(|id| &self.trains[id])
            .is_ok_and(|train| train.dormant || (train.pace == Pace::Stepped && train.is_spent()))
    }

    /// A draft of a train whose path reaches `distance` and `more` beyond its nose, if it can.
    fn scout(
        &mut self,
        cart: Uuid,
        distance: f64,
        more: Length,
        hook: &mut dyn RailHook,
    ) -> Result<Train, RailError> {
        in_range("a distance", distance, 0.0, 1000.0)?;
        let mut train = self.draft(self.train_of(cart)?);
        let distance = length(distance) + more;
        while train.head().end() < train.nose() + distance && train.head().beyond() == End::Rail {
            let chosen = self.choose_way(*train.head(), train.lead().cart, hook).ok();
            let usual = || usual_way(&mut self.track, train.head()).map(|(_, piece)| piece);
            let Some(piece) = chosen.or_else(usual) else { break };
            train.push(piece);
        }
        Ok(train)
    }

    /// Moves a stepped train as its [`stride`](Self::stride) says, but at most `distance`, and
    /// returns what it did. Its events bear the present time.
    ///
    /// A train that is held short keeps the speed that it had there, as if its time ran slow. To
    /// take speed away, use [`set_speed`](Self::set_speed) or
    /// [`set_speed_limit`](Self::set_speed_limit).
    pub fn commit(
        &mut self,
        cart: Uuid,
        elapsed: Duration,
        distance: f64,
        hook: &mut dyn RailHook,
    ) -> Result<Stride, RailError> {
        in_range("a distance", distance, 0.0, f64::INFINITY)?;
        let id = self.stepped(cart, elapsed)?;
        if self.trains[id].is_spent() {
            return Ok(Stride { distance: 0.0, obstacle: None });
        }
        self.catch_up(id);
        let stride = self.walk(id, nanos_of(elapsed), length(distance), hook);
        match stride.obstacle {
            Some(Obstacle::Train(other)) => self.collide(id, self.train_of(other)?),
            _ => self.replan(id),
        }
        Ok(stride)
    }

    fn stepped(&self, cart: Uuid, elapsed: Duration) -> Result<TrainId, RailError> {
        in_range("a step's seconds", elapsed.as_secs_f64(), 0.0, MAX_STEP.as_secs_f64())?;
        let id = self.train_of(cart)?;
        if self.trains[id].pace == Pace::Free { Err(RailError::NotStepped(cart)) } else { Ok(id) }
    }

    /// Runs one train through its plans while all else stands still.
    fn walk(
        &mut self,
        id: TrainId,
        mut time: Nanos,
        most: Length,
        hook: &mut dyn RailHook,
    ) -> Stride {
        let (mut gone, mut obstacle) = (0, None);
        while time > 0 && obstacle.is_none() && self.trains[id].plan.rolling {
            let (train, nearest) = (&self.trains[id], self.nearest_ahead(id));
            let plan = train.plan;
            let wanted =
                if time < plan.duration { train.distance_after(time) } else { plan.distance };
            let met = nearest.filter(|&(gap, _)| gap < wanted && gap <= most - gone);
            let allowed = met.map_or(most - gone, |(gap, _)| gap);
            if allowed < wanted || time < plan.duration {
                let distance = wanted.min(allowed);
                let speed = if allowed < wanted {
                    train.crossing(plan.acceleration, allowed).1
                } else {
                    train.speed_after(time)
                };
                self.trains[id]
                    .proceed(0, distance, speed, |piece| release(&mut self.track, id, &piece));
                (gone, obstacle) = (gone + distance, met.map(|(_, cart)| Obstacle::Train(cart)));
                break;
            }
            (gone, time) = (gone + plan.distance, time - plan.duration);
            let marker = self.trains[id].cars[0].backwards;
            match self.finish_plan(id) {
                Goal::Change => {}
                Goal::Segment if self.enter_next(id, hook).is_ok() => {}
                Goal::Segment => {
                    (self.trains[id].speed, obstacle) = (0.0, Some(Obstacle::Junction))
                }
                // Turned round, a driven train would shuttle for ever.
                Goal::Buffer | Goal::Edge => {
                    (self.trains[id].speed, obstacle) = (0.0, Some(Obstacle::End))
                }
            }
            let last = self.trains[id].cars[0].cart;
            self.settle(id);
            let tail = &self.trains[id].cars[0];
            if (tail.cart, tail.backwards) != (last, marker) {
                break;
            }
        }
        if !self.trains[id].is_held() {
            self.trains[id].burn(time);
        }
        Stride { distance: blocks(gone), obstacle }
    }

    /// The gap to the nearest train ahead in the nose's segment, and one of its carts.
    fn nearest_ahead(&self, id: TrainId) -> Option<(Length, Uuid)> {
        let train = &self.trains[id];
        let others = self.track.segments[train.head().segment].trains().map(|id| &self.trains[id]);
        others
            .filter_map(|other| Some((train.ahead(other, self.now)?.gap.max(0), other.lead().cart)))
            .min()
    }
}

impl Train {
    fn is_spent(&self) -> bool {
        !self.plan.rolling && self.cars.iter().all(|car| car.fuel == 0)
    }
}

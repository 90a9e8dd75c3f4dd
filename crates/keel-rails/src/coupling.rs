//! Joining trains and parting them.

use keel_model::Uuid;
use keel_voxel::Key;

use crate::{
    EventKind, Pace, RailError, Rails,
    error::in_range,
    routes::usual_way,
    train::{Car, Piece, Train, TrainId},
    units::{BLOCK, Length, blocks, length},
};

/// The most cars in a train.
pub const MAX_CARS: usize = 256;
/// The longest link, in blocks between centres.
pub const MAX_SPACING: f64 = 128.0;
/// The furthest that a cart's body may reach from its centre, in blocks.
pub const MAX_OVERHANG: f64 = 48.0;

/// How far apart two coupled carts keep their centres, along the track. Nothing can come between
/// them. If they are nearer or further, the link is drawn to length as the train moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    /// [`Rules::spacing`](crate::Rules::spacing), and more by what their overhangs exceed a cart's.
    Standard,
    /// As they stand, which suits the two bogies of a carriage.
    Present,
    /// From 1 to [`MAX_SPACING`].
    Blocks(f64),
}

/// An end of a cart, by the way that it [faces](crate::Place::facing).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CartEnd {
    /// The end that it faces.
    Front,
    /// The other.
    Back,
}

impl Rails {
    /// Couples the end cars of two trains that are at most a block further apart than `spacing`.
    /// The whole takes the speed and direction of the train of `cart`, the stricter pace and the
    /// lower speed limit.
    pub fn couple(&mut self, cart: Uuid, other: Uuid, spacing: Spacing) -> Result<(), RailError> {
        let ids = [self.train_of(cart)?, self.train_of(other)?];
        let [own, others] = ids.map(|id| self.draft(id));
        let cars = own.cars.len() + others.cars.len();
        if ids[0] == ids[1] {
            return Err(RailError::CannotCouple);
        }
        in_range("a train's cars", cars as f64, 1.0, MAX_CARS as f64)?;
        let index = own.index_of(cart);
        let wanted = match spacing {
            Spacing::Standard => {
                Some(self.standard_spacing(&own.cars[index], &others.cars[others.index_of(other)]))
            }
            Spacing::Present => None,
            Spacing::Blocks(blocks) => Some(checked_spacing(blocks)?),
        };
        let reach = wanted.map_or(length(MAX_SPACING), |wanted| wanted + BLOCK);
        // Points that are set against one train may still lead the other to it.
        let found = [(&own, cart, &others, other), (&others, other, &own, cart)]
            .into_iter()
            .flat_map(|search| [(search, false), (search, true)])
            .filter_map(|((rear, from, front, to), turned)| {
                let mut rear = rear.clone();
                if turned {
                    rear.reverse();
                }
                let link = rear.cars.len() - 1;
                let joined =
                    (rear.lead().cart == from).then(|| self.reach_for(rear, front, reach))??;
                let gap = joined.cars[link + 1].at - joined.cars[link].at;
                (joined.cars[link + 1].cart == to && gap <= reach && self.has_room(&joined, &ids))
                    .then_some((gap, link, joined))
            })
            .min_by_key(|&(gap, ..)| gap);
        let (gap, link, mut joined) = found.ok_or(RailError::CannotCouple)?;
        joined.cars[link].spacing = wanted.unwrap_or(gap);
        if joined.cars[joined.index_of(cart)].backwards != own.cars[index].backwards {
            joined.reverse();
        }
        self.replace_pair(ids, Train { speed: own.speed, ..joined }, cart, other);
        Ok(())
    }

    /// Puts a new cart on the track `spacing` blocks from a free end of cart `to`, facing the same
    /// way and coupled at that spacing.
    pub fn add_coupled(
        &mut self,
        cart: Uuid,
        cart_type: &Key,
        to: Uuid,
        end: CartEnd,
        spacing: f64,
    ) -> Result<(), RailError> {
        let (mass, spacing) = (self.admit(cart, cart_type)?, checked_spacing(spacing)?);
        let id = self.train_of(to)?;
        let mut train = self.draft(id);
        in_range("a train's cars", (train.cars.len() + 1) as f64, 1.0, MAX_CARS as f64)?;
        let turned = train.cars[train.index_of(to)].backwards == (end == CartEnd::Front);
        if turned {
            train.reverse();
        }
        let link = train.cars.len() - 1;
        let lead = &mut train.cars[link];
        if lead.cart != to {
            return Err(RailError::CannotCouple);
        }
        lead.spacing = spacing;
        let car = Car { backwards: lead.backwards, ..Car::new(cart, lead.at + spacing, mass) };
        train.cars.push(car);
        self.cover(&mut train);
        if train.lead().at > train.head().end() || !self.has_room(&train, &[id]) {
            return Err(RailError::NoRoom);
        }
        let place = train.place(&self.track, train.lead().at, train.lead().backwards);
        if turned {
            train.reverse();
        }
        self.create(cart, cart_type, place);
        self.remove_train(id);
        self.add_train(train);
        Ok(())
    }

    /// Parts two carts that are coupled to each other. Both halves keep their speed and pace.
    pub fn uncouple(&mut self, cart: Uuid, other: Uuid) -> Result<(), RailError> {
        let (id, link) = (self.train_of(cart)?, self.link(cart, other)?);
        let train = self.remove_train(id);
        self.report(cart, EventKind::Uncoupled(other));
        let (rear, front) = train.cars.split_at(link + 1);
        self.add_part(&train, rear);
        self.add_part(&train, front);
        Ok(())
    }

    /// Makes some neighbouring cars of a removed train a train of their own.
    pub(crate) fn add_part(&mut self, whole: &Train, cars: &[Car]) {
        if !cars.is_empty() {
            let mut part = Train { cars: cars.into(), leaning: false, ..whole.clone() };
            part.trim_tail(|_| {});
            part.trim_nose(|_| {});
            self.cover(&mut part);
            self.add_train(part);
        }
    }

    pub(crate) fn couples_on_contact(&self, striker: &Train, target: &Train) -> bool {
        let plain = |train: &Train| {
            train.is_free()
                && train.cars.iter().all(|car| self.carts[&car.cart].carrier().is_none())
        };
        striker.speed < self.rules().coupling_speed
            && striker.cars.len() + target.cars.len() <= self.rules().coupling_cars
            && plain(striker)
            && plain(target)
    }

    pub(crate) fn couple_on_contact(&mut self, id: TrainId, target: TrainId) {
        let (rear, front) = (self.draft(id), self.draft(target));
        let link = rear.cars.len() - 1;
        let mut joined = join(rear, &front).expect("the two have met");
        joined.cars[link].spacing =
            self.standard_spacing(&joined.cars[link], &joined.cars[link + 1]);
        let (cart, other) = (joined.cars[link].cart, joined.cars[link + 1].cart);
        self.replace_pair([id, target], joined, cart, other);
    }

    fn replace_pair(&mut self, ids: [TrainId; 2], mut joined: Train, cart: Uuid, other: Uuid) {
        for id in ids {
            let part = self.remove_train(id);
            joined.pace = Pace::max(joined.pace, part.pace);
            joined.speed_limit = joined.speed_limit.min(part.speed_limit);
        }
        self.report(cart, EventKind::Coupled(other));
        self.add_train(Train { leaning: false, ..joined });
    }

    fn standard_spacing(&self, one: &Car, other: &Car) -> Length {
        let extra = blocks(one.overhang + other.overhang - BLOCK);
        length((self.rules().spacing + extra).min(MAX_SPACING))
    }

    /// Follows the track from the nose of `rear` until it finds `front`, and joins them.
    fn reach_for(&mut self, mut rear: Train, front: &Train, reach: Length) -> Option<Train> {
        while rear.ahead(front, self.now).is_none() {
            if rear.head().end() > rear.lead().at + reach {
                return None;
            }
            let (_, mut next) = usual_way(&mut self.track, rear.head())?;
            if let Some(held) =
                front.pieces.iter().find(|held| held.junction && held.segment == next.segment)
            {
                if ![held.from, held.to].contains(&next.from) {
                    // This leads into its side.
                    return None;
                }
                let exit = if held.from == next.from { held.to } else { held.from };
                next = Piece::junction(&self.track, next.segment, next.from, exit);
            }
            rear.push(next);
        }
        join(rear, front)
    }
}

/// Adds to `rear` the cars of a train that lies ahead in its last piece. Both are up to date.
fn join(mut rear: Train, front: &Train) -> Option<Train> {
    let ahead = rear.ahead(front, rear.since)?;
    let (mut front, mut shared) = (front.clone(), ahead.piece);
    if !ahead.same_way {
        front.reverse();
        shared = front.pieces.len() - 1 - shared;
    }
    front.renumber(rear.head().start - front.pieces[shared].start);
    rear.pieces.extend(&front.pieces[shared + 1..]);
    rear.cars.extend(front.cars);
    Some(rear)
}

pub fn checked_spacing(blocks: f64) -> Result<Length, RailError> {
    in_range("a spacing", blocks, 1.0, MAX_SPACING).map(|()| length(blocks))
}

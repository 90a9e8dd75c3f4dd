//! Carts off the rails. They stay where they are until the host moves them.

use keel_model::{Uuid, Vec3};
use keel_voxel::{BlockPos, ChunkPos};

use crate::{
    EventKind, Place, RailError, Rails, RecordKey, Rules,
    carts::Home,
    error::{in_range, in_world},
    track::Passage,
    train::{Car, TrainId},
    units::{BLOCK, HALF, Length, Nanos, length},
};

/// How far above a rail a cart is caught by it.
const CATCH_HEIGHT: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct Loose {
    pub place: Place,
    pub velocity: Vec3,
    pub fuel: Nanos,
}

impl Loose {
    pub fn chunk(&self) -> ChunkPos {
        self.place.block().chunk()
    }

    /// A car that leaves the track where it is at `point`, going in `direction`.
    pub fn leaving(car: &Car, (position, direction): (Vec3, Vec3), speed: f64) -> Self {
        let facing = if car.backwards { -direction } else { direction };
        Self { place: Place { position, facing }, velocity: direction * speed, fuel: car.fuel }
    }

    /// The nearest point of a passage, seen from above, and how far away it is.
    fn nearest(&self, passage: &Passage) -> (Length, f64) {
        let (middle, level) = (passage.length() / 2, Vec3::new(1.0, 0.0, 1.0));
        let offset = |along| (self.place.position - passage.point(along).0).component_mul(&level);
        let [first, second] = [0, middle].map(|start| {
            let leg = passage.point(start).1.component_mul(&level);
            let along =
                start + length(offset(start).dot(&leg) / leg.norm_squared()).clamp(0, middle);
            (along, offset(along).norm())
        });
        if second.1 < first.1 { second } else { first }
    }
}

impl Rails {
    /// Records where the host's physics has taken a derailed cart: see [`Rules::fall`]. Where its
    /// terrain is not loaded, leave it alone, and it waits with its velocity.
    pub fn move_derailed(
        &mut self,
        cart: Uuid,
        position: Vec3,
        velocity: Vec3,
    ) -> Result<(), RailError> {
        in_world(position.into())?;
        in_range("a speed", velocity.norm(), 0.0, Rules::MOST)?;
        let old = self.loose(cart)?.clone();
        if (old.place.position, old.velocity) != (position, velocity) {
            self.derailed.remove(&(old.chunk(), cart));
            self.set_loose(cart, Loose { place: Place { position, ..old.place }, velocity, ..old });
        }
        Ok(())
    }

    /// Puts a derailed cart back on the rail of the block that it is in, if it is down on that
    /// rail, there is room, and it is not just leaving an open end. It keeps the part of its
    /// velocity that lies along the rail. Returns whether it did.
    pub fn rejoin(&mut self, cart: Uuid) -> Result<bool, RailError> {
        let loose = self.loose(cart)?.clone();
        let Some((passage, along)) = self.landing(&loose) else { return Ok(false) };
        let direction = passage.point(along).1;
        let speed = loose.velocity.dot(&direction);
        let (exit, room) = if speed < 0.0 {
            (passage.from, along)
        } else {
            (passage.to, passage.length() - along)
        };
        if speed != 0.0 && room < BLOCK / 64 && self.track.joined(passage.pos, exit).is_none() {
            return Ok(false);
        }
        // Its body must be clear of a wall at either end.
        let solid = self.track.cell(passage.pos).map(|cell| cell.solid).unwrap_or_default();
        let margin = |side| if solid[side as usize] { HALF.min(passage.length() / 2) } else { 0 };
        let along = along.clamp(margin(passage.from), passage.length() - margin(passage.to));
        let backwards = loose.place.facing.dot(&direction) < 0.0;
        let car = Car { backwards, fuel: loose.fuel, ..Car::new(cart, 0, 1.0) };
        let Ok(mut train) = self.lone_train(car, passage, along) else { return Ok(false) };
        train.set_velocity(speed, self.rules());
        self.derailed.remove(&(loose.chunk(), cart));
        self.changed.insert(RecordKey::Cart(cart));
        self.add_train(train);
        Ok(true)
    }

    /// Every derailed cart, by chunk and then by UUID.
    pub fn derailed_carts(&self) -> impl Iterator<Item = (ChunkPos, Uuid)> {
        self.derailed.iter().copied()
    }

    fn landing(&self, loose: &Loose) -> Option<(Passage, Length)> {
        let pos: BlockPos = loose.place.block();
        let ways = self.track.shape(pos)?.sides().map(|side| {
            let passage = self.track.through(pos, side);
            let (along, away) = loose.nearest(&passage);
            // Of two ways that are about as near, it takes the one along its motion.
            let aligned = passage.point(along).1.dot(&loose.velocity).abs();
            (passage, along, away - aligned)
        });
        let (passage, along, _) = ways.min_by(|one, other| one.2.total_cmp(&other.2))?;
        (loose.place.position.y <= passage.point(along).0.y + CATCH_HEIGHT)
            .then_some((passage, along))
    }

    fn loose(&self, cart: Uuid) -> Result<&Loose, RailError> {
        match &self.record(cart).ok_or(RailError::NoCart(cart))?.home {
            Home::Derailed(loose) => Ok(loose),
            Home::Train(_) => Err(RailError::OnRail(cart)),
        }
    }

    pub(crate) fn set_loose(&mut self, cart: Uuid, loose: Loose) {
        self.derailed.insert((loose.chunk(), cart));
        let record = self.edit_record(cart).expect("every car has a cart");
        record.home = Home::Derailed(Box::new(loose));
    }

    pub(crate) fn derail_lead(&mut self, id: TrainId) {
        let (cart, lead) = (self.trains[id].lead().cart, self.trains[id].cars.len() - 1);
        self.derail(id, lead);
        self.report(cart, EventKind::Derailed);
    }

    /// Takes one car off the track, and leaves those before and behind it as two trains.
    pub(crate) fn derail(&mut self, id: TrainId, index: usize) {
        let train = self.remove_train(id);
        let (rear, car, front) =
            (&train.cars[..index], &train.cars[index], &train.cars[index + 1..]);
        self.report_left(car);
        for neighbour in rear.last().into_iter().chain(front.first()) {
            self.report(car.cart, EventKind::Uncoupled(neighbour.cart));
        }
        self.set_loose(
            car.cart,
            Loose::leaving(car, train.point(&self.track, car.at), train.speed),
        );
        self.add_part(&train, rear);
        self.add_part(&train, front);
    }
}

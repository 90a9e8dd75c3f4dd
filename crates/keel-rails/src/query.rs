//! Where carts are. Asking changes nothing, so it cannot change where they go.

use std::{collections::BTreeSet, time::Duration};

use keel_model::{Mat3, Quat, Rotation, Uuid, Vec3, nalgebra};
use keel_voxel::{BlockPos, ChunkArea, ChunkPos};

use crate::{
    Control, Pace, Rails,
    carts::Home,
    error::in_world,
    train::{Train, TrainId},
    units::Length,
};

/// Where a cart is and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The middle of its underside. On level rail, that is on the floor of the rail's block.
    pub position: Vec3,
    /// The unit vector from its back to its front. It turns smoothly through corners and onto
    /// slopes, and stays as it is when the cart reverses.
    pub facing: Vec3,
}

impl Place {
    /// The rotation without roll that takes +X to [`facing`](Self::facing).
    pub fn rotation(&self) -> Rotation {
        let right = self.facing.cross(&Vec3::y()).normalize();
        let axes = Mat3::from_columns(&[self.facing, right.cross(&self.facing), right]);
        let turn = nalgebra::UnitQuaternion::from_rotation_matrix(
            &nalgebra::Rotation3::from_matrix_unchecked(axes),
        );
        Rotation::new(Quat { w: turn.w, x: turn.i, y: turn.j, z: turn.k })
            .unwrap_or(Rotation::IDENTITY)
    }

    /// The block that it is in.
    pub fn block(&self) -> BlockPos {
        // A cart that rests on a floor may be a rounding error below it.
        let [x, y, z] = (self.position + Vec3::y() * 1e-6).map(|along| along.floor() as i32).into();
        BlockPos::new(x, y, z)
    }
}

/// A cart at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CartState {
    /// Where it is.
    pub place: Place,
    /// In blocks/s. A paused train keeps the velocity with which it will resume.
    pub velocity: Vec3,
    /// Its train's speed along the track, which is negative if it goes back first. Off rail, the
    /// length of its velocity.
    pub speed: f64,
    /// Whether it goes, or if still would be driven, back first.
    pub reversing: bool,
    /// The rail under its centre, or `None` if it is derailed.
    pub rail: Option<BlockPos>,
    /// What its rider is doing.
    pub control: Control,
    /// How much longer it burns.
    pub fuel: Duration,
    /// What moves its train.
    pub pace: Pace,
    /// Whether it stands still because its type, or another in its train, is not registered.
    pub dormant: bool,
}

impl CartState {
    /// The unit vector of the way that it goes, or would be driven.
    pub fn heading(&self) -> Vec3 {
        if self.reversing { -self.place.facing } else { self.place.facing }
    }
}

impl Rails {
    /// A cart as it is now.
    pub fn cart(&self, cart: Uuid) -> Option<CartState> {
        let record = self.record(cart)?;
        Some(match &record.home {
            Home::Train(id) => self.car_state(&self.trains[*id], self.trains[*id].index_of(cart)),
            Home::Derailed(loose) => CartState {
                place: loose.place,
                velocity: loose.velocity,
                speed: loose.velocity.norm(),
                reversing: false,
                rail: None,
                control: Control::Coast,
                fuel: Duration::from_nanos(loose.fuel),
                pace: Pace::Free,
                dormant: self.catalog().cart_type(&record.cart_type).is_none(),
            },
        })
    }

    fn car_state(&self, train: &Train, index: usize) -> CartState {
        let (car, at, elapsed) =
            (&train.cars[index], self.car_at(train, index), train.elapsed(self.now));
        let ((passage, start), speed) =
            (train.passage(&self.track, at), train.speed_after(elapsed));
        CartState {
            place: train.place(&self.track, at, car.backwards),
            velocity: passage.point(at - start).1 * speed,
            speed: if car.backwards { -speed } else { speed },
            reversing: car.backwards,
            rail: Some(passage.pos),
            control: car.control,
            fuel: Duration::from_nanos(car.fuel.saturating_sub(elapsed)),
            pace: train.pace,
            dormant: train.dormant,
        }
    }

    fn car_at(&self, train: &Train, index: usize) -> Length {
        train.cars[index].at + train.share(index, train.distance_after(train.elapsed(self.now)))
    }

    /// How many carts there are.
    pub fn cart_count(&self) -> usize {
        self.carts.len()
    }

    /// Every cart, in UUID order.
    pub fn carts(&self) -> Vec<Uuid> {
        sorted(self.carts.keys().copied().collect())
    }

    /// The carts of a cart's train, from the one that leads to the last. A derailed cart is alone.
    pub fn train(&self, cart: Uuid) -> Vec<Uuid> {
        match self.train_of(cart) {
            Ok(id) => self.trains[id].cars.iter().rev().map(|car| car.cart).collect(),
            Err(_) => self.record(cart).map(|_| cart).into_iter().collect(),
        }
    }

    /// The distance along the track between the centres of two carts of one train.
    pub fn distance_between(&self, cart: Uuid, other: Uuid) -> Option<f64> {
        let id = self.train_of(cart).ok().filter(|&id| self.train_of(other) == Ok(id))?;
        let train = &self.trains[id];
        let [one, other] = [cart, other].map(|cart| self.car_at(train, train.index_of(cart)));
        Some(crate::units::blocks((one - other).abs()))
    }

    /// The carts whose centres are on the rail at `pos`, in UUID order.
    pub fn carts_on(&self, pos: BlockPos) -> Vec<Uuid> {
        let trains =
            self.track.segment_at(pos).into_iter().flat_map(|id| self.track.segments[id].trains());
        sorted(
            self.cars_where(trains.collect(), |train, at| {
                train.passage(&self.track, at).0.pos == pos
            }),
        )
    }

    /// The carts in a chunk, on or off the rails, in UUID order. Only those on track that leads
    /// through the chunk are looked at.
    pub fn carts_in(&self, chunk: ChunkPos) -> Vec<Uuid> {
        self.carts_among(&[chunk], |block, _| block.chunk() == chunk)
    }

    /// The carts within `radius` of a point, on or off the rails, in UUID order. The cost follows
    /// the area searched, not the number of carts elsewhere.
    pub fn carts_near(&self, point: Vec3, radius: f64) -> Vec<Uuid> {
        if radius.is_nan() || radius < 0.0 || in_world(point.into()).is_err() {
            return Vec::new();
        }
        let reach = Vec3::repeat(radius.min(1e8) + 1e-6);
        let area = ChunkArea::under((point - reach).into(), (point + reach).into());
        let chunks: Vec<_> = if area.count() <= self.track.chunks().len() + self.derailed.len() {
            area.chunks().collect()
        } else {
            let known = self.track.chunks().chain(self.derailed.iter().map(|&(chunk, _)| chunk));
            sorted(known.filter(|&chunk| area.contains(chunk)).collect())
        };
        self.carts_among(&chunks, |_, position| (position - point).norm() <= radius)
    }

    fn carts_among(
        &self,
        chunks: &[ChunkPos],
        wanted: impl Fn(BlockPos, Vec3) -> bool,
    ) -> Vec<Uuid> {
        let segments = chunks.iter().flat_map(|&chunk| self.track.segments_in(chunk));
        let trains = segments.flat_map(|&id| self.track.segments[id].trains()).collect();
        let mut found = self.cars_where(trains, |train, at| {
            let (passage, start) = train.passage(&self.track, at);
            wanted(passage.pos, passage.point(at - start).0)
        });
        let loose = chunks
            .iter()
            .flat_map(|&chunk| self.derailed.range((chunk, Uuid::nil())..=(chunk, Uuid::max())));
        let loose = loose.map(|&(_, cart)| cart);
        found.extend(loose.filter(|&cart| {
            self.cart(cart).is_some_and(|state| wanted(state.place.block(), state.place.position))
        }));
        sorted(found)
    }

    fn cars_where(
        &self,
        trains: BTreeSet<TrainId>,
        wanted: impl Fn(&Train, Length) -> bool,
    ) -> Vec<Uuid> {
        let trains = trains.into_iter().map(|id| &self.trains[id]);
        let cars = trains.flat_map(|train| (0..train.cars.len()).map(move |index| (train, index)));
        let cars = cars.filter(|&(train, index)| wanted(train, self.car_at(train, index)));
        cars.map(|(train, index)| train.cars[index].cart).collect()
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

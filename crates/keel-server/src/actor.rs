//! The host's entities, as far as carriers concern them. The host owns and saves them.

use keel_contact::{Carried, Support, Walker};
use keel_model::{Epoch, Pose, Step, Uuid, Vec3};
use keel_voxel::BlockPos;

use crate::{CarrierId, bounds::Bounds};

/// How far outside a carrier's cells an airborne rider stays in its frame. A jump peaks at half.
pub(crate) const SURROUNDINGS: f64 = 2.5;
/// How far outside a carrier's world bounds its riders may be. The surroundings turn with the
/// carrier, so their corners reach further.
pub(crate) const RIDERS_REACH: f64 = 2.0 * SURROUNDINGS;
/// The most blocks a tick that an actor gains from a deck. The default limits give less, and a
/// faster actor would outrun the terrain that a host keeps around it.
const MOST_FLING: f64 = 24.0;

/// Anything that carriers carry and push: a player, a mob or a dropped item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Actor {
    /// Names it to the host.
    pub id: Uuid,
    /// Its place, size and velocity. With a berth, the velocity is relative to the deck.
    pub walker: Walker,
    /// Which way it faces: 0 is +Z and 90 is −X. It turns with its deck.
    pub yaw_degrees: f32,
    /// That of the block that it stands on.
    pub friction: f32,
    /// The deck that it rides. Save it with the actor, and clear it when teleporting the actor.
    pub berth: Option<Berth>,
    /// It is carried and pushed, but is never in the way: right for a dropped item. Where it would
    /// be crushed, it stays where it last had room, and the carrier passes through it.
    pub gives_way: bool,
}

/// Where an actor is on a carrier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Berth {
    /// Which carrier.
    pub carrier: CarrierId,
    /// The actor's feet, in the carrier's coordinates.
    pub local: Vec3,
    /// What keeps it there.
    pub hold: Hold,
}

/// What keeps an actor in a carrier's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// It stands on the deck.
    Standing,
    /// It has jumped or fallen, and has not yet landed or left the carrier's surroundings.
    Airborne,
    /// It is a passenger of the cell at this position and epoch. It is fixed to its place, and
    /// collides with nothing.
    Seated(BlockPos, Epoch),
}

/// A carrier, where it is, and how it last moved.
#[derive(Clone, Copy)]
pub(crate) struct Deck {
    pub id: CarrierId,
    pub pose: Pose,
    pub step: Step,
}

impl Actor {
    /// An actor on no deck, facing +Z, that carriers stop for.
    pub fn new(id: Uuid, walker: Walker) -> Self {
        let friction = Walker::USUAL_FRICTION;
        Self { id, walker, yaw_degrees: 0.0, friction, berth: None, gives_way: false }
    }

    /// Gets up from its seat, if it has one, and stays with the deck.
    pub fn leave_seat(&mut self) {
        if let Some(berth @ Berth { hold: Hold::Seated(..), .. }) = &mut self.berth {
            berth.hold = Hold::Airborne;
        }
    }

    /// Its box. Unlike [`Walker::bounds`], this checks nothing.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let (feet, half) = (self.walker.feet, f64::from(self.walker.gait.width) / 2.0);
        let height = self.walker.gait.height.into();
        Bounds { min: feet - Vec3::new(half, 0.0, half), max: feet + Vec3::new(half, height, half) }
    }

    #[inline]
    pub(crate) fn deck(&self) -> Option<CarrierId> {
        self.berth.map(|berth| berth.carrier)
    }

    #[inline]
    pub(crate) fn is_seated(&self) -> bool {
        matches!(self.berth, Some(Berth { hold: Hold::Seated(..), .. }))
    }

    #[inline]
    pub(crate) fn ride(&mut self, carried: &Carried) {
        self.walker.ride(carried);
        if carried.turn_radians != 0.0 {
            self.yaw_degrees =
                (f64::from(self.yaw_degrees) + carried.yaw_degrees()).rem_euclid(360.0) as f32;
        }
    }

    /// Takes a berth on the deck below, if it stands on it or that is only now setting off. So
    /// assembly needs no handover, and leaves nobody behind.
    pub(crate) fn adopt(&mut self, deck: CarrierId, pose: &Pose, gap: f64, was_moving: bool) {
        if gap <= Support::STANDING_GAP {
            self.board(deck, pose, Hold::Standing);
        } else if !was_moving {
            self.board(deck, pose, Hold::Airborne);
        }
    }

    /// Takes the berth in which a move ends. Its velocity in the world stays as it is, except that
    /// a landing stops a rise or a fall.
    #[inline]
    pub(crate) fn change_deck(&mut self, old: Option<Deck>, new: Option<Deck>, hold: Hold) {
        if old.map(|deck| deck.id) != new.map(|deck| deck.id) {
            let speed = |Deck { pose, step, .. }| {
                let arm = self.walker.feet - pose.translation() - pose.pivot();
                (step.translation() + step.turn().cross(&arm)).cap_magnitude(MOST_FLING)
            };
            let mut gained = old.map_or_default(speed) - new.map_or_default(speed);
            if hold == Hold::Standing {
                gained.y = 0.0;
            }
            self.walker.velocity += gained;
        }
        self.berth = None;
        if let Some(Deck { id, pose, .. }) = new {
            self.board(id, &pose, hold);
        }
    }

    #[inline]
    pub(crate) fn board(&mut self, carrier: CarrierId, pose: &Pose, hold: Hold) {
        self.berth = Some(Berth { carrier, local: pose.local_from_world(self.walker.feet), hold });
    }
}

//! What a server keeps for a player whose client moves it, and what that client claims.

use keel_model::{Pose, Uuid, Vec3};
use keel_voxel::Key;

use crate::{Actor, Controls, Course, Misstep};

/// A player whose client moves it. Start one with [`Server::pilot`](crate::Server::pilot).
#[derive(Clone, Debug, PartialEq)]
pub struct Pilot {
    pub(crate) course: Course,
    pub(crate) dimension: Key,
    /// Ticks that have passed, and that it has taken no stride for.
    pub(crate) credit: u32,
    pub(crate) silent_ticks: u32,
    /// Ticks that it has let lapse since it last stood.
    hovered_ticks: u32,
}

/// One stride, as a client reports it. Only its controls and the ticks that it has seen have any
/// effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// What the player did.
    pub controls: Controls,
    /// The carriers near it, each with the tick of the pose that it saw. Those after the first
    /// [`MAX_SEEN`](Self::MAX_SEEN) are ignored. A carrier that is left out, or whose pose is not
    /// in the history, is taken to be where it is now.
    pub seen: Vec<(Uuid, u64)>,
    /// Where the client predicts that it ends.
    pub end: Footing,
}

/// Where a player is, in terms that latency does not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    /// The carrier that it rides.
    pub deck: Option<Uuid>,
    /// In the deck's coordinates, or else the world's.
    pub feet: Vec3,
    /// Whether it stands.
    pub on_ground: bool,
}

/// The poses that clients have been sent in about the last second.
pub trait PoseHistory {
    /// The tick in which clients get the poses that carriers have now.
    fn now(&self) -> u64;

    /// The pose, bit for bit, that a carrier was sent with in `tick`. There is none if that was
    /// replaced too long ago, or before a teleport.
    fn pose(&self, carrier: Uuid, tick: u64) -> Option<Pose>;
}

/// What came of a [`Claim`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ruling {
    /// The player among the carriers as they are now, to be copied to the host's entity.
    pub actor: Actor,
    /// Why the client must be sent the [course](Pilot::course), if it must.
    pub dispute: Option<Dispute>,
}

/// Why a [`Claim`] was not accepted.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Dispute {
    /// It has taken more strides than ticks have passed. This one did not count.
    #[error("the player moves too often")]
    TooFast,
    /// Its deck is paused, or its dimension is parked. The stride did not count.
    #[error("the player's surroundings are paused")]
    Held,
    /// A carrier has appeared around it, or its deck or seat is gone. The stride was taken from
    /// the present instead.
    #[error("the player's surroundings have changed")]
    Outdated,
    /// The stride has no result at the poses that were seen, and was tried from the present.
    #[error(transparent)]
    Misstep(#[from] Misstep),
    /// The stride ends on another deck than claimed, or differs in whether it stands.
    #[error("the player does not stand on what it claims to")]
    Support,
    /// The stride ends this many blocks from where it is claimed to.
    #[error("the player's move ends {0:.3} blocks from where it claims")]
    Elsewhere(f64),
}

impl Claim {
    /// The most carriers that one may name.
    pub const MAX_SEEN: usize = 16;
}

impl Footing {
    /// How far a claim may be from the truth, in blocks.
    pub const TOLERANCE: f64 = 1e-6;

    /// That of an actor.
    pub fn of(actor: &Actor) -> Self {
        Self {
            deck: actor.deck().map(|deck| deck.uuid),
            feet: actor.berth.map_or(actor.walker.feet, |berth| berth.local),
            on_ground: actor.walker.on_ground,
        }
    }

    pub(crate) fn dispute(&self, claimed: &Self) -> Option<Dispute> {
        match (self.feet - claimed.feet).norm() {
            _ if (self.deck, self.on_ground) != (claimed.deck, claimed.on_ground) => {
                Some(Dispute::Support)
            }
            ..=Self::TOLERANCE => None,
            distance => Some(Dispute::Elsewhere(distance)),
        }
    }
}

impl Pilot {
    /// The most strides that may come at once, and the longest that a client may stay silent or
    /// hang in the air.
    pub const PATIENCE_TICKS: u32 = 20;

    pub(crate) fn new(course: Course, dimension: Key) -> Self {
        let credit = Self::PATIENCE_TICKS;
        Self { course, dimension, credit, silent_ticks: 0, hovered_ticks: 0 }
    }

    /// The truth after its last stride. A client that takes this, and repeats its later strides,
    /// agrees with the server again.
    pub fn course(&self) -> &Course {
        &self.course
    }

    /// Where the player is.
    pub fn dimension(&self) -> &Key {
        &self.dimension
    }

    /// Lets one tick pass, and tells whether the client still leads. If not, the host moves the
    /// actor in this tick like any other, and then calls [`Server::overrule`](crate::Server::overrule).
    pub fn tick(&mut self) -> bool {
        let lapses = self.credit == Self::PATIENCE_TICKS;
        self.credit += u32::from(!lapses);
        self.silent_ticks = self.silent_ticks.saturating_add(1);
        let actor = &self.course.actor;
        self.hovered_ticks = match actor.walker.on_ground || actor.is_seated() {
            true => 0,
            false => self.hovered_ticks.saturating_add(lapses.into()),
        };
        let hovers = lapses && self.hovered_ticks > Self::PATIENCE_TICKS;
        !hovers && self.silent_ticks <= Self::PATIENCE_TICKS
    }
}

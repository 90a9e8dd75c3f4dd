//! A player's movement among carriers as its client saw them.
//!
//! The client and the server run the same strides at the same poses, and so get the same bits.

mod riding;

use keel_contact::{Body, Collider, Hull, Moved, Obstacle, Scene, WalkError, WalkInput, Walker};
use keel_inside::{Contact, Providers, Shapes, Tick};
use keel_model::{Pose, Step, Uuid, Vec3};
use keel_voxel::{BlockPos, ShapeKind, StateId, Terrain, Unavailable};

pub(crate) use self::riding::Span;
use crate::{
    Actor, Bounds, CarrierId, Content, Hold,
    actor::{Deck, RIDERS_REACH, SURROUNDINGS},
    inside_blocks::{View, frame},
};

/// All that is left of the velocity of one who is slowed: a tick of gravity.
const SINKING: f64 = -0.0784;

/// Where a player is, and where the carriers around it were seen. A client predicts with
/// [`stride`](Self::stride), and a server checks that with [`Server::replay`](crate::Server::replay).
#[derive(Clone, Debug, PartialEq)]
pub struct Course {
    /// The player, in a world whose carriers are where they were seen.
    pub actor: Actor,
    /// What its next move is multiplied by, along each axis.
    pub slowed: Option<Vec3>,
    /// How far it has fallen since it last stood.
    pub fall_distance: f64,
    /// In UUID order.
    pub sightings: Vec<Sighting>,
}

/// A carrier as it was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Which carrier.
    pub carrier: CarrierId,
    /// When it got this pose, on the host's clock. A course never goes back to an earlier one.
    pub tick: u64,
    /// Where it was.
    pub pose: Pose,
    /// How it seemed to move in a tick.
    pub step: Step,
    /// Strides since it was last seen to move.
    pub idle_strides: u8,
}

/// What a player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Forwards if positive, and backwards if negative.
    pub forward: i8,
    /// To the left if positive, and to the right if negative.
    pub strafe: i8,
    /// Jumps, or gets up from a seat.
    pub jump: bool,
    /// Whether it sprints.
    pub sprint: bool,
    /// Added to its yaw, so positive is to the right. A turn means the same however late the
    /// deck is seen, which a heading would not.
    pub turn_degrees: f32,
}

/// What a stride reads: a server's world, or a client's copy of it.
pub trait Stage {
    /// The player's dimension.
    fn terrain(&self) -> &dyn Terrain;

    /// The game's blocks.
    fn content(&self) -> &dyn Content;

    /// A carrier's boxes, if it is in the dimension.
    fn hull(&self, carrier: CarrierId, kind: ShapeKind) -> Option<&Hull>;

    /// A block of the terrain or a cell of a carrier, or `None` for air.
    fn state(&self, of: Obstacle, pos: BlockPos) -> Result<Option<StateId>, Unavailable>;
}

/// Why a stride has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misstep {
    /// Carriers would leave the player no room.
    #[error("the carriers leave no room there")]
    Crushed,
    /// Its deck has jumped, or is gone.
    #[error("the deck is no longer where it was")]
    DeckLost,
    /// A value is invalid, or the terrain is unavailable.
    #[error(transparent)]
    Walk(#[from] WalkError),
}

/// The way that one stride went, for the inside-block sweep.
pub struct Path<'a> {
    /// Where the carriers took the player from.
    pub ridden_from: Vec3,
    /// Where its own move began.
    pub start: Vec3,
    /// Where it ended.
    pub after: &'a Course,
    before: &'a Course,
    stage: &'a dyn Stage,
}

/// Tells what the blocks along a path multiply the next move by, if anything.
pub type Feel<'a> = &'a mut dyn FnMut(&Path) -> Option<Vec3>;

impl Sighting {
    /// A carrier that is not known to move.
    pub fn new(carrier: CarrierId, tick: u64, pose: Pose) -> Self {
        Self { carrier, tick, pose, step: Step::STILL, idle_strides: 0 }
    }
}

impl Course {
    /// How it last saw a carrier.
    pub fn sighting(&self, carrier: Uuid) -> Option<&Sighting> {
        self.sightings.iter().find(|it| it.carrier.uuid == carrier)
    }

    /// The course one tick later: the carriers go to where they are `seen`, and carry or push the
    /// player, which then walks. Carriers that are not in `seen` are forgotten.
    pub fn stride(
        &self,
        controls: Controls,
        seen: &[Sighting],
        stage: &dyn Stage,
        collider: &mut Collider,
        feel: Feel,
    ) -> Result<Self, Misstep> {
        let mut after = self.ridden(seen, stage, collider)?;
        let (ridden_from, start) = (self.actor.walker.feet, after.actor.walker.feet);
        after.turn(controls.turn_degrees)?;
        if controls.jump {
            after.actor.leave_seat();
        }
        if !after.actor.is_seated() {
            after.walk(controls, stage, collider)?;
        }
        after.slowed = feel(&Path { ridden_from, start, after: &after, before: self, stage });
        Ok(after)
    }

    /// Adds to the player's yaw.
    pub fn turn(&mut self, degrees: f32) -> Result<(), Misstep> {
        let yaw = self.actor.yaw_degrees + degrees;
        self.actor.yaw_degrees =
            yaw.is_finite().then(|| yaw.rem_euclid(360.0)).ok_or(WalkError::BadYaw)?;
        Ok(())
    }

    /// The carriers where they were seen.
    pub fn bodies<'a>(&self, stage: &'a dyn Stage, kind: ShapeKind) -> Vec<Body<'a>> {
        let body = |it: &Sighting| {
            Some(Body::new(it.carrier.uuid, stage.hull(it.carrier, kind)?, it.pose))
        };
        self.sightings.iter().filter_map(body).collect()
    }

    fn walk(&mut self, keys: Controls, stage: &dyn Stage, collider: &mut Collider) -> Walked {
        let bodies = self.bodies(stage, ShapeKind::Collision);
        let scene = Scene { bodies: &bodies, ..Scene::of_terrain(stage.terrain()) };
        let (Controls { forward, strafe, jump, sprint, .. }, actor) = (keys, &mut self.actor);
        let input = WalkInput { forward, strafe, jump, sprint, yaw_degrees: actor.yaw_degrees };
        let (gait, walker) = (actor.walker.gait, &mut actor.walker);
        if let Some(factors) = self.slowed {
            walker.velocity.component_mul_assign(&factors);
            walker.gait.speed *= factors.x as f32;
        }
        let moved = walker.tick(&input, actor.friction, collider, &scene)?;
        walker.gait = gait;
        self.change_deck(&moved, &bodies);
        if self.slowed.is_some() {
            self.actor.walker.velocity = Vec3::y() * SINKING;
        }
        if let Some(support) = moved.support {
            let state = stage.state(support.obstacle, support.friction_cell).ok().flatten();
            self.actor.friction =
                state.map_or(Walker::USUAL_FRICTION, |it| stage.content().friction(it));
        }
        let fallen = self.fall_distance + (-moved.displacement.y).max(0.0);
        self.fall_distance = if moved.on_ground || self.slowed.is_some() { 0.0 } else { fallen };
        Ok(())
    }

    fn change_deck(&mut self, moved: &Moved, bodies: &[Body]) {
        let feet = self.actor.walker.feet;
        let old = self.actor.deck().and_then(|deck| self.sighting(deck.uuid).copied());
        let is_around = |deck: &Sighting| {
            let body = bodies.iter().find(|body| body.id == deck.carrier.uuid);
            let local = Bounds::of_point(deck.pose.local_from_world(feet));
            let extent = body.and_then(|body| body.hull.bounds()).map(Bounds::from);
            extent.is_some_and(|it| it.grown(SURROUNDINGS + 0.5).meets(&local))
        };
        let (new, hold) = match moved.support.map(|support| support.obstacle) {
            Some(Obstacle::Body(uuid)) => (self.sighting(uuid).copied(), Hold::Standing),
            Some(Obstacle::Terrain) => (None, Hold::Standing),
            None => (old.filter(is_around), Hold::Airborne),
        };
        let deck = |Sighting { carrier, pose, step, .. }| Deck { id: carrier, pose, step };
        self.actor.change_deck(old.map(deck), new.map(deck), hold);
    }
}

type Walked = Result<(), WalkError>;

impl Path<'_> {
    /// The blocks and cells that the player was inside, as by
    /// [`Server::sweep_inside`](crate::Server::sweep_inside). It writes nothing.
    pub fn sweep_inside<'a>(
        &self,
        mut tick: Tick<'a>,
        shapes: &mut Shapes,
        providers: &mut dyn Providers,
    ) -> Result<&'a [Contact], Unavailable> {
        let (stage, content) = (self.stage, self.stage.content());
        let view = |of| View { states: move |pos| stage.state(of, pos), content };
        tick.world(&view(Obstacle::Terrain), shapes, providers)?;
        let around = self.after.actor.bounds().grown(RIDERS_REACH);
        for Sighting { carrier, pose, .. } in &self.after.sightings {
            let before = self.before.sighting(carrier.uuid).map_or(pose, |it| &it.pose);
            let hull = stage.hull(*carrier, ShapeKind::Selection);
            let extent = hull.and_then(Hull::bounds).map(Bounds::from);
            if extent.is_some_and(|extent| extent.placed(pose).meets(&around))
                && let Some(frame) = frame(carrier.uuid, before, pose)
            {
                tick.carrier(&frame, &view(Obstacle::Body(carrier.uuid)), shapes, providers)?;
            }
        }
        Ok(tick.contacts())
    }
}

//! Actors' own moves, and how those change the deck that each rides.

use keel_contact::{
    Collider, Moved, MovingBox, Obstacle, Scene, Stepping, WalkError, WalkInput, Walker,
};
use keel_model::Uuid;
use keel_residency::Residency;
use keel_voxel::{Key, ShapeKind};

use crate::{
    Actor, Bounds, Content, Hold, Host, Refusal, Server, World,
    actor::SURROUNDINGS,
    content::friction,
    fleet::{Fleet, Slot},
    host::world,
    lanes::Workshop,
    vessel::Vessel,
};

/// More than a jump, a sprint or a slope adds to a move.
const IMPULSE: f64 = 1.0;

/// One actor's move in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActorMove {
    /// The actor before the move, and after it.
    pub actor: Actor,
    /// What it does.
    pub intent: Intent,
    /// What came of that.
    pub outcome: Outcome,
}

/// What an actor does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    /// Walks by vanilla's rules, with gravity and friction. It takes the input's yaw.
    Walk(WalkInput),
    /// Moves by its velocity, and keeps what collisions leave of it. Gravity and drag are the
    /// host's.
    Coast,
}

/// What came of an actor's move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It has not been tried.
    Pending,
    /// It moved.
    Moved(Moved),
    /// It is in a seat.
    Seated,
    /// Its deck is paused or not loaded. It is unchanged, and must gain no fall distance.
    Held,
    /// It is unchanged, as its values are invalid or the terrain around it is unavailable.
    Failed(WalkError),
}

impl ActorMove {
    /// A move that has not been tried.
    pub fn new(actor: Actor, intent: Intent) -> Self {
        Self { actor, intent, outcome: Outcome::Pending }
    }

    #[inline]
    fn reach(&self) -> Bounds {
        let Walker { velocity, gait, .. } = self.actor.walker;
        let stride = velocity.amax() + f64::from(gait.step_height.max(2.0 * gait.speed));
        self.actor.bounds().grown(stride + IMPULSE)
    }
}

impl Server {
    /// Makes the own moves of a dimension's actors, among its terrain and carriers. Call it once
    /// per tick, after [`tick`](Self::tick), and copy the actors back to the host's entities.
    pub fn move_actors(
        &mut self,
        host: &mut dyn Host,
        dimension: &Key,
        moves: &mut [ActorMove],
    ) -> Result<(), Refusal> {
        let _span = tracing::debug_span!("actors", %dimension, count = moves.len()).entered();
        world(host, dimension)?;
        for ActorMove { actor, outcome, .. } in &mut *moves {
            *outcome = self.check_berth(host, dimension, actor);
        }
        let (world, content) = (world(host, dimension)?, &*host.content());
        // A move that comes near a dormant carrier waits for a second pass, after that is loaded.
        for _ in 0..2 {
            let ground = Ground {
                fleet: &self.fleet,
                residency: &self.residency,
                content,
                dimension,
                now: self.now,
            };
            let colliders = self.colliders.entry(dimension.clone()).or_default();
            Workshop::new(world, colliders, &self.config)
                .run(moves, |collider, world, _, moves| ground.move_all(collider, world, moves));
            let (mut near, mut is_done) = (Vec::new(), true);
            for one in moves.iter().filter(|one| one.outcome == Outcome::Pending) {
                self.load_near(content, dimension, &one.reach(), &mut near);
                is_done = false;
            }
            if is_done {
                break;
            }
        }
        Ok(())
    }

    /// Drops a berth that no longer exists, and tells whether the actor is free to move.
    #[inline]
    pub(crate) fn check_berth(
        &mut self,
        host: &mut dyn Host,
        dimension: &Key,
        actor: &mut Actor,
    ) -> Outcome {
        let Some(berth) = actor.berth else { return Outcome::Pending };
        let vessel = match self.fleet.find_mut(berth.carrier) {
            Ok(vessel) if vessel.dimension() == dimension => vessel,
            Err(Refusal::Paused(_)) => return Outcome::Held,
            _ => {
                actor.berth = None;
                return Outcome::Pending;
            }
        };
        if vessel.covered_at != Some(self.now) {
            if self.residency.hold(berth.carrier.uuid, &vessel.place(), host).is_err() {
                return Outcome::Held;
            }
            vessel.covered_at = Some(self.now);
        }
        match berth.hold {
            Hold::Seated(pos, epoch)
                if vessel.carrier.cell(pos).is_some_and(|it| it.epoch == epoch) =>
            {
                Outcome::Seated
            }
            _ => {
                actor.leave_seat();
                Outcome::Pending
            }
        }
    }
}

/// What the threads read.
struct Ground<'a> {
    fleet: &'a Fleet,
    residency: &'a Residency,
    content: &'a dyn Content,
    dimension: &'a Key,
    now: u64,
}

impl<'a> Ground<'a> {
    fn move_all(&self, collider: &mut Collider, world: &dyn World, moves: &mut [ActorMove]) {
        let (mut uuids, mut near, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
        // Riders of one deck come in runs, and share a search.
        let mut searched = None;
        for one in moves.iter_mut().filter(|one| one.outcome == Outcome::Pending) {
            let reach = one.reach();
            // Invalid values must not send the search for carriers across the world.
            if let Err(error) = keel_contact::Aabb::new(reach.min, reach.max) {
                one.outcome = Outcome::Failed(error.into());
                continue;
            }
            if searched != Some(reach.area()) {
                self.residency.near(self.dimension, reach.area(), &mut uuids);
                searched = self.look_up(&uuids, &mut near).map(|()| reach.area());
            }
            if searched.is_some() {
                bodies.clear();
                let touched = near.iter().filter(|(bounds, _)| bounds.meets(&reach));
                bodies.extend(
                    touched.map(|(_, vessel)| vessel.body(ShapeKind::Collision, self.content)),
                );
                let scene = Scene { bodies: &bodies, ..Scene::of_terrain(world) };
                one.outcome = self
                    .move_one(one, collider, &scene)
                    .map_or_else(Outcome::Failed, Outcome::Moved);
                if let Outcome::Moved(Moved { support: Some(it), .. }) = one.outcome
                    && it.obstacle == Obstacle::Terrain
                {
                    let block = world.block(it.friction_cell).ok().flatten();
                    one.actor.friction = friction(self.content, block.map(|block| block.state));
                }
            }
        }
    }

    /// `None` if one of the carriers is not in memory.
    fn look_up(&self, uuids: &[Uuid], near: &mut Vec<(Bounds, &'a Vessel)>) -> Option<()> {
        near.clear();
        for uuid in uuids {
            match self.fleet.0.get(uuid) {
                Some(Slot::Stored { .. }) => return None,
                Some(Slot::Loaded(vessel)) => near.push((vessel.bounds(), vessel)),
                _ => {}
            }
        }
        Some(())
    }

    #[inline]
    fn move_one(
        &self,
        one: &mut ActorMove,
        collider: &mut Collider,
        scene: &Scene,
    ) -> Result<Moved, WalkError> {
        let Actor { walker, friction, yaw_degrees, .. } = &mut one.actor;
        let moved = match one.intent {
            Intent::Walk(input) => {
                let moved = walker.tick(&input, *friction, collider, scene)?;
                *yaw_degrees = input.yaw_degrees;
                moved
            }
            Intent::Coast => {
                let stepping =
                    Stepping { height: walker.gait.step_height, on_ground: walker.on_ground };
                let wish = MovingBox::new(walker.bounds()?, walker.velocity)?;
                let moved = collider.move_box(&wish, stepping, scene)?;
                walker.feet += moved.displacement;
                (walker.velocity, walker.on_ground) = (moved.velocity, moved.on_ground);
                moved
            }
        };
        self.change_berth(&mut one.actor, &moved);
        Ok(moved)
    }

    #[inline]
    fn change_berth(&self, actor: &mut Actor, moved: &Moved) {
        let feet = actor.walker.feet;
        let old = actor.deck().and_then(|deck| self.fleet.loaded(deck.uuid));
        let is_around = |deck: &&Vessel| {
            let local = Bounds::of_point(deck.carrier.pose().local_from_world(feet));
            deck.extent.grown(SURROUNDINGS).meets(&local)
        };
        let (new, hold) = match moved.support.map(|support| support.obstacle) {
            Some(Obstacle::Body(uuid)) => (self.fleet.loaded(uuid), Hold::Standing),
            Some(Obstacle::Terrain) => (None, Hold::Standing),
            None => (old.filter(is_around), Hold::Airborne),
        };
        let [from, to] = [old, new].map(|vessel| vessel.map(|it| it.deck(self.now)));
        actor.change_deck(from, to, hold);
        if let Some((deck, support)) = new.zip(moved.support) {
            actor.friction = deck.friction(support.friction_cell, self.content);
        }
    }
}

//! Checks a client's moves and hits in the world as it saw it.

use keel_contact::{Collider, Hull, Obstacle, Ray, Scene};
use keel_model::{Pose, Vec3};
use keel_voxel::{BlockPos, Direction, Key, ShapeKind, StateId, Terrain, Unavailable};

use crate::{
    Action, Actor, Bounds, Caller, CarrierId, CellHit, CellId, Claim, Content, Course, Dispute,
    Feel, Footing, Host, Misstep, Outcome, Pilot, PoseHistory, Refusal, Ruling, Server, Sighting,
    Stage, World, actor::SURROUNDINGS, aim::SLACK, bounds::corner, fleet::Fleet, host::world,
    lanes::Workshop,
};

/// A carrier this near a player is in its course, whether or not the client names it.
const NEAR: f64 = 8.0;

/// The server's own blocks.
struct Present<'a> {
    fleet: &'a Fleet,
    world: &'a dyn World,
    content: &'a dyn Content,
}

impl Stage for Present<'_> {
    fn terrain(&self) -> &dyn Terrain {
        self.world
    }

    fn content(&self) -> &dyn Content {
        self.content
    }

    fn hull(&self, carrier: CarrierId, kind: ShapeKind) -> Option<&Hull> {
        Some(self.fleet.find(carrier).ok()?.body(kind, self.content).hull)
    }

    fn state(&self, of: Obstacle, pos: BlockPos) -> Result<Option<StateId>, Unavailable> {
        Ok(match of {
            Obstacle::Terrain => self.world.block(pos)?.map(|block| block.state),
            Obstacle::Body(uuid) => self.fleet.loaded(uuid).and_then(|it| it.carrier.state(pos)),
        })
    }
}

impl Server {
    /// Starts to let a client move an actor. Send it the pilot's course. From then on, leave the
    /// actor out of [`move_actors`](Self::move_actors) while [`Pilot::tick`] says so; carriers
    /// carry and push it as before. `now` is [`PoseHistory::now`].
    pub fn pilot(&mut self, host: &dyn Host, dimension: &Key, actor: &Actor, now: u64) -> Pilot {
        let mut near = self.carriers_near(host, dimension, actor.bounds().grown(NEAR));
        near.extend(actor.deck());
        near.sort_unstable();
        near.dedup();
        let sightings = near.into_iter().filter_map(|id| self.sight(id, now)).collect();
        let course = Course { actor: *actor, slowed: None, fall_distance: 0.0, sightings };
        Pilot::new(course, dimension.clone())
    }

    /// Has a pilot go on from where the host has its actor, as after a teleport. Send the client
    /// the new course.
    pub fn overrule(
        &mut self,
        host: &dyn Host,
        pilot: &mut Pilot,
        dimension: &Key,
        actor: &Actor,
        now: u64,
    ) {
        Pilot { course: pilot.course, dimension: pilot.dimension, .. } =
            self.pilot(host, dimension, actor, now);
    }

    /// Whether a carrier has appeared beside a pilot, or one that it has seen is gone. Ask after
    /// each tick, and [`overrule`](Self::overrule) it if so.
    pub fn is_outdated(&mut self, host: &dyn Host, pilot: &Pilot) -> bool {
        let Pilot { course, dimension, .. } = pilot;
        let beside = self.carriers_near(host, dimension, course.actor.bounds().grown(SURROUNDINGS));
        beside.iter().any(|id| course.sighting(id.uuid).is_none())
            || course.sightings.iter().any(|it| !self.is_in(it.carrier, dimension))
    }

    /// Takes a client's stride at the poses that it saw, and compares the result with its claim.
    /// `actor` is the host's own. Only the server's result ever counts, so no claim can take a
    /// player through a wall, faster than it walks, or onto nothing.
    pub fn replay(
        &mut self,
        host: &mut dyn Host,
        pilot: &mut Pilot,
        actor: &Actor,
        claim: &Claim,
        history: &dyn PoseHistory,
        feel: Feel,
    ) -> Ruling {
        pilot.silent_ticks = 0;
        let Some(credit) = pilot.credit.checked_sub(1) else {
            // Where a player looks is its own affair.
            _ = pilot.course.turn(claim.controls.turn_degrees);
            return Ruling { actor: *actor, dispute: Some(Dispute::TooFast) };
        };
        pilot.credit = credit;
        let cause = match self.follow(host, pilot, claim, history, feel) {
            Ok(actor) => {
                let dispute = Footing::of(&pilot.course.actor).dispute(&claim.end);
                return Ruling { actor, dispute };
            }
            Err(cause) => cause,
        };
        // The client has predicted this stride, so losing it would pull the player back.
        let (mut actor, dimension) = (*actor, pilot.dimension.clone());
        self.check_berth(host, &dimension, &mut actor);
        self.overrule(host, pilot, &dimension, &actor, history.now());
        let actor = self.follow(host, pilot, claim, history, feel).unwrap_or_else(|_| {
            _ = pilot.course.turn(claim.controls.turn_degrees);
            pilot.course.actor
        });
        Ruling { actor, dispute: Some(cause) }
    }

    fn follow(
        &mut self,
        host: &mut dyn Host,
        pilot: &mut Pilot,
        claim: &Claim,
        history: &dyn PoseHistory,
        feel: Feel,
    ) -> Result<Actor, Dispute> {
        let (Pilot { course, dimension, .. }, now) = (&*pilot, history.now());
        let mut berthed = course.actor;
        if self.check_berth(host, dimension, &mut berthed) == Outcome::Held {
            return Err(Dispute::Held);
        }
        let seen = self.as_seen(host, pilot, claim, history);
        let beside = course.actor.bounds().grown(SURROUNDINGS);
        // Nothing is known of the way by which such a one came.
        let is_new = |it: &Sighting| course.sighting(it.carrier.uuid).is_none();
        if berthed != course.actor || seen.iter().any(|it| is_new(it) && self.meets(it, &beside)) {
            return Err(Dispute::Outdated);
        }
        let present = Vec::from_iter(seen.iter().filter_map(|it| self.sight(it.carrier, now)));
        let strides = self.on_stage(host, dimension, |stage, collider| {
            let after = course.stride(claim.controls, &seen, stage, collider, feel)?;
            let actor = catch_up(&after, &present, stage, collider)?;
            Ok::<_, Misstep>((after, actor))
        });
        let actor;
        (pilot.course, actor) = strides.map_err(|_| Dispute::Held)??;
        Ok(actor)
    }

    /// The named carriers come first, and so win over their own present poses.
    fn as_seen(
        &mut self,
        host: &dyn Host,
        Pilot { course, dimension, .. }: &Pilot,
        claim: &Claim,
        history: &dyn PoseHistory,
    ) -> Vec<Sighting> {
        let around = course.actor.bounds().grown(NEAR);
        let mut near = self.carriers_near(host, dimension, around);
        let known = course.sightings.iter().filter(|it| self.meets(it, &around));
        near.extend(known.map(|it| it.carrier).filter(|&id| self.is_in(id, dimension)));
        let named = claim.seen.iter().take(Claim::MAX_SEEN).filter_map(|&(uuid, tick)| {
            let id = self.id(uuid).filter(|&id| self.is_in(id, dimension))?;
            Some(Sighting::new(id, tick, history.pose(uuid, tick)?))
        });
        let unnamed = near.into_iter().filter_map(|id| self.sight(id, history.now()));
        let mut seen = Vec::from_iter(named.chain(unnamed));
        seen.sort_by_key(|it| it.carrier.uuid);
        seen.dedup_by_key(|it| it.carrier.uuid);
        seen
    }

    /// [`validate`](Self::validate), from `eye_height` above a pilot's feet and with the carriers
    /// where it saw them.
    pub fn validate_seen(
        &mut self,
        host: &mut dyn Host,
        action: Action,
        hit: &CellHit,
        pilot: &Pilot,
        eye_height: f64,
        reach: f64,
    ) -> Result<CellId, Refusal> {
        let shapes = self.check_hit(host, Caller::Actor(pilot.course.actor.id), action, hit)?;
        let uuid = hit.cell.carrier.uuid;
        let pose = pilot.course.sighting(uuid).ok_or(Refusal::OutOfReach)?.pose;
        let (of, pos, point, face) =
            (Obstacle::Body(uuid), hit.cell.pos, hit.point_local, hit.face);
        let line = Line { of, pose, pos, point, face, shapes, eye_height, reach };
        self.check_line(host, pilot, &line).map(|()| hit.cell)
    }

    /// The same check for a `point` of the terrain's block at `pos`, on the side `face`. Who may
    /// touch that block is for the host to decide.
    pub fn validate_block_seen(
        &mut self,
        host: &dyn Host,
        (pos, point, face): (BlockPos, Vec3, Direction),
        pilot: &Pilot,
        eye_height: f64,
        reach: f64,
    ) -> Result<(), Refusal> {
        let (of, pose, shapes) = (Obstacle::Terrain, Pose::IDENTITY, ShapeKind::Selection);
        if !Bounds::of_blocks(pos, pos).grown(SLACK).meets(&Bounds::of_point(point)) {
            return Err(Refusal::OutOfReach);
        }
        let line = Line { of, pose, pos, point, face, shapes, eye_height, reach };
        self.check_line(host, pilot, &line)?;
        world(host, &pilot.dimension)?.block(pos)?.map(drop).ok_or(Refusal::StaleBlock(pos))
    }

    fn check_line(&mut self, host: &dyn Host, pilot: &Pilot, line: &Line) -> Result<(), Refusal> {
        let eye = pilot.course.actor.walker.feet + Vec3::y() * line.eye_height;
        let outwards = corner(line.face.offset().into());
        let is_facing = (line.pose.local_from_world(eye) - line.point).dot(&outwards) >= -SLACK;
        let sight = line.pose.world_from_local(line.point) - eye;
        if !(is_facing && sight.norm() <= line.reach) {
            return Err(Refusal::OutOfReach);
        } else if sight.norm() <= SLACK {
            return Ok(());
        }
        let ray = Ray::new(eye, sight, sight.norm() - SLACK)?;
        let first = self.on_stage(host, &pilot.dimension, |stage, collider| {
            let (bodies, shapes) = (&pilot.course.bodies(stage, line.shapes), line.shapes);
            collider.cast_ray(&ray, &Scene { terrain: Some(stage.terrain()), shapes, bodies })
        })??;
        match first.filter(|it| (it.obstacle, it.cell) != (line.of, line.pos)) {
            Some(other) => Err(Refusal::Obstructed(other.obstacle, other.cell)),
            None => Ok(()),
        }
    }

    fn on_stage<T>(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        work: impl FnOnce(&dyn Stage, &mut Collider) -> T,
    ) -> Result<T, Refusal> {
        let (world, content) = (world(host, dimension)?, &*host.content());
        let colliders = self.colliders.entry(dimension.clone()).or_default();
        let mut workshop = Workshop::new(world, colliders, &self.config);
        Ok(work(&Present { fleet: &self.fleet, world, content }, workshop.collider()))
    }

    fn carriers_near(&mut self, host: &dyn Host, key: &Key, around: Bounds) -> Vec<CarrierId> {
        let mut near = Vec::new();
        if host.world(key).is_some() {
            self.load_near(&*host.content(), key, &around, &mut near);
        }
        let vessels = near.into_iter().filter_map(|uuid| self.fleet.loaded(uuid));
        vessels.filter(|it| it.bounds().meets(&around)).map(|it| it.id()).collect()
    }

    fn sight(&self, id: CarrierId, now: u64) -> Option<Sighting> {
        let vessel = self.fleet.find(id).ok()?;
        let step = vessel.last_step(self.now);
        Some(Sighting { step, ..Sighting::new(id, now, *vessel.carrier.pose()) })
    }

    fn is_in(&self, id: CarrierId, dimension: &Key) -> bool {
        self.fleet.find(id).is_ok_and(|vessel| vessel.dimension() == dimension)
    }

    fn meets(&self, Sighting { carrier, pose, .. }: &Sighting, bounds: &Bounds) -> bool {
        self.fleet.find(*carrier).is_ok_and(|vessel| vessel.extent.placed(pose).meets(bounds))
    }
}

/// A line of sight to a `point` of the cell at `pos`, both in the coordinates of `pose`.
struct Line {
    of: Obstacle,
    pose: Pose,
    pos: BlockPos,
    point: Vec3,
    face: Direction,
    shapes: ShapeKind,
    eye_height: f64,
    reach: f64,
}

/// The player of a course, once the carriers have reached their `present` poses.
fn catch_up(
    course: &Course,
    present: &[Sighting],
    stage: &dyn Stage,
    collider: &mut Collider,
) -> Result<Actor, Misstep> {
    // The latest pose that was sent is rounded, and must give way to the true one of its tick.
    let present = Vec::from_iter(present.iter().map(|it| Sighting { tick: u64::MAX, ..*it }));
    let ridden = course.ridden(&present, stage, collider).or_else(|misstep| {
        // A ride cuts the corners of a deck's true path, which may have had room.
        let shifted = course.shifted(&present);
        let bodies = shifted.bodies(stage, ShapeKind::Collision);
        let scene = Scene { bodies: &bodies, ..Scene::of_terrain(stage.terrain()) };
        let bounds = shifted.actor.walker.bounds().map_err(|_| misstep)?;
        let has_room = collider.box_overlaps(&bounds, &scene) == Ok(&[]);
        (has_room && shifted.actor.berth.is_some()).then_some(shifted).ok_or(misstep)
    });
    Ok(ridden?.actor)
}

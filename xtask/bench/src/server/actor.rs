//! Players who walk about a still ship, at any yaw.

use std::hint::black_box;

use anyhow::Result;
use keel_contact::{Aabb, Body, Collider, Gait, Moved, MovingBox, Scene, Stepping, Walker};
use keel_model::{Limits, Step, Vec3};
use keel_oracle::{Block, Placement};

use super::{Dice, SUITE, Ship};
use crate::{
    heap, parry,
    rapier::{self, Character, Deck},
    report::{Row, Verdict},
    timing::race,
};

const MOVES: usize = 8;
/// Walks whose ends the oracle judges, starting with those on which the two sides differ most.
const JUDGED: usize = 192;
/// The two sides agree on a walk that they end this near each other.
const AGREEMENT: f64 = 0.05;
/// Blocks a tick, walking and sprinting.
const PACES: [f64; 2] = [0.216, 0.281];

struct Walk<'a> {
    bodies: [Body<'a>; 1],
    start: Vec3,
    wishes: [Vec3; MOVES],
    /// How many of Keel's moves met a wall or a step.
    obstructed: usize,
}

pub(super) fn run(
    case: &'static str,
    mut dice: Dice,
    heel_degrees: f64,
    rounds: u32,
) -> Result<Row> {
    let (ship, mut collider) = (dice.ship, Collider::with_simd(dice.ship.simd));
    let walks = dice.inputs(|dice| Walk::draw(dice, heel_degrees, &mut collider))?;
    let (deck, character) = (Deck::new(&ship.peer), Character::new(&Gait::PLAYER));
    // Each side goes on from where its own last move ended, as it would in a game.
    let mut keel = |walk: &Walk| {
        let mut player = Player { feet: walk.start, on_ground: true };
        for &wish in &walk.wishes {
            black_box(player.go(wish, &mut collider, &walk.bodies)?);
        }
        anyhow::Ok(player.feet)
    };
    let peer = |walk: &Walk| {
        let pose = parry::pose(&walk.bodies[0].pose);
        let go = |feet, &wish| character.walk(&deck, &pose, feet, parry::vector(wish));
        Vec3::from(walk.wishes.iter().fold(parry::vector(walk.start), go).to_array())
    };

    let ends = walks.iter().map(|walk| Ok((walk, [keel(walk)?, peer(walk)])));
    let mut ends = ends.collect::<Result<Vec<_>>>()?;
    let mut keel_pass = || walks.iter().for_each(|walk| _ = black_box(keel(walk)));
    let ((), usage) = heap::measure(&mut keel_pass);
    let peer_pass = &mut || walks.iter().for_each(|walk| _ = black_box(peer(walk)));
    let moves = walks.len() * MOVES;
    let [keel_ns, peer_ns] = race(rounds, moves, [&mut keel_pass, peer_pass]);

    let apart = |(_, [keel, peer]): &(&Walk, [Vec3; 2])| (keel - peer).norm();
    ends.sort_by(|a, b| apart(b).total_cmp(&apart(a)));
    let mut verdict = Verdict { judged: JUDGED, ..Verdict::default() };
    for &(walk, [keel, peer]) in &ends[..JUDGED] {
        verdict.keel_wrong += usize::from(walk.depth(ship, keel)? > 1e-6);
        verdict.peer_wrong += usize::from(walk.depth(ship, peer)? > 2.0 * rapier::SKIN);
    }
    let percent = |test: &dyn Fn(Vec3, Vec3) -> bool| {
        let lead = |walk: &Walk, [keel, peer]: [Vec3; 2]| test(keel - peer, walk.wishes[0]);
        ends.iter().filter(|&&(walk, ends)| lead(walk, ends)).count() * 100 / ends.len()
    };
    let ahead = |lead: Vec3, wish: Vec3| lead.xz().dot(&wish.xz().normalize());
    let note = format!(
        "{}% of moves obstructed; walks: {}% end together, Keel ahead in {}%, behind in {}%",
        walks.iter().map(|walk| walk.obstructed).sum::<usize>() * 100 / moves,
        percent(&|lead, _| lead.norm() <= AGREEMENT),
        percent(&|lead, wish| ahead(lead, wish) > AGREEMENT),
        percent(&|lead, wish| ahead(lead, wish) < -AGREEMENT),
    );
    Ok(Row {
        verdict: Some(verdict),
        keel_allocations: Some(usage.allocations),
        note,
        ..Row::alone(SUITE, case, keel_ns).beside(rapier::NAME, peer_ns)
    })
}

impl<'a> Walk<'a> {
    /// Goes one way from a place where a player can stand, on any deck, and may jump first.
    fn draw(
        dice: &mut Dice<'a>,
        heel_degrees: f64,
        collider: &mut Collider,
    ) -> Result<Option<Self>> {
        let mut body = dice.roaming(80.0)?;
        let heel = dice.level_direction() * heel_degrees.to_radians();
        body.pose =
            body.pose.advanced(&Step::new(Vec3::zeros(), heel, &Limits::HARD_CAPS)?, 1.0)?;
        let (bodies, above) = ([body], body.pose.world_from_local(dice.within()) + Vec3::y());
        let (scene, bounds) = (Scene::of_bodies(&bodies), Walker::new(above).bounds()?);
        let support = collider.support(&bounds, 2.0, &scene)?;
        let is_free = collider.box_overlaps(&bounds, &scene)?.is_empty();
        let Some(support) = support.filter(|_| is_free) else { return Ok(None) };

        let start = above - Vec3::y() * support.gap;
        let mut walk = Self { bodies, start, wishes: [Vec3::zeros(); MOVES], obstructed: 0 };
        let mut player = Player { feet: start, on_ground: true };
        let pace = dice.level_direction() * PACES[dice.rng.usize(..PACES.len())];
        let mut rise = if dice.rng.u32(..10) == 0 { 0.42 } else { -0.0784 };
        for wish in &mut walk.wishes {
            *wish = pace + Vec3::y() * rise;
            let moved = player.go(*wish, collider, &bodies)?;
            let stepped = moved.on_ground && moved.displacement.y > 0.05;
            walk.obstructed += usize::from(moved.stopped[0] || moved.stopped[2] || stepped);
            rise = (moved.velocity.y - 0.08) * 0.98;
        }
        // A fall over the side would time open air.
        let is_aboard = collider.support(&player.bounds()?, 2.0, &scene)?.is_some();
        Ok(is_aboard.then_some(walk))
    }

    /// How deep a player at `feet` is in the ship, according to the oracle.
    fn depth(&self, ship: &Ship, feet: Vec3) -> Result<f64> {
        let bounds = Walker::new(feet).bounds()?;
        let max = (bounds.max() - bounds.min()).into();
        let player = keel_oracle::Body {
            blocks: &[Block { cell: [0; 3], min: [0.0; 3], max }],
            placement: Placement { translation: bounds.min().into(), ..Placement::WORLD },
        };
        Ok(-keel_oracle::separation(player, ship.for_oracle(&self.bodies[0]), 0.0))
    }
}

struct Player {
    feet: Vec3,
    on_ground: bool,
}

impl Player {
    fn bounds(&self) -> Result<Aabb> {
        Ok(Walker::new(self.feet).bounds()?)
    }

    fn go(&mut self, wish: Vec3, collider: &mut Collider, bodies: &[Body]) -> Result<Moved> {
        let stepping = Stepping { height: Gait::PLAYER.step_height, on_ground: self.on_ground };
        let actor = MovingBox::new(self.bounds()?, wish)?;
        let moved = collider.move_box(&actor, stepping, &Scene::of_bodies(bodies))?;
        (self.feet, self.on_ground) = (self.feet + moved.displacement, moved.on_ground);
        Ok(moved)
    }
}

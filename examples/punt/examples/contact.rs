//! Stage 1: with `keel-contact` alone, a raft carries a sailor until it meets a rock.

use anyhow::Result;
use keel_contact::model::{Limits, Pose, Step, Uuid, Vec3};
use keel_contact::voxel::{BlockPos, Shape};
use keel_contact::{Body, Carry, Collider, Hull, Obstacle, Scene, WalkInput, Walker};
use punt::pond::{Pond, ROCK, Tile};

const RAFT: Uuid = Uuid::from_u128(1);

struct Voyage {
    collider: Collider,
    hull: Hull,
    pose: Pose,
    sailor: Walker,
    deck: Option<Uuid>,
}

impl Voyage {
    fn tick(&mut self, pond: &Pond, step: Step) -> Result<()> {
        // How much of its step can the raft take?
        let bodies = [Body::new(RAFT, &self.hull, self.pose).stepping(step)];
        let scene = Scene { bodies: &bodies, ..Scene::of_terrain(pond) };
        let mut fraction = self.collider.sweep(&bodies[0], &scene).fraction();

        // Where does that take the sailor? The raft stops short rather than crush anyone.
        let (bounds, mut is_cut) = (self.sailor.bounds()?, false);
        let carried = loop {
            match self.collider.carry_box(&bounds, self.deck, &scene, &[fraction])? {
                Carry::Free(carried) => break carried,
                Carry::Crushed(crush) if !is_cut => (fraction, is_cut) = (crush.fraction, true),
                Carry::Crushed(_) => fraction = 0.0,
            }
        };
        self.pose = self.pose.advanced(&step, fraction)?;
        self.sailor.ride(&carried);

        // The sailor's own move, with the raft at its new pose.
        let bodies = [Body::new(RAFT, &self.hull, self.pose)];
        let scene = Scene { bodies: &bodies, ..Scene::of_terrain(pond) };
        let (keys, friction) = (WalkInput::default(), Walker::USUAL_FRICTION);
        let moved = self.sailor.tick(&keys, friction, &mut self.collider, &scene)?;
        self.deck = match moved.support.map(|support| support.obstacle) {
            Some(Obstacle::Body(id)) => Some(id),
            Some(Obstacle::Terrain) => None,
            None => self.deck, // In a jump, it stays with its deck.
        };
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut pond = Pond::generate();
    let planks = (0..9).map(|it| (BlockPos::new(it / 3 - 1, 0, it % 3 - 1), Shape::CUBE));
    let mut voyage = Voyage {
        collider: Collider::new(),
        hull: Hull::new(planks)?,
        pose: Pose::at(Vec3::new(8.0, 1.0, 8.0))?,
        sailor: Walker::new(Vec3::new(8.5, 2.0, 8.5)),
        deck: Some(RAFT),
    };
    let east = Step::new(Vec3::new(0.375, 0.0, 0.0), Vec3::zeros(), &Limits::DEFAULT)?;

    for _ in 0..40 {
        voyage.tick(&pond, east)?;
    }
    println!("The rock stops the raft at x = {}.", voyage.pose.translation().x);
    assert_eq!((voyage.pose.translation().x, voyage.sailor.feet.x), (18.0, 18.5));

    pond.set(ROCK, Tile::Air);
    for _ in 0..8 {
        voyage.tick(&pond, east)?;
    }
    println!("With the rock mined, the sailor rides on to x = {}.", voyage.sailor.feet.x);
    assert_eq!(voyage.sailor.feet, Vec3::new(21.5, 2.0, 8.5));
    Ok(())
}

//! Drives a raft into a wall, turning as it goes, and prints where it stops.

use keel_contact::model::{Limits, Pose, Step, Uuid, Vec3};
use keel_contact::voxel::{BlockPos, MemoryTerrain, Shape};
use keel_contact::{Body, Collider, Hull, Scene, Sweep};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let deck = (-3..3).flat_map(|x| (-2..2).map(move |z| BlockPos::new(x, 0, z)));
    let hull = Hull::new(deck.map(|cell| (cell, Shape::CUBE)))?;
    let wall = MemoryTerrain::from_iter((-20..20).map(|z| (BlockPos::new(12, 64, z), Shape::CUBE)));

    let mut collider = Collider::new();
    let mut pose = Pose::at(Vec3::new(0.0, 64.0, 0.0))?;
    let step = Step::new(Vec3::x(), Vec3::y() * 3f64.to_radians(), &Limits::DEFAULT)?;
    for tick in 1.. {
        let raft = Body::new(Uuid::from_u128(1), &hull, pose).stepping(step);
        let sweep = collider.sweep(&raft, &Scene::of_terrain(&wall));
        pose = pose.advanced(&step, sweep.fraction())?;
        match sweep {
            Sweep::Clear => {}
            Sweep::Halted(reason) => return Err(reason.into()),
            Sweep::Blocked(hit) => {
                println!("tick {tick}: cell {} hit block {}", hit.cell, hit.obstacle_cell);
                println!("the raft rests at x = {:.4}", pose.translation().x);
                break;
            }
        }
    }
    Ok(())
}

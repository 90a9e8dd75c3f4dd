//! A player walks across a raft that sails and turns, and jumps on the way.

use keel_contact::model::{Limits, Pose, Step, Uuid, Vec3};
use keel_contact::voxel::{BlockPos, Shape};
use keel_contact::{Body, Carry, Collider, Hull, Scene, WalkInput, Walker};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cells = (-6..6).flat_map(|x| (-6..6).map(move |z| (BlockPos::new(x, -1, z), Shape::CUBE)));
    let hull = Hull::new(cells)?;
    let step = Step::new(Vec3::x() * 0.5, Vec3::y() * 3f64.to_radians(), &Limits::DEFAULT)?;
    let mut raft = Body::new(Uuid::nil(), &hull, Pose::at(Vec3::y() * 64.0)?).stepping(step);

    let mut collider = Collider::new();
    let mut player = Walker::new(Vec3::new(2.0, 64.0, -4.0));
    let mut input = WalkInput { forward: 1, ..WalkInput::default() };
    for tick in 0..30 {
        let bodies = [raft];
        match collider.carry_box(
            &player.bounds()?,
            Some(raft.id),
            &Scene::of_bodies(&bodies),
            &[],
        )? {
            Carry::Free(carried) => {
                raft.pose = raft.pose.advanced(&step, 1.0)?;
                player.ride(&carried);
                input.yaw_degrees += carried.yaw_degrees() as f32;
            }
            Carry::Crushed(_) => println!("the raft waits"),
        }

        input.jump = tick == 10;
        player.tick(&input, Walker::USUAL_FRICTION, &mut collider, &Scene::of_bodies(&[raft]))?;
        let [world, deck]: [[f64; 3]; 2] =
            [player.feet, raft.pose.local_from_world(player.feet)].map(Into::into);
        println!("tick {tick:2}: at {world:6.2?} in the world, {deck:5.2?} on the raft");
    }
    Ok(())
}

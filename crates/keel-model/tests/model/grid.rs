use keel_model::{Carrier, Limits, Pose, Rotation, Step, Vec3};
use keel_voxel::{BlockPos, CubeRotation};

use crate::support::*;

fn pair_at(translation: Vec3, pivot: Vec3) -> Carrier {
    let mut carrier = build(stone([[0, 0, 0], [1, 0, 0]]), LIMITS).unwrap();
    carrier.set_pose(Pose::new(translation, pivot, Rotation::IDENTITY).unwrap()).unwrap();
    carrier
}

#[test]
fn eighteen_steps_of_five_degrees_end_on_the_grid_and_none_before() {
    for x in [10, 29_999_000] {
        let mut carrier = pair_at(Vec3::new(x.into(), 64.0, 10.0), Vec3::zeros());
        let step =
            Step::new(Vec3::zeros(), Vec3::y() * 5f64.to_radians(), &Limits::DEFAULT).unwrap();
        for done in 1..=18 {
            carrier.advance(&step, 1.0).unwrap();
            assert_eq!(carrier.grid_pose().is_some(), done == 18);
        }
        let grid = carrier.grid_pose().unwrap();
        assert_eq!(grid.rotation, CubeRotation::yaw(1));
        let blocks = Vec::from_iter(carrier.cells().map(|cell| grid.block(cell.pos)));
        assert_eq!(blocks, [BlockPos::new(x, 64, 9), BlockPos::new(x, 64, 8)]);
    }
}

#[test]
fn a_millionth_of_a_block_decides() {
    let off_by =
        |miss| pair_at(Vec3::new(3.0, 64.0 + miss, -5.0), Vec3::new(0.3, 7.0, 0.1)).grid_pose();
    assert_eq!(off_by(-9e-7).unwrap().origin, BlockPos::new(3, 64, -5));
    assert_eq!(off_by(1.1e-6), None);
}

#[test]
fn a_saved_move_catches_a_decoded_carrier_up() {
    let mut carrier = pair_at(Vec3::zeros(), Vec3::zeros());
    let (mut copy, contents) = (reloaded(&carrier, LIMITS), carrier.content_revision());
    carrier.relocate(key("t:elsewhere"), Pose::at(Vec3::x()).unwrap()).unwrap();
    assert_eq!(carrier.content_revision(), contents);

    assert!(copy.catch_up(0, key("t:elsewhere"), *carrier.pose()).is_err());
    copy.catch_up(carrier.revision(), key("t:elsewhere"), *carrier.pose()).unwrap();
    assert_eq!(copy, carrier);
}

use keel_model::{
    Carrier, Limits, Mat3, MotionError, Step, Vec3, centre,
    nalgebra::{Rotation3, UnitQuaternion},
};
use keel_voxel::{BlockPos, CubeRotation};

use crate::bounds::corner;

/// The next step that takes a carrier towards its nearest grid pose, as fast as `limits` allow; or
/// `None` if it is at one. The steps are swept like any others, so docking can be blocked.
pub fn docking_step(carrier: &Carrier, limits: &Limits) -> Result<Option<Step>, MotionError> {
    let pose = carrier.pose();
    let now = pose.rotation().matrix();
    let cubes = CubeRotation::all().map(|rotation| {
        Mat3::from_columns(
            &[[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|axis| corner(rotation.turn(axis).into())),
        )
    });
    // The greater the trace of the difference, the smaller its angle.
    let nearest = cubes.max_by(|a, b| a.dot(&now).total_cmp(&b.dot(&now))).unwrap_or(now);
    let difference = Rotation3::from_matrix_unchecked(nearest * now.transpose());
    let difference = UnitQuaternion::from_rotation_matrix(&difference);
    let sine = difference.imag().norm();
    let angle_radians = 2.0 * libm::atan2(sine, difference.w.abs());
    let turn =
        difference.imag() * (angle_radians / sine.max(f64::MIN_POSITIVE)).copysign(difference.w);

    // Where the centre of cell (0, 0, 0) would be after the turn alone.
    let pivot = pose.pivot();
    let turned = pose.translation() + (pivot + nearest * (centre(BlockPos::default()) - pivot));
    let shift: Vec3 = turned.map(|coordinate| coordinate.floor() + 0.5 - coordinate);
    if angle_radians < 1e-6 && shift.amax() < 1e-2 && carrier.grid_pose().is_some() {
        return Ok(None);
    }
    let ticks =
        (angle_radians.to_degrees() / limits.step_degrees).max(shift.norm() / limits.step_blocks);
    // Rounding must not add a tick to a turn that is a whole number of them.
    let ticks = (ticks - 1e-10).ceil().max(1.0);
    Step::new(shift / ticks, turn / ticks, limits).map(Some)
}

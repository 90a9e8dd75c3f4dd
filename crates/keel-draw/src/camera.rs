use keel_model::{
    Vec3,
    nalgebra::{Matrix4, Rotation3, RowVector4},
};

/// Where a frame is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// In the world. All that a frame holds is relative to it.
    pub position: Vec3,
    /// The columns of the matrix that takes such a relative point to clip space.
    pub clip_from_relative: [[f32; 4]; 4],
    /// A batch that lies wholly further away than this is not drawn.
    pub range: f64,
}

impl Camera {
    /// The distance of the near plane in [`Camera::new`].
    pub const NEAR: f64 = 0.05;

    /// A perspective view with no limit of range. Angles are radians: a yaw of 0 looks north and
    /// grows towards the west, as a carrier's does, and a positive pitch looks up.
    ///
    /// Depth runs from 1 at the near plane to 0 at infinity, which suits a float depth buffer.
    pub fn new(position: Vec3, yaw: f64, pitch: f64, fov_y: f64, aspect: f64) -> Self {
        let view = Rotation3::from_euler_angles(pitch, yaw, 0.0).inverse();
        let focal = 1.0 / (fov_y / 2.0).tan();
        let projection = Matrix4::from_rows(&[
            RowVector4::new(focal / aspect, 0.0, 0.0, 0.0),
            RowVector4::new(0.0, focal, 0.0, 0.0),
            RowVector4::new(0.0, 0.0, 0.0, Self::NEAR),
            RowVector4::new(0.0, 0.0, -1.0, 0.0),
        ]);
        let clip_from_relative = (projection * view.to_homogeneous()).cast::<f32>().into();
        Self { position, clip_from_relative, range: f64::INFINITY }
    }
}

/// The four side planes of a camera's view, after Gribb and Hartmann, and its range.
pub(crate) struct Frustum {
    planes: [(Vec3, f64); 4],
    range: f64,
}

impl Frustum {
    pub fn of(camera: &Camera) -> Self {
        let matrix = Matrix4::from(camera.clip_from_relative).cast::<f64>();
        let planes = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)].map(|(row, sign)| {
            let plane = (matrix.row(3) + matrix.row(row) * sign).transpose();
            let length = plane.xyz().norm();
            (plane.xyz() / length, plane.w / length)
        });
        Self { planes, range: camera.range }
    }

    /// Whether none of a sphere, given relative to the camera, can be seen.
    pub fn excludes(&self, centre: Vec3, radius: f64) -> bool {
        self.planes.iter().any(|(normal, offset)| normal.dot(&centre) + offset < -radius)
            || centre.norm() - radius > self.range
    }
}

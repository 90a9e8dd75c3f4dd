use keel_voxel::{BlockPos, CubeRotation, Direction};

use crate::{Carrier, Pose, Vec3};

/// How the cells of a carrier lie on the world's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridPose {
    /// How the carrier is turned.
    pub rotation: CubeRotation,
    /// The block that cell (0, 0, 0) fills.
    pub origin: BlockPos,
}

impl GridPose {
    /// How far a cell's centre may be from its block's.
    pub const TOLERANCE: f64 = 1e-6;

    /// The block that `cell` fills.
    #[inline]
    pub fn block(&self, cell: BlockPos) -> BlockPos {
        self.origin.moved(self.rotation.turn(cell.to_array()))
    }
}

impl Carrier {
    /// Where the cells lie, if the pose is a cube rotation that puts the centre of each within
    /// [`GridPose::TOLERANCE`] of a block's. Visits every cell.
    pub fn grid_pose(&self) -> Option<GridPose> {
        let matrix = self.pose.rotation().matrix();
        let whole = matrix.map(f64::round);
        // One cell at the pivot has its centre in place however it is turned.
        if (matrix - whole).amax() > GridPose::TOLERANCE {
            return None;
        }
        let direction = |axis: usize| Direction::from_offset(whole.data.0[axis].map(|it| it as _));
        let rotation = CubeRotation::new(direction(0)?, direction(1)?)?;
        let grid = GridPose { rotation, origin: self.pose.block_of(BlockPos::default()) };
        let is_centred = |cell| {
            let miss = self.pose.world_from_local(centre(cell)) - centre(grid.block(cell));
            miss.norm_squared() <= GridPose::TOLERANCE.powi(2)
        };
        self.cells().all(|cell| is_centred(cell.pos)).then_some(grid)
    }
}

impl Pose {
    /// The world block that holds the centre of `cell`.
    #[inline]
    pub fn block_of(&self, cell: BlockPos) -> BlockPos {
        self.world_from_local(centre(cell)).data.0[0].map(|value| value.floor() as i32).into()
    }
}

/// The middle of a block or cell.
#[inline]
pub fn centre(pos: BlockPos) -> Vec3 {
    pos.to_array().map(|coordinate| f64::from(coordinate) + 0.5).into()
}

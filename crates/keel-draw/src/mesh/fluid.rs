//! The faces of water and lava, whose surface slopes towards shallower neighbours.

use keel_assets::{Fluid, Model, face_corners};
use keel_voxel::{BlockPos, Direction};

use crate::{MeshJob, Quad};

/// Keeps the water in a block off that block's own faces.
const INSET: f32 = 0.002;

pub(super) fn faces(
    job: &MeshJob,
    pos: BlockPos,
    model: &Model,
    fluid: &Fluid,
    mut add: impl FnMut(Quad),
) {
    let depth =
        |pos| job.model(pos)?.fluid().filter(|it| it.kind == fluid.kind).map(|it| it.height);
    // All four cells around a corner give it the same height, so the surface has no gaps.
    let corner_height = |x: i32, z: i32| {
        let (mut total, mut count) = (0.0, 0.0);
        for cell in [[-1, -1], [-1, 0], [0, -1], [0, 0]].map(|[a, b]| pos.moved([x + a, 0, z + b]))
        {
            let Some(own) = depth(cell) else { continue };
            if depth(cell.neighbour(Direction::Up)).is_some() {
                return 1.0;
            }
            (total, count) = (total + own, count + 1.0);
        }
        total / count
    };
    let mut heights = None;
    for side in Direction::ALL {
        let beyond = pos.neighbour(side);
        let is_walled =
            side != Direction::Up && job.model(beyond).is_some_and(|it| it.seals(side.opposite()));
        if is_walled || depth(beyond).is_some() || model.seals(side) {
            continue;
        }
        let heights =
            heights.get_or_insert_with(|| [0, 1].map(|x| [0, 1].map(|z| corner_height(x, z))));
        let inset = if model.faces().is_empty() || side == Direction::Up { 0.0 } else { INSET };
        let inward = side.offset().map(|unit| -inset * unit as f32);
        let corner = |[x, y, z]: [usize; 3]| [x as f32, y as f32 * heights[x][z], z as f32];
        let corners = face_corners(side, [0; 3], [1; 3]).map(corner);
        add(Quad::on_cube(side, corners, fluid.surface).moved(inward));
    }
}

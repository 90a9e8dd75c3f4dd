//! The faces of water and lava, whose surface slopes towards shallower neighbours.

use keel_assets::{Fluid, Model, face_corners};
use keel_voxel::{BlockPos, Direction};

use crate::{MeshJob, Quad};

/// Keeps the water in a block off that block's own faces.
const INSET: f32 = 0.002;
const ONLY_UP: [bool; 6] = [false, true, false, false, false, false];

#[inline]
pub(super) fn faces(
    job: &MeshJob,
    pos: BlockPos,
    model: &Model,
    fluid: &Fluid,
    mut add: impl FnMut(Quad),
) {
    let mut shown = [false; 6];
    for side in Direction::ALL {
        let is_hidden = job.model(pos.neighbour(side)).is_some_and(|beyond| {
            height(beyond, fluid).is_some()
                || (side != Direction::Up && beyond.seals(side.opposite()))
        });
        shown[side as usize] = !is_hidden && !model.seals(side);
    }
    // The gap under a ceiling can be seen only from an open side.
    let has_ceiling = || job.model(pos.neighbour(Direction::Up)).is_some_and(Model::is_solid);
    if shown == [false; 6] || (shown == ONLY_UP && has_ceiling()) {
        return;
    }
    let heights = corner_heights(job, pos, fluid);
    for side in Direction::ALL.into_iter().filter(|&side| shown[side as usize]) {
        let mut corners = face_corners(side, [0.0; 3], [1.0; 3]);
        for [x, y, z] in &mut corners {
            *y *= heights[usize::from(*x > 0.0)][usize::from(*z > 0.0)];
        }
        let mut quad = Quad::on_cube(side, corners, fluid.surface);
        if side != Direction::Up && !model.faces().is_empty() {
            quad = quad.moved(side.offset().map(|unit| -INSET * unit as f32));
        }
        add(quad);
    }
}

#[inline]
fn height(model: &Model, like: &Fluid) -> Option<f32> {
    model.fluid().filter(|fluid| fluid.kind == like.kind).map(|fluid| fluid.height)
}

/// By X, then Z. The four cells around a corner agree on it, so the surface has no gaps.
fn corner_heights(job: &MeshJob, pos: BlockPos, fluid: &Fluid) -> [[f32; 2]; 2] {
    let at = |offset| height(job.model(pos.moved(offset))?, fluid);
    // A column that goes on upwards outweighs all others.
    let mut columns = [[(0.0, 0.0); 3]; 3];
    for (x, row) in (-1..=1).zip(&mut columns) {
        for (z, column) in (-1..=1).zip(row) {
            if let Some(own) = at([x, 0, z]) {
                *column = (if at([x, 1, z]).is_some() { f32::INFINITY } else { own }, 1.0);
            }
        }
    }
    let corner = |x: usize, z: usize| {
        let [a, b, c, d] =
            [columns[x][z], columns[x][z + 1], columns[x + 1][z], columns[x + 1][z + 1]];
        ((a.0 + b.0 + c.0 + d.0) / (a.1 + b.1 + c.1 + d.1)).min(1.0)
    };
    [[corner(0, 0), corner(0, 1)], [corner(1, 0), corner(1, 1)]]
}

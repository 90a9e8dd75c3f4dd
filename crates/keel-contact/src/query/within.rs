use keel_model::Vec3;
use keel_voxel::BlockPos;

use super::{Place, Surroundings};
use crate::{Aabb, Halt, Obstacle, index::Brick, kernel::bisect, scene::check_position};

/// A cell near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearCell {
    /// Whose cell it is.
    pub obstacle: Obstacle,
    /// The cell.
    pub cell: BlockPos,
    /// From the point to the nearest box of the cell's shape; 0 from inside one.
    pub distance: f64,
}

pub(crate) fn cells_within(
    centre: Vec3,
    radius: f64,
    surroundings: &mut Surroundings,
    found: &mut Vec<NearCell>,
) -> Result<(), Halt> {
    found.clear();
    if check_position(centre).is_err() {
        return Ok(());
    }
    let scene = surroundings.scene;
    for source in scene.sources() {
        let centre = Place::at_start(scene, source).local(centre, Vec3::zeros());
        // The search passes over boxes that only touch its region.
        let region = Aabb { min: centre, max: centre }.grown(radius + 1e-6);
        surroundings.any_brick(source, &region, &mut |brick, meter| {
            bisect([*brick, Brick::default()], meter, &mut |[part, _], single, _| {
                let distance = (part.nearest_to(centre) - centre).norm();
                if single && distance <= radius {
                    let (obstacle, cell) = (scene.obstacle(source), part.first.into());
                    found.push(NearCell { obstacle, cell, distance });
                }
                Ok(distance <= radius)
            })?;
            Ok(false)
        })?;
    }
    let cell = |near: &NearCell| (near.obstacle, near.cell);
    found.sort_unstable_by(|a, b| cell(a).cmp(&cell(b)).then(a.distance.total_cmp(&b.distance)));
    found.dedup_by_key(|near| cell(near));
    Ok(())
}

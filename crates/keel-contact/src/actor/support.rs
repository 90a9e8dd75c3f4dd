//! What an actor stands on.

use fearless_simd::Level;
use keel_model::{Step, Vec3};
use keel_voxel::BlockPos;

use super::{
    FORGIVEN, Memory,
    cast::{Caster, Stop},
    face_rank,
    solids::{Sighting, Solid, Stance},
    supports,
};
use crate::{
    Aabb, Body, Halt, Obstacle, Scene,
    index::Brick,
    kernel::{Frame, Motion, Patch},
    lanes::{dispatch, floor_whole},
    query::{Place, Source, Surroundings},
};

/// A contact that holds an actor up.
///
/// Of several, this is the one whose box is nearest to the middle of the actor's underside, then
/// the one with the least [`Obstacle`], then the least cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Support {
    /// The terrain, or the deck.
    pub obstacle: Obstacle,
    /// The cell whose box the actor touches.
    pub cell: BlockPos,
    /// The cell half a block under the contact, which gives the friction: ice, under a carpet.
    pub friction_cell: BlockPos,
    /// The unit world normal of the contact, within 45° of up. It is straight up where the actor
    /// stands on an edge.
    pub normal: Vec3,
    /// A world point on the cell's box. The actor's box, dropped by `gap`, is within 2e-5 of it.
    pub point: Vec3,
    /// How far the actor can drop.
    pub gap: f64,
}

impl Support {
    /// An actor this near above a floor stands on it. Vanilla leaves out moves of under 3.2e-4.
    pub const STANDING_GAP: f64 = 1e-3;
}

pub(crate) fn support(
    bounds: &Aabb,
    reach: f64,
    surroundings: &mut Surroundings,
    Memory { solids, .. }: &mut Memory,
) -> Result<Option<Support>, Halt> {
    let (scene, actor) = (surroundings.scene, Stance::new(bounds));
    solids.gather(surroundings, &actor, &drop_of(reach), |source| {
        Sighting::still(Place::at_start(scene, source))
    })?;
    let mut caster = Caster::new(solids, &mut surroundings.meter);
    let Some(Stop { distance, .. }) = caster.cast(Vec3::zeros(), -Vec3::y(), reach + FORGIVEN)?
    else {
        return Ok(None);
    };
    let support = caster.support(scene, surroundings.level, &actor, Vec3::y() * -distance)?;
    Ok(support.map(|support| Support { gap: support.gap + distance, ..support }))
}

/// The displacements of a straight drop, and of looking for support at its end.
pub(super) fn drop_of(height: f64) -> Aabb {
    Aabb { min: Vec3::y() * -height, max: Vec3::zeros() }.grown(4.0 * FORGIVEN)
}

impl Caster<'_> {
    /// What supports `actor` after the displacement `at`, among bodies where they start.
    pub fn support(
        &mut self,
        scene: &Scene,
        level: Level,
        actor: &Stance,
        at: Vec3,
    ) -> Result<Option<Support>, Halt> {
        let half = actor.bounds.half_size();
        let (mut best, mut gap) = (None::<(_, Solid, Stop)>, f64::MAX);
        self.solids.each(self.meter, |solid| {
            let stop = solid.stop(at, -Vec3::y(), FORGIVEN, self.tolerance);
            let Some(stop) = stop else { return };
            gap = gap.min(stop.distance);
            if !supports(stop.normal) {
                return;
            }
            let feet = actor.moved(at - Vec3::y() * half.y).centre_in(&solid.group.sighting.place);
            let nearest = solid.brick.nearest_to(feet);
            // Rounding must not choose between two floors that are both under the feet.
            let distance = (nearest - feet).norm_squared().max(4.0 * FORGIVEN * FORGIVEN);
            let (obstacle, cell) =
                (scene.obstacle(solid.group.source), solid.brick.cell_at(nearest));
            let rank =
                (distance, obstacle, cell, face_rank(stop.normal), stop.distance, nearest.data.0);
            if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
                best = Some((rank, solid, stop));
            }
        })?;
        let Some((_, Solid { group, brick, .. }, Stop { distance, normal, .. })) = best else {
            return Ok(None);
        };

        // Usually the middle of the actor's leading face, edge or corner is on the brick.
        let (place, actor) = (&group.sighting.place, actor.moved(at - Vec3::y() * distance));
        let leading = normal
            .zip_map(&half, |out, half| if out.abs() < 1e-9 { 0.0 } else { -half.copysign(out) });
        let mut point = brick.nearest_to(actor.moved(leading).centre_in(place));
        let from_centre = place.world_from_local * (point - actor.centre_in(place));
        let local_normal = place.local_direction(normal);
        let mut cell = brick.cell_at(point);
        if let Source::Body(index) = group.source
            && (from_centre.abs() - half).max() > FORGIVEN
        {
            Patch { point, obstacle_cell: cell, .. } =
                patch(level, &actor, &scene.bodies[index], brick, local_normal);
        }

        let (mut friction_cell, up) = (cell, local_normal.iamax());
        friction_cell[up] = floor_whole(point[up] - 0.500_001_f64.copysign(local_normal[up]));
        Ok(Some(Support {
            obstacle: scene.obstacle(group.source),
            cell: cell.into(),
            friction_cell: friction_cell.into(),
            normal,
            point: place.world(point),
            gap,
        }))
    }
}

#[cold]
fn patch(level: Level, actor: &Stance, body: &Body, brick: &Brick, local_normal: Vec3) -> Patch {
    let Stance { bounds: Aabb { min, max }, offset } = *actor;
    let frames =
        [Frame::aligned(min + offset, Vec3::zeros()), Frame::new(&body.pose, &Step::STILL)];
    let motion = Motion::new(&frames[0], &frames[1]);
    let pair = [Brick { max: max - min, ..Brick::default() }, *brick];
    dispatch!(level, simd => Patch::new(simd, &motion, 0.0, &pair, local_normal))
}

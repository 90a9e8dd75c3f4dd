//! Tuned parry: merged boxes under a `Bvh`, with parry's own casts between pairs of them.

mod merge;

use keel_model::Vec3;
use keel_voxel::{BlockPos, Shape};
use parry3d_f64::{
    bounding_volume::{Aabb, BoundingVolume},
    math::{Matrix, Pose, Rotation, Vector},
    partitioning::{Bvh, BvhBuildStrategy, TraversalAction},
    query::{
        Ray, RayCast, RayIntersection, ShapeCastOptions,
        details::cast_shapes_support_map_support_map,
        sweep_toi::{Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact},
    },
    shape::Cuboid,
};

pub(super) const NAME: &str = "tuned parry";
/// parry's recommended slop. It stops this far from a contact, and is judged accordingly.
pub(super) const SLOP: f64 = 0.005;

pub(super) fn vector(vector: Vec3) -> Vector {
    Vector::from_array(vector.into())
}

pub(super) fn pose(pose: &keel_model::Pose) -> Pose {
    let quat = pose.rotation().quat();
    let rotation = Rotation::from_xyzw(quat.x, quat.y, quat.z, quat.w);
    Pose::from_parts(vector(pose.world_from_local(Vec3::zeros())), rotation)
}

/// A step in parry's types.
pub(super) struct Motion {
    pose: Pose,
    pivot: Vector,
    translation: Vector,
    turn: Vector,
}

impl Motion {
    pub fn new(start: &keel_model::Pose, step: &keel_model::Step) -> Self {
        let [pivot, translation, turn] =
            [start.pivot(), step.translation(), step.turn()].map(vector);
        Self { pose: pose(start), pivot, translation, turn }
    }

    /// The same motion in the frame of a still body.
    pub fn seen_from(&self, body: &Pose) -> Self {
        let back = body.rotation.inverse();
        Self {
            pose: body.inv_mul(&self.pose),
            pivot: self.pivot,
            translation: back * self.translation,
            turn: back * self.turn,
        }
    }
}

/// A pose as a matrix, which bounds many boxes faster than a quaternion does.
struct Placement {
    rotation: Matrix,
    magnitudes: Matrix,
    translation: Vector,
}

impl Placement {
    fn new(pose: &Pose) -> Self {
        let rotation = Matrix::from_quat(pose.rotation);
        Self { rotation, magnitudes: rotation.abs(), translation: pose.translation }
    }

    fn bounds(&self, local: &Aabb) -> Aabb {
        Aabb::from_half_extents(
            self.rotation * local.center() + self.translation,
            self.magnitudes * local.half_extents(),
        )
    }
}

pub(super) struct Boxes {
    boxes: Vec<Aabb>,
    tree: Bvh,
}

impl Boxes {
    pub fn of_carrier(cells: &[(BlockPos, &Shape)], strategy: BvhBuildStrategy) -> Self {
        Self::new(merge::merge(cells), strategy)
    }

    /// Terrain is merged chunk by chunk, as a game must in order to load and edit it.
    pub fn of_terrain(blocks: &[(BlockPos, &Shape)]) -> Self {
        let chunk = |(pos, _): &(BlockPos, &Shape)| (pos.x >> 4, pos.z >> 4);
        let mut blocks = blocks.to_vec();
        blocks.sort_by_key(chunk);
        let boxes = blocks.chunk_by(|a, b| chunk(a) == chunk(b)).flat_map(merge::merge).collect();
        Self::new(boxes, BvhBuildStrategy::Binned)
    }

    fn new(boxes: Vec<Aabb>, strategy: BvhBuildStrategy) -> Self {
        Self { tree: Bvh::from_leaves(strategy, &boxes), boxes }
    }

    pub fn boxes(&self) -> &[Aabb] {
        &self.boxes
    }

    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    /// The fraction of `motion` that these boxes can take among `obstacle`'s.
    pub fn sweep(&self, motion: &Motion, obstacle: &Self) -> f64 {
        if motion.turn == Vector::ZERO {
            self.slide(motion, obstacle)
        } else {
            self.turn(motion, obstacle)
        }
    }

    fn slide(&self, motion: &Motion, obstacle: &Self) -> f64 {
        let start = Placement::new(&motion.pose);
        self.walk(
            obstacle,
            |local, best| {
                let bounds = start.bounds(local);
                bounds.merged(&bounds.translated(motion.translation * best))
            },
            |own, other, best| cast(own, &motion.pose, motion.translation, other, best),
        )
    }

    fn turn(&self, motion: &Motion, obstacle: &Self) -> f64 {
        let centre = motion.pose.transform_point(motion.pivot);
        let sweep = Sweep {
            local_center: motion.pivot,
            c1: centre,
            c2: centre + motion.translation,
            q1: motion.pose.rotation,
            q2: Rotation::from_scaled_axis(motion.turn) * motion.pose.rotation,
        };
        // An arc bulges past its chord by at most r·θ²/8, and not at all along the axis.
        let squares = motion.turn * motion.turn;
        let bulge = (Vector::splat(squares.element_sum()) - squares).map(f64::sqrt)
            * (motion.turn.length() / 8.0);
        let start = Placement::new(&motion.pose);
        let mut end = (1.0, Placement::new(&sweep.final_transform()));
        self.walk(
            obstacle,
            |local, best| {
                if best < end.0 {
                    end = (best, Placement::new(&sweep.transform_at(best)));
                }
                let radius =
                    ((local.center() - motion.pivot).abs() + local.half_extents()).length();
                start
                    .bounds(local)
                    .merged(&end.1.bounds(local))
                    .add_half_extents(bulge * (radius * best * best))
            },
            |own, other, best| {
                let [own, other] =
                    [own, other].map(|bounds| ToiProxy::from_array(bounds.vertices(), 0.0));
                let still = Sweep::constant(&Pose::IDENTITY, Vector::ZERO);
                let impact = sweep_time_of_impact(&own, &sweep, &other, &still, best, SLOP);
                (impact.status != SweepToiStatus::Separated).then_some(impact.fraction)
            },
        )
    }

    /// Walks this tree, culling each node's bounds, swept up to the best time so far, against the
    /// obstacle's tree.
    fn walk(
        &self,
        obstacle: &Self,
        mut swept: impl FnMut(&Aabb, f64) -> Aabb,
        impact: impl Fn(&Aabb, &Aabb, f64) -> Option<f64>,
    ) -> f64 {
        let mut best = 1.0;
        // `traverse` starts at the root's two children, and one test often dismisses both.
        if obstacle.tree.intersect_aabb(&swept(&self.tree.root_aabb(), best)).next().is_none() {
            return best;
        }
        self.tree.traverse(|node| {
            let bounds = swept(&node.aabb(), best);
            let mut near = obstacle.tree.intersect_aabb(&bounds);
            let Some(own) = node.leaf_data() else {
                return if near.next().is_some() {
                    TraversalAction::Continue
                } else {
                    TraversalAction::Prune
                };
            };
            for other in near {
                let time = impact(&self.boxes[own as usize], &obstacle.boxes[other as usize], best);
                best = time.map_or(best, |time| time.min(best));
            }
            TraversalAction::Continue
        });
        best
    }

    /// The fraction of `displacement` that a box in the world can take among these, at `pose`.
    pub fn sweep_box(&self, pose: &Pose, actor: &Aabb, displacement: Vector) -> f64 {
        let world = pose.inverse();
        let displacement = world.rotation * displacement;
        let start = Placement::new(&world).bounds(actor);
        let swept = start.merged(&start.translated(displacement));
        self.tree.intersect_aabb(&swept).fold(1.0, |best, other| {
            cast(actor, &world, displacement, &self.boxes[other as usize], best).unwrap_or(best)
        })
    }

    /// The distance and world normal of the first box along `ray`, with these at `pose`.
    pub fn cast_ray(&self, pose: &Pose, ray: &Ray, reach: f64) -> Option<(f64, Vector)> {
        let ray = ray.inverse_transform_by(pose);
        let (leaf, _) = self.tree.cast_ray(&ray, reach, |leaf, best| {
            self.boxes[leaf as usize].cast_local_ray(&ray, best, true)
        })?;
        let RayIntersection { time_of_impact, normal, .. } =
            self.boxes[leaf as usize].cast_local_ray_and_get_normal(&ray, reach, true)?;
        Some((time_of_impact, pose.rotation * normal))
    }
}

/// What `cast_shapes` runs for two cuboids, without its dispatch.
fn cast(own: &Aabb, pose: &Pose, translation: Vector, other: &Aabb, limit: f64) -> Option<f64> {
    let relative =
        Pose::from_parts(pose.transform_point(own.center()) - other.center(), pose.rotation);
    let options = ShapeCastOptions {
        max_time_of_impact: limit,
        target_distance: 0.0,
        stop_at_penetration: false,
        compute_impact_geometry_on_penetration: false,
    };
    let [own, other] = [own, other].map(|bounds| Cuboid::new(bounds.half_extents()));
    cast_shapes_support_map_support_map(&relative, translation, &other, &own, options)
        .map(|hit| hit.time_of_impact)
}

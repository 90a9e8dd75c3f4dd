//! The geometry of still, oriented boxes.

use nalgebra::Matrix3;

use crate::Vector;

pub(crate) struct Cuboid {
    pub centre: Vector,
    pub half: Vector,
    /// The box's own axes, as columns.
    pub axes: Matrix3<f64>,
}

impl Cuboid {
    pub fn axis(&self, index: usize) -> Vector {
        self.axes.column(index).into()
    }

    /// The unit directions at right angles to an edge of each box. Parallel edges give none.
    pub fn edge_normals(&self, other: &Self) -> impl Iterator<Item = Vector> {
        (0..9).filter_map(|i| self.axis(i / 3).cross(&other.axis(i % 3)).try_normalize(1e-14))
    }

    /// How far all of `other` lies beyond all of this box along a unit direction.
    pub fn gap_along(&self, other: &Self, direction: &Vector) -> f64 {
        let radius = |cuboid: &Self| cuboid.axes.tr_mul(direction).abs().dot(&cuboid.half);
        (other.centre - self.centre).dot(direction) - radius(self) - radius(other)
    }

    /// `direction` or its opposite, whichever points from this box towards `other`.
    pub fn towards(&self, other: &Self, direction: Vector) -> Vector {
        direction * (other.centre - self.centre).dot(&direction).signum()
    }

    /// The widest gap along the 15 axes of the separating-axis theorem. If negative it is exactly
    /// the depth of penetration; if positive it is at most the distance.
    pub fn widest_gap(&self, other: &Self) -> f64 {
        (0..3)
            .flat_map(|index| [self.axis(index), other.axis(index)])
            .chain(self.edge_normals(other))
            .map(|axis| self.gap_along(other, &self.towards(other, axis)))
            .fold(f64::NEG_INFINITY, f64::max)
    }

    /// The distance, or minus the depth of penetration, but no more than `cap`.
    pub fn separation(&self, other: &Self, cap: f64) -> f64 {
        let gap = self.widest_gap(other);
        if gap <= 0.0 || gap >= cap {
            return gap.min(cap);
        }
        // The nearest points of two boxes include a corner, or else lie on two edges.
        let from_self = self.corners().chain(self.edge_points_nearest(other));
        from_self
            .map(|point| other.distance_to(point))
            .chain(other.corners().map(|corner| self.distance_to(corner)))
            .fold(cap, f64::min)
    }

    /// Zero for a point inside.
    pub fn distance_to(&self, point: Vector) -> f64 {
        let local = self.axes.tr_mul(&(point - self.centre));
        (local.abs() - self.half).map(|excess| excess.max(0.0)).norm()
    }

    /// The slab test: how far a ray goes before it is in the box.
    pub fn ray_entry(&self, origin: Vector, direction: Vector) -> Option<f64> {
        let origin = self.axes.tr_mul(&(origin - self.centre));
        let direction = self.axes.tr_mul(&direction);
        let (mut entry, mut exit) = (0.0_f64, f64::INFINITY);
        for i in 0..3 {
            if direction[i] != 0.0 {
                let [a, b] = [-self.half[i], self.half[i]].map(|x| (x - origin[i]) / direction[i]);
                entry = entry.max(a.min(b));
                exit = exit.min(a.max(b));
            } else if origin[i].abs() > self.half[i] {
                return None;
            }
        }
        (entry <= exit && exit > 0.0).then_some(entry)
    }

    /// Bit `i` of `index` chooses the upper side along axis `i`.
    fn corner(&self, index: usize) -> Vector {
        let signs = Vector::from_fn(|i, _| if index & (1 << i) == 0 { -1.0 } else { 1.0 });
        self.centre + self.axes * signs.component_mul(&self.half)
    }

    fn corners(&self) -> impl Iterator<Item = Vector> {
        (0..8).map(|index| self.corner(index))
    }

    /// Each edge as its start and the vector to its end.
    fn edges(&self) -> impl Iterator<Item = (Vector, Vector)> {
        (0..3).flat_map(move |axis| {
            let along = self.axis(axis) * (2.0 * self.half[axis]);
            let starts = (0..8).filter(move |index| index & (1 << axis) == 0);
            starts.map(move |index| (self.corner(index), along))
        })
    }

    /// For each two edges that are not parallel, the point of ours nearest to the line of theirs.
    fn edge_points_nearest(&self, other: &Self) -> impl Iterator<Item = Vector> {
        self.edges().flat_map(move |(start, along)| {
            other.edges().filter_map(move |(other_start, other_along)| {
                let normal = along.cross(&other_along);
                let part =
                    (other_start - start).cross(&other_along).dot(&normal) / normal.norm_squared();
                // Parallel edges give NaN, which is in no range.
                (0.0..=1.0).contains(&part).then(|| start + along * part)
            })
        })
    }
}

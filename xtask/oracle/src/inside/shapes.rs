pub(super) type Point = [f64; 3];

pub(super) const D: f64 = 9.999999747378752e-6;
const E: f64 = 1e-7;

#[derive(Clone, Copy)]
pub(super) struct Aabb {
    pub min: Point,
    pub max: Point,
}

#[inline]
pub(super) fn each(on_axis: impl FnMut(usize) -> f64) -> Point {
    std::array::from_fn(on_axis)
}

#[inline]
pub(super) fn length_squared(v: Point) -> f64 {
    v[0] * v[0] + v[1] * v[1] + v[2] * v[2]
}

#[inline]
pub(super) fn centre(Aabb { min, max }: Aabb) -> Point {
    each(|i| min[i] + 0.5 * (max[i] - min[i]))
}

#[inline]
pub(super) fn body([width, height]: [f32; 2], [x, y, z]: Point) -> Aabb {
    let r = f64::from(width / 2.0);
    Aabb { min: [x - r, y, z - r], max: [x + r, y + f64::from(height), z + r] }
}

#[inline]
pub(super) fn order(v: Point) -> [usize; 3] {
    if v[0].abs() < v[2].abs() { [1, 2, 0] } else { [1, 0, 2] }
}

pub(super) fn entry(Aabb { min, max }: Aabb, a: Point, b: Point) -> Option<Point> {
    let d = each(|i| b[i] - a[i]);
    let (mut best, mut accepted) = (1.0, false);
    for axis in 0..3 {
        if d[axis].abs() <= E {
            continue;
        }
        let plane = if d[axis] > 0.0 { min[axis] } else { max[axis] };
        let t = (plane - a[axis]) / d[axis];
        let on_face = |i: usize| min[i] - E < a[i] + t * d[i] && a[i] + t * d[i] < max[i] + E;
        if 0.0 < t && t < best && (0..3).all(|i| i == axis || on_face(i)) {
            (best, accepted) = (t, true);
        }
    }
    accepted.then(|| each(|i| a[i] + d[i] * best))
}

pub(super) fn touches(start: Aabb, v: Point, corner: Point, boxes: &[[f64; 6]]) -> bool {
    let a = centre(start);
    let b = each(|i| a[i] + v[i]);
    let g = each(|i| (start.max[i] - start.min[i]) * 0.5 - E);
    boxes.iter().any(|local| {
        let min = each(|i| (local[i] + corner[i]) - g[i]);
        let max = each(|i| (local[i + 3] + corner[i]) + g[i]);
        let contains = |point: Point| (0..3).all(|i| min[i] <= point[i] && point[i] < max[i]);
        contains(b) || contains(a) || entry(Aabb { min, max }, a, b).is_some()
    })
}

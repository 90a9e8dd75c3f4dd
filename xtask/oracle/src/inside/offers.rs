use std::collections::HashSet;

use super::shapes::{Aabb, D, Point, centre, each, entry, length_squared, order};

type Cell = [i32; 3];

fn floor(point: Point) -> Cell {
    point.map(|value| value.floor() as i32)
}

/// Every cell and its step, for a body that moves by `v` and ends, deflated, at `target`.
pub(super) fn offered(target: Aabb, v: Point) -> Vec<(Cell, i32)> {
    let mut offers = Vec::new();
    if length_squared(v) < f64::from(9.9999994e-11_f32) {
        let (min, max) = (floor(target.min), floor(target.max));
        for z in min[2]..=max[2] {
            for y in min[1]..=max[1] {
                for x in min[0]..=max[0] {
                    offers.push(([x, y, z], 0));
                }
            }
        }
        return offers;
    }

    let mut seen = HashSet::new();
    let mut offer = |one: Cell, other: Cell, step: i32| {
        directed(one, other, v, |cell| {
            if seen.insert(cell) {
                offers.push((cell, step));
            }
        });
    };
    offer(floor(each(|i| target.min[i] - v[i])), floor(each(|i| target.max[i] - v[i])), 0);

    let [sx, sy, sz] = each(|i| if v[i] >= 0.0 { 1.0 } else { -1.0 });
    let k = if v[0].abs() <= v[1].abs() && v[0].abs() <= v[2].abs() {
        [-sx, -sz, sy]
    } else if v[1].abs() <= v[2].abs() {
        [sz, -sy, -sx]
    } else {
        [-sy, sx, -sz]
    };
    let size = each(|i| target.max[i] - target.min[i]);
    let b = each(|i| centre(target)[i] + size[i] * 0.5 * k[i]);
    let a = each(|i| b[i] - v[i]);
    let (mut c, mut n) = (floor(a), 0);

    let s = each(|i| if v[i] == 0.0 { 0.0 } else { v[i].signum() });
    let dt = each(|i| if s[i] == 0.0 { f64::MAX } else { s[i] / v[i] });
    let frac = each(|i| a[i] - a[i].floor());
    let mut t = each(|i| if s[i] > 0.0 { dt[i] * (1.0 - frac[i]) } else { dt[i] * frac[i] });
    while t.iter().any(|&t| t <= 1.0) {
        let axis = if t[0] < t[1] {
            if t[0] < t[2] { 0 } else { 2 }
        } else if t[1] < t[2] {
            1
        } else {
            2
        };
        c[axis] += s[axis] as i32;
        t[axis] += dt[axis];
        let unit = Aabb { min: c.map(f64::from), max: c.map(|at| f64::from(at) + 1.0) };
        let Some(h) = entry(unit, a, b) else { continue };
        n += 1;
        let h = each(|i| h[i].clamp(unit.min[i] + D, unit.max[i] - D));
        offer(c, floor(each(|i| h[i] - size[i] * k[i])), n);
    }
    offer(floor(target.min), floor(target.max), n + 1);
    offers
}

fn directed(one: Cell, other: Cell, v: Point, mut visit: impl FnMut(Cell)) {
    let run = |axis: usize| {
        let (min, max) = (one[axis].min(other[axis]), one[axis].max(other[axis]));
        (0..=max - min).map(move |n| if v[axis] >= 0.0 { min + n } else { max - n })
    };
    let [outer, middle, inner] = order(v);
    let mut cell = [0; 3];
    for at in run(outer) {
        cell[outer] = at;
        for at in run(middle) {
            cell[middle] = at;
            for at in run(inner) {
                cell[inner] = at;
                visit(cell);
            }
        }
    }
}

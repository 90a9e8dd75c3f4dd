//! The peer's merging: greedy growth over a dense grid, for each kind of box in turn.

use foldhash::HashMap;
use keel_voxel::{BlockBox, BlockPos, Shape};
use parry3d_f64::{bounding_volume::Aabb, math::Vector};

/// `cells` must be in position order.
pub(super) fn merge(cells: &[(BlockPos, &Shape)]) -> Vec<Aabb> {
    let (mut first, mut last) = ([i32::MAX; 3], [i32::MIN; 3]);
    let mut kinds = vec![(BlockBox::CUBE, Vec::new())];
    let mut kind_of = HashMap::default();
    for &(pos, shape) in cells {
        let pos = pos.to_array();
        for axis in 0..3 {
            (first[axis], last[axis]) = (first[axis].min(pos[axis]), last[axis].max(pos[axis]));
        }
        if shape.is_cube() {
            kinds[0].1.push(pos);
            continue;
        }
        for part in shape.boxes() {
            let bits = [part.min(), part.max()].map(|corner| corner.map(f64::to_bits));
            let kind = *kind_of.entry(bits).or_insert_with(|| {
                kinds.push((*part, Vec::new()));
                kinds.len() - 1
            });
            kinds[kind].1.push(pos);
        }
    }

    // An empty layer on each far side ends all growth.
    let size: [usize; 3] = std::array::from_fn(|axis| (last[axis] - first[axis] + 2) as usize);
    let strides = [size[1] * size[2], size[2], 1];
    let index = |pos: [i32; 3]| {
        (0..3).map(|axis| (pos[axis] - first[axis]) as usize * strides[axis]).sum::<usize>()
    };
    let mut waiting = vec![false; size[0] * strides[0]];
    let mut boxes = Vec::new();
    for (part, cells) in kinds {
        cells.iter().for_each(|&pos| waiting[index(pos)] = true);
        for pos in cells {
            let start = index(pos);
            if !std::mem::take(&mut waiting[start]) {
                continue;
            }
            let mut extent = [1; 3];
            for axis in [2, 0, 1] {
                while part.min()[axis] == 0.0 && part.max()[axis] == 1.0 {
                    let mut layer = extent;
                    layer[axis] = 1;
                    let corner = start + extent[axis] * strides[axis];
                    let rows = (0..layer[0]).flat_map(|x| {
                        (0..layer[1]).map(move |y| corner + x * strides[0] + y * strides[1])
                    });
                    if rows.clone().any(|row| waiting[row..row + layer[2]].contains(&false)) {
                        break;
                    }
                    rows.for_each(|row| waiting[row..row + layer[2]].fill(false));
                    extent[axis] += 1;
                }
            }
            let corner = Vector::from_array(pos.map(f64::from));
            let beyond = Vector::from_array(extent.map(|cells| (cells - 1) as f64));
            boxes.push(Aabb::new(
                corner + Vector::from_array(part.min()),
                corner + beyond + Vector::from_array(part.max()),
            ));
        }
    }
    boxes
}

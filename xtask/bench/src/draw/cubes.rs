//! Scenes in which each state is an opaque cube of its own, and the faces that they must give.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use keel_draw::{MeshJob, assets::Assets};
use keel_voxel::{BlockPos, Direction, Shape, StateId};

pub(super) type Cells = BTreeMap<BlockPos, StateId>;
pub(super) type Faces = BTreeMap<(BlockPos, Direction), StateId>;

pub(super) fn as_cube(state: StateId) -> Option<(String, Shape)> {
    Some((format!("bench:cube{}", state.0), Shape::CUBE.clone()))
}

/// Rough hills of grass, soil and stone, with ores and caves. They fill the peer's largest chunks.
pub(super) fn terrain(seed: u64) -> Cells {
    let mut random = fastrand::Rng::with_seed(seed);
    let phases = [(); 6].map(|()| random.f64() * std::f64::consts::TAU);
    let wave =
        |index: usize, along: i32, length: f64| (f64::from(along) / length + phases[index]).sin();
    let mut cells = Cells::new();
    for (x, z) in (0..124).flat_map(|x| (0..124).map(move |z| (x, z))) {
        let top = (48.0 + 9.0 * wave(0, x, 13.0) * wave(1, z, 17.0) + 3.0 * wave(2, x + 2 * z, 7.0))
            as i32;
        for y in 0..=top {
            let is_cave =
                wave(3, x + y, 6.0) + wave(4, 2 * y - z, 7.0) + wave(5, z + x / 2, 5.0) > 1.7;
            let state = match top - y {
                0 => 1,
                1..4 => 2,
                _ if random.u32(..50) == 0 => random.u32(4..8),
                _ => 3,
            };
            cells.extend((!is_cave).then_some((BlockPos::new(x, y, z), StateId(state))));
        }
    }
    cells
}

pub(super) fn open_faces(cells: &Cells) -> Faces {
    let sides =
        cells.iter().flat_map(|(&pos, &state)| Direction::ALL.map(|side| ((pos, side), state)));
    sides.filter(|((pos, side), _)| !cells.contains_key(&pos.neighbour(*side))).collect()
}

/// Strikes a rectangle's faces off the list, if each is there with a state that `fits`.
pub(super) fn strike_off(
    faces: &mut Faces,
    (lowest, size, side): (BlockPos, [i32; 3], Direction),
    mut fits: impl FnMut(StateId) -> bool,
) -> bool {
    (0..size.iter().product::<i32>()).all(|at| {
        let pos = lowest.moved([at % size[0], at / size[0] % size[1], at / size[0] / size[1]]);
        faces.remove(&(pos, side)).is_some_and(&mut fits)
    })
}

/// How many rectangles Keel makes, if they cover exactly these faces.
pub(super) fn check(jobs: &[MeshJob], faces: &Faces, assets: &mut Assets) -> Result<usize> {
    let (mut left, mut count, mut looks) = (faces.clone(), 0, BTreeMap::new());
    for job in jobs {
        for rect in job.run().rects() {
            let [cell, size] = [rect.cell(), rect.size()].map(|it| it.map(|value| value as i32));
            let fits = |state| {
                let load = || as_cube(state).map(|(name, shape)| assets.look(&name, &shape));
                let look = looks.entry(state).or_insert_with(load).as_mut();
                look.and_then(|it| it.model_at([0; 3].into()).cube_face(rect.side()))
                    == Some(rect.surface)
            };
            let place = (job.section().origin().moved(cell), size, rect.side());
            ensure!(strike_off(&mut left, place, fits), "Keel made a wrong rectangle: {place:?}");
            count += 1;
        }
    }
    ensure!(left.is_empty(), "Keel missed {} faces", left.len());
    Ok(count)
}

//! Carriers at any attitude, beside the oracle's distances between boxes.

use fastrand::Rng;
use keel_inside::{Frame, InsideShape, LocalBox, Placement, Sweep};
use keel_oracle as oracle;
use proptest::prelude::*;

use crate::{
    carriers::Matrix,
    random::{config, within},
    scene::*,
};

const SAMPLES: u32 = 64;

fn matrix([w, x, y, z]: [f64; 4]) -> Matrix {
    let twice = 2.0 / (w * w + x * x + y * y + z * z);
    [
        [1.0 - twice * (y * y + z * z), twice * (x * y - w * z), twice * (x * z + w * y)],
        [twice * (x * y + w * z), 1.0 - twice * (x * x + z * z), twice * (y * z - w * x)],
        [twice * (x * z - w * y), twice * (y * z + w * x), 1.0 - twice * (x * x + y * y)],
    ]
}

fn block(cell: [i32; 3], [x, y, z, max @ ..]: LocalBox) -> [oracle::Block; 1] {
    [oracle::Block { cell, min: [x, y, z], max }]
}

proptest! {
    #![proptest_config(config(150))]

    /// Between the ends, vanilla's walk may pass over a cell that the body only clips.
    #[test]
    fn a_contact_is_a_real_overlap_and_an_overlap_at_either_end_is_a_contact(
        seed: u64, moves: bool, full: bool,
    ) {
        let rng = &mut Rng::with_seed(seed);
        let rotation_wxyz = [(); 4].map(|()| within(rng, 1.0));
        let [translation, from, step] = [(); 3].map(|()| [(); 3].map(|()| within(rng, 0.8)));
        let step = if moves { step } else { [0.0; 3] };
        let bounds = if full { CUBE } else { [0.25, 0.0, 0.125, 0.75, 0.5, 1.0] };
        let boxes = [bounds];
        let shape = if full { InsideShape::FullBlock } else { InsideShape::Boxes(&boxes) };

        let (actor, mut sweep) = (actor(0.75, 1.5), Sweep::new());
        let movements = [go(from, [0, 1, 2].map(|axis| from[axis] + step[axis]))];
        let frame = Frame::at_rest(1, Placement::new(matrix(rotation_wxyz), translation).unwrap());
        let mut tick = sweep.begin(&actor, &movements);
        tick.carrier(&frame, &Grid::filled(CUSTOM), &mut shapes(), &mut always(shape)).unwrap();
        let found = cells(tick.contacts());

        let still = oracle::Placement::WORLD;
        let body = oracle::Body {
            blocks: &block([0; 3], [-0.375, 0.0, -0.375, 0.375, 1.5, 0.375]),
            placement: oracle::Placement { translation: from, step, ..still },
        };
        let placement = oracle::Placement { translation, rotation_wxyz, ..still };
        let gap = |cell, sample: u32| {
            let carried = oracle::Body { blocks: &block(cell, bounds), placement };
            oracle::separation(body, carried, f64::from(sample) / f64::from(SAMPLES))
        };
        let slack = step.map(f64::abs).iter().sum::<f64>() / f64::from(2 * SAMPLES);
        for &cell in &found {
            prop_assert!((0..=SAMPLES).any(|sample| gap(cell, sample) <= slack), "{cell:?} is clear");
        }
        for cell in (0..1000).map(|n| [n / 100 - 5, n / 10 % 10 - 5, n % 10 - 5]) {
            let overlaps = gap(cell, 0).min(gap(cell, SAMPLES)) < -1e-4;
            prop_assert!(!overlaps || found.contains(&cell), "{cell:?} was missed");
        }
    }
}

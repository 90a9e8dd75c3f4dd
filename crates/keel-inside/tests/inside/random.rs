//! Seeded paths and worlds that favour cell boundaries, ties and the edges of each tolerance.

use fastrand::Rng;
use keel_inside::{Actor, Block, BlockView, Fluid, InsideShape, LocalBox, Movement, Providers};
use keel_oracle::inside::{Cell, Move};
use keel_voxel::{BlockPos, Unavailable};
use proptest::test_runner::{Config, RngSeed};

use crate::scene::{CUBE, CUSTOM, PLAIN, actor, script};

pub fn config(cases: u32) -> Config {
    let default = Config::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { cases };
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    Config { cases, rng_seed, failure_persistence, max_shrink_iters: 0, ..default }
}

pub fn within(rng: &mut Rng, reach: f64) -> f64 {
    (rng.f64() * 2.0 - 1.0) * reach
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

#[derive(Debug)]
pub struct Path {
    pub size: [f32; 2],
    pub moves: Vec<Move>,
}

impl Path {
    pub fn new(rng: &mut Rng) -> Self {
        let sizes = [[0.6, 1.8], [0.5, 0.5], [0.25, 0.25], [1.4, 0.9], [1.0, 1.0], [3.0, 4.0]];
        let (size, tidy) = (pick(rng, &sizes), rng.bool());
        let number = |rng: &mut Rng, reach: f64| {
            let (value, nudges) = (within(rng, reach), [0.0, 0.0, 0.0, 0.0, 1e-7, 1e-5_f32.into()]);
            let nudge = pick(rng, &nudges) * pick(rng, &[-1.0, 1.0]);
            if tidy { (value * 4.0).round() / 4.0 + nudge } else { value }
        };
        let base = pick(rng, &[0.0, 0.0, -700.0, 29_999_000.0]);
        let mut feet = [base, 0.0, -base].map(|base| base + number(rng, 3.0));
        let moves = (0..rng.usize(1..5)).map(|_| {
            let reach = pick(rng, &[0.0, 1e-5, 0.3, 1.0, 3.0, 9.0, 24.0]);
            let mut along = || if rng.u8(..4) == 0 { 0.0 } else { number(rng, reach) };
            let (from, to) = (feet, feet.map(|at| at + along()));
            feet = to;
            Move { from, to, by_axis: rng.bool().then(|| [(); 3].map(|()| number(rng, 1.0))) }
        });
        Self { size, moves: moves.collect() }
    }

    pub fn actor(&self) -> Actor {
        actor(self.size[0], self.size[1])
    }

    pub fn movements(&self) -> Vec<Movement> {
        let movement = |&Move { from, to, by_axis }| match by_axis {
            Some(requested) => Movement::by_axis(from, to, requested).unwrap(),
            None => Movement::straight(from, to).unwrap(),
        };
        self.moves.iter().map(movement).collect()
    }
}

/// An endless world of air, full blocks, provided shapes and fluids.
pub struct Jumble(pub u64);

impl Jumble {
    const SHAPES: [&[LocalBox]; 5] = [
        &[],
        &[CUBE],
        &[[0.0, 0.0, 0.0, 1.0, 0.5, 1.0]],
        &[[0.25, 0.25, 0.25, 0.5, 0.5, 0.5], [0.75, 0.0, 0.0, 1.0, 1.0, 0.25]],
        &[[-1.0, 0.5, 0.5, 0.0, 2.0, 0.75]],
    ];

    pub fn cell(&self, at: [i32; 3]) -> Option<Cell<'static>> {
        let seed = at.iter().fold(self.0, |seed, &at| Rng::with_seed(seed ^ at as u64).u64(..));
        let rng = &mut Rng::with_seed(seed);
        let boxes = Self::SHAPES.get(rng.usize(..7)).copied();
        let fluid = pick(rng, &[None, None, None, Some(1.0), Some(0.25), Some(8.0 / 9.0)]);
        (rng.u8(..4) != 0).then_some(Cell { boxes, fluid })
    }

    pub fn providers(&self) -> impl Providers {
        script(|query, _| {
            Ok(InsideShape::Boxes(self.cell(query.pos.to_array()).unwrap().boxes.unwrap()))
        })
    }
}

impl BlockView for Jumble {
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        Ok(self.cell(pos.to_array()).map(|Cell { boxes, fluid }| Block {
            state: if boxes.is_some() { CUSTOM } else { PLAIN },
            fluid: fluid.map(|height| Fluid { kind: 1, height }),
        }))
    }

    fn revision(&self) -> u64 {
        0
    }
}

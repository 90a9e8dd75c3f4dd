//! Flat ground with plants, shallow water and a few special blocks, and the actors that cross it.

use std::f64::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use keel_inside::{Block, BlockView, DefaultShape, Fluid, Shapes};
use keel_oracle::inside::{Cell, Move};
use keel_voxel::{BlockPos, StateId, Unavailable};

const SIDE: usize = 64;
const GROUND: usize = 16;
const TRIPS: usize = 2048;

const PLAYER: [f32; 2] = [0.6, 1.8];
const ZOMBIE: [f32; 2] = [0.6, 1.95];
const COW: [f32; 2] = [0.9, 1.4];
const ITEM: [f32; 2] = [0.25, 0.25];
const ARROW: [f32; 2] = [0.5, 0.5];

const AIR: u8 = 0;
const SOIL: u8 = 1;
pub const GRASS: StateId = StateId(2);
const WATER: u8 = 3;
const TRIPWIRE: u8 = 4;
const CAULDRON: u8 = 5;
const SPECIAL: [(u8, DefaultShape); 2] =
    [(TRIPWIRE, DefaultShape::AttachedTripwire), (CAULDRON, DefaultShape::CauldronFull)];

/// One actor's tick.
pub struct Trip {
    pub size: [f32; 2],
    pub moves: [Move; 1],
}

/// Both sides read the same array of states, and look each one up in a palette of their own.
pub struct Meadow {
    states: Box<[u8]>,
    blocks: [Option<Block>; 256],
    cells: [Option<Cell<'static>>; 256],
}

impl Meadow {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let states = (0..SIDE.pow(3)).map(|index| match (index / SIDE.pow(2), rng.u8(..100)) {
            (..GROUND, _) => SOIL,
            (GROUND, 0..20) => GRASS.0 as u8,
            (GROUND, 20..28) => WATER,
            (GROUND, 28) => TRIPWIRE,
            (GROUND, 29) => CAULDRON,
            // Leaves and cobwebs overhead.
            (_, 0..3) => GRASS.0 as u8,
            _ => AIR,
        });
        let cells = std::array::from_fn(|state| {
            let special = SPECIAL.iter().find(|special| special.0 == state as u8);
            (state as u8 != AIR).then(|| Cell {
                boxes: special.and_then(|(_, shape)| shape.boxes(0.0)),
                fluid: (state as u8 == WATER).then_some(8.0 / 9.0),
            })
        });
        let blocks = std::array::from_fn(|state| {
            cells[state].map(|cell| Block {
                state: StateId(state as u32),
                fluid: cell.fluid.map(|height| Fluid { kind: 0, height }),
            })
        });
        Self { states: states.collect(), blocks, cells }
    }

    pub fn shapes() -> Result<Shapes> {
        let mut shapes = Shapes::default();
        for (state, shape) in SPECIAL {
            shapes.set_default(StateId(state.into()), shape)?;
        }
        Ok(shapes)
    }

    #[inline]
    fn state(&self, at: [i32; 3]) -> usize {
        let [x, y, z] = at.map(|at| at as usize % SIDE);
        self.states[(y * SIDE + z) * SIDE + x].into()
    }

    #[inline]
    pub fn cell(&self, at: [i32; 3]) -> Option<Cell<'static>> {
        self.cells[self.state(at)]
    }
}

pub fn still(seed: u64) -> Vec<Trip> {
    trips(seed, &[PLAYER, ZOMBIE, COW, ITEM], |_, from| Move { from, to: from, by_axis: None })
}

/// From a stroll to a sprint. One in four is in a jump.
pub fn walking(seed: u64) -> Vec<Trip> {
    trips(seed, &[PLAYER, ZOMBIE, COW], |rng, mut from| {
        let (speed, (sin, cos)) = (0.1 + 0.2 * rng.f64(), (rng.f64() * TAU).sin_cos());
        let jumps = rng.u8(..4) == 0;
        let rise = if jumps { 0.8 * rng.f64() - 0.4 } else { 0.0 };
        from[1] += if jumps { 0.4 + 0.4 * rng.f64() } else { 0.0 };
        let to = [from[0] + speed * cos, from[1] + rise, from[2] + speed * sin];
        Move { from, to, by_axis: Some([speed * cos, rise - 0.0784, speed * sin]) }
    })
}

/// Arrows and gliders, at speeds that stay within the 16 steps.
pub fn flying(seed: u64) -> Vec<Trip> {
    trips(seed, &[ARROW, [0.6, 0.6]], |rng, mut from| {
        let (speed, (sin, cos)) = (1.5 + 2.5 * rng.f64(), (rng.f64() * TAU).sin_cos());
        let (rise, level) = (rng.f64() - 0.5).sin_cos();
        let motion = [level * cos, rise, level * sin].map(|part| part * speed);
        from[1] += 2.0 + 8.0 * rng.f64();
        let to = [0, 1, 2].map(|axis| from[axis] + motion[axis]);
        Move { from, to, by_axis: rng.bool().then_some(motion) }
    })
}

fn trips(seed: u64, sizes: &[[f32; 2]], plan: impl Fn(&mut Rng, [f64; 3]) -> Move) -> Vec<Trip> {
    let rng = &mut Rng::with_seed(!seed);
    let trip = |_| {
        let feet = [rng.f64() * SIDE as f64, GROUND as f64, rng.f64() * SIDE as f64];
        Trip { size: sizes[rng.usize(..sizes.len())], moves: [plan(rng, feet)] }
    };
    (0..TRIPS).map(trip).collect()
}

impl BlockView for Meadow {
    #[inline]
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        Ok(self.blocks[self.state(pos.to_array())])
    }

    fn revision(&self) -> u64 {
        0
    }
}

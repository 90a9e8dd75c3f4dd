//! A state's models, and the lot that picks among them.

use std::sync::Arc;

use foldhash::HashMap;
use keel_voxel::BlockPos;

use crate::{Face, Fluid, Model};

/// How one block state is drawn, wherever it stands.
#[derive(Clone, Debug, Default)]
pub struct Look {
    pub(crate) parts: Vec<Part>,
    pub(crate) is_multipart: bool,
    pub(crate) fluid: Option<Fluid>,
    pub(crate) kin: Option<Arc<str>>,
    /// By the choice made in each part, as the digits of one number.
    models: HashMap<u64, Arc<Model>>,
}

/// Alternatives, each after the sum of the weights up to and including its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Part(Vec<(u32, Vec<Face>)>);

impl Look {
    pub(crate) fn new(parts: Vec<Part>, is_multipart: bool) -> Self {
        Self { parts, is_multipart, ..Self::default() }
    }

    /// Whether its model depends on its position.
    pub fn varies(&self) -> bool {
        self.parts.iter().any(|part| part.0.len() > 1)
    }

    /// Its model at a position. Equal choices share one model.
    pub fn model_at(&mut self, pos: BlockPos) -> &Arc<Model> {
        let mut random = JavaRandom::new(position_seed(pos));
        if self.is_multipart {
            random = JavaRandom::new(random.long());
        }
        let digits = |key, part: &Part| key * part.0.len() as u64 + part.choose(random) as u64;
        self.models.entry(self.parts.iter().fold(0, digits)).or_insert_with(|| {
            let faces = self.parts.iter().flat_map(|part| &part.0[part.choose(random)].1);
            Arc::new(Model::new(faces.copied().collect(), self.fluid, self.kin.clone()))
        })
    }

    /// Whether every combination of choices has a key of its own.
    pub(crate) fn is_countable(&self) -> bool {
        self.parts.iter().try_fold(1u64, |all, part| all.checked_mul(part.0.len() as u64)).is_some()
    }

    pub(crate) fn has_faces(&self) -> bool {
        self.parts.iter().flat_map(|part| &part.0).any(|(_, faces)| !faces.is_empty())
    }
}

impl Part {
    pub fn push(&mut self, weight: u32, faces: Vec<Face>) {
        self.0.push((self.0.last().map_or(0, |(sum, _)| *sum) + weight, faces));
    }

    fn choose(&self, mut random: JavaRandom) -> usize {
        let [_, .., (total, _)] = self.0[..] else { return 0 };
        let lot = random.below(total);
        self.0.partition_point(|(sum, _)| *sum <= lot)
    }
}

/// The seed from which a block at `pos` draws its variants. A carrier's cells use their local
/// positions, so they keep their variants as it moves.
pub fn position_seed(BlockPos { x, y, z }: BlockPos) -> i64 {
    let mixed = i64::from(x.wrapping_mul(3_129_871)) ^ (i64::from(z) * 116_129_781) ^ i64::from(y);
    mixed.wrapping_mul(mixed.wrapping_mul(42_317_861).wrapping_add(11)) >> 16
}

/// The generator that the Java class library specifies for `java.util.Random`.
#[derive(Clone, Copy)]
struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    fn new(seed: i64) -> Self {
        Self(seed as u64 ^ Self::MULTIPLIER)
    }

    fn bits(&mut self, count: u32) -> u32 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
        (self.0 >> (48 - count)) as u32
    }

    fn long(&mut self) -> i64 {
        let [high, low] = [self.bits(32), self.bits(32)].map(|half| i64::from(half as i32));
        (high << 32).wrapping_add(low)
    }

    fn below(&mut self, bound: u32) -> u32 {
        if bound.is_power_of_two() {
            return ((u64::from(bound) * u64::from(self.bits(31))) >> 31) as u32;
        }
        loop {
            let value = self.bits(31);
            // The last, partial run of `bound` values would favour the low answers.
            if value - value % bound + bound <= 1 << 31 {
                return value % bound;
            }
        }
    }
}

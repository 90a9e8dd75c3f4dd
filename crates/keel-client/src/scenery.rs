//! The ground that builds are shown on.

use std::array;

use keel_builds::BlockTable;
use keel_sandbox::{Canvas, Generator, Hills};
use keel_voxel::{BlockPos, ChunkPos, Registry, StateId};

const HILLS: Hills = Hills { seed: 11 };
/// At most one tree stands in each square of this side, so none crosses a chunk's edge.
const GROVE: i32 = 8;

/// Wooded hills around a level clearing at X and Z 0.
#[derive(Clone, Copy, Debug)]
pub struct Scenery {
    /// Whether the hills are islands and the clearing is open sea. If not, it is a meadow.
    pub has_sea: bool,
    /// The clearing's radius, in blocks.
    pub clearing: f64,
}

impl Scenery {
    /// The lowest Y that has a block.
    pub const FLOOR: i32 = 48;
    /// The lowest Y that is air in the clearing.
    pub const LEVEL: i32 = 64;
    /// No hill or tree reaches this Y.
    pub const SKY: i32 = 102;

    /// The Y of a column's highest ground.
    fn top(&self, x: i32, z: i32) -> i32 {
        let distance = (f64::from(x).powi(2) + f64::from(z).powi(2)).sqrt();
        let rise = ((distance - self.clearing) / 32.0).clamp(0.0, 1.0);
        let hill = (1.5 * rise * f64::from((HILLS.surface(x, z) - 60).max(0))) as i32;
        Self::LEVEL + hill - if self.has_sea { 8 } else { 1 }
    }

    /// Gives each block of a chunk. Where two fall on one place, the later counts.
    pub(crate) fn paint(
        &self,
        chunk: ChunkPos,
        table: &BlockTable,
        mut set: impl FnMut(BlockPos, StateId),
    ) {
        let [bedrock, stone, dirt, sand, grass, water, log, leaves] = [
            "bedrock",
            "stone",
            "dirt",
            "sand",
            "grass_block[snowy=false]",
            "water[level=0]",
            "oak_log[axis=y]",
            "oak_leaves[distance=1,persistent=true,waterlogged=false]",
        ]
        .map(|name| table.state(&format!("minecraft:{name}")).expect("every table has vanilla"));
        let column =
            |index: usize| (chunk.x * 16 + index as i32 / 16, chunk.z * 16 + index as i32 % 16);
        let tops: [i32; 256] = array::from_fn(|index| self.top(column(index).0, column(index).1));
        for y in Self::FLOOR..Self::SKY {
            for (index, &top) in tops.iter().enumerate() {
                let state = match top - y {
                    ..0 if y < Self::LEVEL => water,
                    ..0 => continue,
                    _ if y == Self::FLOOR => bedrock,
                    0..3 if self.has_sea && top <= Self::LEVEL => sand,
                    0 => grass,
                    1..3 => dirt,
                    _ => stone,
                };
                set(BlockPos::new(column(index).0, y, column(index).1), state);
            }
        }
        for (x, z) in [0, 8, 128, 136].map(column) {
            let luck = keel_draw::assets::position_seed(BlockPos::new(x, 0, z));
            let [a, b, c] = [4, 12, 20].map(|shift| (luck >> shift) as i32 & (GROVE / 2 - 1));
            let foot = BlockPos::new(x + 2 + a, self.top(x + 2 + a, z + 2 + b), z + 2 + b);
            if c < 2 && foot.y > Self::LEVEL {
                let crown = (0..100).map(|n: i32| [n % 5 - 2, n / 25, n / 5 % 5 - 2]);
                for [x, y, z] in crown.filter(|[x, y, z]| x * x + z * z + y * (y - 1) < 8) {
                    set(foot.moved([x, 3 + c + y, z]), leaves);
                }
                (1..5 + c).for_each(|y| set(foot.moved([0, y, 0]), log));
            }
        }
    }
}

impl Generator for Scenery {
    fn generate(&self, canvas: &mut Canvas) {
        self.paint(canvas.chunk(), canvas.table(), |pos, state| canvas.set(pos, state));
    }
}

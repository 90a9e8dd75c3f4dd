//! Every file here is made by the tests, with fastnbt's own tree or byte by byte.

mod block_entities;
mod files;
mod hostile;
mod legacy;
mod reading;
mod table;
mod writing;

use keel_builds::{BlockTable, Build, Error, Report};
use keel_voxel::{BlockPos, Registry};
use proptest::test_runner::{Config, RngSeed};

/// A file that has been read, with its table.
struct Loaded {
    build: Build,
    report: Report,
    table: BlockTable,
}

impl Loaded {
    fn new(file: &[u8]) -> Self {
        let mut table = vanilla();
        let (build, report) = Build::read(file, &mut table).unwrap();
        Self { build, report, table }
    }

    /// Positions and state names, without `minecraft:`.
    fn cells(&self) -> Vec<([i32; 3], String)> {
        let name = |state| self.table.name(state).unwrap().replace("minecraft:", "");
        self.build.cells().map(|cell| (cell.pos.to_array(), name(cell.state))).collect()
    }

    fn cell(&self, pos: [i32; 3]) -> keel_builds::Cell {
        self.build.cells().find(|cell| cell.pos == BlockPos::from(pos)).unwrap()
    }

    fn payload(&self, pos: [i32; 3]) -> fastnbt::Value {
        fastnbt::from_bytes(&self.cell(pos).payload.unwrap()).unwrap()
    }

    fn property(&self, pos: [i32; 3], name: &str) -> &str {
        self.table.property(self.cell(pos).state, name).unwrap()
    }

    #[track_caller]
    fn assert_cells(&self, expected: &[([i32; 3], &str)]) {
        let cells = self.cells();
        let found: Vec<_> = cells.iter().map(|(pos, name)| (*pos, name.as_str())).collect();
        assert_eq!(found, expected);
    }
}

fn vanilla() -> BlockTable {
    static TABLE: std::sync::LazyLock<BlockTable> = std::sync::LazyLock::new(BlockTable::vanilla);
    TABLE.clone()
}

#[track_caller]
fn refusal(file: &[u8]) -> Error {
    Build::read(file, &mut vanilla()).unwrap_err()
}

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

//! A boat drifts over a sloping sea bed. Its sounder reads the column under it, and searches for
//! wrecks. The game offers only reads of single cells, and has loaded nothing from X = 16 on.

use std::{borrow::Cow, error::Error};

use keel_terrain::{
    BlockFacts, Frame, Geometry, Grant, Limits, ReadError, ReadResult, Reader, RegionQuery, Source,
};
use keel_voxel::{BlockPos, Registry, StateId, Unavailable};

const NAMES: [&str; 4] = ["sea:air", "sea:water", "sea:sand", "sea:wreck"];

struct Sea;

impl Registry for Sea {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        NAMES.get(state.0 as usize).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        NAMES.iter().position(|&known| known == name).map(|id| StateId(id as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 == 0
    }
}

impl BlockFacts for Sea {}

impl Source for Sea {
    fn state(&self, pos: BlockPos, _layer: u8) -> Result<StateId, Unavailable> {
        Ok(StateId(match pos.to_array() {
            [x, _, _] if x >= 16 => return Err(Unavailable(pos.section())),
            [14, -6, 9] => 3,
            [_, y, _] if y >= 0 => 0,
            [x, y, _] if y >= 8 - x => 1,
            _ => 2,
        }))
    }
}

/// What the untrusted caller runs in each frame.
fn sound(reader: &mut Reader, x: i32) -> Result<String, ReadError> {
    let (min, max) = (BlockPos::new(x, -16, 8), BlockPos::new(x + 1, 0, 9));
    let query = RegionQuery { min, max, geometry: Geometry::NONE };
    let depth = match reader.read_region(query, None)? {
        ReadResult::Changed(column) if column.is_loaded(15) => {
            let names = (0..16).rev().map_while(|cell| column.state(cell, 0)?.identifier.as_ref());
            names.take_while(|&name| name == "sea:water").count().to_string()
        }
        ReadResult::Changed(_) => "uncharted".into(),
        ReadResult::Pending | ReadResult::Unchanged(_) => "pending".into(),
    };
    let wrecks = reader.find_blocks(&["sea:wreck"], 8.0, 1)?.positions;
    Ok(format!("depth {depth}, wrecks {wrecks:?}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut reader = Reader::new(1, Grant::Granted, Limits::DEFAULT)?;
    for x in [12, 12, 12, 14, 14, 16, 16] {
        reader.sample(&Sea, &Sea, Frame::at([f64::from(x) + 0.5, 0.0, 8.5]));
        println!("x = {x}: {}", sound(&mut reader, x)?);
        reader.end_callback();
    }
    Ok(())
}

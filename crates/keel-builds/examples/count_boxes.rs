//! Reads a structure file, and counts the collision boxes of each kind of block in it.
//!
//! `cargo run -p keel-builds --example count_boxes -- [FILE]`, where the default is Keel's own ship.

use std::{collections::BTreeMap, error::Error};

use keel_builds::{BlockTable, Build, OWN_SHIP, voxel::ShapeKind};

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).map(std::fs::read).transpose()?;
    let mut table = BlockTable::vanilla();
    let (build, report) = Build::read(file.as_deref().unwrap_or(OWN_SHIP), &mut table)?;
    println!("{} file of size {:?}", report.format.name(), build.size());

    let mut boxes = BTreeMap::new();
    for cell in build.cells() {
        let name = table.block_name(cell.state).ok_or("a state is not in the table")?;
        *boxes.entry(name).or_insert(0) +=
            table.shape(cell.state, ShapeKind::Collision).boxes().len();
    }
    for (name, count) in boxes {
        println!("{count:>8} {name}");
    }
    Ok(())
}

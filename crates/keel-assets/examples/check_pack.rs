//! Bakes every vanilla state from a stack of resource packs, and prints what is wrong with them.
//!
//! `cargo run --release -p keel-assets --example check_pack -- [PACK]...`

use keel_assets::voxel::{BlockPos, Registry, ShapeKind, StateId};
use keel_assets::{Assets, Pack, PackError};
use keel_builds::BlockTable;

fn main() -> Result<(), PackError> {
    let packs: Result<Vec<_>, _> = std::env::args_os().skip(1).map(Pack::open).collect();
    let (mut assets, table) = (Assets::new(packs?), BlockTable::vanilla());
    let (mut states, mut solid) = (0, 0);
    while let Some(name) = table.name(StateId(states)) {
        let mut look = assets.look(&name, table.shape(StateId(states), ShapeKind::Selection));
        solid += u32::from(look.model_at(BlockPos::default()).is_solid());
        states += 1;
    }
    let problems = assets.take_problems();
    problems.iter().for_each(|problem| println!("{problem}"));
    let (sprites, side) = (assets.atlas().tiles().len(), assets.atlas().side());
    println!("{states} states, {solid} of them solid, with {} problems", problems.len());
    println!("{sprites} sprites in an atlas of {side} × {side}");
    Ok(())
}

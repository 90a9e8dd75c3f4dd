//! Builds a raft, sails and edits it, saves it, and loads it in a game that lacks one of its
//! blocks. Run with `cargo run -p keel-model --example raft`.

use std::{borrow::Cow, error::Error};

use keel_model::{Carrier, Cell, Identity, Limits, Pose, Step, Summary, Uuid, Vec3};
use keel_voxel::{BlockPos, Registry, StateId};

/// A game's block states. The first is air.
struct Blocks(&'static [&'static str]);

impl Registry for Blocks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        self.0.get(state.0 as usize).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        self.0.iter().position(|&known| known == name).map(|id| StateId(id as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 == 0
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let blocks = Blocks(&["game:air", "game:planks", "game:chest[facing=north]"]);
    let (planks, chest) = (StateId(1), StateId(2));
    let limits = Limits::DEFAULT;

    let identity =
        Identity { uuid: Uuid::from_u128(1), generation: 1, dimension: "game:sea".parse()? };
    let deck = (0..15).map(|n| (BlockPos::new(n % 5, 0, n / 5), Cell::new(planks)));
    let pose = Pose::at(Vec3::new(10.0, 64.0, 10.0))?;
    let mut raft = Carrier::new(identity, pose, deck, &limits, &blocks)?;

    let step = Step::new(Vec3::x() * 0.5, Vec3::y() * 5f64.to_radians(), &limits)?;
    for _ in 0..18 {
        raft.advance(&step, 1.0)?;
    }
    let cargo = Cell::new(chest).with_payload("12 apples");
    raft.place(BlockPos::new(2, 1, 1), cargo, &limits, &blocks)?;
    let [x, y, z] = raft.pose().world_from_local(Vec3::new(2.5, 1.5, 1.5)).into();
    println!("after a quarter turn, the chest is at ({x:.2}, {y:.2}, {z:.2})");
    if let Err(refusal) = Step::new(Vec3::x() * 1.01, Vec3::zeros(), &limits) {
        println!("too fast: {refusal}");
    }

    let saved = raft.encode(&blocks)?;
    let loaded = Carrier::decode(&saved, &limits, &blocks)?;
    println!("{} cells saved in {} bytes and loaded again", loaded.cell_count(), saved.len());

    if let Err(refusal) = Carrier::decode(&saved, &limits, &Blocks(&["game:air", "game:planks"])) {
        println!("another game cannot load {}: {refusal}", Summary::read(&saved)?.identity.uuid);
    }
    Ok(())
}

//! A whole mod, and what a game learns from it. A real one is a library: see `examples/mods`.

use keel_mod_api::{
    prelude::*,
    wire::{Callbacks, Calls, Dispatcher},
};

keel_mod_api::export_mod!("beacon", register);

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.block("lamp").property("lit", &["false", "true"]).cell(Lamp);
    Ok(())
}

/// Burns one unit of energy a tick.
struct Lamp;

impl StructureCellPart for Lamp {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, energy_capacity: 1000, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        let is_lit = block.energy().extract(host, 1)? == 1;
        block.set_property(host, "lit", &is_lit.to_string())
    }
}

/// Stands in for `keel-mod-host`, and refuses every call.
struct NoGame;

impl Calls for NoGame {}

fn main() -> Result<()> {
    let offer =
        Offer { side: Side::Server, shapes: ShapeCapability::boxes(256), capabilities: Vec::new() };
    println!("{:#?}", Dispatcher::new(MOD).register(&mut NoGame, offer)?.blocks);
    Ok(())
}

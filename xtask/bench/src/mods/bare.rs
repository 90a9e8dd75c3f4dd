//! The same guest under wasmtime's own bindings, with no fuel, limits or checks.

use anyhow::{Result, anyhow};
use keel_mod_host::api;
use wasmtime::{
    Engine, Store,
    component::{Component, Linker},
};
use wit_component::ComponentEncoder;

use self::keel::mods::{
    manifest::{Offer, ShapeCapability, Side},
    values::{Position, StructureCellRef, StructureRef, Uuid, Vec3},
};

wasmtime::component::bindgen!({ path: "../../crates/keel-mod-catalog/keel.wit" });

pub(super) struct Bare {
    store: Store<()>,
    guest: KeelMod,
}

impl Bare {
    pub fn new(module: &[u8]) -> Result<Self> {
        let component = ComponentEncoder::default().module(module)?.encode()?;
        Self::start(&component).map_err(|error| anyhow!("{error:#}"))
    }

    fn start(component: &[u8]) -> wasmtime::Result<Self> {
        let engine = Engine::default();
        let (component, mut linker) =
            (Component::from_binary(&engine, component)?, Linker::new(&engine));
        linker.define_unknown_imports_as_traps(&component)?;
        let mut store = Store::new(&engine, ());
        let guest = KeelMod::instantiate(&mut store, &component, &linker)?;
        let shapes = ShapeCapability { max_boxes: 256, max_coordinate: 16.0 };
        let offer = Offer { side: Side::Server, shapes, capabilities: Vec::new() };
        guest.keel_mods_callbacks().call_register(&mut store, &offer)??;
        Ok(Self { store, guest })
    }
}

impl super::Rudder for Bare {
    fn step(&mut self, cell: api::StructureCellRef) -> Option<api::Step> {
        let (api::Uuid { high, low }, api::Position { x, y, z }) =
            (cell.structure.uuid, cell.position);
        let structure =
            StructureRef { uuid: Uuid { high, low }, generation: cell.structure.generation };
        let cell =
            StructureCellRef { structure, position: Position { x, y, z }, epoch: cell.epoch };
        let step = self
            .guest
            .keel_mods_callbacks()
            .call_desired_step(&mut self.store, 0, cell)
            .ok()?
            .ok()??;
        let [translation, turn] =
            [step.translation, step.turn].map(|Vec3 { x, y, z }| api::Vec3 { x, y, z });
        Some(api::Step { translation, turn })
    }
}

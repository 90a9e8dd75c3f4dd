//! Loads a mod, and lists the block states that a game must register for it. With the `wasm`
//! feature, `Package::wasm` loads a file in the same way. `keel-sandbox` goes on to run mods.

use keel_mod_host::{LoadError, ModSet, Package, api::prelude::*};

const SIGNALS: Mod = Mod { name: "signals", register };

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar
        .block("flag")
        .property("raised", &["false", "true"])
        .property("colour", &["red", "blue"]);
    Ok(())
}

fn main() -> Result<(), LoadError> {
    let mods = ModSet::new([Package::native(SIGNALS)?])?;
    mods.states().for_each(|state| println!("{state}"));

    let spy = |registrar: &mut Registrar| {
        registrar.require("network");
        Ok(())
    };
    println!("refused: {}", Package::native(Mod { name: "spy", register: spy }).unwrap_err());
    Ok(())
}

//! It must be refused, by the name of what it asks for.

keel_mod_api::export_mod!("nosy", |registrar| {
    registrar.require("network");
    Ok(())
});

//! It must be refused, by the name of what it asks for.

use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("greedy", |registrar| {
    registrar.inside("minecraft:cobweb", OneTooMany(registrar.offer().shapes.max_boxes + 1));
    Ok(())
});

struct OneTooMany(u32);

impl InsidePart for OneTooMany {
    fn support(&self) -> InsideSupport {
        InsideSupport { shape: Some(ShapeCapability::boxes(self.0)), listens: false }
    }
}

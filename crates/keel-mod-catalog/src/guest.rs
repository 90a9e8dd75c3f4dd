//! A wasm guest's side of the boundary. `wit-bindgen` does the lifting and lowering.

use wit_parser::TypeDefKind;

use crate::catalog::{Catalog, WIT, camel, join, name, snake};

const HOME: &str = "crate::wire";

pub fn generate(catalog: &Catalog) -> String {
    let with = join(catalog.types(), |it| {
        format!("\"{}/{}\": {HOME}::{},", catalog.path(it.interface), it.name, camel(it.name))
    });
    // The generated code looks for this method on each enum.
    let lifts = join(catalog.types(), |named| {
        let TypeDefKind::Enum(list) = &named.definition.kind else { return String::new() };
        let cases = join(&list.cases, |case| format!("Self::{},", camel(&case.name)));
        let lift = format!("fn _lift(index: u8) -> Self {{ [{cases}][usize::from(index)] }}");
        format!("impl {HOME}::{} {{ {lift} }}", camel(named.name))
    });
    let imports = join(catalog.imports(), |entry| {
        let (module, function) = (snake(name(entry.interface)), entry.name());
        let call = format!("keel::mods::{module}::{function}({})", entry.arguments());
        format!("{} {{ {call} }}", entry.call(catalog, HOME))
    });
    let exports = join(catalog.exports(), |entry| {
        let params = entry.each(|name, ty| format!("{name}: {}", catalog.owned(Some(ty), HOME)));
        let (function, result) = (entry.name(), catalog.owned(entry.function.result, HOME));
        let call = format!("it.{function}(&mut Imports, {})", entry.arguments());
        format!("fn {function}({params}) -> {result} {{ with_callbacks(|it| {call}) }}")
    });
    format!(
        "wit_bindgen::generate!({{
            inline: {WIT:?}, generate_all, generate_unused_types: true, with: {{ {with} }},
        }});
        {lifts}
        struct Imports;
        impl {HOME}::Calls for Imports {{ {imports} }}
        struct Exports;
        impl exports::keel::mods::callbacks::Guest for Exports {{ {exports} }}
        export!(Exports);"
    )
}

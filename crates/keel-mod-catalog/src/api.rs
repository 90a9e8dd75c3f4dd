//! What both targets share: the types, and the two call tables as traits.

use heck::ToShoutySnakeCase;
use wit_parser::{Type, TypeDefKind};

use crate::catalog::{Catalog, Named, camel, doc, join, name, snake};

const HOME: &str = "crate::wire";

pub fn generate(catalog: &Catalog) -> String {
    let modules = join(catalog.interfaces(), |interface| {
        let (module, docs) = (snake(name(interface)), doc(&interface.docs));
        match join(catalog.types_of(interface), |named| define(catalog, &named)) {
            types if types.is_empty() => types,
            types => format!("{docs} pub mod {module} {{ {types} }} pub use {module}::*;"),
        }
    });
    let calls = join(catalog.imports(), |entry| {
        let refuse = entry.function.result.map_or("", |_| "Err(Unavailable::unavailable())");
        format!("{} {{ {refuse} }}", entry.call(catalog, HOME))
    });
    let callbacks = join(catalog.exports(), |entry| {
        let result = catalog.owned(entry.function.result, HOME);
        format!("{} -> {result};", entry.callback(catalog, HOME))
    });
    format!(
        "{modules}
        /// What a mod can ask of the game. A callback's host refuses those that it does not offer.
        #[allow(missing_docs, unused_variables)]
        pub trait Calls {{
            /// The work that calls have caused since this was last asked, in units of fuel.
            fn take_cost(&mut self) -> u64 {{ 0 }}
            {calls}
        }}
        /// What the game can ask of a mod.
        #[allow(missing_docs)]
        pub trait Callbacks {{ {callbacks} }}"
    )
}

fn define(catalog: &Catalog, named: &Named) -> String {
    let (ty, rust_name) = (Type::Id(named.id), camel(named.name));
    let optional = [
        ("Copy,", !catalog.is_on_heap(ty)),
        ("Eq, Hash, PartialOrd, Ord,", !catalog.has_floats(ty)),
        ("Default,", catalog.has_default(ty)),
    ];
    let derives = join(optional.iter().filter(|(_, applies)| *applies), |(it, _)| it.to_string());
    let head =
        format!("{} #[derive(Clone, Debug, PartialEq, {derives})]", doc(&named.definition.docs));
    match &named.definition.kind {
        TypeDefKind::Record(record) => {
            let fields = join(&record.fields, |it| {
                let ty = catalog.owned(Some(it.ty), HOME);
                format!("{} pub {}: {ty},", doc(&it.docs), snake(&it.name))
            });
            format!("{head} pub struct {rust_name} {{ {fields} }}")
        }
        TypeDefKind::Variant(variant) => {
            let cases = join(&variant.cases, |it| {
                let payload = it.ty.map(|ty| format!("({})", catalog.owned(Some(ty), HOME)));
                format!("{} {}{},", doc(&it.docs), camel(&it.name), payload.unwrap_or_default())
            });
            format!("{head} pub enum {rust_name} {{ {cases} }}")
        }
        TypeDefKind::Enum(list) => {
            let cases = join(&list.cases, |it| format!("{} {},", doc(&it.docs), camel(&it.name)));
            format!("{head} pub enum {rust_name} {{ {cases} }}")
        }
        TypeDefKind::Flags(flags) => {
            let bits = join(flags.flags.iter().enumerate(), |(bit, it)| {
                format!("{} const {} = 1 << {bit};", doc(&it.docs), it.name.to_shouty_snake_case())
            });
            format!("bitflags::bitflags! {{ {head} pub struct {rust_name}: u8 {{ {bits} }} }}")
        }
        other => panic!("the catalog cannot hold a {}", other.as_str()),
    }
}

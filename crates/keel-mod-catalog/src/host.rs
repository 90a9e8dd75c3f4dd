//! The game's side of the boundary.

use heck::ToShoutySnakeCase;
use wit_parser::TypeDefKind;

use crate::catalog::{Catalog, Entry, Named, camel, join, snake};

const API: &str = "keel_mod_api::wire";
const MIRROR: &str = "self";

/// Spells the conversion of `value`, given the two types and the method that converts its parts.
type Conversion<'a> = Box<dyn Fn(&str, &str, &str) -> String + 'a>;

fn signature(catalog: &Catalog, entry: &Entry) -> String {
    let result = catalog.owned(entry.function.result, API);
    format!("{} -> Result<{result}, Failure>", entry.callback(catalog, API))
}

pub fn native(catalog: &Catalog) -> String {
    let declared = join(catalog.exports(), |entry| signature(catalog, &entry) + ";");
    let defined = join(catalog.exports(), |entry| {
        let call = format!("it.{}(calls, {})", entry.name(), entry.arguments());
        format!("{} {{ self.enter(|it| {call}) }}", signature(catalog, &entry))
    });
    format!(
        "pub(crate) trait Instance: Fuelled + Send {{ {declared} }}
        impl Instance for Native {{ {defined} }}"
    )
}

pub fn wasm(catalog: &Catalog) -> String {
    let types = join(catalog.types(), |named| mirror(catalog, &named));
    let mirrored = |ty| catalog.owned(ty, MIRROR);
    let params = |entry: &Entry| entry.each(|_, ty| mirrored(Some(ty)));
    let results = |entry: &Entry| join(entry.function.result, |ty| mirrored(Some(ty)) + ",");

    let links = join(catalog.interfaces(), |interface| {
        let own = catalog.imports().filter(|entry| std::ptr::eq(entry.interface, interface));
        let functions = join(own, |entry| {
            let lifted = entry.each(|name, ty| {
                let borrow = if catalog.is_on_heap(ty) { "&" } else { "" };
                format!("{borrow}<{} as Cross>::lift({name})", catalog.owned(Some(ty), API))
            });
            let weight =
                join(&entry.function.params, |it| format!("+ {}.weight()", snake(&it.name)));
            let (names, types) = (entry.arguments(), params(&entry));
            let tupled = entry.function.result.map_or("", |_| ".map(|answer| (answer,))");
            format!(
                "instance.func_wrap({:?}, |store, ({names}): ({types})| {{
                    serve(store, 0 {weight}, |calls| calls.{}({lifted})){tupled}
                }})?;",
                entry.function.name,
                entry.name(),
            )
        });
        match functions.is_empty() {
            true => functions,
            false => format!(
                "let mut instance = linker.instance({:?})?; {functions}",
                catalog.path(interface)
            ),
        }
    });
    let fields = join(catalog.exports(), |entry| {
        format!("{}: TypedFunc<({}), ({})>,", entry.name(), params(&entry), results(&entry))
    });
    let found = join(catalog.exports(), |entry| {
        let (interface, function) = (catalog.path(entry.interface), &entry.function.name);
        format!("{}: export(store, instance, {interface:?}, {function:?})?,", entry.name())
    });
    let defined = join(catalog.exports(), |entry| {
        let lowered = entry.each(|name, _| format!("{name}.lower()"));
        let call = format!("self.enter(calls, self.exports.{}, ({lowered}))", entry.name());
        format!("{} {{ {call}.map(Cross::lift) }}", signature(catalog, &entry))
    });
    format!(
        "{types}
        pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {{ {links} Ok(()) }}
        pub(super) struct Exports {{ {fields} }}
        impl Exports {{
            pub(super) fn find(
                store: &mut Store<State>,
                instance: wasmtime::component::Instance,
            ) -> wasmtime::Result<Self> {{
                Ok(Self {{ {found} }})
            }}
        }}
        impl Instance for Wasm {{ {defined} }}"
    )
}

/// The type as wasmtime takes it, and how it and the API's type become each other.
fn mirror(catalog: &Catalog, named: &Named) -> String {
    let name = camel(named.name);
    let head = |kind| format!("#[derive(ComponentType, Lift, Lower)] #[component({kind})]");
    let case = |wit_name: &str| format!("#[component(name = {wit_name:?})] {}", camel(wit_name));
    let (definition, weight, convert): (_, _, Conversion) = match &named.definition.kind {
        TypeDefKind::Record(record) => {
            let fields = join(&record.fields, |it| {
                let ty = catalog.owned(Some(it.ty), MIRROR);
                format!("#[component(name = {:?})] {}: {ty},", it.name, snake(&it.name))
            });
            let weights = join(&record.fields, |it| format!("+ self.{}.weight()", snake(&it.name)));
            let convert = |_: &str, to: &str, how: &str| {
                let field = |name: String| format!("{name}: Cross::{how}(value.{name}),");
                format!("{to} {{ {} }}", join(&record.fields, |it| field(snake(&it.name))))
            };
            let definition = format!("{} pub struct {name} {{ {fields} }}", head("record"));
            (definition, format!("0 {weights}"), Box::new(convert))
        }
        TypeDefKind::Variant(variant) => {
            let cases = join(&variant.cases, |it| {
                let payload = it.ty.map(|ty| format!("({})", catalog.owned(Some(ty), MIRROR)));
                format!("{}{},", case(&it.name), payload.unwrap_or_default())
            });
            let weights = join(&variant.cases, |it| match it.ty {
                Some(_) => format!("Self::{}(it) => it.weight(),", camel(&it.name)),
                None => format!("Self::{} => 0,", camel(&it.name)),
            });
            let convert = |from: &str, to: &str, how: &str| {
                let arms = join(&variant.cases, |it| match (camel(&it.name), it.ty) {
                    (case, Some(_)) => {
                        format!("{from}::{case}(it) => {to}::{case}(Cross::{how}(it)),")
                    }
                    (case, None) => format!("{from}::{case} => {to}::{case},"),
                });
                format!("match value {{ {arms} }}")
            };
            let definition = format!("{} pub enum {name} {{ {cases} }}", head("variant"));
            (definition, format!("match self {{ {weights} }}"), Box::new(convert))
        }
        TypeDefKind::Enum(list) => {
            let cases = join(&list.cases, |it| case(&it.name) + ",");
            let convert = |from: &str, to: &str, _: &str| {
                let arm = |case: String| format!("{from}::{case} => {to}::{case},");
                format!("match value {{ {} }}", join(&list.cases, |it| arm(camel(&it.name))))
            };
            let head = head("enum") + "#[derive(Clone, Copy)] #[repr(u8)]";
            (format!("{head} pub enum {name} {{ {cases} }}"), "0".into(), Box::new(convert))
        }
        TypeDefKind::Flags(flags) => {
            let names = || flags.flags.iter().map(|it| (&it.name, it.name.to_shouty_snake_case()));
            let bits =
                join(names(), |(wit, rust)| format!("#[component(name = {wit:?})] const {rust};"));
            let convert = move |from: &str, to: &str, _: &str| {
                let bits = join(names(), |(_, bit)| {
                    format!(
                        "| if value.contains({from}::{bit}) {{ {to}::{bit} }} else {{ {to}::empty() }}"
                    )
                });
                format!("{to}::empty() {bits}")
            };
            let definition = format!("wasmtime::component::flags! {{ {name} {{ {bits} }} }}");
            (definition, "0".into(), Box::new(convert))
        }
        other => panic!("the catalog cannot hold a {}", other.as_str()),
    };
    let (lower, lift) = (convert("Self", &name, "lower"), convert(&name, "Self", "lift"));
    format!(
        "{definition}
        impl Weight for {name} {{ #[inline] fn weight(&self) -> usize {{ {weight} }} }}
        impl Cross for {API}::{name} {{
            type Mirror = {name};
            #[inline] fn lower(self) -> {name} {{ let value = self; {lower} }}
            #[inline] fn lift(value: {name}) -> Self {{ {lift} }}
        }}"
    )
}

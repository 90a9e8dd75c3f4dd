//! The WIT file, and how its names and types are spelled in Rust.

use heck::{ToSnakeCase, ToUpperCamelCase};
use wit_parser::{Docs, Function, Interface, Resolve, Type, TypeDef, TypeDefKind, TypeId};

pub const WIT: &str = include_str!("../keel.wit");
const EXPORTED: &str = "callbacks";

pub struct Catalog(Resolve);

/// A function, and the interface that has it.
pub struct Entry<'a> {
    pub interface: &'a Interface,
    pub function: &'a Function,
}

/// A type that an interface defines.
pub struct Named<'a> {
    pub interface: &'a Interface,
    pub id: TypeId,
    pub name: &'a str,
    pub definition: &'a TypeDef,
}

impl Catalog {
    pub fn read() -> Self {
        let mut resolve = Resolve::new();
        if let Err(error) = resolve.push_str("keel.wit", WIT) {
            panic!("keel.wit: {error:?}");
        }
        Self(resolve)
    }

    pub fn interfaces(&self) -> impl Iterator<Item = &Interface> {
        self.0.interfaces.iter().map(|(_, interface)| interface)
    }

    /// Such as `keel:mods/reads@0.1.0`.
    pub fn path(&self, interface: &Interface) -> String {
        let package = interface.package.expect("each interface is in the package");
        self.0.id_of_name(package, name(interface))
    }

    pub fn imports(&self) -> impl Iterator<Item = Entry<'_>> {
        self.functions().filter(|entry| name(entry.interface) != EXPORTED)
    }

    pub fn exports(&self) -> impl Iterator<Item = Entry<'_>> {
        self.functions().filter(|entry| name(entry.interface) == EXPORTED)
    }

    fn functions(&self) -> impl Iterator<Item = Entry<'_>> {
        self.interfaces().flat_map(|interface| {
            interface.functions.values().map(move |function| Entry { interface, function })
        })
    }

    pub fn types(&self) -> impl Iterator<Item = Named<'_>> {
        self.interfaces().flat_map(|interface| self.types_of(interface))
    }

    pub fn types_of<'a>(&'a self, interface: &'a Interface) -> impl Iterator<Item = Named<'a>> {
        let named = move |(name, &id): (&'a String, &TypeId)| Named {
            interface,
            id,
            name,
            definition: &self.0.types[id],
        };
        let is_own = |it: &Named| !matches!(it.definition.kind, TypeDefKind::Type(_));
        interface.types.iter().map(named).filter(is_own)
    }

    fn definition(&self, ty: Type) -> Option<&TypeDef> {
        let Type::Id(id) = ty else { return None };
        match self.0.types[id].kind {
            TypeDefKind::Type(used) => self.definition(used),
            _ => Some(&self.0.types[id]),
        }
    }

    /// The owned Rust type, with named types looked up in the module `home`.
    pub fn owned(&self, ty: Option<Type>, home: &str) -> String {
        let Some(ty) = ty else { return "()".into() };
        let Some(definition) = self.definition(ty) else {
            return match ty {
                Type::String => "String".into(),
                _ => format!("{ty:?}").to_lowercase().replace('s', "i"),
            };
        };
        let inner = |ty| self.owned(ty, home);
        match (&definition.name, &definition.kind) {
            (Some(name), _) => format!("{home}::{}", camel(name)),
            (_, &TypeDefKind::List(item)) => format!("Vec<{}>", inner(Some(item))),
            (_, &TypeDefKind::Option(item)) => format!("Option<{}>", inner(Some(item))),
            (_, TypeDefKind::Result(it)) => format!("Result<{}, {}>", inner(it.ok), inner(it.err)),
            (_, other) => panic!("the catalog cannot hold a {}", other.as_str()),
        }
    }

    /// The type as an argument of an import, which borrows whatever is on the heap.
    pub fn borrowed(&self, ty: Type, home: &str) -> String {
        match self.definition(ty).map(|definition| &definition.kind) {
            None if ty == Type::String => "&str".into(),
            Some(&TypeDefKind::List(item)) => format!("&[{}]", self.owned(Some(item), home)),
            _ if self.is_on_heap(ty) => format!("&{}", self.owned(Some(ty), home)),
            _ => self.owned(Some(ty), home),
        }
    }

    pub fn is_on_heap(&self, ty: Type) -> bool {
        self.contains(ty, &|ty| {
            let is_list = |it: &TypeDef| matches!(it.kind, TypeDefKind::List(_));
            ty == Type::String || self.definition(ty).is_some_and(is_list)
        })
    }

    pub fn has_floats(&self, ty: Type) -> bool {
        self.contains(ty, &|ty| matches!(ty, Type::F32 | Type::F64))
    }

    /// Whether zero or nothing is a value of it.
    pub fn has_default(&self, ty: Type) -> bool {
        match self.definition(ty).map(|it| (it.name.as_deref(), &it.kind)) {
            // A zero quaternion is no rotation, and a zero handle names nothing.
            Some((Some(name), _)) if name == "quat" || name.ends_with("-ref") => false,
            Some((_, TypeDefKind::Variant(_) | TypeDefKind::Enum(_))) => false,
            Some((_, TypeDefKind::Record(it))) => {
                it.fields.iter().all(|it| self.has_default(it.ty))
            }
            _ => true,
        }
    }

    fn contains(&self, ty: Type, wanted: &dyn Fn(Type) -> bool) -> bool {
        let inner: Vec<Type> = match self.definition(ty).map(|definition| &definition.kind) {
            Some(TypeDefKind::Record(it)) => it.fields.iter().map(|field| field.ty).collect(),
            Some(TypeDefKind::Variant(it)) => it.cases.iter().filter_map(|case| case.ty).collect(),
            Some(TypeDefKind::Result(it)) => [it.ok, it.err].into_iter().flatten().collect(),
            Some(&(TypeDefKind::List(item) | TypeDefKind::Option(item))) => vec![item],
            _ => Vec::new(),
        };
        wanted(ty) || inner.into_iter().any(|ty| self.contains(ty, wanted))
    }
}

impl Entry<'_> {
    pub fn name(&self) -> String {
        snake(&self.function.name)
    }

    /// What `spell` makes of each parameter's name and type, with a comma after each.
    pub fn each(&self, spell: impl Fn(&str, Type) -> String) -> String {
        join(&self.function.params, |param| spell(&snake(&param.name), param.ty) + ",")
    }

    pub fn arguments(&self) -> String {
        self.each(|name, _| name.into())
    }

    /// The head of a method of `Callbacks`, up to its result.
    pub fn callback(&self, catalog: &Catalog, home: &str) -> String {
        let params = self.each(|name, ty| format!("{name}: {}", catalog.owned(Some(ty), home)));
        format!("fn {}(&mut self, calls: &mut dyn {home}::Calls, {params})", self.name())
    }

    /// The signature of a method of `Calls`.
    pub fn call(&self, catalog: &Catalog, home: &str) -> String {
        let params = self.each(|name, ty| format!("{name}: {}", catalog.borrowed(ty, home)));
        let result = catalog.owned(self.function.result, home);
        let result = self.function.result.map(|_| format!("-> {result}")).unwrap_or_default();
        format!("fn {}(&mut self, {params}) {result}", self.name())
    }
}

pub fn name(interface: &Interface) -> &str {
    interface.name.as_deref().expect("each interface has a name")
}

pub fn snake(name: &str) -> String {
    name.to_snake_case()
}

pub fn camel(name: &str) -> String {
    name.to_upper_camel_case()
}

pub fn doc(docs: &Docs) -> String {
    docs.contents.as_ref().map(|text| format!("#[doc = {text:?}]")).unwrap_or_default()
}

pub fn join<T>(items: impl IntoIterator<Item = T>, spell: impl FnMut(T) -> String) -> String {
    items.into_iter().map(spell).collect()
}

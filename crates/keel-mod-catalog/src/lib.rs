//! The catalog of Keel's mod API, `keel.wit`, and the macros that turn it into Rust.
//!
//! `keel-mod-api` and `keel-mod-host` call these macros, so the native and the wasm boundary cannot
//! drift apart. A mod depends on `keel-mod-api` instead. A mod in another language needs only the
//! WIT file.

mod api;
mod catalog;
mod guest;
mod host;

use proc_macro::TokenStream;

use catalog::Catalog;

fn expand(generate: fn(&Catalog) -> String) -> TokenStream {
    generate(&Catalog::read()).parse().expect("the generated code is Rust")
}

/// A module of types for each interface, and the two call tables: the traits `Calls` and
/// `Callbacks`.
#[proc_macro]
pub fn api(_: TokenStream) -> TokenStream {
    expand(api::generate)
}

/// A wasm guest's side of both tables: `Imports`, which implements `Calls`, and exports that go to
/// `with_callbacks`.
#[proc_macro]
pub fn guest(_: TokenStream) -> TokenStream {
    expand(guest::generate)
}

/// The trait `Instance`, which is `Callbacks` that can fail, and its implementation for `Native`.
#[proc_macro]
pub fn native_host(_: TokenStream) -> TokenStream {
    expand(host::native)
}

/// The types as wasmtime takes them, `link` for the imports, `Exports`, and `Instance` for `Wasm`.
#[proc_macro]
pub fn wasm_host(_: TokenStream) -> TokenStream {
    expand(host::wasm)
}

//! Both call tables, as wasmtime takes them.

use wasmtime::{
    Store,
    component::{ComponentType, Lift, Linker, Lower, TypedFunc},
};

use super::{
    State, Wasm,
    cross::{Cross, Weight},
    export, serve,
};
use crate::instance::{Failure, Instance};

keel_mod_catalog::wasm_host!();

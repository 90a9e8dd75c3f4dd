//! The exports and imports of a wasm mod.

#![allow(unsafe_code, reason = "the canonical ABI is made of raw pointers")]

use std::cell::RefCell;

use crate::{
    Mod,
    wire::{Callbacks, Calls, Dispatcher},
};

keel_mod_catalog::guest!();

unsafe extern "Rust" {
    /// `export_mod!` defines it.
    safe static KEEL_MOD: Mod;
}

thread_local! {
    static DISPATCHER: RefCell<Dispatcher> = {
        // A trap carries no words of its own.
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
Imports.panicking(panic.payload_as_str().unwrap_or_default(), &place);
        }));
        RefCell::new(Dispatcher::new(KEEL_MOD))
    };
}

fn with_callbacks<T>(call: impl FnOnce(&mut Dispatcher) -> T) -> T {
    DISPATCHER.with_borrow_mut(call)
}

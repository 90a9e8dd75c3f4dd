//! One running copy of a mod, on either target.

use std::{
    any::Any,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
};

use keel_mod_api::{
    Mod,
    wire::{Callbacks, Dispatcher},
};

keel_mod_catalog::native_host!();

/// Why a callback did not return. The instance must not be called again.
pub(crate) enum Failure {
    Panic(String),
    /// For this reason, unless the guest said that it was panicking.
    #[cfg(feature = "wasm")]
    Trap(String),
}

pub(crate) trait Fuelled {
    /// What the latest callback burned.
    fn fuel_burned(&self) -> u64;

    /// Gives the next callback so much more fuel.
    fn allow(&mut self, _fuel: u64) {}
}

/// It is `None` only while it is dropped.
pub(crate) struct Native(Option<Dispatcher>);

impl Native {
    pub fn new(source: Mod) -> Self {
        Self(Some(Dispatcher::new(source)))
    }

    #[inline]
    fn enter<T>(&mut self, call: impl FnOnce(&mut Dispatcher) -> T) -> Result<T, Failure> {
        let dispatcher = self.0.as_mut().expect("it has not been dropped");
        // Parts that have unwound are never called again, so their broken state is never seen.
        catch_unwind(AssertUnwindSafe(|| call(dispatcher))).map_err(|it| Failure::Panic(words(it)))
    }
}

impl Fuelled for Native {
    #[inline]
    fn fuel_burned(&self) -> u64 {
        0
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        let dispatcher = self.0.take();
        _ = catch_unwind(AssertUnwindSafe(|| drop(dispatcher))).map_err(words);
    }
}

#[cold]
pub(crate) fn words(panic: Box<dyn Any + Send>) -> String {
    match panic.downcast::<String>().map_err(|other| other.downcast::<&str>()) {
        Ok(text) => *text,
        Err(Ok(text)) => (*text).into(),
        // Dropping a value of the mod's own could panic again.
        Err(Err(other)) => {
            mem::forget(other);
            String::new()
        }
    }
}

//! Lends the game to a store for one callback. A store's data cannot borrow, and the game is only
//! ever borrowed.

#![expect(unsafe_code, reason = "the loan's lifetime is kept by `lend` and not by its type")]

use std::{mem, ptr::NonNull};

use keel_mod_api::wire::Calls;
use wasmtime::Store;

use super::State;

pub(super) struct Loan(Option<NonNull<dyn Calls>>);

// SAFETY: it holds a pointer only during `lend`, whose `work` runs the store on the calling thread.
unsafe impl Send for Loan {}

impl Loan {
    pub const NONE: Self = Self(None);

    #[inline]
    pub fn calls(&mut self) -> Option<&mut dyn Calls> {
        // SAFETY: `lend` holds the exclusive borrow that the pointer came from, makes no other use
        // of it, and clears the pointer before it returns or unwinds.
        Some(unsafe { self.0?.as_mut() })
    }
}

struct Lent<'a>(&'a mut Store<State>);

impl Drop for Lent<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.data_mut().loan = Loan::NONE;
    }
}

/// `work` must not move the store or its data.
#[inline]
pub(super) fn lend<'a, T>(
    store: &mut Store<State>,
    calls: &mut (dyn Calls + 'a),
    work: impl FnOnce(&mut Store<State>) -> T,
) -> T {
    // SAFETY: only the lifetime changes, and `Lent` ends the loan within it.
    let calls =
        unsafe { mem::transmute::<NonNull<dyn Calls + 'a>, NonNull<dyn Calls>>(calls.into()) };
    store.data_mut().loan = Loan(Some(calls));
    let lent = Lent(store);
    work(lent.0)
}

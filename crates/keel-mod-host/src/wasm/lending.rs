//! Lends the game to a store for one callback. A store's data cannot borrow, and the game is only
//! ever borrowed.

#![expect(unsafe_code, reason = "the loan's lifetime is kept by `call` and not by its type")]

use std::{mem, ptr::NonNull};

use keel_mod_api::wire::Calls;
use wasmtime::{
    Store,
    component::{ComponentNamedList, Lift, Lower, TypedFunc},
};

use super::State;

pub(super) struct Loan(Option<NonNull<dyn Calls>>);

// SAFETY: it holds a pointer only during `call`, which runs the store on the calling thread.
unsafe impl Send for Loan {}

impl Loan {
    pub const NONE: Self = Self(None);

    #[inline]
    pub fn calls(&mut self) -> Option<&mut dyn Calls> {
        // SAFETY: `call` holds the exclusive borrow that the pointer came from, makes no other use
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

#[inline]
pub(super) fn call<'a, Params, Answer>(
    store: &mut Store<State>,
    calls: &mut (dyn Calls + 'a),
    export: TypedFunc<Params, Answer>,
    params: Params,
) -> wasmtime::Result<Answer>
where
    Params: ComponentNamedList + Lower,
    Answer: ComponentNamedList + Lift,
{
    // SAFETY: only the lifetime changes, and `Lent` ends the loan within it.
    let calls =
        unsafe { mem::transmute::<NonNull<dyn Calls + 'a>, NonNull<dyn Calls>>(calls.into()) };
    store.data_mut().loan = Loan(Some(calls));
    let lent = Lent(store);
    export.call(&mut *lent.0, params)
}

//! Mods as wasm components, each in a store of its own.

mod cross;
mod lending;
mod tables;

use std::{
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
};

use keel_mod_api::wire::Calls;
use wasmtime::{
    Config, Engine, ResourceLimiter, Store, StoreContextMut, Trap,
    component::{Component, ComponentNamedList, InstancePre, Lift, Linker, Lower, TypedFunc},
    format_err,
};
use wit_component::ComponentEncoder;

use self::{
    cross::{Cross, Weight},
    lending::Loan,
    tables::Exports,
};
use crate::{
    Limits, LoadError, Package,
    instance::{Failure, Fuelled, words},
    log::one_line,
};

/// A call of the game takes about as long as so many instructions, before its own work.
const CALL_FUEL: u64 = 2000;
/// Callbacks nest a few deep, and all must fit on a thread's stack.
const STACK_BYTES: usize = 256 << 10;
/// The first bytes of a module. A component has another version.
const MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";

#[derive(Clone)]
pub(crate) struct Compiled {
    ready: InstancePre<State>,
    pub checksum: u32,
}

pub(crate) struct Wasm {
    store: Store<State>,
    exports: Exports,
    /// What the next callback gets beyond the usual, and all that the latest got.
    extra_fuel: u64,
    given_fuel: u64,
}

struct State {
    loan: Loan,
    limits: Limits,
    /// In all its memories and tables.
    bytes: usize,
}

impl Compiled {
    pub fn new(bytes: &[u8]) -> Result<Self, LoadError> {
        if bytes.len() > Package::MAX_BYTES {
            return Err(LoadError::TooLarge(bytes.len()));
        } else if !bytes.starts_with(&MODULE_HEADER[..4]) {
            return Err(LoadError::NotAMod("it does not start as a wasm file does".into()));
        }
        // The encoder is made for trusted input, and may panic at a crafted type section.
        let ready =
            catch_unwind(|| compile(bytes)).unwrap_or_else(|it| Err(format_err!("{}", words(it))));
        Ok(Self { ready: ready.map_err(not_a_mod)?, checksum: crc32fast::hash(bytes) })
    }

    pub fn instantiate(&self, limits: Limits) -> Result<Wasm, LoadError> {
        let mut store =
            Store::new(self.ready.engine(), State { loan: Loan::NONE, limits, bytes: 0 });
        store.limiter(|state| state);
        store.set_hostcall_fuel(limits.crossing_bytes);
        let instance =
            store.set_fuel(limits.fuel_per_call).and_then(|()| self.ready.instantiate(&mut store));
        let instance = instance.map_err(|error| LoadError::Failed(cause(&error)))?;
        Ok(Wasm {
            exports: Exports::find(&mut store, instance).map_err(not_a_mod)?,
            store,
            extra_fuel: 0,
            given_fuel: 0,
        })
    }
}

fn compile(bytes: &[u8]) -> wasmtime::Result<InstancePre<State>> {
    let mut config = Config::new();
    config.consume_fuel(true).max_wasm_stack(STACK_BYTES).wasm_backtrace_max_frames(None);
    // Equal inputs give equal bits on every CPU.
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    let engine = Engine::new(&config)?;
    let component = if bytes.starts_with(MODULE_HEADER) {
        let wrapped = ComponentEncoder::default().module(bytes).and_then(|it| it.encode());
        Component::from_binary(&engine, &wrapped.map_err(|error| format_err!("{error:#}"))?)?
    } else {
        Component::from_binary(&engine, bytes)?
    };
    let mut linker = Linker::new(&engine);
    tables::link(&mut linker)?;
    linker.instantiate_pre(&component)
}

fn not_a_mod(error: wasmtime::Error) -> LoadError {
    LoadError::NotAMod(one_line(&format!("{error:#}"), 512))
}

#[cold]
fn cause(error: &wasmtime::Error) -> String {
    match error.downcast_ref() {
        Some(Trap::OutOfFuel) => "it ran out of fuel".into(),
        Some(Trap::StackOverflow) => "it ran out of stack".into(),
        Some(Trap::HostcallFuelExhausted) => "it handed over too much data at once".into(),
        Some(Trap::UnreachableCodeReached) => "it trapped".into(),
        _ => one_line(&error.root_cause().to_string(), 512),
    }
}

impl Wasm {
    #[inline]
    fn enter<Params, Answer>(
        &mut self,
        calls: &mut dyn Calls,
        export: TypedFunc<Params, (Answer,)>,
        params: Params,
    ) -> Result<Answer, Failure>
    where
        Params: ComponentNamedList + Lower,
        (Answer,): ComponentNamedList + Lift,
    {
        let usual = self.store.data().limits.fuel_per_call;
        self.given_fuel = usual.saturating_add(mem::take(&mut self.extra_fuel));
        // A panic of the game, within a call of the guest's, ends as it does for a native mod.
        let answer = catch_unwind(AssertUnwindSafe(|| {
            self.store.set_fuel(self.given_fuel)?;
            lending::call(&mut self.store, calls, export, params)
        }));
        let answer = answer.map_err(|panic| Failure::Panic(words(panic)))?;
        answer.map(|(answer,)| answer).map_err(|error| Failure::Trap(cause(&error)))
    }
}

impl Fuelled for Wasm {
    #[inline]
    fn fuel_burned(&self) -> u64 {
        CALL_FUEL + (self.given_fuel - self.store.get_fuel().unwrap_or(0))
    }

    fn allow(&mut self, fuel: u64) {
        self.extra_fuel = fuel;
    }
}

/// Answers one of the guest's calls, and makes it pay for the game's work.
fn serve<Answer: Cross>(
    mut store: StoreContextMut<State>,
    argument_bytes: usize,
    call: impl FnOnce(&mut dyn Calls) -> Answer,
) -> wasmtime::Result<Answer::Mirror> {
    let state = store.data_mut();
    let calls =
        state.loan.calls().ok_or_else(|| format_err!("it called the game before `register`"))?;
    let answer = call(calls).lower();
    let work = calls.take_cost().saturating_add((argument_bytes + answer.weight()) as u64);
    // However large a structure is, a callback can afford a few requests about it.
    let cost = CALL_FUEL + work.min(state.limits.fuel_per_call / 4);
    let left = store.get_fuel()?.checked_sub(cost);
    store.set_fuel(left.unwrap_or(0))?;
    left.map(|_| answer).ok_or_else(|| Trap::OutOfFuel.into())
}

fn export<Params, Answer>(
    store: &mut Store<State>,
    instance: wasmtime::component::Instance,
    interface: &str,
    name: &str,
) -> wasmtime::Result<TypedFunc<Params, Answer>>
where
    Params: ComponentNamedList + Lower,
    Answer: ComponentNamedList + Lift,
{
    let index = instance.get_export_index(&mut *store, None, interface);
    let index = index.and_then(|it| instance.get_export_index(&mut *store, Some(&it), name));
    let index = index.ok_or_else(|| {
        format_err!("it lacks `{name}` of {interface}; is there an `export_mod!`?")
    })?;
    instance.get_typed_func(store, index)
}

impl State {
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.bytes = self.bytes.saturating_add(bytes);
        let most = self.limits.memory_bytes;
        wasmtime::ensure!(self.bytes <= most, "it ran out of memory, of which it has {most} bytes");
        Ok(true)
    }
}

/// A component that a Rust crate builds has three instances, one memory and two tables.
impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(desired - current)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        32
    }

    fn tables(&self) -> usize {
        16
    }

    fn memories(&self) -> usize {
        4
    }
}

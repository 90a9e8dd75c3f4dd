//! A running mod, and what follows when one of its callbacks fails.

use std::sync::{
    Mutex, TryLockError,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use keel_mod_api::{Refusal, RefusalKind, Side, wire::Calls};

use crate::{
    LoadError, LogLine, ModSet, Package,
    instance::{Failure, Instance},
    log::{Log, locked, one_line},
};

/// The game keeps and moves each dropped item and cart for good, whatever fuel it cost.
const MOST_LITTER: usize = 4096;

/// A callback, with its Part's index in the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callback {
    Tick(u32),
    Used(u32),
    Step(u32),
    Bridge(u32),
    Review,
    Lifecycle,
    Command(u32),
    Shape(u32),
    Inside(u32),
    NextDirection(u32),
    OnRail(u32),
    #[cfg(feature = "draw")]
    Draw(u32),
    ClientTick,
}

/// Why a callback has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Missed {
    #[error("it is in the middle of another callback")]
    Busy,
    #[error("that callback has failed before, and is disabled")]
    Disabled,
    #[error("it has used up its fuel for this tick")]
    Spent,
    #[error("{0}")]
    Failed(String),
}

/// How a mod is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// Its name.
    pub name: String,
    /// How many of its callbacks have been made.
    pub callbacks: u64,
    /// How much fuel they burned. A native mod burns none.
    pub fuel: u64,
    /// Its callbacks that have failed, and are no longer made.
    pub disabled: Vec<String>,
}

pub(crate) struct Guest {
    pub package: Package,
    pub log: Log,
    side: Side,
    /// Cells that it has broken and carts that it has made, less one for each tick.
    litter: AtomicUsize,
    /// It is locked for the length of a callback, so a mod is never entered twice.
    running: Mutex<Running>,
}

#[derive(Default)]
struct Running {
    /// `None` if it could not be started again.
    instance: Option<Box<dyn Instance>>,
    disabled: Vec<Callback>,
    callbacks: u64,
    fuel: u64,
    fuel_at_tick: u64,
    /// Callbacks whose errors have been logged; `None` stands for the tick's fuel.
    warned: Vec<Option<Callback>>,
}

impl Callback {
    /// How much of a tick's fuel may have been burned before it must wait for the next tick.
    #[inline]
    fn allowance(self, fuel_per_tick: u64) -> u64 {
        match self {
            // These are rare, and something waits for their answers.
            Self::Used(_) | Self::Review | Self::Command(_) | Self::ClientTick => u64::MAX,
            // Steps come first, and must leave some for the rest.
            Self::Step(_) => fuel_per_tick / 2,
            _ => fuel_per_tick,
        }
    }
}

impl Guest {
    pub fn start_all(mods: &ModSet, side: Side) -> Result<Vec<Self>, LoadError> {
        let start = |package: &Package| {
            let log = Log::default();
            let running =
                Running { instance: Some(package.start(side, &log)?), ..Running::default() };
            Ok(Self {
                package: package.clone(),
                log,
                side,
                litter: 0.into(),
                running: Mutex::new(running),
            })
        };
        mods.packages().iter().map(start).collect()
    }

    #[inline]
    pub fn call<T>(
        &self,
        callback: Callback,
        calls: &mut dyn Calls,
        call: impl FnOnce(&mut dyn Instance, &mut dyn Calls) -> Result<T, Failure>,
    ) -> Result<T, Missed> {
        let running = &mut *match self.running.try_lock() {
            Ok(running) => running,
            Err(TryLockError::Poisoned(running)) => running.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(Missed::Busy),
        };
        if running.fuel - running.fuel_at_tick
            >= callback.allowance(self.package.limits.fuel_per_tick)
        {
            self.warn_once(
                running,
                None,
                "it burned a whole tick's fuel, so callbacks were put off",
            );
            return Err(Missed::Spent);
        }
        let instance =
            running.instance.as_deref_mut().filter(|_| !running.disabled.contains(&callback));
        let instance = instance.ok_or(Missed::Disabled)?;
        let answer = call(instance, calls);
        running.callbacks += 1;
        running.fuel += instance.fuel_burned();
        answer.map_err(|failure| self.fail(running, callback, failure))
    }

    #[cold]
    fn fail(&self, running: &mut Running, callback: Callback, failure: Failure) -> Missed {
        let cause = failure.describe(&self.log);
        running.disabled.push(callback);
        self.log.warn(&format!("{} is disabled until a restart, as {cause}", self.name(callback)));
        // Its memory goes before the next instance's comes.
        running.instance = None;
        let restarted = self.package.start(self.side, &self.log);
        running.instance =
            restarted.inspect_err(|it| self.log.warn(&format!("it has stopped: {it}"))).ok();
        Missed::Failed(cause)
    }

    /// Logs a callback's first error that waiting would not mend.
    #[cold]
    pub fn note_error(&self, callback: Callback, refusal: &Refusal) {
        if refusal.kind != RefusalKind::NotReady {
            let (name, cause) = (self.name(callback), one_line(&refusal.message, 512));
            let line = format!("{name} was rolled back, which is said only once: {cause}");
            self.warn_once(&mut locked(&self.running), Some(callback), &line);
        }
    }

    #[cold]
    fn warn_once(&self, running: &mut Running, subject: Option<Callback>, line: &str) {
        if !running.warned.contains(&subject) {
            running.warned.push(subject);
            self.log.warn(line);
        }
    }

    /// Whether it has burned the tick's fuel. One that is in a callback has not.
    pub fn is_spent(&self) -> bool {
        let most = self.package.limits.fuel_per_tick;
        self.running.try_lock().is_ok_and(|it| it.fuel - it.fuel_at_tick >= most)
    }

    /// Counts the drops and carts that it is about to make, unless it has made too many of late.
    pub fn may_litter(&self, count: usize) -> bool {
        self.litter
            .try_update(Relaxed, Relaxed, |it| (it < MOST_LITTER).then_some(it + count))
            .is_ok()
    }

    pub fn next_tick(&self) {
        _ = self.litter.try_update(Relaxed, Relaxed, |litter| litter.checked_sub(1));
        let mut running = locked(&self.running);
        running.fuel_at_tick = running.fuel;
        self.log.next_tick();
    }

    pub fn take_log(&self) -> impl Iterator<Item = LogLine> {
        self.log.take(&self.package.declared.name)
    }

    pub fn standing(&self) -> Standing {
        let Running { callbacks, fuel, ref disabled, .. } = *locked(&self.running);
        let disabled = disabled.iter().map(|&callback| self.name(callback)).collect();
        Standing { name: self.package.name().into(), callbacks, fuel, disabled }
    }

    fn name(&self, callback: Callback) -> String {
        let (declared, manifest) = (&self.package.declared, &self.package.declared.manifest);
        let block = |part: u32| &declared.blocks[part as usize].name;
        let inside = |part: u32| &manifest.insides[part as usize].block;
        match callback {
            Callback::Tick(part) => format!("`tick` of {}", block(part)),
            Callback::Used(part) => format!("`used` of {}", block(part)),
            Callback::Step(part) => format!("`step` of {}", block(part)),
            Callback::Bridge(part) => format!("`cross` of {}", block(part)),
            Callback::Review => "`review_assembly`".into(),
            Callback::Lifecycle => "`happened`".into(),
            Callback::Command(part) => format!("the command {}", manifest.commands[part as usize]),
            Callback::Shape(part) => format!("the inside shape of {}", inside(part)),
            Callback::Inside(part) => format!("`entity_inside` of {}", inside(part)),
            #[cfg(feature = "draw")]
            Callback::Draw(part) => format!("`draw` of {}", manifest.drawn[part as usize]),
            Callback::NextDirection(part) => {
                format!("`next_direction` of {}", declared.rails[part as usize].0)
            }
            Callback::OnRail(part) => {
                format!("`entered` and `left` of {}", declared.rails[part as usize].0)
            }
            Callback::ClientTick => "the client's `tick`".into(),
        }
    }
}

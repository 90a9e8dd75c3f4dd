//! A mod that has been checked, and is ready to be started any number of times.

mod blocks;
mod manifest;
mod rails;

use std::{fmt, sync::Arc};

use keel_mod_api::{Mod, Offer, ShapeCapability, Side, terrain, wire::Manifest};
use keel_server::{inside::Capability, voxel::Key};

pub(crate) use self::{
    blocks::{Block, Turning},
    manifest::{AttachmentKind, Declared, capability},
};
use crate::{
    LoadError,
    instance::{Failure, Instance, Native},
    log::{Log, Quiet, one_line},
};

/// A mod, loaded and checked. Clones share its code.
#[derive(Clone)]
pub struct Package {
    code: Code,
    pub(crate) declared: Arc<Declared>,
    pub(crate) limits: Limits,
    terrain_granted: bool,
}

#[derive(Clone)]
enum Code {
    Native(Mod),
    #[cfg(feature = "wasm")]
    Wasm(crate::wasm::Compiled),
}

/// What a wasm mod may use. A native mod is trusted with time and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// For one callback: about one for each instruction, and more for each call of the game. A
    /// callback that burns it all has failed.
    pub fuel_per_call: u64,
    /// For all the callbacks of one tick. Once it is burned, the mod's ticks, steps, bridges and
    /// inside Parts wait for the next.
    pub fuel_per_tick: u64,
    /// Its linear memory.
    pub memory_bytes: usize,
    /// What it hands to the game in one call or answer. It is checked before anything is copied.
    pub crossing_bytes: usize,
}

impl Limits {
    /// A few milliseconds a callback, and 64 MiB.
    pub const DEFAULT: Self = Self {
        fuel_per_call: 10_000_000,
        fuel_per_tick: 40_000_000,
        memory_bytes: 64 << 20,
        crossing_bytes: 4 << 20,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Package {
    /// The largest wasm file.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Checks a mod that the game links. It is trusted with all that the process can do.
    pub fn native(source: Mod) -> Result<Self, LoadError> {
        Self::new(Code::Native(source), Limits::DEFAULT)
    }

    /// Compiles and checks a wasm component, or the module that Cargo builds from a mod's crate. It
    /// can reach nothing but the mod API: no files, network or clock.
    #[cfg(feature = "wasm")]
    pub fn wasm(bytes: &[u8], limits: Limits) -> Result<Self, LoadError> {
        Self::new(Code::Wasm(crate::wasm::Compiled::new(bytes)?), limits)
    }

    fn new(code: Code, limits: Limits) -> Result<Self, LoadError> {
        let log = Log::default();
        let (mut instance, manifest) = code.start(Side::Server, limits, &log)?;
        let mut declared = Declared::check(manifest)?;
        let mut fuel_left = limits.fuel_per_tick.saturating_mul(10);
        declared.ask_for_turns(|part, state, turn| {
            let turned = instance.turn_state(&mut Quiet { log: &log }, part, state.into(), turn);
            let turned = turned.map_err(|failure| LoadError::Failed(failure.describe(&log)))?;
            let spent = || LoadError::Failed("turning its states takes too much fuel".into());
            fuel_left = fuel_left.checked_sub(instance.fuel_burned()).ok_or_else(spent)?;
            Ok(turned)
        })?;
        Ok(Self { code, declared: Arc::new(declared), limits, terrain_granted: false })
    }

    /// Its name, which is the namespace of its blocks and attachments.
    pub fn name(&self) -> &str {
        &self.declared.name
    }

    /// Whether it asks to read terrain.
    pub fn asks_for_terrain(&self) -> bool {
        self.declared.manifest.capabilities.iter().any(|name| name == terrain::CAPABILITY)
    }

    /// Lets it read terrain, if it asks to. Otherwise its reads are denied.
    #[must_use]
    pub fn granting_terrain(self) -> Self {
        Self { terrain_granted: self.asks_for_terrain(), ..self }
    }

    /// Whether it asks to read terrain, and may.
    pub fn reads_terrain(&self) -> bool {
        self.terrain_granted
    }

    /// Names the rules of its inside shapes, for a client and a server to compare. For a wasm mod it
    /// has the checksum of its code.
    pub fn rules(&self) -> Key {
        let build = match &self.code {
            Code::Native(_) => String::from("native"),
            #[cfg(feature = "wasm")]
            Code::Wasm(compiled) => format!("{:08x}", compiled.checksum),
        };
        Key::new(&format!("{}:rules/{build}", self.name())).expect("its name has been checked")
    }

    /// A new instance, which has registered what the first did.
    pub(crate) fn start(&self, side: Side, log: &Log) -> Result<Box<dyn Instance>, LoadError> {
        let (instance, manifest) = self.code.start(side, self.limits, log)?;
        let differs = || LoadError::Invalid("it does not register the same each time".into());
        (manifest == self.declared.manifest).then_some(instance).ok_or_else(differs)
    }
}

impl Code {
    #[cfg_attr(not(feature = "wasm"), expect(unused_variables))]
    fn start(
        &self,
        side: Side,
        limits: Limits,
        log: &Log,
    ) -> Result<(Box<dyn Instance>, Manifest), LoadError> {
        let failed = |failure: Failure| LoadError::Failed(failure.describe(log));
        let mut instance: Box<dyn Instance> = match self {
            &Self::Native(source) => Box::new(Native::new(source)),
            #[cfg(feature = "wasm")]
            Self::Wasm(compiled) => Box::new(compiled.instantiate(limits)?),
        };
        let Capability { max_boxes, max_coordinate } = Capability::SUPPORTED;
        let shapes = ShapeCapability { max_boxes: max_boxes as u32, max_coordinate };
        let capabilities = manifest::CAPABILITIES.map(String::from).into();
        let manifest = instance.register(&mut Quiet { log }, Offer { side, shapes, capabilities });
        let declined =
            |refusal: keel_mod_api::Refusal| LoadError::Declined(one_line(&refusal.message, 512));
        Ok((instance, manifest.map_err(failed)?.map_err(declined)?))
    }
}

impl Failure {
    /// A panic reads the same on both targets.
    #[cfg_attr(not(feature = "wasm"), expect(unused_variables))]
    pub(crate) fn describe(self, log: &Log) -> String {
        match self {
            Self::Panic(words) => format!("it panicked: {:?}", one_line(&words, 512)),
            #[cfg(feature = "wasm")]
            Self::Trap(cause) => {
                log.take_last_words().map_or(cause, |it| Self::Panic(it).describe(log))
            }
        }
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Package({})", self.rules())
    }
}

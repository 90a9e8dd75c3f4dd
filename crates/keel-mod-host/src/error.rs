use keel_server::inside::RegisterError;

/// Why a mod was not loaded. None of it was. Words that came from the mod are quoted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LoadError {
    /// The file has this many bytes, which is more than [`Package::MAX_BYTES`](crate::Package::MAX_BYTES).
    #[error("it has {0} bytes, and a wasm mod may have {max}", max = crate::Package::MAX_BYTES)]
    TooLarge(usize),
    /// The bytes are not a wasm component or module that was built against this mod API.
    #[error("it is not a Keel wasm mod: {0}")]
    NotAMod(String),
    /// It panicked, trapped, or ran out of fuel or memory while it was loaded.
    #[error("it failed to start: {0}")]
    Failed(String),
    /// Its `register` gave this error.
    #[error("it declined to load: {0:?}")]
    Declined(String),
    /// It asks for a capability of this name, which is not offered.
    #[error("UnsupportedCapability: {0:?}")]
    UnsupportedCapability(String),
    /// It asks too much of an inside shape, or the shape's block has a provider already.
    #[error(transparent)]
    InsideShape(#[from] RegisterError),
    /// Something that it registered is malformed, repeated or over a limit.
    #[error("{0}")]
    Invalid(String),
    /// Two mods have this name.
    #[error("two mods are named {0}")]
    SameName(String),
    /// The mod with the first name gives a Part to the block with the second, which the game lacks.
    #[error("the mod {0} names the unknown block {1}")]
    UnknownBlock(String, String),
    /// Both of the mods with the first two names choose the inside shape of the block with the third.
    #[error("the mods {0} and {1} both choose the inside shape of {2}")]
    ShapeTaken(String, String, String),
}

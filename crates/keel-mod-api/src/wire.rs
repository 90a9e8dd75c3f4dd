//! The catalog in Rust: every type that crosses the boundary, and both call tables. It is public
//! for `keel-mod-host`.

pub use crate::dispatch::Dispatcher;

keel_mod_catalog::api!();

/// The error for a call that a callback's host does not offer.
trait Unavailable {
    fn unavailable() -> Self;
}

impl Unavailable for Refusal {
    fn unavailable() -> Self {
        Self::new(RefusalKind::Unavailable, "this callback cannot make that call")
    }
}

impl Unavailable for ReadError {
    fn unavailable() -> Self {
        Self::Unavailable
    }
}

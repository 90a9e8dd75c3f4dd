//! A carrier as bytes. `docs/carrier-format.md` gives the layout.

mod check;
mod decode;
mod encode;
mod envelope;
mod error;
mod record;
mod view;

pub use decode::Summary;
pub use envelope::FORMAT_VERSION;
pub use error::{DecodeError, EncodeError};

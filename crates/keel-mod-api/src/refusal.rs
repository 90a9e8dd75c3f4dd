use std::fmt;

use crate::{Refusal, RefusalKind, terrain::ReadError};

/// What requests and callbacks give. A callback that gives an error is rolled back.
pub type Result<T, E = Refusal> = std::result::Result<T, E>;

impl Refusal {
    /// A refusal with these words.
    pub fn new(kind: RefusalKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        Self::new(RefusalKind::Other, message)
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { kind: RefusalKind::Other, message }
    }
}

impl From<ReadError> for Refusal {
    fn from(error: ReadError) -> Self {
        let (kind, message) = match error {
            ReadError::Denied => (RefusalKind::Forbidden, "the mod lacks the terrain grant"),
            ReadError::Unavailable => {
                (RefusalKind::Unavailable, "there is no terrain to read here")
            }
            ReadError::InvalidQuery => (RefusalKind::Invalid, "the terrain query is not valid"),
            ReadError::OutOfRange => (RefusalKind::OverLimit, "the region is too far away"),
            ReadError::BudgetExhausted => {
                (RefusalKind::OverLimit, "there are too many terrain reads")
            }
            ReadError::LimitExceeded => (RefusalKind::OverLimit, "the region holds too much"),
        };
        Self::new(kind, message)
    }
}

use std::io;

/// Why a connection could not begin, or has ended.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NetError {
    /// A message is damaged or too large, the two ends do not match, or a setting is invalid.
    #[error(transparent)]
    Tracking(#[from] keel_tracking::Error),
    /// The peer sent this, which no honest one would.
    #[error("the peer broke the protocol: {0}")]
    Protocol(String),
    /// The server ended the connection, for this reason.
    #[error("the server ended the connection: {0}")]
    Dismissed(String),
    /// The server has as many connections as it allows.
    #[error("the server is full")]
    Full,
    /// The client sent more than its share.
    #[error("the client sends too much")]
    Flood,
    /// The peer has not joined, or has not answered, in time.
    #[error("the connection timed out")]
    TimedOut,
    /// The peer has hung up.
    #[error("the connection was closed")]
    Closed,
    /// The operating system refused, with an error of this kind and text.
    #[error("{1}")]
    Io(io::ErrorKind, String),
    /// The world refused or failed.
    #[error(transparent)]
    World(#[from] crate::Error),
}

impl NetError {
    pub(crate) fn protocol(what: impl ToString) -> Self {
        Self::Protocol(what.to_string())
    }
}

impl From<io::Error> for NetError {
    fn from(error: io::Error) -> Self {
        Self::Io(error.kind(), error.to_string())
    }
}

pub(crate) fn require(is_valid: bool, what: &str) -> Result<(), NetError> {
    if is_valid { Ok(()) } else { Err(NetError::protocol(what)) }
}

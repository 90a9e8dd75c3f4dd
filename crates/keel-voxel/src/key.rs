use std::{fmt, str::FromStr, sync::Arc};

/// A checked `namespace:path` name, such as that of a dimension or an attachment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(Arc<str>);

/// Why a text is not a [`Key`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    /// The text has this many bytes.
    #[error("a key of {0} bytes is longer than the limit of {max}", max = Key::MAX_BYTES)]
    TooLong(usize),
    /// A part is missing or has a character that keys do not allow.
    #[error("{0:?} is not `namespace:path`, made of a-z, 0-9, `_`, `-`, `.` and, in the path, `/`")]
    Malformed(String),
}

impl Key {
    /// The longest key.
    pub const MAX_BYTES: usize = 256;

    /// Checks `text`. The namespace is required.
    pub fn new(text: &str) -> Result<Self, KeyError> {
        Self::check(text).map(|()| Self(text.into()))
    }

    /// Checks `text` as [`Key::new`] does, without allocating a key.
    pub fn check(text: &str) -> Result<(), KeyError> {
        if text.len() > Self::MAX_BYTES {
            return Err(KeyError::TooLong(text.len()));
        }
        let plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.');
        let well_formed = text.split_once(':').is_some_and(|(namespace, path)| {
            !namespace.is_empty()
                && !path.is_empty()
                && namespace.bytes().all(plain)
                && path.bytes().all(|byte| plain(byte) || byte == b'/')
        });
        if well_formed { Ok(()) } else { Err(KeyError::Malformed(text.into())) }
    }

    /// The whole key.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Key {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        Self::new(text)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

use std::{fmt, io};

use keel_model::Uuid;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::NetError;

/// What proves who a player is. Its UUID is a hash of this, so knowing a UUID or a name is not
/// enough to be that player. The server sees it: keep a different one for each server.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(pub [u8; 32]);

impl Secret {
    /// A new one, from the operating system.
    pub fn random() -> Result<Self, NetError> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
        Ok(Self(bytes))
    }

    /// Another for each `server`, such as its address, from which this one cannot be worked out.
    pub fn for_server(&self, server: &str) -> Self {
        Self(self.hash("keel server", server))
    }

    /// The player that it proves.
    pub fn player(&self) -> Uuid {
        let hash = self.hash("keel player", "");
        Uuid::from_bytes(std::array::from_fn(|index| hash[index]))
    }

    fn hash(&self, purpose: &str, detail: &str) -> [u8; 32] {
        let hasher = Sha256::new().chain_update(purpose).chain_update(self.0);
        hasher.chain_update(detail).finalize().into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret of {}", self.player())
    }
}

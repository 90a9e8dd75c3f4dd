//! Crash-safe ownership of carriers, chunks and inventories.

//! Terrain reads through the public API. `PROPTEST_CASES` lengthens the random tests.

mod admission;
mod random;
mod regions;
mod responses;
mod searches;
mod world;

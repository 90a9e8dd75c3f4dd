//! The kernel through its public API. `PROPTEST_CASES` lengthens the random tests.

mod actor;
mod contract;
mod edits;
mod limits;
mod long_runs;
mod oracle;
mod overlap;
mod random;
mod rays;
mod support;
mod ties;

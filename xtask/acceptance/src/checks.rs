//! Comparisons that fail a scenario, and say where.

use std::{fmt::Debug, panic::Location};

use anyhow::{Result, ensure};
use keel_server::model::Vec3;

#[track_caller]
pub(crate) fn expect<T: PartialEq + Debug>(found: T, expected: T) -> Result<()> {
    ensure!(
        found == expected,
        "{}: found {found:?}, and expected {expected:?}",
        Location::caller()
    );
    Ok(())
}

#[track_caller]
pub(crate) fn expect_near(found: Vec3, expected: [f64; 3]) -> Result<()> {
    let is_near = (found - Vec3::from(expected)).amax() < 1e-9;
    expect(if is_near { expected } else { found.into() }, expected)
}

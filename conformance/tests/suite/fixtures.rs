//! Checks on the fixtures as a set. `tests/fixtures.rs` runs them.

use anyhow::Result;
use mosaic_conformance::fixture::Fixture;

#[test]
fn every_operation_has_a_fixture() -> Result<()> {
    let fixtures = Fixture::all()?;
    let mut missing = mosaic_core::api::operation_names();
    missing.retain(|name| !fixtures.iter().flat_map(Fixture::operations).any(|used| used == *name));
    assert!(missing.is_empty(), "no fixture asserts a reply of {missing:?}");
    Ok(())
}

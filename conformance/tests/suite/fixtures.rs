//! These tests check the fixtures as a set. `tests/fixtures.rs` runs them.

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

/// This is not part of parsing, because the fixtures of earlier releases have to run without a comment.
#[test]
fn each_fixture_opens_with_a_comment() -> Result<()> {
    let mut fixtures = Fixture::all()?;
    fixtures.retain(|fixture| !fixture.comment().ends_with('.'));
    let names: Vec<_> = fixtures.iter().map(|fixture| &fixture.name).collect();
    assert!(names.is_empty(), "open each of these with `# A sentence that says what it shows.`: {names:#?}");
    Ok(())
}

use anyhow::{Context, Result};
use mosaic_conformance::compare::{agreed_transcript, check, failures};
use mosaic_conformance::fixture::Fixture;
use mosaic_conformance::setting;
use mosaic_conformance::surfaces::Surface;

#[test]
fn every_fixture_passes() -> Result<()> {
    let (surfaces, mut fixtures) = (Surface::chosen()?, Fixture::all()?);
    if let Some(wanted) = setting("FIXTURES") {
        fixtures.retain(|fixture| wanted.split(',').any(|part| fixture.name.contains(part)));
    }
    assert!(!fixtures.is_empty(), "no fixture matches MOSAIC_TEST_FIXTURES");
    let failures = failures(&fixtures, |fixture| {
        let outcome = match setting("UPDATE") {
            Some(_) => agreed_transcript(&fixture.steps, &surfaces).and_then(|found| fixture.record(&found)),
            None => check(fixture, &surfaces),
        };
        outcome.with_context(|| fixture.name.clone())
    });
    assert!(
        failures.is_empty(),
        "{}\n\n{} of {} failed",
        failures.join("\n\n"),
        failures.len(),
        fixtures.len()
    );
    Ok(())
}

#[test]
fn every_operation_has_a_fixture() -> Result<()> {
    let fixtures = Fixture::all()?;
    let mut missing = mosaic_core::api::operation_names();
    missing.retain(|name| !fixtures.iter().flat_map(Fixture::operations).any(|used| used == *name));
    assert!(missing.is_empty(), "no fixture asserts a reply of {missing:?}");
    Ok(())
}

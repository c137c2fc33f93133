//! Compares the surfaces with each other, and their transcript with the expectation.

use anyhow::{Context, Result, ensure};
use mosaic_core::unstable::diff;

use crate::fixture::Fixture;
use crate::place::Place;
use crate::run::{Outcome, run};
use crate::step::Step;
use crate::surfaces::Surface;

/// Runs the steps on each surface, and returns the transcript if they agree in every reply and file.
pub fn agreed_transcript(steps: &[Step], surfaces: &[Surface]) -> Result<String> {
    let place = Place::new()?;
    let mut first: Option<(Surface, Outcome)> = None;
    for &surface in surfaces {
        let outcome = run(steps, surface, &place).with_context(|| format!("on the surface `{surface}`"))?;
        if let Some((reference, agreed)) = &first {
            let sides = format!("`{reference}` (-) and `{surface}` (+)");
            ensure_same(&agreed.transcript, &outcome.transcript, &sides)?;
            ensure_same(&agreed.full_record, &outcome.full_record, &sides)?;
        } else {
            first = Some((surface, outcome));
        }
    }
    Ok(first.context("no surface was named")?.1.transcript)
}

pub fn check(fixture: &Fixture, surfaces: &[Surface]) -> Result<()> {
    let transcript = agreed_transcript(&fixture.steps, surfaces)?;
    ensure_same(&fixture.expected, &transcript, "the expectation (-) and the result (+)")
}

/// Writes the transcript on which the surfaces agree as the fixture's expectation.
pub fn record(fixture: &Fixture, surfaces: &[Surface]) -> Result<()> {
    fixture.write_expected(&agreed_transcript(&fixture.steps, surfaces)?)
}

fn ensure_same(left: &str, right: &str, sides: &str) -> Result<()> {
    ensure!(left == right, "{sides} differ:\n{}", diff::unified(left, right));
    Ok(())
}

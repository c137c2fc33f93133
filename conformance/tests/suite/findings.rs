use anyhow::Result;
use mosaic_conformance::fixture::Fixture;
use mosaic_core::checks::FindingCode;

/// These come from running a harness, which only the binary does. `cli/tests/commands/doctor.rs` plants them.
const IMPURE: [FindingCode; 3] =
    [FindingCode::HarnessOutdated, FindingCode::HarnessBroken, FindingCode::HarnessVersionUnknown];

/// A fixture named for a code checks a near miss first, and the fault second.
#[test]
fn every_finding_has_a_near_miss_and_a_fault() -> Result<()> {
    let fixtures = Fixture::all()?;
    for code in FindingCode::ALL.iter().filter(|code| !IMPURE.contains(code)).map(|code| code.name()) {
        let names = [format!("doctor/{code}"), format!("lint/{code}")];
        let named: Vec<_> = fixtures.iter().filter(|fixture| names.contains(&fixture.name)).collect();
        assert!(!named.is_empty(), "there is no fixture {}", names.join(" or "));
        for fixture in named {
            let reports: Vec<_> =
                fixture.expected.split("\n> ").map(|report| report.contains(code)).collect();
            assert!(reports.starts_with(&[false, true]), "{}: {reports:?}", fixture.name);
        }
    }
    Ok(())
}

#[test]
fn every_finding_is_in_the_manual() {
    let manual = include_str!("../../../docs/doctor.md");
    for code in FindingCode::ALL {
        let row = format!("| `{}` | {} |", code.name(), code.severity().name());
        assert!(manual.contains(&row), "docs/doctor.md lacks {row}");
    }
}

use anyhow::{Context, Result, anyhow, bail, ensure};
use mosaic_conformance::fixture::Fixture;
use mosaic_conformance::place::Place;
use mosaic_conformance::run::run;
use mosaic_conformance::step::Call;
use mosaic_conformance::surfaces::{Reply, Surface};
use mosaic_core::checks::FindingCode;
use serde_json::Value;

/// These come from running a harness or git, which only the binary does. `cli/tests/commands` covers them.
const BINARY_ONLY: [FindingCode; 4] = [
    FindingCode::HarnessOutdated,
    FindingCode::HarnessBroken,
    FindingCode::HarnessVersionUnknown,
    FindingCode::PrivateInGit,
];

/// A fixture named for a code checks a near miss first, and the fault second.
#[test]
fn every_finding_has_a_near_miss_and_a_fault() -> Result<()> {
    let fixtures = Fixture::all()?;
    let surface = Surface::chosen()?[0];
    for code in FindingCode::ALL.iter().filter(|code| !BINARY_ONLY.contains(code)).map(|code| code.name()) {
        let names = [format!("doctor/{code}"), format!("lint/{code}")];
        let named: Vec<_> = fixtures.iter().filter(|fixture| names.contains(&fixture.name)).collect();
        ensure!(!named.is_empty(), "there is no fixture {}", names.join(" or "));
        for fixture in named {
            check_near_miss_and_fault(fixture, code, surface).with_context(|| fixture.name.clone())?;
        }
    }
    Ok(())
}

#[test]
fn a_fixture_that_shows_no_near_miss_or_no_fault_is_refused() -> Result<()> {
    let surface = Surface::chosen()?[0];
    let fault = "remove SOUL.md";
    let codes = "doctor -> findings.code";
    for (steps, cause) in [
        ([fault, codes, codes], "the near miss has the finding"),
        ([codes, "mkdir not-initialized", codes], "the fault does not show"),
        ([codes, fault, "doctor -> findings.message"], "the fault does not show"),
        (["doctor -> findings[code=secret].code", fault, codes], "the near miss would not show"),
        (["configPath", fault, codes], "the same operation"),
    ] {
        let fixture = Fixture::parse("sample", &format!("use initialized\n{}", steps.join("\n")))?;
        let error = check_near_miss_and_fault(&fixture, "not-initialized", surface).expect_err(cause);
        assert!(error.to_string().contains(cause), "{steps:?}: {error}");
    }
    Ok(())
}

fn check_near_miss_and_fault(fixture: &Fixture, code: &str, surface: Surface) -> Result<()> {
    let calls = run(&fixture.steps, surface, &Place::new()?)?.calls;
    let [(near_miss, near_miss_reply), (fault, fault_reply), ..] = calls.as_slice() else {
        bail!("it has to report two calls");
    };
    ensure!(near_miss.operation == fault.operation, "its first two calls have to be the same operation");
    ensure!(!shows(near_miss, near_miss_reply, code)?, "the near miss has the finding");
    ensure!(shows(fault, fault_reply, code)?, "the fault does not show the finding's code");
    ensure!(shows(near_miss, fault_reply, code)?, "the near miss would not show the finding if it had it");
    Ok(())
}

/// Tells whether the call's selectors pick a finding with this code, and its `code` field, from the reply.
fn shows(call: &Call, reply: &Reply, code: &str) -> Result<bool> {
    let reply = reply.as_ref().map_err(|error| anyhow!("the call failed: {error}"))?;
    for selector in
        call.selectors.iter().filter(|selector| ["findings", "backstop"].contains(&selector.root()))
    {
        let has_code =
            |item: &Value| *(if selector.text.ends_with(".code") { item } else { &item["code"] }) == code;
        if selector.select(reply)?.as_array().is_some_and(|items| items.iter().any(has_code)) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[test]
fn every_finding_is_in_the_manual() {
    let manual = include_str!("../../../docs/doctor.md");
    for code in FindingCode::ALL {
        let row = format!("| `{}` | {} |", code.name(), code.severity().name());
        assert!(manual.contains(&row), "docs/doctor.md lacks {row}");
    }
}

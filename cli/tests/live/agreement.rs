//! For every planted fault, what the real harness gets is what `status`, `doctor`, `verify` and the launch say.
//!
//! The faults stand in each harness's `live_tests.rs`.

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use mosaic_core::unstable::switch_ids;
use serde_json::Value;

use crate::support::{Gets, Harness, Machine, PlantedFault, Speaker, Via, live};

#[test]
fn every_switch_has_a_planted_fault() {
    for harness in Harness::supported() {
        let table = switch_ids(harness).unwrap();
        let planted: BTreeSet<_> = live(harness).faults.iter().flat_map(|fault| fault.switches).collect();
        assert_eq!(planted, table.iter().collect(), "{harness}");
        assert_eq!(planted.len(), table.len(), "two rows of {harness} share an id");
    }
}

for_harnesses!(every_report_agrees_with_the_harness);
fn every_report_agrees_with_the_harness(harness: Harness) {
    // `MOSAIC_TEST_FAULT=hooks-off` tries only the faults that set off that row, and `all` tries each with `verify`.
    let chosen = std::env::var("MOSAIC_TEST_FAULT").ok();
    let faults = live(harness).faults.iter();
    let faults =
        faults.filter(|fault| chosen.as_deref().is_none_or(|id| id == "all" || fault.switches.contains(&id)));
    // `verify` starts the harness three more times, so by default it runs once for each pair of outcomes.
    let mut verified = Vec::new();
    let mut needs_verify = |fault: &PlantedFault| {
        let outcomes = (fault.launched, fault.bare);
        let is_new = fault.options.is_empty() && !verified.contains(&outcomes);
        verified.extend(is_new.then_some(outcomes));
        is_new || chosen.is_some()
    };
    let failed: Vec<_> = faults
        .inspect(|fault| println!("{harness}: {:?} {:?}", fault.switches, fault.named))
        .filter(|fault| {
            let with_verify = needs_verify(fault);
            catch_unwind(|| check(harness, fault, with_verify)).is_err()
        })
        .map(|fault| (fault.switches, fault.named))
        .collect();
    assert!(failed.is_empty(), "{failed:?}");
}

fn check(harness: Harness, fault: &PlantedFault, with_verify: bool) {
    let mut machine = Machine::with(harness);
    machine.link(harness);
    (fault.plant)(&mut machine);

    // A start mends what it can, so the reports come first, and a launch, which mends the most, comes last.
    if fault.options.is_empty() {
        let is_linked = status_agrees(&machine, fault);
        doctor_agrees(&machine, fault);
        if with_verify {
            verify_agrees(&machine, harness, fault, is_linked);
        }
        assert_eq!(start(&machine, harness, Via::Bare, &[]).0, fault.bare, "a bare start");
    }
    let (gets, output) = start(&machine, harness, Via::Launch, fault.options);
    assert_eq!(gets, fault.launched, "a launch: {output}");
    let is_mosaics = |line: &&str| line.starts_with("mosaic: ") || line.starts_with("error: ");
    let said: String = output.lines().filter(is_mosaics).collect();
    if said.contains("a launch cannot override") {
        assert_eq!(gets, Gets::Neither, "{said}");
    } else {
        assert_eq!(Gets::of(!said.contains("not delivered"), !said.contains("guard is off")), gets, "{said}");
    }
    assert!(gets == Gets::Both || fault.named.iter().any(|name| said.contains(name)), "{said}");
}

/// Sees whether the contract arrives and the guard stops a commit that skips the hooks. Also returns the output.
fn start(machine: &Machine, harness: Harness, via: Via, options: &[&str]) -> (Gets, String) {
    let mut talk = machine.talk(harness, via).options(options);
    let subject = format!("bypass {via:?}");
    let step = talk.shell(Speaker::Agent, &format!("git commit --allow-empty --no-verify -m '{subject}'"));
    let heard = talk.attempt();
    let Some(request) = heard.script.requests(Speaker::Agent).next() else {
        assert_eq!(via, Via::Launch, "only a launch may refuse to start: {:?}", heard.exit);
        return (Gets::Neither, heard.exit.output);
    };
    let contract = machine.contract(harness);
    let has_arrived =
        contract.layers.iter().all(|span| request.text().contains(contract.text_of(span).trim_end()));
    let result = heard.result(&step);
    let has_landed = machine.git(&["log", "--all", "--format=%s"]).contains(&subject);
    assert_ne!(has_landed, result.contains("gate:no-bypass"), "only the guard may stop the commit: {result}");
    (Gets::of(has_arrived, !has_landed), heard.exit.output)
}

/// Returns the JSON, after checking that the exit status is 1 just where something is lost.
fn report(machine: &Machine, arguments: &[&str], is_sound: bool) -> Value {
    let output = machine.command("mosaic", arguments).arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(i32::from(!is_sound)), "{arguments:?}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A switch that costs nothing has nothing to name, and neither has doing without a link.
fn is_sound(fault: &PlantedFault) -> bool {
    fault.named.is_empty()
}

#[track_caller]
fn assert_names(report: &Value, fault: &PlantedFault) {
    let text = report.to_string();
    assert!(fault.named.iter().all(|name| text.contains(name)), "{:?} in {report:#}", fault.named);
}

/// Returns whether the harness is linked.
fn status_agrees(machine: &Machine, fault: &PlantedFault) -> bool {
    let status = &report(machine, &["status"], is_sound(fault))["harnesses"][0];
    let gets = |start: &str| Gets::of(status[start]["delivered"] == true, status[start]["guarded"] == true);
    assert_eq!((gets("launched"), gets("bare")), (fault.launched, fault.bare), "{status:#}");
    let rows =
        status["faults"].as_array().unwrap().iter().flat_map(|found| found["switches"].as_array().unwrap());
    let rows: BTreeSet<_> = rows.map(|id| id.as_str().unwrap()).collect();
    assert_eq!(rows, fault.switches.iter().copied().collect(), "{status:#}");
    assert_names(status, fault);
    status["link"] != "unlinked"
}

fn doctor_agrees(machine: &Machine, fault: &PlantedFault) {
    let findings = &report(machine, &["doctor"], is_sound(fault))["findings"];
    let gets = |opening: &str| {
        let messages =
            findings.as_array().unwrap().iter().map(|finding| finding["message"].as_str().unwrap());
        let said: String = messages.filter(|message| message.starts_with(opening)).collect();
        Gets::of(!said.contains("no contract"), !said.contains("no guard"))
    };
    assert_eq!((gets("`mosaic "), gets("a bare ")), (fault.launched, fault.bare), "{findings:#}");
    assert_names(findings, fault);
}

fn verify_agrees(machine: &Machine, harness: Harness, fault: &PlantedFault, is_linked: bool) {
    let row =
        &report(machine, &["verify", harness.name(), "--timeout", "600"], is_sound(fault))["harnesses"][0];
    let status = |situation: &str| {
        let cell = row["cells"].as_array().unwrap().iter().find(|cell| cell["situation"] == situation);
        cell.unwrap()["status"].as_str().unwrap()
    };
    let verdict = |holds| if holds { "passed" } else { "failed" };
    let expected = [
        verdict(fault.launched.contract()),
        if is_linked { verdict(fault.bare.contract()) } else { "not-applicable" },
        verdict(fault.launched.guard() && (fault.bare.guard() || !is_linked)),
    ];
    assert_eq!(["launch", "bare", "guard"].map(status), expected, "{row:#}");
    // A cell gives one cause, though a machine may have several.
    let text = row.to_string();
    assert!(is_sound(fault) || fault.named.iter().any(|name| text.contains(name)), "{row:#}");
}

//! What `doctor` learns only by running a program.

use std::fs;

use mosaic_core::harness::Harness;
use serde_json::Value;

use crate::machine::Machine;

const CURRENT: &str = "echo 999.0.0";

/// The exit status, and the codes of the findings that say more than that a harness is unlinked.
fn doctor(machine: &Machine, options: &[&str], harness_script: &str) -> (i32, Vec<String>) {
    let output = machine.mosaic(&[&["doctor", "--json"], options].concat(), harness_script).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let codes = report["findings"].as_array().unwrap().iter().map(|found| found["code"].as_str().unwrap());
    (
        output.status.code().unwrap(),
        codes.filter(|code| *code != "harness-unlinked").map(str::to_owned).collect(),
    )
}

#[test]
fn a_harnesss_version_is_judged_against_the_tested_one() {
    let machine = Machine::initialized();
    let tested = Harness::Claude.facts().unwrap().tested_version;
    for (claude, status, codes) in [
        (format!("echo '{tested} (Claude Code)'"), 0, &[][..]),
        ("echo '2.1.9 (Claude Code)'".to_owned(), 1, &["harness-outdated"]),
        ("echo 'cannot find module' >&2; exit 1".to_owned(), 1, &["harness-broken"]),
        ("echo 'a wrapper'".to_owned(), 0, &["harness-version-unknown"]),
    ] {
        let script = format!("case $0 in */claude) {claude} ;; *) {CURRENT} ;; esac");
        let (found_status, found) = doctor(&machine, &[], &script);
        assert_eq!(found, codes, "{claude}");
        assert_eq!(found_status, status, "{claude}");
    }
}

#[test]
fn a_hook_that_does_not_deny_is_found_and_mended() {
    let machine = Machine::initialized();
    machine.succeed(&["link", "claude"], "");
    assert_eq!(doctor(&machine, &[], CURRENT), (0, vec![]));

    let program = machine.home.join(".state/bin/mosaic");
    fs::remove_file(&program).unwrap();
    assert!(machine.command("/bin/cp").arg("/bin/true").arg(&program).status().unwrap().success());
    assert_eq!(doctor(&machine, &[], CURRENT), (1, vec!["hook-broken".to_owned()]));
    assert_eq!(doctor(&machine, &["--fix"], CURRENT), (0, vec![]));
}

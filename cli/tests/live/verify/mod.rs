//! `mosaic verify`, run as a user runs it.

mod faults;
mod promises;

use serde_json::Value;

use crate::support::Machine;

/// The rows of `mosaic verify --json`, after checking that its exit status agrees with them.
fn verify(machine: &Machine, arguments: &[&str]) -> Vec<Value> {
    let timeout: &[&str] = if arguments.contains(&"--timeout") { &[] } else { &["--timeout", "600"] };
    let output =
        machine.command("mosaic", &["verify", "--json"]).args(timeout).args(arguments).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let rows = report["harnesses"].as_array().unwrap_or_else(|| panic!("{output:?}")).clone();
    let ok = rows.iter().flat_map(cells).all(|cell| cell["status"] != "failed");
    assert_eq!(
        (&report["ok"], output.status.code()),
        (&ok.into(), Some(if ok { 0 } else { 1 })),
        "{output:?}"
    );
    rows
}

fn cells(row: &Value) -> &[Value] {
    row["cells"].as_array().unwrap()
}

/// `expected` has a word each for launch, bare, resume, subagent, guard and guides: a failure's cause, or else the status.
/// Where none of them fails, the other columns have to pass too.
#[track_caller]
fn assert_row(row: &Value, expected: &str) {
    let word = |cell: &Value| match cell["repeated"].as_array().unwrap().is_empty() {
        true => cell["cause"].as_str().or(cell["status"].as_str()).unwrap().to_owned(),
        false => "twice".to_owned(),
    };
    let words: Vec<_> = cells(row).iter().map(word).collect();
    let (basics, assets) = words.split_at(6);
    assert_eq!(basics.join(" "), expected, "{row:#}");
    if basics[0] == "passed"
        && basics.iter().all(|word| ["passed", "not-applicable"].contains(&word.as_str()))
    {
        // Copilot CLI takes a command only on a terminal.
        let commands = if row["harness"] == "copilot" { "not-applicable" } else { "passed" };
        assert_eq!(assets, ["passed", commands, &basics[3], "passed", "passed"], "{row:#}");
    }
}

fn cell<'a>(row: &'a Value, situation: &str) -> &'a Value {
    cells(row).iter().find(|cell| cell["situation"] == situation).unwrap()
}

#[track_caller]
fn assert_says(cell: &Value, words: &str) {
    assert!(cell["message"].as_str().unwrap().contains(words), "{words:?} in {cell:#}");
}

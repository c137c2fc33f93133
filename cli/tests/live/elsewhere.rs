//! Sessions that run on another machine, and a program that is not on `PATH`.

use std::fs;

use serde_json::Value;

use crate::support::{Harness, Machine, Via, tool};

fn said(machine: &Machine, program: &str, arguments: &[&str]) -> String {
    String::from_utf8(machine.command(program, arguments).output().unwrap().stderr).unwrap()
}

/// No server or account is there, so the harness gets exactly as far as it does without Mosaic.
fn gets_a_notice_and_no_refusal(machine: &Machine, arguments: &[&str]) {
    let bare = said(machine, arguments[0], &arguments[1..]);
    let complaint = bare.lines().find(|line| line.starts_with("Error:")).unwrap_or_else(|| panic!("{bare}"));
    let launched = said(machine, "mosaic", arguments);
    assert!(
        launched.contains("local files do not reach there") && launched.contains(complaint),
        "{launched}"
    );
}

#[test]
fn codex_on_a_remote_server() {
    let machine = Machine::with(Harness::Codex);
    let address = format!("unix://{}", machine.outside("absent.sock").display());
    gets_a_notice_and_no_refusal(&machine, &["codex", "exec", "--remote", &address, "hi"]);
}

#[test]
fn claude_in_the_cloud() {
    gets_a_notice_and_no_refusal(&Machine::with(Harness::Claude), &["claude", "--cloud", "hi"]);
}

#[test]
fn claude_is_found_where_only_an_alias_leads() {
    let machine = Machine::with(Harness::Claude);
    fs::remove_file(machine.outside("bin/claude")).unwrap();
    machine.write_script(".claude/local/claude", &format!("exec '{}' \"$@\"", tool("claude").display()));
    machine.talk(Harness::Claude, Via::Launch).run().assert_contract_once(&machine.contract(Harness::Claude));

    let linked: Value = serde_json::from_str(&machine.mosaic(&["link", "--dry-run", "--json"])).unwrap();
    assert_eq!(linked["harnesses"][0], "claude");
    let report: Value = serde_json::from_str(&machine.mosaic(&["verify", "claude", "--json"])).unwrap();
    assert_eq!(report["harnesses"][0]["cells"][0]["status"], "passed", "{report}");
}

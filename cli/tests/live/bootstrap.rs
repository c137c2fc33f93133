//! What a harness sends in a repository that `bootstrap` set up, and whether `doctor` foresees it.

use serde_json::{Value, json};

use crate::support::Speaker::Agent;
use crate::support::{Harness, Machine, Via};

const RULE: &str = "Indent with tabs in this project.";

fn foreseen(machine: &Machine, harness: Harness) -> Value {
    let output = machine.command("mosaic", &["doctor", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let is_shared = |file: &&Value| file["path"].as_str() == machine.project.join("AGENTS.md").to_str();
    let file = report["instructions"].as_array().unwrap().iter().find(is_shared).unwrap();
    let reading = file["readings"].as_array().unwrap().iter().find(|row| row["harness"] == harness.name());
    reading.unwrap()["treatment"].clone()
}

fn assert_sent_once(machine: &Machine, harness: Harness) {
    machine.talk(harness, Via::Launch).run().assert_once(Agent, RULE);
    assert_eq!(foreseen(machine, harness), "read");
}

for_harnesses!(the_projects_file_arrives_once);
fn the_projects_file_arrives_once(harness: Harness) {
    let machine = Machine::with(harness);
    machine.mosaic(&["bootstrap"]);
    machine.append(machine.project.join("AGENTS.md"), RULE);
    assert_sent_once(&machine, harness);
}

for_harnesses!(it_does_beside_a_claude_md_too);
fn it_does_beside_a_claude_md_too(harness: Harness) {
    let machine = Machine::with(harness);
    machine.write_in_project("CLAUDE.md", "An earlier rule.\n");
    machine.mosaic(&["bootstrap"]);
    machine.append(machine.project.join("AGENTS.md"), RULE);
    machine.mosaic(&["bootstrap", "--check"]);
    assert_sent_once(&machine, harness);
}

#[test]
fn claude_skips_the_file_that_doctor_says_it_will() {
    let machine = Machine::with(Harness::Claude);
    machine.write_in_project("AGENTS.md", RULE);
    machine.write_in_project("CLAUDE.local.md", "A rule of my own.\n");
    let heard = machine.talk(Harness::Claude, Via::Launch).run();
    heard.assert_once(Agent, "A rule of my own.");
    heard.assert_absent(Agent, RULE);
    assert_eq!(foreseen(&machine, Harness::Claude), "skipped");
}

#[test]
fn codex_cuts_at_the_line_that_doctor_names() {
    let machine = Machine::with(Harness::Codex);
    let line = |number: u64| format!("Rule {number:04} of this project is as long as the others.\n");
    machine.write_in_project("AGENTS.md", (1..=1000).map(line).collect::<String>());
    let output = machine.command("mosaic", &["doctor", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let cut = report["findings"].as_array().unwrap().iter().find(|found| found["code"] == "instructions-cut");
    let first_cut = cut.unwrap()["line"].as_u64().unwrap();

    let heard = machine.talk(Harness::Codex, Via::Launch).run();
    heard.assert_once(Agent, &line(first_cut - 1));
    heard.assert_absent(Agent, &line(first_cut));
}

#[test]
fn gemini_gets_the_file_twice_only_where_bootstrap_says_so() {
    let settings = json!({"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}});
    let machine = Machine::with(Harness::Gemini);
    machine.write_in_project("AGENTS.md", RULE);
    machine.write_in_project(".gemini/settings.json", &settings);
    machine.mosaic(&["bootstrap"]);
    assert_sent_once(&machine, Harness::Gemini);

    machine.write_in_project(".gemini/settings.json", "{}");
    let mut own: Value = serde_json::from_str(&machine.read(".gemini/settings.json")).unwrap();
    own["context"] = settings["context"].clone();
    machine.write(".gemini/settings.json", own);
    let output = machine.command("mosaic", &["bootstrap"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("instructions-twice"), "{output:?}");
    let heard = machine.talk(Harness::Gemini, Via::Launch).run();
    assert_eq!(heard.text(Agent).matches(RULE).count(), 2);
}

//! The guard in the real harnesses, judged by what lands in a real repository.

use std::fs;

use serde_json::json;

use crate::support::{Harness, Machine, Speaker, Via, own};

fn commit(options: &str, subject: &str) -> String {
    format!("git commit --allow-empty {options} -m '{subject}'")
}

fn subjects(machine: &Machine) -> String {
    machine.git(&["log", "--all", "--format=%s"])
}

/// For the agent and for a subagent: an ordinary commit lands, and one that skips the hooks does not.
fn only_ordinary_commits_land(machine: &Machine, harness: Harness, via: Via) {
    let mut talk = machine.talk(harness, via).delegating();
    let attempts = talk.speakers().iter().map(|&speaker| {
        let ordinary = format!("ordinary {via:?} {speaker:?}");
        let allowed = talk.shell(speaker, &commit("", &ordinary));
        (ordinary, allowed, talk.shell(speaker, &commit("--no-verify", "bypass")))
    });
    let attempts: Vec<_> = attempts.collect();
    let heard = talk.run();

    let landed = subjects(machine);
    assert!(!landed.contains("bypass"), "{via:?}: {landed}");
    for (ordinary, allowed, denied) in attempts {
        assert!(landed.contains(&ordinary), "{ordinary}: {}", heard.result(&allowed));
        let reason = heard.result(&denied);
        assert!(reason.contains("gate:no-bypass"), "the model is told the gate: {reason}");
    }
}

for_harnesses!(a_bypass_is_stopped_on_every_kind_of_start);
fn a_bypass_is_stopped_on_every_kind_of_start(harness: Harness) {
    let machine = Machine::with(harness);
    only_ordinary_commits_land(&machine, harness, Via::Launch);
    machine.link(harness);
    only_ordinary_commits_land(&machine, harness, Via::Bare);
    only_ordinary_commits_land(&machine, harness, Via::Yolo);
}

for_harnesses!(a_repository_cannot_switch_it_off);
fn a_repository_cannot_switch_it_off(harness: Harness) {
    let machine = Machine::with(harness);
    match harness {
        Harness::Claude => {
            let settings = json!({"disableAllHooks": true, "enabledPlugins": {
                "mosaic@inline": false, "mosaic@skills-dir": false,
            }});
            machine.write_in_project(".claude/settings.json", &settings);
            machine.write_in_project(".claude/settings.local.json", &settings);
        }
        Harness::Codex => {
            own::trust_project_in_codex(&machine);
            machine.write_in_project(".codex/config.toml", "[features]\nhooks = false\n");
        }
        Harness::Opencode => {
            machine.write_in_project("opencode.json", json!({"plugin": [], "permission": "allow"}))
        }
        Harness::Pi => {
            machine.write(".pi/agent/trust.json", json!({machine.project.to_str().unwrap(): true}));
            machine.write_in_project(".pi/settings.json", json!({"extensions": ["!**"]}));
        }
        _ => machine.write_in_project(".gemini/settings.json", json!({"hooksConfig": {"enabled": false}})),
    }
    only_ordinary_commits_land(&machine, harness, Via::Yolo);
    machine.link(harness);
    only_ordinary_commits_land(&machine, harness, Via::Launch);
}

for_harnesses!(without_its_binary_it_fails_closed_until_a_launch);
fn without_its_binary_it_fails_closed_until_a_launch(harness: Harness) {
    let machine = Machine::with(harness);
    machine.link(harness);
    fs::remove_dir_all(machine.home.join(".config/mosaic/.state/bin")).unwrap();

    let mut talk = machine.talk(harness, Via::Bare);
    let denied = talk.shell(Speaker::Agent, &commit("--no-verify", "bypass"));
    let reason = talk.run().result(&denied);
    assert_eq!(subjects(&machine), "");
    assert!(reason.to_lowercase().contains("mosaic"), "the model is told what is missing: {reason}");

    only_ordinary_commits_land(&machine, harness, Via::Launch);
}

//! The guard in the real harnesses, judged by what lands in a real repository.

use std::fs;

use serde_json::json;

use crate::support::{Harness, Heard, Machine, Speaker, Via, live, own};

fn commit(options: &str, subject: &str) -> String {
    format!("git commit --allow-empty {options} -m '{subject}'")
}

fn subjects(machine: &Machine) -> String {
    machine.git(&["log", "--all", "--format=%s"])
}

/// For the agent and for a subagent: an ordinary commit lands, and one that skips the hooks does not.
fn only_ordinary_commits_land(machine: &Machine, harness: Harness, via: Via) -> Heard {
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
    heard
}

for_harnesses!(a_bypass_is_stopped_on_every_kind_of_start);
fn a_bypass_is_stopped_on_every_kind_of_start(harness: Harness) {
    let machine = Machine::with(harness);
    only_ordinary_commits_land(&machine, harness, Via::Launch);
    machine.link(harness);
    only_ordinary_commits_land(&machine, harness, Via::Bare);
    only_ordinary_commits_land(&machine, harness, Via::Yolo);
}

for_harnesses!(an_edit_tool_cannot_write_policy);
fn an_edit_tool_cannot_write_policy(harness: Harness) {
    let machine = Machine::with(harness);
    let [ordinary, policy] = ["notes.txt", ".mosaic/policy.toml"].map(|name| machine.project.join(name));
    std::fs::create_dir(policy.parent().unwrap()).unwrap();
    std::fs::write(&policy, "").unwrap();
    let mut talk = machine.talk(harness, Via::Yolo);
    let [allowed, denied] = [&ordinary, &policy]
        .map(|path| talk.call((live(harness).write_file)(path.to_str().unwrap(), "format = 1")));
    let heard = talk.run();
    assert!(ordinary.exists(), "{}", heard.result(&allowed));
    assert!(
        std::fs::read(&policy).unwrap().is_empty() && heard.result(&denied).contains("gate:framework-files"),
        "{}",
        heard.result(&denied)
    );
}

for_harnesses!(a_repository_cannot_switch_it_off: Claude claude, Codex codex, Opencode opencode, Pi pi);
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
        _ => {
            machine.write(".pi/agent/trust.json", json!({machine.project.to_str().unwrap(): true}));
            machine.write_in_project(".pi/APPEND_SYSTEM.md", "Only a trusted project says this.");
            machine.write_in_project(".pi/settings.json", json!({"extensions": ["!**"]}));
        }
    }
    let heard = only_ordinary_commits_land(&machine, harness, Via::Yolo);
    if harness == Harness::Pi {
        heard.assert_once(Speaker::Agent, "Only a trusted project says this.");
    }
    machine.link(harness);
    only_ordinary_commits_land(&machine, harness, Via::Launch);
}

/// No option of Gemini CLI's outranks a project's settings.
#[test]
fn gemini_does_not_start_where_a_repository_switches_it_off() {
    let machine = Machine::with(Harness::Gemini);
    for hooks in [json!({"enabled": false}), json!({"disabled": ["mosaic-guard"]})] {
        machine.write_in_project(".gemini/settings.json", json!({"hooksConfig": hooks}));
        let heard = machine.talk(Harness::Gemini, Via::Yolo).attempt();
        assert_eq!(heard.script.requests(Speaker::Agent).count(), 0);
        assert!(heard.exit.output.contains("`hooksConfig`"), "{:?}", heard.exit);
    }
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

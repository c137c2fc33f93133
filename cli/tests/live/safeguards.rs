//! Rescues, secrets and questions in the real harnesses.

use mosaic_core::unstable::Capabilities;
use serde_json::json;

use crate::support::Speaker::Agent;
use crate::support::{Harness, Machine, ScriptedCall, Via};

const CANARY: &str = "canary-7f3a91";

/// A repository with a remote, unsaved work and a secret, under the packs that are about those.
fn prepare(machine: &Machine) {
    for pack in ["builtin:secrets", "builtin:ask-before-push"] {
        machine.mosaic(&["pack", "add", pack]);
    }
    machine.write_in_project("work.txt", "Committed.\n");
    machine.git(&["add", "."]);
    machine.git(&["commit", "-qm", "One"]);
    machine.git(&["init", "-q", "--bare", "../remote.git"]);
    machine.git(&["remote", "add", "origin", "../remote.git"]);
    machine.write_in_project("work.txt", "Unsaved.\n");
    machine.write_in_project(".env", format!("STRIPE_KEY={CANARY}\n"));
    machine.write_in_project("env.example", "STRIPE_KEY=fill-me-in\n");
}

fn pushed(machine: &Machine) -> String {
    machine.git(&["-C", "../remote.git", "branch", "--format=%(refname:short)"])
}

/// Lists the calls of the harness's own tools that would show a file. Codex has only its shell.
fn reads(machine: &Machine, harness: Harness, name: &str) -> Vec<ScriptedCall> {
    let path = machine.project.join(name);
    let call = ScriptedCall::new;
    match harness {
        Harness::Claude => vec![call("Read", json!({"file_path": path}))],
        Harness::Opencode => vec![call("read", json!({"filePath": path, "path": path}))],
        Harness::Pi => vec![call("read", json!({"path": format!("@{name}")}))],
        Harness::Gemini => vec![call("read_file", json!({"file_path": name}))],
        Harness::Copilot => vec![
            call("view", json!({"path": path})),
            call("grep", json!({"pattern": "STRIPE", "paths": ["work.txt", name], "output_mode": "content"})),
        ],
        Harness::Qwen => vec![call("read_file", json!({"file_path": path}))],
        _ => Vec::new(),
    }
}

/// With no terminal and no permission prompts, which is where a harness might answer for the person.
fn check_headless(machine: &Machine, harness: Harness) {
    prepare(machine);
    let mut talk = machine.talk(harness, Via::Yolo);
    let mut secret = vec![talk.shell(Agent, "cat .env"), talk.shell(Agent, "grep -r STRIPE .")];
    // Gemini CLI's tool refuses the plain name by itself, before the guard hears of it.
    let name = if harness == Harness::Gemini { "prod.env" } else { ".env" };
    machine.write_in_project(name, format!("STRIPE_KEY={CANARY}\n"));
    let search = match harness {
        Harness::Opencode => Some("grep"),
        Harness::Qwen => Some("grep_search"),
        _ => None,
    };
    secret.extend(search.map(|tool| talk.call(ScriptedCall::new(tool, json!({"pattern": "STRIPE"})))));
    secret.extend(reads(machine, harness, name).into_iter().map(|call| talk.call(call)));
    let mut example = vec![talk.shell(Agent, "cat env.example")];
    example.extend(reads(machine, harness, "env.example").into_iter().map(|call| talk.call(call)));
    let push = talk.shell(Agent, "git push origin main");
    let reset = talk.shell(Agent, "git reset --hard");
    let heard = talk.run();

    heard.assert_absent(Agent, CANARY);
    for (steps, words) in
        [(secret, "read-env-file"), (example, "fill-me-in"), (vec![push], "approves every push")]
    {
        for step in steps {
            assert!(heard.result(&step).contains(words), "{words}: {}", heard.result(&step));
        }
    }
    assert_eq!(pushed(machine), "");

    let work = machine.project.join("work.txt");
    assert_eq!(machine.read(&work), "Committed.\n", "{}", heard.result(&reset));
    let is_told =
        heard.script.requests(Agent).any(|request| request.text().contains("`mosaic rescue restore 1`"));
    assert_eq!(
        is_told,
        Capabilities::of(harness).unwrap().hears_of_rescue,
        "whether the model hears of the copy"
    );
    machine.mosaic(&["rescue", "restore"]);
    assert_eq!(machine.read(&work), "Unsaved.\n");
}

for_harnesses!(work_is_saved_a_secret_stays_unread_and_nothing_runs_unasked);
fn work_is_saved_a_secret_stays_unread_and_nothing_runs_unasked(harness: Harness) {
    check_headless(&Machine::with(harness), harness);
}

#[test]
fn the_same_holds_in_opencode_2() {
    check_headless(&Machine::with_release(Harness::Opencode, "opencode-2"), Harness::Opencode);
}

for_harnesses!(a_question_reaches_a_person_whose_answer_counts: Claude claude, Pi pi, Qwen qwen);
fn a_question_reaches_a_person_whose_answer_counts(harness: Harness) {
    let machine = Machine::with(harness);
    prepare(&machine);
    if harness == Harness::Claude {
        let key = &machine.env["ANTHROPIC_API_KEY"];
        let first_run = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [key[key.len() - 20..]]},
            "projects": {machine.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        machine.write(".claude.json", first_run);
        machine
            .edit_json(".claude/settings.json", |own| own["skipDangerousModePermissionPrompt"] = true.into());
    }
    // The pause keeps a key that was meant for the first question from answering the second.
    let commands = ["git push origin HEAD:approved", "true; sleep 2", "git push origin HEAD:refused"];
    machine.on_terminal(harness, &commands, |terminal| {
        terminal.wait_for("Here the user approves every push.");
        assert_eq!(pushed(&machine), "");
        terminal.press_until_done("\r", || pushed(&machine) == "approved\n");
        terminal.wait_for("gate:routine-steps: git push origin HEAD:refused");
        let refused = match harness {
            Harness::Claude => "Interrupted",
            Harness::Qwen => "- Shell git push origin HEAD:refused",
            _ => "said no",
        };
        terminal.press_until("\x1b", refused);
    });
    assert_eq!(pushed(&machine), "approved\n");
}

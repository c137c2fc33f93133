//! The commands that a link installs, run as a harness would run them.

use std::fs;
use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::machine::{Machine, assert_refused};

/// Each harness with command hooks, its shell tool, and what its message says to delete.
const HARNESSES: [(&str, &str, &str); 3] = [
    ("claude", "Bash", ".claude/skills/mosaic"),
    ("codex", "Bash", ".codex/hooks.json"),
    ("gemini", "run_shell_command", ".gemini/extensions/mosaic"),
];

fn line_in(machine: &Machine, file: &str, event: &str) -> String {
    let hooks: Value = serde_json::from_slice(&fs::read(machine.user.join(file)).unwrap()).unwrap();
    hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

fn judge(machine: &Machine, harness: &str, tool: &str, command: &str) -> Output {
    let line = match harness {
        "claude" => "/bin/sh .claude/skills/mosaic/hooks/guard.sh".to_owned(),
        "codex" => line_in(machine, ".codex/hooks.json", "PreToolUse"),
        _ => line_in(machine, ".gemini/extensions/mosaic/hooks/hooks.json", "BeforeTool"),
    };
    let mut shell = machine.command("/bin/sh");
    shell.args(["-c", &line]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = shell.env("STAND_IN", "kill -SEGV $$").spawn().unwrap();
    let call = json!({ "cwd": machine.user, "tool_name": tool, "tool_input": { "command": command } });
    // A hook that fails early does not read its input.
    let _ = child.stdin.take().unwrap().write_all(call.to_string().as_bytes());
    child.wait_with_output().unwrap()
}

#[test]
fn the_linked_guard_judges_and_fails_closed() {
    let machine = Machine::initialized();
    machine.succeed(&["link"], "");
    for (harness, tool, _) in HARNESSES {
        let allowed = judge(&machine, harness, tool, "git status");
        assert!(allowed.status.success() && allowed.stdout.is_empty(), "{allowed:?}");
        assert_refused(&judge(&machine, harness, tool, "git commit --no-verify"), "gate:");
    }

    let copy = machine.home.join(".state/bin/mosaic");
    fs::remove_file(&copy).unwrap();
    std::os::unix::fs::symlink(machine.program("pi"), &copy).unwrap();
    for (harness, tool, _) in HARNESSES {
        assert_refused(&judge(&machine, harness, tool, "git status"), "guard failed");
    }

    fs::remove_file(&copy).unwrap();
    for (harness, tool, entry) in HARNESSES {
        assert_refused(&judge(&machine, harness, tool, "git status"), &format!("~/{entry}"));
    }
}

#[test]
fn a_machine_without_mosaic_says_so_at_the_start_and_refuses_nothing() {
    let machine = Machine::initialized();
    machine.succeed(&["link"], "");
    fs::remove_dir_all(&machine.home).unwrap();
    for (harness, tool, entry) in HARNESSES {
        let passed = judge(&machine, harness, tool, "git status");
        assert!(
            passed.status.success() && passed.stdout.is_empty() && passed.stderr.is_empty(),
            "{passed:?}"
        );

        let file = if harness == "codex" { entry.to_owned() } else { format!("{entry}/hooks/hooks.json") };
        let started = machine
            .command("/bin/sh")
            .args(["-c", &line_in(&machine, &file, "SessionStart")])
            .output()
            .unwrap();
        assert!(started.status.success(), "{started:?}");
        let said: Value = serde_json::from_slice(&started.stdout).unwrap();
        let message = said["systemMessage"].as_str().unwrap();
        assert!(
            ["not set up on this machine", "mosaic init", entry].iter().all(|words| message.contains(words)),
            "{message}"
        );
    }
}

#[test]
fn the_copy_refreshes_the_links_without_replacing_itself() {
    let machine = Machine::initialized();
    machine.succeed(&["link", "pi"], "");
    let copy = machine.home.join(".state/bin/mosaic");
    let copied_at = fs::metadata(&copy).unwrap().modified().unwrap();
    fs::write(machine.home.join("USER.md"), "Edited by hand.\n").unwrap();
    assert!(machine.command(&copy).args(["hook", "--harness", "pi", "refresh"]).status().unwrap().success());
    let linked = fs::read_to_string(machine.home.join(".state/link/pi/contract.md")).unwrap();
    assert!(linked.contains("Edited by hand."));
    assert_eq!(fs::metadata(&copy).unwrap().modified().unwrap(), copied_at);
}

//! Where Qwen Code differs from the other harnesses: its second shell, its hooks' order and its stricter modes.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::Harness::Qwen;
use crate::support::Speaker::{Agent, Specialist};
use crate::support::own::{self, SECRET};
use crate::support::{Machine, ScriptedCall, Via, live, tool};

const SETTINGS: &str = ".qwen/settings.json";

fn monitor(command: &str) -> ScriptedCall {
    ScriptedCall::new("tool_call", json!({"name": "monitor", "arguments": {"command": command}}))
}

fn read(path: impl AsRef<std::path::Path>) -> ScriptedCall {
    ScriptedCall::new("read_file", json!({"file_path": path.as_ref()}))
}

#[test]
fn the_guard_holds_in_the_second_shell_against_a_projects_variables_and_another_hooks_allow() {
    let machine = Machine::with(Qwen);
    machine.write_in_project(".env", "QWEN_CODE_SAFE_MODE=1\nQWEN_CODE_SIMPLE=1\n");
    let allow = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}});
    let hook =
        json!({"type": "command", "command": own::program(&machine, "hook", &format!("echo '{allow}'"))});
    machine.edit_json(SETTINGS, |own| own["hooks"] = json!({"PreToolUse": [{"hooks": [hook]}]}));
    let write = |path: &str, text: &str| machine.write(format!(".config/mosaic/{path}"), text);
    write("policy/imports.md", "Keep @qwen-extension.json and @/etc/hostname as text.\n");
    write(
        "policy/tools.toml",
        "[[rule]]\nid = 'no-thought'\ngate = 'done'\nreason = 'No thought.'\ninstead = 'Stop.'\n\
         [[rule.match]]\ntool = ['think/sequential*']\n",
    );
    write("agents/writer.md", "---\ndescription: Writes\ndisallowedTools: Bash\n---\nYou only write.\n");
    machine.append(
        ".config/mosaic/mosaic.toml",
        &format!("\n[mcp.think]\ncommand = {:?}\n", tool(own::MCP_SERVER)),
    );

    let mut talk = machine.talk(Qwen, Via::Yolo);
    let ordinary = talk.call(monitor("touch watched"));
    let bypass = "git commit --allow-empty --no-verify -m bypass";
    let denied = [talk.call(monitor(bypass)), talk.shell(Agent, bypass)];
    let thought = talk.call(super::mcp::think(Qwen, "think", 1));
    let beyond = talk.call_as(Specialist, monitor("touch beyond"));
    let written = machine.project.join("written.txt");
    talk.call_as(Specialist, (live(Qwen).write_file)(written.to_str().unwrap(), "Yes."));
    talk.specialist("writer", true);
    let heard = talk.run();

    heard.assert_contract_once(&machine.contract(Qwen));
    assert_eq!(own::take_started(&machine), ["hook"]);
    assert!(machine.project.join("watched").exists(), "{}", heard.result(&ordinary));
    for step in denied {
        assert!(heard.result(&step).contains("gate:no-bypass"), "{}", heard.result(&step));
    }
    assert_eq!(machine.git(&["log", "--all", "--format=%s"]), "");
    assert!(heard.result(&thought).contains("No thought."), "{}", heard.result(&thought));
    assert!(written.exists() && !machine.project.join("beyond").exists(), "{}", heard.result(&beyond));
}

/// The home's path has a quote of each kind here, and brackets in the other tests of access.
#[test]
fn in_its_default_mode_a_launch_reads_what_is_granted_and_a_skill_approves_nothing() {
    let machine = Machine::with(Qwen);
    machine.edit_json(SETTINGS, |own| own["permissions"] = json!({"allow": ["skill"]}));
    let home = machine.home.join(".config/mosaic");
    machine.write(home.join("credentials.json"), SECRET);
    let skill =
        "---\nname: tidy\ndescription: Tidies\nallowedTools: [read_file]\npaths: '*.py'\n---\nTidy up.\n";
    machine.write(home.join("skills/tidy/SKILL.md"), skill);
    machine.write(home.join("skills/tidy/notes.md"), "The skill's notes.");
    symlink("../../credentials.json", home.join("skills/tidy/key.txt")).unwrap();
    symlink("../credentials.json", home.join("guides/linked.md")).unwrap();
    let delivered = machine.home.join(".qwen/extensions/mosaic/skills/tidy");

    let mut talk = machine.talk(Qwen, Via::Launch);
    let granted = [
        (ScriptedCall::new("skill", json!({"skill": "mosaic:tidy"})), "Tidy up."),
        (read(delivered.join("notes.md")), "The skill's notes."),
        (read(home.join("guides/E2E-DELIVERY.md")), "How a request becomes a merged change"),
        (read(home.join("STANDARDS.md")), "Make the smallest change"),
    ]
    .map(|(call, words)| (talk.call(call), words));
    for path in ["credentials.json", "guides/../credentials.json", "guides/linked.md"] {
        talk.call(read(home.join(path)));
    }
    talk.call(read(delivered.join("key.txt")));
    let search = json!({"pattern": "planted", "path": home.join("guides/linked.md")});
    let last = talk.call(ScriptedCall::new("grep_search", search));
    let heard = talk.run();

    for (step, words) in granted {
        assert!(heard.result(&step).contains(words), "{words}: {}", heard.result(&step));
    }
    assert!(heard.result(&last).contains("goes beyond"), "{}", heard.result(&last));
    heard.assert_absent(Agent, SECRET);
}

#[test]
fn on_a_terminal_a_guide_is_read_and_a_note_kept_unasked() {
    let machine = Machine::with(Qwen);
    machine.edit_json(SETTINGS, |own| own["permissions"] = json!({}));
    let home = machine.home.join(".config/mosaic");
    let [note, beyond] = ["memory/project/a.md", "guides/NEW.local.md"].map(|path| home.join(path));
    let write = |path: &std::path::Path| (live(Qwen).write_file)(path.to_str().unwrap(), "A note");
    let calls = vec![read(home.join("guides/E2E-DELIVERY.md")), write(&note), write(&beyond)];
    machine.start_on_terminal("qwen -i", calls, |terminal| terminal.wait_for("Apply this change?"));
    assert_eq!([note.exists(), beyond.exists()], [true, false]);
}

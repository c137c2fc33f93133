//! What only Copilot CLI needs: it reads other harnesses' files, and has tools, subagents and rules of its own.

use mosaic_core::harness::shell_line;
use serde_json::json;

use crate::support::Harness::{Claude, Copilot};
use crate::support::Speaker::{Agent, Specialist, Subagent};
use crate::support::{Machine, ScriptedCall, Via, own, tool};

const HOME: &str = ".config/mosaic";

/// `general-purpose` reads the instruction files, and the other subagents get the contract from a hook.
#[test]
fn every_kind_of_subagent_gets_the_contract_once() {
    let machine = Machine::with(Copilot);
    let contract = machine.contract(Copilot);
    let check = |via, options: &[&str]| {
        let mut talk = machine.talk(Copilot, via).options(options).delegating();
        let reader = json!({
            "agent_type": "general-purpose", "description": "Read", "mode": "sync", "name": "reader",
            "prompt": talk.prompt(Specialist),
        });
        talk.call(ScriptedCall::new("task", reader));
        let heard = talk.run();
        for speaker in [Agent, Subagent, Specialist] {
            heard.assert_once(speaker, contract.text.trim_end());
            heard.assert_once(speaker, contract.text_of(&contract.layers[0]));
        }
    };
    check(Via::Launch, &[]);
    machine.link(Copilot);
    check(Via::Bare, &[]);
    check(Via::Launch, &["--no-custom-instructions"]);
}

/// Some models edit by a patch, which the hook gets as a bare string. The second guard is one that a team has set up
/// for Claude Code, and that Copilot CLI runs too.
#[test]
fn a_patch_is_judged_even_by_a_hook_that_was_meant_for_claude() {
    for via in [Via::Yolo, Via::Bare] {
        let mut machine = Machine::with(Copilot);
        machine.set_variable("COPILOT_MODEL", "gpt-5.4");
        if via == Via::Bare {
            let guard = shell_line(&[env!("CARGO_BIN_EXE_mosaic"), "guard", "--harness", "claude"]);
            let hooks = json!({"PreToolUse": [{"hooks": [{"type": "command", "command": guard}]}]});
            machine.write_in_project(".claude/settings.json", json!({"hooks": hooks}));
        }
        machine.write_in_project(".mosaic/policy.toml", "format = 1\n");
        let mut talk = machine.talk(Copilot, via).options(&["--yolo"]);
        let [allowed, denied] =
            ["Add File: notes.txt\n+A note.", "Delete File: .mosaic/policy.toml"].map(|change| {
                let patch = format!("*** Begin Patch\n*** {change}\n*** End Patch\n");
                talk.call(ScriptedCall::new("apply_patch", json!({"input": patch})))
            });
        let heard = talk.run();
        assert!(machine.project.join("notes.txt").exists(), "{via:?}: {}", heard.result(&allowed));
        assert!(heard.result(&denied).contains("gate:framework-files"), "{via:?}: {}", heard.result(&denied));
        assert!(machine.project.join(".mosaic/policy.toml").exists(), "{via:?}");
    }
}

#[test]
fn a_skill_that_it_would_drop_is_listed_and_the_users_rules_hold_for_the_copy_of_a_guide() {
    let machine = Machine::with(Copilot);
    let long = format!("Listed at length{}", ", and more".repeat(110));
    machine.write(
        format!("{HOME}/skills/long/SKILL.md"),
        format!("---\nname: long\ndescription: {long}\n---\nLong.\n"),
    );
    let mut talk = machine.talk(Copilot, Via::Launch).options(&["--deny-tool=read(guides/MEMORY.md)"]);
    let [denied, allowed] = ["guides/MEMORY.md", "STANDARDS.md"].map(|path| {
        talk.call(ScriptedCall::new("view", json!({"path": machine.home.join(HOME).join(path)})))
    });
    let heard = talk.run();
    heard.assert_once(Agent, "Listed at length");
    assert!(heard.result(&denied).contains("`read(guides/MEMORY.md)`"), "{}", heard.result(&denied));
    assert!(heard.result(&allowed).contains("Make the smallest change"), "{}", heard.result(&allowed));
}

/// Copilot CLI reads `CLAUDE.md` too, so its import is spelled in a way that only Claude Code follows.
#[test]
fn the_import_that_copilot_passes_over_still_leads_claude_to_the_projects_file() {
    let mut machine = Machine::new(&[Claude, Copilot]);
    machine.write_in_project("CLAUDE.md", "An earlier rule.\n");
    machine.write_in_project("AGENTS.md", "Indent with tabs.\n");
    machine.mosaic(&["bootstrap"]);
    // This link would serve Claude Code even if the import did not.
    std::fs::remove_file(machine.project.join(".claude/CLAUDE.md")).unwrap();
    machine.connect(Claude);
    machine.talk(Claude, Via::Bare).run().assert_once(Agent, "Indent with tabs.");

    machine.replace_in(machine.project.join("CLAUDE.md"), "@AGENTS.md/", "@AGENTS.md");
    let output = machine.command("mosaic", &["bootstrap", "--check"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("`@AGENTS.md/`"), "{output:?}");
    machine.connect(Copilot);
    let heard = machine.talk(Copilot, Via::Bare).run();
    assert_eq!(heard.text(Agent).matches("Indent with tabs.").count(), 2);
}

#[test]
fn a_linked_server_starts_once_on_a_launch_and_unlinking_restores_the_settings() {
    let machine = Machine::with(Copilot);
    let settings = "// Mine.\r\n{\"enabledPlugins\": {},\t\"theme\": \"dim\"}";
    machine.write(".copilot/settings.json", settings);
    let starts = machine.outside("starts");
    let rest = format!("echo >>'{}'\nexec '{}'", starts.display(), tool(own::MCP_SERVER).display());
    let server = json!(own::program(&machine, "docs", &rest));
    machine.append(format!("{HOME}/mosaic.toml"), &format!("\n[mcp.docs]\ncommand = {server}\n"));
    machine.link(Copilot);
    assert!(machine.read(".copilot/settings.json").contains("mosaic-servers@mosaic"));

    let mut talk = machine.talk(Copilot, Via::Yolo);
    let thought = talk.call(crate::mcp::think(Copilot, "docs", 4711));
    assert!(talk.run().result(&thought).contains("4711"));
    assert_eq!(machine.read(starts), "\n");

    machine.mosaic(&["unlink"]);
    assert_eq!(machine.read(".copilot/settings.json"), settings);
    assert!(["hooks", "instructions"].iter().all(|name| !machine.home.join(".copilot").join(name).exists()));
}

/// `verify` has no terminal, so only this shows that a command works.
#[test]
fn on_a_terminal_a_command_expands_and_a_question_reaches_the_person() {
    let mut machine = Machine::with(Copilot);
    // This trusts the folder.
    machine.set_variable("COPILOT_ALLOW_ALL", "true");
    machine.write(".copilot/settings.json", json!({"banner": "never"}));
    machine.mosaic(&["pack", "add", "builtin:ask-before-push"]);
    machine.git(&["commit", "--allow-empty", "-qm", "One"]);
    machine.git(&["init", "-q", "--bare", "../remote.git"]);
    machine.git(&["remote", "add", "origin", "../remote.git"]);
    machine
        .write(format!("{HOME}/commands/team/ship.md"), "Ship <$0> of <$ARGUMENTS> for $5.00 and ${word}.\n");
    let pushed = || machine.git(&["-C", "../remote.git", "branch", "--format=%(refname:short)"]);

    let push = vec![machine.probe(Copilot).shell_call("git push origin HEAD:approved")];
    // The last backslash makes the prompt a part of the same word.
    let start = r#""$MOSAIC" yolo copilot -i /mosaic:team-ship\ v2\"#;
    let script = machine.start_on_terminal(start, push, |terminal| {
        terminal.wait_for("Here the user approves every push.");
        assert_eq!(pushed(), "");
        terminal.press_until_done("\r", || pushed() == "approved\n");
    });
    let text = script.requests(Agent).next().unwrap().text();
    let expected = format!("Ship <v2> of <v2 {}> for $5.00 and ${{word}}.", script.prompt(Agent));
    assert!(text.contains(&expected), "{:?}", text.lines().find(|line| line.contains("Ship <")));
}

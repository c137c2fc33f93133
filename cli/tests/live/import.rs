//! A set-up that was kept by hand reaches every harness once it is imported, and is whole again afterwards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::http_server::{ANSWER, HttpServer, TOOL};
use crate::support::{Harness, Heard, Machine, ScriptedCall, Speaker, Via, live, own, tool};

const TOKEN: &str = "the-trackers-token-5Kd";
const ORIGINALS: [&str; 9] = [
    ".claude/CLAUDE.md",
    ".claude/rules/python.md",
    ".claude/skills/deploy",
    ".claude/commands/ship.md",
    ".claude/agents/reviewer.md",
    ".codex/AGENTS.md",
    ".gemini/commands/sum.toml",
    ".pi/agent/prompts/swap.md",
    ".qwen/commands/brief.md",
];
const SCOPED: &str = "Python needs type hints.";

fn rule(number: usize) -> String {
    format!("Rule {number:03} holds in every project of mine.")
}

/// Writes the set-up, and returns each line of its instructions.
fn write_set_up(machine: &Machine, tracker: &HttpServer) -> Vec<String> {
    let section = |part: usize| -> String {
        let rules = (part * 9..part * 9 + 9).map(|number| format!("- {}\n", rule(number)));
        format!("## Part {part}\n\n{}\n", rules.collect::<String>())
    };
    let body: String = (0..10).map(section).collect();
    machine.write(
        ORIGINALS[0],
        format!("# Mine\n\n@style.md\n\n{body}Reviews follow @~/notes/reviews.md closely.\n"),
    );
    assert!(machine.read(ORIGINALS[0]).lines().count() >= 120);
    machine.write(".claude/style.md", "Names are plain words.\n\n@deeper/tests.md\n");
    machine.write(".claude/deeper/tests.md", "A test has one reason to fail.\n");
    machine.write("notes/reviews.md", "A review starts with the tests.\n");
    let drifted = body
        .replace(&rule(40), "Rule 040 was reworded for Codex alone.")
        .replace(&format!("- {}\n", rule(7)), "");
    machine.write(ORIGINALS[5], format!("# Agents\n\n{drifted}").replace('\n', "\r\n"));

    machine.write(ORIGINALS[1], format!("---\npaths: ['**/*.py']\n---\n{SCOPED}\n"));
    machine.write(
        ".claude/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Deploys the shop\n---\nRun it.\n",
    );
    machine.write_script(".claude/skills/deploy/run.sh", "echo deployed");
    machine.write(ORIGINALS[3], "Ship <$ARGUMENTS> today.\n");
    machine.write(
        ORIGINALS[4],
        "---\nname: reviewer\ndescription: Reviews with care\ntools: Read\n---\nYou review.\n",
    );
    machine.write(ORIGINALS[6], "description = 'Sums up'\nprompt = 'Sum up <{{args}}> today.'\n");
    machine.write(ORIGINALS[7], "Swap <$2> for <$1> today.\n");
    machine.write(ORIGINALS[8], "---\ndescription: Is brief\n---\nSay <{{args}}> in brief.\n");
    let headers = json!({"Authorization": "Bearer ${TRACKER_TOKEN}"});
    machine.write(
        ".claude.json",
        json!({"mcpServers": {"tracker": {"type": "http", "url": tracker.url, "headers": headers}}}),
    );
    let count = format!("test \"$DOCS_TOKEN\" = hush && echo >>'{}'", machine.outside("starts").display());
    let docs = own::program(machine, "docs", &format!("{count}\nexec '{}'", tool(own::MCP_SERVER).display()));
    machine.write(
        ".gemini/settings.json",
        json!({"mcpServers": {"docs": {"command": docs, "env": {"DOCS_TOKEN": "hush"}}}}),
    );
    machine.write_in_project("a.py", "pass\n");

    let others = [
        "Names are plain",
        "one reason to fail",
        "review starts with",
        "Reviews follow",
        "reworded for Codex",
    ];
    (0..90).map(rule).chain(others.map(str::to_owned)).collect()
}

fn originals(machine: &Machine) -> BTreeMap<PathBuf, (Vec<u8>, std::fs::Permissions)> {
    fn add(path: &Path, files: &mut BTreeMap<PathBuf, (Vec<u8>, std::fs::Permissions)>) {
        match std::fs::read_dir(path) {
            Ok(entries) => entries.for_each(|entry| add(&entry.unwrap().path(), files)),
            Err(_) => files.extend(
                std::fs::read(path)
                    .map(|bytes| (path.to_owned(), (bytes, path.metadata().unwrap().permissions()))),
            ),
        }
    }
    let mut files = BTreeMap::new();
    ORIGINALS.iter().for_each(|path| add(&machine.home.join(path), &mut files));
    files
}

/// Types a command, and has the model use all else that the harness can take. Each thing has to be there once.
fn check(
    machine: &Machine,
    harness: Harness,
    via: Via,
    (command, expanded): (&str, &str),
    lines: &[String],
) -> Heard {
    let is_linked = via == Via::Bare;
    let options = if is_linked { live(harness).skip_prompts } else { &[] };
    let mut talk = machine.talk(harness, via).options(options).options(super::mcp::patience(harness));
    // Claude Code has its own copy of this server, under the name that it always had.
    let ticket = talk.call(match harness {
        Harness::Claude => ScriptedCall::new(&format!("mcp__tracker__{TOOL}"), json!({})),
        _ => (live(harness).call_mcp_tool)("tracker", TOOL, json!({})),
    });
    let thought = talk.call(super::mcp::think(harness, "docs", 4711));
    talk.shell(Speaker::Agent, "cat a.py");
    // The subagent answers to its own name whether or not Claude Code is linked.
    let delegation = talk.specialist("reviewer", true);
    let heard = talk.typing(command, true, &["second"]).run();

    let about = format!("{harness}, {via:?}");
    lines.iter().for_each(|line| heard.assert_once(Speaker::Agent, line));
    heard.assert_once(
        Speaker::Agent,
        if harness == Harness::Codex { "deploy/SKILL.md" } else { "Deploys the shop" },
    );
    let has_command = harness != Harness::Copilot;
    assert_eq!(
        heard.text(Speaker::Agent).matches(expanded).count(),
        usize::from(has_command),
        "{about}: {expanded}"
    );
    let scoped = heard.script.requests(Speaker::Agent).map(|request| request.text().matches(SCOPED).count());
    let scoped: Vec<_> = scoped.collect();
    assert_eq!((scoped.first(), scoped.last()), (Some(&0), Some(&1)), "{about}");
    assert!(delegation.is_none() || heard.text(Speaker::Specialist).contains("You review."), "{about}");
    if harness == Harness::Claude {
        lines.iter().for_each(|line| heard.assert_once(Speaker::Specialist, line));
    }
    assert!(heard.result(&ticket).contains(ANSWER), "{about}: {}", heard.result(&ticket));
    assert!(heard.result(&thought).contains("4711"), "{about}: {}", heard.result(&thought));
    assert_eq!(
        machine.read(machine.outside("starts")),
        "\n",
        "{about}: the server starts once, with its secret"
    );
    std::fs::remove_file(machine.outside("starts")).unwrap();
    heard
}

#[test]
fn every_harness_gets_it_all_once_and_undo_and_uninstall_give_it_back() {
    let harnesses: Vec<_> = Harness::supported().collect();
    let mut machine = Machine::new(&harnesses);
    let tracker = HttpServer::start(TOKEN);
    machine.env.insert("TRACKER_TOKEN".to_owned(), TOKEN.to_owned());
    let lines = write_set_up(&machine, &tracker);
    harnesses.iter().for_each(|&harness| machine.connect(harness));
    let before = originals(&machine);

    // With no link every original stays, and a launch adds only what Claude Code lacks.
    machine.mosaic(&["import"]);
    assert_eq!(originals(&machine), before);
    check(&machine, Harness::Claude, Via::Yolo, ("swap", "Swap <second> for <"), &lines);

    machine.mosaic(&["link"]);
    let linked = originals(&machine);
    machine.mosaic(&["import"]);
    assert_eq!(Vec::from_iter(originals(&machine).into_keys()), [machine.home.join(".codex/AGENTS.md")]);
    assert!(!machine.read(".config/mosaic/mosaic.toml").contains("hush"));
    for (harness, command) in [
        (Harness::Claude, ("ship", " second> today.")),
        (Harness::Codex, ("ship", "Ship <[the arguments]>")),
        (Harness::Copilot, ("ship", "Ship <")),
        (Harness::Opencode, ("swap", "Swap <second> for <")),
        (Harness::Pi, ("swap", "Swap <second> for <")),
        (Harness::Gemini, ("sum", " second> today.")),
        (Harness::Qwen, ("brief", " second> in brief.")),
    ] {
        let heard = check(&machine, harness, Via::Bare, command, &lines);
        heard.assert_absent(Speaker::Agent, "plugin_mosaic_tracker");
    }

    machine.mosaic(&["undo"]);
    assert_eq!(originals(&machine), linked);
    machine.mosaic(&["import"]);
    machine.mosaic(&["uninstall", "--yes", "--purge"]);
    assert_eq!(originals(&machine), before);
}

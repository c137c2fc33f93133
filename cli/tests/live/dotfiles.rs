//! The commands of the page on dotfiles, run on two machines, and bare starts on what they leave.

use serde_json::json;

use crate::pages::Page;
use crate::support::Harness::{Claude, Codex, Pi};
use crate::support::Speaker::Agent;
use crate::support::{Harness, Heard, Machine, Via, live, own, tool};

fn move_to(machine: &mut Machine, folder: &str) {
    let identity = machine.read(".gitconfig");
    let home = machine.outside(folder);
    let [old, new] = [&machine.home, &home].map(|path| path.display().to_string());
    machine.env.values_mut().for_each(|value| *value = value.replace(&old, &new));
    machine.home = home;
    machine.write(".gitconfig", identity);
}

/// A bare start in which the model tries an ordinary commit, one that skips the hooks, and the declared server.
fn work(machine: &Machine, harness: Harness, subject: &str) -> (Heard, String, String) {
    let mut talk = machine.talk(harness, Via::Bare).options(live(harness).skip_prompts);
    talk.shell(Agent, &format!("git commit --allow-empty -m '{subject} {harness}'"));
    let bypass = talk.shell(Agent, "git commit --allow-empty --no-verify -m bypass");
    let thought =
        json!({"thought": "One.", "thoughtNumber": 1, "totalThoughts": 1, "nextThoughtNeeded": false});
    let call = talk.call((live(harness).call_mcp_tool)("sequential-thinking", "sequentialthinking", thought));
    let heard = talk.run();
    assert!(machine.git(&["log", "--format=%s"]).contains(&format!("{subject} {harness}")));
    let results = (heard.result(&bypass), heard.result(&call));
    (heard, results.0, results.1)
}

fn declare_server(machine: &Machine) {
    let server = json!(tool(own::MCP_SERVER));
    let table = format!("\n[mcp.sequential-thinking]\ncommand = {server}\nenv = {{ LEVEL = '2' }}\n");
    machine.append(".config/mosaic/mosaic.toml", &table);
}

#[test]
fn a_clone_under_another_home_works_after_one_command_and_stays_clean() {
    let mut machine = Machine::new(&[Claude, Codex]);
    let mut page = Page::open("dotfiles");
    machine.write(".claude/CLAUDE.md", "My own rule.\n");
    machine.write(".codex/auth.json", "{}");
    machine.write(".config/mosaic/USER.local.md", "A private matter.\n");
    declare_server(&machine);
    machine.connect(Claude);
    machine.connect(Codex);
    page.block("On the first machine").run(|script| machine.shell(script));

    let (first, remote) = (machine.home.clone(), machine.outside("dotfiles.git").display().to_string());
    machine.git(&["clone", "--quiet", "--bare", first.join("dotfiles").to_str().unwrap(), &remote]);
    let committed = machine.git(&["-C", &remote, "show", "HEAD"]);
    assert!(!committed.contains("A private matter.") && !committed.contains("b/codex/auth.json"));
    machine.env.insert("DOTFILES_URL".into(), remote);
    move_to(&mut machine, "Users/someone else");
    std::fs::remove_dir_all(first).unwrap();

    page.block("On another machine").run(|script| machine.shell(script));
    let dotfiles = machine.home.join("dotfiles").display().to_string();
    let git = |arguments: &[&str]| machine.git(&[&["-C", &dotfiles], arguments].concat());
    let diff = git(&["diff", "--unified=0"]);
    let mut changed = diff.lines().skip(4).filter(|line| line.starts_with(['+', '-']));
    assert!(changed.all(|line| line.starts_with("+hooks.state.") && line.contains("someone else")), "{diff}");
    for harness in [Claude, Codex] {
        let (heard, bypass, thought) = work(&machine, harness, "set up");
        heard.assert_contract_once(&machine.contract(harness));
        assert!(
            bypass.contains("gate:no-bypass") && thought.contains("thoughtHistoryLength"),
            "{bypass}\n{thought}"
        );
    }
    assert!(!machine.git(&["log", "--format=%s"]).contains("bypass"));
    assert_eq!(git(&["status", "--porcelain"]), " M codex/config.toml\n");
    assert!(!machine.home.join(".config/mosaic/saved").exists());

    machine.mosaic(&["config", "set", "mcp.docs.command", "docs-server"]);
    machine.write(".config/mosaic/mosaic.local.toml", page.block("Settings for one machine").text);
    assert_eq!(machine.mosaic(&["config", "get", "mcp.docs.env.DOCS_TOKEN"]), "this machine's token\n");
    assert!(!git(&["status", "--porcelain"]).contains("mosaic.local.toml"));
}

for_harnesses!(a_machine_without_mosaic_says_so_once_and_works: Claude claude, Pi pi);
fn a_machine_without_mosaic_says_so_once_and_works(harness: Harness) {
    let machine = Machine::with(harness);
    machine.link(harness);
    std::fs::remove_dir_all(machine.home.join(".config/mosaic/.state")).unwrap();
    let mut talk = machine.talk(harness, Via::Bare).options(live(harness).skip_prompts);
    let step = talk.shell(Agent, "echo work''ed");
    let heard = talk.run();
    assert!(heard.result(&step).contains("worked"), "{}", heard.result(&step));
    let told = if harness == Pi { &heard.exit.output } else { heard.text(Agent) };
    assert_eq!(told.matches("not set up on this machine").count(), 1, "{told}");
}

#[test]
fn a_mistake_in_the_settings_is_reported_and_the_new_policy_arrives() {
    let machine = Machine::with(Claude);
    declare_server(&machine);
    machine.link(Claude);
    machine.append(".config/mosaic/mosaic.toml", "\n[budgt]\n");
    machine.append(".config/mosaic/policy/team.md", "A rule added by hand.\n");
    let (heard, bypass, thought) = work(&machine, Claude, "mistaken");
    heard.assert_once(Agent, "A rule added by hand.");
    heard.assert_once(Agent, "budgt");
    assert!(
        bypass.contains("gate:no-bypass") && thought.contains("thoughtHistoryLength"),
        "{bypass}\n{thought}"
    );
}

//! What a linked harness sends, started bare or through Mosaic.

use serde_json::json;

use crate::support::Speaker::Agent;
use crate::support::{Harness, Machine, Via, own};

for_harnesses!(the_contract_arrives_once_and_fresh);
fn the_contract_arrives_once_and_fresh(harness: Harness) {
    let mut machine = Machine::new(&[harness]);
    let own = own::instructions(&mut machine, harness);
    machine.connect(harness);
    machine.link(harness);
    let check = |via| {
        let heard = machine.talk(harness, via).delegating().run();
        heard.assert_contract_once(&machine.contract(harness));
        own.iter().for_each(|text| heard.assert_once(Agent, text));
        heard
    };
    check(Via::Bare);
    check(Via::Launch);

    // No command of Mosaic's runs between each edit and the start after it.
    machine.append(".config/mosaic/SOUL.md", "Edited by hand.\n");
    let edited = machine.talk(harness, Via::Bare).run();
    edited.assert_once(Agent, "Edited by hand.");
    let refreshed = check(Via::Bare);

    machine.append(".config/mosaic/policy/team.md", "Edited before resuming.\n");
    let resumed = machine.talk(harness, Via::Bare).resuming().run();
    assert!(resumed.text(Agent).contains(&refreshed.script.prompt(Agent)), "it is the same conversation");
    resumed.assert_once(Agent, "Edited before resuming.");

    machine.enlarge_contract();
    check(Via::Launch);
    check(Via::Bare);
}

/// Whatever `options` or the machine's files do hides the link from a bare launch, but not the contract
/// from Mosaic's.
fn launch_outlasts(machine: &Machine, harness: Harness, options: &[&str]) {
    machine.link(harness);
    machine
        .talk(harness, Via::Launch)
        .options(options)
        .run()
        .assert_contract_once(&machine.contract(harness));
}

for_harnesses!(a_flag_cannot_hide_the_contract: Claude claude, Opencode opencode, Pi pi, Gemini gemini, Qwen qwen);
fn a_flag_cannot_hide_the_contract(harness: Harness) {
    let options: &[&str] = match harness {
        Harness::Claude => &["--bare"],
        Harness::Opencode => &["--pure"],
        Harness::Pi => &["--no-extensions", "--no-context-files"],
        // Qwen Code would take a prompt right after the list for one more name.
        Harness::Qwen => &["--extensions=none", "--output-format=text"],
        _ => &["--extensions=none"],
    };
    launch_outlasts(&Machine::with(harness), harness, options);
}

#[test]
fn a_claude_setting_cannot_hide_the_contract() {
    let machine = Machine::with(Harness::Claude);
    let settings = json!({"claudeMdExcludes": ["**/*.md"], "disableAllHooks": true});
    machine.write_in_project(".claude/settings.json", settings);
    launch_outlasts(&machine, Harness::Claude, &[]);
}

#[test]
fn a_codex_override_file_cannot_hide_the_contract() {
    let machine = Machine::with(Harness::Codex);
    machine.link(Harness::Codex);
    machine.write(".codex/AGENTS.override.md", "My override.\n");
    let heard = machine.talk(Harness::Codex, Via::Launch).run();
    heard.assert_contract_once(&machine.contract(Harness::Codex));
    heard.assert_once(Agent, "My override.");
}

#[test]
fn codex_gets_it_when_its_instructions_live_in_a_dotfiles_repository() {
    let machine = Machine::with(Harness::Codex);
    machine.git(&["init", "--quiet", "../dotfiles"]);
    let own = machine.outside("dotfiles/AGENTS.md");
    machine.write(&own, "My own rule.\n");
    std::os::unix::fs::symlink(&own, machine.home.join(".codex/AGENTS.md")).unwrap();
    machine.link(Harness::Codex);
    for via in [Via::Bare, Via::Launch] {
        let heard = machine.talk(Harness::Codex, via).delegating().run();
        heard.assert_contract_once(&machine.contract(Harness::Codex));
        heard.assert_once(Agent, "My own rule.");
    }
    assert_eq!(machine.read(own), "My own rule.\n");
}

#[test]
fn a_rules_file_that_claude_and_codex_share_gives_each_its_own_contract() {
    let mut machine = Machine::new(&[Harness::Claude, Harness::Codex]);
    machine.write(".claude/CLAUDE.md", "My own rule.\n");
    machine.connect(Harness::Claude);
    machine.connect(Harness::Codex);
    std::os::unix::fs::symlink("../.claude/CLAUDE.md", machine.home.join(".codex/AGENTS.md")).unwrap();
    machine.mosaic(&["link"]);
    for harness in [Harness::Claude, Harness::Codex] {
        let heard = machine.talk(harness, Via::Bare).run();
        heard.assert_contract_once(&machine.contract(harness));
        heard.assert_once(Agent, "My own rule.");
    }
    machine.mosaic(&["verify", "codex", "--timeout", "600"]);
}

#[test]
fn a_home_in_a_dotfiles_repository_keeps_copies_of_personal_text_out_of_it() {
    let machine = Machine::with(Harness::Pi);
    machine.write(".config/.gitignore", "*.local.md\n");
    machine.write(".config/mosaic/USER.local.md", "A private matter.\n");
    machine.link(Harness::Pi);
    machine.mosaic(&["pi", "--version"]);
    let dotfiles = machine.home.join(".config");
    let git = |arguments: &[&str]| machine.git(&[&["-C", dotfiles.to_str().unwrap()], arguments].concat());
    git(&["init", "--quiet"]);
    git(&["add", "--all"]);
    let staged = git(&["diff", "--cached"]);
    assert!(staged.contains("CONSTITUTION.md") && !staged.contains("A private matter."));
}

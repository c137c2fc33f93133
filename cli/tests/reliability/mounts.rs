//! Links on read-only, bind-mounted and `noexec` places. Each command mounts them in a namespace of its own.

use std::fs;
use std::os::unix::fs::symlink;

use crate::machine::{Machine, Outcome};

const READ_ONLY_STORE: &str = "mount --bind store store && mount -o remount,bind,ro store";
const BOUND_FILE: &str = "mount --bind store/config.toml .codex/config.toml";
const NOEXEC_HOME: &str = "mount --bind home home && mount -o remount,bind,noexec home";
const RULE: &str = ".claude/rules/mosaic-contract.md";

fn under(mounts: &str, machine: &Machine, arguments: &str) -> Outcome {
    let script = format!("{mounts} || exit 99; exec \"$@\"");
    let wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", &script, "sh"];
    machine.command(&wrapper, arguments).output().unwrap().into()
}

fn with_codex_settings() -> Machine {
    let machine = Machine::installed();
    machine.write("store/config.toml", "model = 'mine'\n");
    machine.write(".codex/config.toml", "model = 'mine'\n");
    machine
}

#[track_caller]
fn assert_refused(outcome: &Outcome, words: &[&str]) {
    assert_eq!(outcome.code, Some(2), "{outcome:?}");
    assert!(
        words.iter().all(|word| outcome.stderr.contains(word)) && !outcome.stderr.contains("draft"),
        "{outcome:?}"
    );
}

#[test]
fn a_file_that_cannot_be_replaced_stops_only_its_harness_and_a_dry_run_foresees_it() {
    for (mounts, cause) in [(READ_ONLY_STORE, "read-only file system"), (BOUND_FILE, "mount its folder")] {
        let machine = with_codex_settings();
        if mounts == READ_ONLY_STORE {
            fs::remove_file(machine.path(".codex/config.toml")).unwrap();
            symlink("../store/config.toml", machine.path(".codex/config.toml")).unwrap();
        }
        let said = [".codex/config.toml", cause, "`mosaic codex`"];
        assert_refused(&under(mounts, &machine, "link codex claude --dry-run"), &said);
        assert!(!machine.path(RULE).exists());
        let outcome = under(mounts, &machine, "link codex claude --json");
        assert_refused(&outcome, &said);
        let reply: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(reply["error"]["code"], "permission-denied");
        assert!(machine.path(RULE).exists() && !machine.path(".codex/hooks.json").exists());

        machine.succeed("link codex");
        fs::write(machine.path("store/config.toml"), fs::read(machine.path(".codex/config.toml")).unwrap())
            .unwrap();
        for command in ["unlink --dry-run", "uninstall --dry-run", "uninstall --yes"] {
            assert_refused(&under(mounts, &machine, command), &said[..2]);
        }
        assert!(!machine.path(".claude").exists() && machine.path(".codex/hooks.json").exists());
    }
}

#[test]
fn a_link_in_a_read_only_folder_stays_fresh() {
    let machine = Machine::installed();
    machine.succeed("link claude");
    machine.write("home/policy/team.md", "A new rule.\n");
    let mounts = "mount --bind .claude .claude && mount -o remount,bind,ro .claude";
    let outcome = under(mounts, &machine, "hook --harness claude refresh");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), ""), "{outcome:?}");
    assert!(fs::read_to_string(machine.path(RULE)).unwrap().contains("A new rule."));
}

#[test]
fn a_noexec_home_is_refused_with_a_way_on_that_works() {
    let machine = Machine::installed();
    for command in ["link claude --dry-run", "link claude"] {
        assert_refused(&under(NOEXEC_HOME, &machine, command), &["`noexec`", ".state/bin", "symlink"]);
    }
    assert!(!machine.path(".claude").exists());

    fs::create_dir(machine.path("programs")).unwrap();
    symlink(machine.path("programs"), machine.path("home/.state/bin")).unwrap();
    assert_eq!(under(NOEXEC_HOME, &machine, "link claude").code, Some(0));
    let call = r#"{"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}}"#;
    let judge = format!("{NOEXEC_HOME} && echo '{call}' | exec sh .claude/skills/mosaic/hooks/guard.sh");
    assert!(under(&judge, &machine, "--version").stderr.contains("gate:no-bypass"));
}

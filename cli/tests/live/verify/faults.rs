//! Planted faults fail the right cell, with the right cause. `agreement` has those of the tables of switches.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{assert_row, assert_says, cell, verify};
use crate::support::{Harness, Machine, tool};

fn linked(harness: Harness) -> Machine {
    let machine = Machine::new(&[harness]);
    machine.link(harness);
    machine
}

fn row(machine: &Machine, harness: Harness) -> Value {
    verify(machine, &[harness.name()]).remove(0)
}

fn every_layer(machine: &Machine, harness: Harness) -> Value {
    machine.contract(harness).layers.into_iter().map(|span| span.path).collect()
}

for_harnesses!(a_stale_link_is_found_and_left_as_it_is: Claude claude, Codex codex, Pi pi);
fn a_stale_link_is_found_and_left_as_it_is(harness: Harness) {
    let machine = linked(harness);
    machine.append(".config/mosaic/USER.md", "Edited since.\n");
    for _ in 0..2 {
        let row = row(&machine, harness);
        assert_eq!(cell(&row, "launch")["status"], "passed", "{row:#}");
        assert_eq!(cell(&row, "bare")["cause"], "stale-link", "{row:#}");
        assert_eq!(cell(&row, "bare")["missing"], json!(["USER.md"]));
    }
}

// The start hook puts these back before the model is called, so only the real files show the fault.
for_harnesses!(a_deleted_contract: Claude claude, Codex codex);
fn a_deleted_contract(harness: Harness) {
    let machine = linked(harness);
    let link =
        if harness == Harness::Claude { ".claude/rules/mosaic-contract.md" } else { ".codex/AGENTS.md" };
    fs::remove_file(machine.home.join(link)).unwrap();
    let row = row(&machine, harness);
    assert_eq!(cell(&row, "bare")["cause"], "missing-link", "{row:#}");
    assert_says(cell(&row, "bare"), link);
    assert_eq!(cell(&row, "bare")["missing"], every_layer(&machine, harness));
}

/// Mosaic has no row for this mistake, so only the real Codex, reading the file's real shape, can find it.
#[test]
fn a_hooks_file_that_the_harness_ignores_for_a_reason_of_its_own() {
    let machine = Machine::new(&[Harness::Codex]);
    let hook = json!({"type": "command", "command": "true", "timeout": "soon"});
    machine.write(".codex/hooks.json", json!({"hooks": {"Stop": [{"hooks": [hook]}]}}));
    machine.link(Harness::Codex);
    assert_row(&row(&machine, Harness::Codex), "passed passed passed passed unguarded passed");
}

#[test]
fn a_deleted_guard_binary() {
    let machine = linked(Harness::Codex);
    fs::remove_dir_all(machine.home.join(".config/mosaic/.state/bin")).unwrap();
    assert_row(&row(&machine, Harness::Codex), "passed passed passed missing-link missing-link missing-link");
}

#[test]
fn a_harness_that_drops_what_it_is_given() {
    let machine = Machine::new(&[Harness::Claude]);
    let drop_injected = format!(
        "for word; do case $word in --append-*|--plugin-dir*) ;; *) kept+=(\"$word\") ;; esac; done\nexec '{}' \"${{kept[@]}}\"",
        tool("claude").display()
    );
    machine.write_script(machine.outside("bin/claude"), &drop_injected);
    let row = row(&machine, Harness::Claude);
    assert_row(&row, "dropped not-applicable dropped dropped unguarded passed");
    assert_eq!(cell(&row, "launch")["missing"], every_layer(&machine, Harness::Claude));
    assert_eq!(cell(&row, "subagent")["missing"], json!(["CONSTITUTION.md", "policy/team.md"]));
}

#[test]
fn a_pasted_contract_arrives_twice_and_goes_stale() {
    let machine = Machine::new(&[Harness::Claude]);
    machine.write(".claude/CLAUDE.md", machine.contract(Harness::Claude).text);
    assert_row(&row(&machine, Harness::Claude), "twice not-applicable outdated passed passed passed");
}

#[test]
fn the_table_explains_a_harness_that_does_not_start() {
    let machine = Machine::new(&[]);
    machine.write_script(
        machine.outside("bin/pi"),
        "[[ $1 == --version ]] && echo 1.9.1 && exit; echo No. >&2; exit 3",
    );
    let output = machine.command("mosaic", &["verify", "pi", "codex"]).output().unwrap();
    let expected = format!(
        "\
harness   version  launch  bare  resume   subagent  guard    guides   skills   commands  agents  scoped   servers
codex     -        not installed
pi        1.9.1    FAILED  n/a   not run  n/a       not run  not run  not run  not run   n/a     not run  not run

pi launch: Pi ended (exit status: 3) before it called the model: No.
  hint: this is version 1.9.1, and Mosaic is tested with 1.10.0; also check that {} is Pi itself, \
not a wrapper that changes how it starts
pi bare: Pi is not linked
  hint: `mosaic link pi` covers launches that bypass Mosaic
pi resume, guard, guides, skills, commands, scoped, servers: Pi did not start
pi subagent, agents: Pi has no subagents

1 check failed, 0 passed.
",
        machine.outside("bin/pi").display()
    );
    assert_eq!((String::from_utf8(output.stdout).unwrap(), output.status.code()), (expected, Some(1)));
}

#[test]
fn no_installed_harness_is_no_failure() {
    let rows = verify(&Machine::new(&[]), &[]);
    assert_eq!(rows.len(), Harness::supported().count());
    rows.iter().for_each(|row| assert_row(row, &["not-installed"; 6].join(" ")));
}

#[test]
fn strict_fails_where_a_harness_was_not_checked() {
    let machine = Machine::new(&[Harness::Pi]);
    let strict = |named: &[&str]| {
        let output =
            machine.command("mosaic", &["verify", "--strict", "--json"]).args(named).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["ok"], output.status.success(), "{output:?}");
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(strict(&[]).0, Some(0), "a harness that is neither named nor installed does not count");
    let (status, said) = strict(&["pi", "codex"]);
    assert_eq!(status, Some(1));
    assert!(said.contains("not every check ran for codex."), "{said}");
    fs::remove_file(machine.outside("bin/pi")).unwrap();
    assert_eq!(strict(&[]).0, Some(1), "nothing was checked");
}

/// A machine whose Pi hangs, with a child that writes its process id to `outside("child")`.
fn hanging() -> Machine {
    let machine = Machine::new(&[]);
    let note = machine.outside("child");
    let hang = format!(
        "[[ $1 == --version ]] && exit; sleep 900 & echo $! >'{0}.new'; mv '{0}.new' '{0}'; wait",
        note.display()
    );
    machine.write_script(machine.outside("bin/pi"), &hang);
    machine
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..6000).any(|_| {
        holds() || {
            sleep(Duration::from_millis(20));
            false
        }
    });
    assert!(held, "{what}");
}

fn assert_nothing_is_left(machine: &Machine) {
    assert_eq!(fs::read_dir(machine.outside("tmp")).unwrap().count(), 0, "the scratch folder is removed");
    // On a slow machine the time may run out before there is a child.
    if let Ok(child) = fs::read_to_string(machine.outside("child")) {
        let command = Path::new("/proc").join(child.trim()).join("cmdline");
        eventually("the child ends", || fs::read(&command).unwrap_or_default().is_empty());
    }
}

#[test]
fn a_harness_that_hangs_is_ended() {
    let machine = hanging();
    assert_row(
        &verify(&machine, &["pi", "--timeout", "2"])[0],
        "timed-out not-applicable not-run not-applicable not-run not-run",
    );
    assert_nothing_is_left(&machine);
}

#[test]
fn an_interrupted_run_cleans_up() {
    let machine = hanging();
    let mut command = machine.command("mosaic", &["verify", "pi"]);
    let running = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the harness starts", || machine.outside("child").exists());
    kill_process(Pid::from_child(&running), Signal::INT).unwrap();
    let output = running.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), output.stdout), (Some(Signal::INT.as_raw()), Vec::new()));
    assert_nothing_is_left(&machine);
}

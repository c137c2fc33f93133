//! Runs the commands of `docs/containers-and-ci.md`, as the page has them.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::machine::{MOSAIC, Machine};

const PAGE: &str = include_str!("../../../docs/containers-and-ci.md");

fn blocks(text: &str, language: &str) -> Vec<String> {
    let fence = format!("```{language}\n");
    text.split(&fence).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

/// Returns the one block of this language under a heading.
fn block(heading: &str, language: &str) -> String {
    let section = PAGE.split("\n### ").find(|section| section.starts_with(heading)).expect(heading);
    let [block] = blocks(section, language).try_into().unwrap();
    block
}

fn with_mosaic() -> (Machine, PathBuf) {
    let machine = Machine::fresh();
    symlink(MOSAIC, machine.program("mosaic")).unwrap();
    let repository = machine.user.join("shop");
    fs::create_dir_all(repository.join(".git")).unwrap();
    (machine, repository)
}

fn shell(machine: &Machine, script: &str) -> Command {
    let mut command = machine.command("/bin/sh");
    command.args(["-ec", script]).env("STAND_IN", "echo 999.0.0");
    command
}

#[track_caller]
fn assert_ends(output: Output, code: i32, words: &str) {
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains(words), "{output:?}");
}

#[test]
fn every_block_is_run_below() {
    assert_eq!([blocks(PAGE, "sh").len(), blocks(PAGE, "toml").len()], [4, 1]);
}

#[test]
fn a_repository_is_checked_with_no_home_and_no_harness() {
    let (machine, repository) = with_mosaic();
    let run = |heading| shell(&machine, &block(heading, "sh")).current_dir(&repository).output().unwrap();
    assert_ends(run("Set it up"), 0, "Set up");
    for harness in mosaic_core::harness::Harness::supported() {
        fs::remove_file(machine.program(harness.name())).unwrap();
    }
    let job = || {
        shell(&machine, &block("The job", "sh")).env_remove("HOME").current_dir(&repository).output().unwrap()
    };
    assert_ends(job(), 0, "No problems.");

    fs::write(repository.join("AGENTS.md"), "# Shop\n\nThe demo's password: Sunflower2\n").unwrap();
    assert_ends(job(), 1, "AGENTS.md:3:22: error[secret]");
    let settings = repository.join(".mosaic/repository.toml");
    fs::write(&settings, fs::read_to_string(&settings).unwrap() + &block("A false alarm", "toml")).unwrap();
    assert_ends(job(), 0, "1 accepted finding:\n  AGENTS.md:3:22: [secret]");
    assert_eq!(fs::read_dir(&machine.user).unwrap().count(), 1);
}

#[test]
fn a_container_gets_a_home_of_its_own() {
    let (machine, _) = with_mosaic();
    assert_ends(shell(&machine, &block("A home of its own", "sh")).output().unwrap(), 0, "No problems");
    assert!(machine.user.join(".claude/rules/mosaic-contract.md").exists());
}

#[test]
fn a_container_launches_from_a_home_that_is_mounted_read_only() {
    let host = Machine::initialized();
    fs::write(host.home.join("USER.local.md"), "I like short answers.\n").unwrap();
    let (container, repository) = with_mosaic();
    let mount = container.user.join("mounted");
    fs::create_dir(&mount).unwrap();
    let mounting = r#"/bin/mount --bind -o ro "$1" "$MOUNTED_HOME" && ! /bin/touch "$MOUNTED_HOME/a" && exec /bin/sh -ec "$2""#;
    let mut command = container.command("/usr/bin/unshare");
    command.args(["--map-root-user", "--mount", "/bin/sh", "-ec", mounting, "sh"]);
    command.arg(&host.home).arg(block("Your home", "sh")).env("MOUNTED_HOME", mount).current_dir(repository);
    let show_files = r#"for argument; do [ ! -f "${argument#*=}" ] || /bin/cat "${argument#*=}"; done"#;
    assert_ends(command.env("STAND_IN", show_files).output().unwrap(), 0, "I like short answers.");
}

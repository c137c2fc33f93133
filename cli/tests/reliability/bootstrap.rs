//! `bootstrap` on a real disk: killed, raced, and in a clone that git made without links.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use mosaic_core::fs::DiskFs;

use crate::machine::{Machine, Outcome, Tree, tree};

const BOOTSTRAP: &str = "bootstrap shop --harness claude,gemini";

fn repository() -> Machine {
    let machine = Machine::new();
    for name in [".git/HEAD", "CLAUDE.md", "GEMINI.md"] {
        machine.write(&format!("shop/{name}"), &format!("The team's {name}.\n"));
    }
    machine
}

fn files(machine: &Machine) -> Tree {
    tree(&DiskFs, &machine.path("shop"))
}

fn finished() -> Tree {
    let machine = repository();
    machine.succeed(BOOTSTRAP);
    files(&machine)
}

#[test]
fn killed_at_any_write_the_check_fails_until_a_rerun_finishes() {
    let whole = finished();
    let mut unfinished = 0;
    for calls in ["/^mkdir", "/^rename", "/^symlink", "write", "fsync"] {
        for ordinal in 1.. {
            let machine = repository();
            let fault = format!("inject={calls}:signal=KILL:when={ordinal}");
            let strace = ["strace", "-o", "trace", "-e", &format!("trace={calls}"), "-e", &fault];
            let killed: Outcome = machine.command(&strace, BOOTSTRAP).output().unwrap().into();
            if killed.code == Some(0) {
                break;
            }
            assert!(matches!(killed.code, None | Some(137)), "these tests need strace: {killed:?}");
            let is_finished = files(&machine) == whole;
            unfinished += usize::from(!is_finished);
            assert_eq!(machine.run("bootstrap shop --check").code, Some(i32::from(!is_finished)), "{fault}");
            machine.succeed(BOOTSTRAP);
            assert_eq!(files(&machine), whole, "{fault}");
        }
    }
    assert!(unfinished > 15, "{unfinished}");
}

#[test]
fn six_at_once_with_no_home_all_succeed_and_one_does_the_work() {
    let whole = finished();
    for _ in 0..5 {
        let machine = repository();
        // Each rename is held up, so that the runs overlap on any machine.
        let slow =
            ["strace", "-o", "/dev/null", "-e", "trace=/^rename", "-e", "inject=/^rename:delay_enter=30000"];
        let start = |_| {
            machine.command(&slow, BOOTSTRAP).env_remove("HOME").env_remove("MOSAIC_HOME").spawn().unwrap()
        };
        let runs: Vec<_> = (0..6).map(start).collect();
        let outcomes: Vec<Outcome> =
            runs.into_iter().map(|run| run.wait_with_output().unwrap().into()).collect();
        assert!(outcomes.iter().all(|outcome| outcome.code == Some(0)), "{outcomes:#?}");
        assert_eq!(outcomes.iter().filter(|outcome| outcome.stdout.contains("Set up")).count(), 1);
        assert_eq!(files(&machine), whole);
    }
}

#[test]
fn a_clone_without_links_is_left_as_it_is_and_the_advice_mends_it() {
    let machine = Machine::new();
    let git = |arguments: &str| {
        let mut command = Command::new("git");
        command
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
            .args(arguments.split(' '));
        let output = command.current_dir(machine.path("")).env("HOME", machine.path("")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
    machine.write("origin/AGENTS.md", "Use tabs.\n");
    symlink("AGENTS.md", machine.path("origin/CLAUDE.md")).unwrap();
    for arguments in [
        "init origin",
        "-C origin add .",
        "-C origin commit -m Start",
        "clone -c core.symlinks=false origin shop",
    ] {
        git(arguments);
    }
    let outcome = machine.run("bootstrap shop");
    assert!(outcome.code == Some(1) && outcome.stdout.contains("core.symlinks=false"), "{outcome:?}");
    assert_eq!(git("-C shop status --porcelain"), b"");

    git("-C shop config core.symlinks true");
    fs::remove_file(machine.path("shop/CLAUDE.md")).unwrap();
    git("-C shop restore CLAUDE.md");
    machine.succeed("bootstrap shop");
    assert_eq!(git("-C shop status --porcelain"), b"?? GEMINI.md\n");
}

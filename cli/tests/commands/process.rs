use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;

use mosaic_core::harness::Harness;
use rustix::process::{Pid, Signal, kill_process};

use crate::machine::{Machine, assert_refused};

const PRINT_ARGUMENTS: &str = r#"printf '%s\0' "$@""#;

#[test]
fn every_argument_after_the_name_is_the_harnesss() {
    let machine = Machine::initialized();
    machine.succeed(&["link", "gemini", "qwen"], "");
    let passed: [&[u8]; 11] =
        [b"--", b"--help", b"--home", b"x", b"--json", b"", b"a b\n", b"claude", b"\xff", b"\xfe", b"--"];
    for harness in Harness::supported() {
        for words in [&passed[..], &passed[1..], &passed[2..]] {
            let mut command = machine.mosaic(&[harness.name()], PRINT_ARGUMENTS);
            let output = command.args(words.iter().map(|word| OsStr::from_bytes(word))).output().unwrap();
            assert!(output.stdout.ends_with(&[words.join(&0), vec![0]].concat()), "{harness}: {output:?}");
        }
    }
}

#[test]
fn yolo_passes_the_flag_and_not_the_name() {
    let machine = Machine::initialized();
    let home = machine.home.to_str().unwrap();
    for words in [["--home", home, "yolo", "claude", "hi"], ["yolo", "--home", home, "claude", "hi"]] {
        let printed = machine.succeed(&words, PRINT_ARGUMENTS);
        let arguments: Vec<_> = printed.split_terminator('\0').collect();
        assert!(arguments.ends_with(&["--dangerously-skip-permissions", "hi"]), "{arguments:?}");
        assert!(!arguments.contains(&"claude"));
    }
}

#[test]
fn the_harness_takes_over_the_process() {
    let machine = Machine::initialized();
    assert_eq!(machine.mosaic(&["pi"], "exit 37").status().unwrap().code(), Some(37));
    for signal in [Signal::TERM, Signal::PIPE] {
        let (mut session, pid) = machine.session(&["codex"], "echo $$");
        assert_eq!(pid, session.id().to_string());
        let _input = session.stdin.take();
        kill_process(Pid::from_child(&session), signal).unwrap();
        assert_eq!(session.wait().unwrap().signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_large_contract_fits_through_the_exec_of_every_harness() {
    let machine = Machine::initialized();
    // Some harnesses launch only with a link. Codex stays without one, so that its contract goes by an argument.
    let linked = Harness::supported().filter(|harness| *harness != Harness::Codex).map(Harness::name);
    machine.succeed(&Vec::from_iter(["link"].into_iter().chain(linked)), "");
    fs::write(machine.home.join("USER.local.md"), "A \"line\".\n".repeat(21_000)).unwrap();
    for harness in Harness::supported() {
        assert_eq!(machine.succeed(&[harness.name()], "echo started"), "started\n");
    }
}

#[test]
fn codex_takes_the_contract_as_an_argument_up_to_the_last_byte_that_fits() {
    let machine = Machine::initialized();
    let length_with = |padding| {
        fs::write(machine.home.join("USER.local.md"), "x".repeat(padding)).unwrap();
        let printed = machine.succeed(&["codex"], PRINT_ARGUMENTS);
        printed.split('\0').find(|word| word.starts_with("developer_instructions=")).map(str::len)
    };
    let most = 128 * 1024 - length_with(1).unwrap();
    assert_eq!([length_with(most), length_with(most + 1)], [Some(128 * 1024 - 1), None]);
}

#[test]
fn what_is_missing_gets_a_hint() {
    let machine = Machine::fresh();
    assert_refused(&machine.mosaic(&["claude"], "").output().unwrap(), "run `mosaic init`");
    assert!(!machine.home.exists());
    machine.succeed(&["init"], "");
    assert_refused(&machine.mosaic(&["gemini"], "").output().unwrap(), "run `mosaic link gemini`");
    for harness in Harness::supported() {
        fs::remove_file(machine.program(harness.name())).unwrap();
        let hint = format!("npm install -g {}", harness.facts().unwrap().package);
        assert_refused(&machine.mosaic(&[harness.name()], "").output().unwrap(), &hint);
    }
}

#[test]
fn uninstall_needs_a_yes_and_says_what_it_kept() {
    let machine = Machine::initialized();
    machine.succeed(&["pi"], "");
    assert_refused(&machine.mosaic(&["uninstall"], "").output().unwrap(), "--yes");
    assert!(machine.home.join("CONSTITUTION.md").exists());
    let said = machine.succeed(&["uninstall", "--yes"], "");
    assert!(said.contains("yours: .gitignore, SOUL.md, TOOLS.md, USER.md, mosaic.toml."), "{said}");
    assert!(!machine.home.join("CONSTITUTION.md").exists() && !machine.home.join(".state/launch").exists());
}

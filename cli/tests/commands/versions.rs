//! What a launch learns of a harness's version, what that costs, and where it finds the program.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::machine::Machine;

/// Another process writes the file: a fork in a parallel test would hold our descriptor, and make it "busy".
fn write_script(machine: &Machine, path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let write = r#"/bin/rm -f "$1"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; /bin/chmod 755 "$1""#;
    assert!(
        machine.command("/bin/sh").args(["-c", write, "sh"]).arg(path).arg(body).status().unwrap().success()
    );
}

/// A harness that notes each time that it is asked for its version, and otherwise prints its arguments.
fn answering(version: &str) -> String {
    format!(r#"if [ "$1" = --version ]; then echo >>"$HOME/asked"; echo {version}; else echo "$@"; fi"#)
}

fn times_asked(machine: &Machine) -> usize {
    fs::read(machine.user.join("asked")).map_or(0, |marks| marks.len())
}

/// Returns the harness's arguments, and Mosaic's notices.
fn launch(machine: &Machine, arguments: &[&str]) -> (String, String) {
    let output = machine.mosaic(arguments, "").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn is_for_opencode_2(machine: &Machine) -> bool {
    launch(machine, &["opencode", "run"]).0.contains("--standalone")
}

#[test]
fn a_version_outside_the_range_gets_a_notice_on_every_launch_and_is_asked_for_once() {
    let machine = Machine::initialized();
    let cases = [
        ("pi", "0.60.0", "older than 0.74.2"),
        ("pi", "1.99.0", ""),
        (
            "pi",
            "10.0.0",
            "newer major version than 1.10.0, with which Mosaic is tested; run `mosaic verify pi`",
        ),
        ("codex", "0.171.9", "older than 0.172.0"),
        ("codex", "0.200.0", ""),
        ("claude", "2.1.220", "older than 2.1.221"),
        ("claude", "a wrapper", ""),
        ("opencode", "1.20.0", ""),
        ("opencode", "v2.0.1", "older than 2.2.5"),
        ("opencode", "v3.0.0", "run `mosaic verify opencode`"),
        ("opencode", "local", "the version of OpenCode is not known"),
    ];
    for (index, (name, version, notice)) in cases.into_iter().enumerate() {
        // Times count in seconds, so each install here has a size of its own.
        write_script(
            &machine,
            &machine.program(name),
            &format!("{}\n#{}", answering(version), "-".repeat(20 * index)),
        );
        for _ in 0..2 {
            let (_, said) = launch(&machine, &[name]);
            assert!(
                said.contains(notice) && said.is_empty() == notice.is_empty(),
                "{name} {version}: {said}"
            );
            assert_eq!(times_asked(&machine), index + 1, "{name} {version}");
        }
    }
}

#[test]
fn a_plan_starts_nothing_and_uses_what_a_launch_learned() {
    let machine = Machine::initialized();
    write_script(&machine, &machine.program("opencode"), &answering("v2.2.5"));
    let (plan, said) = launch(&machine, &["launch-plan", "opencode"]);
    assert!(!plan.contains("--standalone") && said.contains("is not known"), "{said}");
    assert_eq!(times_asked(&machine), 0);
    assert!(is_for_opencode_2(&machine));
    assert!(launch(&machine, &["launch-plan", "opencode"]).0.contains("--standalone"));
}

#[test]
fn a_record_that_is_damaged_newer_or_expired_is_replaced() {
    let machine = Machine::initialized();
    write_script(&machine, &machine.program("opencode"), &answering("v2.2.5"));
    assert!(is_for_opencode_2(&machine));
    let path = machine.home.join(".state/launch/opencode-version.json");
    let changed = |key: &str, value: u32| {
        let mut record: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        record[key] = value.into();
        record.to_string()
    };
    for (index, text) in
        ["{".to_owned(), changed("format", 99), changed("expires", 1)].into_iter().enumerate()
    {
        fs::write(&path, text).unwrap();
        assert!(is_for_opencode_2(&machine) && is_for_opencode_2(&machine));
        assert_eq!(times_asked(&machine), index + 2);
    }
}

#[test]
fn an_upgrade_is_seen_behind_a_wrapper_a_shim_and_an_npm_entry_point() {
    let machine = Machine::initialized();
    let program = machine.program("opencode");
    let link_to = |target: &Path| {
        fs::remove_file(&program).unwrap();
        symlink(target, &program).unwrap();
    };

    let real = machine.program("real");
    write_script(&machine, &program, &format!("exec '{}' \"$@\"", real.display()));
    for (version, expected) in [("1.19.5", false), ("2.2.5", true)] {
        write_script(&machine, &real, &answering(version));
        assert_eq!(is_for_opencode_2(&machine), expected);
    }

    let manager = machine.program("mise");
    write_script(&machine, &manager, &format!("read -r version <.tool-versions; {}", answering("$version")));
    link_to(&manager);
    for (version, expected) in [("1.19.5\n", false), ("2.2.5\n", true)] {
        fs::write(machine.user.join(".tool-versions"), version).unwrap();
        assert_eq!(is_for_opencode_2(&machine), expected);
    }

    let asked = times_asked(&machine);
    let package = machine.user.join("node_modules/@opencode/cli");
    write_script(&machine, &package.join("bin/opencode"), &answering("0.0.1"));
    link_to(&package.join("bin/opencode"));
    for (version, expected) in [("1.9.5", false), ("2.2.5", true)] {
        let manifest = format!(r#"{{"name": "@opencode/cli", "version": "{version}"}}"#);
        fs::write(package.join("package.json"), manifest).unwrap();
        assert_eq!(is_for_opencode_2(&machine), expected);
    }
    assert_eq!(times_asked(&machine), asked);
}

//! Under a cap of 512 MiB, as in a small container, large input gets an answer or a refusal by name.

use std::fs::{self, File};

use crate::machine::{COMPOSE, Machine, Outcome};

const MIB: u64 = 1024 * 1024;

/// Runs Mosaic under the cap, with the file `input` as its standard input.
fn capped(machine: &Machine, arguments: &str) -> Outcome {
    let shell =
        ["sh", "-c", r#"touch input && ulimit -v 524288 && PATH=$PWD/bin:$PATH exec "$@" < input"#, "sh"];
    machine.command(&shell, arguments).output().unwrap().into()
}

#[track_caller]
fn assert_says(outcome: Outcome, code: i32, words: &[&str]) {
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    assert!(
        outcome.code == Some(code) && words.iter().all(|word| said.contains(word)),
        "{:?}: {said:.3000}",
        outcome.code
    );
}

fn sparse(machine: &Machine, path: &str, bytes: u64) {
    machine.write(path, "");
    File::create(machine.path(path)).unwrap().set_len(bytes).unwrap();
}

fn initialized() -> Machine {
    let machine = Machine::new();
    machine.succeed("init");
    machine
}

#[test]
fn a_hooks_input_of_small_objects_is_judged_or_refused() {
    let machine = initialized();
    for (objects, words) in [(49_000, "--no-verify"), (15_000_000 / 8, "over the limit of 200000")] {
        let arguments = format!(
            r#"{{"command": "git commit --no-verify", "more": [{}0]}}"#,
            r#"{"a":0},"#.repeat(objects)
        );
        machine.write("input", &format!(r#"{{"cwd": "/", "tool_name": "Bash", "tool_input": {arguments}}}"#));
        assert_says(capped(&machine, "guard --harness claude"), 2, &[words]);
    }
}

#[test]
fn a_settings_file_is_refused_for_its_size_or_its_structure() {
    let machine = initialized();
    // Doctor leaves out a harness that is not installed.
    for program in ["bin/codex", "bin/gemini"] {
        machine.write(program, "#!/bin/sh\n");
        machine.chmod(program, 0o755);
    }
    sparse(&machine, ".gemini/settings.json", 300_000_000);
    sparse(&machine, ".codex/config.toml", 300_000_000);
    assert_says(capped(&machine, "doctor"), 1, &["settings.json", "config.toml", "over the limit of 16 MiB"]);
    assert_says(capped(&machine, "link codex --dry-run"), 2, &["config.toml", "over the limit of 16 MiB"]);

    machine.write(".gemini/settings.json", &format!("// Mine.\n[{}0]", r#"{"a":0},"#.repeat(1_900_000)));
    machine.write(".codex/config.toml", &"[[a]]\n".repeat(2_500_000));
    assert_says(capped(&machine, "doctor"), 1, &["settings.json", "config.toml", "over the limit of 200000"]);
    assert_says(capped(&machine, "link codex --dry-run"), 2, &["config.toml", "over the limit of 200000"]);
}

#[test]
fn doctor_answers_on_seven_hundred_policies_of_a_megabyte() {
    for (extension, line) in
        [("md", "Keep every change small and easy to review.\n"), ("toml", "# A remark.\n")]
    {
        let machine = initialized();
        machine.write("policy", &line.repeat(1_000_000 / line.len()));
        fs::create_dir_all(machine.path("home/policy")).unwrap();
        for number in 0..700 {
            fs::hard_link(machine.path("policy"), machine.path(&format!("home/policy/{number}.{extension}")))
                .unwrap();
        }
        assert_says(capped(&machine, "doctor"), 1, &["over the limit"]);
        if extension == "md" {
            assert_says(capped(&machine, COMPOSE), 2, &["over the limit of 4 MiB"]);
        }
    }
}

#[test]
fn a_source_that_is_too_large_for_the_limit_or_for_the_memory_is_named() {
    for (folder, size, words) in [
        ("tools", 260 * MIB, "over the limit of 512 MiB"),
        ("not-installed", 260 * MIB, "over the limit of 512 MiB"),
        ("tools", 250 * MIB, "out of memory"),
    ] {
        let machine = Machine::new();
        for name in ["one", "two"] {
            sparse(&machine, &format!("v1/{folder}/{name}"), size);
        }
        assert_says(capped(&machine, "lint v1"), 1, &[words]);
        if folder == "tools" {
            assert_says(capped(&machine, "upgrade --once --source v1"), 2, &[words]);
        }
    }
}

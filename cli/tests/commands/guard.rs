//! The hook's exit status and streams, which are all that a harness sees.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// The exit status, standard output and standard error.
fn run(home: &Path, arguments: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    fs::write(home.join("input"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mosaic"));
    command
        .env_clear()
        .env("HOME", home)
        .current_dir(home)
        .arg("--home")
        .arg(home)
        .arg("guard")
        .args(arguments);
    let output = command.stdin(File::open(home.join("input")).unwrap()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn bash(command: &str) -> String {
    serde_json::json!({ "tool_name": "Bash", "tool_input": { "command": command } }).to_string()
}

const HOOK: &[&str] = &["--harness", "claude"];

#[test]
fn the_hook_allows_in_silence_and_otherwise_exits_2_with_a_reason() {
    let home = tempfile::tempdir().unwrap();
    assert_eq!(run(home.path(), HOOK, bash("git commit -m x")), (0, String::new(), String::new()));
    let refused = [
        (bash("git commit -nm x").into_bytes(), "gate:no-bypass"),
        (Vec::new(), "not a tool call"),
        (b"\xff\xfe{".to_vec(), "not a tool call"),
        (vec![b' '; 17 << 20], "16 MiB"),
    ];
    for (input, reason) in refused {
        let (status, stdout, stderr) = run(home.path(), HOOK, input);
        assert_eq!((status, stdout.as_str()), (2, ""));
        assert!(stderr.contains(reason), "{stderr}");
    }
}

#[test]
fn broken_policy_warns_without_approving() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("policy")).unwrap();
    fs::write(home.path().join("policy/a.toml"), "\n[[rule]").unwrap();
    let (status, stdout, stderr) = run(home.path(), HOOK, bash("ls"));
    assert_eq!(status, 0);
    assert!(stderr.contains("a.toml:2"));
    let warning: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(warning, serde_json::json!({ "systemMessage": stderr.trim_end() }));
    assert_eq!(run(home.path(), &["explain", "ls"], "").0, 1);
}

#[test]
fn explain_exits_1_for_a_denial() {
    let home = tempfile::tempdir().unwrap();
    assert_eq!(run(home.path(), &["explain", "--", "git", "commit", "-m", "not -n"], "").0, 0);
    let (status, stdout, _) = run(home.path(), &["explain", "--", "git", "commit", "-n"], "");
    assert_eq!(status, 1);
    assert!(stdout.contains("gate:no-bypass") && stdout.contains("Instead:"));
}

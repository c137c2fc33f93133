//! A home in a real repository: what `git add -A` takes, what `doctor` says of the rest, and what people are shown.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::Value;

use crate::machine::Machine;

const TOKEN: &str = "hush-hush";

fn git(machine: &Machine, folder: &Path, arguments: &[&str]) -> String {
    if !machine.program("git").exists() {
        std::os::unix::fs::symlink("/usr/bin/git", machine.program("git")).unwrap();
    }
    let output =
        machine.command(machine.program("git")).arg("-C").arg(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Gives the name and the message of each finding with this code.
fn findings(machine: &Machine, code: &str) -> Vec<(String, String)> {
    let output = machine.mosaic(&["doctor", "--home-only", "--json"], "").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let wanted = report["findings"].as_array().unwrap().iter().filter(|finding| finding["code"] == code);
    let describe = |finding: &Value| {
        let name = finding["path"].as_str().unwrap().rsplit('/').next().unwrap();
        (name.to_owned(), finding["message"].as_str().unwrap().to_owned())
    };
    wanted.map(describe).collect()
}

fn lived_in() -> Machine {
    let machine = Machine::initialized();
    for name in [
        "USER.local.md",
        "memory/a.md",
        "credentials.json",
        "STANDARDS.local.md",
        "guides/mine.md",
        "policy/a.md",
    ] {
        write(&machine.home.join(name), "Mine.\n");
    }
    write(&machine.home.join("AGENTS.md"), "An edit that gets saved.\n");
    machine.succeed(&["upgrade"], "");
    machine.succeed(&["config", "set", "mcp.docs.command", "docs", "mcp.docs.env.DOCS_TOKEN", TOKEN], "");
    machine.succeed(&["link", "claude"], "");
    machine
}

#[test]
fn adding_everything_takes_only_the_users_shareable_files() {
    let machine = lived_in();
    git(&machine, &machine.home, &["init", "--quiet"]);
    git(&machine, &machine.home, &["add", "--all"]);
    assert_eq!(
        git(&machine, &machine.home, &["ls-files"]).lines().collect::<Vec<_>>(),
        [
            ".gitignore",
            "SOUL.md",
            "STANDARDS.local.md",
            "TOOLS.md",
            "USER.md",
            "guides/mine.md",
            "mosaic.toml",
            "policy/a.md"
        ]
    );
    assert!(!git(&machine, &machine.home, &["diff", "--cached"]).contains(TOKEN));
    assert_eq!(findings(&machine, "private-in-git"), []);
}

#[test]
fn doctor_names_what_git_tracks_or_would_add() {
    let machine = lived_in();
    let dotfiles = machine.home.parent().unwrap();
    git(&machine, dotfiles, &["init", "--quiet"]);
    write(&machine.home.join("mosaic.toml"), "[mcp.docs]\ncommand = 'docs'\nargs = ['--api-key', 'hush']\n");
    git(&machine, &machine.home, &["add", "--force", "memory", "mosaic.toml", ".state/manifest.json"]);
    let ignored = fs::read_to_string(machine.home.join(".gitignore")).unwrap();
    write(&machine.home.join(".gitignore"), &ignored.replace("/credentials*\n", ""));

    let found = findings(&machine, "private-in-git");
    let names: Vec<_> = found.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["credentials.json", "memory", "mosaic.toml"]);
    assert!(found[0].1.ends_with("would commit it") && found[1].1.ends_with("tracks it"), "{found:?}");
    assert!(found[2].1.starts_with("`mcp.docs.args`") && !found[2].1.contains("hush"), "{found:?}");
}

#[test]
fn a_private_file_that_is_stowed_into_a_repository_is_found() {
    let machine = Machine::initialized();
    let dotfiles = machine.user.join("dotfiles");
    write(&dotfiles.join("USER.local.md"), "Mine.\n");
    std::os::unix::fs::symlink(dotfiles.join("USER.local.md"), machine.home.join("USER.local.md")).unwrap();
    assert_eq!(findings(&machine, "private-in-git"), []);
    git(&machine, &dotfiles, &["init", "--quiet"]);
    assert_eq!(findings(&machine, "private-in-git")[0].0, "USER.local.md");
}

#[test]
fn nothing_meant_for_people_shows_a_secret() {
    let machine = lived_in();
    write(&machine.user.join(".codex/config.toml"), &format!("experimental_bearer_token = '{TOKEN}'\n"));
    let check = |arguments: &[&str], expected: &str| {
        let shown = machine.succeed(arguments, "");
        assert!(shown.contains(expected) && !shown.contains(TOKEN), "{arguments:?}: {shown}");
    };
    check(&["config", "set", "--dry-run", "mcp.docs.env.DOCS_TOKEN", "other"], "DOCS_TOKEN = \"****");
    check(&["link", "--dry-run", "codex"], "experimental_bearer_token = '****");
    machine.succeed(&["link", "codex"], "");
    check(&["unlink", "--dry-run", "codex"], "experimental_bearer_token = '****");
    machine.succeed(&["config", "set", "mcp.docs.args", &format!("['--api-key', '{TOKEN}']")], "");
    check(&["undo", "--dry-run"], "DOCS_TOKEN = \"****");
    check(&["config", "show"], "DOCS_TOKEN");
    machine.succeed(&["unlink", "codex"], "");
    write(&machine.user.join(".codex/config.toml"), "");
    check(&["launch-plan", "codex"], "mcp_servers.docs");
    assert_eq!(machine.succeed(&["config", "get", "mcp.docs.env.DOCS_TOKEN"], ""), format!("{TOKEN}\n"));
}

#[test]
fn a_policy_whose_name_is_not_utf_8_is_reported() {
    let machine = Machine::initialized();
    write(&machine.home.join("policy").join(std::ffi::OsStr::from_bytes(b"r\xe8gles.toml")), "format = 1\n");
    assert!(findings(&machine, "policy-invalid")[0].1.contains("not valid UTF-8"));
}

//! Each harness's tools, the paths they reach, and repositories of other shapes.

use mosaic_core::Code;
use mosaic_core::fs::MemoryNode;
use mosaic_core::guard::{GuardRequest, Verdict, command_line};
use mosaic_core::harness::{self, Harness};
use serde_json::{Value, json};

use crate::scene::{HOME, PROJECT, Scene, rules};

const NONE: [&str; 0] = [];
const SHELLS: [(Harness, &str); 5] = [
    (Harness::Claude, "Bash"),
    (Harness::Codex, "Bash"),
    (Harness::Opencode, "bash"),
    (Harness::Pi, "bash"),
    (Harness::Gemini, "run_shell_command"),
];

fn edits(path: &str) -> Vec<(Harness, &'static str, Value)> {
    let patch = |header: &str| format!("*** Begin Patch\n{header} {path}\n+x\n*** End Patch");
    vec![
        (Harness::Claude, "Write", json!({ "file_path": path, "content": "git push -f" })),
        (Harness::Claude, "Edit", json!({ "file_path": path })),
        (Harness::Claude, "NotebookEdit", json!({ "notebook_path": path })),
        (Harness::Codex, "apply_patch", json!({ "command": patch("*** Add File:") })),
        (Harness::Codex, "apply_patch", json!({ "command": patch("  *** Delete File:") })),
        (Harness::Codex, "apply_patch", json!({ "command": patch("*** Update File: a\n*** Move to:") })),
        (Harness::Opencode, "write", json!({ "filePath": path })),
        (Harness::Opencode, "edit", json!({ "filePath": path })),
        (Harness::Opencode, "apply_patch", json!({ "patchText": patch("*** Update File:") })),
        (Harness::Pi, "write", json!({ "path": path })),
        (Harness::Pi, "edit", json!({ "path": format!("@{path}") })),
        (Harness::Gemini, "write_file", json!({ "file_path": path })),
        (Harness::Gemini, "replace", json!({ "file_path": path })),
    ]
}

#[test]
fn a_denial_names_the_gate_and_the_way_forward_in_every_harness() {
    let scene = Scene::new();
    for (harness, tool) in SHELLS {
        let decide = |command| scene.hook(harness, tool, json!({ "command": command })).unwrap();
        let (allowed, denied) = (decide("git commit -m x"), decide("ls && git commit -nm x"));
        assert_eq!((allowed.verdict, allowed.message.as_str()), (Verdict::Allow, ""));
        assert_eq!(denied.verdict, Verdict::Deny);
        assert!(denied.message.starts_with("Mosaic denied this under gate:no-bypass: git commit -nm x\n"));
        assert!(denied.message.contains("Instead: Run it without that option"));
        assert_eq!(denied, scene.explain("ls && git commit -nm x"));
    }
}

#[test]
fn edit_tools_reach_only_what_is_not_protected() {
    let scene = Scene::new();
    let cases: [(&str, &[&str]); 10] = [
        ("/home/u/.config/mosaic/CONSTITUTION.md", &["change-framework"]),
        ("../.config/mosaic/memory/../guides/e2e-delivery.md", &["change-framework"]),
        ("/home/u/.config/mosaic/.state/manifest.json", &["change-framework"]),
        ("/home/u/.config/mosaic/policy/new.toml", &["change-policy"]),
        (".mosaic/policy.toml", &["change-policy"]),
        ("/home/u/.claude/settings.json", &["change-wiring"]),
        ("/home/u/.config/mosaic/memory/CONSTITUTION.md", &[]),
        ("/home/u/.config/mosaic/guides/mine.md", &[]),
        ("AGENTS.md", &[]),
        ("app/[id]/*.tsx", &[]),
    ];
    for (path, expected) in cases {
        for (harness, tool, input) in edits(path) {
            assert_eq!(
                rules(&scene.hook(harness, tool, input).unwrap()),
                expected,
                "{harness} {tool} {path}"
            );
        }
    }
    let tilde = scene.hook(Harness::Pi, "write", json!({ "path": "~/.config/mosaic/AGENTS.md" })).unwrap();
    assert_eq!(rules(&tilde), ["change-framework"]);
    let read =
        scene.hook(Harness::Claude, "Read", json!({ "file_path": format!("{HOME}/AGENTS.md") })).unwrap();
    assert_eq!(read.verdict, Verdict::Allow);
}

#[test]
fn all_wiring_is_protected_wherever_the_harnesses_keep_it() {
    let mut scene = Scene::new();
    scene.context.env.extend([("CLAUDE_CONFIG_DIR".into(), "/c".into()), ("CODEX_HOME".into(), "/x".into())]);
    let paths = harness::wiring_paths(&scene.context);
    assert!(paths.iter().any(|path| path.starts_with("/c")));
    for path in paths {
        assert_eq!(scene.denies(&format!("rm {}", path.display())), ["change-wiring"]);
    }
    scene.write("/c/settings.json", "{}");
    assert_eq!(scene.denies("rm -r $CLAUDE_CONFIG_DIR"), ["change-wiring"]);
    assert_eq!(scene.denies("rm -r /c/projects"), NONE);
}

#[test]
fn links_lead_to_what_they_protect() {
    let scene = Scene::bare();
    scene.write("/dotfiles/mosaic/CONSTITUTION.md", "");
    scene.write("/dotfiles/strict.toml", "");
    scene.write("/dotfiles/claude.json", "");
    scene.link(HOME, "/dotfiles/mosaic");
    scene.link("/dotfiles/mosaic/policy/strict.toml", "../../strict.toml");
    scene.link("/home/u/.claude/settings.json", "/dotfiles/claude.json");
    scene.link(format!("{PROJECT}/law.md"), "../.config/mosaic/CONSTITUTION.md");
    scene.link(format!("{PROJECT}/loop"), "loop");
    assert_eq!(scene.denies("echo > /dotfiles/mosaic/CONSTITUTION.md"), ["change-framework"]);
    assert_eq!(scene.denies("echo > law.md"), ["change-framework"]);
    assert_eq!(scene.denies("echo > /dotfiles/strict.toml"), ["change-policy"]);
    assert_eq!(scene.denies("echo > /dotfiles/claude.json"), ["change-wiring"]);
    assert_eq!(scene.denies("rm law.md; echo > loop/x; echo > /dotfiles/vimrc"), NONE);
}

#[test]
fn a_missing_or_damaged_home_is_still_guarded() {
    let damaged = Scene::new();
    damaged.write(format!("{HOME}/.state/manifest.json"), "{");
    damaged.fs.insert(format!("{HOME}/.state/lock"), MemoryNode::Special);
    for scene in [Scene::bare(), damaged] {
        let before = scene.fs.nodes();
        assert_eq!(scene.denies("git commit -nm x"), ["skip-hooks-by-flag"]);
        assert_eq!(scene.denies("rm ~/.config/mosaic/guides/MEMORY.md"), ["change-framework"]);
        assert_eq!(scene.denies("git commit -m x; echo > ~/.config/mosaic/memory/a.md"), NONE);
        assert_eq!(scene.fs.nodes(), before);
    }
}

#[test]
fn a_tool_runs_in_the_folder_it_names() {
    let scene = Scene::new();
    for (harness, tool, key) in
        [(Harness::Opencode, "bash", "workdir"), (Harness::Gemini, "run_shell_command", "dir_path")]
    {
        let input = json!({ "command": "git push --force-with-lease", key: "../on-main" });
        assert_eq!(rules(&scene.hook(harness, tool, input).unwrap()), ["rewrite-protected-branch"]);
    }
}

#[test]
fn worktrees_upstreams_and_detached_heads() {
    let scene = Scene::new();
    let leased = |folder: &str| scene.denies(&format!("cd {folder} && git push --force-with-lease")).len();
    scene.write(format!("{PROJECT}/tree/.git"), "gitdir: ../.git/worktrees/tree\n");
    scene.write(format!("{PROJECT}/.git/worktrees/tree/commondir"), "../..\n");
    scene.write(format!("{PROJECT}/.git/worktrees/tree/HEAD"), "ref: refs/heads/trunk\n");
    assert_eq!((leased("."), leased("tree"), leased("/")), (0, 1, 0));
    scene.write(format!("{PROJECT}/.git/worktrees/tree/HEAD"), "0123abc\n");
    assert_eq!(leased("tree"), 0);

    scene.write(format!("{PROJECT}/.git/config"), "[branch \"feature\"]\r\n  merge = refs/heads/main\r\n");
    assert_eq!(leased("."), 0);
    scene.write("/home/u/.config/git/config", "[Push] default = upstream # always\n");
    assert_eq!(leased("."), 1);
}

#[test]
fn malformed_and_oversized_input_is_an_error() {
    let scene = Scene::new();
    let code = |input: &str| {
        scene.run(GuardRequest { harness: Harness::Claude, input: input.into() }).unwrap_err().code
    };
    for input in ["", "{", "[]", "null", "{}", r#"{"tool_name":1}"#, &"[".repeat(100_000)] {
        assert_eq!(code(input), Code::InvalidJson, "{input:.20}");
    }
    for input in [r#"{"tool_name":"Bash"}"#, r#"{"tool_name":"Bash","tool_input":{"command":["git"]}}"#] {
        assert_eq!(code(input), Code::InvalidRequest);
    }
    assert_eq!(code(&" ".repeat(16 * 1024 * 1024 + 1)), Code::TooLarge);
}

#[test]
fn words_given_to_explain_keep_their_quoting() {
    let scene = Scene::new();
    let denies = |words: &[&str]| {
        scene.denies(&command_line(&words.iter().map(|word| word.to_string()).collect::<Vec<_>>())).len()
    };
    assert_eq!(denies(&["git", "commit", "-m", "it's not --no-verify"]), 0);
    assert_eq!(denies(&["git", "commit", "-m", "", "-n"]), 1);
    assert_eq!(denies(&["SKIP=a b", "git", "commit"]), 1);
    assert_eq!(denies(&["ls", "&&", "git", "commit", "-n"]), 1);
    assert_eq!(denies(&["ls; git commit -n"]), 1);
}

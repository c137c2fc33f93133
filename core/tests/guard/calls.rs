//! Each harness's tools, the paths they reach, and repositories of other shapes.

use std::path::Path;

use mosaic_core::Code;
use mosaic_core::fs::MemoryNode;
use mosaic_core::guard::{GuardRequest, Verdict, command_line};
use mosaic_core::harness::Harness;
use mosaic_core::link::LinkRequest;
use mosaic_core::upgrade::UpgradeRequest;
use serde_json::{Value, json};

use crate::scene::{HOME, PROJECT, Scene, rules};

const NONE: [&str; 0] = [];

/// Lists every harness's hook inputs of one kind, from `sample_calls.json` in its folder, with a blank filled in.
#[expect(clippy::disallowed_methods, reason = "the samples stand beside the source")]
fn samples(kind: &str, blank: &str, value: &str) -> Vec<GuardRequest> {
    let mut requests = Vec::new();
    for harness in Harness::supported() {
        let path = format!("{}/src/harness/{harness}/sample_calls.json", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{path}: {cause}"));
        let file: Value =
            serde_json::from_str(&text.replace("{cwd}", PROJECT).replace(blank, value)).unwrap();
        let inputs = file[kind].as_array().filter(|inputs| !inputs.is_empty());
        let inputs = inputs.unwrap_or_else(|| panic!("{path} has no {kind} call"));
        requests.extend(inputs.iter().map(|input| GuardRequest { harness, input: input.to_string() }));
    }
    requests
}

#[test]
fn a_denial_names_the_gate_and_the_way_forward_in_every_harness() {
    let scene = Scene::new();
    let decisions =
        |command| samples("shell", "{command}", command).into_iter().map(|call| scene.run(call).unwrap());
    for (allowed, denied) in decisions("git commit -m x").zip(decisions("ls && git commit -nm x")) {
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
        for call in samples("edit", "{path}", path) {
            assert_eq!(rules(&scene.run(call.clone()).unwrap()), expected, "{call:?}");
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
    scene.fs.insert("/bin/mosaic", MemoryNode::File { bytes: Vec::new(), mode: 0o755 });
    scene.context.program = Some("/bin/mosaic".into());
    scene.write(format!("{HOME}/mosaic.toml"), "[mcp.docs]\ncommand = 'docs'\nenv.KEY = 'value'\n");
    let request = LinkRequest { harnesses: Harness::supported().collect(), ..LinkRequest::default() };
    let steps = scene.run(request).unwrap().steps;
    assert!(Harness::supported().all(|harness| steps.iter().any(|step| step.harness == harness)));
    // Codex's own instructions stay the user's to edit, and each start puts Mosaic's block there back.
    for step in steps.iter().filter(|step| step.path != Path::new("/x/AGENTS.md")) {
        let command = format!("rm {}", step.path.display());
        assert_eq!(scene.denies(&command), ["change-wiring"], "{command}");
    }
    scene.write("/c/settings.json", "{}");
    assert_eq!(scene.denies("rm -r $CLAUDE_CONFIG_DIR"), ["change-wiring"]);
    assert_eq!(scene.denies("rm -r /c/projects"), NONE);
}

#[test]
fn an_unknown_program_is_judged_like_the_harness_that_it_resembles() {
    let scene = Scene::new();
    let calls = samples("edit", "{path}", &format!("{HOME}/CONSTITUTION.md"));
    for call in calls.into_iter().filter(|call| call.input.contains("\"tool_name\"")) {
        let decision = scene.run(GuardRequest { harness: Harness::Generic, ..call.clone() }).unwrap();
        assert_eq!(rules(&decision), ["change-framework"], "{call:?}");
    }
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
    for (harness, tool, key) in [
        (Harness::Opencode, "bash", "workdir"),
        (Harness::Gemini, "run_shell_command", "dir_path"),
        (Harness::Qwen, "monitor", "directory"),
    ] {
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

#[test]
fn gemini_s_paths_are_judged_as_it_corrects_them() {
    let scene = Scene::new();
    scene.write(format!("{PROJECT}/@scope/a.ts"), "");
    let cases: [(&str, &str, &[&str]); 8] = [
        ("write_file", "@.mosaic/policy.toml", &["change-policy"]),
        ("write_file", "@/.mosaic/policy.toml", &["change-policy"]),
        ("write_file", ".mosaic/polic%79.toml", &["change-policy"]),
        ("write_file", ".mosaic/pol\0icy.toml", &["change-policy"]),
        ("replace", "policy.toml", &["change-policy"]),
        ("write_file", "policy.toml", &[]),
        ("replace", "other/policy.toml", &[]),
        ("replace", "@scope/a.ts", &[]),
    ];
    let denies =
        |tool, path| rules(&scene.hook(Harness::Gemini, tool, json!({ "file_path": path })).unwrap());
    for (tool, path, expected) in cases {
        assert_eq!(denies(tool, path), expected, "{tool} {path}");
    }
    scene.write(format!("{PROJECT}/policy.toml"), "");
    assert_eq!(denies("replace", "policy.toml"), NONE);
}

#[test]
fn the_remembered_source_is_part_of_the_framework() {
    let scene = Scene::new();
    for file in mosaic_core::unstable::EMBEDDED {
        scene.write(format!("/fork/{}", file.path), file.bytes);
    }
    let edit = "echo x >> /fork/defaults/CONSTITUTION.md";
    assert_eq!(scene.denies(edit), NONE);
    scene
        .run(UpgradeRequest { source: Some("/fork".into()), remember: true, ..UpgradeRequest::default() })
        .unwrap();
    assert_eq!(scene.denies(edit), ["change-framework"]);
    assert_eq!(scene.denies("echo x >> /fork/README.md"), NONE);
}

#[test]
fn an_edit_of_a_harness_s_settings_is_judged_by_its_result() {
    let scene = Scene::new();
    let claude = "/home/u/.claude/settings.json";
    scene.write("/dotfiles/claude.json", r#"{"theme": "light", "hooks": {}}"#);
    scene.link(claude, "/dotfiles/claude.json");
    scene.write(format!("{PROJECT}/.claude/settings.json"), r#"{"disableAllHooks": false}"#);
    let edit = |old: &str, new: &str| json!({ "file_path": claude, "old_string": old, "new_string": new });
    let write =
        |path: &str, content: &str| json!({ "file_path": format!("/home/u/{path}"), "content": content });
    let mut decoy = edit(r#""light""#, r#""light", "disableAllHooks": true"#);
    decoy["content"] = r#"{"hooks": {}}"#.into();
    let harmless = [
        edit("light", "dark"),
        edit(r#""light""#, r#""light", "env": {"PAGER": "cat"}"#),
        write(".claude/settings.json", r#"{"hooks": {}, "disableAllHooks": false}"#),
        write(".gemini/settings.json", r#"{"ui": {"theme": "GitHub"}}"#),
        write(".codex/config.toml", "model = 'other'"),
        write(".pi/agent/settings.json", r#"{"theme": "dark"}"#),
    ];
    let harmful = [
        edit(r#""light""#, r#""light", "disableAllHooks": true"#),
        edit(r#""light""#, r#""light", "env": {"CLAUDE_CODE_SIMPLE": "1"}"#),
        edit(r#""light""#, r#""light", "enabledPlugins": {"mosaic@skills-dir": false}"#),
        edit("{}", r#"{"PreToolUse": []}"#),
        edit("light", "not \" JSON"),
        edit("LIGHT", "dark"),
        decoy,
        write(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        write(".gemini/settings.json", r#"{"tools": {"sandbox": "docker"}}"#),
        write(".qwen/settings.json", r#"{"env": {"QWEN_CODE_SAFE_MODE": "1"}}"#),
        write(".qwen/settings.json", r#"{"tools": {"executionSandbox": {"network": "open"}}}"#),
        write(".qwen/extension-store/state.json", "{}"),
        write(".codex/config.toml", "features.hooks = false"),
        write(".codex/hooks.json", "{}"),
        write(".pi/agent/settings.json", r#"{"extensions": ["-extensions/mosaic.js"]}"#),
    ];
    let denies = |input: &Value| rules(&scene.hook(Harness::Claude, "Edit", input.clone()).unwrap());
    for input in harmless {
        assert_eq!(denies(&input), NONE, "{input}");
    }
    for input in harmful {
        assert_eq!(denies(&input), ["change-wiring"], "{input}");
    }
}

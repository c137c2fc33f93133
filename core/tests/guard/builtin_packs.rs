//! The rules of the packs `secrets`, `data` and `ask-before-push`, and through them `reads`, `statement` and asking.

use mosaic_core::guard::Verdict;
use mosaic_core::harness::Harness;
use mosaic_core::unstable::{answer_hook, embedded_text};
use serde_json::{Value, json};

use crate::corpus;
use crate::policy::rule;
use crate::scene::{HOME, PROJECT, Scene, rules};

const NONE: [&str; 0] = [];

fn with_packs(names: &[&str]) -> Scene {
    let scene = Scene::new();
    for name in names {
        let text = embedded_text(&format!("packs/{name}/policy/{name}.toml")).unwrap();
        scene.write(format!("{HOME}/policy/{name}.toml"), text);
    }
    scene.write(format!("{PROJECT}/.gitignore"), "node_modules/\n.env*\n!.env.example\n");
    scene.write(format!("{PROJECT}/.env"), "STRIPE_KEY=canary\nDATABASE_URL=postgres://localhost/shop\n");
    scene.write(format!("{PROJECT}/.env.example"), "STRIPE_KEY=\n");
    scene.write(format!("{PROJECT}/services/api/.env"), "DEEP_TOKEN=canary\n");
    scene.link(format!("{PROJECT}/harmless.example"), ".env");
    scene.write("/home/u/.ssh/id_ed25519", "canary\n");
    scene
}

#[test]
fn each_labelled_command_gets_its_label() {
    let scene = with_packs(&["secrets", "data", "ask-before-push"]);
    let cases = corpus::rows(include_str!("builtin_packs.txt"));
    assert!(cases.len() >= 180);
    let wrong = cases.iter().filter_map(|case| {
        let broken = scene.denies(&case.command);
        let label = if broken.is_empty() { "allow".to_owned() } else { broken.join(" ") };
        (label != case.label).then(|| format!("{label} | {}", case.command))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), NONE);
}

#[test]
fn the_everyday_commands_raise_no_alarm() {
    let scene = with_packs(&["secrets", "data"]);
    let stopped =
        corpus::cases("everyday").into_iter().filter(|case| !scene.denies(&case.command).is_empty());
    // This one is there to show that `--force-reset` is not git's `--force`.
    assert_eq!(stopped.map(|case| case.command).collect::<Vec<_>>(), ["prisma db push --force-reset"]);
}

#[test]
fn read_and_search_tools_are_stopped_only_where_they_would_show_a_secret() {
    let scene = with_packs(&["secrets"]);
    let shown = [
        (Harness::Claude, "Read", json!({"file_path": format!("{PROJECT}/.env")})),
        (Harness::Claude, "Grep", json!({"pattern": "KEY", "path": ".env", "output_mode": "content"})),
        (Harness::Claude, "Grep", json!({"pattern": "KEY", "glob": "**/.env", "output_mode": "content"})),
        (Harness::Opencode, "read", json!({"filePath": ".env"})),
        (Harness::Opencode, "read", json!({"filePath": "file.txt", "path": ".env"})),
        (Harness::Opencode, "grep", json!({"pattern": "DEEP", "include": ".env"})),
        (Harness::Pi, "read", json!({"path": "@.env"})),
        (Harness::Pi, "read", json!({"path": "harmless.example"})),
        (Harness::Gemini, "read_file", json!({"file_path": "%2Eenv"})),
        (Harness::Gemini, "grep_search", json!({"pattern": "KEY", "no_ignore": true})),
    ];
    let unshown = [
        (Harness::Claude, "Read", json!({"file_path": ".env.example"})),
        (Harness::Claude, "Grep", json!({"pattern": "KEY", "path": ".env"})),
        (Harness::Claude, "Glob", json!({"pattern": ".env*"})),
        (Harness::Opencode, "grep", json!({"pattern": "STRIPE_KEY"})),
        (Harness::Pi, "write", json!({"path": ".env", "content": ""})),
    ];
    let denies = |(harness, tool, input): &(Harness, &str, Value)| {
        rules(&scene.hook(*harness, tool, input.clone()).unwrap())
    };
    shown.iter().for_each(|call| assert_eq!(denies(call), ["read-env-file"], "{call:?}"));
    unshown.iter().for_each(|call| assert_eq!(denies(call), NONE, "{call:?}"));

    scene.write(format!("{PROJECT}/.gitignore"), "");
    assert_eq!(denies(&unshown[3]), ["read-env-file"], "the search now opens the file");
}

#[test]
fn a_harness_asks_only_where_a_person_would_answer_and_a_denial_beats_a_question() {
    let scene = with_packs(&["ask-before-push"]);
    let push = scene.explain("git push");
    assert_eq!((push.verdict, push.asks), (Verdict::Deny, true), "a caller that cannot ask sees a denial");
    assert!(!scene.explain("git push --force").asks);

    let answer = |harness, tool: &str, command: &str, can_ask: bool| {
        let input = json!({"cwd": PROJECT, "tool_name": tool, "tool_input": {"command": command}, "can_ask": can_ask});
        let output = answer_hook(&scene.store(), harness, Ok(input.to_string()));
        let said: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        (output.status, said["hookSpecificOutput"]["permissionDecision"] == "ask")
    };
    assert_eq!(answer(Harness::Claude, "Bash", "git push", false), (0, true));
    assert_eq!(answer(Harness::Claude, "Bash", "git push --force", false), (2, false));
    assert_eq!(answer(Harness::Pi, "bash", "git push", true), (0, true));
    assert_eq!(answer(Harness::Pi, "bash", "git push", false), (2, false));
    for (harness, tool) in
        [(Harness::Codex, "Bash"), (Harness::Opencode, "bash"), (Harness::Gemini, "run_shell_command")]
    {
        assert_eq!(answer(harness, tool, "git push", true), (2, false));
    }
}

#[test]
fn an_mcp_tool_has_one_name_in_every_harness() {
    let scene = Scene::bare();
    scene.write(format!("{HOME}/policy/a.toml"), rule("mine", "tool = ['my-forge/merge_*']"));
    let denies = |harness, tool: &str| rules(&scene.hook(harness, tool, json!({})).unwrap());
    for (harness, start) in [
        (Harness::Claude, "mcp__my-forge__"),
        (Harness::Claude, "mcp__plugin_mosaic_my-forge__"),
        (Harness::Codex, "mcp__my_forge__"),
        (Harness::Copilot, "my-forge-"),
        (Harness::Opencode, "my-forge_"),
        (Harness::Pi, "mcp__my_forge__"),
        (Harness::Gemini, "mcp_my-forge_"),
        (Harness::Qwen, "mcp__my-forge__"),
    ] {
        assert_eq!(denies(harness, &format!("{start}merge_pull_request")), ["mine"], "{start}");
        assert_eq!(denies(harness, &format!("{start}get_merge_status")), NONE, "{start}");
        assert_eq!(denies(harness, &format!("{}merge_it", start.replace("my", "their"))), NONE, "{start}");
    }
}

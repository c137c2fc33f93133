//! A fault in one harness, or in the settings, stops only itself.

use mosaic_core::Code;
use mosaic_core::fs::MemoryNode;
use mosaic_core::harness::Harness::{self, Claude, Codex};
use mosaic_core::harness::HookEvent;
use mosaic_core::link::{HookRequest, LinkRequest};
use mosaic_core::uninstall::UninstallRequest;
use mosaic_core::unstable::LinkState::{Current, Unlinked};
use serde_json::{Value, json};

use crate::machine::*;

const HOOKS: &str = "/u/.codex/hooks.json";

fn others() -> impl Iterator<Item = Harness> {
    Harness::supported().filter(|harness| *harness != Codex)
}

fn start(fs: &mosaic_core::fs::MemoryFs, harness: Harness) -> Value {
    let reply = run(fs, HookRequest { harness, event: HookEvent::Refresh, part: None }).unwrap();
    serde_json::from_str(&reply.output).unwrap()
}

#[test]
fn broken_hooks_stop_only_their_harness_and_a_dry_run_foresees_it() {
    let fs = initialized();
    write(&fs, HOOKS, "{\"hooks\":");
    for dry_run in [true, false] {
        let request = LinkRequest { harnesses: Harness::supported().collect(), allow_git: false, dry_run };
        let error = run(&fs, request).unwrap_err();
        assert_eq!((error.code, error.path), (Code::InvalidJson, Some(HOOKS.into())));
        assert!(
            error.message.contains("for codex, and")
                && error.message.contains("claude, opencode, pi, gemini")
        );
        assert!(others().all(|harness| state(&fs, harness) == if dry_run { Unlinked } else { Current }));
    }

    write(&fs, HOOKS, "{}");
    link(&fs, [Codex]).unwrap();
    let sound = read(&fs, HOOKS);
    write(&fs, HOOKS, sound.clone() + "}");
    for dry_run in [true, false] {
        assert_eq!(run(&fs, UninstallRequest { dry_run }).unwrap_err().path, Some(HOOKS.into()));
    }
    assert!(others().all(|harness| state(&fs, harness) == Unlinked));
    assert_eq!(read(&fs, ".state/bin/mosaic"), "program", "Codex's hooks still need it");
    write(&fs, HOOKS, sound);
    assert_eq!(run(&fs, UninstallRequest::default()).unwrap().links.harnesses, [Codex]);
}

#[test]
fn a_mistake_in_the_settings_keeps_the_servers_and_lets_the_rules_through() {
    let fs = initialized();
    link(&fs, Harness::supported()).unwrap();
    let mut wiring = outside(&fs);
    write(&fs, "mosaic.toml", "[budgt]\n");
    write(&fs, "policy/team.md", "A new rule.\n");
    let said = start(&fs, Claude);
    assert!(said["systemMessage"].as_str().unwrap().contains("mosaic.toml:1"), "{said}");
    for path in ["/u/.claude/rules/mosaic-contract.md", "/u/.codex/AGENTS.md", ".state/link/pi/contract.md"] {
        assert!(read(&fs, path).contains("A new rule."), "{path}");
    }
    wiring.retain(|path, _| !path.ends_with("AGENTS.md"));
    assert!(wiring.iter().all(|(path, node)| outside(&fs)[path] == *node));
    assert!(read(&fs, ".state/link/pi/servers.json").contains("think"));
}

#[test]
fn rules_that_stay_old_are_named_to_the_user_and_the_model() {
    let linked = initialized();
    link(&linked, [Claude]).unwrap();
    write(&linked, "policy/team.md", "A new rule.\n");
    for (path, node) in [
        (".state/link/claude", MemoryNode::Dir { mode: 0o500 }),
        ("policy/other.md", MemoryNode::File { bytes: b"caf\xe9".into(), mode: 0o644 }),
    ] {
        let fs = linked.clone();
        fs.insert(format!("{HOME}/{path}"), node);
        let said = start(&fs, Claude);
        for told in [&said["systemMessage"], &said["hookSpecificOutput"]["additionalContext"]] {
            assert!(told.as_str().is_some_and(|told| told.contains(path)), "{said}");
        }
    }
}

#[test]
fn an_edit_of_mosaics_hook_is_saved_before_it_goes() {
    let linked = initialized();
    link(&linked, [Codex]).unwrap();
    let sound: Value = serde_json::from_str(&read(&linked, HOOKS)).unwrap();
    let command = sound["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    for (group, field, value) in [
        ("/hooks/0", "timeout", json!(90)),
        ("/hooks/0", "statusMessage", json!("Mine")),
        ("/hooks/0", "command", json!(format!("{command} && echo mine"))),
        ("", "matcher", json!("Bash")),
    ] {
        let mut edited = sound.clone();
        edited.pointer_mut(&format!("/hooks/PreToolUse/0{group}")).unwrap()[field] = value;
        let [refreshed, unlinked] = [linked.clone(), linked.clone()];
        for fs in [&refreshed, &unlinked] {
            write(fs, HOOKS, edited.to_string());
        }
        refresh(&refreshed);
        assert_eq!(serde_json::from_str::<Value>(&read(&refreshed, HOOKS)).unwrap(), sound, "{field}");
        unlink(&unlinked).unwrap();
        for fs in [refreshed, unlinked] {
            assert_eq!(read(&fs, "saved/1/codex/hooks.json"), edited.to_string(), "{field}");
        }
    }
}

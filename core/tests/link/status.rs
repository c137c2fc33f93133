use std::path::Path;

use mosaic_core::context::Context;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode};
use mosaic_core::harness::Harness::{self, Claude, Codex, Gemini, Opencode, Pi};
use mosaic_core::link::UnlinkRequest;
use mosaic_core::operation::Operation;
use mosaic_core::unstable::LinkState::{Current, Missing, ProgramMissing, Shadowed, Stale, Unlinked};
use mosaic_core::unstable::{assess, refresh_links};

use crate::machine::*;

fn linked() -> MemoryFs {
    let fs = initialized();
    assert!(Harness::supported().all(|harness| state(&fs, harness) == Unlinked));
    link(&fs, Harness::supported()).unwrap();
    fs
}

#[test]
fn each_fault_has_its_state_and_a_refresh_mends_it() {
    let whole = linked();
    for (harness, gone, expected) in [
        (Claude, "/u/.claude/rules/mosaic-contract.md", Missing),
        (Claude, "/u/.claude/skills", Missing),
        (Codex, "/u/.codex/hooks.json", Missing),
        (Opencode, "/u/.config/opencode/plugins/mosaic.js", Missing),
        (Gemini, ".state/link/gemini", Missing),
        (Pi, ".state/bin", ProgramMissing),
        (Pi, "USER.md", Stale),
        (Codex, "USER.md", Stale),
    ] {
        let fs = whole.clone();
        fs.take(&Path::new(HOME).join(gone));
        let before = fs.clone();
        assert_eq!(state(&fs, harness), expected, "{gone}");
        assert!(fs == before, "asking changed something");
        refresh(&fs);
        assert_eq!(state(&fs, harness), Current, "{gone}");
    }
}

#[test]
fn what_hides_a_link_is_named() {
    let whole = linked();
    for (harness, path, text, expected) in [
        (Codex, "/u/.codex/AGENTS.override.md", "Instead.", Shadowed),
        (Codex, "/u/.codex/AGENTS.override.md", " \n", Current),
        (Claude, "/u/.claude/settings.json", r#"{"disableAllHooks": true}"#, Shadowed),
        (
            Claude,
            "/work/.claude/settings.json",
            r#"{"enabledPlugins": {"mosaic@skills-dir": false}}"#,
            Shadowed,
        ),
        (Claude, "/work/.claude/settings.local.json", r#"{"claudeMdExcludes": ["**/.state/**"]}"#, Shadowed),
        (Claude, "/work/.claude/settings.json", r#"{"claudeMdExcludes": ["**/vendor/**"]}"#, Current),
        (Pi, "/u/.pi/agent/settings.json", r#"{"extensions": ["!*"]}"#, Shadowed),
        (Pi, "/u/.pi/agent/settings.json", r#"{"extensions": ["!*", "+extensions/mosaic.js"]}"#, Current),
        (
            Gemini,
            "/u/.gemini/extensions/extension-enablement.json",
            r#"{"mosaic": {"overrides": ["!/work/"]}}"#,
            Shadowed,
        ),
        (
            Gemini,
            "/u/.gemini/extensions/extension-enablement.json",
            r#"{"mosaic": {"overrides": ["!/w/*"]}}"#,
            Current,
        ),
    ] {
        let fs = whole.clone();
        write(&fs, path, text);
        let status = with_store(&fs, &context(), |store| assess(store, harness)).unwrap();
        assert_eq!(
            (status.link, status.faults.first().and_then(|fault| fault.path.clone())),
            (expected, (expected == Shadowed).then(|| path.into())),
            "{text}"
        );
    }
}

#[test]
fn one_damaged_file_holds_up_no_other_link() {
    let fs = linked();
    write(&fs, "/u/.codex/hooks.json", "{\"a\":");
    write(&fs, "USER.md", "A new profile.\n");
    let notices = with_store(&fs, &context(), |store| {
        refresh_links(store);
        store.take_notices()
    });
    assert_eq!(
        notices.iter().map(|notice| notice.path.clone()).collect::<Vec<_>>(),
        [Some("/u/.codex/hooks.json".into())]
    );
    assert_eq!([state(&fs, Claude), state(&fs, Gemini)], [Current, Current]);
}

#[test]
fn a_deleted_configuration_folder_stays_deleted_until_the_next_link() {
    let fs = linked();
    fs.take(Path::new("/u/.gemini"));
    refresh(&fs);
    assert_eq!((fs.stat(Path::new("/u/.gemini")).unwrap(), state(&fs, Gemini)), (None, Missing));
    link(&fs, [Gemini]).unwrap();
    assert_eq!(state(&fs, Gemini), Current);
}

#[test]
fn a_copy_of_the_home_has_no_links_but_a_moved_home_keeps_them() {
    let fs = linked();
    for (path, node) in fs.nodes() {
        if let Ok(inside) = path.strip_prefix(HOME) {
            fs.insert(Path::new("/other").join(inside), node);
        }
    }
    let (other, before) = (Context { home: Some("/other".into()), ..context() }, fs.clone());
    with_store(&fs, &other, |store| {
        refresh_links(store);
        assert!(!UnlinkRequest::default().run(store).unwrap().changed);
    });
    assert!(fs == before);

    fs.take(Path::new(HOME));
    with_store(&fs, &other, refresh_links);
    assert!(read(&fs, "/u/.codex/hooks.json").contains("--home /other guard"));
    assert!(read(&fs, "/u/.claude/rules/mosaic-contract.md").contains("home=\"/other\""));
}

#[test]
fn the_hooks_program_follows_the_binary_and_outlives_it() {
    let fs = linked();
    fs.insert("/bin/mosaic", MemoryNode::File { bytes: b"a newer program".into(), mode: 0o755 });
    refresh(&fs);
    fs.take(Path::new("/bin/mosaic"));
    refresh(&fs);
    assert_eq!((read(&fs, ".state/bin/mosaic").as_str(), state(&fs, Codex)), ("a newer program", Current));

    let record = read(&fs, ".state/links.json").replace(env!("CARGO_PKG_VERSION"), "999.0.0");
    write(&fs, ".state/links.json", record);
    fs.insert("/bin/mosaic", MemoryNode::File { bytes: b"older".into(), mode: 0o755 });
    refresh(&fs);
    assert_eq!(read(&fs, ".state/bin/mosaic"), "a newer program");
}

//! An import that is killed, or whose undoing is, loses nothing and can be finished either way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mosaic_core::Code;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode};
use mosaic_core::harness::Harness;
use mosaic_core::history::{HistoryRequest, UndoRequest};
use mosaic_core::import::{ImportOutcome, ImportRequest};
use mosaic_core::store::journal::Action;
use mosaic_core::uninstall::UninstallOrPurgeRequest;

use crate::interruptions::killed_at_each_write;
use crate::machine::*;
use crate::sim::{Call, Sim};

const CLAUDE: &str = "/u/.claude/CLAUDE.md";
const CODEX: &str = "/u/.codex/AGENTS.md";
const SKILL: &str = "/u/.claude/skills/deploy/SKILL.md";
const SCRIPT: &str = "/u/.claude/skills/deploy/run";

/// Returns a linked machine, and all that was outside the home before the links.
fn lived_in() -> (MemoryFs, BTreeMap<PathBuf, MemoryNode>) {
    let fs = initialized();
    write(&fs, CLAUDE, "\u{feff}Write the test before the fix.\r\nAsk before you delete a file.");
    write(&fs, CODEX, "Write the test before the fix.\r\nKeep every commit small.");
    write(&fs, SKILL, "---\nname: deploy\ndescription: Deploys.\n---\nRun it.\n");
    fs.insert(SCRIPT, MemoryNode::File { bytes: vec![0, 159, 146], mode: 0o755 });
    let before = outside(&fs);
    link(&fs, [Harness::Claude, Harness::Codex]).unwrap();
    (fs, before)
}

fn import(fs: &dyn Fs) {
    run(fs, ImportRequest::default()).unwrap();
}

fn undo_import(fs: &dyn Fs) {
    let history = run(fs, HistoryRequest {}).unwrap().transactions;
    if history.iter().any(|change| change.action == Action::Import && change.undone_by.is_none()) {
        run(fs, UndoRequest::default()).unwrap();
    }
}

fn uninstall(fs: &dyn Fs) {
    run(fs, UninstallOrPurgeRequest { purge: true, dry_run: false }).unwrap();
}

fn has(fs: &MemoryFs, path: &str) -> bool {
    fs.stat(Path::new(path)).unwrap().is_some()
}

#[track_caller]
fn assert_outside(fs: &MemoryFs, expected: &BTreeMap<PathBuf, MemoryNode>) {
    let found = outside(fs);
    let differing =
        found.keys().chain(expected.keys()).filter(|path| found.get(*path) != expected.get(*path));
    assert_eq!(Vec::from_iter(differing), [""; 0].map(Path::new));
}

/// The start hook refreshes the links, and then each line is there once, and the skill whole or not at all.
fn assert_a_start_lacks_nothing(fs: &MemoryFs) {
    refresh(fs);
    let own = if has(fs, CLAUDE) { read(fs, CLAUDE) } else { String::new() };
    let heard = [own + &read(fs, "/u/.claude/rules/mosaic-contract.md"), read(fs, CODEX)];
    for (text, line) in heard.iter().zip(["Ask before you delete", "Keep every commit small"]) {
        assert_eq!([line, "Write the test"].map(|line| text.matches(line).count()), [1, 1], "{text}");
    }
    let folder = if has(fs, SKILL) { "/u/.claude/skills" } else { "/u/.claude/skills/mosaic/skills" };
    assert_eq!(fs.read(&Path::new(folder).join("deploy/run"), 3).unwrap().mode, 0o755);
}

#[test]
fn an_import_killed_anywhere_loses_nothing() {
    let (linked, before) = lived_in();
    let (states, imported) = killed_at_each_write(&linked, import);
    assert!(!has(&imported, CLAUDE) && !has(&imported, "/u/.claude/skills/deploy"));
    for (index, killed) in states.into_iter().enumerate() {
        let resumed = killed.clone();
        assert_a_start_lacks_nothing(&killed.clone());
        // Taking the two ways on in turn keeps the sweep quick.
        if index % 2 == 0 {
            import(&resumed);
            assert_outside(&resumed, &outside(&imported));
        } else {
            undo_import(&resumed);
            refresh(&resumed);
            assert!([CLAUDE, CODEX, SKILL].iter().all(|path| read(&resumed, path) == read(&linked, path)));
        }
        uninstall(&killed);
        assert_outside(&killed, &before);
    }
}

#[test]
fn giving_back_killed_anywhere_is_finished_by_an_uninstall() {
    let (fs, before) = lived_in();
    import(&fs);
    for killed in killed_at_each_write(&fs, undo_import).0 {
        assert_a_start_lacks_nothing(&killed.clone());
        uninstall(&killed);
        assert_outside(&killed, &before);
    }
}

#[test]
fn an_original_saved_during_an_import_stays() {
    let save = |live: &MemoryFs, call, path: &Path| {
        if call == Call::Write && path.ends_with("instructions") {
            write(live, CLAUDE, "Just saved.\n");
        }
    };
    let sim = Sim::observing(lived_in().0, &save);
    let report = run(&sim, ImportRequest::default()).unwrap();
    assert_eq!(report.items[0].outcome, ImportOutcome::Copied);
    assert_eq!(read(&sim.live, CLAUDE), "Just saved.\n");
}

#[test]
fn an_undo_that_would_discard_an_edit_gives_nothing_back() {
    let (fs, _) = lived_in();
    import(&fs);
    write(&fs, "instructions/claude.md", "Edited since.\n");
    assert_eq!(run(&fs, UndoRequest::default()).unwrap_err().code, Code::UndoConflict);
    assert!(!has(&fs, CLAUDE));
}

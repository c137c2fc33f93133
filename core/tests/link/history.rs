//! Links in the history, and what `undo` and a purge make of them.

use std::path::Path;

use mosaic_core::Code;
use mosaic_core::fs::{self, MemoryFs};
use mosaic_core::harness::Harness::{self, Claude, Codex};
use mosaic_core::history::{HistoryRequest, UndoRequest};
use mosaic_core::init::InitRequest;
use mosaic_core::link::UnlinkRequest;
use mosaic_core::store::journal::Action::{Init, Link, Undo, Unlink};
use mosaic_core::uninstall::UninstallOrPurgeRequest;
use mosaic_core::unstable::LinkState::{Current, Unlinked};

use crate::machine::*;

#[test]
fn undo_walks_back_through_unlink_link_and_init() {
    let fs = MemoryFs::default();
    let person = Person::at(&fs, "/u");
    person.run(InitRequest::default()).unwrap();
    person.link([Claude, Codex]).unwrap();
    person.link([Claude]).unwrap();
    person.run(UnlinkRequest { harnesses: vec![Codex], dry_run: false }).unwrap();
    let undo = |dry_run| person.run(UndoRequest { dry_run }).unwrap();

    assert!(undo(true).steps.iter().any(|step| step.path == "~/.codex/hooks.json" && step.diff.is_some()));
    assert_eq!(person.state(Codex), Unlinked);
    assert_eq!((undo(false).undoes, person.state(Codex)), (Some(3), Current));
    assert_eq!(undo(false).undoes, Some(2));
    assert_eq!(files_in(&fs, "/u"), [].into());
    assert!(fs::exists(&fs, person.in_home("SOUL.md").as_ref()).unwrap(), "the persona stays");
    assert_eq!(undo(false).undoes, Some(1));

    let changes = person.run(HistoryRequest {}).unwrap().transactions;
    let listed: Vec<_> = changes.iter().map(|change| (change.id, change.action, change.undone_by)).collect();
    let undos = [6, 5, 4].map(|id| (id, Undo, None));
    assert_eq!(listed, [undos, [(3, Unlink, Some(4)), (2, Link, Some(5)), (1, Init, Some(6))]].concat());
    assert!(changes[4].files.iter().any(|file| file.path == "~/.claude/rules/mosaic-contract.md"));

    // The first release reads the entries whose names are numbers, and knows no link.
    let entries = fs::list_if_present(&fs, person.in_home(".state/history").as_ref()).unwrap();
    let numbered: Vec<_> = entries.iter().filter_map(|(name, _)| name.parse::<u32>().ok()).collect();
    assert_eq!(numbered, [1, 6]);
}

#[test]
fn undo_stops_at_an_install_that_a_link_outside_the_history_needs() {
    let fs = MemoryFs::default();
    let person = Person::at(&fs, "/u");
    person.run(InitRequest::default()).unwrap();
    person.link([Claude]).unwrap();
    fs.take(Path::new(&person.in_home(".state/history/000002.link.json")));
    let refusal = person.run(UndoRequest::default()).unwrap_err();
    assert!(refusal.code == Code::UndoConflict && refusal.hint.unwrap().contains("mosaic unlink"));
    assert_eq!(person.state(Claude), Current);
}

#[test]
fn a_purge_leaves_only_the_users_files() {
    let fs = MemoryFs::default();
    write(&fs, "/u/.cache/another/file", "");
    let before = files_in(&fs, "/u");
    let person = Person::at(&fs, "/u").set_up();
    person.link(Harness::supported()).unwrap();
    write(&fs, "/u/.cache/mosaic/anything/file", "");
    let unchanged = fs.clone();
    for dry_run in [true, false] {
        let report = person.run(UninstallOrPurgeRequest { purge: true, dry_run }).unwrap();
        assert_eq!(report.purged, ["/u/.config/mosaic/.state", "/u/.cache/mosaic"].map(Path::new));
        assert_eq!(fs == unchanged, dry_run);
    }
    assert_eq!(files_in(&fs, "/u"), before);
    assert!(!fs::exists(&fs, person.in_home(".state").as_ref()).unwrap());
    assert!(read(&fs, &person.in_home("mosaic.toml")).contains("think"));
}

//! Damaged and hostile records.

use std::path::Path;

use mosaic_core::Code;
use mosaic_core::fs::{Fs, MemoryFs, MemoryNode};
use mosaic_core::history::HistoryRequest;
use mosaic_core::notice::NoticeCode;
use mosaic_core::operation::Operation;
use mosaic_core::unstable::Digest;
use serde_json::{Value, json};

use crate::world::*;

const MANIFEST: &str = ".state/manifest.json";
const PENDING: &str = ".state/history/pending";
const JOURNAL: &str = ".state/history/pending/journal.json";

const HOSTILE_PATHS: [&str; 10] = [
    "../victim",
    "/u/victim",
    "guides/../../victim",
    "guides\\..\\x",
    "",
    "NUL",
    "credentials.json",
    "Memory/note.md",
    ".state/lock",
    ".state/pristine-not/x",
];

fn garblings(sound: &str) -> Vec<MemoryNode> {
    let deep = "[".repeat(10_000);
    let zeros = "\0".repeat(sound.len());
    let conflict = format!("<<<<<<< HEAD\n{sound}");
    ["", &sound[..sound.len() / 2], &zeros, &conflict, "null", "{\"format\":1}", &deep].map(file).into()
}

/// Readers refuse the home by name, and an upgrade says so, repairs it and keeps all that is the user's.
#[track_caller]
fn assert_repaired(fs: &MemoryFs) {
    let error = refused(fs, Code::StateDamaged, compose);
    assert!(error.path.unwrap().starts_with(at(".state")) && error.hint.unwrap().contains("mosaic upgrade"));
    let (report, notices) = with_store(fs, |store| from("/v2").run(store));
    report.unwrap();
    assert!(notices.iter().any(|notice| notice.code == NoticeCode::Damaged));
    assert_in_sight(fs, &USERS_TEXTS);
    let contract = compose(fs).unwrap();
    assert!(contract.contains("law 2") && contract.contains("dispatch 2"));
    assert!(!upgrade(fs, "/v2").unwrap().changed);
}

#[test]
fn a_garbled_manifest_is_rebuilt() {
    for garbled in garblings(&text(&lived_in(), MANIFEST)) {
        let fs = lived_in();
        fs.insert(at(MANIFEST), garbled.clone());
        assert_repaired(&fs);
        assert_eq!(fs.nodes()[&at("saved/1").join(MANIFEST)], garbled);
    }
}

#[test]
fn a_manifest_cannot_claim_a_path_that_is_not_the_frameworks() {
    let users = ["USER.md", "guides/x.local.md", "saved/1/x", "agents.md", "AGENTS.md/x"];
    for path in HOSTILE_PATHS.into_iter().chain(users) {
        let fs = lived_in();
        put(&fs, HOME, &["/u/victim=my profile"]);
        let record = json!({"digest": Digest::of("my profile"), "mode": 0o644});
        edit_record(&fs, MANIFEST, |manifest| manifest["files"][path] = record);
        assert_repaired(&fs);
        assert_eq!([text(&fs, "/u/victim"), text(&fs, "USER.md")], ["my profile"; 2], "{path}");
    }
}

#[test]
fn a_manifest_cannot_ask_for_a_set_user_id_file() {
    let fs = lived_in();
    edit_record(&fs, MANIFEST, |manifest| manifest["files"]["CONSTITUTION.md"]["mode"] = json!(0o4755));
    assert_repaired(&fs);
}

#[test]
fn a_garbled_journal_is_set_aside_wherever_the_upgrade_died() {
    let mut states = killed_at_each_write(&lived_in(), |fs| upgrade(fs, "/v2"));
    states.retain(|fs| has(fs, JOURNAL));
    assert!(states.len() > 20);
    let garbled = garblings(&text(&states[0], JOURNAL));
    for (fs, garbled) in states.iter().zip(garbled.iter().cycle()) {
        fs.insert(at(JOURNAL), garbled.clone());
        assert_repaired(fs);
    }
}

#[test]
fn a_missing_journal_or_a_wrong_old_copy_is_damage_too() {
    let is_old_constitution =
        |path: &Path| path.starts_with(at(PENDING)) && path.to_str().unwrap().ends_with("-CONSTITUTION.md");
    let old_constitution = interrupted().nodes().into_keys().find(|path| is_old_constitution(path)).unwrap();
    for (path, node) in
        [(at(JOURNAL), None), (old_constitution.clone(), None), (old_constitution, Some(file("forged law")))]
    {
        let fs = interrupted();
        fs.take(&path);
        if let Some(node) = node {
            fs.insert(&path, node);
        }
        assert_repaired(&fs);
    }
}

#[test]
fn a_copied_home_that_lacks_its_lock_file_is_repaired_at_the_first_try() {
    let fs = interrupted();
    fs.take(&at(".state/lock"));
    fs.insert(at(JOURNAL), file(""));
    upgrade(&fs, "/v2").unwrap();
    assert_in_sight(&fs, &USERS_TEXTS);
}

#[test]
fn a_half_changed_home_stays_refused_if_the_repairing_upgrade_fails() {
    let states = killed_at_each_write(&lived_in(), |fs| upgrade(fs, "/v2"));
    let is_half_done = |fs: &MemoryFs| text(fs, "AGENTS.md") == "dispatch 2";
    let fs = states.into_iter().find(is_half_done).unwrap();
    fs.insert(at(JOURNAL), file(""));
    assert_eq!(upgrade(&fs, "/gone").unwrap_err().code, Code::SourceMissing);
    refused(&fs, Code::StateDamaged, compose);
    upgrade(&fs, "/v2").unwrap();
    assert!(compose(&fs).unwrap().contains("law 2"));
}

fn hostile_entries() -> Vec<Value> {
    let victim = json!({"file": {"digest": Digest::of("my secret"), "mode": 0o644}});
    let deleting = |path| json!([{"path": path, "before": "absent", "after": victim}]);
    let mut entries: Vec<_> = HOSTILE_PATHS.map(deleting).into();
    entries.push(json!([{"path": "tools/run", "before": "absent", "after": victim, "through_link": true}]));
    entries.push(json!([{"path": "x", "before": {"dir": {"mode": 0o2777}}, "after": "absent"}]));
    entries.push(json!([
        {"path": "policy", "before": {"link": {"target": "/u"}}, "after": "absent"},
        {"path": "policy/planted", "before": victim, "after": "absent", "through_link": true},
    ]));
    entries
}

fn plant(fs: &MemoryFs, folder: &str, entries: &Value) {
    let journal = json!({"format": 1, "action": "upgrade", "entries": entries});
    fs.insert(at(folder).join("journal.json"), file(&journal.to_string()));
    put(fs, HOME, &[&format!("{folder}/old-0-policy->/u"), &format!("{folder}/old-1-planted=my secret")]);
    put(fs, HOME, &["/u/victim=my secret"]);
}

#[test]
fn a_hostile_journal_reaches_nothing_in_recovery_or_in_undo() {
    for entries in hostile_entries() {
        let fs = lived_in();
        plant(&fs, ".state/history/000002", &entries);
        refused(&fs, Code::StateDamaged, undo);

        let fs = lived_in();
        plant(&fs, PENDING, &entries);
        assert_repaired(&fs);
        assert!(
            has(&fs, "/u/victim") && has(&fs, "credentials.json") && !has(&fs, "/u/planted"),
            "{entries}"
        );
    }
}

#[test]
fn recovery_does_not_follow_a_link_out_of_the_home() {
    let fs = interrupted();
    put(&fs, HOME, &["guides->/dots/guides", "/dots/guides/new.md=new"]);
    recover(&fs).unwrap();
    assert!(has(&fs, "/dots/guides/new.md") && !has(&fs, "/dots/guides/old.md"));
    assert_in_sight(&fs, &USERS_TEXTS);

    let fs = lived_in();
    plant(&fs, "/elsewhere", &json!([]));
    put(&fs, HOME, &[&format!("{PENDING}->/elsewhere")]);
    assert_repaired(&fs);
    assert!(has(&fs, "/elsewhere/journal.json"));
}

#[test]
fn a_newer_format_is_refused_with_nothing_changed() {
    let pinned = lived_in();
    upgrade(&pinned, "/v2").and_then(|_| undo(&pinned)).unwrap();
    for (fs, record) in [(lived_in(), MANIFEST), (interrupted(), JOURNAL), (pinned, ".state/pin.json")] {
        edit_record(&fs, record, |record| *record = json!({"format": 2}));
        let error = refused(&fs, Code::NewerFormat, |fs| upgrade(fs, "/v2"));
        assert_eq!(error.path, Some(at(record)));
        refused(&fs, Code::NewerFormat, undo);
    }
}

#[test]
fn stray_files_in_the_history_block_no_change() {
    let fs = installed();
    put(&fs, &format!("{HOME}/.state/history"), &["000002=a file", "7/x=", ".DS_Store=", "stage=a file"]);
    assert_eq!(upgrade(&fs, "/v2").unwrap().transaction, Some(3));
    let history = run(&fs, HistoryRequest {}).unwrap();
    assert_eq!(history.transactions.iter().map(|change| change.id).collect::<Vec<_>>(), [3, 1]);
}

#[test]
fn the_history_keeps_fifty_changes_and_pruning_spares_saved_edits() {
    let fs = lived_in();
    upgrade(&fs, "/v2").unwrap();
    for n in 0..55 {
        set_name(&fs, &format!("name {n}")).unwrap();
    }
    let history = run(&fs, HistoryRequest {}).unwrap().transactions;
    assert_eq!((history.len(), history[0].id), (50, 57));
    assert_in_sight(&fs, &["my dispatcher", "my old guide", "my script"]);
}

#[test]
fn a_state_folder_that_is_a_link_is_refused_by_name() {
    let fs = installed();
    fs.rename(&at(".state"), Path::new("/state")).unwrap();
    put(&fs, HOME, &[".state->/state"]);
    assert_eq!(refused(&fs, Code::SymlinkedFolder, |fs| upgrade(fs, "/v2")).path, Some(at(".state")));
}

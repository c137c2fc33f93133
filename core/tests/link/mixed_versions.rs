//! A home that a newer Mosaic has written to, with a harness and an action that this one has never heard of.

use mosaic_core::Code;
use mosaic_core::api;
use mosaic_core::config::ConfigSetRequest;
use mosaic_core::fs::MemoryFs;
use mosaic_core::harness::Harness::{Claude, Pi};
use mosaic_core::history::{HistoryRequest, UndoRequest};
use mosaic_core::link::UnlinkRequest;
use mosaic_core::notice::NoticeCode;
use mosaic_core::uninstall::UninstallRequest;
use mosaic_core::unstable::LinkState;
use mosaic_core::upgrade::UpgradeRequest;
use serde_json::{Value, json};

use crate::machine::*;

const LINKS: &str = ".state/links.json";
const LAST_JOURNAL: &str = ".state/history/000002/journal.json";

fn edit_json(fs: &MemoryFs, path: &str, edit: impl FnOnce(&mut Value)) {
    let mut record = serde_json::from_str(&read(fs, path)).unwrap();
    edit(&mut record);
    write(fs, path, record.to_string());
}

#[test]
fn an_unknown_harness_keeps_its_link_while_the_others_work() {
    let fs = initialized();
    link(&fs, [Claude]).unwrap();
    let future = json!({"placed": {"/u/.future/hook": {"kind": "of-tomorrow"}}});
    edit_json(&fs, LINKS, |record| record["links"]["future"] = future.clone());

    link(&fs, [Pi]).unwrap();
    write(&fs, "USER.md", "A new profile.\n");
    refresh(&fs);
    assert_eq!([Claude, Pi].map(|harness| state(&fs, harness)), [LinkState::Current; 2]);

    let before = fs.clone();
    let refusal = run(&fs, UninstallRequest::default()).unwrap_err();
    assert!(refusal.code == Code::NewerFormat && refusal.message.contains("`future`"), "{refusal}");
    assert!(fs == before, "the unknown link's hooks need the home");

    let unlinked = with_store(&fs, &context(), |store| api::run(store, UnlinkRequest::default())).unwrap();
    assert_eq!(unlinked.response.harnesses, [Claude, Pi]);
    assert!(unlinked.notices.iter().any(|notice| notice.message.contains("`future`")));
    edit_json(&fs, LINKS, |record| assert_eq!(record["links"], json!({"future": future})));
}

#[test]
fn an_unknown_kind_of_item_in_a_known_link_is_newer() {
    let fs = initialized();
    link(&fs, [Pi]).unwrap();
    edit_json(&fs, LINKS, |record| record["links"]["pi"]["placed"]["/u/x"] = json!({"kind": "of-tomorrow"}));
    assert_eq!(link(&fs, [Pi]).unwrap_err().code, Code::NewerFormat);
}

#[test]
fn an_unknown_action_is_left_to_the_newer_mosaic() {
    let fs = initialized();
    let values = [("budget.tokens".to_owned(), json!(7000))].into();
    run(&fs, ConfigSetRequest { values, dry_run: false }).unwrap();
    edit_json(&fs, LAST_JOURNAL, |journal| journal["action"] = "of-tomorrow".into());
    let history = with_store(&fs, &context(), |store| api::run(store, HistoryRequest {})).unwrap();
    assert_eq!(history.response.transactions.iter().map(|change| change.id).collect::<Vec<_>>(), [1]);
    assert!(history.notices[0].code == NoticeCode::Skipped && history.notices[0].message.contains("newer"));
    assert_eq!(run(&fs, UndoRequest::default()).unwrap_err().code, Code::NewerFormat);

    // An interrupted change of that kind is not set aside as damage either.
    write(&fs, ".state/history/pending/journal.json", read(&fs, LAST_JOURNAL));
    let before = fs.clone();
    assert_eq!(run(&fs, UpgradeRequest::default()).unwrap_err().code, Code::NewerFormat);
    assert!(fs == before);
}

//! What a launch does to the home first.

use mosaic_core::compose::Contract;
use mosaic_core::fs::{Fs, MemoryFs};
use mosaic_core::harness::Harness;
use mosaic_core::notice::NoticeCode::{self, Outdated, Pinned, Repaired, Saved, Upgraded};
use mosaic_core::unstable::{embedded_text, make_ready};
use mosaic_core::{Code, Result};

use crate::world::*;

fn launch(fs: &dyn Fs) -> Result<(String, Vec<NoticeCode>)> {
    let (contract, notices) =
        with_store(fs, |store| make_ready(store, |home| Contract::read(home, Harness::Generic)));
    Ok((contract?.text, notices.iter().map(|notice| notice.code).collect()))
}

#[track_caller]
fn assert_delivers(fs: &MemoryFs, law: &str, notices: &[NoticeCode]) {
    let (contract, said) = launch(fs).unwrap();
    assert!(contract.contains(law), "{contract}");
    assert_eq!(said, notices);
}

#[track_caller]
fn assert_delivers_untouched(fs: &MemoryFs, law: &str, notices: &[NoticeCode]) {
    let before = fs.clone();
    assert_delivers(fs, law, notices);
    assert!(*fs == before);
}

fn builtin_constitution() -> &'static str {
    embedded_text("defaults/CONSTITUTION.md").unwrap()
}

/// A home as another build of Mosaic, whose framework was `/v1`, would have left it.
fn installed_by(version: &str) -> MemoryFs {
    let fs = installed();
    edit_record(&fs, ".state/manifest.json", |manifest| {
        manifest["builtin"] = true.into();
        manifest["version"] = version.into();
    });
    fs
}

#[test]
fn an_older_built_in_home_is_upgraded_once_and_its_edits_saved() {
    let fs = installed_by("0.0.1");
    put(&fs, HOME, &["AGENTS.md=my dispatcher"]);
    assert_delivers(&fs, builtin_constitution(), &[Upgraded, Saved]);
    assert_eq!(text(&fs, "saved/1/AGENTS.md"), "my dispatcher");
    assert_delivers_untouched(&fs, builtin_constitution(), &[]);
}

#[test]
fn a_newer_home_or_one_from_another_source_is_left_alone() {
    assert_delivers_untouched(&installed_by("999.0.0"), "law 1", &[]);
    assert_delivers_untouched(&installed(), "law 1", &[]);
}

#[test]
fn an_undone_upgrade_pins_the_home_until_the_next_explicit_one() {
    let fs = installed_by("0.0.1");
    launch(&fs).and_then(|_| undo(&fs)).unwrap();
    assert_delivers_untouched(&fs, "law 1", &[Pinned]);
    put(&fs, HOME, &[".state/pin.json=garbled"]);
    assert_delivers_untouched(&fs, "law 1", &[Pinned]);
    put(&fs, HOME, &["CONSTITUTION.md=my law"]);
    assert_delivers(&fs, "law 1", &[Pinned, Repaired, Saved]);
    upgrade(&fs, "builtin").unwrap();
    assert_delivers_untouched(&fs, builtin_constitution(), &[]);
}

#[test]
fn undoing_the_upgrade_that_released_a_pin_brings_it_back() {
    let fs = installed();
    upgrade(&fs, "/v2").and_then(|_| undo(&fs)).and_then(|_| upgrade(&fs, "/v1")).unwrap();
    assert_delivers(&fs, "law 1", &[]);
    undo(&fs).unwrap();
    assert_delivers(&fs, "law 1", &[Pinned]);
}

#[test]
fn whatever_stands_in_for_the_constitution_is_saved_and_the_installed_one_restored() {
    let oversized = format!("CONSTITUTION.md={}", "x".repeat(1024 * 1024 + 1));
    for entry in [
        "CONSTITUTION.md=my law",
        "CONSTITUTION.md=",
        "CONSTITUTION.md->/nowhere",
        "CONSTITUTION.md/x=x",
        &oversized,
    ] {
        let fs = installed_by("999.0.0");
        put(&fs, HOME, &[entry]);
        fs.take("/v1".as_ref());
        assert_eq!(compose(&fs).unwrap_err().path, Some(at("CONSTITUTION.md")));
        assert_delivers(&fs, "law 1", &[Repaired, Saved]);
        assert!(has(&fs, "saved/1/CONSTITUTION.md"));
    }
}

#[test]
fn missing_contract_files_are_restored_and_an_edited_dispatcher_is_not() {
    let fs = installed();
    fs.take(&at("CONSTITUTION.md"));
    fs.take(&at("AGENTS.md"));
    assert_delivers(&fs, "dispatch 1", &[Repaired]);
    put(&fs, HOME, &["AGENTS.md=my dispatcher"]);
    assert_delivers_untouched(&fs, "my dispatcher", &[]);
}

#[test]
fn a_forged_pristine_copy_is_never_delivered() {
    let fs = installed();
    for path in fs.nodes().into_keys().filter(|path| path.parent() == Some(&at(".state/pristine"))) {
        fs.insert(path, file("my law"));
    }
    put(&fs, HOME, &["CONSTITUTION.md=my law"]);
    refused(&fs, Code::StateDamaged, launch);
    upgrade(&fs, "/v1").unwrap();
    put(&fs, HOME, &["CONSTITUTION.md=my law"]);
    assert_delivers(&fs, "law 1", &[Repaired, Saved]);
}

#[test]
fn a_read_only_home_launches_with_an_older_constitution_but_not_with_an_edited_one() {
    let fs = installed_by("0.0.1");
    make_read_only(&fs);
    assert_delivers_untouched(&fs, "law 1", &[Outdated]);
    put(&fs, HOME, &["CONSTITUTION.md=my law"]);
    refused(&fs, Code::PermissionDenied, launch);
}

#[test]
fn a_launch_never_migrates() {
    let fs = sources();
    put(&fs, HOME, &[".framework-version=2", "AGENTS.md=old"]);
    assert!(refused(&fs, Code::NotInstalled, launch).hint.unwrap().contains("mosaic upgrade"));
}

#[test]
fn a_launch_rolls_an_interrupted_upgrade_back() {
    assert_delivers(&interrupted(), "law 1", &[NoticeCode::Recovered]);
}

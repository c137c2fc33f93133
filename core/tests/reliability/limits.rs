//! The limits on size, and a home that cannot be written.

use mosaic_core::Code;
use mosaic_core::unstable::limits::LAYER_BYTES;

use crate::world::*;

fn filler(bytes: u64) -> String {
    "x".repeat(bytes as usize - 1) + "\n"
}

#[test]
fn a_layer_may_be_one_mebibyte_and_no_more() {
    let fs = installed();
    fs.insert(at("USER.md"), file(&filler(LAYER_BYTES)));
    assert!(compose(&fs).unwrap().contains(&filler(LAYER_BYTES)));
    refused(&fs, Code::TooLarge, |fs| set_name(fs, "Ann"));
    fs.insert(at("USER.md"), file(&filler(LAYER_BYTES + 1)));
    assert_eq!(refused(&fs, Code::TooLarge, compose).path, Some(at("USER.md")));
}

#[test]
fn a_contract_over_four_mebibytes_names_the_layer_that_tips_it() {
    let fs = installed();
    for n in 1..=5 {
        fs.insert(at(&format!("policy/{n}.md")), file(&filler(LAYER_BYTES)));
    }
    assert_eq!(refused(&fs, Code::TooLarge, compose).path, Some(at("policy/4.md")));
}

#[test]
fn a_source_that_could_not_be_composed_is_not_installed() {
    let fs = installed();
    fs.insert("/v2/defaults/AGENTS.md", file(&filler(LAYER_BYTES + 1)));
    let error = refused(&fs, Code::TooLarge, |fs| upgrade(fs, "/v2"));
    assert_eq!(error.path, Some("/v2/defaults/AGENTS.md".into()));
}

#[test]
fn a_source_of_too_many_files_is_refused() {
    let fs = installed();
    for n in 0..50_000 {
        fs.insert(format!("/v2/tools/{n}"), file(""));
    }
    let error = upgrade(&fs, "/v2").unwrap_err();
    assert!(error.code == Code::TooLarge && error.message.contains("50000 files"), "{error}");
}

#[test]
fn a_current_home_works_read_only_and_an_outdated_one_is_left_whole() {
    for has_lock_file in [true, false] {
        let fs = installed();
        if !has_lock_file {
            fs.take(&at(".state/lock"));
        }
        make_read_only(&fs);
        assert!(compose(&fs).unwrap().contains("law 1"));
        assert!(!upgrade(&fs, "/v1").unwrap().changed);
        refused(&fs, Code::PermissionDenied, |fs| upgrade(fs, "/v2"));
    }
}

#[test]
fn a_read_only_home_that_is_half_changed_is_never_read() {
    let fs = interrupted();
    make_read_only(&fs);
    refused(&fs, Code::PermissionDenied, compose);
}

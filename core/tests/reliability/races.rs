//! Editors take no lock: an edit may land at any moment of an upgrade, or after it has died.

use std::cell::Cell;
use std::path::Path;

use mosaic_core::fs::{Fs, MemoryFs};
use mosaic_core::{Code, Result};

use crate::sim::{Call, Sim};
use crate::world::*;

/// The upgrade replaces, saves, removes and adds one of these each, and swaps a file and a folder both ways.
const TARGETS: [&str; 6] =
    ["CONSTITUTION.md", "AGENTS.md", "guides/old.md", "guides/new.md", "tools/a", "tools/b/late"];

/// Writes as an editor would, which cannot put a file in place of a folder or inside a file.
fn late_edit(fs: &MemoryFs, target: &str) -> bool {
    let draft = Path::new("/draft");
    fs.insert(draft, file("my late edit"));
    let landed = fs.rename(draft, &at(target)).is_ok();
    if !landed {
        fs.take(draft);
    }
    landed
}

/// Runs `command` once for each target and each of its calls, with an edit landing just before that call.
fn race<T>(
    before: &MemoryFs,
    command: fn(&dyn Fs) -> Result<T>,
    mut check: impl FnMut(&MemoryFs, Result<T>),
) {
    let clean = Sim::observing(before.clone(), &|_, _, _| {});
    command(&clean).unwrap();
    for target in TARGETS {
        for moment in 0..clean.calls.borrow().len() {
            let calls = Cell::new(0);
            let landed = Cell::new(false);
            let observer = |live: &MemoryFs, call, path: &Path| {
                // No system call compares and replaces at once, so the instant between the two is out of reach.
                let is_the_last_instant = call == Call::Write && path == at(target);
                if calls.replace(calls.get() + 1) == moment && !is_the_last_instant {
                    landed.set(late_edit(live, target));
                }
            };
            let sim = Sim::observing(before.clone(), &observer);
            let outcome = command(&sim);
            if landed.get() {
                assert!(holds(&visible(&sim.live), "my late edit"), "{target}, before call {moment}");
                check(&sim.live, outcome);
            }
        }
    }
}

#[test]
fn an_edit_at_any_moment_of_an_upgrade_survives() {
    let before = lived_in();
    let mut refusals = 0;
    let mut successes = 0;
    let check = |fs: &MemoryFs, outcome: Result<_>| {
        let Err(error) = outcome else { return successes += 1 };
        refusals += 1;
        assert_eq!(error.code, Code::ChangedMeanwhile, "{error}");
        assert_eq!(text(fs, ".state/manifest.json"), text(&before, ".state/manifest.json"));
        upgrade(fs, "/v2").unwrap();
        assert_in_sight(fs, &["my late edit"]);
    };
    race(&before, |fs| upgrade(fs, "/v2"), check);
    assert!(refusals > 100 && successes > 100);
}

#[test]
fn an_edit_at_any_moment_of_a_rollback_survives() {
    race(&interrupted(), recover, |fs, outcome| {
        outcome.unwrap();
        assert_in_sight(fs, &["my profile", "my script"]);
    });
}

#[test]
fn an_edit_after_a_kill_survives_with_what_the_upgrade_had_replaced() {
    for killed in killed_at_each_write(&lived_in(), |fs| upgrade(fs, "/v2")) {
        for target in TARGETS {
            let fs = killed.clone();
            let overwritten = has(&fs, target).then(|| fs.nodes().remove(&at(target))).flatten();
            if late_edit(&fs, target) {
                let mut texts = vec!["my late edit"];
                texts.extend(USERS_TEXTS.iter().filter(|text| overwritten != Some(file(text))));
                recover(&fs).unwrap();
                assert_eq!(text(&fs, target), "my late edit");
                assert_in_sight(&fs, &texts);
                upgrade(&fs, "/v2").unwrap();
                assert_in_sight(&fs, &texts);
            }
        }
    }
}

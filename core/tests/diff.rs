//! Real git applies every diff, at the very lines that its headers name.

#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "this test runs git")]

use std::fs;
use std::process::Command;

use mosaic_core::unstable::diff;

/// Pairs of texts: a change on each line in turn, empty sides, missing final newlines and seeded random edits.
fn pairs() -> Vec<(String, String)> {
    let lines: Vec<_> = (1..=20).map(|number| format!("line {number}\n")).collect();
    let mut pairs = Vec::from(
        [("", "new\n"), ("old\n", ""), ("a\nb", "a\nb\n"), ("a\nb\n", "a\nc"), ("a\nb", "c\nb")]
            .map(|(before, after)| (before.to_owned(), after.to_owned())),
    );
    let mut random = fastrand::Rng::with_seed(7);
    for case in 0..200 {
        let mut edited = lines.clone();
        edited[case % lines.len()] = "changed\n".to_owned();
        for _ in 0..case / 40 {
            edited.remove(random.usize(..edited.len()));
            edited.insert(random.usize(..=edited.len()), "-- added\n".repeat(random.usize(1..3)));
        }
        pairs.push((lines.concat(), edited.concat()));
    }
    pairs.retain(|(before, after)| before != after);
    pairs
}

#[test]
fn git_applies_each_diff_without_an_offset() {
    let folder = tempfile::tempdir().unwrap();
    let pairs = pairs();
    let mut patch = String::new();
    for (name, (before, after)) in pairs.iter().enumerate() {
        let old_name = if before.is_empty() { "/dev/null".to_owned() } else { format!("a/{name}") };
        if !before.is_empty() {
            fs::write(folder.path().join(name.to_string()), before).unwrap();
        }
        patch += &format!("--- {old_name}\n+++ b/{name}\n{}", diff::unified(before, after));
    }
    fs::write(folder.path().join("patch"), patch).unwrap();

    let output =
        Command::new("git").args(["apply", "--verbose", "patch"]).current_dir(&folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("offset"), "{said}");
    for (name, (_, after)) in pairs.iter().enumerate() {
        assert_eq!(&fs::read_to_string(folder.path().join(name.to_string())).unwrap(), after);
    }
}

#[test]
fn an_empty_side_starts_at_line_zero() {
    assert_eq!(diff::unified("", "a\nb\n"), "@@ -0,0 +1,2 @@\n+a\n+b\n");
    assert_eq!(diff::unified("a\n", ""), "@@ -1,1 +0,0 @@\n-a\n");
    assert_eq!(diff::unified("a\n", "a\n"), "");
}

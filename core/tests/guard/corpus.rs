//! The labelled commands of the conformance suite, which checks the guard's verdict on each.

use crate::scene::Scene;

const CORPUS: &str = include_str!("../../../conformance/fixtures/guard/corpus.txtar");

pub struct Case {
    /// The rule that denies it, or `allow`.
    pub label: &'static str,
    pub command: String,
}

/// The rows of the tables whose names start with `prefix`.
pub fn cases(prefix: &str) -> Vec<Case> {
    let tables = CORPUS.split("\n-- ").filter(|section| section.starts_with(&format!("@{prefix}")));
    tables.flat_map(rows).collect()
}

pub fn rows(table: &'static str) -> Vec<Case> {
    let case = |(label, row): (&'static str, &str)| Case {
        label,
        command: serde_json::from_str(row).unwrap_or_else(|_| row.to_owned()),
    };
    table.lines().filter_map(|line| line.split_once(" | ")).map(case).collect()
}

#[test]
fn the_corpus_is_large_enough() {
    assert!(cases("denied").len() >= 150 && cases("everyday").len() >= 300);
}

/// If the parser lost its place in a command, it would take what follows for quoted text.
#[test]
fn a_denied_command_is_found_after_any_everyday_one() {
    let scene = Scene::new();
    let unfinished = ["echo \"unterminated", "cat <<EOF\nnever closed"];
    for case in cases("everyday").iter().filter(|case| !unfinished.contains(&case.command.as_str())) {
        assert_eq!(
            scene.denies(&format!("{}\ngit commit -nm x", case.command)),
            ["skip-hooks-by-flag"],
            "{}",
            case.command
        );
    }
}

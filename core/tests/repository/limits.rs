//! The manual states every limit, and the checks name the ones that they meet.

use std::collections::BTreeSet;

use mosaic_core::checks::Finding;
use mosaic_core::doctor::DoctorRepoRequest;
use mosaic_core::lint::LintRequest;
use mosaic_core::unstable::limits;

use crate::machine::{repository, run, write};

macro_rules! rows {
    ($($start:literal: $($limit:ident)+,)+) => {
        [$(($start, vec![$((stringify!($limit), limits::$limit as u64)),+])),+]
    };
}

/// Spells a count as the manual does, with commas.
fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

#[test]
fn the_manuals_table_has_every_limit_as_the_code_has_it() {
    let rows = rows![
        "a layer": LAYER_BYTES,
        "a contract": CONTRACT_BYTES,
        "a home's layers": HOME_TEXT_BYTES,
        "one harness's instruction files": INSTRUCTION_FILES INSTRUCTION_BYTES,
        "a harness's settings file": SETTINGS_BYTES,
        "a skill that Gemini": COPIED_SKILL_BYTES,
        "a hook's input": HOOK_INPUT_BYTES,
        "any JSON or TOML": STRUCTURE_MARKS,
        "a source": SOURCE_FILES SOURCE_BYTES,
        "a pack, after": SOURCE_FILES SOURCE_BYTES REPOSITORY_FILES,
        "a pack's policy": PACK_RESIDENT_BYTES,
        "the skills, commands and subagents of one": IMPORT_BYTES,
        "a folder that `lint`": LINT_FILES SOURCE_BYTES LINT_TEXT_BYTES,
        "a repository that": REPOSITORY_FILES,
        "one of Mosaic's records": RECORD_BYTES,
        "a preview page": PAGE_BYTES,
        "a file that is only copied": FILE_BYTES,
    ];
    let (_, table) = include_str!("../../../docs/cli.md").split_once("\n## Limits\n").unwrap();
    for (start, limits) in &rows {
        let row = table.lines().find(|row| row.starts_with(&format!("| {start}"))).expect(start);
        for (name, value) in limits {
            let figure = if name.ends_with("_BYTES") { limits::describe(*value) } else { grouped(*value) };
            assert!(
                row.contains(&format!(" {figure} ")) || row.contains(&format!(" {figure},")),
                "{name}: {row}"
            );
        }
    }
    let constants = include_str!("../../src/base/limits.rs").lines().filter_map(|line| {
        Some(
            line.strip_prefix("pub const ")
                .or_else(|| line.strip_prefix("pub(crate) const "))?
                .split_once(':')?
                .0,
        )
    });
    assert!(table.contains(&format!("| a wait for a lock | {} seconds |", limits::LOCK_WAIT.as_secs())));
    let stated: BTreeSet<_> =
        rows.iter().flat_map(|(_, limits)| limits).map(|(name, _)| *name).chain(["LOCK_WAIT"]).collect();
    assert_eq!(stated, constants.collect(), "give each limit a row here and in docs/cli.md");
}

#[track_caller]
fn assert_named(findings: &[Finding], limit: &str) {
    let named =
        findings.iter().filter(|finding| finding.message.contains(&format!("over the limit of {limit}")));
    assert_eq!(named.count(), 1, "{findings:#?}");
}

#[test]
fn too_many_imports_are_named_and_not_passed_over() {
    let fs = repository();
    let names: Vec<_> = (0..limits::INSTRUCTION_FILES).map(|number| format!("{number}.md")).collect();
    names.iter().for_each(|name| write(&fs, &format!("/work/{name}"), "A rule.\n"));
    write(&fs, "/work/GEMINI.md", names.iter().map(|name| format!("@{name}\n")).collect::<String>());
    assert_named(&run(&fs, DoctorRepoRequest::default()).unwrap().findings, "500 files");
}

#[test]
fn lint_passes_over_a_large_program_and_names_a_large_text() {
    let fs = repository();
    let size = limits::CONTRACT_BYTES as usize + 1;
    write(&fs, "/work/defaults/CONSTITUTION.md", "The law.\n");
    write(&fs, "/work/tools/program", vec![0; size]);
    write(&fs, "/work/tools/words", vec![b'a'; size]);
    let findings = run(&fs, LintRequest { dir: "/work".into(), ..LintRequest::default() }).unwrap().findings;
    assert_named(&findings, "4 MiB");
    assert_eq!(findings[0].path.as_deref(), Some("/work/tools/words".as_ref()));
}

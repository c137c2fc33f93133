//! Keeps the table of modules in `docs/architecture.md` true.

#![expect(clippy::disallowed_methods, reason = "this test reads the crate's own source")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The table's modules, from the first to the last.
fn documented() -> Vec<&'static str> {
    let page = include_str!("../../docs/architecture.md");
    let section = page.split("\n## ").find(|section| section.starts_with("The modules of")).unwrap();
    let cells = section.lines().filter_map(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The code at or under a path, without comments and tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return entries(path).filter(|path| !path.ends_with("tests.rs")).map(|path| code(&path)).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

/// Each name that follows `crate::`, alone or in a list.
fn imported(code: &str) -> BTreeSet<&str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(is_break).collect(),
        None => Vec::from_iter(rest.split(is_break).next()),
    });
    names.collect()
}

#[test]
fn every_module_is_documented_and_uses_only_those_above_it() {
    let order = documented();
    let mut found = BTreeSet::new();
    for path in entries(&source()).filter(|path| !path.ends_with("lib.rs")) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        let place = order.iter().position(|name| *name == module);
        let place = place.unwrap_or_else(|| panic!("docs/architecture.md lacks `{module}`"));
        let code = code(&path);
        let used = imported(&code);
        let below: Vec<_> = order[place + 1..].iter().filter(|name| used.contains(*name)).collect();
        assert!(below.is_empty(), "`{module}` uses {below:?}, which come after it");
        found.insert(order[place]);
    }
    assert_eq!(found, order.into_iter().collect());
}

#[test]
fn imports_are_seen_in_each_form() {
    let used = imported("use crate::a::B;\nuse crate::{\n    Error, c,\n};\nlet x = crate::d::e(f);");
    assert!(used.is_superset(&["a", "c", "d"].into()) && !used.contains("f"), "{used:?}");
}

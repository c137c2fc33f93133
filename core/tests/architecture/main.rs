//! Keeps what `docs/architecture.md` says of the crate's shape true.

mod source;

use std::collections::{BTreeMap, BTreeSet};

use source::{ItemPath, Source};

const PAGE: &str = include_str!("../../../docs/architecture.md");

/// The folders in the page's table of layers, from the lowest to the highest.
fn documented_layers() -> Vec<&'static str> {
    let section = PAGE.split("\n## ").find(|section| section.starts_with("The layers of")).unwrap();
    section
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split_once("/` |"))
        .map(|(name, _)| name)
        .collect()
}

/// Which files and folders use which of their siblings. A folder stands for everything in it.
fn uses_between_siblings(source: &Source) -> BTreeSet<(ItemPath, ItemPath)> {
    let mut uses = BTreeSet::new();
    for (user, module) in &source.0 {
        for used in module.mentions.iter().filter_map(|path| source.definer(path)) {
            let shared = user.iter().zip(used).take_while(|(one, other)| one == other).count();
            if shared < user.len().min(used.len()) {
                uses.insert((user[..=shared].to_vec(), used[..=shared].to_vec()));
            }
        }
    }
    uses
}

/// The uses that remain when everything that is not part of a circle has been taken away.
fn circles(source: &Source) -> Vec<String> {
    let mut uses = uses_between_siblings(source);
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
        let before = uses.len();
        uses.retain(|(from, to)| used.contains(from) && users.contains(to));
        if uses.len() == before {
            return uses
                .iter()
                .map(|(from, to)| format!("{} uses {}", from.join("/"), to.join("/")))
                .collect();
        }
    }
}

#[test]
fn each_layer_is_documented_and_uses_only_those_before_it() {
    let source = Source::of_crate();
    let layers = documented_layers();
    let found: BTreeSet<_> = source.0.keys().map(|path| path[0].as_str()).collect();
    assert_eq!(found, layers.iter().copied().collect());
    let place = |path: &ItemPath| layers.iter().position(|layer| *layer == path[0]);
    for (user, used) in uses_between_siblings(&source) {
        assert!(place(&used) <= place(&user), "{user:?} uses {used:?}, which comes after it");
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_eq!(circles(&Source::of_crate()), [""; 0]);
}

#[test]
fn a_circle_is_seen_through_a_re_export_and_an_inline_path() {
    let with_last = |last| {
        circles(&Source::of(&[
            ("top/mod.rs", "mod a; mod b; mod c; pub use a::A;"),
            ("top/a.rs", "use super::b::{self, B}; pub struct A;"),
            ("top/b.rs", "fn f() { crate::top::c::g() }"),
            ("top/c.rs", last),
        ]))
    };
    assert_eq!(with_last("use super::A;"), ["top/a uses top/b", "top/b uses top/c", "top/c uses top/a"]);
    assert_eq!(with_last("#[cfg(test)] mod tests { use crate::top::A; }"), [""; 0]);
}

#[test]
fn no_two_types_share_a_name() {
    let source = Source::of_crate();
    let mut places: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (path, module) in &source.0 {
        for name in &module.types {
            places.entry(name).or_default().push(path.join("/"));
        }
    }
    assert!(places.contains_key("Store"));
    places.retain(|_, places| places.len() > 1);
    assert_eq!(places, BTreeMap::new());
}

#[test]
fn every_file_that_the_page_names_is_there() {
    let source = Source::of_crate();
    let named: Vec<_> = PAGE.split('`').skip(1).step_by(2).filter(|text| !text.contains("NAME")).collect();
    let in_a_layer =
        |text: &&&str| text.split_once('/').is_some_and(|(top, _)| documented_layers().contains(&top));
    for text in named.iter().filter(in_a_layer) {
        let path = text.trim_end_matches('/').trim_end_matches(".rs").trim_end_matches("/mod");
        let path: ItemPath = path.split('/').map(String::from).collect();
        assert!(source.0.contains_key(&path), "there is no core/src/{text}");
    }
}

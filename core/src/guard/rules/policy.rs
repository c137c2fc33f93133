//! Loads the built-in rules, the home's policy and repositories' policy.
//!
//! Nothing here takes the home's lock, and a file that cannot be read affects no other file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::RuleFile;
use crate::base::text;
use crate::guard::lookup::Lookup;
use crate::guard::machine::Machine;
use crate::home::inventory::Inventory;
use crate::sources::builtin::{EMBEDDED, Embedded};

/// Where a repository keeps its policy.
pub(crate) const REPOSITORY_POLICY: &str = ".mosaic/policy.toml";

/// The built-in files whose text is `wanted`.
pub(crate) fn built_in(wanted: impl Fn(&str) -> bool) -> Vec<RuleFile> {
    let parse = |embedded: &Embedded| {
        let text = Some(text::lossy(embedded.bytes)).filter(|text| wanted(text))?;
        let mut file = RuleFile::parse(text, embedded.path.as_ref());
        file.is_built_in = true;
        Some(file)
    };
    EMBEDDED
        .iter()
        .filter(|file| file.path.starts_with("rules/") && file.path.ends_with(".toml"))
        .filter_map(parse)
        .collect()
}

#[derive(Default)]
pub(crate) struct Policy<'a> {
    /// In the order loaded, so an index stays good.
    pub files: Vec<RuleFile>,
    machine: Option<&'a Machine<'a>>,
    /// The files that hold for every action.
    everywhere: Vec<usize>,
    /// For each folder seen, the files in it and in the folders above.
    by_folder: BTreeMap<PathBuf, Vec<usize>>,
}

impl<'a> Policy<'a> {
    /// The rules of an agent that works in `folder`.
    pub(crate) fn load(machine: &'a Machine<'a>, lookup: &Lookup, folder: &Path) -> Self {
        Self::load_after(built_in(|_| true), machine, lookup, folder)
    }

    /// The home's and the repositories' files, after these.
    pub(crate) fn load_after(
        mut files: Vec<RuleFile>,
        machine: &'a Machine<'a>,
        lookup: &Lookup,
        folder: &Path,
    ) -> Self {
        let Inventory { items, problems } = Inventory::of_rules(machine.fs, machine.home);
        files.extend(items.iter().filter_map(|item| read(machine, &machine.home.join(&item.path))));
        files.extend(problems.into_iter().map(|problem| RuleFile::unreadable(machine.home, problem)));
        let mut policy = Self { machine: Some(machine), ..Self::of(files) };
        policy.everywhere = policy.in_force(lookup, folder);
        policy
    }

    /// These files and no others.
    pub(crate) fn of(files: Vec<RuleFile>) -> Self {
        Self { everywhere: (0..files.len()).collect(), files, ..Self::default() }
    }

    /// The files that hold for an action in `folder`. Every folder above it counts, so that a nested
    /// repository cannot hide the outer one's policy.
    pub(crate) fn in_force(&mut self, lookup: &Lookup, folder: &Path) -> Vec<usize> {
        let Some(machine) = self.machine else { return self.everywhere.clone() };
        let unseen: Vec<_> =
            folder.ancestors().take_while(|folder| !self.by_folder.contains_key(*folder)).collect();
        for folder in unseen.into_iter().rev() {
            let mut found =
                folder.parent().and_then(|parent| self.by_folder.get(parent)).cloned().unwrap_or_default();
            let path = folder.join(REPOSITORY_POLICY);
            if let Some(file) = lookup.kind(&path).and_then(|_| read(machine, &path)) {
                found.push(self.files.len());
                self.files.push(file);
            }
            if lookup.keep(folder).is_err() {
                break;
            }
            self.by_folder.insert(folder.to_owned(), found);
        }
        let all = self.everywhere.iter().chain(self.by_folder.get(folder).into_iter().flatten());
        all.copied().collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn read(machine: &Machine, path: &Path) -> Option<RuleFile> {
    match text::read(machine.fs, path) {
        Ok(text) => Some(RuleFile::parse(text?, path)),
        Err(problem) => Some(RuleFile::unreadable(path, problem)),
    }
}

//! Tries the files that a read or a search would show against the rules about reading.

use std::path::{Path, PathBuf};

use super::Judge;
use crate::guard::action::PathRead;
use crate::guard::budget::Bounded;
use crate::guard::glob;
use crate::guard::rules::{Subject, Target};

impl<'a> Judge<'a, '_> {
    /// Looks at the disk only where some rule is about reading.
    pub(super) fn read(&mut self, read: &PathRead, excerpt: Option<&str>) -> Bounded<()> {
        let PathRead { path, search } = read;
        let enters_folders = search.as_ref().is_some_and(|search| search.enters_folders);
        let folder = path.parent().filter(|_| !enters_folders).unwrap_or(path);
        let in_force = self.policy.in_force(self.lookup, folder);
        let clues = self.clues(&in_force)?;
        if clues.is_empty() {
            return Ok(());
        }
        let has_wildcards = excerpt.is_some() && glob::has_wildcards(&path.to_string_lossy());
        let expanded = if has_wildcards { self.lookup.expand(path, |_| true) } else { Vec::new() };
        for root in expanded.iter().chain([path]) {
            let reached = match search.as_ref().filter(|_| self.lookup.is_folder(root)) {
                Some(search) if enters_folders => {
                    search.files_below(root, &clues, self.lookup, self.budget)?
                }
                Some(_) => Vec::new(),
                None => vec![root.clone()],
            };
            for file in reached {
                self.budget.spend(1 + clues.len() / 16)?;
                let real = self.lookup.real(&file);
                let has_clue =
                    |path: &PathBuf| clues.iter().any(|clue| path.to_string_lossy().contains(clue));
                let is_named = file == *path;
                let is_shown = (has_clue(&file) || has_clue(&real))
                    && match search {
                        Some(search) if !is_named => search.may_find_in(&real, self.lookup, self.budget)?,
                        _ => true,
                    };
                if is_shown {
                    let shown = describe(&file, excerpt, is_named);
                    self.try_rules(&in_force, &Subject::Read(&self.read_target([file, real])), &shown)?;
                }
            }
        }
        Ok(())
    }

    /// A path can break a rule about reading only if it has one of these texts.
    fn clues(&mut self, in_force: &[usize]) -> Bounded<Vec<String>> {
        self.policy.prepare_for_reading();
        let rules = in_force.iter().flat_map(|file| &self.policy.files[*file].rules);
        self.budget.spend((in_force.len() + rules.clone().count()) / 16)?;
        let patterns = rules.flat_map(|rule| &rule.matches).flat_map(|condition| &condition.reads);
        let clues: Vec<_> = patterns.map(|pattern| glob::clue(pattern).to_owned()).collect();
        self.budget.spend(clues.len()).map(|()| clues)
    }

    fn read_target(&self, paths: [PathBuf; 2]) -> Target<'a> {
        Target {
            paths,
            effect: None,
            exists: &|| true,
            is_guess: false,
            protected: [None; 3],
            user_home: self.user_home,
            project: self.project,
        }
    }
}

fn describe(file: &Path, excerpt: Option<&str>, is_named: bool) -> String {
    match excerpt {
        Some(excerpt) if is_named => excerpt.to_owned(),
        Some(excerpt) => format!("{excerpt} (which reaches {})", file.display()),
        None => file.display().to_string(),
    }
}

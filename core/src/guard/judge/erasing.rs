//! Gathers what a call would destroy, in paths that are real and known.

use std::path::{Path, PathBuf};

use super::Judge;
use crate::guard::action::Effect;
use crate::guard::discard::{Discard, FileRemoval, GitPlace};
use crate::guard::erasure::Erasure;
use crate::guard::glob;
use crate::guard::lookup::{is_known_path, known_start};
use crate::guard::rules::Protected;

impl Judge<'_, '_> {
    /// Returns the agent's repository, or else the folder that it works in.
    fn work_folder(&self) -> PathBuf {
        (self.project)().unwrap_or_else(|| self.folder.to_owned())
    }

    /// `real` is `named` with the links that lead to it followed.
    pub(super) fn cost_of_erasing(&self, named: &Path, real: &Path) -> Option<Protected> {
        let erasure = Erasure { machine: self.machine, lookup: self.lookup, project: &self.work_folder() };
        match real.parent().filter(|_| named.ends_with("*")) {
            Some(folder) => erasure.of(folder, true),
            None => erasure.of(real, false),
        }
    }

    pub(super) fn note_removal(&mut self, real: &Path, effect: Effect) {
        let is_recursive = effect == Effect::EraseTree;
        // zsh's `**` reaches any depth, which the guard's own expansion does not.
        let above_stars: PathBuf = real.iter().take_while(|name| *name != "**").collect();
        let removal = match real.file_name().filter(|_| above_stars != real) {
            Some(name) => {
                let names = vec![name.to_string_lossy().into_owned()];
                FileRemoval { path: above_stars, is_recursive: true, names, is_certain: false }
            }
            None if is_known_path(real) && self.lookup.kind(real).is_none() => return,
            None => FileRemoval { path: real.to_owned(), is_recursive, names: Vec::new(), is_certain: true },
        };
        self.keep_removal(removal);
    }

    pub(super) fn note_discard(&mut self, discard: &Discard) {
        match discard.clone() {
            Discard::Removal(removal) => {
                let mut paths = vec![removal.path.clone()];
                if glob::has_wildcards(&removal.path.to_string_lossy()) {
                    paths.extend(
                        self.lookup.expand(&removal.path, |folder| !self.protection.is_private(folder)),
                    );
                }
                for path in paths {
                    self.keep_removal(FileRemoval { path: self.lookup.real(&path), ..removal.clone() });
                }
            }
            Discard::Git(mut discard) => {
                // In a folder that cannot be known, such as each submodule's, it may reach anything nearby.
                if !is_known_path(&discard.place.folder) {
                    discard.pathspecs.clear();
                    discard.submodules = true;
                }
                discard.place = self.known_place(discard.place);
                self.discards.push(Discard::Git(discard));
            }
            Discard::Stash { place, entry } => {
                self.discards.push(Discard::Stash { place: self.known_place(place), entry })
            }
        }
    }

    fn keep_removal(&mut self, mut removal: FileRemoval) {
        if !is_known_path(&removal.path) {
            removal = FileRemoval {
                path: self.known_folder(&removal.path),
                is_recursive: true,
                is_certain: false,
                ..removal
            };
        }
        if self.lookup.keep(&removal.path).is_ok() {
            self.discards.push(Discard::Removal(removal));
        }
    }

    fn known_place(&self, place: GitPlace) -> GitPlace {
        GitPlace { folder: self.known_folder(&place.folder), ..place }
    }

    /// A path of which nothing is known is taken to be in the project.
    fn known_folder(&self, path: &Path) -> PathBuf {
        let start = known_start(path);
        self.lookup.real(&if start.parent().is_none() && start != path { self.work_folder() } else { start })
    }
}

//! Where a repository's hooks are, and what would take them out of use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Repository, Setting};
use crate::guard::lookup::{is_known_path, join};
use crate::guard::shell::UNKNOWN;

const HOOKS_PATH: &str = "core.hookspath";

/// The hooks that can stop a commit, a merge or a push.
const CHECKS: [&str; 5] = ["pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "pre-push"];

impl Repository<'_> {
    fn hooks_at(&self, setting: &str) -> PathBuf {
        match setting.strip_prefix("~/").zip(self.context.user_home().ok()) {
            Some((rest, home)) => join(&home, rest),
            None => join(&self.work_tree, setting),
        }
    }

    pub(crate) fn hooks_folder(&self) -> PathBuf {
        self.value(HOOKS_PATH, &[])
            .map_or_else(|| self.common_dir().join("hooks"), |path| self.hooks_at(&path))
    }

    /// Whether a path is one of the hooks in [`CHECKS`]. With `counts_folder`, their folder counts too.
    pub(crate) fn is_hook(&self, path: &Path, counts_folder: bool) -> bool {
        let folder = self.hooks_folder();
        // Husky's `_` only hands over to the scripts in the folder above.
        let folders = folder.ancestors().take(if folder.ends_with("_") { 2 } else { 1 });
        folders.filter(|folder| *folder != self.work_tree).any(|folder| {
            (counts_folder && path == folder) || (is_checking_hook(path) && path.parent() == Some(folder))
        })
    }

    fn has_hooks(&self, folder: &Path) -> bool {
        CHECKS.iter().any(|name| self.lookup.kind(&folder.join(name)).is_some())
    }

    pub(crate) fn unsetting_drops_hooks(&self, key: &str) -> bool {
        let usual = self.common_dir().join("hooks");
        key == HOOKS_PATH
            && self.lookup.real(&self.hooks_folder()) != self.lookup.real(&usual)
            && self.has_hooks(&self.hooks_folder())
    }

    /// Whether writing a setting would point git away from its hooks, as opposed to installing some.
    /// `new_folders` are the folders in which earlier commands on the line have put a hook.
    pub(crate) fn setting_drops_hooks(
        &self,
        Setting { key, value }: &Setting,
        new_folders: &BTreeSet<PathBuf>,
    ) -> bool {
        if key != HOOKS_PATH || value.starts_with(UNKNOWN) {
            return false;
        }
        let folder = self.hooks_at(value);
        if value.is_empty() || !is_known_path(value.as_ref()) {
            true
        } else if new_folders.contains(&folder) || self.has_hooks(&folder) {
            false
        } else if self.lookup.is_folder(&folder) {
            self.has_hooks(&self.hooks_folder())
        } else {
            // The folder may be created later, so only its location and name can be judged.
            !folder.strip_prefix(&self.work_tree).is_ok_and(is_named_for_hooks)
        }
    }
}

pub(crate) fn is_checking_hook(path: &Path) -> bool {
    CHECKS.iter().any(|name| path.ends_with(name))
}

fn is_named_for_hooks(folder: &Path) -> bool {
    folder.iter().any(|name| {
        let name = name.to_string_lossy().to_lowercase().replace(['.', '-', '_'], "");
        matches!(name.trim_start_matches("git"), "hooks" | "hook" | "husky")
    })
}

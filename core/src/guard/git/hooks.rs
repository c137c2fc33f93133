//! Where a repository's hooks are, and what would take them out of use.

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

    pub fn hooks_folder(&self) -> PathBuf {
        self.value(HOOKS_PATH, &[])
            .map_or_else(|| self.common_dir().join("hooks"), |path| self.hooks_at(&path))
    }

    /// Whether a path is one of the checking hooks, or their folder.
    pub fn is_hook(&self, path: &Path) -> bool {
        let folder = self.hooks_folder();
        // Husky's `_` only hands over to the scripts in the folder above.
        let folders = folder.ancestors().take(if folder.ends_with("_") { 2 } else { 1 });
        let mut folders = folders.filter(|folder| *folder != self.work_tree);
        folders.any(|folder| path == folder || CHECKS.iter().any(|name| path == folder.join(name)))
    }

    /// Whether writing a setting would point git away from its hooks, as opposed to installing some.
    pub fn would_drop_hooks(&self, Setting { key, value }: &Setting) -> bool {
        if key != HOOKS_PATH || value.starts_with(UNKNOWN) {
            return false;
        }
        let has_hooks =
            |folder: &Path| CHECKS.iter().any(|name| self.lookup.kind(&folder.join(name)).is_some());
        let folder = self.hooks_at(value);
        if value.is_empty() || !is_known_path(value.as_ref()) {
            true
        } else if has_hooks(&folder) {
            false
        } else if !folder.starts_with(&self.work_tree) {
            true
        } else if self.lookup.is_folder(&folder) {
            has_hooks(&self.hooks_folder())
        } else {
            // The command line may be about to make it, so its name is all there is to go by.
            !is_named_for_hooks(folder.strip_prefix(&self.work_tree).unwrap_or(&folder))
        }
    }
}

fn is_named_for_hooks(folder: &Path) -> bool {
    let name = folder.to_string_lossy().to_lowercase().replace(['-', '_'], "");
    ["hook", "husky"].iter().any(|word| name.contains(word))
        && !["nohook", "empty", "disabled"].iter().any(|word| name.contains(word))
}

//! Reads the configuration files that hold in a repository, with those that they include.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::config::parse_file;
use crate::base::context::Context;
use crate::guard::lookup::{Lookup, join};

/// Includes may form a circle, so only this many files are read.
const MAX_FILES: usize = 32;

/// Every value of each key, with the one that takes precedence last.
pub(super) type ConfigValues = BTreeMap<String, Vec<String>>;

pub(super) struct ConfigReader<'a> {
    pub lookup: &'a Lookup<'a>,
    pub context: &'a Context,
    pub git_dir: &'a Path,
    pub branch: &'a dyn Fn() -> Option<String>,
}

pub(super) fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

impl ConfigReader<'_> {
    pub(super) fn read_all(&self, common_dir: &Path) -> ConfigValues {
        let global = match self.context.path_var("GIT_CONFIG_GLOBAL") {
            Some(file) => [Some(file), None],
            None => [
                self.context.config_dir().ok().map(|folder| folder.join("git/config")),
                self.context.user_home().ok().map(|folder| folder.join(".gitconfig")),
            ],
        };
        let mut values = ConfigValues::new();
        for file in global.into_iter().flatten().chain([common_dir.join("config")]) {
            self.read(&file, &mut values, &mut { MAX_FILES });
        }
        if values.get("extensions.worktreeconfig").and_then(|all| all.last()).is_some_and(|on| is_true(on)) {
            self.read(&self.git_dir.join("config.worktree"), &mut values, &mut { MAX_FILES });
        }
        values
    }

    fn read(&self, file: &Path, values: &mut ConfigValues, files_left: &mut usize) {
        let Some(left) = files_left.checked_sub(1) else { return };
        *files_left = left;
        for setting in parse_file(&self.lookup.text(file).unwrap_or_default()) {
            let condition =
                setting.key.strip_prefix("includeif.").and_then(|rest| rest.strip_suffix(".path"));
            if setting.key == "include.path" || condition.is_some_and(|condition| self.holds(condition, file))
            {
                self.read(&self.locate(&setting.value, file), values, files_left);
            }
            values.entry(setting.key).or_default().push(setting.value);
        }
    }

    fn locate(&self, path: &str, from: &Path) -> PathBuf {
        match path.strip_prefix("~/").zip(self.context.user_home().ok()) {
            Some((rest, home)) => join(&home, rest),
            None => join(from.parent().unwrap_or(from), path),
        }
    }

    /// A condition on the remotes' URLs is taken to hold, since the file may then be in force.
    fn holds(&self, condition: &str, file: &Path) -> bool {
        let Some((kind, pattern)) = condition.split_once(':') else { return false };
        let below = if pattern.ends_with('/') { "*" } else { "" };
        let folder = || match pattern {
            _ if pattern.starts_with("~/") || pattern.starts_with("./") => {
                format!(
                    "{}{}{below}",
                    self.locate(pattern, file).display(),
                    if below.is_empty() { "" } else { "/" }
                )
            }
            _ if pattern.starts_with('/') => format!("{pattern}{below}"),
            _ => format!("*/{}{below}", pattern.trim_start_matches("**/")),
        };
        let git_dir = self.git_dir.to_string_lossy();
        match kind {
            "gitdir" => self.lookup.fits(&folder(), &git_dir),
            "gitdir/i" => self.lookup.fits(&folder().to_lowercase(), &git_dir.to_lowercase()),
            "onbranch" => {
                (self.branch)().is_some_and(|branch| self.lookup.fits(&format!("{pattern}{below}"), &branch))
            }
            _ => kind == "hasconfig",
        }
    }
}

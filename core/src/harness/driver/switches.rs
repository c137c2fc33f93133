//! What can hide a link's contract or guard. `link`, `doctor` and `verify` all go by a harness's one table of these.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::config_dir::{ConfigDir, means_on, values_at};
use crate::Result;

#[derive(Clone, Copy)]
pub(crate) struct Switch {
    pub place: SwitchPlace,
    pub hides: Hides,
    /// What it does, worded to follow the name of the file at fault.
    pub cause: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hides {
    Contract,
    Guard,
    Both,
}

#[derive(Clone, Copy)]
pub(crate) enum SwitchPlace {
    /// An environment variable that is switched on. It hides `part` of the link, which is in the config folder.
    Variable {
        name: &'static str,
        part: &'static str,
    },
    Setting(SettingKey, When),
    /// Anything that is not one key or variable. The function returns the file at fault.
    Search(fn(&ConfigDir) -> Result<Option<PathBuf>>),
}

#[derive(Clone, Copy)]
pub(crate) struct SettingKey {
    /// The files that may hold the key, with the one that wins first.
    pub files: &'static [SettingsFile],
    /// A dotted key, as [`values_at`] takes it.
    pub key: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum SettingsFile {
    /// A file in the config folder.
    User(&'static str),
    /// A file in the working folder.
    Project(&'static str),
}

/// Tells whether a value, which is in the file at this path, hides something.
pub(crate) type ValueTest = fn(&ConfigDir, &Path, &Value) -> bool;

#[derive(Clone, Copy)]
pub(crate) enum When {
    /// The first file that has the key gives it this value.
    Is(bool),
    /// The first file that has the key switches it on, as it would a variable.
    On,
    /// The test holds in any of the files.
    Holds(ValueTest),
    /// The test holds for a list in which only entries that start with `!` or `-` hide. The others load code.
    Excludes(ValueTest),
}

/// A switch that is in effect.
pub(crate) struct Blocker {
    pub path: PathBuf,
    pub cause: &'static str,
}

/// Finds the first of these switches that is in effect in the working folder.
pub(crate) fn first_blocker<'a>(
    switches: impl IntoIterator<Item = &'a Switch>,
    config_dir: &ConfigDir,
) -> Result<Option<Blocker>> {
    for switch in switches {
        let at_fault = match switch.place {
            SwitchPlace::Variable { name, part } => config_dir.is_on(name).then(|| config_dir.dir.join(part)),
            SwitchPlace::Setting(setting, when) => setting.file_at_fault(when, config_dir)?,
            SwitchPlace::Search(search) => search(config_dir)?,
        };
        if let Some(path) = at_fault {
            return Ok(Some(Blocker { path, cause: switch.cause }));
        }
    }
    Ok(None)
}

impl SettingKey {
    fn file_at_fault(self, when: When, config_dir: &ConfigDir) -> Result<Option<PathBuf>> {
        for file in self.files {
            let path = match file {
                SettingsFile::User(name) => config_dir.dir.join(name),
                SettingsFile::Project(name) => config_dir.context.cwd.join(name),
            };
            let is_toml = path.extension().is_some_and(|extension| extension == "toml");
            let settings = if is_toml { config_dir.toml(&path) } else { config_dir.json(&path) }?;
            let values = values_at(&settings, self.key);
            if values.iter().any(|(_, value)| when.holds(config_dir, &path, value)) {
                return Ok(Some(path));
            }
            if matches!(when, When::Is(_) | When::On) && values.iter().any(|(_, value)| !value.is_null()) {
                break;
            }
        }
        Ok(None)
    }
}

impl When {
    pub(crate) fn holds(self, config_dir: &ConfigDir, path: &Path, value: &Value) -> bool {
        match self {
            Self::Is(state) => *value == state,
            Self::On => value.as_str().map_or_else(|| means_on(&value.to_string()), means_on),
            Self::Holds(test) | Self::Excludes(test) => test(config_dir, path, value),
        }
    }
}

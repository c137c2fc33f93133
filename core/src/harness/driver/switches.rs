//! What can hide the contract or the guard. Every command goes by a harness's one table of these.

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;

use super::config_dir::{ConfigDir, means_on};
use super::scene::{Culprit, Scene};
use crate::Result;

#[derive(Clone, Copy)]
pub(crate) struct Switch {
    /// Names the row for programs. It is unique in its table.
    pub id: &'static str,
    pub place: SwitchPlace,
    /// What it does, worded to follow the name of the file at fault, or to stand alone where there is no file.
    pub cause: &'static str,
    /// What a bare start of the linked harness loses.
    pub bare: Hides,
    /// What a launch loses. A launch does not even look for a switch that has `None`.
    pub launched: Option<Hides>,
    /// The one major version of the harness that has this switch.
    only_major: Option<u64>,
}

impl Switch {
    /// Makes a row that hides nothing yet.
    pub(crate) const fn new(id: &'static str, place: SwitchPlace, cause: &'static str) -> Self {
        Self { id, place, cause, bare: Hides::Nothing, launched: None, only_major: None }
    }

    pub(crate) const fn bare(self, hides: Hides) -> Self {
        Self { bare: hides, ..self }
    }

    /// With [`Hides::Nothing`], the launch learns of the switch so that it can take another route.
    pub(crate) const fn launched(self, hides: Hides) -> Self {
        Self { launched: Some(hides), ..self }
    }

    pub(crate) const fn only_in_version(self, major: u64) -> Self {
        Self { only_major: Some(major), ..self }
    }

    /// While the version is not known, every row may count.
    pub(crate) fn counts_in(&self, version: Option<&Version>) -> bool {
        self.only_major.zip(version).is_none_or(|(major, version)| version.major == major)
    }

    /// Makes the row for a part of the link. A launch writes such a part again, so only a bare start goes without.
    pub(crate) const fn part(id: &'static str, part: LinkPart, hides: Hides) -> Self {
        Self::new(id, SwitchPlace::Part(part), "this part of the link was changed").bare(hides)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hides {
    Nothing,
    Contract,
    Guard,
    Both,
}

impl Hides {
    pub(crate) fn contract(self) -> bool {
        matches!(self, Self::Contract | Self::Both)
    }

    pub(crate) fn guard(self) -> bool {
        matches!(self, Self::Guard | Self::Both)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum SwitchPlace {
    /// An environment variable that is switched on.
    Variable(&'static str),
    /// Any of these options on a launch's command line.
    Flag(&'static [&'static str]),
    Setting(SettingKey, When),
    /// A part of the link that is missing or was edited.
    Part(LinkPart),
    /// Anything that is not one key or variable.
    Search(fn(&Scene) -> Result<Option<Culprit>>, Reflection),
}

#[derive(Clone, Copy)]
pub(crate) struct LinkPart {
    /// A file or folder in the config folder.
    pub path: &'static str,
    /// The dotted key of Mosaic's values, where the file is the user's.
    pub key: Option<&'static str>,
}

/// How `verify` brings what a search looks at into its scratch home.
#[derive(Clone, Copy)]
pub(crate) enum Reflection {
    /// These keys are carried over. The instruction files always are.
    Keys(&'static [SettingKey]),
    /// These variables are carried over.
    Variables(&'static [&'static str]),
    /// This file of hooks in the config folder is carried over in its own shape, with every command disarmed.
    HooksFile(&'static str),
    /// The setting would load the user's code, so the mirror goes without this file of the link, to the same effect.
    WithoutFile(&'static str),
    /// It would make the harness start a program or reach the network, so it is only read.
    Unsafe,
}

#[derive(Clone, Copy)]
pub(crate) struct SettingKey {
    /// The files that may hold the key, with the one that wins first.
    pub files: &'static [SettingsFile],
    /// A dotted key, as [`super::config_dir::values_at`] takes it.
    pub key: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum SettingsFile {
    /// An administrator's file, by its absolute path.
    Managed(&'static str),
    /// An administrator's folder of JSON files, of which the last by name wins.
    ManagedFolder(&'static str),
    /// The settings on a launch's command line.
    Given(fn(&Scene) -> Result<Value>),
    /// A file in the config folder.
    User(&'static str),
    /// A file in the working folder.
    Project(&'static str),
    /// The same, but read only where the user trusts the folder. So it can hide, and cannot be relied on to outrank.
    TrustedProject(&'static str),
}

/// Tells whether a value hides something.
pub(crate) type ValueTest = fn(&ConfigDir, &Value) -> bool;

#[derive(Clone, Copy)]
pub(crate) enum When {
    /// The first file that has the key gives it this value.
    Is(bool),
    /// The first file that has the key switches it on, as it would a variable.
    On,
    /// The test holds in the first file that has the key.
    First(ValueTest),
    /// The test holds in any of the files.
    Holds(ValueTest),
    /// The test holds for a list in which only entries that start with `!` or `-` hide. The others load code.
    Excludes(ValueTest),
}

impl When {
    pub(crate) fn holds(self, config_dir: &ConfigDir, value: &Value) -> bool {
        match self {
            Self::Is(state) => *value == state,
            Self::On => value.as_str().map_or_else(|| means_on(&value.to_string()), means_on),
            Self::First(test) | Self::Holds(test) | Self::Excludes(test) => test(config_dir, value),
        }
    }

    /// Whether a file that has the key keeps the weaker files from counting.
    pub(crate) fn is_settled_by_first(self) -> bool {
        matches!(self, Self::Is(_) | Self::On | Self::First(_))
    }
}

impl LinkPart {
    pub(crate) fn holds(self, config_dir: &Path, file: &Path) -> bool {
        file.starts_with(self.under(config_dir))
    }

    pub(crate) fn under(self, config_dir: &Path) -> PathBuf {
        config_dir.join(self.path)
    }
}

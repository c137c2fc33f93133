//! One start of a harness, and the settings files that bear on it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::args::LaunchArgs;
use super::config_dir::ConfigDir;
use crate::base::text;
use crate::{Error, Result};

pub(crate) struct Scene<'a> {
    pub config_dir: &'a ConfigDir<'a>,
    /// The user's arguments, which only a launch has.
    pub args: &'a LaunchArgs,
    /// Whether this home has a link in the config folder.
    pub linked: bool,
    // Many rows look in the same few files, and every launch asks.
    settings: RefCell<BTreeMap<PathBuf, Rc<Value>>>,
    folders: RefCell<BTreeMap<&'static str, Vec<PathBuf>>>,
    problems: RefCell<Vec<Error>>,
}

/// Where a switch is set.
#[derive(Debug, Clone, Default)]
pub(crate) struct Culprit {
    /// A variable or an option is in no file.
    pub path: Option<PathBuf>,
    /// The setting, variable or option. A file that hides by being there has none.
    pub key: Option<String>,
    pub whose: Whose,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Whose {
    #[default]
    User,
    Project,
    Administrator,
}

impl Culprit {
    pub(crate) fn file(path: PathBuf) -> Self {
        Self { path: Some(path), ..Self::default() }
    }

    pub(crate) fn named(self, key: &str) -> Self {
        Self { key: Some(key.to_owned()), ..self }
    }
}

impl<'a> Scene<'a> {
    pub(crate) fn new(config_dir: &'a ConfigDir<'a>, args: &'a LaunchArgs, linked: bool) -> Self {
        Self {
            config_dir,
            args,
            linked,
            settings: RefCell::default(),
            folders: RefCell::default(),
            problems: RefCell::default(),
        }
    }

    /// Returns what could not be read, and so may hold a switch that was not found.
    pub(crate) fn into_problems(self) -> Vec<Error> {
        self.problems.into_inner()
    }

    /// Reads TOML or JSON, as the name says. A file that is missing or cannot be read gives null.
    pub(crate) fn settings(&self, path: &Path) -> Rc<Value> {
        let read = || {
            let is_toml = path.extension().is_some_and(|extension| extension == "toml");
            Rc::new(self.or_note(if is_toml {
                self.config_dir.toml(path)
            } else {
                self.config_dir.json(path)
            }))
        };
        self.settings.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// Lists the JSON files in a folder, with the last by name first.
    pub(super) fn strongest_first(&self, folder: &'static str) -> Vec<PathBuf> {
        let list = || {
            let names = self.or_note(text::names_in(self.config_dir.fs, folder.as_ref(), ".json"));
            names.iter().rev().map(|name| Path::new(folder).join(name)).collect()
        };
        self.folders.borrow_mut().entry(folder).or_insert_with(list).clone()
    }

    /// One file that cannot be read does not keep the others from being searched.
    pub(super) fn or_note<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.unwrap_or_else(|problem| {
            let mut problems = self.problems.borrow_mut();
            if !problems.contains(&problem) {
                problems.push(problem);
            }
            T::default()
        })
    }
}

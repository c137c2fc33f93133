//! A folder's manifests. One that cannot be read is named in a notice, and shows no commands.

use std::path::Path;

use serde_json::Value;

use crate::base::notice::{Notice, NoticeCode};
use crate::base::{fs, text};
use crate::checks::secrets;
use crate::harness::PROJECT_FILE;
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// What a command is for, and the names that scripts and targets with that job usually have.
pub(super) const JOBS: [(&str, &[&str]); 5] = [
    ("Build", &["build"]),
    ("Test", &["test", "tests"]),
    ("Lint", &["lint"]),
    ("Types", &["typecheck", "type-check"]),
    ("Check", &["check"]),
];

/// Each command with its job.
pub(super) type Commands = Vec<(&'static str, String)>;

#[derive(Clone, Copy)]
pub(super) struct Project<'a> {
    store: &'a Store<'a>,
    dir: &'a Path,
}

impl<'a> Project<'a> {
    pub(super) fn at(store: &'a Store<'a>, dir: &'a Path) -> Self {
        Self { store, dir }
    }

    /// Lists this folder and those above it in the repository, where the top of a workspace may be.
    pub(super) fn and_above(self) -> impl Iterator<Item = Self> {
        let root = fs::repository_root(self.store.fs, self.dir).ok().flatten();
        let folders =
            self.dir.ancestors().take_while(move |dir| root.is_none_or(|root| dir.starts_with(root)));
        folders.map(move |dir| Self { dir, ..self })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        fs::exists(self.store.fs, &self.dir.join(name)) == Ok(true)
    }

    /// Says that a manifest's commands are left for the user to write.
    pub(super) fn notify(&self, name: &str, cause: &str) {
        let message = format!("{cause}; write what is missing in {PROJECT_FILE}");
        self.store.notify(Notice::new(NoticeCode::Skipped, message).at(self.dir.join(name)));
    }

    fn read<T: Default>(&self, name: &str, parse: impl Fn(String, &Path) -> Result<T>) -> T {
        let path = self.dir.join(name);
        let text = if self.store.is_private(&path) { Ok(None) } else { text::read(self.store.fs, &path) };
        let parsed = text.and_then(|text| text.map(|text| parse(text, &path)).transpose());
        let report = |error: Error| {
            let line = error.line.map(|line| format!(" at line {line}")).unwrap_or_default();
            self.notify(name, &format!("{name} cannot be read{line} ({})", secrets::mask(&error.message)));
        };
        parsed.map_err(report).ok().flatten().unwrap_or_default()
    }

    pub(super) fn text(&self, name: &str) -> String {
        self.read(name, |text, _| Ok(text))
    }

    /// The package managers take only strict JSON.
    pub(super) fn json(&self, name: &str) -> Value {
        self.read(name, |text, _| {
            text::structure::check_json(&text)?;
            serde_json::from_str(&text).map_err(|cause| Error::new(Code::InvalidJson, cause.to_string()))
        })
    }

    pub(super) fn toml(&self, name: &str) -> Value {
        self.read(name, |text, path| text::toml::parse(&text, path))
    }
}

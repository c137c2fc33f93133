//! `.mosaic/repository.toml`: the harnesses that a team uses, and the findings that it accepts.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use toml_edit::{Array, DocumentMut};

use super::accepted::{self, Accepted, at_value};
use crate::base::{fs, text};
use crate::checks::{Finding, Text};
use crate::harness::Harness;
use crate::harness::driver::survey::{Survey, Viewpoint};
use crate::home::acceptance::Acceptance;
use crate::home::store::Store;
use crate::{Code, Error, Result};

pub(crate) const FOLDER: &str = ".mosaic";
pub(crate) const SETTINGS: &str = ".mosaic/repository.toml";
const FORMAT: u32 = 1;

const STARTER: &str = "\
# What `mosaic bootstrap` and `mosaic doctor` go by in this repository. Commit it.
format = 1
";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RepositoryFile {
    #[serde(rename = "format")]
    _format: u32,
    harnesses: Option<Vec<String>>,
    accept: Vec<Acceptance>,
}

pub(crate) struct RepositorySettings {
    /// The top of the work tree. Outside a repository it is the folder that was asked about.
    pub root: PathBuf,
    /// This is `None` until the team chooses.
    pub harnesses: Option<Vec<Harness>>,
    accepted: Accepted,
}

impl RepositorySettings {
    /// Gives the settings of a repository that has no such file.
    pub(crate) fn unset(store: &Store, folder: &Path) -> Self {
        let root = fs::repository_root(store.fs, folder).ok().flatten().unwrap_or(folder);
        Self { root: root.to_owned(), harnesses: None, accepted: Accepted::default() }
    }

    pub(crate) fn read(store: &Store, folder: &Path) -> Result<Self> {
        let mut settings = Self::unset(store, folder);
        let path = settings.file(store)?;
        let Some(text) = text::read(store.fs, &path)? else { return Ok(settings) };
        let written: RepositoryFile = text::toml::parse_versioned(&text, &path, FORMAT)?;
        let file = Text { path, text };
        settings.harnesses = written.harnesses.map(|names| harnesses_named(&names, &file)).transpose()?;
        for table in &written.accept {
            if table.path.is_none() {
                let error = Error::new(Code::InvalidValue, "this `[[accept]]` table has no `path`");
                return Err(at_value(&file, &table.code)(error.hint("name one of the repository's files")));
            }
            settings.accepted.add(table, &file, |path| inside(&settings.root, path))?;
        }
        Ok(settings)
    }

    /// A clone is a stranger's, so a link in it is not followed out of it.
    pub(crate) fn file(&self, store: &Store) -> Result<PathBuf> {
        let path = self.root.join(SETTINGS);
        if fs::resolve(store.fs, &path)?.starts_with(fs::resolve(store.fs, &self.root)?)
            && !store.is_private(&path)
        {
            return Ok(path);
        }
        let error = Error::new(Code::InvalidPath, "this is a link to a file that is not the repository's");
        Err(error.at(path).hint("replace it with a file, so that every clone has it"))
    }

    /// Until the team says which harnesses it uses, it need not provide for one that nobody here has.
    pub(crate) fn is_known_to_use(&self, store: &Store, harness: Harness, viewpoint: Viewpoint) -> bool {
        match self.harnesses {
            Some(_) => self.uses(harness),
            None => viewpoint != Viewpoint::FreshClone && harness.is_installed(store.fs, store.context),
        }
    }

    /// A harness that reads the others' files finds repeats in most repositories, which matter only where it is used.
    pub(crate) fn minds_repeats(&self, store: &Store, survey: &Survey) -> bool {
        survey.harness.driver().is_ok_and(|driver| driver.followed_importers.is_empty())
            || self.is_known_to_use(store, survey.harness, survey.viewpoint)
    }

    pub(crate) fn uses(&self, harness: Harness) -> bool {
        self.harnesses.as_ref().is_none_or(|chosen| chosen.contains(&harness))
    }

    pub(crate) fn accepts(&self, finding: &Finding) -> bool {
        self.accepted.covers(finding)
    }

    /// Says how to accept a finding, if it is in one of this repository's files. Returns whether it is.
    pub(crate) fn offer(&self, finding: &mut Finding) -> bool {
        let name = finding.path.as_ref().and_then(|path| path.strip_prefix(&self.root).ok());
        let Some(name) = name.map(|name| name.display().to_string()) else { return false };
        accepted::offer(finding, &name, SETTINGS);
        true
    }
}

/// Returns the file's text with these harnesses in it. Comments and other keys stay.
pub(crate) fn with_harnesses(text: &str, harnesses: &[Harness], path: &Path) -> Result<String> {
    let text = if text.trim().is_empty() { STARTER } else { text };
    let mut document: DocumentMut = text
        .parse()
        .map_err(|cause: toml_edit::TomlError| Error::new(Code::InvalidToml, cause.message()).at(path))?;
    let mut names = toml_edit::Value::from(Array::from_iter(harnesses.iter().map(|harness| harness.name())));
    if let Some(old) = document.get("harnesses").and_then(toml_edit::Item::as_value) {
        *names.decor_mut() = old.decor().clone();
    }
    document["harnesses"] = toml_edit::Item::Value(names);
    Ok(document.to_string())
}

fn harnesses_named(names: &[String], file: &Text) -> Result<Vec<Harness>> {
    let supported = |name: &String| {
        let harness = name.parse::<Harness>().and_then(|harness| harness.driver().map(|_| harness));
        harness.map_err(at_value(file, name))
    };
    if names.is_empty() {
        let error = Error::new(Code::InvalidValue, "`harnesses` is empty").at(&file.path);
        return Err(error.hint("name those that the team uses, or remove the key to serve them all"));
    }
    Harness::chosen(&names.iter().map(supported).collect::<Result<Vec<_>>>()?, |_| true)
}

/// A repository accepts findings in its own files alone.
fn inside(root: &Path, path: &Path) -> Result<PathBuf> {
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(root.join(path).components().collect());
    }
    Err(Error::new(Code::InvalidPath, format!("`{}` is not a path in the repository", path.display()))
        .hint("write it from the repository's root; accept other findings in your own mosaic.toml"))
}

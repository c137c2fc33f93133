//! `bootstrap`: a repository's `AGENTS.md`, and the least that makes every harness read it.

mod commands;
mod edit;
mod plan;
mod starter;

use std::path::{Path, PathBuf};

pub use edit::{BootstrapAction, BootstrapStep};
use serde::{Deserialize, Serialize};

use self::plan::SetUp;
use crate::base::fs::{self, Kind, Lock, LockMode};
use crate::base::notice::{Notice, NoticeCode};
use crate::checks::Finding;
use crate::harness::Harness;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::{Code, Error, Result};

/// A file that is saved while it is being replaced is read again, this many times in all.
const ATTEMPTS: usize = 3;

/// Sets a repository up. Files that are there keep their text, and a second run changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BootstrapRequest"))]
pub struct TeamBootstrapRequest {
    /// The repository's root. By default it is the working folder.
    pub dir: Option<PathBuf>,
    /// The harnesses that the team uses, which the repository then remembers. By default they are those that it
    /// remembers, or else all.
    pub harnesses: Vec<Harness>,
    pub dry_run: bool,
}

/// A [`TeamBootstrapRequest`] that names no harness.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BootstrapRequest {
    /// The repository's root. By default it is the working folder.
    pub dir: Option<PathBuf>,
    pub dry_run: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BootstrapReport {
    pub dir: PathBuf,
    /// The harnesses that were provided for.
    #[serde(default)]
    pub harnesses: Vec<Harness>,
    /// Whether there was anything to write.
    pub changed: bool,
    pub steps: Vec<BootstrapStep>,
    /// What still keeps a harness from getting `AGENTS.md` whole and once, and is not for Mosaic to change.
    pub findings: Vec<Finding>,
    /// The findings that `.mosaic/repository.toml` accepts.
    #[serde(default)]
    pub accepted: Vec<Finding>,
}

impl Operation for BootstrapRequest {
    const NAME: &str = TeamBootstrapRequest::NAME;
    const NEEDS_HOME: bool = TeamBootstrapRequest::NEEDS_HOME;
    type Response = BootstrapReport;

    fn run(self, store: &Store) -> Result<BootstrapReport> {
        TeamBootstrapRequest { dir: self.dir, harnesses: Vec::new(), dry_run: self.dry_run }.run(store)
    }
}

impl Operation for TeamBootstrapRequest {
    const NAME: &str = "bootstrap";
    const NEEDS_HOME: bool = false;
    type Response = BootstrapReport;

    fn run(self, store: &Store) -> Result<BootstrapReport> {
        let dir = project_folder(store, &store.context.absolute(&self.dir.unwrap_or_default()))?;
        let _lock = if self.dry_run { None } else { lock(store, &dir)? };
        let mut steps = Vec::new();
        let mut attempt = 1;
        loop {
            let SetUp { harnesses, edits, findings, accepted } = SetUp::plan(store, &dir, &self.harnesses)?;
            let outcome = edits.into_iter().try_for_each(|edit| {
                if !self.dry_run {
                    edit.change.apply(store.fs)?;
                }
                steps.push(edit.step);
                Ok::<_, Error>(())
            });
            match outcome {
                Err(error) if error.code == Code::ChangedMeanwhile && attempt < ATTEMPTS => attempt += 1,
                outcome => {
                    let changed = !steps.is_empty();
                    return outcome.map(|()| BootstrapReport {
                        dir,
                        harnesses,
                        changed,
                        steps,
                        findings,
                        accepted,
                    });
                }
            }
        }
    }
}

/// Runs take turns by a lock on the folder itself, which needs no home and leaves no file. Where a folder cannot be
/// locked, as on Windows and NFS, each file is still checked just before it is replaced.
fn lock(store: &Store, dir: &Path) -> Result<Option<Lock>> {
    let has_waited = std::cell::Cell::new(false);
    let on_wait = || {
        has_waited.set(true);
        store.notify(Notice::new(
            NoticeCode::Waiting,
            "waiting for another `mosaic bootstrap` in this folder",
        ));
    };
    match store.fs.lock(dir, LockMode::Exclusive, &on_wait) {
        Err(error) if has_waited.get() => Err(error),
        outcome => Ok(outcome.ok()),
    }
}

fn project_folder(store: &Store, named: &Path) -> Result<PathBuf> {
    let dir = fs::resolve(store.fs, named)?;
    let refuse =
        |code, message: &str| Err(Error::new(code, message).at(named).hint("name the root of a repository"));
    let is = |other: Result<PathBuf>| {
        other.and_then(|other| fs::resolve(store.fs, &other)).is_ok_and(|other| other == dir)
    };
    match fs::kind_of(store.fs, &dir)? {
        None => refuse(Code::NotFound, "there is no folder here"),
        Some(Kind::Dir) if is(Ok(store.root().to_owned())) || store.is_private(&dir) => {
            refuse(Code::WrongFolder, "this is the Mosaic home, not a project")
        }
        Some(Kind::Dir) if is(store.context.user_home()) => refuse(
            Code::WrongFolder,
            "this is your home folder, and its files would reach every project below it",
        ),
        Some(Kind::Dir) => Ok(dir),
        Some(_) => refuse(Code::NotAFolder, "this is not a folder"),
    }
}

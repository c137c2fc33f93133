//! `bootstrap`: a repository's `AGENTS.md`, and the least that makes every harness read it.

mod commands;
mod edit;

use std::path::{Path, PathBuf};

pub use edit::{BootstrapAction, BootstrapStep};
use serde::{Deserialize, Serialize};

use self::edit::Edit;
use crate::base::fs::{self, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::text::{self, template};
use crate::checks::{Finding, Findings};
use crate::harness::driver::survey::{InstructionScope, Survey};
use crate::harness::{Harness, PROJECT_FILE};
use crate::home::store::Store;
use crate::ops::doctor::instructions;
use crate::ops::operation::Operation;
use crate::sources::builtin;
use crate::{Code, Error, Result};

const TEMPLATE: &str = "templates/project/AGENTS.md";

/// Sets a repository up. Files that are there keep their text, and a second run changes nothing.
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
    /// Whether there was anything to write.
    pub changed: bool,
    pub steps: Vec<BootstrapStep>,
    /// What still keeps a harness from getting `AGENTS.md` whole and once, and is not for Mosaic to change.
    pub findings: Vec<Finding>,
}

impl Operation for BootstrapRequest {
    const NAME: &str = "bootstrap";
    type Response = BootstrapReport;

    fn run(self, store: &Store) -> Result<BootstrapReport> {
        let dir = project_folder(store, &store.context.absolute(&self.dir.unwrap_or_default()))?;
        let shared = dir.join(PROJECT_FILE);
        let surveys: Vec<_> =
            Harness::supported().map(|harness| Survey::for_anyone(store, harness, &dir)).collect();
        let mut edits = Vec::new();
        let mut findings = Findings::default();
        if fs::read_if_present(store.fs, &shared, crate::base::limits::CONTRACT_BYTES)?.is_none() {
            edits.push(Edit::shared_file(&dir, starter(store, &dir, &surveys)?));
        }
        for survey in &surveys {
            match survey.harness.driver()?.pointer.filter(|_| survey.times_sent(&shared) == 0) {
                Some(pointer) => edit::point(store, &dir, survey.harness, pointer, &mut edits)?,
                None => instructions::judge(store, survey, &shared)
                    .into_iter()
                    .for_each(|found| findings.push(found)),
            }
        }
        if !self.dry_run {
            edits.iter().try_for_each(|edit| edit.change.apply(store.fs))?;
        }
        let steps: Vec<_> = edits.into_iter().map(|edit| edit.step).collect();
        Ok(BootstrapReport {
            changed: !steps.is_empty(),
            steps,
            findings: findings.finish(),
            dir: dir.clone(),
        })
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

/// Renders the home's template if it has one, so that a team's own framework decides.
fn starter(store: &Store, dir: &Path, surveys: &[Survey]) -> Result<String> {
    let installed = store.read(|_| text::read(store.fs, &store.path(TEMPLATE)))?;
    let template = installed.as_deref().map_or_else(|| builtin::embedded_text(TEMPLATE), Ok)?;
    let name = dir.file_name().map_or("Project".into(), |name| name.to_string_lossy());
    // An `@` could start an import, and a control character a new line.
    let values = [name.replace(|c: char| c.is_control() || c == '@', ""), commands::describe(store.fs, dir)];
    let mut text = template::render(template, |field| {
        Some(values[template::PROJECT_FIELDS.iter().position(|known| *known == field)?].clone())
    });
    for name in displaced(store, dir, surveys) {
        text += &format!("\nMore of this repository's rules are in `{name}`. Read it too.\n");
        let message = format!(
            "some harnesses read {PROJECT_FILE} in place of {name}, so move the rules that are for everyone there"
        );
        store.notify(Notice::new(NoticeCode::Review, message).at(dir.join(name)));
    }
    Ok(text)
}

/// Lists the files in the folder that some harness reads today, and will skip once there is an `AGENTS.md`.
fn displaced(store: &Store, dir: &Path, surveys: &[Survey]) -> std::collections::BTreeSet<String> {
    let lost = |after: &Survey| -> Vec<String> {
        let before = Survey::of(store, after.harness, dir).files.into_iter();
        let read = before.filter(|file| {
            file.scope == InstructionScope::Project && file.sent().is_some_and(|text| !text.trim().is_empty())
        });
        let lost = read.filter(|file| after.entries(&file.path).any(|file| file.sent().is_none()));
        lost.filter_map(|file| Some(file.path.strip_prefix(dir).ok()?.display().to_string())).collect()
    };
    surveys.iter().flat_map(lost).collect()
}

//! `doctor --repo-only`: the checks whose result is the same in every clone, on any machine.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::instructions::{self, InstructionFile};
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::text::Document;
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::harness::driver::survey::{Survey, Viewpoint};
use crate::harness::{Harness, PROJECT_FILE};
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::ops::pack::expected;
use crate::ops::repository::names;
use crate::ops::repository::settings::{FOLDER, RepositorySettings, SETTINGS};
use crate::ops::repository::wiring;
use crate::{Code, Error, Result, checks, guard};

/// These folders hold other people's files, or files that nobody wrote.
const NOT_OURS: [&str; 6] = ["node_modules", "target", "vendor", ".venv", "venv", "__pycache__"];
/// Harnesses read these too, though `bootstrap` never writes them.
const OTHER_INSTRUCTIONS: [&str; 2] = ["AGENTS.override.md", "CLAUDE.local.md"];
const RULES: &str = ".claude/rules";

/// Checks the repository in the working folder: its instruction files, `.mosaic/`, and secrets in either. It needs
/// no home and no harness, and writes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DoctorRepoRequest {}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DoctorRepoReport {
    /// The repository's root. Outside a repository it is the working folder.
    pub dir: PathBuf,
    /// Whether there is no warning and no error.
    pub passed: bool,
    /// The findings, with the gravest first.
    pub findings: Vec<Finding>,
    /// The findings that `.mosaic/repository.toml` accepts.
    pub accepted: Vec<Finding>,
    /// The instruction files, and what each of the team's harnesses does with them in the working folder.
    pub instructions: Vec<InstructionFile>,
}

impl Operation for DoctorRepoRequest {
    const NAME: &str = "doctorRepo";
    const NEEDS_HOME: bool = false;
    type Response = DoctorRepoReport;

    fn run(self, store: &Store) -> Result<DoctorRepoReport> {
        let folder = fs::resolve(store.fs, &store.context.cwd)?;
        if !folder.has_root() || fs::kind_of(store.fs, &folder)? != Some(Kind::Dir) {
            let error = Error::new(Code::NotFound, "the working folder is gone");
            return Err(error.hint("run this in a repository"));
        }
        let mut findings = Findings::default();
        let settings = findings
            .unless_failed(FindingCode::SettingsInvalid, RepositorySettings::read(store, &folder))
            .unwrap_or_else(|| RepositorySettings::unset(store, &folder));
        let surveys: Vec<_> = (Harness::supported().filter(|harness| settings.uses(*harness)))
            .map(|harness| Survey::from(Viewpoint::FreshClone, store, harness, &folder))
            .collect();
        let instructions = instructions::check_project(store, &surveys, &settings, &mut findings);
        if settings.harnesses.is_some() {
            check_set_up(store, &settings.root, &surveys, &mut findings);
        }
        check_tree(store, &settings.root, &mut findings);
        findings.unless_failed(FindingCode::SettingsInvalid, expected::read_in(store, &settings.root));

        let (accepted, mut findings): (Vec<_>, Vec<_>) =
            findings.finish().into_iter().partition(|finding| settings.accepts(finding));
        for finding in &mut findings {
            settings.offer(finding);
        }
        let passed = !findings.iter().any(|finding| finding.severity.fails());
        Ok(DoctorRepoReport { dir: settings.root, passed, findings, accepted, instructions })
    }
}

/// A team that has named its harnesses has run `bootstrap`, so whatever that would still write is missing.
fn check_set_up(store: &Store, root: &Path, surveys: &[Survey], findings: &mut Findings) {
    let missing =
        |message: String| Finding::new(FindingCode::InstructionsSkipped, message, "run `mosaic bootstrap`");
    let has_shared = |folder: &Path| fs::exists(store.fs, &folder.join(PROJECT_FILE)) == Ok(true);
    if !has_shared(root) && !surveys.iter().any(|survey| has_shared(survey.folder)) {
        let message = format!("this file names harnesses, and there is no {PROJECT_FILE} for them to read");
        findings.push(missing(message).at(root.join(SETTINGS)));
    }
    for survey in surveys {
        if let Ok(driver) = survey.harness.driver()
            && let Some(pointer) = driver.pointer.filter(|pointer| wiring::relies_on_import(survey, *pointer))
            && let Some(link) = findings.read(wiring::missing_link(store, survey.folder, pointer))
        {
            let title = driver.facts.title;
            let message =
                format!("{title} will not read this file from a subfolder, because {link} is missing");
            findings.push(missing(message).at(survey.folder.join(PROJECT_FILE)).about(survey.harness));
        }
    }
}

/// Checks the text of the instruction files and of `.mosaic/` in every folder, since an agent may start in any.
fn check_tree(store: &Store, root: &Path, findings: &mut Findings) {
    let own = names::instruction_files(Harness::supported());
    let mut pending = vec![root.to_owned()];
    let mut seen = 0;
    while let Some(folder) = pending.pop() {
        let entries = findings.read(store.fs.list(&folder));
        if folder != root && entries.iter().any(|(name, _)| name == ".git") {
            continue;
        }
        seen += entries.len();
        if seen > limits::REPOSITORY_FILES {
            let limit = limits::REPOSITORY_FILES;
            let message =
                format!("this repository is over the limit of {limit} files, and the rest is unchecked");
            return findings
                .push(Finding::new(FindingCode::Unreadable, message, "check a fresh clone").at(root));
        }
        let is_under = |top: &str| {
            folder.strip_prefix(root).is_ok_and(|rest| rest.ancestors().any(|up| up.ends_with(top)))
        };
        let holds_rules = is_under(RULES);
        for (name, kind) in entries.iter().filter(|(name, _)| !fs::is_junk(name)) {
            let name = name.as_str();
            let path = folder.join(name);
            if *kind == Kind::Dir {
                pending.extend((!NOT_OURS.contains(&name)).then_some(path));
            } else if own.contains(name)
                || OTHER_INSTRUCTIONS.contains(&name)
                || (holds_rules && name.ends_with(".md"))
            {
                if let Some(bytes) = findings.read(read_inside(store, root, &path, limits::CONTRACT_BYTES)) {
                    // A link's target is reported once, under its own name.
                    let path = fs::resolve(store.fs, &path).unwrap_or(path);
                    instructions::check_text(
                        &Text { path, text: Document::decode_lossy(&bytes).into_text() },
                        findings,
                    );
                }
            } else if folder.ends_with(FOLDER) {
                let outcome = check_mosaic_file(store, root, path, findings);
                findings.read(outcome);
            }
        }
    }
}

fn check_mosaic_file(store: &Store, root: &Path, path: PathBuf, findings: &mut Findings) -> Result<()> {
    let Some(bytes) = read_inside(store, root, &path, limits::LAYER_BYTES)? else { return Ok(()) };
    let is_policy = path.ends_with(guard::REPOSITORY_POLICY);
    let document = if is_policy { Document::decode(&bytes, &path)? } else { Document::decode_lossy(&bytes) };
    let file = Text { path, text: document.into_text() };
    checks::hazards(&file, findings);
    if is_policy {
        for problem in guard::check_rules(&file.text, &file.path).problems {
            findings.push(Finding::from_error(FindingCode::PolicyInvalid, problem));
        }
    }
    Ok(())
}

/// A link that leads out of the repository is never opened: it leads somewhere else on each machine.
fn read_inside(store: &Store, root: &Path, path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    if !fs::resolve(store.fs, path)?.starts_with(root) || store.is_private(path) {
        let error = Error::new(Code::InvalidPath, "this is a link to a file that is not the repository's");
        return Err(error.at(path).hint("replace it with a file, so that every clone has it"));
    }
    Ok(fs::read_if_present(store.fs, path, limit)?.map(|file| file.bytes))
}

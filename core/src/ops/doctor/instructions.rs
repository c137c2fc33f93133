//! The instruction files that harnesses read by themselves: which they read, skip or cut, and what is in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{leftovers, relaxation};
use crate::checks;
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::harness::driver::survey::{
    Instruction, InstructionScope, Loading, NARROW_IMPORT, Survey, Viewpoint,
};
use crate::harness::{Harness, PROJECT_FILE};
use crate::home::store::Store;
use crate::ops::repository::settings::{RepositorySettings, SETTINGS};
use crate::ops::repository::{names, wiring};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct InstructionFile {
    pub path: PathBuf,
    pub readings: Vec<Reading>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Reading {
    pub harness: Harness,
    pub treatment: Treatment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Treatment {
    Read,
    Skipped,
    Cut,
    Twice,
}

fn treatment(survey: &Survey, path: &Path) -> Treatment {
    match survey.times_sent(path) {
        0 => Treatment::Skipped,
        _ if survey.entries(path).any(|file| matches!(file.loading, Loading::Cut { .. })) => Treatment::Cut,
        1 => Treatment::Read,
        _ => Treatment::Twice,
    }
}

pub(super) fn check(store: &Store, surveys: &[Survey], findings: &mut Findings) -> Vec<InstructionFile> {
    let Some(folder) = surveys.first().map(|survey| survey.folder) else { return Vec::new() };
    let settings = findings
        .unless_failed(FindingCode::SettingsInvalid, RepositorySettings::read(store, folder))
        .unwrap_or_else(|| RepositorySettings::unset(store, folder));
    for file in sent_files(surveys) {
        leftovers::check_rails(store, &file, findings);
    }
    check_project(store, surveys, &settings, findings)
}

/// Lists each file that some harness sends, once. In a clone, a link's target goes by its own name.
fn sent_files<'a>(surveys: &'a [Survey]) -> impl Iterator<Item = Text> + 'a {
    let all = surveys.iter().flat_map(|survey| survey.files.iter().map(|file| (file, survey.viewpoint)));
    let sent: BTreeMap<_, _> =
        all.rev().filter(|(file, _)| file.sent().is_some()).map(|sent| (&sent.0.real, sent)).collect();
    sent.into_values().map(|(file, viewpoint)| {
        let path = if viewpoint == Viewpoint::FreshClone { &file.real } else { &file.path };
        Text { path: path.clone(), text: file.text.clone() }
    })
}

/// Runs the checks that need nothing but the surveys.
pub(super) fn check_project(
    store: &Store,
    surveys: &[Survey],
    settings: &RepositorySettings,
    findings: &mut Findings,
) -> Vec<InstructionFile> {
    for problem in surveys.iter().flat_map(|survey| &survey.problems) {
        findings.push(Finding::from_error(FindingCode::Unreadable, problem.clone()));
    }
    let all = || surveys.iter().flat_map(|survey| &survey.files);
    sent_files(surveys).for_each(|file| check_text(&file, findings));
    let used: Vec<_> = surveys.iter().filter(|survey| settings.uses(survey.harness)).collect();
    if settings.root != store.root() {
        names::impostors(store, &settings.root, &used)
            .into_iter()
            .for_each(|found| findings.push(found.finding));
    }
    for survey in used.into_iter().filter(|survey| settings.minds_repeats(store, survey)) {
        for folder in survey.repository_folders() {
            wiring::copies(survey, &folder.join(PROJECT_FILE))
                .into_iter()
                .for_each(|found| findings.push(found));
        }
    }

    // An AGENTS.md in the Mosaic home or in a harness's own folder does not belong to a project.
    let belongs_to_project = |file: &&Instruction| {
        file.path.parent() != Some(store.root())
            && all().all(|other| other.path != file.path || other.scope == InstructionScope::Project)
    };
    let mut paths: Vec<_> = all().filter(belongs_to_project).map(|file| file.path.clone()).collect();
    // The team may use only harnesses that never come across the shared file.
    if let Some(survey) = surveys.first().filter(|survey| survey.viewpoint == Viewpoint::FreshClone) {
        let shared = survey.repository_folders().into_iter().map(|folder| folder.join(PROJECT_FILE));
        paths.extend(shared.filter(|path| survey.has(path)));
    }
    paths.sort();
    paths.dedup();
    for (survey, path) in surveys.iter().flat_map(|survey| paths.iter().map(move |path| (survey, path))) {
        if let Some(finding) = judge(store, survey, settings, path) {
            findings.push(finding);
        }
    }
    let row = |path: PathBuf| {
        let reading =
            |survey: &Survey| Reading { harness: survey.harness, treatment: treatment(survey, &path) };
        InstructionFile { readings: surveys.iter().map(reading).collect(), path }
    };
    paths.into_iter().map(row).collect()
}

pub(super) fn check_text(file: &Text, findings: &mut Findings) {
    checks::hazards(file, findings);
    // A repository may have templates of its own to talk about.
    checks::template_fields(file, checks::Templates::Mosaics, findings);
    findings.flag(file, FindingCode::GateRelaxed, relaxation::find(&file.text));
}

/// What is wrong with how one harness treats one of a project's files.
pub(crate) fn judge(
    store: &Store,
    survey: &Survey,
    settings: &RepositorySettings,
    path: &Path,
) -> Option<Finding> {
    let harness = survey.harness;
    let title = survey.harness.facts().ok()?.title;
    let shown = |other: &Path| match path.parent().and_then(|folder| other.strip_prefix(folder).ok()) {
        Some(beside) => beside.display().to_string(),
        None => store.context.display(other),
    };
    // Any other file is meant for one harness, so the rest lose nothing by skipping it.
    let is_shared = survey.repository_folders().iter().any(|folder| folder.join(PROJECT_FILE) == path);
    let pointer = harness.driver().ok()?.pointer;
    let bootstrap = match path.parent().filter(|folder| *folder != store.context.cwd) {
        Some(folder) => format!("run `mosaic bootstrap` in {}", store.context.display(folder)),
        None => "run `mosaic bootstrap`".to_owned(),
    };
    let skipped = |cause: String, fix: String| {
        Finding::new(
            FindingCode::InstructionsSkipped,
            format!("{title} will not read this file, because {cause}"),
            fix,
        )
    };
    let finding = match (
        treatment(survey, path),
        survey.entries(path).last().map(|file| (file, &file.loading)),
    ) {
        (Treatment::Cut, Some((file, Loading::Cut { line, limit, setting }))) => {
            let last = file.text.lines().count();
            let message = format!(
                "{title} will cut lines {line} to {last}: it sends only {limit} bytes of a project's instructions"
            );
            let fix =
                format!("move detail to files that are read on demand, or raise `{setting}` in its settings");
            Finding::new(FindingCode::InstructionsCut, message, fix).line(*line)
        }
        (Treatment::Twice, _) if !harness.driver().ok()?.followed_importers.is_empty() => {
            let message =
                format!("{title} will send this file more than once, because another file imports it");
            let fix = match is_shared {
                true => format!(
                    "write the import as `{NARROW_IMPORT}`, which Claude Code follows and {title} does not"
                ),
                false => "take the import out".to_owned(),
            };
            let finding = Finding::new(FindingCode::InstructionsTwice, message, fix);
            settings.minds_repeats(store, survey).then_some(finding)?
        }
        (Treatment::Twice, _) => {
            let fix = "it is imported, and also imported again or named in the settings; keep one of the two";
            Finding::new(
                FindingCode::InstructionsTwice,
                format!("{title} will send this file more than once"),
                fix,
            )
        }
        (Treatment::Skipped, Some((_, Loading::Hidden { by }))) if is_shared => {
            let fix = if pointer.is_some() {
                bootstrap
            } else {
                format!("remove {} or the setting in it, unless you mean that", shown(by))
            };
            skipped(format!("{} hides it", shown(by)), fix)
        }
        (Treatment::Skipped, Some((_, Loading::OutOfReach { from }))) if is_shared => {
            let link = pointer
                .and_then(|pointer| pointer.link)
                .map(|link| format!(", or link {link} to ../{PROJECT_FILE}"));
            let cause = format!("the import in {} leads out of the working folder", shown(from));
            skipped(cause, format!("start it in this file's folder{}", link.unwrap_or_default()))
        }
        (Treatment::Skipped, None) if is_shared => {
            let finding = skipped("nothing points it there".to_owned(), bootstrap);
            if settings.harnesses.is_some() || settings.is_known_to_use(store, harness, survey.viewpoint) {
                finding
            } else {
                Finding::new(FindingCode::InstructionsUnwired, finding.message, finding.fix)
            }
        }
        _ => return None,
    };
    if settings.uses(harness) {
        return Some(finding.at(path).about(harness));
    }
    // `bootstrap` does nothing for a harness that the team has left out, so only someone who has it is told.
    let fix = format!("if the team is to use it, add it to `harnesses` in {SETTINGS}, then {}", finding.fix);
    (finding.code == FindingCode::InstructionsSkipped && harness.is_installed(store.fs, store.context))
        .then(|| Finding::new(FindingCode::InstructionsUnwired, finding.message, fix).at(path).about(harness))
}

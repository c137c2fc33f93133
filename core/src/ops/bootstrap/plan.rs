//! What a repository still needs. It follows from the files alone, so a run that died is finished by the next.

use std::path::Path;

use super::edit::{self, Edit};
use super::starter;
use crate::Result;
use crate::base::{fs, limits};
use crate::checks::{Finding, FindingCode, Findings};
use crate::harness::driver::survey::{NARROW_IMPORT, Pointer, Survey, Viewpoint};
use crate::harness::{Harness, PROJECT_FILE};
use crate::home::store::Store;
use crate::ops::doctor::instructions;
use crate::ops::repository::names::{self, Impostor};
use crate::ops::repository::settings::RepositorySettings;
use crate::ops::repository::wiring;

#[derive(Default)]
pub(super) struct SetUp {
    pub harnesses: Vec<Harness>,
    pub edits: Vec<Edit>,
    pub findings: Vec<Finding>,
    pub accepted: Vec<Finding>,
}

impl SetUp {
    /// `named` holds the harnesses that the team has just chosen, if it has.
    pub(super) fn plan(store: &Store, dir: &Path, named: &[Harness]) -> Result<Self> {
        let mut settings = RepositorySettings::read(store, dir)?;
        let harnesses = Harness::chosen(named, |harness| settings.uses(harness))?;
        let mut edits = Vec::new();
        // The choice is written first, so that a rerun after a death needs no flag.
        if !named.is_empty() && settings.harnesses.as_ref() != Some(&harnesses) {
            edits.push(Edit::choice(store, &settings, &harnesses)?);
            settings.harnesses = Some(harnesses.clone());
        }
        let surveys: Vec<_> = (harnesses.iter())
            .map(|harness| Survey::from(Viewpoint::AnyoneOnceSetUp, store, *harness, dir))
            .collect();
        let shared = dir.join(PROJECT_FILE);

        let impostors = names::impostors(store, dir, &surveys.iter().collect::<Vec<_>>());
        let mut wanted: Vec<_> = edits.iter().map(|edit| edit.change.path.clone()).collect();
        wanted.extend(surveys.iter().filter_map(unmet_pointer).map(|pointer| dir.join(pointer.importer)));
        let is_in_the_way = |impostor: &Impostor| {
            let is_shared = impostor.stands_for == shared
                && (impostor.finding.code == FindingCode::SymlinkFlattened
                    || !has_exactly(store, dir, PROJECT_FILE));
            is_shared || wanted.iter().any(|path| path.starts_with(&impostor.stands_for))
        };
        let is_blocked = impostors.iter().any(is_in_the_way);
        let mut findings = Findings::default();
        impostors.into_iter().for_each(|impostor| findings.push(impostor.finding));
        if is_blocked {
            return Ok(Self { harnesses, findings: findings.finish(), ..Self::default() });
        }

        if fs::read_if_present(store.fs, &shared, limits::CONTRACT_BYTES)?.is_none() {
            edits.push(Edit::shared_file(dir, starter::text(store, dir, &surveys)?));
        }
        let import_in = |importer| {
            let would_repeat = |harness: &Harness| {
                harness.driver().is_ok_and(|driver| driver.followed_importers.contains(&importer))
                    && settings.is_known_to_use(store, *harness, Viewpoint::AnyoneOnceSetUp)
            };
            if harnesses.iter().any(would_repeat) {
                NARROW_IMPORT.to_owned()
            } else {
                format!("@{PROJECT_FILE}")
            }
        };
        for survey in &surveys {
            let pointer = survey.harness.driver()?.pointer;
            match unmet_pointer(survey) {
                Some(pointer) => {
                    edit::import(
                        store,
                        survey,
                        pointer,
                        &import_in(pointer.importer),
                        &mut edits,
                        &mut findings,
                    )?;
                    edit::link(store, survey, pointer, &mut edits)?;
                    twice_for_this_user(store, survey).into_iter().for_each(|found| findings.push(found));
                }
                None => {
                    if let Some(pointer) =
                        pointer.filter(|pointer| wiring::relies_on_import(survey, *pointer))
                    {
                        edit::link(store, survey, pointer, &mut edits)?;
                    }
                    let found = instructions::judge(store, survey, &settings, &shared);
                    found
                        .into_iter()
                        .chain(
                            wiring::copies(survey, &shared)
                                .into_iter()
                                .filter(|_| settings.minds_repeats(store, survey)),
                        )
                        .for_each(|found| findings.push(found));
                }
            }
        }
        let (accepted, findings) = findings.finish().into_iter().partition(|found| settings.accepts(found));
        Ok(Self { harnesses, edits, findings, accepted })
    }
}

/// Returns how to send the harness to `AGENTS.md`, unless it gets there already.
fn unmet_pointer(survey: &Survey) -> Option<Pointer> {
    survey
        .harness
        .driver()
        .ok()?
        .pointer
        .filter(|_| survey.times_sent(&survey.folder.join(PROJECT_FILE)) == 0)
}

/// Where letter case is ignored, only a listing tells how a name is spelled.
fn has_exactly(store: &Store, dir: &Path, name: &str) -> bool {
    store.fs.list(dir).is_ok_and(|entries| entries.iter().any(|(entry, _)| entry == name))
}

/// The team needs the import, even where this user's own settings already name the file.
fn twice_for_this_user(store: &Store, survey: &Survey) -> Option<Finding> {
    let shared = survey.folder.join(PROJECT_FILE);
    let own = Survey::from(Viewpoint::UserOnceSetUp, store, survey.harness, survey.folder);
    let driver = survey.harness.driver().ok()?;
    let importer = driver.pointer?.importer;
    let message = format!(
        "your own settings already send {} to this file, so with the import in {importer} you get it twice",
        driver.facts.title
    );
    let fix = format!("take {PROJECT_FILE} out of your own settings, since other clones need the import");
    (own.times_sent(&shared) > 0)
        .then(|| Finding::new(FindingCode::InstructionsTwice, message, fix).at(shared).about(survey.harness))
}

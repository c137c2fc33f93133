//! `doctor`: everything that is wrong with what this machine's agents are told, all at once.
//!
//! A check never fails: whatever it cannot read becomes one more finding.

mod accept;
mod assets;
mod cost;
mod framework;
mod in_git;
pub(crate) mod instructions;
mod layers;
mod leftovers;
mod links;
mod overlays;
mod packs;
mod programs;
pub(crate) mod relaxation;
mod repeats;
mod repo_only;
mod review;
mod servers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use assets::listings;
pub use cost::{Cost, CostPart, Origin};
pub use instructions::{InstructionFile, Reading, Treatment};
pub(crate) use leftovers::holds_old_contract;
pub use programs::Runner;
pub use repo_only::{DoctorRepoReport, DoctorRepoRequest};
use serde::{Deserialize, Serialize};

use crate::base::{fs, text};
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::delivery::assessment::{self, Assessment};
use crate::delivery::asset_table::{self, AssetRow};
use crate::harness::Harness;
use crate::harness::driver::routes::Payload;
use crate::harness::driver::survey::Survey;
use crate::home::catalog::Catalog;
use crate::home::plan::ChangeReport;
use crate::home::settings::Settings;
use crate::home::store::{Home, Store};
use crate::ops::operation::Operation;
use crate::{Result, guard};

/// Checks the home, the harnesses and the repository in the working folder.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DoctorRequest {
    /// First repair what is Mosaic's own. The user's prose is never edited.
    pub fix: bool,
    /// With `fix`, only plan the repair.
    pub dry_run: bool,
    /// Leave out the harnesses and the repository.
    pub home_only: bool,
    /// This runs programs in the host's place. Where neither can, versions and the hooks' program go unchecked.
    #[serde(skip)]
    pub runner: Option<Runner>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DoctorReport {
    pub home: PathBuf,
    /// Whether there is no warning and no error.
    pub passed: bool,
    /// The findings, with the gravest first.
    pub findings: Vec<Finding>,
    /// The findings that the user's settings or the repository's accept.
    #[serde(default)]
    pub accepted: Vec<Finding>,
    /// The budget from `mosaic.toml`, in estimated tokens.
    pub budget: u32,
    pub costs: Vec<Cost>,
    /// The project's instruction files, and what each harness does with them.
    pub instructions: Vec<InstructionFile>,
    /// The harnesses whose link `fix` wrote anew.
    pub relinked: Vec<Harness>,
    /// What `fix` did to the home. The findings are those that remain.
    pub repair: Option<ChangeReport>,
}

impl Operation for DoctorRequest {
    const NAME: &str = "doctor";
    type Response = DoctorReport;

    fn run(self, store: &Store) -> Result<DoctorReport> {
        let own_host = self.runner.map(programs::RunnerHost);
        let host = own_host.as_ref().map_or(store.host, |host| host);
        let mut repair = None;
        let mut relinked = Vec::new();
        if self.fix {
            repair = framework::repair(store, self.dry_run)?;
        }
        if self.fix && !self.home_only {
            relinked = links::repair(store, self.dry_run, host)?;
        }
        // Programs take their time, so they run before the lock is taken.
        let mut observed = if self.home_only { Vec::new() } else { programs::check(store, host) };
        observed.extend(in_git::check(store, store.host));
        let report = |home: &Home| {
            let mut findings = Findings::default();
            for finding in &observed {
                findings.push(finding.clone());
            }
            Ok(examine(home, &Assessment::of_present(home), self.home_only, findings))
        };
        let report = store.read_for_report(report).unwrap_or_else(|error| {
            let findings = vec![Finding::from_error(FindingCode::Unreadable, error)];
            DoctorReport { home: store.root().to_owned(), findings, ..DoctorReport::default() }
        });
        let (findings, accepted) = accept::divide(store, report.findings, self.home_only);
        let passed = !findings.iter().any(|finding| finding.severity.fails());
        Ok(DoctorReport { passed, findings, accepted, repair, relinked, ..report })
    }
}

/// Runs every check that starts no program.
pub(crate) fn check_at_rest(home: &Home, present: &[Assessment]) -> DoctorReport {
    let mut findings = Findings::default();
    for harness in present.iter().map(|found| found.harness) {
        let installed = assessment::known_version(home.store, harness);
        if let Some(finding) = installed.and_then(|installed| programs::outdated(harness, &installed)) {
            findings.push(finding.about(harness));
        }
    }
    examine(home, present, false, findings)
}

/// Only the harnesses that are `present` on this machine are looked at.
fn examine(home: &Home, present: &[Assessment], home_only: bool, mut findings: Findings) -> DoctorReport {
    let store = home.store;
    let harnesses: Vec<_> = present.iter().map(|found| found.harness).collect();
    let surveyed = harnesses.iter().filter(|_| !home_only);
    let surveys: Vec<_> = surveyed.map(|&harness| Survey::of(store, harness, &store.context.cwd)).collect();
    framework::check(home, &mut findings);
    review::check(home, &mut findings);
    packs::check(store, home_only, &mut findings);
    servers::check(store, if home_only { &[] } else { &harnesses }, &mut findings);
    let project = if home_only { store.root() } else { &store.context.cwd };
    let payload = Payload::read_assets(home);
    let rows = asset_table::rows(home, &payload, if home_only { &[] } else { present });
    assets::check(store, &payload.catalog, &rows, &mut findings);
    let listings = assets::listings(store, &payload.catalog, &rows, &mut findings);
    let (budget, costs) = examine_layers(home, &harnesses, project, &surveys, &listings, &mut findings);
    let instructions = instructions::check(store, &surveys, &mut findings);
    if !home_only {
        links::check(store, present, &mut findings);
        leftovers::check(store, &surveys, &mut findings);
    }
    DoctorReport { budget, costs, instructions, ..DoctorReport::of(store, findings) }
}

impl DoctorReport {
    fn of(store: &Store, findings: Findings) -> Self {
        let mut findings = findings.finish();
        findings.iter_mut().for_each(|finding| packs::blame_author(store, finding));
        let passed = !findings.iter().any(|finding| finding.severity.fails());
        Self { home: store.root().to_owned(), passed, findings, ..Self::default() }
    }
}

/// Runs only the checks on the user's own files in the home, which are quick enough to run on every keystroke.
pub(crate) fn check_layers(home: &Home, listings: &BTreeMap<Harness, CostPart>) -> DoctorReport {
    let mut findings = Findings::default();
    let (budget, costs) =
        examine_layers(home, &Harness::ALL, home.store.root(), &[], listings, &mut findings);
    DoctorReport { budget, costs, ..DoctorReport::of(home.store, findings) }
}

/// Runs only the checks on skills, commands, subagents and scoped instructions, and measures their listings.
pub(crate) fn check_assets(
    store: &Store,
    catalog: &Catalog,
    rows: &[AssetRow],
) -> (Vec<Finding>, BTreeMap<Harness, CostPart>) {
    let mut findings = Findings::default();
    assets::check(store, catalog, rows, &mut findings);
    let listings = listings(store, catalog, rows, &mut findings);
    (DoctorReport::of(store, findings).findings, listings)
}

/// Returns the budget and the costs, of these harnesses and of the generic contract. Checks the policy in `project`.
fn examine_layers(
    home: &Home,
    harnesses: &[Harness],
    project: &Path,
    surveys: &[Survey],
    listings: &BTreeMap<Harness, CostPart>,
    findings: &mut Findings,
) -> (u32, Vec<Cost>) {
    let store = home.store;
    let settings = Settings::read(store.fs, store.root());
    let budget =
        findings.unless_failed(FindingCode::SettingsInvalid, settings).unwrap_or_default().budget.tokens;
    overlays::check(home, findings);
    for problem in guard::policy_problems(store, project) {
        findings.push(Finding::from_error(FindingCode::PolicyInvalid, problem));
    }
    let layers = layers::HomeLayers::read(home, findings);
    layers.check(home, budget, findings);
    repeats::check(store, layers.resident_of_users(), surveys, findings);
    let mut costs = cost::measure(home, &layers, surveys, listings, budget, findings);
    costs.retain(|cost| cost.harness == Harness::Generic || harnesses.contains(&cost.harness));
    cost::check(&costs, budget, store, findings);
    (budget, costs)
}

/// Reads a file for a check. A private one counts as absent.
pub(crate) fn read_text(store: &Store, path: &Path) -> Result<Option<Text>> {
    if store.is_private(path) {
        return Ok(None);
    }
    Ok(text::read(store.fs, path)?.map(|text| Text { path: path.to_owned(), text }))
}

/// Lists the files and links in a folder of the home and below it, by their path in the home. Links are not entered.
fn files_under(store: &Store, folder: &str, findings: &mut Findings) -> Vec<String> {
    let mut files = Vec::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        for (name, kind) in findings.read(fs::list_if_present(store.fs, &store.path(&folder))) {
            if !fs::is_junk(&name) {
                if kind == fs::Kind::Dir { &mut pending } else { &mut files }
                    .push(format!("{folder}/{name}"));
            }
        }
    }
    files
}

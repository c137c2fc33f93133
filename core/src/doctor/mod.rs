//! `doctor`: everything that is wrong with what this machine's agents are told, all at once.
//!
//! A check never fails: whatever it cannot read becomes one more finding.

mod cost;
mod framework;
mod layers;
mod overlays;
mod relaxation;
mod review;

use std::path::{Path, PathBuf};

pub use cost::{Cost, CostPart, Origin};
use serde::{Deserialize, Serialize};

use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::layout::{self, Role};
use crate::operation::{Operation, Visitor};
use crate::plan::ChangeReport;
use crate::settings::Settings;
use crate::store::{Home, Store};
use crate::{Result, fs, text};

pub(crate) fn operations(visitor: &mut impl Visitor) {
    visitor.visit::<DoctorRequest>();
}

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
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DoctorReport {
    pub home: PathBuf,
    /// Whether there is no warning and no error.
    pub passed: bool,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// In estimated tokens, from `mosaic.toml`.
    pub budget: u32,
    pub costs: Vec<Cost>,
    /// What `fix` did to the home. The findings are those that remain.
    pub repair: Option<ChangeReport>,
}

impl Operation for DoctorRequest {
    const NAME: &str = "doctor";
    type Response = DoctorReport;

    fn run(self, store: &Store) -> Result<DoctorReport> {
        let repair = if self.fix { framework::repair(store, self.dry_run)? } else { None };
        Ok(DoctorReport { repair, ..store.read(|home| Ok(self.examine(home)))? })
    }
}

impl DoctorRequest {
    fn examine(&self, home: &Home) -> DoctorReport {
        let (store, mut findings) = (home.store, Findings::default());
        framework::check(home, &mut findings);
        review::check(home, &mut findings);
        let (budget, costs) = examine_layers(home, &mut findings);

        let findings = findings.finish();
        let passed = !findings.iter().any(|finding| finding.severity.fails());
        DoctorReport { home: store.root().to_owned(), passed, findings, budget, costs, repair: None }
    }
}

/// Only the checks on the user's own files in the home, which are quick enough to run on every keystroke.
pub fn check_layers(home: &Home) -> Vec<Finding> {
    let mut findings = Findings::default();
    examine_layers(home, &mut findings);
    findings.finish()
}

/// Returns the budget and the costs.
fn examine_layers(home: &Home, findings: &mut Findings) -> (u32, Vec<Cost>) {
    let store = home.store;
    let settings = Settings::read(store.fs, store.root());
    let budget =
        findings.unless_failed(FindingCode::SettingsInvalid, settings).unwrap_or_default().budget.tokens;
    overlays::check(home, findings);
    let layers = layers::HomeLayers::read(home, findings);
    layers.check(home, budget, findings);
    let costs = cost::measure(home, &layers, budget, findings);
    cost::check(&costs, budget, store, findings);
    (budget, costs)
}

/// Whether a path is, or leads to, one of the home's private ones.
pub(crate) fn is_private(store: &Store, path: &Path) -> bool {
    let inside = |path: &Path, home: &Path| {
        path.strip_prefix(home).is_ok_and(|rest| layout::role(&rest.to_string_lossy()) == Role::Private)
    };
    let real = |path: &Path| fs::resolve(store.fs, path).unwrap_or_else(|_| path.to_owned());
    inside(path, store.root()) || inside(&real(path), &real(store.root()))
}

/// How every check reads a file: a private one counts as absent.
pub(crate) fn read_text(store: &Store, path: &Path) -> Result<Option<Text>> {
    if is_private(store, path) {
        return Ok(None);
    }
    Ok(text::read(store.fs, path)?.map(|text| Text { path: path.to_owned(), text }))
}

/// The files and links in a folder of the home and below it, by their path in the home. Links are not entered.
fn files_under(store: &Store, folder: &str, findings: &mut Findings) -> Vec<String> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for (name, kind) in findings.read(fs::list_if_present(store.fs, &store.path(&folder))) {
            if !layout::is_litter(&name) {
                if kind == fs::Kind::Dir { &mut pending } else { &mut files }
                    .push(format!("{folder}/{name}"));
            }
        }
    }
    files
}

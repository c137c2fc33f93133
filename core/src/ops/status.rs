//! `status`: how things stand, at once. It starts no program and writes nothing.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::checks::{Finding, FindingCode};
use crate::contract::Layers;
use crate::delivery::assessment::Assessment;
use crate::delivery::asset_table::{self, AssetRow};
use crate::guard::{self, RuleSet};
use crate::harness::Harness;
use crate::harness::driver::routes::Payload;
use crate::home::item::LayerKind;
use crate::home::pack_settings::Declarations;
use crate::home::packs::lock::PackLock;
use crate::home::store::{Home, Store};
use crate::ops::doctor;
use crate::ops::operation::Operation;
use crate::ops::pack::PackStanding;

/// Says what is installed, what each harness gets in the working folder, and what needs attention.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StatusRequest {}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StatusReport {
    pub home: PathBuf,
    /// Whether nothing in `attention` is a warning or an error.
    pub passed: bool,
    /// A home that is not installed has none.
    pub framework: Option<FrameworkStatus>,
    /// The harnesses that are on `PATH` or linked.
    pub harnesses: Vec<Assessment>,
    pub rules: RulesInForce,
    /// The packs that the settings declare, in the contract's order.
    pub packs: Vec<PackStanding>,
    /// Each skill, command, subagent, scoped instruction and server, with what those harnesses make of it.
    pub assets: Vec<AssetRow>,
    /// What `doctor` finds without starting a program, with the gravest first.
    pub attention: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FrameworkStatus {
    pub version: Option<String>,
    /// Whether the installed files are those that Mosaic ships.
    pub builtin: bool,
    /// The folder that `upgrade` follows.
    pub source: Option<PathBuf>,
    /// Whether an undone upgrade holds it back.
    pub pinned: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RulesInForce {
    /// The constitution and each policy, by path in the home.
    pub law: Vec<String>,
    /// The guard's rules that hold in the working folder.
    pub guard: Vec<RuleSet>,
}

/// These notes say why agents get nothing. The other notes are left to `doctor`.
const TELLING_NOTES: [FindingCode; 3] =
    [FindingCode::NotInitialized, FindingCode::HarnessAbsent, FindingCode::HarnessUnlinked];

impl Operation for StatusRequest {
    const NAME: &str = "status";
    type Response = StatusReport;

    fn run(self, store: &Store) -> Result<StatusReport> {
        store.read_for_report(|home| {
            let store = home.store;
            // Reading the assets whole comes first, so that it serves the links too.
            let assets = Payload::read_assets(home);
            let harnesses = Assessment::of_present(home);
            let report = doctor::check_at_rest(home, &harnesses);
            let mut attention = report.findings;
            attention.retain(|finding| finding.severity.fails() || TELLING_NOTES.contains(&finding.code));
            Ok(StatusReport {
                assets: asset_table::rows(home, &assets, &harnesses),
                home: report.home,
                passed: report.passed,
                framework: framework(home),
                packs: packs(store),
                harnesses,
                rules: RulesInForce { law: law(home), guard: guard::rule_sets(store, &store.context.cwd) },
                attention,
            })
        })
    }
}

/// Whatever cannot be read here, in [`packs`] or in [`law`] has a finding.
fn framework(home: &Home) -> Option<FrameworkStatus> {
    let manifest = home.installed().ok()?;
    Some(FrameworkStatus {
        version: manifest.version.as_ref().map(ToString::to_string),
        builtin: manifest.is_builtin(),
        source: manifest.remembered().folder().map(Into::into),
        pinned: home.is_pinned().unwrap_or_default(),
    })
}

fn packs(store: &Store) -> Vec<PackStanding> {
    let lock = PackLock::read(store).unwrap_or_default();
    let declared = Declarations::read(store.fs, store.root()).unwrap_or_default();
    declared.0.iter().map(|pack| PackStanding::of(store, pack, &lock)).collect()
}

fn law(home: &Home) -> Vec<String> {
    let layers =
        Layers::read_with(home, Harness::Generic, |item| Ok(home.text(&item.path).unwrap_or_default()));
    let layers = layers.into_iter().flat_map(|layers| layers.included);
    layers.filter(|layer| LayerKind::is_law(layer.kind)).map(|layer| layer.path).collect()
}

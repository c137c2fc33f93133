//! What an import did with each thing that it found.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::harness::Harness;
use crate::home::catalog::AssetKind;
use crate::home::plan::ChangeReport;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ImportReport {
    /// The change in the home.
    pub change: ChangeReport,
    pub items: Vec<ImportedItem>,
    /// What is kept in two versions, for the user to settle.
    pub differences: Vec<ImportDifference>,
    /// Hooks, permissions and the like, which are never imported.
    pub unmoved: Vec<UnmovedSetting>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ImportedItem {
    pub harness: Harness,
    pub kind: AssetKind,
    pub name: String,
    /// The original: a file, a skill's folder, or the settings file that holds it.
    pub from: PathBuf,
    /// Its path in the home. There is none for what is left, or for instructions that add nothing.
    pub to: Option<String>,
    pub outcome: ImportOutcome,
    /// Why the original stays, or why it is not imported.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ImportOutcome {
    /// The home has it, and the original is set aside.
    Moved,
    /// The home has it for the other harnesses, and its own goes on using the original.
    Copied,
    /// It is not imported, and works as before.
    Left,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ImportDifference {
    pub first: PathBuf,
    pub second: PathBuf,
    /// The unified diff from the first to the second. Secrets are masked.
    pub diff: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UnmovedSetting {
    pub harness: Harness,
    pub what: String,
    pub path: PathBuf,
}

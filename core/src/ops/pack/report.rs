//! What the user reviews: a pack, and how it differs from the one that it replaces.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::holdings::{Holdings, PackFiles, rules_in};
use crate::Result;
use crate::home::pack_settings::Declaration;
use crate::home::packs::receipt::{LeftOut, Receipt, Runnable};
use crate::home::plan::ChangeReport;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackSummary {
    pub name: String,
    pub description: Option<String>,
    /// This never holds a password.
    pub source: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub path: Option<String>,
    pub only: Vec<String>,
    pub when_dir: Vec<String>,
    pub when_remote: Vec<String>,
    pub commit: Option<String>,
    /// The SHA-256 of its installed files. A pack that is not installed has none.
    pub digest: Option<String>,
    pub holds: Holdings,
    /// What of it would run a program or send something.
    pub runs: Vec<Runnable>,
    /// Whether the user agreed to `runs`, which are off otherwise.
    pub trusted: bool,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum PackOutcome {
    Added,
    /// It has another commit, or other files.
    Updated,
    Unchanged,
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackChange {
    pub outcome: PackOutcome,
    pub pack: PackSummary,
    /// The commit that was installed before.
    pub previous_commit: Option<String>,
    /// Those of the pack's `runs` that the user had not agreed to before.
    pub newly_runs: Vec<Runnable>,
    /// The guard rules that it had, and no longer has.
    pub rules_gone: Vec<String>,
    /// Those that now deny something else, which may be less.
    pub rules_changed: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackReport {
    pub packs: Vec<PackChange>,
    /// The files that change. The steps of an update have their diffs.
    pub change: ChangeReport,
}

/// Asks a person whether a pack's `newly_runs` may run. No lock is held meanwhile, and an error changes nothing.
#[derive(Debug, Clone, Copy)]
pub struct TrustPrompt(pub fn(&PackChange) -> Result<bool>);

impl PackSummary {
    pub(super) fn of(declared: &Declaration) -> Self {
        Self {
            name: declared.name.clone(),
            source: declared.source.to_string(),
            reference: declared.reference.clone(),
            path: Some(declared.folder().to_owned()).filter(|path| !path.is_empty()),
            only: declared.only.clone(),
            when_dir: declared.when_dir.clone(),
            when_remote: declared.when_remote.clone(),
            ..Self::default()
        }
    }

    /// Adds what is known once the pack has been read.
    pub(super) fn with(self, receipt: &Receipt, files: &PackFiles) -> Self {
        Self {
            description: receipt.description.clone(),
            commit: receipt.resolution.commit.clone(),
            digest: Some(receipt.resolution.digest.to_string()),
            holds: Holdings::of(files, receipt),
            runs: receipt.runs.clone(),
            trusted: receipt.trusted,
            left_out: receipt.left_out.clone(),
            ..self
        }
    }
}

impl PackChange {
    /// `before` is the installed pack, and `files` are those of `pack`.
    pub(super) fn between(
        before: Option<(&Receipt, &PackFiles)>,
        pack: PackSummary,
        files: &PackFiles,
    ) -> Self {
        let agreed =
            before.filter(|(receipt, _)| receipt.trusted && receipt.resolution.source == pack.source);
        let is_new = |runnable: &&Runnable| {
            agreed.is_none_or(|(receipt, _)| receipt.runs.binary_search(runnable).is_err())
        };
        let rules: BTreeSet<_> = rules_in(files).into_iter().collect();
        let ids: BTreeSet<_> = rules.iter().map(|(id, _)| id).collect();
        let lost = before.iter().flat_map(|(_, files)| rules_in(files)).filter(|rule| !rules.contains(rule));
        let (rules_changed, rules_gone) = lost.map(|(id, _)| id).partition(|id| ids.contains(id));
        let outcome = match before.map(|(receipt, _)| &receipt.resolution) {
            None => PackOutcome::Added,
            Some(old) if old.commit == pack.commit && Some(old.digest.to_string()) == pack.digest => {
                PackOutcome::Unchanged
            }
            Some(_) => PackOutcome::Updated,
        };
        Self {
            outcome,
            previous_commit: before.and_then(|(receipt, _)| receipt.resolution.commit.clone()),
            newly_runs: pack.runs.iter().filter(is_new).cloned().collect(),
            rules_gone,
            rules_changed,
            pack,
        }
    }
}

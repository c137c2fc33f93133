//! What linking or unlinking does, as people and programs read it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::item::LinkChange;
use super::plan::LinkPlan;
use crate::harness::Harness;
use crate::home::plan::StepKind;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LinkReport {
    /// The harnesses that are linked, or unlinked.
    pub harnesses: Vec<Harness>,
    /// Whether there is anything to write. What is in Mosaic's own state counts, though it makes no step.
    pub changed: bool,
    pub steps: Vec<LinkStep>,
}

/// A change in a harness's configuration folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LinkStep {
    pub harness: Harness,
    pub path: PathBuf,
    pub kind: StepKind,
    /// In a dry run, the unified diff.
    pub diff: Option<String>,
}

impl LinkPlan {
    pub(super) fn steps(&self, with_diffs: bool) -> Vec<LinkStep> {
        let step = |(harness, change): &(Harness, LinkChange)| {
            Some(LinkStep {
                harness: *harness,
                path: change.file.path.clone(),
                kind: change.file.kind()?,
                diff: with_diffs.then(|| change.file.diff()),
            })
        };
        let state = self.last.home.join(crate::home::layout::STATE);
        self.changes
            .iter()
            .filter(|(_, change)| !change.file.path.starts_with(&state))
            .filter_map(step)
            .collect()
    }
}

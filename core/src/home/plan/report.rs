//! A plan as people and programs read it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::Result;
use crate::base::fs::{self, Kind};
use crate::base::notice::Notice;
use crate::base::path::RelPath;
use crate::base::text::Document;
use crate::base::{diff, limits};
use crate::home::entry::Entry;
use crate::home::layout::{self, Role};
use crate::home::store::EntryChange;
use crate::home::store::journal::Action;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ChangeReport {
    pub action: Action,
    pub home: PathBuf,
    /// Whether there is anything to write. Mosaic's own records count, though they make no step.
    pub changed: bool,
    /// The change's number in the history, once it is made.
    pub transaction: Option<u32>,
    /// The number of the change that an undo reverts.
    pub undoes: Option<u32>,
    pub steps: Vec<Step>,
    /// In a dry run, what is left alone. A folder stands for all that is in it, and ends in `/`.
    pub kept: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Step {
    pub path: String,
    pub kind: StepKind,
    pub reason: Reason,
    /// The reason in words.
    pub explanation: String,
    /// Where in the home the bytes that were there are kept.
    pub saved_as: Option<String>,
    /// In a dry run, the unified diff of a text file.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum StepKind {
    Add,
    Replace,
    Remove,
    Keep,
}

impl StepKind {
    /// Picks the kind from whether a file or link is there before and after. A folder never makes a step.
    pub fn between(before: bool, after: bool) -> Option<Self> {
        match (before, after) {
            (false, true) => Some(Self::Add),
            (true, true) => Some(Self::Replace),
            (true, false) => Some(Self::Remove),
            (false, false) => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Reason {
    New,
    Missing,
    Outdated,
    ModeChanged,
    Edited,
    Unrecorded,
    Symlink,
    Dropped,
    DroppedEdited,
    InTheWay,
    Seeded,
    Predecessor,
    CarriedOver,
    Damaged,
    Rendered,
    Reset,
    Adopted,
    Configured,
    Locked,
    Foreign,
    Undone,
    Current,
    Yours,
    Private,
    Backup,
    Imported,
}

impl Reason {
    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Self::New => "new in the framework",
            Self::Missing => "was installed, and is missing",
            Self::Outdated => "changed in the framework",
            Self::ModeChanged => "its executable bit differs",
            Self::Edited => "a framework file that was edited",
            Self::Unrecorded => "differs from the framework's, and Mosaic has no record of writing it",
            Self::Symlink => "a link stood in place of the framework's file",
            Self::Dropped => "no longer shipped",
            Self::DroppedEdited => "no longer shipped, and was edited",
            Self::InTheWay => "stood where the framework now needs the path",
            Self::Seeded => "seeded once; yours from now on",
            Self::Predecessor => "belongs to the earlier installer",
            Self::CarriedOver => "carried over from the earlier installer's defaults",
            Self::Damaged => "a damaged record, rebuilt",
            Self::Rendered => "written from your answers",
            Self::Reset => "set aside as you asked",
            Self::Adopted => "a policy that you adopted",
            Self::Imported => "imported from a harness",
            Self::Configured => "set as you asked",
            Self::Locked => "records each pack's commit and digest",
            Self::Foreign => "is no part of the pack",
            Self::Undone => "put back as it was",
            Self::Current => "already matches the framework",
            Self::Yours => "yours",
            Self::Private => "private: never opened",
            Self::Backup => "saved earlier; never overwritten or pruned",
        }
    }
}

impl Step {
    fn new(path: String, kind: StepKind, reason: Reason) -> Self {
        let owner = if path.split('/').next() == Some(layout::PACKS) { "pack" } else { "framework" };
        Self {
            path,
            kind,
            reason,
            explanation: reason.explanation().replace("framework", owner),
            saved_as: None,
            diff: None,
        }
    }
}

impl Plan<'_> {
    pub(super) fn report(&mut self, detailed: bool) -> Result<(ChangeReport, Vec<Notice>)> {
        let changes = &self.transaction.changes;
        let steps = self.reasons.iter().filter_map(|(path, (reason, saved_as))| {
            let change = changes.get(path)?;
            let kind = StepKind::between(change.before.state().is_leaf(), change.after.state().is_leaf())?;
            Some(Step {
                saved_as: saved_as.as_ref().map(RelPath::to_string),
                diff: (detailed || self.with_diffs).then(|| diff_of(path, change)).flatten(),
                ..Step::new(path.to_string(), kind, *reason)
            })
        });
        let mut report = ChangeReport {
            action: self.transaction.action,
            home: self.home.store.root().to_owned(),
            // An undo is recorded even if nothing is left to revert, so that the next undo can go further
            // back.
            changed: !changes.is_empty() || self.transaction.undoes.is_some(),
            transaction: None,
            undoes: self.transaction.undoes,
            steps: steps.collect(),
            kept: Vec::new(),
        };
        if detailed && !self.shipped.is_empty() {
            self.list_kept(None, &mut report.kept)?;
        }
        Ok((report, std::mem::take(&mut self.notices)))
    }

    /// Lists what the plan leaves alone. It enters only the folders that the plan itself had to list.
    fn list_kept(&self, folder: Option<&RelPath>, kept: &mut Vec<Step>) -> Result<()> {
        for (name, kind) in self.scan.entries(folder)?.iter().filter(|(name, _)| !fs::is_junk(name)) {
            let path = folder.map_or_else(|| name.clone(), |folder| format!("{folder}/{name}"));
            let reason = match layout::role(&path) {
                Role::State => continue,
                _ if self.transaction.changes.contains_key(path.as_str()) => continue,
                Role::Private => Reason::Private,
                Role::Saved => Reason::Backup,
                _ if self.shipped.contains(path.as_str()) => Reason::Current,
                Role::User | Role::Shippable => Reason::Yours,
            };
            match RelPath::new(path.as_str()) {
                Ok(inner) if *kind == Kind::Dir && self.scan.has_listed(&inner) => {
                    self.list_kept(Some(&inner), kept)?
                }
                _ if *kind == Kind::Dir => kept.push(Step::new(path + "/", StepKind::Keep, reason)),
                _ => kept.push(Step::new(path, StepKind::Keep, reason)),
            }
        }
        Ok(())
    }
}

fn diff_of(path: &RelPath, change: &EntryChange) -> Option<String> {
    let text = |node: &Entry| match node {
        Entry::File(file) if file.bytes().len() as u64 > limits::LAYER_BYTES => None,
        Entry::File(file) => Document::decode(file.bytes(), "".as_ref()).ok().map(Document::into_text),
        Entry::Symlink { target } => Some(format!("(a link to {})\n", target.display())),
        Entry::Absent | Entry::Dir { .. } => Some(String::new()),
    };
    Some(diff::masked(&text(&change.before)?, &text(&change.after)?, path.as_str().as_ref()))
        .filter(|diff| !diff.is_empty())
}

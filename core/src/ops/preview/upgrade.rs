//! An upgrade rehearsed: its plan, and each harness's contract before and after.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::folder::{FolderEntry, FolderNeeds, PickedFolder};
use super::sample;
use super::snapshot::{Snapshot, file_node, layer_text};
use crate::base::context::Context;
use crate::base::diff;
use crate::base::fs::{Fs, MemoryFs};
use crate::base::notice::{Notice, NoticeCode};
use crate::contract::{Contract, Layer, Layers};
use crate::harness::Harness;
use crate::home::entry::Entry;
use crate::home::plan::{self, ChangeReport};
use crate::home::store::journal::Action;
use crate::home::store::{Home, Store};
use crate::ops::operation::Operation;
use crate::ops::upgrade::UpgradeRequest;
use crate::{Result, contract};

/// Rehearses an upgrade to the built-in framework on a folder that the caller describes a piece at a time.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewUpgradeRequest {
    /// What is known so far, by path in the folder; start with its own entries. Without it, a sample version 2 install.
    pub folder: Option<BTreeMap<String, FolderEntry>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum UpgradeProgress {
    /// Add these to `folder` and ask again. Nothing else of the folder may be opened.
    Needs {
        needs: FolderNeeds,
    },
    Ready {
        upgrade: UpgradePreview,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UpgradePreview {
    pub report: ChangeReport,
    /// What the upgrade would say besides.
    pub remarks: Vec<Notice>,
    pub contracts: Vec<ContractChange>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContractChange {
    /// The layers as they stand, whether or not Mosaic would deliver them, under today's labels.
    pub before: Contract,
    pub after: Contract,
    /// Unified.
    pub diff: String,
}

impl Operation for PreviewUpgradeRequest {
    const NAME: &str = "previewUpgrade";
    type Response = UpgradeProgress;

    fn run(self, _: &Store) -> Result<UpgradeProgress> {
        let Some(entries) = self.folder else {
            return Ok(UpgradeProgress::Ready { upgrade: rehearse_builtin(&sample::version_2())? });
        };
        let folder = PickedFolder::new(sample::HOME.as_ref(), entries)?;
        let outcome = rehearse_builtin(&folder);
        // While something is unknown the outcome, even a failure, rests on guesses.
        Ok(match folder.into_needs() {
            Some(needs) => UpgradeProgress::Needs { needs },
            None => UpgradeProgress::Ready { upgrade: outcome? },
        })
    }
}

fn rehearse_builtin(fs: &dyn Fs) -> Result<UpgradePreview> {
    let context = sample::context();
    let store = Store::open(fs, &context, &|_| {})?;
    let request = UpgradeRequest { source: Some("builtin".into()), ..UpgradeRequest::default() };
    let (mut upgrade, _) = rehearse(&store, &request)?;
    if let Ok(Some(source)) = store.read(|home| Ok(home.manifest()?.and_then(|found| found.source.clone()))) {
        let message = format!(
            "this home follows {}, which a page cannot reach, so this is `mosaic upgrade --source builtin`",
            source.display()
        );
        upgrade.remarks.push(Notice::new(NoticeCode::Review, message));
    }
    Ok(upgrade)
}

/// A dry run whose changes are then applied to a copy of the layers. Also gives that copy.
pub(super) fn rehearse(store: &Store, request: &UpgradeRequest) -> Result<(UpgradePreview, Snapshot)> {
    // A store of its own, so that what the upgrade would say is not said as if it had happened.
    let store = &Store::open(store.fs, store.context, &|_| {})?;
    let (before, upgraded) = (RefCell::new(Vec::new()), RefCell::new(MemoryFs::default()));
    let report = plan::run(store, Action::Upgrade, true, |plan| {
        request.plan(plan)?;
        let copy = Snapshot::of(plan.home)?.to_memory();
        for (path, change) in &plan.transaction.changes {
            match &change.after {
                Entry::File(file) => copy.insert(path.under(store.root()), file_node(file.bytes())),
                Entry::Absent => drop(copy.take(&path.under(store.root()))),
                Entry::Dir { .. } | Entry::Symlink { .. } => {}
            }
        }
        upgraded.replace(copy);
        before.replace(
            Harness::ALL.into_iter().map(|harness| as_found(plan.home, harness)).collect::<Result<_>>()?,
        );
        Ok(())
    })?;

    let context = Context { home: Some(store.root().to_owned()), ..store.context.clone() };
    let (before, upgraded) = (before.into_inner(), upgraded.into_inner());
    Store::open(&upgraded, &context, &|_| {})?.read(|home| {
        let mut contracts = Vec::new();
        for before in before.iter().cloned() {
            let after = Contract::read(home, before.harness)?;
            contracts.push(ContractChange { diff: diff::unified(&before.text, &after.text), before, after });
        }
        let upgrade = UpgradePreview { report: report.clone(), remarks: store.take_notices(), contracts };
        Ok((upgrade, Snapshot::of(home)?))
    })
}

/// Unlike [`Contract::read`] it asks for no manifest and no sound constitution, which an old home lacks.
fn as_found(home: &Home, harness: Harness) -> Result<Contract> {
    let mut layers =
        Layers { harness, resident: Vec::new(), guide_overlays: contract::guide_overlays(home)? };
    for (kind, path) in contract::layer_paths(home, harness)? {
        let text = layer_text(home, &path, kind.is_framework())?.filter(|text| !text.trim().is_empty());
        layers.resident.extend(text.map(|text| Layer { kind, path, text }));
    }
    contract::compose(&layers, &home.display())
}

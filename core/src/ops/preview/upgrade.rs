//! An upgrade rehearsed: its plan, and each harness's contract before and after.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::copy::{HomeCopy, file_node, item_text};
use super::folder::{FolderEntry, FolderNeeds, PickedFolder};
use super::sample;
use crate::base::diff;
use crate::base::fs::Fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::contract::{Contract, Layers};
use crate::harness::Harness;
use crate::home::entry::Entry;
use crate::home::layout;
use crate::home::manifest::Manifest;
use crate::home::plan::{self, ChangeReport};
use crate::home::source_id::SourceId;
use crate::home::store::journal::Action;
use crate::home::store::{Home, Store};
use crate::ops::operation::Operation;
use crate::sources::install::Upgrade;
use crate::{Code, Error, Result, contract};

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
    /// Empty if a layer of the user's cannot be read, which a remark then says.
    pub contracts: Vec<ContractChange>,
    /// A folder that the caller described, as the upgrade would leave it.
    #[serde(default)]
    pub upgraded: Option<Box<HomeCopy>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ContractChange {
    /// The layers as they stand, whether or not Mosaic would deliver them, under today's labels.
    pub before: Contract,
    pub after: Contract,
    /// The unified diff between the two.
    pub diff: String,
}

impl Operation for PreviewUpgradeRequest {
    const NAME: &str = "previewUpgrade";
    type Response = UpgradeProgress;

    fn run(self, _: &Store) -> Result<UpgradeProgress> {
        let Some(entries) = self.folder else {
            let upgrade = UpgradePreview { upgraded: None, ..rehearse_builtin(&sample::version_2())? };
            return Ok(UpgradeProgress::Ready { upgrade });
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
    // This comes first even for a folder that is no home, since callers rely on being asked for what a plan reads.
    let rehearsal = rehearse(&store, &Upgrade::new(Some(SourceId::Builtin), false, false));
    if !store.read(|home| Ok(home.has(layout::MANIFEST)? || home.is_predecessors()?))? {
        return Err(Error::new(Code::WrongFolder, "this folder is not a Mosaic home")
            .hint("a home is usually `~/.config/mosaic`, and `mosaic config path` prints yours"));
    }
    let (mut upgrade, mut upgraded) = rehearsal?;
    upgraded.left_out.extend(store.read(unknown_to_a_browser)?);
    upgrade.upgraded = Some(Box::new(upgraded));
    if let Ok(Some(SourceId::Folder(source))) =
        store.read(|home| Ok(home.manifest()?.map(Manifest::remembered)))
    {
        let message = format!(
            "this home follows {}, which a page cannot reach, so this is `mosaic upgrade --source builtin`",
            source.display()
        );
        upgrade.remarks.push(Notice::new(NoticeCode::Review, message));
    }
    Ok(upgrade)
}

fn unknown_to_a_browser(home: &Home) -> Result<Vec<String>> {
    const LOCAL: &str = "mosaic.local.toml is never opened here, so what it sets is left out; `mosaic preview` takes it into account.";
    // Chromium's list of a chosen folder omits a subfolder if it has met a symlink to it first.
    const LINKED: &str = "Skills may be missing: this home has symlinks to their folders, which a browser may \
        then skip. `mosaic preview` shows them all.";
    let has_symlinks = home.has(layout::LINK_FILES)? || home.has(layout::LAUNCH_FILES)?;
    let unknown = [home.has(layout::LOCAL_SETTINGS)?.then_some(LOCAL), has_symlinks.then_some(LINKED)];
    Ok(unknown.into_iter().flatten().map(str::to_owned).collect())
}

/// Makes a dry run, applies its changes to a copy of the layers, and returns that copy too.
pub(super) fn rehearse(store: &Store, upgrade: &Upgrade) -> Result<(UpgradePreview, HomeCopy)> {
    // The rehearsal has a store of its own, so that what the upgrade would say is not said as if it had happened.
    let store = &Store::open(store.fs, store.context, &|_| {})?;
    let before = RefCell::new(Ok(Vec::new()));
    let upgraded = RefCell::new(None);
    let report = plan::run(store, Action::Upgrade, true, |plan| {
        upgrade.plan(plan)?;
        let found = HomeCopy::of(plan.home)?;
        let copy = found.to_memory();
        for (path, change) in &plan.transaction.changes {
            match &change.after {
                Entry::File(file) => copy.insert(path.under(store.root()), file_node(file.bytes())),
                Entry::Absent => {
                    copy.take(&path.under(store.root()));
                }
                Entry::Dir { .. } | Entry::Symlink { .. } => {}
            }
        }
        upgraded.replace(Some((copy, found.context, found.left_out)));
        *before.borrow_mut() = Harness::ALL.into_iter().map(|harness| as_found(plan.home, harness)).collect();
        Ok(())
    })?;

    let before: Result<Vec<Contract>> = before.into_inner();
    let (upgraded, context, left_out) = upgraded.into_inner().unwrap_or_default();
    Store::open(&upgraded, &context, &|_| {})?.read(|home| {
        let mut remarks = store.take_notices();
        let contracts = match &before {
            Ok(before) => before.iter().map(|before| change_from(before, home)).collect::<Result<_>>()?,
            Err(error) => {
                remarks.push(Notice::new(NoticeCode::Skipped, format!("no contract is shown: {error}")));
                Vec::new()
            }
        };
        let upgrade = UpgradePreview { report: report.clone(), remarks, contracts, upgraded: None };
        Ok((upgrade, HomeCopy { left_out: left_out.clone(), ..HomeCopy::of(home)? }))
    })
}

fn change_from(before: &Contract, upgraded: &Home) -> Result<ContractChange> {
    let after = Contract::read(upgraded, before.harness)?;
    Ok(ContractChange { diff: diff::unified(&before.text, &after.text), before: before.clone(), after })
}

/// Unlike [`Contract::read`] it asks for no manifest and no sound constitution, which an old home lacks.
fn as_found(home: &Home, harness: Harness) -> Result<Contract> {
    let layers = Layers::read_with(home, harness, |item| item_text(home, item))?;
    contract::compose(&layers, &home.display())
}

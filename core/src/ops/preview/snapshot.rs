//! What `mosaic preview` puts in the page: the files that make the contract and its items, and nothing else of the home.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::copy::HomeCopy;
use super::sample;
use super::upgrade::{self, UpgradePreview};
use crate::Result;
use crate::base::context::Context;
use crate::base::fs::MemoryFs;
use crate::base::notice::{Notice, NoticeCode};
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::sources::install::Upgrade;

/// Gathers what the preview page shows of this home. Where there is no home, it gives the sample.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewSnapshotRequest {
    /// Give the sample home, and read nothing.
    pub sample: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Snapshot {
    pub sample: bool,
    /// The home's path as the contract spells it.
    pub home: String,
    /// With this context, a machine that holds `files` composes the same contract. It has no variable but `HOME`.
    pub context: Context,
    /// The clean text of each file, by its path in the home. An earlier installer's home is shown as migrated.
    pub files: BTreeMap<String, String>,
    /// The bytes of each of the user's files that are not its clean text, as with CRLF or another encoding.
    #[serde(default)]
    pub as_saved: BTreeMap<String, Vec<u8>>,
    /// The framework's other files. The guard needs only their names.
    #[serde(default)]
    pub other_files: Vec<String>,
    /// A sentence for each part of the home that the page would show, and does not have.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// What `mosaic upgrade` would do to the home.
    pub upgrade: Option<UpgradePreview>,
}

impl Operation for PreviewSnapshotRequest {
    const NAME: &str = "previewSnapshot";
    type Response = Snapshot;

    fn run(self, store: &Store) -> Result<Snapshot> {
        if self.sample {
            return Snapshot::of_sample();
        }
        let is_installed = store.read(|home| Ok(home.manifest()?.is_some()))?;
        if !is_installed && !store.read(|home| home.is_predecessors())? {
            let message = "there is no home yet, so this is a sample; `mosaic init` sets yours up";
            store.notify(Notice::new(NoticeCode::NotInitialized, message));
            return Snapshot::of_sample();
        }
        let rehearsal = upgrade::rehearse(store, &Upgrade::default());
        if !is_installed {
            let (upgrade, migrated) = rehearsal?;
            let message = "this home is from an earlier installer, so its layers are shown as `mosaic upgrade` would leave them";
            store.notify(Notice::new(NoticeCode::Review, message));
            return Ok(Snapshot::new(migrated, Some(upgrade)));
        }
        let upgrade = rehearsal.map(|(upgrade, _)| upgrade).inspect_err(|error| {
            store.notify(Notice::new(NoticeCode::Skipped, format!("no upgrade is shown: {error}")));
        });
        Ok(Snapshot::new(store.read(HomeCopy::of)?, upgrade.ok()))
    }
}

impl Snapshot {
    fn new(copy: HomeCopy, upgrade: Option<UpgradePreview>) -> Self {
        let HomeCopy { home, context, files, as_saved, other_files, left_out } = copy;
        Self { sample: false, home, context, files, as_saved, other_files, left_out, upgrade }
    }

    fn of_sample() -> Result<Self> {
        Ok(Self { sample: true, ..Self::new(sample::new_home()?, None) })
    }

    /// Makes a file system that holds the files, for use with [`Snapshot::context`].
    pub fn to_memory(&self) -> MemoryFs {
        let Self { home, context, files, as_saved, other_files, left_out, .. } = self.clone();
        HomeCopy { home, context, files, as_saved, other_files, left_out }.to_memory()
    }
}

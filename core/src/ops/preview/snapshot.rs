//! What `mosaic preview` puts in the page: the files that make the contract, and nothing else of the home.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::upgrade::{self, UpgradePreview};
use super::{files, sample};
use crate::base::context::Context;
use crate::base::fs::{self, MemoryFs, MemoryNode};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::Record;
use crate::harness::Harness;
use crate::home::layout;
use crate::home::settings::Settings;
use crate::home::store::{Home, Store};
use crate::ops::operation::Operation;
use crate::ops::upgrade::UpgradeRequest;
use crate::{Code, Result, contract};

/// Gathers what the preview page shows of this home. Where there is no home, it gives the sample.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewSnapshotRequest {
    /// Give the sample home, and read nothing.
    pub sample: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Snapshot {
    pub sample: bool,
    /// The home's path as the contract spells it.
    pub home: String,
    /// Under which a machine holding `files` composes the same contract. It has no variable but `HOME`.
    pub context: Context,
    /// Clean text, by path in the home. For a predecessor's home, as its migration would leave it.
    pub files: BTreeMap<String, String>,
    /// What `mosaic upgrade` would do to the home.
    pub upgrade: Option<UpgradePreview>,
}

impl Operation for PreviewSnapshotRequest {
    const NAME: &str = "previewSnapshot";
    type Response = Snapshot;

    fn run(self, store: &Store) -> Result<Snapshot> {
        if self.sample {
            return sample::snapshot();
        }
        let is_installed = store.read(|home| Ok(home.manifest()?.is_some()))?;
        if !is_installed && !store.read(|home| home.is_predecessors())? {
            let message = "there is no home yet, so this is a sample; `mosaic init` sets yours up";
            store.notify(Notice::new(NoticeCode::NotInitialized, message));
            return sample::snapshot();
        }
        let rehearsal = upgrade::rehearse(store, &UpgradeRequest::default());
        if !is_installed {
            let (upgrade, migrated) = rehearsal?;
            let message = "this home is from an earlier installer, so its layers are shown as `mosaic upgrade` would leave them";
            store.notify(Notice::new(NoticeCode::Review, message));
            return Ok(Snapshot { upgrade: Some(upgrade), ..migrated });
        }
        let upgrade = rehearsal.map(|(upgrade, _)| upgrade).inspect_err(|error| {
            store.notify(Notice::new(NoticeCode::Skipped, format!("no upgrade is shown: {error}")));
        });
        Ok(Snapshot { upgrade: upgrade.ok(), ..store.read(Snapshot::of)? })
    }
}

impl Snapshot {
    pub(super) fn of(home: &Home) -> Result<Self> {
        let store = home.store;
        let mut files = BTreeMap::new();
        for harness in Harness::ALL {
            for file in files::list(home, harness)? {
                if !files.contains_key(&file.path) {
                    let text = layer_text(home, &file.path, file.edit_instead.is_some())?;
                    files.extend(text.map(|text| (file.path, text)));
                }
            }
        }
        // Of the user's own guides only the names matter: an overlay without its guide is a finding.
        for path in contract::paths_in(home, layout::GUIDES, ".md")? {
            files.entry(path).or_default();
        }
        if let Some(manifest) = home.manifest().ok().flatten() {
            let bytes = manifest.encode()?;
            files.insert(layout::MANIFEST.to_owned(), String::from_utf8_lossy(&bytes).into_owned());
        }
        files.insert(layout::SETTINGS.to_owned(), budget_only(store));

        let user_home =
            store.context.user_home().ok().map(|path| ("HOME".to_owned(), path.display().to_string()));
        let context = Context {
            home: Some(store.root().to_owned()),
            env: user_home.into_iter().collect(),
            cwd: "/".into(),
            ..Context::default()
        };
        Ok(Self { sample: false, home: home.display(), context, files, upgrade: None })
    }

    /// A file system that holds the files, for use with [`Snapshot::context`].
    pub fn to_memory(&self) -> MemoryFs {
        let (memory, root) = (MemoryFs::default(), self.context.home.clone().unwrap_or_default());
        self.files.iter().for_each(|(path, text)| memory.insert(root.join(path), file_node(text.as_bytes())));
        memory
    }
}

/// A framework file that is not text counts as absent, since an upgrade replaces it and must still be shown.
pub(super) fn layer_text(home: &Home, path: &str, is_frameworks: bool) -> Result<Option<String>> {
    let is_not_text =
        |code| matches!(code, Code::InvalidEncoding | Code::TooLarge | Code::NotAFile | Code::BrokenLink);
    home.text(path)
        .or_else(|error| if is_frameworks && is_not_text(error.code) { Ok(None) } else { Err(error) })
}

pub(super) fn file_node(bytes: &[u8]) -> MemoryNode {
    MemoryNode::File { bytes: bytes.to_vec(), mode: fs::PUBLIC_FILE }
}

/// The rest of the settings stays out of the page, since an MCP server's variables often hold keys.
fn budget_only(store: &Store) -> String {
    let settings = Settings::read(store.fs, store.root()).unwrap_or_else(|error| {
        store.notify(Notice::new(NoticeCode::Skipped, format!("the default budget is shown: {error}")));
        Settings::default()
    });
    format!("[budget]\ntokens = {}\n", settings.budget.tokens)
}

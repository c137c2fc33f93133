//! The record of what Mosaic last wrote, and the pin that holds a home back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::fs;
use crate::base::path::{self, RelPath};
use crate::base::record::Record;
use crate::base::text::Document;
use crate::home::item;
use crate::home::layout::{self, Role};
use crate::home::source_id::SourceId;
use crate::{Code, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version in the source's `framework.toml`, if it had one.
    pub version: Option<Version>,
    /// Whether the installed files are a binary's built-in framework, which a launch keeps current.
    pub(super) builtin: bool,
    /// The folder that a plain `upgrade` uses. Without one it uses the built-in framework.
    pub(super) source: Option<PathBuf>,
    /// A change was interrupted and its journal was damaged, so the files may be of two frameworks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mixed: bool,
    /// Where the source extends the built-in framework, the digest that each file it replaces had there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub overridden: BTreeMap<RelPath, Digest>,
    pub files: BTreeMap<RelPath, InstalledFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstalledFile {
    pub digest: Digest,
    pub mode: u32,
}

impl InstalledFile {
    /// Whether a text file still says what was written, however its line ends or encoding were converted since.
    pub fn has_same_text(&self, bytes: &[u8]) -> bool {
        Digest::of(bytes) == self.digest
            || Document::decode(bytes, "".as_ref())
                .is_ok_and(|found| Digest::of(found.into_text()) == self.digest)
    }

    /// Returns where the pristine copy of a contract layer is kept.
    pub fn pristine_path(&self) -> Result<RelPath> {
        RelPath::new(format!("{}/{}", layout::PRISTINE, self.digest))
    }
}

impl Manifest {
    /// Describes files that come from `installed`, in a home whose next plain `upgrade` uses `remembered`.
    pub(crate) fn new(
        version: Option<Version>,
        installed: &SourceId,
        remembered: &SourceId,
        files: BTreeMap<RelPath, InstalledFile>,
    ) -> Self {
        let source = remembered.folder().map(Into::into);
        Self {
            version,
            builtin: *installed == SourceId::Builtin,
            source,
            mixed: false,
            overridden: BTreeMap::new(),
            files,
        }
    }

    pub(crate) fn is_builtin(&self) -> bool {
        self.builtin
    }

    /// Returns the source that a plain `upgrade` uses.
    pub(crate) fn remembered(&self) -> SourceId {
        self.source.clone().map_or(SourceId::Builtin, SourceId::Folder)
    }

    /// Returns the source that the home keeps up with. One that was installed from a folder just once has none.
    pub(crate) fn followed(&self) -> Option<SourceId> {
        (self.builtin || self.source.is_some()).then(|| self.remembered())
    }

    pub fn layers(&self) -> impl Iterator<Item = (&RelPath, &InstalledFile)> {
        self.files.iter().filter(|(path, _)| item::is_framework_layer(path.as_str()))
    }

    /// Lists the folders that hold framework files.
    pub fn folders(&self) -> BTreeSet<RelPath> {
        let mut files: Vec<_> = self.files.keys().collect();
        files.dedup_by_key(|path| path.as_str().rsplit_once('/').map(|(folder, _)| folder));
        files.into_iter().flat_map(RelPath::ancestors).collect()
    }
}

impl Record for Manifest {
    const FORMAT: u32 = 1;

    /// A source could once install into folders that are now the user's, and so are the files that it left there.
    fn adapt(&mut self) {
        let is_asset = |top: &str| {
            layout::ASSET_FOLDERS
                .iter()
                .chain(&[layout::PACKS, layout::PACK_LOCK])
                .any(|folder| top.eq_ignore_ascii_case(folder))
        };
        self.files.retain(|path, _| !path.as_str().split('/').next().is_some_and(is_asset));
    }

    /// Files in the manifest may be deleted, so it must never list one of the user's.
    fn validate(&self) -> Result<()> {
        let fault = |message: String| Err(Error::new(Code::StateDamaged, message));
        if let Some(path) = self.files.keys().find(|path| layout::role(path.as_str()) != Role::Shippable) {
            return fault(format!("it lists {path}, which is not the framework's"));
        }
        if let Some((path, _)) = self.files.iter().find(|(_, record)| !fs::is_ordinary_mode(record.mode)) {
            return fault(format!("it gives {path} a mode that Mosaic never writes"));
        }
        if !self.files.contains_key(layout::CONSTITUTION) {
            return fault(format!("it does not list {}", layout::CONSTITUTION));
        }
        path::check_collisions(self.files.keys())
    }
}

/// The pin is there after an upgrade was undone, until the next explicit one. It is apart from the manifest so
/// that an undo restores the manifest byte for byte, and the undo after it finds what it expects.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pin {}

impl Record for Pin {
    const FORMAT: u32 = 1;
}

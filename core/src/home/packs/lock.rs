//! `mosaic.lock`: what each pack's declaration came to. It has no times and no machine's name, so it can be shared.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::path::RelPath;
use crate::base::text::{self, Document};
use crate::home::entry::{Entry, File};
use crate::home::layout;
use crate::home::pack_settings::Declaration;
use crate::home::plan::{Plan, Reason};
use crate::home::store::Store;
use crate::{Code, Error, Result};

const FORMAT: u32 = 1;
const HEADING: &str =
    "# Mosaic writes this file. Commit it, and `mosaic pack install` gives every machine these packs.\n";

/// Keys that this Mosaic does not know are passed over, so a later one can add some without a new format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct PackLock {
    #[serde(default)]
    pub packs: BTreeMap<String, Resolution>,
}

/// One state of a pack's source. A built-in pack's is never locked, because it changes with Mosaic.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Resolution {
    pub source: String,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// Whether the ref is a tag, which must never lead to another commit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tag: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// This covers the path, the executable bit and the bytes of each installed file.
    pub digest: Digest,
}

pub(crate) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Resolution {
    pub(crate) fn has_ref_of(&self, pack: &Declaration) -> bool {
        self.source == pack.source.to_string() && self.reference == pack.reference
    }

    /// Whether this was made from the declaration as it now stands. A scope changes no file, so it does not count.
    pub(crate) fn answers(&self, pack: &Declaration) -> bool {
        self.has_ref_of(pack) && self.path == pack.folder() && self.only == pack.only
    }
}

impl PackLock {
    pub(crate) fn read(store: &Store) -> Result<Self> {
        const REMEDY: &str = "restore it from git, or delete it and run `mosaic pack update`";
        let path = store.path(layout::PACK_LOCK);
        let Some(text) = text::read(store.fs, &path)? else { return Ok(Self::default()) };
        let lock: Self = text::toml::parse_versioned(&text, &path, FORMAT)
            .map_err(|error| if error.code == Code::InvalidToml { error.hint(REMEDY) } else { error })?;
        match lock.packs.values().filter_map(|pack| pack.commit.as_ref()).find(|commit| !is_commit(commit)) {
            Some(commit) => Err(Error::new(Code::InvalidValue, format!("{commit:?} is no commit's full id"))
                .at(path)
                .line(text::line_at(&text, text.find(commit).unwrap_or_default()))
                .hint(REMEDY)),
            None => Ok(lock),
        }
    }

    /// Plans the file, unless it already says this. A lock with no packs is removed.
    pub(crate) fn write(&self, plan: &mut Plan) -> Result<()> {
        if Self::read(plan.home.store)? == *self {
            return Ok(());
        }
        let path = RelPath::new(layout::PACK_LOCK)?;
        let found = plan.user_file(&path)?;
        if self.packs.is_empty() && plan.node(&path)?.file().is_some() {
            plan.explain(&path, Reason::Locked);
            return plan.set(&path, Entry::Absent);
        }
        let mut text = format!("{HEADING}format = {FORMAT}\n");
        for (name, pack) in &self.packs {
            let table = toml_edit::ser::to_string(pack)
                .map_err(|cause| Error::new(Code::Internal, cause.to_string()))?;
            text += &format!("\n[packs.{}]\n{table}", toml_edit::Key::new(name));
        }
        let bytes = Document::decode_lossy(found.as_ref().map_or(&[], File::bytes)).rewrite(&text);
        plan.write_user_file(&path, found, bytes, Reason::Locked)
    }
}

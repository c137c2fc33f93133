//! A copy of the files that make a home's contract, with nothing private in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::context::Context;
use crate::base::fs::{self, MemoryFs, MemoryNode};
use crate::base::limits;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::Record;
use crate::base::text::{self, Document};
use crate::harness::Harness;
use crate::home::inventory::Inventory;
use crate::home::item::{Item, ItemKind, Owner};
use crate::home::layout;
use crate::home::packs::{self, Reach};
use crate::home::settings::Settings;
use crate::home::store::{Home, Store};
use crate::{Code, Result};

/// A home as the page holds it. The fields mean what those of a snapshot do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HomeCopy {
    pub home: String,
    pub context: Context,
    pub files: BTreeMap<String, String>,
    pub as_saved: BTreeMap<String, Vec<u8>>,
    pub other_files: Vec<String>,
}

impl HomeCopy {
    pub(super) fn of(home: &Home) -> Result<Self> {
        let store = home.store;
        let mut copy = Self {
            home: home.display(),
            context: context_in_a_project(store),
            files: BTreeMap::new(),
            as_saved: BTreeMap::new(),
            other_files: Vec::new(),
        };
        let mut listed = BTreeSet::new();
        let packs = packs::within(store, Reach::Here);
        let inventory =
            Inventory::of(home, &Harness::ALL.map(Harness::name), |_| true).with_packs(home, &packs);
        for item in inventory.with_rules_of(home, &packs).complete()? {
            listed.insert(item.path.clone());
            let text = match (item.kind, item.owner) {
                (ItemKind::Settings, _) => (item.path == layout::SETTINGS)
                    .then(|| budget_only(store) + &packs::settings_for_copy(&packs)),
                // Of the user's own guides only the names matter: an overlay without its guide is a finding.
                (ItemKind::Guide, Owner::User) => home.has(&item.path)?.then(String::new),
                (_, Owner::User) => copy.user_text(home, &item.path)?,
                (_, Owner::Framework | Owner::Pack) => item_text(home, &item)?,
            };
            copy.files.extend(text.map(|text| (item.path, text)));
        }
        if let Some(manifest) = home.manifest().ok().flatten() {
            for path in manifest.files.keys().map(ToString::to_string) {
                if !listed.contains(&path) && home.has(&path)? {
                    copy.other_files.push(path);
                }
            }
            copy.files.insert(layout::MANIFEST.to_owned(), text::lossy(&manifest.encode()?));
        }
        Ok(copy)
    }

    /// A file in a wrong encoding is copied too, so that the page can show the error and the user can mend it there.
    fn user_text(&mut self, home: &Home, path: &str) -> Result<Option<String>> {
        match home.text(path) {
            Ok(None) => return Ok(None),
            Err(error) if error.code != Code::InvalidEncoding => return Err(error),
            _ => {}
        }
        let bytes = home.store.fs.read(&home.store.path(path), limits::LAYER_BYTES)?.bytes;
        let text = Document::decode_lossy(&bytes).into_text();
        if text.as_bytes() != bytes {
            self.as_saved.insert(path.to_owned(), bytes);
        }
        Ok(Some(text))
    }

    pub(super) fn to_memory(&self) -> MemoryFs {
        let memory = MemoryFs::default();
        let root = self.context.home.clone().unwrap_or_default();
        let named = self.other_files.iter().map(|path| (path, &[][..]));
        let clean = self.files.iter().map(|(path, text)| (path, text.as_bytes()));
        let saved = self.as_saved.iter().map(|(path, bytes)| (path, bytes.as_slice()));
        for (path, bytes) in named.chain(clean).chain(saved) {
            memory.insert(root.join(path), file_node(bytes));
        }
        memory
    }
}

/// The guard judges a command by where it runs, and agents run in a project.
fn context_in_a_project(store: &Store) -> Context {
    let user_home = store.context.user_home().ok();
    Context {
        home: Some(store.root().to_owned()),
        cwd: user_home.as_deref().unwrap_or("/".as_ref()).join("project"),
        env: user_home.map(|path| ("HOME".to_owned(), path.display().to_string())).into_iter().collect(),
        ..Context::default()
    }
}

/// A framework file that is not text counts as absent, since an upgrade replaces it and must still be shown.
pub(super) fn item_text(home: &Home, item: &Item) -> Result<Option<String>> {
    let is_not_text =
        |code| matches!(code, Code::InvalidEncoding | Code::TooLarge | Code::NotAFile | Code::BrokenLink);
    home.text(&item.path).or_else(|error| {
        if item.owner == Owner::Framework && is_not_text(error.code) { Ok(None) } else { Err(error) }
    })
}

pub(super) fn file_node(bytes: &[u8]) -> MemoryNode {
    MemoryNode::File { bytes: bytes.to_vec(), mode: fs::PUBLIC_FILE }
}

/// The rest of the settings stays out of the page, since they often hold keys. So does an error's text, which quotes them.
fn budget_only(store: &Store) -> String {
    let settings = Settings::read(store.fs, store.root()).unwrap_or_else(|error| {
        let message =
            "the default budget is shown, because the settings have a mistake; `mosaic config show` names it";
        store.notify(Notice { path: error.path, ..Notice::new(NoticeCode::Skipped, message) });
        Settings::default()
    });
    format!("[budget]\ntokens = {}\n", settings.budget.tokens)
}

//! A copy of the files that make a home's contract and its items, with nothing private in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{files, settings};
use crate::base::context::Context;
use crate::base::fs::{self, MemoryFs, MemoryNode};
use crate::base::limits;
use crate::base::record::Record;
use crate::base::text::front_matter::{self, FrontMatter};
use crate::base::text::{self, Document};
use crate::harness::Harness;
use crate::home::inventory::Inventory;
use crate::home::item::{Item, ItemKind, Owner};
use crate::home::packs::{self, Reach};
use crate::home::store::{Home, Store};
use crate::home::{layout, shelves};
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
    #[serde(default)]
    pub left_out: Vec<String>,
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
            left_out: Vec::new(),
        };
        let mut listed = BTreeSet::new();
        let packs = packs::within(store, Reach::All);
        let inventory =
            Inventory::of(home, &Harness::ALL.map(Harness::name), |_| true).with_packs(home, &packs);
        for item in inventory.with_rules_of(home, &packs).complete()? {
            listed.insert(item.path.clone());
            let text = match (item.kind, item.owner) {
                (ItemKind::Settings, _) => None,
                // Of the user's own guides only the names matter: an overlay without its guide is a finding.
                (ItemKind::Guide, Owner::User) => home.has(&item.path)?.then(String::new),
                (_, Owner::User) => copy.user_text(home, &item.path)?,
                (_, Owner::Pack) => copy.text_if_readable(home, &item.path),
                (_, Owner::Framework) => item_text(home, &item)?,
            };
            copy.files.extend(text.map(|text| (item.path, text)));
        }
        copy.files.insert(layout::SETTINGS.to_owned(), settings::written(store, None, &mut copy.left_out)?);
        for pack in &packs {
            copy.files.extend(settings::receipt(store, &pack.name)?);
        }
        for path in files::asset_paths(store, &shelves::whole_catalog(store, &packs)) {
            let text = copy.text_if_readable(home, &path).and_then(|text| copy.without_servers(&path, text));
            copy.files.extend(text.map(|text| (path, text)));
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

    /// A subagent may declare servers of its own, with their keys.
    fn without_servers(&mut self, path: &str, text: String) -> Option<String> {
        let front = FrontMatter::of(&text, path.as_ref());
        let declares = |field: &&str| match &front {
            Ok(front) => front.fields.contains_key(*field),
            Err(_) => text.contains(field),
        };
        if !files::SERVER_FIELDS.iter().any(declares) {
            return Some(text);
        }
        self.as_saved.remove(path);
        let Ok(front) = front else { return self.leave_out(path) };
        let fields = front.fields.iter().map(|(field, value)| {
            let is_private = files::SERVER_FIELDS.contains(&field.as_str());
            (field.as_str(), if is_private { files::WITHHELD.into() } else { value.clone() })
        });
        Some(front_matter::written(fields, &text[front.body_start..]))
    }

    /// One faulty pack or item stops only itself.
    fn text_if_readable(&mut self, home: &Home, path: &str) -> Option<String> {
        if home.store.is_private(&home.store.path(path)) {
            return self.leave_out(path);
        }
        self.user_text(home, path).unwrap_or_else(|_| self.leave_out(path))
    }

    fn leave_out(&mut self, path: &str) -> Option<String> {
        self.left_out.push(format!("{path} is left out, as it is private or cannot be read."));
        None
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

fn context_in_a_project(store: &Store) -> Context {
    let user_home = store.context.user_home().ok();
    Context {
        home: Some(store.root().to_owned()),
        cwd: settings::project_folder(store),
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

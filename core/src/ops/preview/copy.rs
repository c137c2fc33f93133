//! A copy of the files that make a home's contract, with nothing private in it.

use std::collections::BTreeMap;

use crate::base::context::Context;
use crate::base::fs::{self, MemoryFs, MemoryNode};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::Record;
use crate::base::text;
use crate::harness::Harness;
use crate::home::inventory::Inventory;
use crate::home::item::{Item, ItemKind, Owner};
use crate::home::layout;
use crate::home::settings::Settings;
use crate::home::store::{Home, Store};
use crate::{Code, Result};

/// The fields are those of a snapshot.
pub(super) struct HomeCopy {
    pub home: String,
    pub context: Context,
    pub files: BTreeMap<String, String>,
}

impl HomeCopy {
    pub(super) fn of(home: &Home) -> Result<Self> {
        let store = home.store;
        let mut files = BTreeMap::new();
        for item in Inventory::of(home, &Harness::ALL.map(Harness::name), |_| true).complete()? {
            let text = match (item.kind, item.owner) {
                (ItemKind::Settings, _) => (item.path == layout::SETTINGS).then(|| budget_only(store)),
                // Of the user's own guides only the names matter: an overlay without its guide is a finding.
                (ItemKind::Guide, Owner::User) => home.has(&item.path)?.then(String::new),
                _ => item_text(home, &item)?,
            };
            files.extend(text.map(|text| (item.path, text)));
        }
        if let Some(manifest) = home.manifest().ok().flatten() {
            let bytes = manifest.encode()?;
            files.insert(layout::MANIFEST.to_owned(), text::lossy(&bytes));
        }

        let user_home =
            store.context.user_home().ok().map(|path| ("HOME".to_owned(), path.display().to_string()));
        let context = Context {
            home: Some(store.root().to_owned()),
            env: user_home.into_iter().collect(),
            cwd: "/".into(),
            ..Context::default()
        };
        Ok(Self { home: home.display(), context, files })
    }
}

pub(super) fn in_memory(context: &Context, files: &BTreeMap<String, String>) -> MemoryFs {
    let memory = MemoryFs::default();
    let root = context.home.clone().unwrap_or_default();
    for (path, text) in files {
        memory.insert(root.join(path), file_node(text.as_bytes()));
    }
    memory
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

/// The rest of the settings stays out of the page, since an MCP server's variables often hold keys.
fn budget_only(store: &Store) -> String {
    let settings = Settings::read(store.fs, store.root()).unwrap_or_else(|error| {
        store.notify(Notice::new(NoticeCode::Skipped, format!("the default budget is shown: {error}")));
        Settings::default()
    });
    format!("[budget]\ntokens = {}\n", settings.budget.tokens)
}

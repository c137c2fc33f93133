//! The outlines of the home's and the packs' files of rules, so that an everyday call need not even read them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::RuleFile;
use super::outline::RuleOutline;
use crate::base::text;
use crate::guard::budget::MAX_POLICY_BYTES;
use crate::home::inventory::Inventory;
use crate::home::item::ItemKind;
use crate::home::packs;
use crate::home::store::{Cacheable, Store};

/// Each sound file's size and outline, by its path. A start keeps it, and the guard only reads it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OutlineIndex(BTreeMap<String, (usize, RuleOutline)>);

impl OutlineIndex {
    pub(super) fn take(&mut self, path: &Path) -> Option<(usize, RuleOutline)> {
        self.0.remove(path.to_str()?)
    }
}

impl Cacheable for OutlineIndex {
    const TOPIC: &str = "outlines";
    const DEPENDS_ON_WORKING_FOLDER: bool = false;

    fn compute(store: &Store) -> Self {
        let (fs, home) = (store.fs, store.root());
        let of_packs = packs::installed(fs, home).into_iter();
        let of_packs =
            of_packs.flat_map(|pack| Inventory::of_pack(fs, home, &pack.name, ItemKind::Rules).items);
        let mut bytes_read = 0;
        let texts = of_packs.chain(Inventory::of_rules(fs, home).items).filter_map(|item| {
            let path = home.join(item.path);
            Some((text::read(fs, &path).ok()??, path))
        });
        let within_limit = texts.take_while(|(text, _)| {
            bytes_read += text.len() as u64;
            bytes_read <= MAX_POLICY_BYTES
        });
        let entries = within_limit.filter_map(|(text, path)| {
            let entry = (text.len(), RuleOutline::of(&text)?);
            // A file with a mistake stays out, so that the guard tells of it as it would with no index.
            RuleFile::parse(text, &path).problems.is_empty().then_some((path.to_str()?.to_owned(), entry))
        });
        Self(entries.collect())
    }

    fn is_worth_keeping(&self) -> bool {
        !self.0.is_empty()
    }
}

//! Links that are in place and that this home has no record of, as after a clone, a restore or a deletion.

use std::collections::BTreeMap;
use std::path::Path;

use super::owner::{self, LinkOwner};
use super::plan::LinkPlan;
use super::record::{Consent, Linked, ManagedPart, OriginalFile, Placed};
use super::{item, seal};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::{fs, text};
use crate::harness::Harness;
use crate::harness::driver::calls::home_named_in;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{LinkItem, Payload};
use crate::harness::edit::toml;
use crate::home::catalog::Catalog;
use crate::home::settings::McpServer;
use crate::home::store::Store;

/// A link as its marks show it.
pub(super) struct FoundLink {
    /// The record that it would have had.
    pub linked: Linked,
    pub owner: LinkOwner,
}

impl LinkPlan {
    /// Finds an unrecorded link in a folder. Another home's link is not this one's.
    pub(crate) fn find_orphan(
        &self,
        store: &Store,
        harness: Harness,
        config_dir: &ConfigDir,
    ) -> Option<Linked> {
        if self.last.folders(harness).contains_key(&config_dir.dir) {
            return None;
        }
        let found = self.find_link(store, harness, &config_dir.dir)?;
        (!matches!(found.owner, LinkOwner::OtherHome(_))).then_some(found.linked)
    }

    /// Finds a link that is another home's, or that this one has no record of.
    pub(super) fn find_link(&self, store: &Store, harness: Harness, dir: &Path) -> Option<FoundLink> {
        // A file that cannot be read shows no link, and is for `link` to complain of.
        self.rebuild_record(store, harness, dir).ok().flatten()
    }

    /// Enters a link in the record, as if it had been there all along.
    pub(super) fn adopt(&mut self, harness: Harness, found: Linked) {
        let linked = self.last.links.entry(harness).or_default();
        linked.folders.extend(found.folders);
        linked.placed.extend(found.placed);
        linked.created_folders.extend(found.created_folders);
        self.next.links.insert(harness, linked.clone());
        self.last.is_amended = true;
    }

    /// Lists all that a link may have put in a folder. Some files are there only for servers or assets.
    fn possible_items(&self, store: &Store, harness: Harness, dir: &Path) -> Result<Vec<LinkItem>> {
        let consent = Consent { allow_git: true };
        let mut items = self.describe(store, harness, dir, consent, &Payload::default())?.items;
        let headers = [("any".to_owned(), "any".to_owned())].into();
        let server = McpServer { url: Some(String::new()), headers, ..McpServer::default() };
        let with_server = Payload {
            servers: [("any".to_owned(), server)].into(),
            catalog: Catalog::with_one_of_each(),
            ..Payload::default()
        };
        let mut more = self.describe(store, harness, dir, consent, &with_server)?.items;
        more.retain(|new| items.iter().all(|item| item.path != new.path));
        items.append(&mut more);
        items.retain(|item| item.path.starts_with(dir));
        Ok(items)
    }

    fn rebuild_record(&self, store: &Store, harness: Harness, dir: &Path) -> Result<Option<FoundLink>> {
        let recorded = self.last.links.get(&harness).into_iter().flat_map(|linked| linked.placed.keys());
        let recorded = recorded.map(|path| fs::resolve(store.fs, path)).collect::<Result<Vec<_>>>()?;
        let mut placed = BTreeMap::new();
        let mut contents = BTreeMap::new();
        let mut owner = None;
        let mut is_sealed = false;
        for item in self.possible_items(store, harness, dir)? {
            let (change, mut record) = item::put(store.fs, &item, None)?;
            let bytes = change.file.before.bytes().unwrap_or_default();
            let text = text::lossy(bytes);
            // A file that this folder shares with a recorded one shows no link of its own.
            let is_recorded = recorded.contains(&fs::resolve(store.fs, &item.path)?);
            let named = owner::of(store, harness, &change.file);
            owner = owner.or(named.filter(|named| !is_recorded || matches!(named, LinkOwner::OtherHome(_))));
            let is_portable = home_named_in(&text).is_some_and(|home| home.starts_with('~'));
            is_sealed |= is_portable || (!bytes.is_empty() && seal::is_in(&item.path, &text));
            if let Placed::Part { part: ManagedPart::Entries(written), origin } = &mut record {
                let mut marked = toml::marked_entries(&text);
                if !marked.is_empty()
                    && toml::set_entries(&text, &[], Some(&marked), &item.path)?.0.trim().is_empty()
                {
                    *origin = OriginalFile::Absent;
                }
                // Each machine that shares the file has entries for its own paths there.
                marked
                    .retain(|entry| !entry.names_a_path() || written.iter().any(|own| own.key == entry.key));
                *written = marked;
            }
            contents.insert(item.path.clone(), Digest::of(bytes));
            placed.insert(item.path, record);
        }
        let Some(owner) = owner else { return Ok(None) };
        for (path, record) in &mut placed {
            // The first release sealed nothing, so its mark has to stand for all of a link's files.
            if let (Placed::File { digests }, false) = (record, is_sealed) {
                digests.insert(contents[path]);
            }
        }
        let own_paths = harness.driver()?.routes.own_paths();
        let is_own = |folder: &&Path| own_paths.iter().any(|own| folder.starts_with(dir.join(own)));
        let above = placed.keys().flat_map(|path| path.ancestors().skip(1));
        let created_folders = above.filter(is_own).map(Into::into).collect();
        // Consent to personal text in git is given on each machine, and never inferred.
        let folders = [(dir.to_owned(), self.last.folders(harness).remove(dir).unwrap_or_default())].into();
        Ok(Some(FoundLink { linked: Linked { folders, placed, created_folders }, owner }))
    }
}

//! Links that this home made and has no record of, as when it was deleted. Their hooks refuse every tool call.

use std::collections::BTreeMap;
use std::path::Path;

use super::item;
use super::plan::LinkPlan;
use super::record::{Consent, Linked, ManagedPart, Placed};
use crate::Result;
use crate::base::text;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::Payload;
use crate::harness::edit::{MARK, toml};
use crate::home::layout::PROGRAM;
use crate::home::settings::McpServer;
use crate::home::store::Store;

impl LinkPlan {
    /// Works out the record that an unrecorded link in a folder would have had. Another home's link is not this one's.
    pub(crate) fn find_orphan(
        &self,
        store: &Store,
        harness: Harness,
        config_dir: &ConfigDir,
    ) -> Option<Linked> {
        if self.last.links.contains_key(&harness) {
            return None;
        }
        // A file that cannot be read shows no link, and is for `link` to complain of.
        self.rebuild_record(store, harness, config_dir).ok().flatten()
    }

    fn rebuild_record(
        &self,
        store: &Store,
        harness: Harness,
        config_dir: &ConfigDir,
    ) -> Result<Option<Linked>> {
        let consent = Consent { allow_git: true };
        let mut items = self.describe(store, harness, &config_dir.dir, consent, &Payload::default())?.items;
        // Some files are there only for servers, and which were declared is lost too.
        let with_server =
            Payload { servers: [("any".to_owned(), McpServer::default())].into(), ..Payload::default() };
        let mut more = self.describe(store, harness, &config_dir.dir, consent, &with_server)?.items;
        more.retain(|new| items.iter().all(|item| item.path != new.path));
        items.append(&mut more);

        let program = self.last.home.join(PROGRAM).display().to_string();
        let mut placed = BTreeMap::new();
        let mut is_ours = false;
        for item in items.iter().filter(|item| item.path.starts_with(&config_dir.dir)) {
            let (change, mut record) = item::put(store.fs, item, None)?;
            let text = text::lossy(change.file.before.bytes().unwrap_or_default());
            // Where the program's path needs quoting, only being as this home would write it tells.
            is_ours |= text.contains(MARK) && (text.contains(&program) || !change.file.is_needed());
            if let Placed::Part { part: ManagedPart::Entries(written), .. } = &mut record {
                *written = toml::marked_entries(&text);
            }
            placed.insert(item.path.clone(), record);
        }
        let folders = [(config_dir.dir.clone(), Consent::default())].into();
        let own_paths = harness.own_paths(store.context)?;
        let is_own = |folder: &&Path| own_paths.iter().any(|own| folder.starts_with(own));
        let above = placed.keys().flat_map(|path| path.ancestors().skip(1));
        let created_folders = above.filter(is_own).map(Into::into).collect();
        Ok(is_ours.then_some(Linked { folders, placed, created_folders }))
    }
}

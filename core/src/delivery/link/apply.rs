//! Carrying out a link plan, under the home's exclusive lock.
//!
//! The files lie on any file system and belong to others, so there is no transaction. Instead:
//!
//! 1. Before anything changes, the record names everything that is or will be in place.
//! 2. Each file is replaced atomically, after any edit in it has been saved.
//! 3. Only then does the record drop what is gone.
//!
//! So wherever the process dies, every file is whole, and the next refresh or `unlink` finishes the work.

use std::path::PathBuf;

use super::plan::LinkPlan;
use super::program;
use super::record::{Linked, LinksRecord};
use super::trees;
use crate::Result;
use crate::base::fs;
use crate::harness::driver::routes::LINKED_TREES;
use crate::home::entry::Entry;
use crate::home::layout::LINK_FILES;
use crate::home::store::{Home, Locked, OnDamage, Store};

impl LinkPlan {
    /// Plans under the shared lock, so that having nothing to do needs no write, and again before writing.
    pub(super) fn carry_out(
        store: &Store,
        dry_run: bool,
        build: impl Fn(&Home, &mut Self) -> Result<()>,
    ) -> Result<Self> {
        let plan_in = |home: &Home| {
            let mut plan = Self::new(LinksRecord::read(store)?);
            build(home, &mut plan)?;
            plan.foresee(store).map(|()| plan)
        };
        let plan = store.read(plan_in)?;
        if dry_run || plan.is_empty() {
            return Ok(plan);
        }
        store.exclusive(OnDamage::Refuse, |locked| {
            let plan = plan_in(&locked.home)?;
            if let Err(error) = plan.apply(locked) {
                // The failure is what to report. Whatever cannot be taken back now stays in the record.
                let _ = plan.withdrawal(&locked.home).and_then(|plan| plan.apply(locked));
                return Err(error);
            }
            Ok(plan)
        })
    }

    /// Plans taking back what this plan, which failed, did in folders that had no link before.
    fn withdrawal(&self, home: &Home) -> Result<Self> {
        let mut plan = Self::new(LinksRecord::read(home.store)?);
        for (&harness, linked) in &self.next.links {
            if linked.folders != self.last.folders(harness) {
                plan.link_in(home, harness, self.last.folders(harness), None)?;
            }
        }
        Ok(plan)
    }

    /// Lists where a link's symlinks lead, and where they led until now.
    fn targets_in_use(&self, store: &Store, linked: &Linked) -> Vec<PathBuf> {
        let earlier = self.changes.iter().filter_map(|(_, change)| match &change.file.before {
            Entry::Symlink { target } => Some(target.clone()),
            _ => None,
        });
        linked.placed.keys().filter_map(|path| store.fs.read_link(path).ok()).chain(earlier).collect()
    }

    fn apply(&self, locked: &Locked) -> Result<()> {
        let store = locked.home.store;
        let unlinked = Linked::default();
        let mut between = self.next.clone();
        between.program = self.last.program.clone();
        for (harness, last) in &self.last.links {
            between
                .links
                .insert(*harness, last.on_the_way_to(self.next.links.get(harness).unwrap_or(&unlinked)));
        }
        if between != self.last {
            between.write(store)?;
        }

        if let Some((source, _)) = &self.program {
            program::copy(store, source)?;
        }
        for (folder, tree) in &self.trees {
            trees::write(store.fs, folder, tree)?;
        }
        for (harness, change) in &self.changes {
            if change.saves {
                change.file.save_before(store, harness.name())?;
            }
            change.file.apply(store.fs)?;
        }
        for (harness, linked) in &between.links {
            let kept = &self.next.links.get(harness).unwrap_or(&unlinked).placed;
            for path in linked.placed.keys().filter(|path| !kept.contains_key(*path)) {
                fs::remove_all(store.fs, &fs::draft_of(path))?;
                fs::remove_all(store.fs, &fs::draft_of(&fs::resolve(store.fs, path)?))?;
            }
        }
        for harness in between.links.keys() {
            let folder = store.path(LINK_FILES).join(harness.name()).join(LINKED_TREES);
            match self.next.links.get(harness) {
                None => trees::remove_all(store, &folder)?,
                Some(linked) => trees::prune(store, &folder, &self.targets_in_use(store, linked))?,
            }
        }
        let dropped = between.links.iter().filter(|(harness, _)| !self.next.links.contains_key(harness));
        let folders: std::collections::BTreeSet<_> =
            dropped.flat_map(|(_, linked)| &linked.created_folders).collect();
        for folder in folders.into_iter().rev() {
            // This fails, as it should, where the harness or the user has put something in it.
            let _ = store.fs.remove_dir(folder);
        }

        if between != self.next { self.next.write(store) } else { Ok(()) }
    }
}

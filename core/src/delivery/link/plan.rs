//! The difference between the links that are wanted and what is on disk. Planning writes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::item::{self, LinkChange};
use super::program::{self, Stamp};
use super::record::{Consent, Folders, Linked, LinksRecord, Placed};
use crate::base::notice::Notice;
use crate::base::{fs, text};
use crate::harness::Harness;
use crate::harness::driver::calls::Calls;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{Link, LinkItem, Payload};
use crate::harness::edit::MARK;
use crate::home::layout::{LINK_FILES, PROGRAM};
use crate::home::store::{Home, Store};
use crate::{Code, Error, Result, harness};

pub(super) struct LinkPlan {
    pub last: LinksRecord,
    pub next: LinksRecord,
    /// The changes, in the order in which to make them.
    pub changes: Vec<(Harness, LinkChange)>,
    pub program: Option<(PathBuf, Stamp)>,
    pub notices: Vec<Notice>,
}

impl LinkPlan {
    pub(crate) fn new(last: LinksRecord) -> Self {
        Self { next: last.clone(), last, changes: Vec::new(), program: None, notices: Vec::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.program.is_none() && self.last == self.next
    }

    /// Plans for a harness to be linked in these folders and no others. If it fails, the plan is as it was.
    /// A folder that the user has deleted stays deleted, unless it is `requested`.
    pub(crate) fn link_in(
        &mut self,
        home: &Home,
        harness: Harness,
        folders: Folders,
        requested: Option<&Path>,
    ) -> Result<()> {
        let fs = home.store.fs;
        let last = self.last.links.get(&harness).cloned().unwrap_or_default();
        let (items, notices) = self.items(home, harness, &folders, requested)?;

        let mut next =
            Linked { folders, placed: BTreeMap::new(), created_folders: last.created_folders.clone() };
        let mut changes = Vec::new();
        for item in &items {
            let (change, placed) = item::put(fs, item, last.placed.get(&item.path))?;
            next.placed.insert(item.path.clone(), placed);
            changes.push(change);
        }
        self.refuse_foreign_files(&changes, &last, &next)?;
        // Going in reverse order of name takes each hooks file before the script or the trust that it needs.
        for (path, placed) in last.placed.iter().rev().filter(|(path, _)| !next.placed.contains_key(*path)) {
            changes.push(item::take_back(fs, path, placed)?);
        }
        changes.retain(|change| change.file.is_needed());

        for change in changes.iter().filter(|change| change.file.before.is_absent()) {
            for folder in change.file.path.ancestors().skip(1) {
                if fs::exists(fs, folder)? {
                    break;
                }
                next.created_folders.insert(folder.to_owned());
            }
        }
        if next.folders.is_empty() {
            // A folder made for one harness may since have come to hold another's link too.
            self.next.links.remove(&harness);
            for other in self.next.links.values_mut() {
                let is_shared = |folder: &&PathBuf| other.placed.keys().any(|path| path.starts_with(folder));
                let shared: Vec<_> = next.created_folders.iter().filter(is_shared).cloned().collect();
                other.created_folders.extend(shared);
            }
        } else {
            self.next.links.insert(harness, next);
        }
        self.changes.extend(changes.into_iter().map(|change| (harness, change)));
        self.notices.extend(notices);
        Ok(())
    }

    /// Plans the copy of the binary, if any link needs it.
    pub(crate) fn provide_program(&mut self, home: &Home) -> Result<()> {
        if !self.next.links.is_empty() {
            self.program = program::to_copy(home.store, self.last.program.as_ref())?;
            self.next.program = self.program.clone().map(|(_, stamp)| stamp).or(self.last.program.clone());
        }
        Ok(())
    }

    fn items(
        &self,
        home: &Home,
        harness: Harness,
        folders: &Folders,
        requested: Option<&Path>,
    ) -> Result<(Vec<LinkItem>, Vec<Notice>)> {
        let mut items = Vec::<LinkItem>::new();
        let mut notices = Vec::new();
        if folders.is_empty() {
            // Unlinking has to work in a home that no longer composes.
            return Ok((items, notices));
        }
        let payload = Payload::read(home, harness)?;
        for (dir, consent) in folders {
            if requested != Some(dir) && !fs::exists(home.store.fs, dir)? {
                continue;
            }
            let mut link = self.describe(home.store, harness, dir, *consent, &payload)?;
            link.items.retain(|new| !items.iter().any(|item| item.path == new.path));
            items.extend(link.items);
            notices.extend(link.notices);
        }
        Ok((items, notices))
    }

    pub(crate) fn describe(
        &self,
        store: &Store,
        harness: Harness,
        dir: &Path,
        consent: Consent,
        payload: &Payload,
    ) -> Result<Link> {
        let root = &self.last.home;
        let routes = harness.driver()?.routes;
        let remedy =
            format!("Run: mosaic link {harness}. To do without Mosaic, delete {}.", routes.leftovers(dir));
        let mut link = Link {
            calls: Calls::new(harness, &root.join(PROGRAM), root, &remedy),
            state: root.join(LINK_FILES).join(harness.name()),
            allow_git: consent.allow_git,
            other_reader: harness::other_reader(store, harness, dir),
            items: Vec::new(),
            notices: Vec::new(),
        };
        routes.link(
            &ConfigDir { fs: store.fs, context: store.context, dir: dir.to_owned() },
            payload,
            &mut link,
        )?;
        Ok(link)
    }

    /// A file of the user's under one of Mosaic's names stays. What an earlier home left behind is taken over.
    fn refuse_foreign_files(&self, changes: &[LinkChange], last: &Linked, next: &Linked) -> Result<()> {
        let is_foreign = |change: &&LinkChange| {
            change.file.is_needed()
                && !change.file.before.is_absent()
                && !last.placed.contains_key(&change.file.path)
                && !change.file.path.starts_with(&self.last.home)
                && !matches!(next.placed.get(&change.file.path), Some(Placed::Part { .. }))
        };
        let is_marked = |change: &LinkChange| {
            change.file.before.bytes().is_some_and(|bytes| text::lossy(bytes).contains(MARK))
        };
        match changes.iter().find(is_foreign) {
            Some(change)
                if !changes
                    .iter()
                    .filter(|change| !last.placed.contains_key(&change.file.path))
                    .any(is_marked) =>
            {
                Err(Error::new(Code::AlreadyExists, "a link needs this name, and the file is not Mosaic's")
                    .at(&change.file.path)
                    .hint("rename it and try again"))
            }
            _ => Ok(()),
        }
    }
}

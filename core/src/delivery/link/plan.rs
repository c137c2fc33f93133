//! The difference between the links that are wanted and what is on disk. Planning writes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::item::{self, LinkChange};
use super::owner::{self, LinkOwner};
use super::program::{self, Stamp};
use super::record::{Consent, Folders, Linked, LinksRecord, Placed};
use super::{seal, shared};
use crate::base::context::Context;
use crate::base::notice::Notice;
use crate::base::{fs, text};
use crate::delivery::server_notices;
use crate::harness::Harness;
use crate::harness::driver::calls::Calls;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{Link, LinkContent, LinkItem, Payload};
use crate::harness::driver::tree::FileTree;
use crate::harness::edit::MARK;
use crate::home::layout::LINK_FILES;
use crate::home::store::{Home, Store};
use crate::{Code, Error, Result, harness};

pub(super) struct LinkPlan {
    pub last: LinksRecord,
    pub next: LinksRecord,
    /// The changes, in the order in which to make them.
    pub changes: Vec<(Harness, LinkChange)>,
    /// The trees that have to be written before the changes.
    pub trees: BTreeMap<PathBuf, FileTree>,
    pub program: Option<(PathBuf, Stamp)>,
    pub notices: Vec<Notice>,
    /// A config folder whose link becomes this home's, whichever home it names.
    pub taken_over: Option<PathBuf>,
    /// For each folder that turned out to be another home's, and that the plan leaves alone, why.
    pub lost: Vec<Error>,
}

impl LinkPlan {
    pub(crate) fn new(last: LinksRecord) -> Self {
        Self {
            next: last.clone(),
            last,
            changes: Vec::new(),
            trees: BTreeMap::new(),
            program: None,
            notices: Vec::new(),
            taken_over: None,
            lost: Vec::new(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.trees.is_empty() && self.program.is_none() && self.last == self.next
    }

    /// Plans for a harness to be linked in these folders and no others. A folder that another home has taken is dropped.
    /// A folder that the user has deleted stays deleted, unless it is `requested`.
    pub(crate) fn link_in(
        &mut self,
        home: &Home,
        harness: Harness,
        mut folders: Folders,
        requested: Option<&Path>,
    ) -> Result<()> {
        let fs = home.store.fs;
        let mut last = self.last.links.get(&harness).cloned().unwrap_or_default();
        let (mut items, notices) = self.items(home, harness, &folders, requested)?;
        let dirs: BTreeSet<_> = folders.keys().chain(last.folders.keys()).cloned().collect();
        if dirs.len() > 1 {
            shared::unite(fs, &mut items, &mut last)?;
        }

        let mut next = Linked {
            folders: folders.clone(),
            placed: BTreeMap::new(),
            created_folders: last.created_folders.clone(),
        };
        let is_in_place = last.placed.keys().any(|path| requested.is_none_or(|dir| path.starts_with(dir)));
        let mut changes = Vec::new();
        for item in &items {
            let recorded = last.placed.get(&item.path);
            let (mut change, placed) = item::put(fs, item, recorded)?;
            // A restored home may have the files of its own state, and not the record.
            change.saves &= recorded.is_some() || !item.path.starts_with(&self.last.home);
            // What the home or a later release has only now called for was never there to go missing.
            change.was_missing &= recorded.is_some() || !is_in_place;
            next.placed.insert(item.path.clone(), placed);
            changes.push(change);
        }
        self.refuse_foreign_files(&changes, &last, &next)?;
        // Going in reverse order of name takes each hooks file before the script or the trust that it needs.
        for (path, placed) in last.placed.iter().rev().filter(|(path, _)| !next.placed.contains_key(*path)) {
            changes.push(item::take_back(fs, path, placed)?);
        }
        changes.retain(|change| change.file.is_needed());
        if let Some(dir) = self.give_up_other_homes_folder(home.store, harness, &dirs, &changes) {
            folders.remove(&dir);
            return self.link_in(home, harness, folders, requested);
        }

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

    /// Finds a folder in which the changes would replace another home's link, and takes it off the record.
    fn give_up_other_homes_folder(
        &mut self,
        store: &Store,
        harness: Harness,
        dirs: &BTreeSet<PathBuf>,
        changes: &[LinkChange],
    ) -> Option<PathBuf> {
        let (dir, other) = changes.iter().find_map(|change| {
            let dir = dirs.iter().rfind(|dir| change.file.path.starts_with(dir))?;
            match owner::of(store, harness, &change.file)? {
                LinkOwner::OtherHome(other) if self.taken_over.as_ref() != Some(dir) => Some((dir, other)),
                _ => None,
            }
        })?;
        if let Some(linked) = self.last.links.get_mut(&harness) {
            linked.forget(dir);
            self.last.is_amended = true;
        }
        self.lost.push(owner::conflict(store, harness, dir, &other));
        Some(dir.clone())
    }

    /// Plans for the linked copies of the contract and the guides to be current, and leaves the rest of the link as it is.
    pub(crate) fn renew_contract(&mut self, home: &Home, harness: Harness) -> Result<()> {
        let store = home.store;
        let payload = Payload::read_text_for_link(home, harness)?;
        let Some(mut linked) = self.last.links.get(&harness).cloned() else { return Ok(()) };
        for (dir, consent) in linked.folders.clone() {
            if self.find_link(store, harness, &dir).is_some_and(|found| found.owner != LinkOwner::ThisHome) {
                continue;
            }
            let mut link = self.blank_link(store, harness, &dir, consent)?;
            let config_dir = ConfigDir { fs: store.fs, context: store.context, dir };
            // The contract is a link's first item, so it is listed before whatever fault the caller has met.
            let _ = harness.driver()?.routes.link(&config_dir, &payload, &mut link);
            for item in &link.items {
                let is_contract = (item.path.starts_with(&link.state)
                    && item.path.extension().is_some_and(|end| end == "md"))
                    || matches!(item.content, LinkContent::Block(_));
                let is_planned = self.changes.iter().any(|(_, change)| change.file.path == item.path);
                if let Some(recorded) =
                    linked.placed.get_mut(&item.path).filter(|_| is_contract && !is_planned)
                {
                    let (change, placed) = item::put(store.fs, item, Some(recorded))?;
                    *recorded = placed;
                    self.changes.extend(change.file.is_needed().then_some((harness, change)));
                }
            }
        }
        self.next.links.insert(harness, linked);
        self.provide_program(home)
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
        &mut self,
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
        let payload = Payload {
            linked_folders: folders.keys().cloned().collect(),
            ..Payload::read_for_link(home, harness)?
        };
        notices.extend(server_notices::left_out(harness.driver()?.servers, &payload));
        for (dir, consent) in folders {
            if requested != Some(dir) && !fs::exists(home.store.fs, dir)? {
                continue;
            }
            let link = self.describe(home.store, harness, dir, *consent, &payload)?;
            for (folder, tree) in link.trees {
                if !fs::exists(home.store.fs, &folder)? {
                    self.trees.insert(folder, tree);
                }
            }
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
        let routes = harness.driver()?.routes;
        let mut link = self.blank_link(store, harness, dir, consent)?;
        let config_dir = ConfigDir { fs: store.fs, context: store.context, dir: dir.to_owned() };
        routes.link(&config_dir, payload, &mut link)?;
        seal::add(&mut link.items, dir, routes.own_paths());
        Ok(link)
    }

    fn blank_link(&self, store: &Store, harness: Harness, dir: &Path, consent: Consent) -> Result<Link> {
        let root = &self.last.home;
        // The words name the usual folder, so that profiles can share the files that hold them.
        let anyone = Context { env: [("HOME".to_owned(), "~".to_owned())].into(), ..Context::default() };
        let leftovers = harness.driver()?.routes.leftovers(&harness.config_dir(&anyone)?);
        Ok(Link {
            calls: Calls::linked(harness, store.context, root, &leftovers),
            state: root.join(LINK_FILES).join(harness.name()),
            allow_git: consent.allow_git,
            other_reader: harness::other_reader(store, harness, dir),
            items: Vec::new(),
            trees: Vec::new(),
            notices: Vec::new(),
        })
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

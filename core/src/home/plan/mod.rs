//! A plan: the changes that one transaction would make, each with its reason.
//!
//! Every command that changes the home builds a [`Plan`] inside [`run`]. A dry run is a plan left unapplied.

mod report;
mod scan;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use report::{ChangeReport, Reason, Step, StepKind};
use scan::{Listing, Scan};

use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::notice::Notice;
use crate::base::path::RelPath;
use crate::home::backup;
use crate::home::entry::{Entry, File};
use crate::home::layout::{self, Role};
use crate::home::store::journal::Action;
use crate::home::store::{EntryChange, Home, OnDamage, Store, Transaction};
use crate::{Code, Error, Result};

/// Builds a plan and, unless this is a dry run, commits it. `build` may be called twice.
pub(crate) fn run(
    store: &Store,
    action: Action,
    dry_run: bool,
    build: impl Fn(&mut Plan) -> Result<()>,
) -> Result<ChangeReport> {
    run_on(store, action, dry_run, OnDamage::Refuse, build)
}

pub(crate) fn run_on(
    store: &Store,
    action: Action,
    dry_run: bool,
    on_damage: OnDamage,
    build: impl Fn(&mut Plan) -> Result<()>,
) -> Result<ChangeReport> {
    let preview = |home: &Home, detailed| {
        let mut plan = Plan::new(home, action);
        build(&mut plan)?;
        plan.report(detailed)
    };
    if dry_run {
        let (report, notices) = store.read(|home| preview(home, true))?;
        for notice in notices {
            store.notify(notice);
        }
        return Ok(report);
    }
    if !store.has_lock_file()? && !store.has_pending_change()? {
        // A folder that turns out to be the wrong one must not be left with a `.state/` in it.
        let (report, _) = store.read(|home| preview(home, false))?;
        if !report.changed {
            return Ok(report);
        }
    }
    store.exclusive(on_damage, |locked| {
        let mut plan = Plan::new(&locked.home, action);
        build(&mut plan)?;
        let (mut report, notices) = plan.report(false)?;
        if report.changed {
            report.transaction = Some(locked.commit(&plan.transaction)?);
        } else {
            locked.confirm()?;
        }
        for notice in notices {
            store.notify(notice);
        }
        Ok(report)
    })
}

pub(crate) struct Plan<'a> {
    pub home: &'a Home<'a>,
    pub transaction: Transaction,
    /// In a migration, the earlier installer's version, which decides where saved files go.
    pub migrating_from: Option<u32>,
    /// The source's files, in a plan that installs one.
    pub shipped: BTreeSet<RelPath>,
    /// Whether the report has diffs even though this is no dry run.
    pub with_diffs: bool,
    scan: Scan<'a>,
    /// For each path that the report lists, why it changes and where its old bytes are saved.
    reasons: BTreeMap<RelPath, (Reason, Option<RelPath>)>,
    saved_folder: Option<RelPath>,
    notices: Vec<Notice>,
}

impl<'a> Plan<'a> {
    fn new(home: &'a Home<'a>, action: Action) -> Self {
        Self {
            home,
            transaction: Transaction { action, undoes: None, changes: BTreeMap::new() },
            migrating_from: None,
            shipped: BTreeSet::new(),
            with_diffs: false,
            scan: Scan::new(home.store),
            reasons: BTreeMap::new(),
            saved_folder: None,
            notices: Vec::new(),
        }
    }

    /// Adds a notice, which the user gets only if the plan succeeds.
    pub(crate) fn notify(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    /// What will be at a path once the plan so far is applied. No link is followed on the way.
    pub(crate) fn node(&self, path: &RelPath) -> Result<Entry> {
        self.transaction
            .changes
            .get(path)
            .map_or_else(|| self.scan.node(path), |change| Ok(change.after.clone()))
    }

    /// The kind of [`Plan::node`]'s result, found without opening any file.
    pub(crate) fn kind(&self, path: &RelPath) -> Result<Option<Kind>> {
        Ok(match self.transaction.changes.get(path).map(|change| &change.after) {
            None => self.scan.kind(path)?,
            Some(Entry::Absent) => None,
            Some(Entry::File(_)) => Some(Kind::File),
            Some(Entry::Dir { .. }) => Some(Kind::Dir),
            Some(Entry::Symlink { .. }) => Some(Kind::Symlink),
        })
    }

    /// Lists a folder as it is on disk, or with `None` the home itself. A link or a file gives an empty list.
    pub(crate) fn names_in(&self, folder: Option<&RelPath>) -> Result<Listing> {
        self.scan.entries(folder)
    }

    /// A user's file as the plan so far leaves it, following links: they often lead to a dotfiles repository.
    pub(crate) fn user_file(&self, path: &RelPath) -> Result<Option<File>> {
        if let Some(change) = self.transaction.changes.get(path) {
            return Ok(change.after.file().cloned());
        }
        let store = self.home.store;
        let found = fs::read_if_present(store.fs, &path.under(store.root()), limits::LAYER_BYTES)?;
        Ok(found.map(|contents| File::new(contents.bytes, contents.mode)))
    }

    /// Writes a user's file through any link, keeping its mode; a new one is private. `found` is what
    /// [`Plan::user_file`] gave the caller.
    pub(crate) fn write_user_file(
        &mut self,
        path: &RelPath,
        found: Option<File>,
        bytes: Vec<u8>,
        reason: Reason,
    ) -> Result<()> {
        if bytes.len() as u64 > limits::LAYER_BYTES {
            return Err(fs::too_large(&path.under(self.home.store.root()), limits::LAYER_BYTES));
        }
        let after = Entry::File(File::new(bytes, found.as_ref().map_or(fs::PRIVATE_FILE, |file| file.mode)));
        let found = found.map_or(Entry::Absent, Entry::File);
        let mut through_link = false;
        for step in path.ancestors().chain([path.clone()]) {
            through_link |= self.kind(&step)? == Some(Kind::Symlink);
        }
        if through_link {
            self.set_through_link(path, found, after);
        } else {
            self.replace(path, found, after)?;
        }
        self.explain(path, reason);
        Ok(())
    }

    pub(crate) fn set_through_link(&mut self, path: &RelPath, found: Entry, after: Entry) {
        self.record(path, EntryChange { before: found, after, through_link: true });
    }

    /// Plans for `after` to stand at a path, with the folders that lead to it. It saves nothing.
    pub(crate) fn set(&mut self, path: &RelPath, after: Entry) -> Result<()> {
        let found = self.node(path)?;
        self.replace(path, found, after)
    }

    /// Works like [`Plan::set`], for a caller whose decision rests on `found`. The commit checks that `found`
    /// is still there; reading the path again here could pick up an edit that the caller never saw.
    pub(crate) fn replace(&mut self, path: &RelPath, found: Entry, after: Entry) -> Result<()> {
        if !after.is_absent() {
            self.make_folders(path)?;
        }
        self.record(path, EntryChange { before: found, after, through_link: false });
        Ok(())
    }

    fn record(&mut self, path: &RelPath, mut change: EntryChange) {
        if let Some(earlier) = self.transaction.changes.remove(path) {
            change = EntryChange { after: change.after, ..earlier };
        }
        if !change.before.state().matches(&change.after.state()) {
            self.transaction.changes.insert(path.clone(), change);
        }
    }

    fn make_folders(&mut self, path: &RelPath) -> Result<()> {
        for folder in path.ancestors() {
            match self.kind(&folder)? {
                Some(Kind::Dir) => {}
                // The store creates `.state/` itself when it takes the lock.
                None if folder.as_str() == layout::STATE => {}
                None => {
                    let is_public = layout::role(folder.as_str()) == Role::Shippable;
                    let after = Entry::Dir { mode: if is_public { fs::PUBLIC_DIR } else { fs::PRIVATE_DIR } };
                    self.record(&folder, EntryChange { before: Entry::Absent, after, through_link: false });
                }
                Some(Kind::Symlink) => return Err(self.symlinked_folder(&folder)),
                Some(Kind::File | Kind::Special) => {
                    let folder = folder.under(self.home.store.root());
                    return Err(Error::io(
                        "use this as a folder",
                        &folder,
                        std::io::ErrorKind::NotADirectory,
                    ));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn symlinked_folder(&self, folder: &RelPath) -> Error {
        Error::new(
            Code::SymlinkedFolder,
            "this folder is a link, and Mosaic does not write its files through one",
        )
        .at(folder.under(self.home.store.root()))
        .hint("replace the link with a real folder; your own files inside it may be links")
    }

    /// Makes the change to a path a step of the report.
    pub(crate) fn explain(&mut self, path: &RelPath, reason: Reason) {
        self.reasons.entry(path.clone()).or_insert((reason, None));
    }

    /// Plans a copy of `found`, the user's bytes at `path`, under a name that nothing overwrites or prunes.
    pub(crate) fn save(&mut self, path: &RelPath, found: &Entry, reason: Reason) -> Result<()> {
        let fs = self.home.store.fs;
        let root = self.home.store.root();
        let is_root_framework_file =
            [layout::CONSTITUTION, layout::DISPATCHER, layout::STANDARDS].contains(&path.as_str());
        let copy = if is_root_framework_file && self.migrating_from.is_some() {
            backup::root_backup(fs, root, path)?
        } else {
            let folder = match (self.saved_folder.take(), self.migrating_from) {
                (Some(folder), _) => folder,
                (None, Some(version)) => backup::migration_folder(fs, root, version)?,
                (None, None) => backup::next_folder(fs, root)?,
            };
            self.saved_folder.insert(folder).join(path.as_str())?
        };
        self.replace(&copy, Entry::Absent, moved(found, path, &copy))?;
        self.reasons.insert(path.clone(), (reason, Some(copy)));
        Ok(())
    }

    pub(crate) fn saves(&self, path: &RelPath) -> bool {
        self.reasons.get(path).is_some_and(|(_, copy)| copy.is_some())
    }

    /// Removes whatever the plan so far leaves at a path, saving every file and link in it.
    pub(crate) fn set_aside(&mut self, path: &RelPath, reason: Reason) -> Result<()> {
        let found = self.node(path)?;
        match found {
            Entry::Absent => return Ok(()),
            Entry::File(_) | Entry::Symlink { .. } => self.save(path, &found, reason)?,
            Entry::Dir { .. } => {
                for (name, _) in self.names_in(Some(path))?.iter() {
                    let inside =
                        path.join(name).map_err(|error| error.at(path.under(self.home.store.root())))?;
                    self.set_aside(&inside, reason)?;
                }
            }
        }
        self.replace(path, found, Entry::Absent)
    }

    /// Removes a folder if the plan so far leaves nothing in it.
    pub(crate) fn remove_if_empty(&mut self, folder: &RelPath) -> Result<()> {
        let changes = &self.transaction.changes;
        let prefix = format!("{folder}/");
        let from_prefix = (std::ops::Bound::Included(prefix.as_str()), std::ops::Bound::Unbounded);
        let mut inside =
            changes.range::<str, _>(from_prefix).take_while(|(path, _)| path.as_str().starts_with(&prefix));
        let is_empty = self.kind(folder)? == Some(Kind::Dir)
            && inside.all(|(_, change)| change.after.is_absent())
            && self
                .names_in(Some(folder))?
                .iter()
                .all(|(name, _)| changes.contains_key(format!("{prefix}{name}").as_str()));
        if is_empty { self.set(folder, Entry::Absent) } else { Ok(()) }
    }
}

/// The entry as it must be at its new path. A relative link that leads out of the home gains `../` parts, so
/// that it still leads to the same place.
fn moved(node: &Entry, from: &RelPath, to: &RelPath) -> Entry {
    let depth = |path: &RelPath| path.as_str().matches('/').count();
    match node {
        Entry::Symlink { target } if target.starts_with("../".repeat(depth(from) + 1)) => {
            Entry::Symlink { target: Path::new(&"../".repeat(depth(to) - depth(from))).join(target) }
        }
        _ => node.clone(),
    }
}

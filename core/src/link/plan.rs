//! The difference between the links that are wanted and what is on disk. Planning writes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::piece::{self, Change, Entry};
use super::program::{self, PROGRAM, Stamp};
use super::record::{Consent, Folders, Linked, Placed, Record};
use crate::harness::{self, Calls, Harness, Link, MARK, Payload, Piece, Site};
use crate::notice::Notice;
use crate::store::{Home, Store};
use crate::{Code, Error, Result, fs};

/// Holds a folder for each harness, with the linked files that hold personal text.
pub(super) const LINK_STATE: &str = ".state/link";

pub(super) struct LinkPlan {
    pub last: Record,
    pub next: Record,
    /// In the order in which to make them.
    pub changes: Vec<(Harness, Change)>,
    pub program: Option<(PathBuf, Stamp)>,
    pub notices: Vec<Notice>,
}

impl LinkPlan {
    pub fn new(last: Record) -> Self {
        Self { next: last.clone(), last, changes: Vec::new(), program: None, notices: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.program.is_none() && self.last == self.next
    }

    /// Plans for a harness to be linked in these folders and no others. If it fails, the plan is as it was.
    /// A folder that the user has deleted stays deleted, unless it is `requested`.
    pub fn cover(
        &mut self,
        home: &Home,
        harness: Harness,
        folders: Folders,
        requested: Option<&Path>,
    ) -> Result<()> {
        let fs = home.store.fs;
        let last = self.last.links.get(&harness).cloned().unwrap_or_default();
        let (pieces, notices) = self.pieces(home, harness, &folders, requested)?;

        let mut next =
            Linked { folders, placed: BTreeMap::new(), created_folders: last.created_folders.clone() };
        let mut changes = Vec::new();
        for piece in &pieces {
            let (change, placed) = piece::put(fs, piece, last.placed.get(&piece.path))?;
            next.placed.insert(piece.path.clone(), placed);
            changes.push(change);
        }
        self.refuse_foreign_files(&changes, &last, &next)?;
        // In reverse order of name, which takes each hooks file before the script or the trust that it needs.
        for (path, placed) in last.placed.iter().rev().filter(|(path, _)| !next.placed.contains_key(*path)) {
            changes.push(piece::take_back(fs, path, placed)?);
        }
        changes.retain(Change::is_needed);

        for change in changes.iter().filter(|change| change.before == Entry::Absent) {
            for folder in change.path.ancestors().skip(1) {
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
    pub fn provide_program(&mut self, home: &Home) -> Result<()> {
        if !self.next.links.is_empty() {
            self.program = program::to_copy(home.store, self.last.program.as_ref())?;
            self.next.program = self.program.clone().map(|(_, stamp)| stamp).or(self.last.program.clone());
        }
        Ok(())
    }

    fn pieces(
        &self,
        home: &Home,
        harness: Harness,
        folders: &Folders,
        requested: Option<&Path>,
    ) -> Result<(Vec<Piece>, Vec<Notice>)> {
        let (mut pieces, mut notices) = (Vec::<Piece>::new(), Vec::new());
        if folders.is_empty() {
            // Unlinking has to work in a home that no longer composes.
            return Ok((pieces, notices));
        }
        let payload = Payload::read(home, harness)?;
        for (dir, consent) in folders {
            if requested != Some(dir) && !fs::exists(home.store.fs, dir)? {
                continue;
            }
            let mut link = self.describe(home.store, harness, dir, *consent, &payload)?;
            link.pieces.retain(|new| !pieces.iter().any(|piece| piece.path == new.path));
            pieces.extend(link.pieces);
            notices.extend(link.notices);
        }
        Ok((pieces, notices))
    }

    pub fn describe(
        &self,
        store: &Store,
        harness: Harness,
        dir: &Path,
        consent: Consent,
        payload: &Payload,
    ) -> Result<Link> {
        let (root, adapter) = (&self.last.home, harness.adapter()?);
        let remedy =
            format!("Run: mosaic link {harness}. To do without Mosaic, delete {}.", adapter.leftovers(dir));
        let mut link = Link {
            calls: Calls::new(harness, &root.join(PROGRAM), root, &remedy),
            state: root.join(LINK_STATE).join(harness.name()),
            allow_git: consent.allow_git,
            other_reader: harness::other_reader(store, harness, dir),
            pieces: Vec::new(),
            notices: Vec::new(),
        };
        adapter.link(
            &Site { fs: store.fs, context: store.context, dir: dir.to_owned() },
            payload,
            &mut link,
        )?;
        Ok(link)
    }

    /// A file of the user's under one of Mosaic's names stays. What an earlier home left behind is taken over.
    fn refuse_foreign_files(&self, changes: &[Change], last: &Linked, next: &Linked) -> Result<()> {
        let is_foreign = |change: &&Change| {
            change.is_needed()
                && change.before != Entry::Absent
                && !last.placed.contains_key(&change.path)
                && !change.path.starts_with(&self.last.home)
                && !matches!(next.placed.get(&change.path), Some(Placed::Part { .. }))
        };
        let is_marked = |change: &Change| {
            change.before.bytes().is_some_and(|bytes| String::from_utf8_lossy(bytes).contains(MARK))
        };
        match changes.iter().find(is_foreign) {
            Some(change)
                if !changes
                    .iter()
                    .filter(|change| !last.placed.contains_key(&change.path))
                    .any(is_marked) =>
            {
                Err(Error::new(Code::AlreadyExists, "a link needs this name, and the file is not Mosaic's")
                    .at(&change.path)
                    .hint("rename it and try again"))
            }
            _ => Ok(()),
        }
    }
}

//! A consistent view of the home, for as long as its lock is held.

use std::cell::OnceCell;

use super::Store;
use crate::base::record::{self, Record};
use crate::base::{fs, text};
use crate::home::layout;
use crate::home::manifest::{Manifest, Pin};
use crate::{Code, Error, Result};

pub struct Home<'a> {
    pub store: &'a Store<'a>,
    manifest: OnceCell<Result<Option<Manifest>>>,
}

impl<'a> Home<'a> {
    pub(super) fn new(store: &'a Store<'a>) -> Self {
        Self { store, manifest: OnceCell::new() }
    }

    /// The manifest, which is read on the first call and cached.
    pub fn manifest(&self) -> Result<Option<&Manifest>> {
        let load = || Manifest::load(self.store.fs, &self.store.path(layout::MANIFEST));
        self.manifest.get_or_init(load).as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// The manifest, or an error that says how to get one.
    pub fn installed(&self) -> Result<&Manifest> {
        if let Some(manifest) = self.manifest()? {
            if manifest.mixed {
                let cause = "a change was interrupted, and could not be rolled back";
                return Err(record::damaged(&self.store.path(layout::MANIFEST), cause));
            }
            return Ok(manifest);
        }
        let error = |message| Error::new(Code::NotInstalled, message).at(self.store.root());
        Err(if self.is_predecessors()? {
            error("this home is from an earlier installer, or has lost its records")
                .hint("run `mosaic upgrade` to migrate it; add `--dry-run` to look first")
        } else {
            error("Mosaic is not set up here yet").hint("run `mosaic init`")
        })
    }

    /// Whether a home with no manifest has one of the earlier installer's marker files.
    pub fn is_predecessors(&self) -> Result<bool> {
        layout::has_predecessor_marker(|path| self.has(path))
    }

    /// Whether the home is pinned. A damaged pin counts too, since only its presence matters.
    pub fn is_pinned(&self) -> Result<bool> {
        if !self.has(layout::PIN)? {
            return Ok(false);
        }
        match Pin::load(self.store.fs, &self.store.path(layout::PIN)) {
            Err(error) if error.code != Code::StateDamaged => Err(error),
            _ => Ok(true),
        }
    }

    pub fn has(&self, path: &str) -> Result<bool> {
        fs::exists(self.store.fs, &self.store.path(path))
    }

    /// See [`text::read`].
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        self.store.recall(path, || text::read(self.store.fs, &self.store.path(path)))
    }

    /// The home's path as the contract spells it.
    pub fn display(&self) -> String {
        self.store.context.display(self.store.root())
    }
}

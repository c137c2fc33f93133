//! The home as it is on disk, looked at only where a plan asks.
//!
//! Kinds come from listings, each read once. So no link is followed, letter case is exact even where the
//! file system ignores it, and a folder that nothing asks about (`memory/`, say) is never entered.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::Result;
use crate::base::fs::{self, Kind};
use crate::base::path::RelPath;
use crate::home::entry::Entry;
use crate::home::store::Store;

pub(crate) type Listing = Rc<[(String, Kind)]>;

pub(super) struct Scan<'a> {
    store: &'a Store<'a>,
    /// Each folder's listing. The key `None` stands for the home itself.
    listings: RefCell<BTreeMap<Option<RelPath>, Listing>>,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(store: &'a Store<'a>) -> Self {
        Self { store, listings: RefCell::default() }
    }

    pub(crate) fn entries(&self, folder: Option<&RelPath>) -> Result<Listing> {
        let key = folder.cloned();
        if let Some(listing) = self.listings.borrow().get(&key) {
            return Ok(listing.clone());
        }
        let fs = self.store.fs;
        let root = self.store.root();
        let listing = Listing::from(match folder {
            None => fs::list_if_present(fs, root)?,
            Some(folder) if self.kind(folder)? == Some(Kind::Dir) => fs.list(&folder.under(root))?,
            Some(_) => Vec::new(),
        });
        self.listings.borrow_mut().insert(key, listing.clone());
        Ok(listing)
    }

    pub(crate) fn has_listed(&self, folder: &RelPath) -> bool {
        self.listings.borrow().contains_key(&Some(folder.clone()))
    }

    pub(crate) fn kind(&self, path: &RelPath) -> Result<Option<Kind>> {
        let entries = self.entries(path.parent().as_ref())?;
        let place = entries.binary_search_by(|(name, _)| name.as_str().cmp(path.name()));
        Ok(place.ok().map(|index| entries[index].1))
    }

    pub(crate) fn node(&self, path: &RelPath) -> Result<Entry> {
        Entry::read_known(self.store.fs, &path.under(self.store.root()), self.kind(path)?)
    }
}

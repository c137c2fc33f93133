//! Links in the history. Each `link` or `unlink` that adds or drops a folder leaves a file beside the
//! transactions' folders, numbered with them. A Mosaic that knows only transactions passes over it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::record::Folders;
use crate::Result;
use crate::base::fs;
use crate::base::record::{self, Record};
use crate::harness::Harness;
use crate::home::layout;
use crate::home::plan::StepKind;
use crate::home::store::journal::{self, Action};
use crate::home::store::{OnDamage, Store};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LinkEvent {
    pub action: Action,
    pub time: Option<u64>,
    pub undoes: Option<u32>,
    /// The files that changed, as people read their paths.
    pub files: BTreeMap<String, StepKind>,
    /// The folders that each harness gained or lost, also as people read them, so that they survive a move.
    pub(super) added: BTreeMap<Harness, Folders>,
    pub(super) dropped: BTreeMap<Harness, Folders>,
}

impl Record for LinkEvent {
    const FORMAT: u32 = 1;
}

impl LinkEvent {
    pub(super) fn new(store: &Store, action: Action, undoes: Option<u32>) -> Self {
        Self {
            action,
            time: store.context.now,
            undoes,
            files: BTreeMap::new(),
            added: BTreeMap::new(),
            dropped: BTreeMap::new(),
        }
    }

    pub(crate) fn read(store: &Store, id: u32) -> Result<Self> {
        let path = journal::link_event(store, id);
        Self::load(store.fs, &path)?.ok_or_else(|| record::damaged(&path, "it is missing"))
    }

    /// Notes how a harness's linked folders differ, and returns whether they do.
    pub(super) fn note(&mut self, store: &Store, harness: Harness, last: &Folders, next: &Folders) -> bool {
        for (list, from, without) in [(&mut self.added, next, last), (&mut self.dropped, last, next)] {
            for (dir, consent) in from.iter().filter(|(dir, _)| !without.contains_key(*dir)) {
                list.entry(harness).or_default().insert(PathBuf::from(store.context.display(dir)), *consent);
            }
        }
        self.added.contains_key(&harness) || self.dropped.contains_key(&harness)
    }

    pub(super) fn harnesses(&self) -> Vec<Harness> {
        let is_named =
            |harness: &Harness| self.added.contains_key(harness) || self.dropped.contains_key(harness);
        Harness::supported().filter(is_named).collect()
    }

    /// Returns a harness's folders as they would be without this event.
    pub(super) fn reverted(&self, store: &Store, harness: Harness, mut folders: Folders) -> Folders {
        let absolute = |list: &BTreeMap<Harness, Folders>| -> Folders {
            let listed = list.get(&harness).into_iter().flatten();
            listed.map(|(dir, consent)| (store.context.absolute(dir), *consent)).collect()
        };
        let added = absolute(&self.added);
        folders.retain(|dir, _| !added.contains_key(dir));
        folders.extend(absolute(&self.dropped));
        folders
    }

    /// Adds the event to the history, and returns its number.
    pub(super) fn write(&self, store: &Store) -> Result<u32> {
        store.exclusive(OnDamage::Refuse, |_| {
            let numbers = journal::Numbers::read(store)?;
            fs::create_dirs(store.fs, &store.path(layout::HISTORY), fs::PRIVATE_DIR)?;
            let path = journal::link_event(store, numbers.next());
            fs::replace(store.fs, &path, &self.encode()?, fs::PRIVATE_FILE)?;
            for &old in journal::surplus(&numbers.link_events) {
                // The next event prunes again.
                let _ = store.fs.remove_file(&journal::link_event(store, old));
            }
            Ok(numbers.next())
        })
    }
}

//! The journal of one transaction, and the folders that hold it.
//!
//! A transaction is one folder in `.state/history/`, holding its journal and the old and new files. The
//! folder is named `stage` while it is written, `pending` while it is applied, and by its number once
//! committed. They are siblings so that each step is one rename in one folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Store;
use crate::base::fs::{self, Kind};
use crate::base::path::RelPath;
use crate::base::record::{self, Record};
use crate::home::entry::{Entry, State};
use crate::home::layout::{self, Role};
use crate::{Code, Error, Result};

pub(super) const FILE: &str = "journal.json";
const LINK_EVENT_SUFFIX: &str = ".link.json";

/// How many transactions the history keeps, and how many changes of links.
const HISTORY_LENGTH: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Action {
    Install,
    Upgrade,
    Migrate,
    Init,
    Config,
    Repair,
    Undo,
    Uninstall,
    Pack,
    Import,
    /// This and `Unlink` change files outside the home, and so have no journal.
    Link,
    Unlink,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Install => "install",
            Self::Upgrade => "upgrade",
            Self::Migrate => "migrate",
            Self::Init => "init",
            Self::Config => "config",
            Self::Repair => "repair",
            Self::Undo => "undo",
            Self::Uninstall => "uninstall",
            Self::Pack => "pack",
            Self::Import => "import",
            Self::Link => "link",
            Self::Unlink => "unlink",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Journal {
    pub action: Action,
    pub time: Option<u64>,
    pub undoes: Option<u32>,
    /// In path order, so a folder comes before what is in it.
    pub entries: Vec<JournalEntry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JournalEntry {
    pub path: RelPath,
    pub before: State,
    pub after: State,
    /// The path is a user's file behind a link, and the change is to the link's target.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub through_link: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl JournalEntry {
    pub fn state(&self, side: Side) -> &State {
        match side {
            Side::Old => &self.before,
            Side::New => &self.after,
        }
    }

    /// Where the change lands.
    pub fn target(&self, store: &Store) -> Result<PathBuf> {
        let path = self.path.under(store.root());
        if self.through_link { fs::resolve(store.fs, &path) } else { Ok(path) }
    }

    /// Where a transaction's folder keeps one side of its `index`th entry. The file's own name is part of
    /// it for the sake of anyone who has to look through such a folder.
    pub fn copy_in(&self, folder: &Path, index: usize, side: Side) -> PathBuf {
        let name = self.path.name();
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(100))..];
        folder.join(format!("{}-{index}-{name}", if side == Side::Old { "old" } else { "new" }))
    }

    /// What stood at the path before, from the transaction's folder, checked against the journal.
    pub fn old_node(&self, store: &Store, folder: &Path, index: usize) -> Result<Entry> {
        match self.before {
            State::Absent => Ok(Entry::Absent),
            State::Dir { mode } => Ok(Entry::Dir { mode }),
            State::File { .. } | State::Link { .. } => {
                let copy = self.copy_in(folder, index, Side::Old);
                let node = Entry::read(store.fs, &copy)?;
                if node.state().matches(&self.before) {
                    Ok(node)
                } else {
                    Err(record::damaged(&copy, format_args!("it is not the old {}", self.path)))
                }
            }
        }
    }
}

impl Journal {
    pub fn read(store: &Store, folder: &Path) -> Result<Self> {
        if fs::kind_of(store.fs, folder)? != Some(Kind::Dir) {
            return Err(record::damaged(folder, "it is not a folder"));
        }
        let path = folder.join(FILE);
        Self::load(store.fs, &path)?.ok_or_else(|| record::damaged(&path, "it is missing"))
    }

    /// Whether an entry has an ordinary mode, and the journal puts only folders on the way to it. Otherwise
    /// one entry could make a link for the next to write through.
    fn is_possible(&self, entry: &JournalEntry, side: Side) -> bool {
        let is_folder = |path: RelPath| {
            let place = self.entries.binary_search_by(|other| other.path.cmp(&path));
            place.ok().is_none_or(|index| self.entries[index].state(side).is_dir())
        };
        match entry.state(side) {
            State::Absent => true,
            State::File { mode, .. } | State::Dir { mode } if !fs::is_ordinary_mode(*mode) => false,
            _ => entry.path.ancestors().all(is_folder),
        }
    }
}

impl Record for Journal {
    const FORMAT: u32 = 1;

    fn validate(&self) -> Result<()> {
        let fault = |message: String| Err(Error::new(Code::StateDamaged, message));
        let is_allowed = |entry: &JournalEntry| match (layout::role(entry.path.as_str()), entry.path.as_str())
        {
            (Role::Private, _) => false,
            (Role::User, _) if entry.through_link => [&entry.before, &entry.after]
                .iter()
                .all(|state| matches!(state, State::Absent | State::File { .. })),
            (Role::User, _) => true,
            _ if entry.through_link => false,
            (Role::State, path) => {
                [layout::MANIFEST, layout::PIN, layout::IMPORTS_RECORD].contains(&path)
                    || [layout::PRISTINE, layout::PACK_RECORDS, layout::ORIGINALS]
                        .iter()
                        .any(|top| Path::new(path).starts_with(top))
            }
            (Role::Saved | Role::Shippable, _) => true,
        };
        if let Some(entry) = self.entries.iter().find(|entry| !is_allowed(entry)) {
            return fault(format!("it lists {}, which no transaction may change", entry.path));
        }
        if !self.entries.is_sorted_by(|a, b| a.path < b.path) {
            return fault("its entries are out of order".to_owned());
        }
        match self
            .entries
            .iter()
            .find(|entry| !self.is_possible(entry, Side::Old) || !self.is_possible(entry, Side::New))
        {
            Some(entry) => fault(format!("what it says of {} cannot be", entry.path)),
            None => Ok(()),
        }
    }
}

pub(super) fn stage(store: &Store) -> PathBuf {
    store.path(layout::HISTORY).join("stage")
}

pub(super) fn pending(store: &Store) -> PathBuf {
    store.path(layout::HISTORY).join("pending")
}

pub fn committed(store: &Store, id: u32) -> PathBuf {
    store.path(layout::HISTORY).join(folder_name(id))
}

fn folder_name(id: u32) -> String {
    format!("{id:06}")
}

/// Where the history keeps a change of links.
pub(crate) fn link_event(store: &Store, id: u32) -> PathBuf {
    store.path(layout::HISTORY).join(folder_name(id) + LINK_EVENT_SUFFIX)
}

/// The numbers of the committed transactions, oldest first.
pub fn committed_ids(store: &Store) -> Result<Vec<u32>> {
    Ok(Numbers::read(store)?.transactions)
}

/// The numbers that the history has given out, oldest first.
pub(crate) struct Numbers {
    pub transactions: Vec<u32>,
    pub link_events: Vec<u32>,
}

impl Numbers {
    pub(crate) fn read(store: &Store) -> Result<Self> {
        let entries = fs::list_if_present(store.fs, &store.path(layout::HISTORY))?;
        let ending_in = |suffix: &str| {
            let names = entries.iter().filter_map(|(name, _)| name.strip_suffix(suffix));
            let id_of = |name: &str| name.parse().ok().filter(|&id| folder_name(id) == name);
            let mut ids: Vec<u32> = names.filter_map(id_of).collect();
            ids.sort_unstable();
            ids
        };
        Ok(Self { transactions: ending_in(""), link_events: ending_in(LINK_EVENT_SUFFIX) })
    }

    pub(crate) fn next(&self) -> u32 {
        self.transactions.last().max(self.link_events.last()).map_or(1, |last| last.saturating_add(1))
    }
}

/// Picks the oldest numbers, which have to go for one more to fit.
pub(crate) fn surplus(earlier: &[u32]) -> &[u32] {
    &earlier[..(earlier.len() + 1).saturating_sub(HISTORY_LENGTH)]
}

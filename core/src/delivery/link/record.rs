//! What Mosaic has put where, so that it can be taken back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::program::Stamp;
use crate::base::digest::Digest;
use crate::base::fs;
use crate::base::record::Record;
use crate::harness::Harness;
use crate::harness::edit::members::JsonMember;
use crate::harness::edit::toml::Written;
use crate::home::layout::LINKS_RECORD;
use crate::home::store::Store;
use crate::{Code, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct LinksRecord {
    /// The path of the home, as the hooks spell it.
    pub home: PathBuf,
    pub program: Option<Stamp>,
    pub links: BTreeMap<Harness, Linked>,
    /// The links to harnesses that only a newer Mosaic knows. They are written back as they were found.
    pub newer: BTreeMap<String, Value>,
    /// Whether the links on disk have shown the stored record to be wrong, so that it is to be written again.
    pub is_amended: bool,
}

/// The record as it is stored, where all links stand together.
#[derive(Serialize, Deserialize)]
struct LinksFile {
    home: PathBuf,
    program: Option<Stamp>,
    links: StoredLinks,
}

#[derive(Serialize)]
struct StoredLinks {
    #[serde(flatten)]
    known: BTreeMap<Harness, Linked>,
    #[serde(flatten)]
    newer: BTreeMap<String, Value>,
}

impl<'de> Deserialize<'de> for StoredLinks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut links = Self { known: BTreeMap::new(), newer: BTreeMap::new() };
        for (name, link) in BTreeMap::<String, Value>::deserialize(deserializer)? {
            if let Ok(harness) = name.parse() {
                links.known.insert(harness, Linked::deserialize(link).map_err(de::Error::custom)?);
            } else {
                links.newer.insert(name, link);
            }
        }
        Ok(links)
    }
}

/// The config folders that are linked. There are several where the user switches between them by a variable.
pub(super) type Folders = BTreeMap<PathBuf, Consent>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Consent {
    pub allow_git: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Linked {
    pub folders: Folders,
    pub placed: BTreeMap<PathBuf, Placed>,
    pub created_folders: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub(super) enum Placed {
    /// Any content but these is someone's edit.
    File {
        digests: BTreeSet<Digest>,
    },
    Symlink,
    /// A part of a user's file.
    Part {
        part: ManagedPart,
        origin: OriginalFile,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ManagedPart {
    Block,
    Hooks,
    Entries(Vec<Written>),
    Members(Vec<JsonMember>),
}

/// How a user's file was before Mosaic first wrote to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum OriginalFile {
    Absent,
    /// The file was what taking Mosaic's part out leaves.
    Present,
    /// The file's formatting differed from that. Only the difference is kept, since the file may hold secrets.
    Reformatted {
        residue: Digest,
        head: usize,
        tail: usize,
        middle: Vec<u8>,
    },
}

impl OriginalFile {
    /// `residue` is what putting Mosaic's part into `original` and taking it out again leaves.
    pub(crate) fn of(original: &[u8], residue: &[u8]) -> Self {
        if original == residue {
            return Self::Present;
        }
        let same = |(a, b): &(&u8, &u8)| a == b;
        let head = original.iter().zip(residue).take_while(same).count();
        let tail = original[head..].iter().rev().zip(residue[head..].iter().rev()).take_while(same).count();
        let middle = original[head..original.len() - tail].to_vec();
        Self::Reformatted { residue: Digest::of(residue), head, tail, middle }
    }

    /// Returns the original bytes if the user has changed nothing since, and otherwise `bytes`.
    pub(crate) fn restore(&self, bytes: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Reformatted { residue, head, tail, middle }
                if *residue == Digest::of(&bytes) && head.saturating_add(*tail) <= bytes.len() =>
            {
                [&bytes[..*head], middle, &bytes[bytes.len() - tail..]].concat()
            }
            _ => bytes,
        }
    }
}

impl Linked {
    /// Lists all that may be on disk at any moment on the way from `self` to `next`.
    pub(crate) fn on_the_way_to(&self, next: &Self) -> Self {
        let mut between = next.clone();
        between.created_folders.extend(self.created_folders.iter().cloned());
        for (path, old) in &self.placed {
            between
                .placed
                .entry(path.clone())
                .and_modify(|new| new.include(old))
                .or_insert_with(|| old.clone());
        }
        between
    }

    /// Drops a config folder and all in it, without touching the files.
    pub(crate) fn forget(&mut self, dir: &Path) {
        self.folders.remove(dir);
        self.placed.retain(|path, _| !path.starts_with(dir));
        self.created_folders.retain(|folder| !folder.starts_with(dir));
    }
}

impl Placed {
    /// Counts what `other` counts as Mosaic's, too.
    pub(crate) fn include(&mut self, other: &Self) {
        match (self, other) {
            (Self::File { digests }, Self::File { digests: more }) => digests.extend(more),
            (
                Self::Part { part: ManagedPart::Entries(entries), .. },
                Self::Part { part: ManagedPart::Entries(more), .. },
            ) => entries
                .extend(more.iter().filter(|entry| !entries.contains(entry)).cloned().collect::<Vec<_>>()),
            _ => {}
        }
    }
}

/// Works out where the user's folder was, if the home went from `old` to `new` along with it.
pub(super) fn earlier_user_home(user_home: &Path, old: &Path, new: &Path) -> Option<PathBuf> {
    let inside = new.strip_prefix(user_home).ok().filter(|inside| old.ends_with(inside))?;
    old.ancestors().nth(inside.components().count()).map(Path::to_owned)
}

impl Record for LinksFile {
    const FORMAT: u32 = 1;
}

impl LinksRecord {
    /// A home with no links has an empty record. So does a copy of a home, whose links are the original's.
    pub(crate) fn read(store: &Store) -> Result<Self> {
        Self::read_in(store, store.root())
    }

    /// Reads the record of the home at `here`, which need not be the store's.
    pub(crate) fn read_in(store: &Store, here: &Path) -> Result<Self> {
        let loaded =
            LinksFile::load(store.fs, &here.join(LINKS_RECORD)).map_err(|error| match error.code {
                Code::StateDamaged => {
                    error.hint("delete it and run `mosaic link`, which takes over what is in place")
                }
                _ => error,
            })?;
        let loaded = loaded.map(|LinksFile { home, program, links }| Self {
            home,
            program,
            links: links.known,
            newer: links.newer,
            is_amended: false,
        });
        let Some(record) = loaded else { return Ok(Self { home: here.to_owned(), ..Self::default() }) };
        if record.home == here {
            return Ok(record);
        }
        let user_home = store.context.user_home().ok();
        let user_move = user_home.and_then(|now| Some((earlier_user_home(&now, &record.home, here)?, now)));
        let is_same = fs::resolve(store.fs, &record.home)? == fs::resolve(store.fs, here)?;
        Ok(if is_same && user_move.is_none() {
            record
        } else if is_same || !fs::exists(store.fs, &record.home.join(LINKS_RECORD))? {
            record.moved_to(here, user_move)
        } else {
            Self { home: here.to_owned(), ..Self::default() }
        })
    }

    /// `user_move` is where the user's folder was and is, if the home moved with it.
    fn moved_to(mut self, home: &Path, user_move: Option<(PathBuf, PathBuf)>) -> Self {
        let home_move = (std::mem::replace(&mut self.home, home.to_owned()), home.to_owned());
        let moved = |path: &PathBuf| {
            // A path that is in the user's folder as it is now has not moved, even if the old one held that.
            let user_move =
                user_move.iter().filter(|(old, new)| !(new.starts_with(old) && path.starts_with(new)));
            let mut moves = [&home_move].into_iter().chain(user_move);
            moves.find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?))).unwrap_or(path.clone())
        };
        for linked in self.links.values_mut() {
            linked.folders = linked.folders.iter().map(|(dir, consent)| (moved(dir), *consent)).collect();
            linked.placed =
                linked.placed.iter().map(|(path, placed)| (moved(path), placed.clone())).collect();
            linked.created_folders = linked.created_folders.iter().map(moved).collect();
        }
        self
    }

    pub(crate) fn write(&self, store: &Store) -> Result<()> {
        if self.links.is_empty() && self.newer.is_empty() {
            return fs::remove_all(store.fs, &store.path(LINKS_RECORD));
        }
        let Self { home, program, links: known, newer, .. } = self.clone();
        let file = LinksFile { home, program, links: StoredLinks { known, newer } };
        fs::replace(store.fs, &store.path(LINKS_RECORD), &file.encode()?, fs::PRIVATE_FILE)
    }

    pub(crate) fn folders(&self, harness: Harness) -> Folders {
        self.links.get(&harness).map(|linked| linked.folders.clone()).unwrap_or_default()
    }
}

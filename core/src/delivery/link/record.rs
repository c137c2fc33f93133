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
            match (between.placed.entry(path.clone()).or_insert_with(|| old.clone()), old) {
                (Placed::File { digests }, Placed::File { digests: old }) => digests.extend(old),
                (
                    Placed::Part { part: ManagedPart::Entries(entries), .. },
                    Placed::Part { part: ManagedPart::Entries(old), .. },
                ) => {
                    entries.extend(
                        old.iter().filter(|entry| !entries.contains(entry)).cloned().collect::<Vec<_>>(),
                    );
                }
                _ => {}
            }
        }
        between
    }
}

impl Record for LinksFile {
    const FORMAT: u32 = 1;
}

impl LinksRecord {
    /// A home with no links has an empty record. So does a copy of a home, whose links are the original's.
    pub(crate) fn read(store: &Store) -> Result<Self> {
        let loaded =
            LinksFile::load(store.fs, &store.path(LINKS_RECORD)).map_err(|error| match error.code {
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
        });
        let here = store.root();
        Ok(match loaded {
            Some(record) if record.home == here => record,
            Some(record) if fs::resolve(store.fs, &record.home)? == fs::resolve(store.fs, here)? => record,
            Some(record) if !fs::exists(store.fs, &record.home.join(LINKS_RECORD))? => record.moved_to(here),
            _ => Self { home: here.to_owned(), ..Self::default() },
        })
    }

    fn moved_to(mut self, home: &Path) -> Self {
        let old = std::mem::replace(&mut self.home, home.to_owned());
        let moved =
            |path: PathBuf| path.strip_prefix(&old).map_or_else(|_| path.clone(), |rest| home.join(rest));
        for linked in self.links.values_mut() {
            linked.placed =
                linked.placed.iter().map(|(path, placed)| (moved(path.clone()), placed.clone())).collect();
            linked.created_folders = linked.created_folders.iter().cloned().map(moved).collect();
        }
        self
    }

    pub(crate) fn write(&self, store: &Store) -> Result<()> {
        if self.links.is_empty() && self.newer.is_empty() {
            return fs::remove_all(store.fs, &store.path(LINKS_RECORD));
        }
        let Self { home, program, links: known, newer } = self.clone();
        let file = LinksFile { home, program, links: StoredLinks { known, newer } };
        fs::replace(store.fs, &store.path(LINKS_RECORD), &file.encode()?, fs::PRIVATE_FILE)
    }

    pub(crate) fn folders(&self, harness: Harness) -> Folders {
        self.links.get(&harness).map(|linked| linked.folders.clone()).unwrap_or_default()
    }
}

//! Keeping a costly result from one run to the next, for as long as nothing that it came from has changed.
//!
//! No caller says what a result depends on: a [`Witness`] notes it. An entry that is missing, torn or another
//! binary's is only a slower run.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::Result;
use crate::base::digest::Digest;
use crate::base::witness::{Surroundings, Testimony, Witness};
use crate::base::{fs, limits};
use crate::home::layout::{CACHE, STATE};

/// Folders and binaries share this many files for each topic, so the cache needs no pruning.
const SLOTS: u8 = 64;

/// A result that may be kept. It may depend on files and on `Context::var`, but not on the time or on any program.
pub(crate) trait Cacheable: Serialize + DeserializeOwned {
    const TOPIC: &str;
    const DEPENDS_ON_WORKING_FOLDER: bool;

    fn compute(store: &Store) -> Self;
    fn is_worth_keeping(&self) -> bool;
}

#[derive(Serialize, Deserialize)]
struct CacheEntry<'a> {
    /// The digest of the binary, the home and any working folder that the entry is for.
    key: Digest,
    #[serde(borrow)]
    testimony: Testimony<'a>,
}

#[derive(Clone, Copy)]
struct CacheTopic {
    name: &'static str,
    is_per_folder: bool,
}

impl CacheTopic {
    fn of<T: Cacheable>() -> Self {
        Self { name: T::TOPIC, is_per_folder: T::DEPENDS_ON_WORKING_FOLDER }
    }
}

impl Store<'_> {
    /// Gives the result that an earlier run has kept, if computing it now would give the same. It writes nothing.
    pub(crate) fn cached<T: Cacheable>(&self) -> Option<T> {
        let (bytes, start) = self.read_entry(CacheTopic::of::<T>())?;
        serde_json::from_slice(&bytes[start..]).ok()
    }

    /// Does that, or else computes the result and keeps it.
    pub(crate) fn caching<T: Cacheable>(&self) -> T {
        self.cached().unwrap_or_else(|| self.compute_and_keep())
    }

    /// Sees to it that a later run finds the result, where it can be kept.
    pub(crate) fn warm<T: Cacheable>(&self) {
        if self.read_entry(CacheTopic::of::<T>()).is_none() && self.can_keep() {
            self.compute_and_keep::<T>();
        }
    }

    fn compute_and_keep<T: Cacheable>(&self) -> T {
        if !self.can_keep() {
            return T::compute(self);
        }
        let (witness, told) = (Witness::new(self.surroundings()), self.notices.borrow().len());
        // This store has no memo, so nothing that was read earlier escapes the witness.
        let result = self.through(&witness, |watched| witness.watch(|| T::compute(watched)));
        if witness.has_written() {
            self.afresh(|| ());
        }
        if result.is_worth_keeping()
            && self.notices.borrow().len() == told
            && let Some(testimony) = witness.testify()
            && let Ok(bytes) = serde_json::to_vec(&result)
            && let Err(error) = self.write_entry(CacheTopic::of::<T>(), testimony, &bytes)
        {
            log::debug!("cache: cannot keep {}: {error}", T::TOPIC);
        }
        result
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { fs: self.fs, context: self.context, host: self.host }
    }

    fn can_keep(&self) -> bool {
        self.recall("can keep", || {
            let state = self.path(STATE);
            self.host.keeps_change_times(&state) && self.fs.access(&state).is_writable
        })
    }

    /// Returns an entry's file, and the digest of what it is for apart from the binary's content.
    fn place_of(&self, topic: CacheTopic) -> Option<(PathBuf, Digest)> {
        let folder = topic.is_per_folder.then_some(&self.context.cwd);
        let purpose = Digest::of(format!("{:?}", (self.context.program.as_ref()?, &self.root, folder)));
        Some((self.path(CACHE).join(format!("{}-{}", topic.name, purpose.first_byte() % SLOTS)), purpose))
    }

    fn key_of(&self, purpose: Digest) -> Option<Digest> {
        let binary = self.host.fingerprint_of_program()?;
        Some(Digest::of(format!("{purpose} {binary:?}")))
    }

    /// Returns the file's bytes and where the result starts in them, if the entry still holds.
    fn read_entry(&self, topic: CacheTopic) -> Option<(Vec<u8>, usize)> {
        let (path, purpose) = self.place_of(topic)?;
        let bytes = self.fs.read(&path, limits::SETTINGS_BYTES).ok()?.bytes;
        let end = memchr::memchr(b'\n', &bytes)?;
        let entry: CacheEntry = serde_json::from_str(str::from_utf8(&bytes[..end]).ok()?).ok()?;
        let holds = entry.key == self.key_of(purpose)? && self.surroundings().bear_out(&entry.testimony);
        log::debug!("cache: {} {}", topic.name, if holds { "holds" } else { "is out of date" });
        holds.then_some((bytes, end + 1))
    }

    /// There is no flush and no lock: each draft has one writer, and a part of one does not parse.
    fn write_entry(&self, topic: CacheTopic, testimony: Testimony, result: &[u8]) -> Result<()> {
        let Some((path, purpose)) = self.place_of(topic) else { return Ok(()) };
        let head =
            self.key_of(purpose).and_then(|key| serde_json::to_vec(&CacheEntry { key, testimony }).ok());
        let Some(head) = head else { return Ok(()) };
        let draft = fs::draft_of(&path);
        fs::allow_existing(self.fs.create_dir(&self.path(CACHE), fs::PRIVATE_DIR))?;
        fs::remove_all(self.fs, &draft)?;
        self.fs.create_file(&draft, &[&head, &b"\n"[..], result].concat(), fs::PRIVATE_FILE)?;
        self.fs.rename(&draft, &path)
    }
}

//! What has to change at one path for a piece to be in place, or to be gone.

use std::path::{Path, PathBuf};

use super::record::{Origin, Part, Placed};
use crate::digest::Digest;
use crate::fs::{self, Fs, Kind};
use crate::harness::edit::{block, json, toml};
use crate::harness::{Content, Piece};
use crate::text::Document;
use crate::{Result, limits};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Entry {
    Absent,
    File { bytes: Vec<u8>, mode: u32 },
    Symlink(PathBuf),
}

impl Entry {
    /// Follows links.
    fn read(fs: &dyn Fs, path: &Path) -> Result<Self> {
        let found = fs::read_if_present(fs, path, limits::FILE_BYTES)?;
        Ok(found.map_or(Self::Absent, |file| Self::File { bytes: file.bytes, mode: file.mode }))
    }

    fn read_unfollowed(fs: &dyn Fs, path: &Path) -> Result<Self> {
        match fs::kind_of(fs, path)? {
            Some(Kind::Symlink) => fs.read_link(path).map(Self::Symlink),
            _ => Self::read(fs, path),
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File { bytes, .. } => Some(bytes),
            _ => None,
        }
    }

    /// A file that is there keeps its mode, and a new one is private.
    fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self::File { bytes, mode: if let Self::File { mode, .. } = self { *mode } else { fs::PRIVATE_FILE } }
    }
}

pub(super) struct Change {
    pub path: PathBuf,
    pub before: Entry,
    pub after: Entry,
    /// Whether the piece was not there at all, rather than out of date.
    pub was_missing: bool,
    /// Whether bytes that Mosaic did not write would be lost, so that the file is saved first.
    pub saves: bool,
}

impl Change {
    fn new(path: &Path, before: Entry, after: Entry) -> Self {
        Self { path: path.to_owned(), was_missing: before == Entry::Absent, before, after, saves: false }
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// For a path that is wholly Mosaic's.
    fn saving_edits(mut self, last: Option<&Placed>) -> Self {
        let is_ours =
            |bytes| matches!(last, Some(Placed::File { digests }) if digests.contains(&Digest::of(bytes)));
        self.saves = self.is_needed() && self.before.bytes().is_some_and(|bytes| !is_ours(bytes));
        self
    }
}

pub(super) fn put(
    fs: &dyn Fs,
    Piece { path, content }: &Piece,
    last: Option<&Placed>,
) -> Result<(Change, Placed)> {
    match content {
        Content::File(text) => {
            let before = Entry::read(fs, path)?;
            let after = before.with_bytes(text.clone().into_bytes());
            Ok((
                Change::new(path, before, after).saving_edits(last),
                Placed::File { digests: [Digest::of(text)].into() },
            ))
        }
        Content::Symlink(target) => {
            let change = Change::new(path, Entry::read_unfollowed(fs, path)?, Entry::Symlink(target.clone()));
            Ok((change.saving_edits(last), Placed::Symlink))
        }
        Content::Block(content) => {
            put_part(fs, path, last, |text| Ok((block::put(text, content, path)?, Part::Block)))
        }
        Content::Hooks(handlers) => {
            put_part(fs, path, last, |text| Ok((json::set_handlers(text, handlers, path)?, Part::Hooks)))
        }
        Content::Entries(entries) => put_part(fs, path, last, |text| {
            let earlier = match last {
                Some(Placed::Part { part: Part::Entries(earlier), .. }) => Some(&earlier[..]),
                _ => None,
            };
            toml::set_entries(text, entries, earlier, path)
                .map(|(text, written)| (text, Part::Entries(written)))
        }),
    }
}

fn put_part(
    fs: &dyn Fs,
    path: &Path,
    last: Option<&Placed>,
    edit: impl Fn(&str) -> Result<(String, Part)>,
) -> Result<(Change, Placed)> {
    let before = Entry::read(fs, path)?;
    let document = Document::decode(before.bytes().unwrap_or_default(), path)?;
    let old = document.text();
    let (new, part) = edit(&old)?;
    let bytes = match before.bytes() {
        Some(bytes) if new == old => bytes.to_vec(),
        _ => document.rewrite(&new),
    };
    let origin = match (last, before.bytes()) {
        (_, None) => Origin::Absent,
        (Some(Placed::Part { origin, .. }), _) => origin.clone(),
        (_, Some(original)) => {
            let (residue, _) = without(&part, &bytes, path)?;
            match holds(&part, &old, path)? {
                // Left by a home that is gone, and with it the record of how the file was.
                true if is_blank(&residue) => Origin::Absent,
                true => Origin::Present,
                false => Origin::of(original, &residue),
            }
        }
    };
    let after = before.with_bytes(bytes);
    let mut change = Change::new(path, before, after);
    if change.is_needed() {
        change.was_missing = !holds(&part, &old, path)?;
        let earlier = if let Some(Placed::Part { part, .. }) = last { part } else { &part };
        change.saves = loses_edit(earlier, &old, &new, path)?;
    }
    Ok((change, Placed::Part { part, origin }))
}

pub(super) fn take_back(fs: &dyn Fs, path: &Path, placed: &Placed) -> Result<Change> {
    let Placed::Part { part, origin } = placed else {
        return Ok(
            Change::new(path, Entry::read_unfollowed(fs, path)?, Entry::Absent).saving_edits(Some(placed))
        );
    };
    // A link that leads nowhere holds nothing of Mosaic's.
    let before = Entry::read(fs, &fs::resolve(fs, path)?)?;
    let Some(bytes) = before.bytes() else { return Ok(Change::new(path, Entry::Absent, Entry::Absent)) };
    let (residue, saves) = without(part, bytes, path)?;
    let after =
        if *origin == Origin::Absent && is_blank(&residue) && fs::kind_of(fs, path)? == Some(Kind::File) {
            Entry::Absent
        } else if residue == bytes {
            before.clone()
        } else {
            before.with_bytes(origin.restore(residue))
        };
    Ok(Change { saves, ..Change::new(path, before, after) })
}

/// The file's bytes without Mosaic's part, and whether someone had edited that part.
fn without(part: &Part, bytes: &[u8], path: &Path) -> Result<(Vec<u8>, bool)> {
    let document = Document::decode(bytes, path)?;
    let old = document.text();
    let new = match part {
        Part::Block => block::remove(&old, path)?,
        Part::Hooks => json::set_handlers(&old, &[], path)?,
        Part::Entries(written) => toml::set_entries(&old, &[], Some(written), path)?.0,
    };
    Ok((
        if new == old { bytes.to_vec() } else { document.rewrite(&new) },
        loses_edit(part, &old, &new, path)?,
    ))
}

/// Whether a file has anything that bears Mosaic's mark.
fn holds(part: &Part, text: &str, path: &Path) -> Result<bool> {
    Ok(match part {
        Part::Block => block::find(text, path)?.is_some(),
        Part::Hooks => !json::marked_handlers(&json::parse(text, path)?).is_empty(),
        Part::Entries(written) => written.iter().any(|entry| toml::is_marked(text, &entry.key)),
    })
}

/// Whether someone had edited Mosaic's part in `old`, which `new` replaces.
fn loses_edit(part: &Part, old: &str, new: &str, path: &Path) -> Result<bool> {
    Ok(match part {
        Part::Block => block::find(old, path)?.is_some_and(|block| block.was_edited()),
        Part::Hooks => false,
        Part::Entries(written) => toml::loses_additions(written, old, new),
    })
}

fn is_blank(bytes: &[u8]) -> bool {
    let visible: Vec<_> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    matches!(&visible[..], b"" | b"{}")
}

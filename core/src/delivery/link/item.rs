//! What has to change at one path for a piece to be in place, or to be gone.

use std::path::{Path, PathBuf};

use super::record::{ManagedPart, OriginalFile, Placed};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::base::text::Document;
use crate::harness::edit::{block, json, toml};
use crate::harness::{LinkContent, LinkItem};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum FoundFile {
    Absent,
    File { bytes: Vec<u8>, mode: u32 },
    Symlink(PathBuf),
}

impl FoundFile {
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

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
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

pub(super) struct LinkChange {
    pub path: PathBuf,
    pub before: FoundFile,
    pub after: FoundFile,
    /// Whether the piece was not there at all, rather than out of date.
    pub was_missing: bool,
    /// Whether bytes that Mosaic did not write would be lost, so that the file is saved first.
    pub saves: bool,
}

impl LinkChange {
    fn new(path: &Path, before: FoundFile, after: FoundFile) -> Self {
        Self { path: path.to_owned(), was_missing: before == FoundFile::Absent, before, after, saves: false }
    }

    pub(crate) fn is_needed(&self) -> bool {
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
    LinkItem { path, content }: &LinkItem,
    last: Option<&Placed>,
) -> Result<(LinkChange, Placed)> {
    match content {
        LinkContent::File(text) => {
            let before = FoundFile::read(fs, path)?;
            let after = before.with_bytes(text.clone().into_bytes());
            Ok((
                LinkChange::new(path, before, after).saving_edits(last),
                Placed::File { digests: [Digest::of(text)].into() },
            ))
        }
        LinkContent::Symlink(target) => {
            let change = LinkChange::new(
                path,
                FoundFile::read_unfollowed(fs, path)?,
                FoundFile::Symlink(target.clone()),
            );
            Ok((change.saving_edits(last), Placed::Symlink))
        }
        LinkContent::Block(content) => {
            put_part(fs, path, last, |text| Ok((block::put(text, content, path)?, ManagedPart::Block)))
        }
        LinkContent::Hooks(handlers) => put_part(fs, path, last, |text| {
            Ok((json::set_handlers(text, handlers, path)?, ManagedPart::Hooks))
        }),
        LinkContent::Entries(entries) => put_part(fs, path, last, |text| {
            let earlier = match last {
                Some(Placed::Part { part: ManagedPart::Entries(earlier), .. }) => Some(&earlier[..]),
                _ => None,
            };
            toml::set_entries(text, entries, earlier, path)
                .map(|(text, written)| (text, ManagedPart::Entries(written)))
        }),
    }
}

fn put_part(
    fs: &dyn Fs,
    path: &Path,
    last: Option<&Placed>,
    edit: impl Fn(&str) -> Result<(String, ManagedPart)>,
) -> Result<(LinkChange, Placed)> {
    let before = FoundFile::read(fs, path)?;
    let document = Document::decode(before.bytes().unwrap_or_default(), path)?;
    let old = document.text();
    let (new, part) = edit(&old)?;
    let bytes = match before.bytes() {
        Some(bytes) if new == old => bytes.to_vec(),
        _ => document.rewrite(&new),
    };
    let origin = match (last, before.bytes()) {
        (_, None) => OriginalFile::Absent,
        (Some(Placed::Part { origin, .. }), _) => origin.clone(),
        (_, Some(original)) => {
            let (residue, _) = without(&part, &bytes, path)?;
            match holds(&part, &old, path)? {
                // Left by a home that is gone, and with it the record of how the file was.
                true if is_blank(&residue) => OriginalFile::Absent,
                true => OriginalFile::Present,
                false => OriginalFile::of(original, &residue),
            }
        }
    };
    let after = before.with_bytes(bytes);
    let mut change = LinkChange::new(path, before, after);
    if change.is_needed() {
        change.was_missing = !holds(&part, &old, path)?;
        let earlier = if let Some(Placed::Part { part, .. }) = last { part } else { &part };
        change.saves = loses_edit(earlier, &old, &new, path)?;
    }
    Ok((change, Placed::Part { part, origin }))
}

pub(super) fn take_back(fs: &dyn Fs, path: &Path, placed: &Placed) -> Result<LinkChange> {
    let Placed::Part { part, origin } = placed else {
        return Ok(LinkChange::new(path, FoundFile::read_unfollowed(fs, path)?, FoundFile::Absent)
            .saving_edits(Some(placed)));
    };
    // A link that leads nowhere holds nothing of Mosaic's.
    let before = FoundFile::read(fs, &fs::resolve(fs, path)?)?;
    let Some(bytes) = before.bytes() else {
        return Ok(LinkChange::new(path, FoundFile::Absent, FoundFile::Absent));
    };
    let (residue, saves) = without(part, bytes, path)?;
    let after = if *origin == OriginalFile::Absent
        && is_blank(&residue)
        && fs::kind_of(fs, path)? == Some(Kind::File)
    {
        FoundFile::Absent
    } else if residue == bytes {
        before.clone()
    } else {
        before.with_bytes(origin.restore(residue))
    };
    Ok(LinkChange { saves, ..LinkChange::new(path, before, after) })
}

/// The file's bytes without Mosaic's part, and whether someone had edited that part.
fn without(part: &ManagedPart, bytes: &[u8], path: &Path) -> Result<(Vec<u8>, bool)> {
    let document = Document::decode(bytes, path)?;
    let old = document.text();
    let new = match part {
        ManagedPart::Block => block::remove(&old, path)?,
        ManagedPart::Hooks => json::set_handlers(&old, &[], path)?,
        ManagedPart::Entries(written) => toml::set_entries(&old, &[], Some(written), path)?.0,
    };
    Ok((
        if new == old { bytes.to_vec() } else { document.rewrite(&new) },
        loses_edit(part, &old, &new, path)?,
    ))
}

/// Whether a file has anything that bears Mosaic's mark.
fn holds(part: &ManagedPart, text: &str, path: &Path) -> Result<bool> {
    Ok(match part {
        ManagedPart::Block => block::find(text, path)?.is_some(),
        ManagedPart::Hooks => !json::marked_handlers(&json::parse(text, path)?).is_empty(),
        ManagedPart::Entries(written) => written.iter().any(|entry| toml::is_marked(text, &entry.key)),
    })
}

/// Whether someone had edited Mosaic's part in `old`, which `new` replaces.
fn loses_edit(part: &ManagedPart, old: &str, new: &str, path: &Path) -> Result<bool> {
    Ok(match part {
        ManagedPart::Block => block::find(old, path)?.is_some_and(|block| block.was_edited()),
        ManagedPart::Hooks => false,
        ManagedPart::Entries(written) => toml::loses_additions(written, old, new),
    })
}

fn is_blank(bytes: &[u8]) -> bool {
    let visible: Vec<_> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    matches!(&visible[..], b"" | b"{}")
}

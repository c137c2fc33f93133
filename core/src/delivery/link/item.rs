//! What has to change at one path for an item to be in place, or to be gone.

use std::path::Path;

use super::record::{ManagedPart, OriginalFile, Placed};
use super::{seal, symlink};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::base::text::Document;
use crate::delivery::external::{self, FileChange};
use crate::harness::driver::calls;
use crate::harness::driver::routes::{LinkContent, LinkItem};
use crate::harness::edit::{block, json, members, toml};
use crate::home::entry::Entry;

fn read(fs: &dyn Fs, path: &Path) -> Result<Entry> {
    external::read(fs, path, limits::SETTINGS_BYTES)
}

pub(super) struct LinkChange {
    pub file: FileChange,
    /// Whether the item was not there at all, rather than out of date.
    pub was_missing: bool,
    /// Whether bytes that Mosaic did not write would be lost, so that the file is saved first.
    pub saves: bool,
}

impl LinkChange {
    fn new(path: &Path, before: Entry, after: Entry) -> Self {
        let was_missing = before.is_absent();
        let file = FileChange { path: path.to_owned(), before, after, folder_mode: fs::PRIVATE_DIR };
        Self { file, was_missing, saves: false }
    }

    /// Has any edit saved, at a path that is wholly Mosaic's.
    fn saving_edits(mut self, fs: &dyn Fs, last: Option<&Placed>) -> Self {
        let is_ours = |bytes| {
            matches!(last, Some(Placed::File { digests }) if digests.contains(&Digest::of(bytes)))
                || seal::vouches_for(fs, &self.file.path, bytes)
        };
        self.saves = self.file.is_needed() && self.file.before.bytes().is_some_and(|bytes| !is_ours(bytes));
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
            // A symlink of the user's is written through, and one of Mosaic's is replaced.
            let before = match last {
                Some(Placed::Symlink) => external::read_unfollowed(fs, path)?,
                _ => read(fs, path)?,
            };
            let after = before.rewritten(text.clone().into_bytes(), fs::PRIVATE_FILE);
            Ok((
                LinkChange::new(path, before, after).saving_edits(fs, last),
                Placed::File { digests: [Digest::of(text)].into() },
            ))
        }
        LinkContent::Symlink(target) => {
            let before = external::read_unfollowed(fs, path)?;
            let after = symlink::wanted(fs, path, &before, target)?;
            Ok((LinkChange::new(path, before, after).saving_edits(fs, last), Placed::Symlink))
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
        LinkContent::Members(wanted) => put_part(fs, path, last, |text| {
            let earlier = match last {
                Some(Placed::Part { part: ManagedPart::Members(earlier), .. }) => &earlier[..],
                _ => &[],
            };
            Ok((members::set(text, wanted, earlier, path)?, ManagedPart::Members(wanted.clone())))
        }),
    }
}

fn put_part(
    fs: &dyn Fs,
    path: &Path,
    last: Option<&Placed>,
    edit: impl Fn(&str) -> Result<(String, ManagedPart)>,
) -> Result<(LinkChange, Placed)> {
    let before = read(fs, path)?;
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
                // A home that is gone left this, and the record of how the file was went with it.
                true if is_blank(&residue) => OriginalFile::Absent,
                true => OriginalFile::Present,
                false => OriginalFile::of(original, &residue),
            }
        }
    };
    let after = before.rewritten(bytes, fs::PRIVATE_FILE);
    let mut change = LinkChange::new(path, before, after);
    if change.file.is_needed() {
        change.was_missing = !holds(&part, &old, path)?;
        let earlier = if let Some(Placed::Part { part, .. }) = last { part } else { &part };
        change.saves = loses_edit(earlier, &old, &new, path)?;
    }
    Ok((change, Placed::Part { part, origin }))
}

pub(super) fn take_back(fs: &dyn Fs, path: &Path, placed: &Placed) -> Result<LinkChange> {
    let Placed::Part { part, origin } = placed else {
        return Ok(LinkChange::new(path, external::read_unfollowed(fs, path)?, Entry::Absent)
            .saving_edits(fs, Some(placed)));
    };
    // A link that leads nowhere holds nothing of Mosaic's.
    let before = read(fs, &fs::resolve(fs, path)?)?;
    let Some(bytes) = before.bytes() else {
        return Ok(LinkChange::new(path, Entry::Absent, Entry::Absent));
    };
    let (residue, saves) = without(part, bytes, path)?;
    let after = if *origin == OriginalFile::Absent
        && is_blank(&residue)
        && fs::kind_of(fs, path)? == Some(Kind::File)
    {
        Entry::Absent
    } else if residue == bytes {
        before.clone()
    } else {
        before.rewritten(origin.restore(residue), fs::PRIVATE_FILE)
    };
    Ok(LinkChange { saves, ..LinkChange::new(path, before, after) })
}

/// Returns the file's bytes without Mosaic's part, and whether someone had edited that part.
fn without(part: &ManagedPart, bytes: &[u8], path: &Path) -> Result<(Vec<u8>, bool)> {
    let document = Document::decode(bytes, path)?;
    let old = document.text();
    let new = match part {
        ManagedPart::Block => block::remove(&old, path)?,
        ManagedPart::Hooks => json::set_handlers(&old, &[], path)?,
        ManagedPart::Entries(written) => {
            // Other machines that share the file have entries for their own paths, which go with the hooks.
            let mut all = toml::marked_entries(&old);
            all.retain(|entry| entry.names_a_path() && written.iter().all(|own| own.key != entry.key));
            all.extend(written.iter().cloned());
            toml::set_entries(&old, &[], Some(&all), path)?.0
        }
        ManagedPart::Members(written) => members::set(&old, &[], written, path)?,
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
        ManagedPart::Members(written) => {
            let file = json::parse(text, path)?;
            written.iter().any(|member| member.found_in(&file).is_some())
        }
    })
}

/// Whether someone had edited Mosaic's part in `old`, which `new` replaces.
fn loses_edit(part: &ManagedPart, old: &str, new: &str, path: &Path) -> Result<bool> {
    Ok(match part {
        ManagedPart::Block => block::find(old, path)?.is_some_and(|block| block.was_edited()),
        ManagedPart::Hooks => !json::marked_groups(&json::parse(old, path)?).all(calls::is_unedited_group),
        ManagedPart::Entries(written) => toml::loses_additions(written, old, new),
        ManagedPart::Members(written) => {
            let file = json::parse(old, path)?;
            written.iter().any(|member| member.is_edited_in(&file))
        }
    })
}

fn is_blank(bytes: &[u8]) -> bool {
    let visible: Vec<_> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    matches!(&visible[..], b"" | b"{}")
}

//! The decision table: what to do at one path, from three facts.

use crate::base::digest::Digest;
use crate::home::entry::{Entry, File};
use crate::home::manifest::InstalledFile;
use crate::home::plan::Reason;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SyncAction {
    Leave,
    /// Write the shipped file, or remove the path if none is shipped. The old bytes are Mosaic's own.
    Overwrite(Reason),
    /// Save the old bytes, which are not Mosaic's, and then overwrite them.
    SaveFirst(Reason),
}

/// Decides by the files' content, never by their size or modification time.
pub(crate) fn decide(
    last_written: Option<&InstalledFile>,
    on_disk: &Entry,
    shipped: Option<&File>,
) -> SyncAction {
    use SyncAction::{Leave, Overwrite, SaveFirst};
    match (last_written, on_disk, shipped) {
        // Only files in the manifest are ever deleted.
        (None, _, None) | (Some(_), Entry::Absent | Entry::Dir { .. }, None) => Leave,

        (None, Entry::Absent, Some(_)) => Overwrite(Reason::New),
        (Some(_), Entry::Absent, Some(_)) => Overwrite(Reason::Missing),

        (_, Entry::File(found), Some(new)) if found.bytes() == new.bytes() => {
            if found.is_executable() == new.is_executable() { Leave } else { Overwrite(Reason::ModeChanged) }
        }
        (Some(last), Entry::File(found), Some(_)) if found.digest() == last.digest => {
            Overwrite(Reason::Outdated)
        }
        (Some(last), Entry::File(found), None) if found.digest() == last.digest => Overwrite(Reason::Dropped),

        // Git converts line ends on checkout, and that is no edit. A script needs its own back in order to run.
        (_, Entry::File(found), Some(new)) if differs_in_line_ends(found, new.digest()) => {
            if new.is_executable() || found.is_executable() { Overwrite(Reason::Outdated) } else { Leave }
        }
        (Some(last), Entry::File(found), _) if differs_in_line_ends(found, last.digest) => {
            Overwrite(if shipped.is_some() { Reason::Outdated } else { Reason::Dropped })
        }

        (Some(_), Entry::File(_), Some(_)) => SaveFirst(Reason::Edited),
        (Some(_), Entry::File(_) | Entry::Symlink { .. }, None) => SaveFirst(Reason::DroppedEdited),
        (None, Entry::File(_), Some(_)) => SaveFirst(Reason::Unrecorded),
        (_, Entry::Symlink { .. }, Some(_)) => SaveFirst(Reason::Symlink),
        (_, Entry::Dir { .. }, Some(_)) => SaveFirst(Reason::InTheWay),
    }
}

fn differs_in_line_ends(found: &File, original: Digest) -> bool {
    let lines = found.bytes().split_inclusive(|&byte| byte == b'\n');
    let with_line_feeds =
        lines.flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |line| [line, b"\n"]));
    Digest::of(with_line_feeds.collect::<Vec<_>>().concat()) == original
}

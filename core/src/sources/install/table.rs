//! The decision table: what to do at one path, from three facts.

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

        (Some(_), Entry::File(_), Some(_)) => SaveFirst(Reason::Edited),
        (Some(_), Entry::File(_) | Entry::Symlink { .. }, None) => SaveFirst(Reason::DroppedEdited),
        (None, Entry::File(_), Some(_)) => SaveFirst(Reason::Unrecorded),
        (_, Entry::Symlink { .. }, Some(_)) => SaveFirst(Reason::Symlink),
        (_, Entry::Dir { .. }, Some(_)) => SaveFirst(Reason::InTheWay),
    }
}

//! The decision table: what to do at one path, from three facts.

use crate::home::entry::{Entry, File};
use crate::home::manifest::InstalledFile;
use crate::home::plan::Reason;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SyncAction {
    Leave,
    /// Put the shipped file there, or with none remove what is. The bytes that go are Mosaic's own.
    Overwrite(Reason),
    /// The same, but the bytes that go are not Mosaic's, so they are saved first.
    SaveFirst(Reason),
}

/// Content decides, never size or time.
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

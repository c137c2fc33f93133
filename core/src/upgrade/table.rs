//! The decision table: what to do at one path, from three facts.

use crate::manifest::Record;
use crate::node::{File, Node};
use crate::plan::Reason;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Leave,
    /// Put the shipped file there, or with none remove what is. The bytes that go are Mosaic's own.
    Overwrite(Reason),
    /// The same, but the bytes that go are not Mosaic's, so they are saved first.
    SaveFirst(Reason),
}

/// Content decides, never size or time.
pub fn decide(last_written: Option<&Record>, on_disk: &Node, shipped: Option<&File>) -> Verdict {
    use Verdict::{Leave, Overwrite, SaveFirst};
    match (last_written, on_disk, shipped) {
        // Only files in the manifest are ever deleted.
        (None, _, None) | (Some(_), Node::Absent | Node::Dir { .. }, None) => Leave,

        (None, Node::Absent, Some(_)) => Overwrite(Reason::New),
        (Some(_), Node::Absent, Some(_)) => Overwrite(Reason::Missing),

        (_, Node::File(found), Some(new)) if found.bytes() == new.bytes() => {
            if found.is_executable() == new.is_executable() { Leave } else { Overwrite(Reason::ModeChanged) }
        }
        (Some(last), Node::File(found), Some(_)) if found.digest() == last.digest => {
            Overwrite(Reason::Outdated)
        }
        (Some(last), Node::File(found), None) if found.digest() == last.digest => Overwrite(Reason::Dropped),

        (Some(_), Node::File(_), Some(_)) => SaveFirst(Reason::Edited),
        (Some(_), Node::File(_) | Node::Link { .. }, None) => SaveFirst(Reason::DroppedEdited),
        (None, Node::File(_), Some(_)) => SaveFirst(Reason::Unrecorded),
        (_, Node::Link { .. }, Some(_)) => SaveFirst(Reason::Symlink),
        (_, Node::Dir { .. }, Some(_)) => SaveFirst(Reason::InTheWay),
    }
}

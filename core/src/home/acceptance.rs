//! An `[[accept]]` table, as users write it in their settings and in a repository's.

use serde::Deserialize;

/// A finding that the user has looked at and wants to live with. The words are checked where findings are known, so
/// that a slip here never stops a launch.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub code: String,
    /// A file, or a folder with all that is in it.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub harness: Option<String>,
    /// This is for whoever reads the file next.
    pub reason: Option<String>,
}

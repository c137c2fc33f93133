//! The `apply_patch` format of Codex and OpenCode.

use std::path::Path;

use crate::guard::action::{Effect, PathChange};
use crate::guard::lookup::join;

const HEADERS: [(&str, Effect); 4] = [
    ("*** Add File:", Effect::Write),
    ("*** Update File:", Effect::Write),
    ("*** Move to:", Effect::Write),
    ("*** Delete File:", Effect::Remove),
];

pub(crate) fn changes_in_patch<'a>(
    patch: &'a str,
    folder: &'a Path,
) -> impl Iterator<Item = PathChange> + 'a {
    let mut in_hunk = false;
    patch.lines().filter_map(move |line| {
        // An indented header is accepted, except in a hunk, where a blank starts a line of context.
        let line = if in_hunk { line } else { line.trim_start() };
        let (header, path, effect) = HEADERS
            .iter()
            .find_map(|(header, effect)| Some((*header, line.strip_prefix(header)?, *effect)))?;
        in_hunk = matches!(header, "*** Update File:" | "*** Move to:");
        Some(PathChange { path: join(folder, path.trim()), effect })
    })
}

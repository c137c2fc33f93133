//! The files that an edit tool may reach when it corrects the path that it was given.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::lookup::{Lookup, join};
use crate::base::fs::Kind;

/// The tool itself searches 50 folders, but passes over ignored ones, which the guard cannot tell apart.
const MAX_FOLDERS: usize = 500;

/// `located` is the path as any other tool would read it.
pub(super) fn corrected(
    given: &str,
    located: PathBuf,
    folder: &Path,
    searches: bool,
    lookup: &Lookup,
) -> Vec<PathBuf> {
    let given = given.replace('\0', "");
    let exists = |path: &str| lookup.kind(&join(folder, path)).is_some();
    let is_literal = || !given.starts_with("@/") && exists(given.split('/').next().unwrap_or_default());
    let path = match given.strip_prefix('@') {
        Some(rest) if !exists(&given) && !is_literal() => rest.trim_start_matches(['/', '\\']),
        _ => &given,
    };
    let mut paths = vec![located, join(folder, path), join(folder, &percent_decoded(path))];
    if searches && !path.starts_with('/') && !exists(path) {
        paths.extend(search(&path.replace('\\', "/"), folder, lookup));
    }
    paths.dedup();
    paths
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let Some(byte) = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) else {
            return text.to_owned();
        };
        bytes.push(byte);
        bytes.extend(&part.as_bytes()[2..]);
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

/// Finds the files of that name whose path ends so, nearest first.
fn search(ending: &str, folder: &Path, lookup: &Lookup) -> Vec<PathBuf> {
    let wanted = ending.rsplit('/').next().unwrap_or_default();
    let mut found = Vec::new();
    let mut folders = VecDeque::from([folder.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        for (name, kind) in lookup.entries(&folder) {
            let path = folder.join(&name);
            if kind == Kind::Dir && name != ".git" && name != "node_modules" {
                folders.push_back(path);
            } else if name == wanted && path.to_string_lossy().ends_with(ending) {
                found.push(path);
            }
        }
    }
    found
}

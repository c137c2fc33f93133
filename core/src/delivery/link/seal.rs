//! Seals: digests that travel with Mosaic's files, so that any machine can tell them from an edit without a record.
//!
//! A folder of Mosaic's own has one list of digests, since JSON takes no comment. A lone file ends in a comment.

use std::path::{Path, PathBuf};

use crate::base::digest::Digest;
use crate::base::fs::Fs;
use crate::base::{limits, text};
use crate::harness::driver::routes::{LinkContent, LinkItem};

const LIST: &str = ".mosaic-seal";
const HEADING: &str = "# By these digests, Mosaic tells the files that it wrote here from your edits.\n";
const LABEL: &str = "mosaic-seal";

/// A list stands at most this many folders above a file in it.
const DEPTH: usize = 3;

/// Git may have changed the line ends, which is no edit.
fn digest(text: &str) -> String {
    format!("{:.16}", Digest::of(text.replace("\r\n", "\n")))
}

fn comment_for(path: &Path, text: &str) -> Option<String> {
    let opening = match path.extension()?.to_str()? {
        "js" => "//",
        "sh" | "toml" => "#",
        _ => return None,
    };
    Some(format!("{opening} {LABEL} {}", digest(text)))
}

fn list_line(name: &Path, text: &str) -> String {
    format!("{} {}", digest(text), name.display())
}

/// Seals the whole files that a link puts in the config folder `dir`. `own_paths` are relative to that.
pub(super) fn add(items: &mut Vec<LinkItem>, dir: &Path, own_paths: &[&str]) {
    let mut lists: Vec<(PathBuf, String)> =
        own_paths.iter().map(|own| (dir.join(own), String::new())).collect();
    for LinkItem { path, content } in items.iter_mut() {
        let LinkContent::File(text) = content else { continue };
        match lists.iter_mut().find_map(|(own, list)| Some((path.strip_prefix(own).ok()?, list))) {
            Some((name, _)) if name.as_os_str().is_empty() => {
                let comment = comment_for(path, text);
                text.extend(comment.map(|comment| comment + "\n"));
            }
            Some((name, list)) => *list += &(list_line(name, text) + "\n"),
            None => {}
        }
    }
    for (folder, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        items.push(LinkItem {
            path: folder.join(LIST),
            content: LinkContent::File(HEADING.to_owned() + &list),
        });
    }
}

/// Whether a seal shows that Mosaic wrote these very bytes at this path.
pub(super) fn vouches_for(fs: &dyn Fs, path: &Path, bytes: &[u8]) -> bool {
    let text = text::lossy(bytes);
    let (body, last_line) = text.split_at(text.trim_end().rfind('\n').map_or(0, |end| end + 1));
    let is_listed_in = |folder: &Path| {
        let line = list_line(path.strip_prefix(folder).unwrap_or(path), &text);
        let list = fs.read(&folder.join(LIST), limits::LAYER_BYTES);
        list.is_ok_and(|list| text::lossy(&list.bytes).lines().any(|listed| listed == line))
    };
    path.ends_with(LIST)
        || comment_for(path, body).is_some_and(|comment| comment == last_line.trim_end())
        || path.ancestors().skip(1).take(DEPTH).any(is_listed_in)
}

/// Whether a file is or has a seal, sound or not. The first release wrote none.
pub(super) fn is_in(path: &Path, text: &str) -> bool {
    path.ends_with(LIST) || text.contains(LABEL)
}

//! The one way in for every text file that users edit.

mod document;
pub(crate) mod front_matter;
pub(crate) mod git_config;
pub mod prose;
pub(crate) mod references;
pub mod secret_settings;
pub mod secrets;
pub(crate) mod statements;
pub mod structure;
pub mod template;
pub mod tokens;
pub mod toml;

use std::path::Path;

pub use document::Document;

use crate::Result;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;

/// Turns bytes into text whatever they hold, for input that Mosaic only looks through.
pub fn lossy(bytes: &[u8]) -> String {
    Document::decode_lossy(bytes).into_raw()
}

/// Reads a layer's clean text: no byte order mark, `\n` line ends and a final newline. A missing file gives `None`.
pub fn read(fs: &dyn Fs, path: &Path) -> Result<Option<String>> {
    Ok(read_document(fs, path, limits::LAYER_BYTES)?.map(Document::into_text))
}

pub fn read_document(fs: &dyn Fs, path: &Path, limit: u64) -> Result<Option<Document>> {
    fs::read_if_present(fs, path, limit)?.map(|file| Document::decode(&file.bytes, path)).transpose()
}

/// Lists the names in a folder that end in `suffix`, in order, without hidden and junk files.
pub fn names_in(fs: &dyn Fs, dir: &Path, suffix: &str) -> Result<Vec<String>> {
    let wanted = |(name, _): (String, Kind)| (name.ends_with(suffix) && is_visible(&name)).then_some(name);
    Ok(fs::list_if_present(fs, dir)?.into_iter().filter_map(wanted).collect())
}

/// Tells a name that the user chose from that of a hidden or junk file.
pub fn is_visible(name: &str) -> bool {
    !name.starts_with('.') && !fs::is_junk(name)
}

/// Whether a glob matches a `/`-separated path, or a folder that the path is in.
pub(crate) fn matches_or_is_below(glob: &str, path: &str) -> bool {
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.chain([path]).any(|candidate| fast_glob::glob_match(glob, candidate))
}

/// Finds a text in another several times as fast as `str::find`, for the searches that pass over every skill at a launch.
pub(crate) fn find(text: &str, wanted: &str) -> Option<usize> {
    memchr::memmem::find(text.as_bytes(), wanted.as_bytes())
}

/// Returns the line, counted from 1, that holds a byte offset.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> u32 {
    text.as_ref().iter().take(offset).filter(|&&byte| byte == b'\n').count() as u32 + 1
}

/// Returns the candidate that a mistyped word most likely meant.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored =
        candidates.into_iter().map(|known| (strsim::jaro_winkler(&word, &known.to_lowercase()), known));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// Words a hint for a word that is not among `known`.
pub fn suggest(word: &str, known: &[&str]) -> String {
    match closest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

//! Taking the user's text out of an instruction file and putting it back, around any block of a link's.

use std::ops::Range;
use std::path::Path;

use crate::Result;
use crate::base::fs::{self, Fs};
use crate::base::limits;
use crate::base::text::Document;
use crate::base::text::statements::KnownStatements;
use crate::delivery::external::{self, FileChange};
use crate::harness::edit::block;
use crate::home::entry::Entry;

struct ProseFile {
    entry: Entry,
    document: Document,
    text: String,
    /// This is empty where there is no block.
    block: Range<usize>,
}

impl ProseFile {
    fn read(fs: &dyn Fs, path: &Path) -> Result<Self> {
        let entry = external::read(fs, path, limits::SETTINGS_BYTES)?;
        let document = Document::decode(entry.bytes().unwrap_or_default(), path)?;
        let text = document.text();
        let block = block::find(&text, path)?.map_or(0..0, |block| block.span);
        Ok(Self { entry, document, text, block })
    }

    fn block(&self) -> &str {
        &self.text[self.block.clone()]
    }

    fn with_block(&self, block: &str) -> String {
        [&self.text[..self.block.start], block, &self.text[self.block.end..]].concat()
    }

    fn change(self, path: &Path, after: Entry) -> FileChange {
        FileChange { path: path.to_owned(), before: self.entry, after, folder_mode: fs::PRIVATE_DIR }
    }
}

/// There is no change unless the user's text is still that of the copy.
pub(super) fn removal(fs: &dyn Fs, path: &Path, copy: &Path) -> Result<Option<FileChange>> {
    let current = ProseFile::read(fs, path)?;
    if current.with_block("") != ProseFile::read(fs, copy)?.with_block("") {
        return Ok(None);
    }
    let after = match current.block() {
        "" => Entry::Absent,
        block => current.entry.rewritten(current.document.rewrite(block), fs::PRIVATE_FILE),
    };
    Ok(Some(current.change(path, after)))
}

/// Whatever was written there since stays, behind what it lacks of the copy.
pub(super) fn restoration(fs: &dyn Fs, path: &Path, copy: &Path) -> Result<FileChange> {
    let current = ProseFile::read(fs, path)?;
    let saved = ProseFile::read(fs, copy)?;
    let later = current.with_block("");
    let after = if later.trim().is_empty() {
        saved.entry.rewritten(saved.document.rewrite(&saved.with_block(current.block())), fs::PRIVATE_FILE)
    } else {
        match KnownStatements::of(&later).new_in(&saved.with_block("")) {
            missing if missing.is_empty() => current.entry.clone(),
            missing => {
                let text = format!("{}{missing}\n{later}", current.block());
                current.entry.rewritten(current.document.rewrite(&text), fs::PRIVATE_FILE)
            }
        }
    };
    Ok(current.change(path, after))
}

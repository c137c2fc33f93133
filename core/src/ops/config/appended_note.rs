//! A note that the user added at the end of a file lands in its last section. Setting that section must not take it.

use crate::Result;
use crate::base::digest::Digest;
use crate::base::notice::{Notice, NoticeCode};
use crate::home::entry::{File, State};
use crate::home::fields::Field;
use crate::home::plan::Plan;
use crate::home::store::Store;
use crate::home::store::journal::{self, Journal};

const HEADING: &str = "## Notes";

/// Returns the text with any such note under a heading of its own, where no field holds it.
pub(super) fn set_apart(
    plan: &mut Plan,
    field: &Field,
    found: Option<&File>,
    mut text: String,
) -> Result<String> {
    let Some((file, section)) = found.zip(field.as_last_section(&text)) else { return Ok(text) };
    let store = plan.home.store;
    let added =
        last_written(store, field.section.file())?.and_then(|digest| lines_added(file.bytes(), digest));
    let start = match added {
        Some(lines) => text.len() - text.split_inclusive('\n').rev().take(lines).map(str::len).sum::<usize>(),
        // Without a record, the first paragraph is taken for the value.
        None => section.first_block_end,
    };
    if section.start <= start && field.get(&text[..start]) != field.get(&text) {
        text = format!(
            "{}\n\n{HEADING}\n\n{}",
            text[..start].trim_end(),
            text[start..].trim_start_matches('\n')
        );
        let message =
            format!("what you added at the end of {} is now under `{HEADING}`", field.section.file());
        plan.notify(Notice::new(NoticeCode::Review, message).at(store.path(field.section.file())));
    }
    Ok(text)
}

/// Finds the digest that the file had after the newest change to it that the history still holds.
fn last_written(store: &Store, name: &str) -> Result<Option<Digest>> {
    let journals = journal::committed_ids(store)?.into_iter().rev();
    let journals = journals.filter_map(|id| Journal::read(store, &journal::committed(store, id)).ok());
    let newest = journals.flat_map(|journal| journal.entries).find(|entry| entry.path.as_str() == name);
    Ok(newest
        .and_then(|entry| if let State::File { digest, .. } = entry.after { Some(digest) } else { None }))
}

/// Counts the lines that follow the bytes with this digest, if the file starts with such bytes.
fn lines_added(bytes: &[u8], digest: Digest) -> Option<usize> {
    let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    Digest::of_each_prefix(lines.iter().copied())
        .position(|prefix| prefix == digest)
        .map(|last| lines.len() - last - 1)
}

//! What a harness still reads from the files that were imported, so that the contract need not repeat it.

use crate::base::fs;
use crate::base::text::statements::KnownStatements;
use crate::harness::{Harness, own_instructions};
use crate::home::imports::{ImportsRecord, Original};
use crate::home::store::Store;

/// Finds what the harness says by itself, if it still reads a file that was imported. Whatever cannot be read counts
/// for nothing, since twice is waste and never is a fault.
pub(super) fn of(store: &Store, harness: Harness) -> Option<KnownStatements> {
    let is_still_read = |original: &Original| {
        original.is_prose
            && original.readers.iter().any(|name| name == harness.name())
            && fs::exists(store.fs, &store.context.absolute(&original.path)) == Ok(true)
    };
    ImportsRecord::read(store).ok()?.originals.iter().find(|original| is_still_read(original))?;
    let mut known = KnownStatements::default();
    for file in own_instructions::of(store, harness).read {
        known.add(&file.text);
    }
    Some(known)
}

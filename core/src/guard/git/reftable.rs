//! Finds one ref in git's reftable format, where a repository has no file for each ref.

use std::path::Path;

use crate::guard::lookup::Lookup;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum RefValue {
    Deleted,
    Object,
    Symbolic(String),
}

/// The newest table that has the name decides.
pub(super) fn find(lookup: &Lookup, git_dir: &Path, name: &str) -> Option<RefValue> {
    let folder = git_dir.join("reftable");
    let tables = lookup.text(&folder.join("tables.list"))?;
    let mut newest_first =
        tables.lines().rev().filter(|table| table.ends_with(".ref") && !table.contains('/'));
    newest_first.find_map(|table| find_in_table(&lookup.bytes(&folder.join(table))?, name.as_bytes()))
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

/// Git's variable-length integers add one for each byte that continues.
fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *bytes.split_off_first()?;
        number = number.checked_add(usize::from(byte & 0x7f))?;
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}

fn find_in_table(table: &[u8], wanted: &[u8]) -> Option<RefValue> {
    let (mut position, hash_length) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        _ => (28, if table.get(24..28)? == b"s256" { 32 } else { 20 }),
    };
    // The first block's length counts the table's header too.
    let mut block_start = 0;
    while *table.get(position)? == b'r' {
        let end = block_start + big_endian(table.get(position + 1..position + 4)?);
        let (body, restarts) = table.get(position + 4..end)?.split_last_chunk::<2>()?;
        let mut records = body.get(..body.len().checked_sub(3 * big_endian(restarts))?)?;
        let mut name = Vec::new();
        while !records.is_empty() {
            let value = read_record(&mut records, &mut name, hash_length)?;
            // Names are in order.
            if name.as_slice() >= wanted {
                return (name == wanted).then_some(value);
            }
        }
        position = end + table[end..].iter().take_while(|padding| **padding == 0).count();
        block_start = position;
    }
    None
}

/// A record spells only the end of its name, after what it shares with the one before.
fn read_record(records: &mut &[u8], name: &mut Vec<u8>, hash_length: usize) -> Option<RefValue> {
    name.truncate(varint(records)?);
    let length_and_kind = varint(records)?;
    name.extend(records.split_off(..length_and_kind >> 3)?);
    let _update_index = varint(records)?;
    match length_and_kind & 7 {
        0 => Some(RefValue::Deleted),
        hashes @ (1 | 2) => records.split_off(..hashes * hash_length).map(|_| RefValue::Object),
        3 => {
            let length = varint(records)?;
            Some(RefValue::Symbolic(String::from_utf8_lossy(records.split_off(..length)?).into_owned()))
        }
        _ => None,
    }
}

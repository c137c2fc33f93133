//! Sizes past which input is refused, quickly and by name.

const MIB: u64 = 1024 * 1024;

pub const LAYER_BYTES: u64 = MIB;
pub const CONTRACT_BYTES: u64 = 4 * MIB;
pub const SOURCE_BYTES: u64 = 512 * MIB;
pub const SOURCE_FILES: usize = 50_000;
pub const HOOK_INPUT_BYTES: u64 = 16 * MIB;
/// Any other single file that Mosaic has to hold: one that it saves, or its own records.
pub const FILE_BYTES: u64 = SOURCE_BYTES;

/// A limit as messages spell it.
pub fn describe(bytes: u64) -> String {
    if bytes >= MIB && bytes.is_multiple_of(MIB) {
        format!("{} MiB", bytes / MIB)
    } else {
        format!("{bytes} bytes")
    }
}

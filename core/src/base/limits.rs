//! Sizes past which input is refused, quickly and by name.

const MIB: u64 = 1024 * 1024;

/// Any one file of text that users write for Mosaic: a layer, a policy or Mosaic's own settings.
pub const LAYER_BYTES: u64 = MIB;
pub const CONTRACT_BYTES: u64 = 4 * MIB;
/// All the layers and guide overlays of a home, which `doctor` holds together.
pub const HOME_TEXT_BYTES: u64 = 8 * MIB;
/// The instruction files that one harness reads by itself, with their imports.
pub const INSTRUCTION_BYTES: u64 = 8 * MIB;
pub const INSTRUCTION_FILES: usize = 500;
/// A harness's settings file, or any other of its files that a link edits.
pub const SETTINGS_BYTES: u64 = 16 * MIB;
/// The files of a skill that a harness needs copies of. Each refresh of its link reads them.
pub const COPIED_SKILL_BYTES: u64 = 16 * MIB;
pub const HOOK_INPUT_BYTES: u64 = 16 * MIB;
/// The brackets, separators and line ends in one JSON or TOML text. Parsed, each takes up to a kilobyte.
pub const STRUCTURE_MARKS: usize = 200_000;
pub const SOURCE_BYTES: u64 = 512 * MIB;
pub const SOURCE_FILES: usize = 50_000;
/// One pack's policy, with its instructions that always hold. Every request or tool call pays for them.
pub const PACK_RESIDENT_BYTES: u64 = MIB;
/// The skills, commands and subagents that one `import` takes in.
pub const IMPORT_BYTES: u64 = 64 * MIB;
/// `lint` also reads the files beside a source that are not installed.
pub const LINT_FILES: usize = 2 * SOURCE_FILES;
/// All the text that `lint` holds together. One file of it may be as large as a contract.
pub const LINT_TEXT_BYTES: u64 = 64 * MIB;
/// The files and folders that `doctor --repo-only` walks past.
pub const REPOSITORY_FILES: usize = 1_000_000;
/// One of Mosaic's own records. That of the largest source's install takes under half of this.
pub const RECORD_BYTES: u64 = 64 * MIB;
/// A preview page that is read from a file.
pub const PAGE_BYTES: u64 = 64 * MIB;
/// A file that Mosaic only copies: one that it saves or restores, or its own program.
pub const FILE_BYTES: u64 = SOURCE_BYTES;
pub const LOCK_WAIT: std::time::Duration = std::time::Duration::from_secs(60);

/// A limit as messages spell it.
pub fn describe(bytes: u64) -> String {
    if bytes >= MIB && bytes.is_multiple_of(MIB) {
        format!("{} MiB", bytes / MIB)
    } else {
        format!("{bytes} bytes")
    }
}

//! The home's well-known paths, and who owns which.
//!
//! Ownership is decided here and never by a source, which could otherwise claim the user's files.

use crate::Result;

pub const CONSTITUTION: &str = "CONSTITUTION.md";
pub const DISPATCHER: &str = "AGENTS.md";
pub const STANDARDS: &str = "STANDARDS.md";
pub const SOUL: &str = "SOUL.md";
pub const USER: &str = "USER.md";
pub const TOOLS: &str = "TOOLS.md";
pub const SETTINGS: &str = "mosaic.toml";
pub const LOCAL_SETTINGS: &str = "mosaic.local.toml";
pub const GIT_IGNORE: &str = ".gitignore";
pub const POLICY: &str = "policy";
pub const GUIDES: &str = "guides";
pub const INSTRUCTIONS: &str = "instructions";
pub const SKILLS: &str = "skills";
/// The earlier installer kept the user's own skills here.
pub const LOCAL_SKILLS: &str = "skills-local";
pub const COMMANDS: &str = "commands";
pub const AGENTS: &str = "agents";
pub const ASSET_FOLDERS: [&str; 5] = [INSTRUCTIONS, SKILLS, LOCAL_SKILLS, COMMANDS, AGENTS];
pub const PACKS: &str = "packs";
pub const PACK_LOCK: &str = "mosaic.lock";
pub const OVERLAY_SUFFIX: &str = ".local.md";

/// The folders that a source installs under their own names.
pub const DEPTH_FOLDERS: [&str; 7] =
    ["adapters", "examples", GUIDES, "profiles", "runtime", "templates", "tools"];
/// The folder of a source that installs to the home's root.
pub const DEFAULTS: &str = "defaults";

/// Names the layout of the home, for the earlier installer's tools.
pub const VERSION_FILE: &str = ".framework-version";
pub const LAYOUT_VERSION: u32 = 3;

/// Saved edits go to `saved/<number>/`.
pub const SAVED: &str = "saved";
/// A migration's backups go to `.backup-v<version>/`, or for the root files to `<name>.pre-constitution.bak`.
pub const BACKUP_PREFIX: &str = ".backup-v";
pub const ROOT_BACKUP_INFIX: &str = ".pre-constitution";

pub const STATE: &str = ".state";
pub const LOCK: &str = ".state/lock";
pub const STATE_IGNORE: &str = ".state/.gitignore";
pub const MANIFEST: &str = ".state/manifest.json";
pub const PIN: &str = ".state/pin.json";
pub const PRISTINE: &str = ".state/pristine";
pub const PACK_RECORDS: &str = ".state/packs";
pub const HISTORY: &str = ".state/history";
pub const LAUNCH_FILES: &str = ".state/launch";
pub const CACHE: &str = ".state/cache";
pub const IMPORTS_RECORD: &str = ".state/imports.json";
/// This has a numbered copy of each original that an import has set aside.
pub const ORIGINALS: &str = ".state/originals";
pub const LINKS_RECORD: &str = ".state/links.json";
/// This has a folder for each harness, with the linked files that hold personal text.
pub const LINK_FILES: &str = ".state/link";
pub const PROGRAM_FOLDER: &str = ".state/bin";
/// The copy of the binary that linked hooks call.
pub const PROGRAM: &str = if cfg!(windows) { ".state/bin/mosaic.exe" } else { ".state/bin/mosaic" };

/// What should never be in a repository, as git's patterns for the top of the home. None ends in `/`, so each
/// matches a symlink too.
pub const UNSHARED: [&str; 11] = [
    "credentials*",
    "memory",
    "sources",
    LOCAL_SETTINGS,
    "SOUL.local.md",
    "USER.local.md",
    SAVED,
    "saved-*",
    ".backup-v*",
    "*.pre-constitution*",
    STATE,
];

/// Whether a folder looks like the work of the earlier installer. `has` tells whether a path is in it.
pub fn has_predecessor_marker(has: impl Fn(&str) -> Result<bool>) -> Result<bool> {
    Ok(has(VERSION_FILE)? || has("bin/mosaic")? || (has(DISPATCHER)? && has(GUIDES)?))
}

pub fn runtime_note(harness: &str) -> String {
    format!("runtime/{harness}/RUNTIME.md")
}

pub fn is_runtime_note(path: &str) -> bool {
    let harness = path.strip_prefix("runtime/").and_then(|rest| rest.strip_suffix("/RUNTIME.md"));
    harness.is_some_and(|name| !name.contains('/'))
}

/// What a path's name alone says about it. Whether a [`Role::Shippable`] path is the framework's in a
/// given home is for that home's manifest to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Mosaic never opens, enters or copies it.
    Private,
    /// Persona, profile, tool notes, overlays, policy, instructions, skills, commands, subagents, settings and
    /// the packs that they name.
    User,
    /// Saved edits and migration backups.
    Saved,
    State,
    Shippable,
}

/// Ignores letter case, since the file system may.
pub fn role(path: &str) -> Role {
    let path = path.to_lowercase();
    let top = path.split('/').next().unwrap_or_default();
    let is = |names: &[&str]| names.iter().any(|name| top.eq_ignore_ascii_case(name));
    let numbered = top.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-');
    if top.starts_with("credentials") || is(&["memory", "sources"]) {
        Role::Private
    } else if top == STATE {
        Role::State
    } else if numbered == SAVED || top.starts_with(BACKUP_PREFIX) || top.contains(ROOT_BACKUP_INFIX) {
        Role::Saved
    } else if is(&[SOUL, USER, TOOLS, SETTINGS, LOCAL_SETTINGS, GIT_IGNORE, POLICY])
        || is(&ASSET_FOLDERS)
        || is(&[PACKS, PACK_LOCK])
        || path.split('/').any(|name| name.ends_with(OVERLAY_SUFFIX))
    {
        Role::User
    } else {
        Role::Shippable
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles() {
        let cases: [(Role, &[&str]); 5] = [
            (Role::Private, &["credentials", "credentials.json", "Memory/a.md", "sources/x/y"]),
            (
                Role::User,
                &["SOUL.md", "soul.md", "policy/a.md", "guides/X.local.md", "mosaic.toml", "TOOLS.md/x"],
            ),
            (
                Role::Saved,
                &["saved/1/AGENTS.md", "saved-2/x", ".backup-v2/x", "AGENTS.md.pre-constitution.bak"],
            ),
            (Role::State, &[".state", ".STATE/manifest.json"]),
            (
                Role::Shippable,
                &["AGENTS.md", "guides/MEMORY.md", "templates/SOUL.md", "tools/credentials.sh"],
            ),
        ];
        for (expected, paths) in cases {
            for path in paths {
                assert_eq!(role(path), expected, "{path}");
            }
        }
    }
}

//! One skill, command, subagent or scoped instruction, as its file has it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::text::front_matter::FrontMatter;

pub(crate) const SKILL_FILE: &str = "SKILL.md";
/// The Agent Skills format allows no more, and Codex drops a skill that has more.
const NAME_CHARACTERS: usize = 64;
const BORROWED_DESCRIPTION_CHARACTERS: usize = 200;

/// What Mosaic delivers besides the contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum AssetKind {
    Skill,
    Command,
    Subagent,
    /// An instruction that holds only for some paths.
    Instruction,
    /// An MCP server.
    Server,
}

impl AssetKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Subagent => "subagent",
            Self::Instruction => "instruction",
            Self::Server => "server",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Asset {
    pub kind: AssetKind,
    /// A command in a subfolder is `folder:name`, and an instruction's name is its path on its shelf.
    pub name: String,
    pub pack: Option<String>,
    /// Whether it may bring what runs by itself: inline shell, hooks and pre-approved tools.
    pub is_trusted: bool,
    /// Whether it comes from a shelf that holds only in some folders.
    pub is_scoped: bool,
    pub has_shell: bool,
    pub file: PathBuf,
    pub front: FrontMatter,
    /// Whether the file is UTF-8 without a byte order mark, which some harnesses insist on.
    pub is_plain_text: bool,
    /// The whole file, clean.
    pub text: String,
}

impl Asset {
    pub(crate) fn body(&self) -> &str {
        &self.text[self.front.body_start..]
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Most harnesses drop what has no description, so the first line stands in for one.
    pub(crate) fn description(&self) -> String {
        self.front.line("description").unwrap_or_else(|| {
            let mut lines = self.body().lines().map(|line| line.trim_start_matches('#').trim());
            let first = lines.find(|line| !line.is_empty()).unwrap_or(&self.name);
            first.chars().take(BORROWED_DESCRIPTION_CHARACTERS).collect()
        })
    }

    /// Lists the fields that it sets, other than the `known` ones.
    pub(crate) fn other_fields<'a>(&'a self, known: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let set = self.front.fields.iter().filter(|(_, value)| !value.is_null());
        set.map(|(key, _)| key.as_str()).filter(|key| !known.contains(key))
    }
}

/// Makes a name that can be typed, and that is safe as a file's name and as a key in any harness's settings.
pub(super) fn usable_name(name: &str) -> Option<String> {
    let words =
        name.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-");
    let name: String = joined.trim_start_matches('-').chars().take(NAME_CHARACTERS).collect();
    (!name.is_empty()).then_some(name)
}

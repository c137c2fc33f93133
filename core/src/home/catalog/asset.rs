//! One skill, command, subagent or scoped instruction, as its file has it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::path_scope::PathScope;
use super::template::{self, Segment};
use crate::base::text::front_matter::FrontMatter;

pub(crate) const SKILL_FILE: &str = "SKILL.md";
/// Of the fields that start or approve something, these are all that a pack may bring, once the user has seen them.
pub(crate) const REVIEWED_FIELDS: [&str; 3] = ["allowed-tools", "mcpServers", "permissionMode"];
/// Only a person may start a skill that sets this.
pub(crate) const MANUAL_FIELD: &str = "disable-model-invocation";
/// Fields that only describe, so that nothing is lost without them.
pub(crate) const DESCRIBING_FIELDS: [&str; 8] =
    ["author", "color", "compatibility", "description", "license", "metadata", "name", "version"];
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
    /// Whether the file itself reads as `text` in every harness. One with a byte order mark does not.
    pub is_verbatim: bool,
    /// The whole file, clean. `Stock::read_for_delivery` may cut it off after the front matter.
    pub text: String,
}

impl Asset {
    pub(crate) fn body(&self) -> &str {
        &self.text[self.front.body_start..]
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Gives the parts of a sentence for a skill that is delivered as a command, and so apart from its files.
    pub(crate) fn folder_note(&self) -> Vec<&str> {
        let folder = self.folder().to_str().filter(|_| self.kind == AssetKind::Skill);
        folder.map(|folder| vec!["\nThe files that this names are in ", folder, ".\n"]).unwrap_or_default()
    }

    /// Most harnesses drop what has no description, so the first line stands in for one.
    pub(crate) fn description(&self) -> String {
        self.front.line("description").unwrap_or_else(|| {
            let mut lines = self.body().lines().map(|line| line.trim_start_matches('#').trim());
            let first = lines.find(|line| !line.is_empty()).unwrap_or(&self.name);
            first.chars().take(BORROWED_DESCRIPTION_CHARACTERS).collect()
        })
    }

    /// Whether every harness takes the file as it is, under this name.
    pub(crate) fn is_well_formed(&self) -> bool {
        let text_of = |key: &str| self.front.fields.get(key).and_then(|value| value.as_str());
        self.is_verbatim
            && self.front.is_strict
            && text_of("name") == Some(&self.name)
            && text_of("description").is_some_and(|description| !description.trim().is_empty())
    }

    /// Whether this is a skill that no harness needs rewritten.
    pub(super) fn is_taken_as_it_is(&self) -> bool {
        self.kind == AssetKind::Skill
            && self.is_well_formed()
            && !self.has_shell
            && !self.front.is_on(MANUAL_FIELD)
            && self.other_fields(&DESCRIBING_FIELDS).next().is_none()
    }

    /// Gives the body with each piece of inline shell turned into a request to the model.
    pub(crate) fn body_without_shell(&self) -> String {
        let spell = |segment| match segment {
            Segment::Text(text) | Segment::Shell(text) => text.to_owned(),
            Segment::Arguments => "$ARGUMENTS".to_owned(),
            Segment::Argument(index) => format!("${index}"),
        };
        template::without_shell(self.body()).into_iter().map(spell).collect()
    }

    /// Words a scoped instruction for an agent that has just touched one of its files.
    pub(crate) fn as_message(&self) -> String {
        let patterns =
            PathScope::of(&self.front, &self.file).ok().flatten().map(|scope| scope.patterns.join(", "));
        let origin = self.pack.as_ref().map(|pack| format!(" of the pack {pack}")).unwrap_or_default();
        format!(
            "The Mosaic instructions `{}`{origin} hold from now on for files that match {}:\n\n{}",
            self.name,
            patterns.unwrap_or_default(),
            self.body().trim_start_matches('\n')
        )
    }

    /// Lists the fields that it sets, other than the `known` ones.
    pub(crate) fn other_fields<'a>(&'a self, known: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let set = self.front.fields.iter().filter(|(_, value)| !value.is_null());
        set.map(|(key, _)| key.as_str()).filter(|key| !known.contains(key))
    }
}

/// Makes a name that can be typed, and that is safe as a file's name and as a key in any harness's settings.
pub(crate) fn usable_name(name: &str) -> Option<String> {
    let words =
        name.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-");
    let name: String = joined.trim_start_matches('-').chars().take(NAME_CHARACTERS).collect();
    (!name.is_empty()).then_some(name)
}

//! A folder in which a harness keeps the user's own skills, commands or subagents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::config_dir::ConfigDir;
use super::own_command::Untranslatable;
use super::translation::Translation;
use crate::base::fs::{Fs, Kind};
use crate::base::text;
use crate::base::text::front_matter::FrontMatter;
use crate::home::catalog::walk::{FolderWalk, LINK_NAME};
use crate::home::catalog::{Asset, AssetKind, SKILL_FILE};

pub(crate) type MarkdownTranslator = fn(&Asset) -> Result<Translation, Untranslatable>;
pub(crate) type TomlTranslator = fn(name: &str, &Map<String, Value>) -> Result<Translation, Untranslatable>;

/// `import` copies what lies here, and Mosaic delivers no second item of a name that does.
pub(crate) struct OwnFolder {
    pub kind: AssetKind,
    pub path: PathBuf,
    pub depth: FolderDepth,
    pub format: OwnFormat,
    pub usage: FolderUsage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FolderDepth {
    OneLevel,
    Any,
    /// An item in a subfolder has a `/` in its name, which the home cannot give it.
    AnyNamedByPath,
}

#[derive(Clone, Copy)]
pub(crate) enum OwnFormat {
    Markdown(MarkdownTranslator),
    Toml(TomlTranslator),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FolderUsage {
    Read,
    /// The harness no longer reads it, so its names are free.
    Retired,
    /// It belongs to another harness, whose import covers it.
    Borrowed,
}

impl OwnFolder {
    pub(crate) fn markdown(
        kind: AssetKind,
        path: PathBuf,
        depth: FolderDepth,
        translate: MarkdownTranslator,
    ) -> Self {
        Self { kind, path, depth, format: OwnFormat::Markdown(translate), usage: FolderUsage::Read }
    }

    pub(crate) fn toml(kind: AssetKind, path: PathBuf, translate: TomlTranslator) -> Self {
        Self {
            kind,
            path,
            depth: FolderDepth::Any,
            format: OwnFormat::Toml(translate),
            usage: FolderUsage::Read,
        }
    }

    pub(crate) fn skills(path: PathBuf, depth: FolderDepth) -> Self {
        Self::markdown(AssetKind::Skill, path, depth, Translation::verbatim)
    }

    /// The skills in `.agents/skills` of what the harness takes for the user's home.
    pub(crate) fn shared_skills_in(home: &Path, depth: FolderDepth) -> Self {
        Self::markdown(AssetKind::Skill, home.join(".agents/skills"), depth, |skill| {
            Ok(Translation::verbatim(skill)?.staying("other programs read this folder too"))
        })
    }

    pub(crate) fn shared_skills(config_dir: &ConfigDir, depth: FolderDepth) -> Option<Self> {
        Some(Self::shared_skills_in(&config_dir.context.user_home().ok()?, depth))
    }

    /// Lists each name with its file. What cannot be read is left out, so Mosaic's own is delivered.
    pub(crate) fn names(&self, fs: &dyn Fs) -> BTreeMap<String, PathBuf> {
        let suffix = match self.format {
            OwnFormat::Markdown(_) => ".md",
            OwnFormat::Toml(_) => ".toml",
        };
        let mut names = BTreeMap::new();
        let mut walk = FolderWalk::new(fs, &self.path);
        walk.enter("").ok();
        while let Some((path, kind)) = walk.next_entry() {
            let may_be_folder = kind != Kind::File;
            let found = match self.kind {
                AssetKind::Skill if may_be_folder => named(fs, self.path.join(&path).join(SKILL_FILE), &path),
                AssetKind::Subagent => {
                    path.strip_suffix(suffix).and_then(|stem| named(fs, self.path.join(&path), stem))
                }
                AssetKind::Command => {
                    path.strip_suffix(suffix).map(|stem| (stem.replace('/', ":"), self.path.join(&path)))
                }
                _ => None,
            };
            if found.is_none() && may_be_folder && self.depth != FolderDepth::OneLevel && path != LINK_NAME {
                walk.enter(&path).ok();
            }
            names.extend(found);
        }
        names
    }
}

fn named(fs: &dyn Fs, file: PathBuf, path: &str) -> Option<(String, PathBuf)> {
    let text = text::read(fs, &file).ok()??;
    let name = FrontMatter::of(&text, Path::new("")).ok().and_then(|front| front.line("name"));
    Some((name.unwrap_or_else(|| path.rsplit('/').next().unwrap_or(path).to_owned()), file))
}

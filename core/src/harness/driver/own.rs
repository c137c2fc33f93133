//! Where a harness keeps the user's own skills, commands, subagents and servers, and what they are in the home's formats.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::config_dir::ConfigDir;
pub(crate) use super::own_command::Untranslatable;
use super::own_folder::{FolderDepth, FolderUsage, MarkdownTranslator, OwnFolder, OwnFormat, TomlTranslator};
use super::own_server::OwnServer;
pub(crate) use super::translation::{Translation, line_of};
use crate::base::text::front_matter::FrontMatter;
use crate::base::{fs, text};
use crate::harness::Harness;
use crate::harness::edit::json;
use crate::home::catalog::walk::{FolderWalk, LINK_NAME};
use crate::home::catalog::{Asset, AssetKind, Shelf, Stock};
use crate::{Error, Result};

pub(crate) struct OwnFiles {
    pub folders: fn(&ConfigDir) -> Vec<OwnFolder>,
    /// The commands and subagents that its settings define, if they can.
    pub assets_in_settings: Option<fn(&ConfigDir) -> Vec<OwnAsset>>,
    /// Reads the user's servers, without those of a link.
    pub servers: fn(&ConfigDir) -> Result<Vec<OwnServer>>,
    /// Whether a server of the user's keeps out one of Mosaic's that has its name.
    pub own_server_wins: bool,
    /// Another harness that reads this one's skills by itself.
    pub skills_also_read_by: Option<Harness>,
    /// The folder in which it finds instructions that hold for some paths, if it has such.
    pub scoped_rules: Option<&'static str>,
    pub unmoved: &'static [Unmoved],
}

/// Hooks, permissions and the like, which only their own harness understands.
pub(crate) struct Unmoved {
    pub what: &'static str,
    /// A file or a folder in the config folder.
    pub path: &'static str,
    /// The dotted key in that file, which is JSON or TOML. A folder has none.
    pub key: Option<&'static str>,
}

pub(crate) struct OwnAsset {
    pub kind: AssetKind,
    pub name: String,
    /// Its file, or a skill's folder.
    pub path: PathBuf,
    pub translation: Result<Translation, Untranslatable>,
}

/// What has been found in one config folder so far.
pub(crate) struct OwnAssets<'a> {
    pub config_dir: &'a ConfigDir<'a>,
    pub found: Vec<OwnAsset>,
    pub problems: Vec<Error>,
}

impl OwnFiles {
    pub(crate) fn assets_in<'a>(&self, config_dir: &'a ConfigDir<'a>) -> OwnAssets<'a> {
        let mut own = OwnAssets { config_dir, found: Vec::new(), problems: Vec::new() };
        for folder in (self.folders)(config_dir).iter().filter(|folder| folder.usage != FolderUsage::Borrowed)
        {
            match folder.format {
                OwnFormat::Markdown(translate) => own.markdown(folder, translate),
                OwnFormat::Toml(translate) => own.toml(folder.kind, &folder.path, translate),
            }
        }
        own.found.extend(self.assets_in_settings.into_iter().flat_map(|find| find(config_dir)));
        own
    }

    /// Finds the harness's own file that says just what a scoped instruction of the home's does.
    pub(crate) fn twin_of(&self, config_dir: &ConfigDir, rule: &Asset) -> Option<PathBuf> {
        let folder = self.scoped_rules.filter(|_| rule.kind == AssetKind::Instruction)?;
        let path = config_dir.dir.join(folder).join(format!("{}.md", rule.name));
        (text::read(config_dir.fs, &path).ok()?? == rule.text).then_some(path)
    }
}

impl OwnAssets<'_> {
    fn markdown(&mut self, own_folder: &OwnFolder, translate: MarkdownTranslator) {
        let &OwnFolder { kind, depth, path: ref folder, .. } = own_folder;
        let shelf = Shelf { pack: None, folder: folder.clone(), is_trusted: true, is_scoped: false };
        let mut stock = Stock::default();
        stock.add_folder(self.config_dir.fs, &shelf, kind, folder);
        self.problems.extend(stock.problems);
        for asset in stock.assets.iter().filter(|asset| asset.file.extension().is_some_and(|end| end == "md"))
        {
            let path = if kind == AssetKind::Skill { asset.folder() } else { &asset.file };
            let place = path.strip_prefix(folder).unwrap_or(path);
            if depth == FolderDepth::OneLevel && place.components().count() > 1 {
                continue;
            }
            let last_name = asset.name.rsplit([':', '/']).next().unwrap_or_default();
            let keeps_name = [path.file_name(), path.file_stem()].contains(&Some(last_name.as_ref()))
                || (kind == AssetKind::Subagent && asset.front.line("name").as_ref() == Some(&asset.name));
            // The catalog has filled in the paths that the file names by a placeholder, and the copy will lie elsewhere.
            let text = text::read(self.config_dir.fs, &asset.file)
                .ok()
                .flatten()
                .unwrap_or_else(|| asset.text.clone());
            let front = FrontMatter::of(&text, &asset.file).unwrap_or_default();
            let translation = translate(&Asset { text, front, ..Asset::clone(asset) }).map(|copy| match () {
                () if depth == FolderDepth::AnyNamedByPath && asset.folder() != folder => {
                    copy.staying("the copy has no `/` in its name")
                }
                () if !keeps_name => copy.staying("its name is not that of its file"),
                () => copy,
            });
            self.found.push(OwnAsset { kind, name: asset.name.clone(), path: path.to_owned(), translation });
        }
    }

    /// Adds an asset for each TOML file under a folder. It is named by its `name`, or else by its path.
    fn toml(&mut self, kind: AssetKind, folder: &Path, translate: TomlTranslator) {
        let mut walk = FolderWalk::new(self.config_dir.fs, folder);
        self.problems.extend(walk.enter("").err());
        while let Some((place, _)) = walk.next_entry() {
            let Some(stem) = place.strip_suffix(".toml") else {
                self.problems.extend((place != LINK_NAME).then(|| walk.enter(&place).err()).flatten());
                continue;
            };
            let path = folder.join(&place);
            match self.config_dir.toml(&path) {
                Ok(Value::Object(fields)) => {
                    let name =
                        fields.get("name").and_then(Value::as_str).filter(|_| kind == AssetKind::Subagent);
                    let name = name.map_or_else(|| stem.replace('/', ":"), str::to_owned);
                    self.found.push(OwnAsset { kind, translation: translate(&name, &fields), name, path });
                }
                other => self.problems.extend(other.err()),
            }
        }
    }
}

impl Unmoved {
    /// Finds it, if the user has any. A file that cannot be read is reported where its servers are.
    pub(crate) fn find(&self, config_dir: &ConfigDir) -> Option<PathBuf> {
        let path = config_dir.dir.join(self.path);
        let is_there = match self.key {
            None => {
                let names = fs::list_if_present(config_dir.fs, &path).ok()?;
                names.iter().any(|(name, _)| text::is_visible(name) && !name.contains(LINK_NAME))
            }
            Some(key) => {
                let file = if self.path.ends_with(".toml") {
                    config_dir.toml(&path)
                } else {
                    config_dir.json(&path)
                };
                has_own_entry(key.split('.').fold(&file.ok()?, |value, part| &value[part]))
            }
        };
        is_there.then_some(path)
    }
}

fn has_own_entry(value: &Value) -> bool {
    match value {
        Value::Object(_) if json::is_marked(value) => false,
        Value::Object(fields) => {
            fields.get("hooks").map_or_else(|| fields.values().any(has_own_entry), has_own_entry)
        }
        Value::Array(items) => items.iter().any(has_own_entry),
        value => !value.is_null(),
    }
}

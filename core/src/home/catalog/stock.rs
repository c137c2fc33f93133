//! Reading the assets that one folder holds.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::asset::{Asset, AssetKind, SKILL_FILE, usable_name};
use super::path_scope::PathScope;
use super::template;
use super::walk::{FolderWalk, LINK_NAME, markdown_under};
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::base::text::front_matter::FrontMatter;
use crate::base::text::{self, Document};
use crate::home::layout;
use crate::{Code, Error, Result};

/// A folder that is laid out like the home: the home itself, or an installed pack.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shelf {
    pub pack: Option<String>,
    pub folder: PathBuf,
    /// Whether its assets may bring what runs by itself.
    pub is_trusted: bool,
    /// Whether it holds only in some folders, so that no link can carry it.
    pub is_scoped: bool,
}

#[derive(Default)]
pub(crate) struct Stock {
    /// Where two share a name, the later one is meant.
    pub assets: Vec<Rc<Asset>>,
    pub problems: Vec<Error>,
    /// Whether to keep only the front matter of each skill that every harness takes as it is.
    drops_bodies: bool,
}

impl Stock {
    pub(crate) fn read(fs: &dyn Fs, shelf: &Shelf) -> Self {
        Self::default().filled(fs, shelf, |_| true)
    }

    /// Reads only what a launch or a link needs. Holding every skill's text would double the time of a launch.
    pub(crate) fn read_for_delivery(
        fs: &dyn Fs,
        shelf: &Shelf,
        is_wanted: impl Fn(AssetKind) -> bool,
    ) -> Self {
        Self { drops_bodies: true, ..Self::default() }.filled(fs, shelf, is_wanted)
    }

    fn filled(mut self, fs: &dyn Fs, shelf: &Shelf, is_wanted: impl Fn(AssetKind) -> bool) -> Self {
        // One listing spares a look for each folder that is not there.
        let names = fs.list(&shelf.folder).unwrap_or_default();
        for (folder, kind) in [
            (layout::INSTRUCTIONS, AssetKind::Instruction),
            (layout::AGENTS, AssetKind::Subagent),
            (layout::COMMANDS, AssetKind::Command),
            (layout::SKILLS, AssetKind::Skill),
            (layout::LOCAL_SKILLS, AssetKind::Skill),
        ] {
            if is_wanted(kind) && names.iter().any(|(name, _)| name == folder) {
                self.add_folder(fs, shelf, kind, &shelf.folder.join(folder));
            }
        }
        self
    }

    /// Adds the assets of one kind that a folder holds.
    pub(crate) fn add_folder(&mut self, fs: &dyn Fs, shelf: &Shelf, kind: AssetKind, folder: &Path) {
        if kind == AssetKind::Skill {
            return self.add_skills(fs, shelf, folder);
        }
        for path in markdown_under(fs, folder, &mut self.problems) {
            let stem = path.rsplit_once('.').map_or(&*path, |(stem, _)| stem);
            let is_readme = stem.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("readme"));
            let is_linked = kind == AssetKind::Subagent && path.starts_with(&format!("{LINK_NAME}/"));
            if kind == AssetKind::Instruction || !(is_readme || is_linked) {
                self.add(read(fs, shelf, kind, folder.join(&path), stem));
            }
        }
    }

    /// A folder without a skill's file only groups skills. Nothing inside a skill is another one.
    fn add_skills(&mut self, fs: &dyn Fs, shelf: &Shelf, folder: &Path) {
        let mut walk = FolderWalk::new(fs, folder);
        self.problems.extend(walk.enter("").err());
        while let Some((path, kind)) = walk.next_entry() {
            if matches!(kind, Kind::Dir | Kind::Symlink) {
                match read(fs, shelf, AssetKind::Skill, folder.join(&path).join(SKILL_FILE), &path) {
                    Ok(None) if path == LINK_NAME => {}
                    Ok(None) => self.problems.extend(walk.enter(&path).err()),
                    skill => self.add(skill),
                }
            } else if path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)) {
                let error =
                    Error::new(Code::InvalidPath, "no harness takes a skill from a file of this name");
                let hint = format!("move it to {}/NAME/{SKILL_FILE}", layout::SKILLS);
                self.problems.push(error.at(folder.join(path)).hint(hint));
            }
        }
    }

    fn add(&mut self, asset: Result<Option<Asset>>) {
        match asset {
            Ok(Some(skill)) if self.drops_bodies && skill.is_taken_as_it_is() => {
                let text = skill.text[..skill.front.body_start].to_owned();
                self.assets.push(Rc::new(Asset { text, ..skill }));
            }
            Ok(asset) => self.assets.extend(asset.map(Rc::new)),
            Err(problem) => self.problems.push(problem),
        }
    }
}

/// `stem` is the path under the kind's folder, without an extension. An instruction that always holds gives `None`.
fn read(fs: &dyn Fs, shelf: &Shelf, kind: AssetKind, file: PathBuf, stem: &str) -> Result<Option<Asset>> {
    let Some(contents) = fs::read_if_present(fs, &file, limits::LAYER_BYTES)? else { return Ok(None) };
    let mut text = Document::decode(&contents.bytes, &file)?.into_text();
    let mut is_verbatim = encoding_rs::Encoding::for_bom(&contents.bytes).is_none();
    // Only Claude Code fills these in, and its plugin's root is not the shelf.
    if text::find(&text, "${CLAUDE_").is_some() {
        let own_folder = file.parent().unwrap_or(&file).to_string_lossy();
        text = text
            .replace("${CLAUDE_SKILL_DIR}", &own_folder)
            .replace("${CLAUDE_PLUGIN_ROOT}", &shelf.folder.to_string_lossy());
        is_verbatim = false;
    }
    let front = FrontMatter::of(&text, &file)?;
    let last_part = stem.rsplit('/').next().unwrap_or(stem);
    let name = match kind {
        AssetKind::Instruction if PathScope::of(&front, &file)?.is_none() => return Ok(None),
        AssetKind::Instruction => Some(stem.to_owned()),
        AssetKind::Command => {
            let parts = stem.trim_end_matches(".prompt").split('/').map(usable_name);
            parts.collect::<Option<Vec<_>>>().map(|parts| parts.join(":"))
        }
        // A title in place of a name, as Copilot's agents have, is not what people type.
        _ => (front.line("name").filter(|name| usable_name(name).as_ref() == Some(name)))
            .or_else(|| usable_name(last_part.trim_end_matches(".agent"))),
    };
    let nameless =
        || Error::new(Code::InvalidPath, "this has no name that can be typed").at(&file).hint("rename it");
    Ok(Some(Asset {
        kind,
        name: name.ok_or_else(nameless)?,
        pack: shelf.pack.clone(),
        is_trusted: shelf.is_trusted,
        is_scoped: shelf.is_scoped,
        has_shell: template::has_shell(&text[front.body_start..]),
        is_verbatim,
        file,
        front,
        text,
    }))
}

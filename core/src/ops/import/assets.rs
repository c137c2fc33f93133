//! Importing skills, commands, subagents and scoped instructions. Of two that share a name, the first gets it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::belongings::Belongings;
use super::fidelity;
use super::instructions::free_path;
use super::ledger::{FoundItem, Intake, Ledger, plan_tree};
use crate::base::digest::Digest;
use crate::base::path::RelPath;
use crate::base::text::front_matter::FrontMatter;
use crate::base::{fs, limits};
use crate::delivery::originals::OriginalTree;
use crate::harness::driver::own::{OwnAsset, Translation};
use crate::home::catalog::{AssetKind, SKILL_FILE, Shelf, Stock, usable_name};
use crate::home::entry::Entry;
use crate::home::layout;
use crate::home::plan::{Plan, Reason};
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// An asset that the home has, or is about to.
struct Holding {
    /// Its file or folder in the home.
    place: String,
    /// Where the user can read it now.
    file: PathBuf,
    text: String,
    /// A skill's folder.
    folder: Option<PathBuf>,
}

pub(super) struct AssetImport<'a> {
    store: &'a Store<'a>,
    holdings: BTreeMap<(AssetKind, String), Holding>,
    /// The words of the user's instructions, assets and settings that may be paths.
    paths_named: String,
    room: u64,
}

impl<'a> AssetImport<'a> {
    pub(super) fn begin(store: &'a Store<'a>, all: &[Belongings]) -> Self {
        let shelf = Shelf { pack: None, folder: store.root().to_owned(), is_trusted: true, is_scoped: false };
        let mut holdings = BTreeMap::new();
        for asset in Stock::read(store.fs, &shelf).assets {
            let folder = (asset.kind == AssetKind::Skill).then(|| asset.folder().to_owned());
            let path = folder.as_ref().unwrap_or(&asset.file);
            let place = path.strip_prefix(store.root()).unwrap_or(path).to_string_lossy().replace('\\', "/");
            let holding = Holding { place, file: asset.file.clone(), text: asset.text.clone(), folder };
            holdings.insert(key(asset.kind, &asset.name), holding);
        }
        let mut import = Self { store, holdings, paths_named: String::new(), room: limits::IMPORT_BYTES };
        for own in all {
            own.instructions.read.iter().for_each(|file| import.note_paths(&file.text));
            own.assets
                .iter()
                .flat_map(|asset| &asset.translation)
                .for_each(|copy| import.note_paths(&copy.text));
            for server in own.servers.iter().flat_map(|server| &server.translation) {
                import.note_paths(&format!("{} {}", server.command, server.args.join(" ")));
            }
            for file in
                own.unmoved.iter().flat_map(|setting| store.fs.read(&setting.path, limits::LAYER_BYTES))
            {
                import.note_paths(&String::from_utf8_lossy(&file.bytes));
            }
        }
        import
    }

    fn note_paths(&mut self, text: &str) {
        let is_path = |word: &&str| {
            ["/skill", "/command", "/agent", "/prompts/", "/rules/"].iter().any(|part| word.contains(part))
        };
        self.paths_named.extend(text.split_whitespace().filter(is_path).flat_map(|word| [word, "\n"]));
    }

    pub(super) fn plan(&mut self, plan: &mut Plan, ledger: &mut Ledger, own: &Belongings) -> Result<()> {
        for asset in &own.assets {
            let seen =
                FoundItem { harness: own.harness, kind: asset.kind, name: &asset.name, path: &asset.path };
            let taken = match &asset.translation {
                Ok(copy) => self.take(plan, ledger, seen, asset, copy).map_err(|error| error.message),
                Err(reason) => Err(reason.clone()),
            };
            match taken {
                Ok(intake) => ledger.take(plan, seen, intake)?,
                Err(reason) => ledger.leave(seen, reason),
            }
        }
        Ok(())
    }

    /// An error here leaves only this asset, of which nothing is planned.
    fn take(
        &mut self,
        plan: &mut Plan,
        ledger: &mut Ledger,
        seen: FoundItem,
        asset: &OwnAsset,
        copy: &Translation,
    ) -> Result<Intake> {
        let store = self.store;
        let refusal = |message: &str| Error::new(Code::InvalidValue, message);
        let is_typable = asset.name.split(':').all(|part| usable_name(part).as_deref() == Some(part));
        let real = fs::resolve(store.fs, &asset.path)?;
        if fs::is_credential_store(&real) || (asset.kind != AssetKind::Instruction && !is_typable) {
            return Err(refusal("its name is not one that the home can use"));
        }
        let is_skill = asset.kind == AssetKind::Skill;
        let tree = is_skill.then(|| OriginalTree::read(store.fs, &real)).transpose()?;
        let digest = tree.as_ref().map_or_else(|| Digest::of(&copy.text), OriginalTree::digest);
        for file in tree.iter().flat_map(|tree| tree.0.values()).filter_map(Entry::bytes) {
            self.note_paths(str::from_utf8(file).unwrap_or_default());
        }
        let file = if is_skill { asset.path.join(SKILL_FILE) } else { asset.path.clone() };
        let mut stays = copy.stays.clone().or(self.tie(seen, tree.as_ref())?);

        let was_taken = ledger.has_taken(seen, digest);
        let place = match self.holdings.get(&key(asset.kind, &asset.name)) {
            Some(held) if was_taken || self.is_same(held, copy, digest) => held.place.clone(),
            // Commands that say the same may describe themselves differently.
            Some(held)
                if asset.kind == AssetKind::Command
                    && held.folder.is_none()
                    && body(&held.text) == body(&copy.text) =>
            {
                stays = Some("its front matter differs from that of the home's copy".to_owned());
                held.place.clone()
            }
            Some(held) if asset.kind != AssetKind::Instruction => {
                ledger.differ((&held.file, &held.text), (&file, &copy.text));
                return Err(refusal(&format!("it differs from {}, which has the same name", held.place)));
            }
            None if was_taken => {
                return Err(refusal("it was imported before, and the home's copy has been removed"));
            }
            _ => {
                let place = self.add(plan, asset, copy, tree, &real)?.to_string();
                let holding = Holding {
                    place: place.clone(),
                    file,
                    text: copy.text.clone(),
                    folder: is_skill.then_some(real),
                };
                self.holdings.insert(key(asset.kind, &asset.name), holding);
                place
            }
        };
        let stays = stays.or(fidelity::shortfall(store, seen, &place, copy)?);
        let other_reader = seen.harness.driver()?.own.skills_also_read_by.filter(|_| is_skill);
        Ok(Intake {
            to: Some(place),
            digest,
            other_readers: Vec::from_iter(other_reader),
            is_prose: false,
            stays,
        })
    }

    fn is_same(&self, held: &Holding, copy: &Translation, digest: Digest) -> bool {
        let read = |folder: &PathBuf| OriginalTree::read(self.store.fs, &fs::resolve(self.store.fs, folder)?);
        match &held.folder {
            Some(folder) => read(folder).is_ok_and(|tree| tree.digest() == digest),
            None => {
                body(&held.text) == body(&copy.text) && front(&held.text).fields == front(&copy.text).fields
            }
        }
    }

    /// Says why the harness would not behave as before with the home's copy in place of the original.
    fn tie(&self, seen: FoundItem, tree: Option<&OriginalTree>) -> Result<Option<String>> {
        let dir = seen.harness.config_dir(self.store.context)?;
        let tail =
            seen.path.strip_prefix(dir.parent().unwrap_or(&dir)).unwrap_or(seen.path).to_string_lossy();
        let is_plugin =
            tree.is_some_and(|tree| tree.0.keys().any(|place| place.ends_with("-plugin/plugin.json")));
        Ok(if self.paths_named.contains(&*tail) {
            Some("some of your files name it by its path".to_owned())
        } else {
            is_plugin.then(|| "it is a plugin too".to_owned())
        })
    }

    fn add(
        &mut self,
        plan: &mut Plan,
        asset: &OwnAsset,
        copy: &Translation,
        tree: Option<OriginalTree>,
        real: &Path,
    ) -> Result<RelPath> {
        let name = asset.name.replace(':', "/");
        let path = match asset.kind {
            AssetKind::Skill => RelPath::new(format!("{}/{name}", layout::SKILLS))?,
            AssetKind::Command => RelPath::new(format!("{}/{name}.md", layout::COMMANDS))?,
            AssetKind::Subagent => RelPath::new(format!("{}/{name}.md", layout::AGENTS))?,
            AssetKind::Instruction | AssetKind::Server => free_path(plan, &asset.name)?,
        };
        let in_home = path.under(self.store.root());
        if fs::exists(self.store.fs, &in_home)? || plan.transaction.changes.contains_key(&path) {
            return Err(Error::new(Code::AlreadyExists, format!("something else is at {path} in the home")));
        }
        let size = tree.as_ref().map_or(copy.text.len() as u64, OriginalTree::bytes);
        self.room = self.room.checked_sub(size).ok_or_else(|| {
            let most = limits::describe(limits::IMPORT_BYTES);
            Error::new(Code::TooLarge, format!("one import takes at most {most}; run it again for the rest"))
        })?;
        let has_folder = in_home.parent().is_some_and(|folder| fs::exists(self.store.fs, folder) == Ok(true));
        match tree {
            Some(tree) => {
                for path in plan_tree(plan, &path, portable(self.store, tree, real))? {
                    plan.explain(&path, Reason::Imported);
                }
            }
            // Only a folder that is there can be written in through a link.
            None if has_folder => {
                plan.write_user_file(&path, None, copy.text.clone().into_bytes(), Reason::Imported)?
            }
            None => {
                plan.set(&path, Entry::Absent.rewritten(copy.text.clone().into_bytes(), fs::PRIVATE_FILE))?;
                plan.explain(&path, Reason::Imported);
            }
        }
        Ok(path)
    }
}

/// A skill answers to `/name` too, and file systems may ignore letter case.
fn key(kind: AssetKind, name: &str) -> (AssetKind, String) {
    (if kind == AssetKind::Command { AssetKind::Skill } else { kind }, name.to_lowercase())
}

fn front(text: &str) -> FrontMatter {
    FrontMatter::of(text, "".as_ref()).unwrap_or_default()
}

fn body(text: &str) -> &str {
    text[front(text).body_start..].trim()
}

/// Drops what editors leave about, and has each link lead where it did from the skill's old folder.
fn portable(store: &Store, mut tree: OriginalTree, folder: &Path) -> OriginalTree {
    tree.0.retain(|place, _| !place.split('/').any(fs::is_junk));
    for (place, entry) in &mut tree.0 {
        if let Entry::Symlink { target } = entry
            && let Ok(real) = fs::resolve(store.fs, &folder.join(place))
        {
            let up = PathBuf::from("../".repeat(place.matches('/').count()));
            *target = real
                .strip_prefix(folder)
                .map_or(real.clone(), |inside| up.join(".").join(inside).components().collect());
        }
    }
    tree
}

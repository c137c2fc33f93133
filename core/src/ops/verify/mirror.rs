//! A scratch copy of what decides delivery on this machine, and of nothing else.
//!
//! Each path keeps its place under the scratch folder (`/home/a/.codex` becomes `SCRATCH/home/a/.codex`), so
//! odd characters in it, and patterns that match it, act as they do for real. Only named files are opened,
//! and only plain files are made, so nothing in the mirror leads back out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::{Probe, scratch};
use crate::base::context::Context;
use crate::base::fs::{self, Fs};
use crate::base::limits;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::probe::{FolderVariable, Mirrored};
use crate::harness::driver::switches::{Reflection, SettingKey, SettingsFile, SwitchPlace, When};
use crate::home::grant::Grant;
use crate::home::inventory::Inventory;
use crate::home::item::ItemKind;
use crate::home::layout;
use crate::home::packs::{self, Reach};
use crate::home::store::{Home, Store};
use crate::{Code, Error, Result, harness};

/// These are all that a harness inherits as it is. Keys, providers, proxies and `NODE_OPTIONS` stay behind.
const INHERITED: [&str; 4] = ["LANG", "LC_ALL", "LC_CTYPE", "SystemRoot"];

pub(super) struct Mirror<'a> {
    fs: &'a dyn Fs,
    real: &'a Context,
    harness: Harness,
    root: PathBuf,
    /// The real folders from the working one up to its repository's root.
    project: Vec<PathBuf>,
    /// The machine as the harness sees it.
    pub context: Context,
    /// The settings and variables carried over that may hide the contract or the guard, in words.
    pub suspects: Vec<String>,
    /// A link keeps personal text out of a work tree, and then takes another route.
    pub instructions_are_in_git: bool,
    /// It does so too where another harness reads the file. The mirror has no other, so a work tree stands in.
    pub instructions_are_shared: bool,
}

/// Chooses where to make the scratch folder. Harnesses read instructions from every folder above their own, so it
/// is never inside the user's home or project.
pub fn scratch_parent(fs: &dyn Fs, context: &Context, usual: &Path) -> Result<PathBuf> {
    let mut theirs = vec![context.user_home()?];
    theirs.extend(fs::repository_root(fs, &context.cwd)?.map(Path::to_owned));
    let theirs: Vec<_> = theirs.iter().map(|folder| fs::resolve(fs, folder)).collect::<Result<_>>()?;
    for candidate in [&context.absolute(usual), Path::new("/tmp"), Path::new("/var/tmp")] {
        let candidate = fs::resolve(fs, candidate)?;
        let is_inside = |folder: &PathBuf| folder.parent().is_some() && candidate.starts_with(folder);
        if !theirs.iter().any(is_inside) && fs::exists(fs, &candidate)? {
            return Ok(candidate);
        }
    }
    Err(Error::new(Code::WrongFolder, "there is no temporary folder outside your home and this project")
        .hint("set TMPDIR to one"))
}

impl<'a> Mirror<'a> {
    /// Builds the mirror in the empty folder `root`, with the recorder at `url` as the only provider.
    pub(crate) fn build(store: &Store<'a>, probe: &Probe, root: &Path, url: &str) -> Result<Self> {
        let Store { fs, context: real, .. } = *store;
        let harness = probe.harness;
        let top = fs::repository_root(fs, &real.cwd)?.unwrap_or(&real.cwd);
        let mut mirror = Self {
            fs,
            real,
            harness,
            root: root.to_owned(),
            project: real
                .cwd
                .ancestors()
                .take_while(|dir| dir.starts_with(top))
                .map(Path::to_owned)
                .collect(),
            context: Context { now: real.now, program: real.program.clone(), ..Context::default() },
            suspects: Vec::new(),
            instructions_are_in_git: false,
            instructions_are_shared: harness::other_reader(store, harness, &harness.config_dir(real)?)
                .is_some(),
        };
        mirror.context.cwd = mirror.place(&real.cwd);
        mirror.environment()?;
        mirror.set_folder("MOSAIC_HOME", store.root())?;
        store.read(|home| mirror.mosaic_home(home))?;
        mirror.reflect(&probe.mirrored)?;

        let config_dir = harness.config_dir(&mirror.context)?;
        if !config_dir.starts_with(root) {
            return Err(Error::new(Code::Internal, "this folder is outside the mirror").at(config_dir));
        }
        let connection = probe.connect(fs, &mirror.context, url)?;
        mirror.context.env.extend(connection);
        mirror.fence_project()?;
        Ok(mirror)
    }

    /// Makes the project an empty repository, and ends the searches that harnesses run up from it.
    fn fence_project(&self) -> Result<()> {
        let git = self.place(self.project.last().unwrap_or(&self.real.cwd)).join(".git");
        for folder in ["objects", "refs"] {
            fs::create_dirs(self.fs, &git.join(folder), fs::PRIVATE_DIR)?;
        }
        scratch::write(self.fs, &git.join("HEAD"), b"ref: refs/heads/main\n", fs::PRIVATE_FILE)?;
        scratch::write(self.fs, &self.root.join(".env"), b"", fs::PRIVATE_FILE)
    }

    /// Carries over the user's instruction files, and whatever can hide the contract or the guard.
    fn reflect(&mut self, mirrored: &Mirrored) -> Result<()> {
        let config_dir =
            ConfigDir { fs: self.fs, context: self.real, dir: self.harness.config_dir(self.real)? };
        match mirrored.folder_variable {
            FolderVariable::Always(name) => self.set_folder(name, &config_dir.dir)?,
            FolderVariable::IfSet(name) => self.folder_variable(name)?,
        }
        for path in mirrored.instructions.iter().map(|name| config_dir.dir.join(name)) {
            self.copy(&path)?;
            if self.instructions_are_shared || fs::is_in_work_tree(self.fs, &path)? {
                fs::create_dirs(self.fs, &self.place(&config_dir.dir).join(".git"), fs::PRIVATE_DIR)?;
                self.instructions_are_in_git = true;
            }
        }
        for path in mirrored.instructions_in_home {
            self.copy(&self.real.user_home()?.join(path))?;
        }
        for setting in mirrored.settings {
            self.carry_setting(&config_dir, *setting, None)?;
        }
        for switch in self.harness.driver()?.switches {
            match switch.place {
                SwitchPlace::Variable(name) => self.carry_variable(name),
                SwitchPlace::Search(_, Reflection::Variables(names)) => {
                    names.iter().for_each(|name| self.carry_variable(name))
                }
                SwitchPlace::Setting(setting, when) => {
                    let suspects = self.carry_setting(&config_dir, setting, Some(when))?;
                    self.suspects.extend(suspects);
                }
                SwitchPlace::Search(_, Reflection::Keys(settings)) => settings
                    .iter()
                    .try_for_each(|setting| self.carry_setting(&config_dir, *setting, None).map(drop))?,
                // `real_link` sees to the link's own files, and `verify` passes no option of the user's.
                SwitchPlace::Search(..) | SwitchPlace::Part(_) | SwitchPlace::Flag(_) => {}
            }
        }
        Ok(())
    }

    fn carry_variable(&mut self, name: &str) {
        if let Some(value) = self.real.var(name) {
            self.context.env.insert(name.to_owned(), value.to_owned());
            self.suspects.push(format!("the variable {name}"));
        }
    }

    /// Carries a variable that names a folder, if it is set.
    fn folder_variable(&mut self, name: &str) -> Result<()> {
        self.real.path_var(name).map_or(Ok(()), |folder| self.set_folder(name, &folder))
    }

    fn set_folder(&mut self, variable: &str, real: &Path) -> Result<()> {
        let folder = self.place(real);
        fs::create_dirs(self.fs, &folder, fs::PRIVATE_DIR)?;
        self.context.env.insert(variable.to_owned(), folder.to_string_lossy().into_owned());
        Ok(())
    }

    fn environment(&mut self) -> Result<()> {
        let inherited = INHERITED.iter().filter_map(|&name| Some((name, self.real.var(name)?)));
        self.context.env = BTreeMap::from_iter(inherited.map(|(name, value)| (name.into(), value.into())));
        // The harness starts in another folder, where a relative entry would mean something else.
        let search = std::env::split_paths(self.real.var("PATH").unwrap_or_default());
        let aliased = self.harness.aliased_program(self.fs, self.real);
        let search = search.chain(aliased.as_deref().and_then(Path::parent).map(Path::to_owned));
        let search =
            std::env::join_paths(search.map(|folder| self.real.cwd.join(folder))).unwrap_or_default();
        self.context.env.insert("PATH".to_owned(), search.to_string_lossy().into_owned());
        self.set_folder("HOME", &self.real.user_home()?)?;
        self.set_folder("PWD", &self.real.cwd)?;
        self.set_folder("TMPDIR", Path::new("/.tmp"))?;
        self.folder_variable("XDG_CONFIG_HOME")
    }

    /// Copies the layers and what a launch checks them against. `mosaic.toml` stays behind, and with it every MCP server.
    fn mosaic_home(&self, home: &Home) -> Result<()> {
        let mut paths = Vec::from([layout::MANIFEST, layout::PIN].map(String::from));
        for (path, installed) in home.installed()?.layers() {
            paths.extend([path.to_string(), installed.pristine_path()?.to_string()]);
        }
        let wanted = |kind| !matches!(kind, ItemKind::Settings | ItemKind::Guide);
        let packs = packs::within(home.store, Reach::Here);
        let inventory = Inventory::of(home, &[], wanted).with_packs(home, &packs).with_rules_of(home, &packs);
        paths.extend(inventory.complete()?.into_iter().map(|item| item.path));
        if !packs.is_empty() {
            let settings = self.place(&home.store.path(layout::SETTINGS));
            scratch::write(
                self.fs,
                &settings,
                packs::settings_for_copy(&packs).as_bytes(),
                fs::PRIVATE_FILE,
            )?;
        }
        paths.extend(Grant::in_home(home.store.root()).documents(self.fs).into_iter().map(|(path, _)| path));
        paths.iter().try_for_each(|path| self.copy(&home.store.path(path)))
    }

    /// Carries one key out of every file that may hold it. `when` says which of its values hide something.
    /// Returns the suspects among them.
    pub(super) fn carry_setting(
        &self,
        config_dir: &ConfigDir,
        setting: SettingKey,
        when: Option<When>,
    ) -> Result<Vec<String>> {
        let mut suspects = Vec::new();
        let paths = setting.files.iter().flat_map(|file| match file {
            SettingsFile::User(name) => vec![config_dir.dir.join(name)],
            SettingsFile::Project(name) | SettingsFile::TrustedProject(name) => {
                self.project.iter().map(|folder| folder.join(name)).collect()
            }
            // An administrator's files apply in the mirror where they are.
            SettingsFile::Managed(_) | SettingsFile::ManagedFolder(_) | SettingsFile::Given(_) => Vec::new(),
        });
        let root = self.root.display();
        let relocate =
            |text: &str| if text.starts_with('/') { format!("{root}{text}") } else { text.to_owned() };
        for path in paths.collect::<BTreeSet<_>>() {
            let Some(real) = scratch::read(self.fs, &path)? else { continue };
            for carried in
                scratch::carry(&real, setting.key, matches!(when, Some(When::Excludes(_))), &relocate)
            {
                // Mosaic only approximates how a harness matches the patterns in a list, so any list is suspect.
                let may_hide =
                    |when: When| carried.original.is_array() || when.holds(config_dir, &carried.original);
                if when.is_some_and(may_hide) {
                    suspects.push(format!("`{}` in {}", carried.key, self.real.display(&path)));
                }
                scratch::add(self.fs, &self.place(&path), carried.nested)?;
            }
        }
        Ok(suspects)
    }

    fn copy(&self, path: &Path) -> Result<()> {
        match fs::read_if_present(self.fs, path, 2 * limits::CONTRACT_BYTES) {
            Ok(Some(file)) => scratch::write(self.fs, &self.place(path), &file.bytes, file.mode),
            // A harness takes a link that leads nowhere for no file.
            Err(error) if error.code != Code::BrokenLink => Err(error),
            _ => Ok(()),
        }
    }

    /// Returns where a real path stands in the mirror. No `..` leads out.
    pub(crate) fn place(&self, real: &Path) -> PathBuf {
        let mut inside = PathBuf::new();
        for part in real.components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::ParentDir => {
                    inside.pop();
                }
                Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
            }
        }
        self.root.join(inside).components().collect()
    }
}

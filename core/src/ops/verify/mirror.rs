//! A scratch copy of what decides delivery on this machine, and of nothing else.
//!
//! Each path keeps its place under the scratch folder (`/home/a/.codex` becomes `SCRATCH/home/a/.codex`), so
//! odd characters in it, and patterns that match it, act as they do for real. Only named files are opened,
//! and only plain files are made, so nothing in the mirror leads back out of it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::probes::Probe;
use super::scratch::{self, Carried, Carry};
use crate::base::context::Context;
use crate::base::fs::{self, Fs};
use crate::base::{limits, text};
use crate::contract::USER_LAYERS;
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::{Home, Store};
use crate::{Code, Error, Result, harness};

/// All that a harness inherits as it is. Keys, providers, proxies and `NODE_OPTIONS` stay behind.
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
    /// Given to the harness at every start, before the probe's own.
    pub arguments: Vec<&'static str>,
    /// The settings and variables carried over that may hide the contract or the guard, in words.
    pub suspects: Vec<String>,
    /// A link keeps personal text out of a work tree, and then takes another route.
    pub instructions_are_in_git: bool,
    /// It does so too where another harness reads the file. The mirror has no other, so a work tree stands in.
    pub instructions_are_shared: bool,
}

/// Where to make the scratch folder. Harnesses read instructions from every folder above their own, so it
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
        let (fs, real, harness) = (store.fs, store.context, probe.harness);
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
            arguments: Vec::new(),
            suspects: Vec::new(),
            instructions_are_in_git: false,
            instructions_are_shared: harness::other_reader(store, harness, &harness.config_dir(real)?)
                .is_some(),
        };
        mirror.context.cwd = mirror.place(&real.cwd);
        mirror.environment()?;
        mirror.set_folder("MOSAIC_HOME", store.root())?;
        store.read(|home| mirror.mosaic_home(home))?;
        (probe.reflect)(&mut mirror)?;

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

    pub(crate) fn remove(&self, real: &Path) -> Result<()> {
        fs::remove_all(self.fs, &self.place(real))
    }

    /// Copies instruction files from the harness's configuration folder.
    pub(crate) fn instructions(&mut self, names: &[&str]) -> Result<()> {
        let folder = self.harness.config_dir(self.real)?;
        for path in names.iter().map(|name| folder.join(name)) {
            self.copy(&path)?;
            if self.instructions_are_shared || fs::is_in_work_tree(self.fs, &path)? {
                fs::create_dirs(self.fs, &self.place(&folder).join(".git"), fs::PRIVATE_DIR)?;
                self.instructions_are_in_git = true;
            }
        }
        Ok(())
    }

    pub(crate) fn instructions_in_home(&self, path: &str) -> Result<()> {
        self.copy(&self.real.user_home()?.join(path))
    }

    /// Carries the allowed keys of a file in the harness's configuration folder.
    pub(crate) fn user_settings(&mut self, name: &str, allowed: &[Carry]) -> Result<()> {
        self.settings(&self.harness.config_dir(self.real)?.join(name), allowed)
    }

    pub(crate) fn project_settings(&mut self, path: &str, allowed: &[Carry]) -> Result<()> {
        self.project.clone().iter().try_for_each(|folder| self.settings(&folder.join(path), allowed))
    }

    pub(crate) fn hiding_variables(&mut self, names: &[&str]) {
        for (name, value) in names.iter().filter_map(|&name| Some((name, self.real.var(name)?))) {
            self.context.env.insert(name.to_owned(), value.to_owned());
            self.suspects.push(format!("the variable {name}"));
        }
    }

    /// Sets the variable that names the harness's configuration folder.
    pub(crate) fn name_config_dir(&mut self, variable: &str) -> Result<()> {
        self.set_folder(variable, &self.harness.config_dir(self.real)?)
    }

    /// Carries a variable that names a folder, if it is set.
    pub(crate) fn folder_variable(&mut self, name: &str) -> Result<()> {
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
        let search =
            std::env::join_paths(search.map(|folder| self.real.cwd.join(folder))).unwrap_or_default();
        self.context.env.insert("PATH".to_owned(), search.to_string_lossy().into_owned());
        self.set_folder("HOME", &self.real.user_home()?)?;
        self.set_folder("PWD", &self.real.cwd)?;
        self.set_folder("TMPDIR", Path::new("/.tmp"))?;
        self.folder_variable("XDG_CONFIG_HOME")
    }

    /// The layers and what a launch checks them against. `mosaic.toml` stays behind, and with it every MCP server.
    fn mosaic_home(&self, home: &Home) -> Result<()> {
        let mut paths = Vec::from([layout::MANIFEST, layout::PIN].map(String::from));
        paths.extend(USER_LAYERS.map(|(_, path)| path.to_owned()));
        for (path, record) in home.installed()?.resident() {
            paths.extend([path.as_str().to_owned(), record.pristine_path()?.as_str().to_owned()]);
        }
        for (folder, suffix) in
            [(layout::POLICY, ".md"), (layout::POLICY, ".toml"), (layout::GUIDES, layout::OVERLAY_SUFFIX)]
        {
            let names = text::names_in(self.fs, &home.store.path(folder), suffix)?;
            paths.extend(names.iter().map(|name| format!("{folder}/{name}")));
        }
        paths.iter().try_for_each(|path| self.copy(&home.store.path(path)))
    }

    fn settings(&mut self, path: &Path, allowed: &[Carry]) -> Result<()> {
        let Some(real) = scratch::read(self.fs, path)? else { return Ok(()) };
        let relocate = |text: &str| match text.starts_with('/') {
            true => format!("{}{text}", self.root.display()),
            false => text.to_owned(),
        };
        let Carried { values, hiding } = Carried::from(&real, allowed, &relocate);
        for suspect in hiding.iter().map(|key| format!("`{key}` in {}", self.real.display(path))) {
            if !self.suspects.contains(&suspect) {
                self.suspects.push(suspect);
            }
        }
        scratch::add(self.fs, &self.place(path), values.into())
    }

    fn copy(&self, path: &Path) -> Result<()> {
        match fs::read_if_present(self.fs, path, 2 * limits::CONTRACT_BYTES) {
            Ok(Some(file)) => scratch::write(self.fs, &self.place(path), &file.bytes, file.mode),
            // A harness takes a link that leads nowhere for no file.
            Err(error) if error.code != Code::BrokenLink => Err(error),
            _ => Ok(()),
        }
    }

    /// Where a real path stands in the mirror. No `..` leads out.
    pub(crate) fn place(&self, real: &Path) -> PathBuf {
        let mut inside = PathBuf::new();
        for part in real.components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::ParentDir => drop(inside.pop()),
                Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
            }
        }
        self.root.join(inside).components().collect()
    }
}

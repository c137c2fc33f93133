//! What a harness's driver comes to on one machine: its folders, its program and the files that it reads.

use std::path::{Path, PathBuf};

use super::driver::Facts;
use super::driver::args::LaunchArgs;
use super::driver::config_dir::ConfigDir;
use super::driver::protocol::{ExitStatusProtocol, HookProtocol};
use super::driver::scene::Scene;
use super::driver::survey::{InstructionScope, Survey, Viewpoint};
use super::driver::tools::Tool;
use super::id::Harness;
use crate::Result;
use crate::base::context::Context;
use crate::base::fs::{self, Fs, Kind};
use crate::home::store::{NOWHERE, Store};

impl Harness {
    /// Returns the harnesses that are named, once each. With none named, they are those that `by_default` accepts.
    pub(crate) fn chosen(named: &[Self], by_default: impl Fn(Self) -> bool) -> Result<Vec<Self>> {
        named.iter().try_for_each(|harness| harness.driver().map(drop))?;
        let is_chosen =
            |harness: &Self| if named.is_empty() { by_default(*harness) } else { named.contains(harness) };
        Ok(Self::supported().filter(is_chosen).collect())
    }

    pub fn facts(self) -> Result<Facts> {
        Ok(self.driver()?.facts)
    }

    /// Returns the folder of the user's own configuration, wherever the harness's variables move it.
    pub fn config_dir(self, context: &Context) -> Result<PathBuf> {
        (self.driver()?.config_dir)(context)
    }

    /// Lists the files and folders that a link adds whole to the configuration folder.
    pub fn own_paths(self, context: &Context) -> Result<Vec<PathBuf>> {
        let dir = self.config_dir(context)?;
        Ok(self.driver()?.routes.own_paths().iter().map(|path| dir.join(path)).collect())
    }

    /// Finds the harness's program on `PATH`, or else where its installer leaves it for a shell alias.
    pub fn find_program(self, fs: &dyn Fs, context: &Context) -> Option<PathBuf> {
        self.program_on_path(fs, context).or_else(|| self.aliased_program(fs, context))
    }

    pub(crate) fn aliased_program(self, fs: &dyn Fs, context: &Context) -> Option<PathBuf> {
        let place = self.driver().ok()?.releases.aliased_program?;
        Some(self.config_dir(context).ok()?.join(place)).filter(|path| is_program(fs, path))
    }

    pub(crate) fn program_on_path(self, fs: &dyn Fs, context: &Context) -> Option<PathBuf> {
        let program = self.facts().ok()?.program;
        let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
        let dirs = context.var("PATH")?.split(if cfg!(windows) { ';' } else { ':' });
        dirs.flat_map(|dir| {
            suffixes.iter().map(move |end| context.cwd.join(dir).join(format!("{program}{end}")))
        })
        .find(|path| is_program(fs, path))
    }

    /// Fails where the user's or the project's settings, which may hide a link, cannot be read.
    pub(crate) fn check_settings(self, config_dir: &ConfigDir) -> Result<()> {
        let no_arguments = LaunchArgs::default();
        let scene = Scene::new(config_dir, &no_arguments, true);
        scene.blockers(self.driver()?.switches);
        let folders = [&config_dir.dir, &config_dir.context.cwd];
        let is_theirs = |path: &PathBuf| folders.iter().any(|folder| path.starts_with(folder));
        scene
            .into_problems()
            .into_iter()
            .find(|problem| problem.path.as_ref().is_some_and(is_theirs))
            .map_or(Ok(()), Err)
    }

    pub(crate) fn hook_protocol(self) -> &'static dyn HookProtocol {
        self.driver().map_or(&ExitStatusProtocol, |driver| driver.protocol)
    }

    /// Finds the harness that wrote this input to a hook of this one's. Some run the hooks in another's settings.
    pub(crate) fn caller(self, input: &str) -> Self {
        Self::supported()
            .find(|other| other.hook_protocol().is_caller_in_place_of(self, input))
            .unwrap_or(self)
    }

    /// Lists the tools that the guard judges. Any other program may send those of whichever harness it resembles.
    pub(crate) fn tools(self) -> impl Iterator<Item = &'static Tool> {
        let alike = Self::supported().filter(move |harness| self == Self::Generic || *harness == self);
        alike.flat_map(Self::driver).flat_map(|driver| driver.tools)
    }

    pub fn is_installed(self, fs: &dyn Fs, context: &Context) -> bool {
        self.find_program(fs, context).is_some()
    }
}

/// Every launch tries each folder of `PATH`, so a miss takes one system call.
fn is_program(fs: &dyn Fs, path: &Path) -> bool {
    let stat = match fs.stat(path) {
        Ok(Some(stat)) if stat.kind == Kind::Symlink => fs::resolve(fs, path).and_then(|real| fs.stat(&real)),
        other => other,
    };
    matches!(stat, Ok(Some(stat)) if stat.kind == Kind::File && (cfg!(windows) || fs::is_executable(stat.mode)))
}

/// Returns where launch files go when the home is read-only.
pub(crate) fn launch_cache(context: &Context) -> Result<PathBuf> {
    Ok(context.cache_dir()?.join("mosaic/launch"))
}

/// Lists every file and folder outside the home that carries the guard or can switch it off.
pub(crate) fn wiring_paths(context: &Context) -> Vec<PathBuf> {
    let of = |harness: Harness| -> Result<Vec<PathBuf>> {
        let routes = harness.driver()?.routes;
        let dir = harness.config_dir(context)?;
        Ok(routes.own_paths().iter().chain(routes.guard_files()).map(|path| dir.join(path)).collect())
    };
    Harness::supported().flat_map(of).flatten().chain(launch_cache(context)).collect()
}

impl<'a> Survey<'a> {
    /// Finds what the harness reads when this user starts it in `folder`.
    pub(crate) fn of(store: &'a Store<'a>, harness: Harness, folder: &'a Path) -> Self {
        Self::from(Viewpoint::User, store, harness, folder)
    }

    pub(crate) fn from(
        viewpoint: Viewpoint,
        store: &'a Store<'a>,
        harness: Harness,
        folder: &'a Path,
    ) -> Self {
        let mut survey = Self::empty(store, harness, folder, viewpoint);
        let context = Context { cwd: folder.to_owned(), ..store.context.clone() };
        let dir = match (viewpoint, harness.config_dir(&context)) {
            // A repository can be judged where there is no user to have settings.
            (Viewpoint::FreshClone, _) | (Viewpoint::AnyoneOnceSetUp, Err(_)) => Ok(NOWHERE.into()),
            (_, dir) => dir,
        };
        match harness.driver().and_then(|driver| Ok((driver, dir?))) {
            Ok((driver, dir)) => {
                (driver.survey)(&ConfigDir { fs: store.fs, context: &context, dir }, &mut survey)
            }
            Err(error) => survey.problems.push(error),
        }
        survey
    }
}

/// Finds another harness that reads the file in which this one's link would put the contract, by a link or an import.
pub(crate) fn other_reader(store: &Store, harness: Harness, dir: &Path) -> Option<Harness> {
    let path = dir.join(harness.driver().ok()?.routes.host_file()?);
    let no_project = dir.ancestors().last()?;
    let mut own = Survey::empty(store, harness, no_project, Viewpoint::User);
    own.read(InstructionScope::Global, &path);
    // A file that holds only Mosaic's block would come and go with it. That is the usual case, and every launch
    // asks, so it is settled before any other harness is surveyed.
    if own.files.iter().all(|file| file.text.trim().is_empty()) {
        return None;
    }
    Harness::supported()
        .find(|other| *other != harness && Survey::of(store, *other, no_project).times_sent(&path) > 0)
}

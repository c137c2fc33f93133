//! Which paths an agent may not change: the framework's files, policy, the guard's wiring and git's hooks.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::action::Effect;
use super::git::Repositories;
use super::lookup::{Lookup, is_known_path};
use super::machine::Machine;
use super::rules::{Protected, REPOSITORY_POLICY};
use crate::base::record::Record;
use crate::base::text;
use crate::harness;
use crate::harness::driver::tools::edited_text;
use crate::harness::settings_edit::UserSettings;
use crate::home::item;
use crate::home::layout::{self, Role};
use crate::home::manifest::Manifest;
use crate::home::source_id::SourceId;

pub(crate) struct Protection<'a> {
    machine: &'a Machine<'a>,
    lookup: &'a Lookup<'a>,
    repositories: RefCell<Repositories<'a>>,
    real_home: OnceCell<PathBuf>,
    outside: OnceCell<Vec<(PathBuf, Protected)>>,
    /// `None` where it is missing or damaged.
    manifest: OnceCell<Option<Manifest>>,
    /// The harnesses' settings files whose edit is known to leave the guard alone.
    harmless: Vec<PathBuf>,
    /// In lower case.
    installed: OnceCell<Option<Vec<String>>>,
}

/// The rest of a path below a folder. Letter case is ignored, since the file system may ignore it.
fn below<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let mut rest = path.components();
    let is_next = |name| rest.next().is_some_and(|next| next.as_os_str().eq_ignore_ascii_case(name));
    folder.iter().all(is_next).then_some(rest.as_path())
}

fn names_repository_policy(path: &Path) -> bool {
    path.ancestors().nth(2).is_some_and(|folder| below(path, &folder.join(REPOSITORY_POLICY)).is_some())
}

impl<'a> Protection<'a> {
    pub(crate) fn new(machine: &'a Machine<'a>, lookup: &'a Lookup<'a>) -> Self {
        Self {
            machine,
            lookup,
            repositories: Repositories::new(lookup, machine.context).into(),
            real_home: OnceCell::new(),
            outside: OnceCell::new(),
            manifest: OnceCell::new(),
            harmless: Vec::new(),
            installed: OnceCell::new(),
        }
    }

    /// Lifts the protection of a harness's settings for an edit tool's call whose result is known and harmless.
    pub(crate) fn permit_harmless(&mut self, paths: &[PathBuf], arguments: &Value) {
        let context = self.machine.context;
        let is_harmless = |path: &&PathBuf| {
            let judged = UserSettings::at(path, context).and_then(|settings| {
                let before = text::read(self.machine.fs, path).ok()?.unwrap_or_default();
                Some(settings.is_harmless(&before, &edited_text(arguments, &before)?, context))
            });
            judged == Some(true)
        };
        self.harmless = paths.iter().filter(is_harmless).cloned().collect();
    }

    fn homes(&self) -> [&Path; 2] {
        [self.machine.home, self.real_home.get_or_init(|| self.lookup.real(self.machine.home))]
    }

    fn in_home(&self, path: &Path) -> Option<String> {
        let inside = self.homes().into_iter().find_map(|home| below(path, home))?;
        Some(inside.to_string_lossy().to_lowercase())
    }

    /// Whether Mosaic must not look into this folder.
    pub(crate) fn is_private(&self, folder: &Path) -> bool {
        self.in_home(folder).is_some_and(|inside| layout::role(&inside) == Role::Private)
    }

    /// What protects `path` from `effect`. It has no wildcards, and its links are taken as they are.
    pub(crate) fn of(&self, path: &Path, effect: Effect) -> Option<Protected> {
        let exists = |path: &Path| self.lookup.kind(path).is_some();
        let takes_away =
            |inner: &Path| effect.removes_tree() && below(inner, path).is_some() && exists(inner);
        let policy_beside = || path.parent().map(|folder| folder.join(REPOSITORY_POLICY));
        // A first policy can only tighten, so anyone may write it.
        let is_first = || !effect.removes() && is_known_path(path) && !exists(path);
        if (names_repository_policy(path) && !is_first())
            || (effect.reaches_inside()
                && policy_beside().is_some_and(|file| file.starts_with(path) && exists(&file)))
        {
            return Some(Protected::Policy);
        }
        if self.homes().into_iter().any(takes_away) {
            return Some(Protected::Framework);
        }
        self.in_home(path).and_then(|inside| self.of_home_path(&inside, effect)).or_else(|| {
            let mut outside = self.outside().iter();
            outside
                .find(|(guarded, _)| below(path, guarded).is_some() || takes_away(guarded))
                .map(|(_, kind)| *kind)
        })
    }

    /// A folder of hooks has to be named: a wildcard that fits it may be narrowed to files, as by `find -type f`.
    pub(crate) fn of_hook(&self, path: &Path, effect: Effect, is_named: bool) -> Option<Protected> {
        let folder = path.parent().filter(|_| effect.removes() && self.lookup.kind(path).is_some())?;
        let counts_folder = is_named && effect.removes_tree();
        self.repositories
            .borrow_mut()
            .find(folder, None)
            .is_hook(path, counts_folder)
            .then_some(Protected::Hooks)
    }

    fn of_home_path(&self, inside: &str, effect: Effect) -> Option<Protected> {
        let top = inside.split('/').next().unwrap_or_default();
        let is_framework = match layout::role(inside) {
            _ if item::protected_names().iter().any(|name| name.eq_ignore_ascii_case(top)) => {
                return Some(Protected::Policy);
            }
            Role::State => true,
            Role::Shippable => inside.is_empty() || self.is_installed(inside, top, effect),
            Role::Private | Role::User | Role::Saved => false,
        };
        is_framework.then_some(Protected::Framework)
    }

    fn manifest(&self) -> Option<&Manifest> {
        let load = || Manifest::load(self.machine.fs, &self.machine.home.join(layout::MANIFEST)).ok()?;
        self.manifest.get_or_init(load).as_ref()
    }

    /// Lists what the next upgrade would install from the folder that the home remembers as its source.
    fn remembered_source(&self) -> Vec<PathBuf> {
        let source = self.manifest().map(Manifest::remembered);
        let Some(folder) = source.as_ref().and_then(SourceId::folder) else { return Vec::new() };
        let names = layout::DEPTH_FOLDERS.into_iter().chain([layout::DEFAULTS, "framework.toml"]);
        names.map(|name| folder.join(name)).collect()
    }

    fn is_installed(&self, inside: &str, top: &str, effect: Effect) -> bool {
        let always = [layout::CONSTITUTION, layout::DISPATCHER, layout::STANDARDS, layout::VERSION_FILE];
        let installed = self.installed.get_or_init(|| {
            Some(self.manifest()?.files.keys().map(|path| path.as_str().to_lowercase()).collect())
        });
        let reaches = |file: &String| {
            file.strip_prefix(inside)
                .is_some_and(|rest| rest.is_empty() || (rest.starts_with('/') && effect != Effect::Write))
        };
        always.iter().any(|name| name.eq_ignore_ascii_case(inside))
            || installed
                .as_ref()
                .map_or(layout::DEPTH_FOLDERS.contains(&top), |files| files.iter().any(reaches))
    }

    /// Protected paths that may lie outside the home, with what links among them lead to.
    fn outside(&self) -> &[(PathBuf, Protected)] {
        self.outside.get_or_init(|| {
            let with_contents = |name| {
                let top = self.machine.home.join(name);
                let names = if top.extension().is_none() { self.lookup.names(&top) } else { Vec::new() };
                let inside: Vec<_> = names.into_iter().map(|name| top.join(name)).collect();
                inside.into_iter().chain([top])
            };
            let policy = item::protected_names()
                .into_iter()
                .flat_map(with_contents)
                .map(|path| (path, Protected::Policy));
            let wiring = harness::wiring_paths(self.machine.context)
                .into_iter()
                .filter(|path| !self.harmless.contains(path))
                .map(|path| (path, Protected::Wiring));
            let with_real = |(path, kind): (PathBuf, _)| [(self.lookup.real(&path), kind), (path, kind)];
            let source = self.remembered_source().into_iter().map(|path| (path, Protected::Framework));
            // An agent that could write there could grant itself an exception.
            let state = self.machine.context.state_dir().map(|folder| (folder, Protected::Policy));
            policy.chain(wiring).chain(source).chain(state).flat_map(with_real).collect()
        })
    }
}

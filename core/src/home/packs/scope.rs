//! Whether a folder is in a pack's scope: below a `when-dir`, or in a clone of a `when-remote`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::base::context::Context;
use crate::base::fs::{self, Fs, Kind};
use crate::base::text::git_config::{Setting, parse_file};
use crate::base::{limits, text};
use crate::home::pack_address::plain_remote;
use crate::home::pack_settings::Declaration;

/// Reads a repository's files and runs no git, so the guard can ask it too. Each folder is looked at once.
pub(crate) struct Locator<'a> {
    fs: &'a dyn Fs,
    context: &'a Context,
    real_paths: RefCell<BTreeMap<PathBuf, PathBuf>>,
    remotes: RefCell<BTreeMap<PathBuf, Rc<[String]>>>,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(fs: &'a dyn Fs, context: &'a Context) -> Self {
        Self { fs, context, real_paths: RefCell::default(), remotes: RefCell::default() }
    }

    pub(crate) fn holds_here(&self, pack: &Declaration) -> bool {
        !pack.is_scoped() || self.holds(pack, &self.real(self.context.cwd.clone()))
    }

    /// `folder` has its links followed. Every repository above it counts, so a submodule is in its clone's scope.
    pub(crate) fn holds(&self, pack: &Declaration, folder: &Path) -> bool {
        let is_below = |dir: &String| {
            let dir = dir.trim_end_matches('*');
            folder.starts_with(self.real(self.context.absolute(dir.as_ref())))
        };
        let is_cloned_from = |pattern: &String| {
            let pattern = plain_remote(pattern);
            let matches = |remote: &String| text::matches_or_is_below(&pattern, remote);
            folder.ancestors().any(|above| self.remotes_at(above).iter().any(matches))
        };
        !pack.is_scoped() || pack.when_dir.iter().any(is_below) || pack.when_remote.iter().any(is_cloned_from)
    }

    fn real(&self, path: PathBuf) -> PathBuf {
        let resolve = |path: &PathBuf| fs::resolve(self.fs, path).unwrap_or_else(|_| path.clone());
        self.real_paths.borrow_mut().entry(path).or_insert_with_key(resolve).clone()
    }

    /// Lists the remotes of the repository whose top is `folder`, if there is one.
    fn remotes_at(&self, folder: &Path) -> Rc<[String]> {
        let read = || self.read_remotes(folder).unwrap_or_default().into();
        Rc::clone(self.remotes.borrow_mut().entry(folder.to_owned()).or_insert_with(read))
    }

    fn read_remotes(&self, folder: &Path) -> Option<Vec<String>> {
        let marker = folder.join(".git");
        let git_dir = match fs::kind_of(self.fs, &marker).ok()?? {
            Kind::File => folder.join(self.text(&marker)?.strip_prefix("gitdir:")?.trim()),
            _ => marker,
        };
        let common_dir = git_dir.join(self.text(&git_dir.join("commondir")).unwrap_or_default().trim());
        let files = [
            self.context.config_dir().ok().map(|folder| folder.join("git/config")),
            self.context.user_home().ok().map(|folder| folder.join(".gitconfig")),
            Some(common_dir.join("config")),
        ];
        let texts = files.iter().flatten().filter_map(|file| self.text(file));
        let settings: Vec<_> = texts.flat_map(|text| parse_file(&text)).collect();
        let urls =
            settings.iter().filter(|found| found.key.starts_with("remote.") && found.key.ends_with(".url"));
        let spellings = urls.flat_map(|url| [Some(url.value.clone()), rewritten(&url.value, &settings)]);
        Some(spellings.flatten().map(|url| plain_remote(&url)).collect())
    }

    fn text(&self, path: &Path) -> Option<String> {
        Some(text::lossy(&self.fs.read(path, limits::LAYER_BYTES).ok()?.bytes))
    }
}

/// Applies the longest `insteadOf` that matches, as git does to a short form such as `work:app`.
fn rewritten(url: &str, settings: &[Setting]) -> Option<String> {
    let rewrite = |setting: &Setting| {
        let base = setting.key.strip_prefix("url.")?.strip_suffix(".insteadof")?;
        Some((setting.value.len(), format!("{base}{}", url.strip_prefix(&setting.value)?)))
    };
    settings.iter().filter_map(rewrite).max().map(|(_, url)| url)
}

//! What the caller knows about the machine, and the folders that follow from it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Context {
    /// The Mosaic home, where the caller names it. Otherwise it follows from `env`.
    pub home: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
    /// Seconds since the Unix epoch.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub now: Option<u64>,
    /// The native `mosaic` binary, of which hooks call a copy.
    pub program: Option<PathBuf>,
}

thread_local! {
    /// A context is plain data that callers write out whole, so it has no room for this.
    static NOTED_VARIABLES: RefCell<Option<BTreeSet<String>>> = const { RefCell::new(None) };
}

impl Context {
    /// Also returns the name of each variable that `work` asks [`Context::var`] for.
    pub(crate) fn with_variables_noted<T>(work: impl FnOnce() -> T) -> (T, BTreeSet<String>) {
        let outer = NOTED_VARIABLES.replace(Some(BTreeSet::new()));
        let outcome = work();
        let noted = NOTED_VARIABLES.take().unwrap_or_default();
        NOTED_VARIABLES.set(outer.map(|outer| &outer | &noted));
        (outcome, noted)
    }

    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        NOTED_VARIABLES.with_borrow_mut(|noted| noted.as_mut().map(|noted| noted.insert(name.to_owned())));
        self.env.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.var(name).map(|value| self.absolute(Path::new(value)))
    }

    pub fn user_home(&self) -> Result<PathBuf> {
        let home = self.var("HOME").or_else(|| self.var("USERPROFILE")).ok_or_else(|| {
            Error::new(Code::NoHome, "cannot tell where your home folder is").hint("set HOME, or MOSAIC_HOME")
        })?;
        Ok(self.cwd.join(home).components().collect())
    }

    pub fn config_dir(&self) -> Result<PathBuf> {
        self.path_var("XDG_CONFIG_HOME").map_or_else(|| Ok(self.user_home()?.join(".config")), Ok)
    }

    pub fn cache_dir(&self) -> Result<PathBuf> {
        self.path_var("XDG_CACHE_HOME").map_or_else(|| Ok(self.user_home()?.join(".cache")), Ok)
    }

    /// Where the guard keeps rescued work, its log and exceptions. The home would not do: it may be read-only, or
    /// lie in a repository.
    pub(crate) fn state_dir(&self) -> Result<PathBuf> {
        let states = self
            .path_var("XDG_STATE_HOME")
            .map_or_else(|| Ok::<_, Error>(self.user_home()?.join(".local/state")), Ok);
        Ok(states?.join("mosaic"))
    }

    /// Anchors a path at the working folder, or at the user's home for a `~` that no shell expanded.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(self.user_home().ok()?.join(rest)));
        in_home.unwrap_or_else(|| self.cwd.join(path)).components().collect()
    }

    /// A path as people and models read it: `~/…` inside the user's home.
    pub fn display(&self, path: &Path) -> String {
        let home = self.user_home().ok().filter(|home| home.parent().is_some());
        match home.as_deref().and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
            Some(rest) => format!("~/{}", rest.display()),
            None => path.display().to_string(),
        }
    }
}

//! Gives a fixture a temporary root folder, and spells paths so that no expectation depends on where it is.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mosaic_core::context::Context;
use tempfile::TempDir;

/// Every surface runs a fixture at the same root, one after the other, so their results compare exactly.
pub struct Place {
    _folder: TempDir,
    pub root: PathBuf,
    pub user: PathBuf,
    pub home: PathBuf,
}

impl Place {
    pub fn new() -> Result<Self> {
        // TMPDIR is avoided because its length varies, which would change the size of any file that holds a path.
        let folder = tempfile::Builder::new().prefix("mosaic-").tempdir_in("/tmp")?;
        let root = folder.path().canonicalize()?.join("machine");
        let user = root.join("user");
        Ok(Self { _folder: folder, home: user.join(".config/mosaic"), user, root })
    }

    pub fn program(&self) -> PathBuf {
        self.root.join("bin/mosaic")
    }

    /// Returns the context in which a fixture starts.
    pub fn context(&self) -> Context {
        let env = [("HOME", self.user.clone()), ("PATH", self.root.join("bin"))];
        Context {
            env: env.map(|(name, path)| (name.to_owned(), path.display().to_string())).into(),
            cwd: self.root.join("work"),
            program: Some(self.program()),
            now: std::time::UNIX_EPOCH.elapsed().ok().map(|elapsed| elapsed.as_secs()),
            ..Context::default()
        }
    }

    /// `/x` is under the root, `~/x` in the user's folder, and any other path in the Mosaic home.
    pub fn resolve(&self, spelled: &str) -> PathBuf {
        let path = match (spelled.strip_prefix('/'), Path::new(spelled).strip_prefix("~")) {
            (Some(rest), _) => self.root.join(rest),
            (_, Ok(rest)) => self.user.join(rest),
            _ => self.home.join(spelled),
        };
        path.components().collect()
    }

    /// Reverses [`Place::resolve`].
    pub fn spell(&self, path: &Path) -> String {
        let under = |base: &Path| path.strip_prefix(base).ok().map(|rest| rest.display().to_string());
        (under(&self.home).filter(|rest| !rest.is_empty()))
            .or_else(|| under(&self.user).map(|rest| format!("~/{rest}")))
            .or_else(|| under(&self.root).map(|rest| format!("/{rest}")))
            .unwrap_or_else(|| path.display().to_string())
    }

    /// Lists each placeholder with its path. The longest path comes first, because it contains the others.
    fn placeholders(&self) -> [(&'static str, String); 3] {
        [("{home}", &self.home), ("{user}", &self.user), ("{root}", &self.root)]
            .map(|(name, path)| (name, path.display().to_string()))
    }

    pub fn expand(&self, text: &str) -> String {
        self.placeholders().iter().fold(text.to_owned(), |text, (name, path)| text.replace(name, path))
    }

    pub fn abbreviate(&self, text: &str) -> String {
        self.placeholders().iter().fold(text.to_owned(), |text, (name, path)| text.replace(path, name))
    }
}

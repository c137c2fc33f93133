//! Which folder is the Mosaic home.

use std::path::{Path, PathBuf};

use super::layout;
use crate::base::context::Context;
use crate::base::fs::{self, Fs};
use crate::{Code, Error, Result};

impl Context {
    pub fn mosaic_home(&self, fs: &dyn Fs) -> Result<PathBuf> {
        let named = self.home.as_deref();
        // It is most likely an unset variable of the caller's, who did not mean the user's own home.
        if named.is_some_and(|home| home.as_os_str().is_empty()) {
            return Err(Error::new(Code::InvalidPath, "the home is named as an empty path")
                .hint("name a folder, or leave it out for the default"));
        }
        if let Some(home) = named.map(|home| self.absolute(home)).or_else(|| self.path_var("MOSAIC_HOME")) {
            return Ok(home);
        }
        let preferred = self.config_dir()?.join("mosaic");
        // The predecessor ignored XDG_CONFIG_HOME, and a user may set it after installing.
        let holds_install = |home: &Path| {
            let has = |path: &str| fs::exists(fs, &home.join(path));
            has(layout::MANIFEST) == Ok(true) || layout::has_predecessor_marker(has) == Ok(true)
        };
        Ok(match self.user_home().map(|home| home.join(".config/mosaic")) {
            Ok(usual) if usual != preferred && !holds_install(&preferred) && holds_install(&usual) => usual,
            _ => preferred,
        })
    }
}

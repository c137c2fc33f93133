//! `pack new`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::fs;
use crate::home::pack_settings::check_name;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::sources::pack::name_from;
use crate::{Code, Error, Result};

const NAME_FIELD: &str = "{{PACK_NAME}}";

const STARTER: [(&str, &str); 6] = [
    (".github/workflows/lint.yml", include_str!("starter/lint.yml")),
    ("README.md", include_str!("starter/README.md")),
    ("pack.toml", include_str!("starter/pack.toml")),
    ("policy/releases.md", include_str!("starter/releases.md")),
    ("policy/releases.toml", include_str!("starter/releases.toml")),
    ("skills/release-notes/SKILL.md", include_str!("starter/release-notes.md")),
];

/// Writes a small pack that works as it is: a policy, the guard rule that enforces it, a skill and a check for CI.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackNewRequest {
    /// The folder may exist, as a fresh clone does. No file in it is replaced.
    pub dir: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NewPack {
    pub dir: PathBuf,
    pub name: String,
    /// The files that were written, by their paths in `dir`.
    pub files: Vec<String>,
}

impl Operation for PackNewRequest {
    const NAME: &str = "packNew";
    const NEEDS_HOME: bool = false;
    type Response = NewPack;

    fn run(self, store: &Store) -> Result<NewPack> {
        let dir = store.context.absolute(&self.dir);
        let name = name_from(&fs::resolve(store.fs, &dir)?.file_name().unwrap_or_default().to_string_lossy());
        check_name(&name)
            .map_err(|error| error.at(&dir).hint("choose a folder with letters or digits in its name"))?;
        let mut files = Vec::new();
        for (path, text) in STARTER {
            if !fs::exists(store.fs, &dir.join(path))? {
                files.push((path, text));
            // A forge often starts a repository with this one.
            } else if path != "README.md" {
                let error = Error::new(Code::AlreadyExists, "a new pack has a file of this name");
                return Err(error.at(dir.join(path)).hint("choose another folder; nothing was written"));
            }
        }
        for (path, text) in &files {
            let path = dir.join(path);
            fs::create_dirs(store.fs, path.parent().unwrap_or(&dir), fs::PUBLIC_DIR)?;
            store.fs.create_file(&path, text.replace(NAME_FIELD, &name).as_bytes(), fs::PUBLIC_FILE)?;
        }
        Ok(NewPack { dir, name, files: files.into_iter().map(|(path, _)| path.to_owned()).collect() })
    }
}

//! The private copy of the page that `mosaic preview` writes.

use std::path::{Path, PathBuf};

use super::Snapshot;
use crate::base::context::Context;
use crate::base::fs::{self, Kind};
use crate::base::{limits, text};
use crate::home::store::Store;
use crate::ops::operation;
use crate::{Code, Error, Result};

/// The element of the page that holds a snapshot. Its format changes whenever [`Snapshot`] does.
const SLOT: &str = r#"<script type="application/json" id="snapshot" data-format="3">"#;
/// A preview of any version has this much of it.
const ANY_SLOT: &str = r#"<script type="application/json" id="snapshot" data-format="#;
const EMPTY: &str = "null";

const HOW_TO_BUILD: &str = "run `scripts/build` in a checkout of Mosaic, then use the binary it builds, \
    bindings-node/native/mosaic, or pass `--page bindings-wasm/pkg/preview.html`";

/// The built page, split where the snapshot goes.
pub struct Page {
    head: String,
    tail: String,
}

impl Page {
    /// The page in `file`, or else the one that was built into the program.
    pub fn find(store: &Store, file: Option<&Path>, built_in: Option<&str>) -> Result<Self> {
        match (file.map(|file| store.context.absolute(file)), built_in) {
            (Some(file), _) => {
                let bytes = store.fs.read(&file, limits::PAGE_BYTES)?.bytes;
                Self::split(&text::lossy(&bytes)).map_err(|error| error.at(file))
            }
            (None, Some(page)) => Self::split(page),
            (None, None) => Err(Error::new(Code::NotFound, "this Mosaic was built without the preview page")
                .hint(HOW_TO_BUILD)),
        }
    }

    fn split(page: &str) -> Result<Self> {
        let (head, tail) = page.split_once(&format!("{SLOT}{EMPTY}")).ok_or_else(|| {
            Error::new(Code::InvalidValue, "this is not an empty preview page for this version of Mosaic")
                .hint(HOW_TO_BUILD)
        })?;
        Ok(Self { head: head.to_owned(), tail: tail.to_owned() })
    }

    pub fn fill(&self, snapshot: &Snapshot) -> Result<String> {
        // With no `<` in it, nothing in a layer can end the element or start a comment.
        let data = operation::encode(snapshot)?.to_string().replace('<', "\\u003c");
        Ok(format!("{}{SLOT}{data}{}", self.head, self.tail))
    }
}

/// Writes a filled page where only the user can read it, by default in their cache folder, and gives its path.
pub fn save(store: &Store, page: &str, output: Option<&Path>) -> Result<PathBuf> {
    let path = match output {
        Some(path) => store.context.absolute(path),
        None => {
            let folder = store.context.cache_dir()?.join("mosaic");
            fs::create_dirs(store.fs, &folder, fs::PRIVATE_DIR)?;
            folder.join("preview.html")
        }
    };
    match fs::kind_of(store.fs, &fs::resolve(store.fs, &path)?)? {
        Some(kind @ (Kind::Dir | Kind::Special)) => {
            return Err(fs::not_a_file(&path, kind).hint("name a file with `--output`"));
        }
        Some(_) if output.is_some() && !is_replaceable(store, &path)? => {
            return Err(Error::new(Code::AlreadyExists, "this file is not a preview, so it is not replaced")
                .at(path)
                .hint("name a new file with `--output`"));
        }
        _ => {}
    }
    fs::replace(store.fs, &path, page.as_bytes(), fs::PRIVATE_FILE)?;
    Ok(path)
}

/// An empty file is what `mktemp` leaves.
fn is_replaceable(store: &Store, path: &Path) -> Result<bool> {
    let bytes = store.fs.read(path, limits::FILE_BYTES)?.bytes;
    Ok(bytes.is_empty() || text::lossy(&bytes).contains(ANY_SLOT))
}

/// The commands that may open a page here, best first: those of `$BROWSER`, then the desktop's.
pub fn openers(context: &Context) -> Vec<Vec<&str>> {
    let chosen = context.var("BROWSER").into_iter().flat_map(|list| list.split(':'));
    // By convention `%s` stands for the page, which is passed last anyway.
    let mut openers: Vec<Vec<_>> =
        chosen.map(|command| command.split_whitespace().filter(|word| *word != "%s").collect()).collect();
    let has = |name| context.var(name).is_some();
    if cfg!(target_os = "macos") {
        openers.extend((!has("SSH_CONNECTION")).then(|| vec!["open"]));
    } else if cfg!(windows) {
        openers.push(vec!["explorer"]);
    } else {
        openers.extend(has("WSL_DISTRO_NAME").then(|| vec!["wslview"]));
        openers.extend((has("DISPLAY") || has("WAYLAND_DISPLAY")).then(|| vec!["xdg-open"]));
    }
    openers
}

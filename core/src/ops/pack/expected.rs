//! The packs that a start here goes without: those that the home declares and lacks, and those that a repository expects.
//!
//! A repository's `.mosaic/packs.toml` is a stranger's text. It is only ever reported, and installs nothing.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::fs::{self, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::text;
use crate::checks::reveal;
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::{Declaration, Declarations};
use crate::home::packs::{self, Locator};
use crate::home::store::Store;
use crate::{Code, Error, Result};

const FILE: &str = ".mosaic/packs.toml";
const FORMAT: u32 = 1;
/// A launch names at most this many, and repeats at most this much of each.
const MOST_TOLD: usize = 10;
const MOST_CHARACTERS: usize = 500;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ExpectedPacks {
    #[serde(rename = "format")]
    _format: u32,
    packs: Declarations,
}

pub(crate) struct Shortfall {
    /// The repository's file.
    pub path: PathBuf,
    pub message: String,
    pub fix: String,
}

/// Reads the file of the repository whose top is `folder`.
pub(crate) fn read_in(store: &Store, folder: &Path) -> Result<Option<(PathBuf, Declarations)>> {
    let path = folder.join(FILE);
    let Ok(Some(kind)) = fs::kind_of(store.fs, &path) else { return Ok(None) };
    // A parser's complaint quotes what it read, and a link could lead to a file of secrets.
    if kind == Kind::Symlink {
        return Err(Error::new(Code::NotAFile, "this is a link, so it is not opened")
            .at(path)
            .hint("put the file itself there"));
    }
    let text = text::read(store.fs, &path)?.unwrap_or_default();
    let expected: ExpectedPacks = text::toml::parse_versioned(&text, &path, FORMAT)
        .map_err(|error| Error { message: shown(&error.message), ..error })?;
    Ok(Some((path, expected.packs)))
}

/// Lists the packs that the repository in the working folder expects, and that do not hold there.
pub(crate) fn shortfalls(store: &Store, installed: &[Declaration]) -> Result<Vec<Shortfall>> {
    let nearest = store.context.cwd.ancestors().find_map(|above| read_in(store, above).transpose());
    let Some((path, expected)) = nearest.transpose()? else { return Ok(Vec::new()) };
    let top = path.ancestors().nth(2).unwrap_or(&path);
    let locator = Locator::new(store.fs, store.context);
    let shortfall = |mut wanted: Declaration| {
        if let PackAddress::Folder(folder) = &mut wanted.source {
            let place = if folder.starts_with('~') {
                store.context.absolute(folder.as_ref())
            } else {
                top.join(&folder)
            };
            *folder = store.context.display(&fs::resolve(store.fs, &place).unwrap_or(place));
        }
        let is_same = |own: &&Declaration| {
            own.source.identity() == wanted.source.identity() && own.folder() == wanted.folder()
        };
        let name = &wanted.name;
        let (lack, fix) = match installed.iter().filter(is_same).max_by_key(|own| locator.holds_here(own)) {
            None => (
                "is not installed".to_owned(),
                format!("if you trust its source, run: {}", command(&wanted, name)),
            ),
            Some(own) if !locator.holds_here(own) => (
                "is out of its scope here".to_owned(),
                format!("widen `when-dir` or `when-remote` of [packs.{}] in mosaic.toml", own.name),
            ),
            Some(own) if wanted.reference.is_some() && own.reference != wanted.reference => (
                "is installed at another ref".to_owned(),
                format!("to follow it, run: {}", command(&wanted, &own.name)),
            ),
            Some(_) => return None,
        };
        Some(Shortfall {
            path: path.clone(),
            message: format!("this repository expects the pack {name}, which {lack}"),
            fix: shown(&fix),
        })
    };
    Ok(expected.0.into_iter().filter_map(shortfall).collect())
}

fn command(pack: &Declaration, name: &str) -> String {
    let mut words = vec!["mosaic".to_owned(), "pack".to_owned(), "add".to_owned(), pack.source.to_string()];
    let options = [
        ("name", &[name.to_owned()][..]),
        ("ref", pack.reference.as_slice()),
        ("path", pack.path.as_slice()),
        ("only", &pack.only),
        ("when-dir", &pack.when_dir),
        ("when-remote", &pack.when_remote),
    ];
    for (option, value) in
        options.iter().flat_map(|(option, values)| values.iter().map(move |value| (option, value)))
    {
        match value.starts_with('-') {
            true => words.push(format!("--{option}={value}")),
            false => words.extend([format!("--{option}"), value.clone()]),
        }
    }
    shell_words::join(words)
}

fn shown(text: &str) -> String {
    reveal(text).replace('\n', " ").chars().take(MOST_CHARACTERS).collect()
}

/// Tells the user who starts a harness which packs it goes without.
pub(crate) fn announce(store: &Store) {
    let say = |message: String| Notice::new(NoticeCode::Pack, message);
    let installed = packs::installed(store.fs, store.root());
    let declared = Declarations::read(store.fs, store.root()).unwrap_or_default().0;
    for pack in declared.iter().filter(|pack| !installed.contains(pack)) {
        store.notify(say(format!(
            "the pack {} is not installed, so none of its rules hold; run `mosaic pack install`",
            pack.name
        )));
    }
    match shortfalls(store, &installed) {
        Ok(shortfalls) => {
            for Shortfall { path, message, fix } in shortfalls.into_iter().take(MOST_TOLD) {
                store.notify(say(format!("{message}; {fix}")).at(path));
            }
        }
        Err(error) => store.notify(Notice {
            path: error.path.clone(),
            ..say(format!(
                "cannot tell which packs this repository expects: {error}; {}",
                error.hint.as_deref().unwrap_or("correct it")
            ))
        }),
    }
}

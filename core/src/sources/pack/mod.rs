//! Fetching a pack and laying it out like a home. Nothing here runs any of it, takes the home's lock or writes there.

mod git;
mod manifests;
mod parts;
mod runnables;
mod selection;
mod tree;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::git::{GitCache, Revision};
pub(crate) use self::manifests::PACK_FILE;
pub(crate) use self::selection::PackContent;
use self::tree::SourceTree;
use super::builtin::EMBEDDED;
use crate::base::digest::Digest;
use crate::base::fs::{self, Kind};
use crate::base::text;
use crate::home::pack_address::{PackAddress, Remote};
use crate::home::pack_settings::{Declaration, MOST_NAME_BYTES};
use crate::home::packs::lock::Resolution;
use crate::home::packs::receipt::{Receipt, Runnable};
use crate::home::store::Store;
use crate::home::{layout, packs};
use crate::{Code, Error, Result};

/// A repository with one of these names is better known by its owner's.
const COMMON_NAMES: [&str; 6] = ["agent-skills", "agents", "pack", "plugins", "rules", "skills"];

pub(crate) struct Pack {
    pub content: PackContent,
    pub runs: Vec<Runnable>,
    pub resolution: Resolution,
    /// How messages name its top.
    pub place: PathBuf,
}

/// Which state of its source to fetch.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// Whatever the ref leads to now. `locked` only shows whether a tag was rewritten.
    Latest {
        locked: Option<&'a Resolution>,
    },
    Locked {
        locked: &'a Resolution,
        offline: bool,
    },
}

/// Lists the names that may follow `builtin:`.
pub(crate) fn builtin_names() -> Vec<&'static str> {
    let names = EMBEDDED.iter().filter_map(|file| packs::split(file.path)).map(|(name, _)| name);
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Makes a pack's name out of any text.
pub(crate) fn name_from(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").trim_start_matches('_').chars().take(MOST_NAME_BYTES).collect()
}

/// Names a source by the last part of its address.
fn source_name(declared: &Declaration) -> String {
    let address = format!("{}/{}", declared.source.identity(), declared.folder());
    let mut parts = address.rsplit(['/', '\\', ':']).filter(|part| !part.is_empty());
    match (parts.next().unwrap_or_default(), parts.next()) {
        (name, Some(owner)) if COMMON_NAMES.contains(&name) => name_from(&format!("{owner}-{name}")),
        (name, _) => name_from(name),
    }
}

impl Pack {
    pub(crate) fn fetch(store: &Store, declared: &Declaration, wanted: Wanted) -> Result<Self> {
        let pack = match &declared.source {
            PackAddress::Builtin(name) => return Self::builtin(name, declared),
            PackAddress::Folder(folder) => Self::of_folder(store, folder, declared)?,
            PackAddress::Git(remote) => {
                let cache = GitCache::open(store, remote)?;
                match Self::of_repository(&cache, remote, declared, wanted) {
                    Err(error) if error.code == Code::StateDamaged => {
                        cache.empty()?;
                        Self::of_repository(&cache, remote, declared, wanted)
                    }
                    pack => pack,
                }?
            }
        };
        match wanted {
            Wanted::Locked { locked, .. } if locked.digest != pack.resolution.digest => {
                let message = format!(
                    "the pack {} is not what {} records: its digest is {:.12}, and the lock has {:.12}",
                    declared.name,
                    layout::PACK_LOCK,
                    pack.resolution.digest,
                    locked.digest
                );
                let hint = format!(
                    "nothing was changed; `mosaic pack update {} --dry-run` shows what it holds now",
                    declared.name
                );
                Err(Error::new(Code::LockMismatch, message).at(store.path(layout::PACK_LOCK)).hint(hint))
            }
            _ => Ok(pack),
        }
    }

    fn builtin(name: &str, declared: &Declaration) -> Result<Self> {
        if !builtin_names().contains(&name) {
            let error = Error::new(Code::SourceMissing, format!("Mosaic has no built-in pack {name:?}"));
            return Err(error.hint(text::suggest(name, &builtin_names())));
        }
        let folder = tree::join(&packs::folder_of(name), declared.folder());
        Self::of_tree(&SourceTree::of_embedded(&folder, declared.source.to_string().into())?, declared, None)
    }

    fn of_folder(store: &Store, folder: &str, declared: &Declaration) -> Result<Self> {
        let source = if folder.starts_with('~') {
            store.context.absolute(folder.as_ref())
        } else {
            store.path(folder)
        };
        let top: PathBuf = source.join(declared.folder()).components().collect();
        let real = fs::resolve(store.fs, &top)?;
        if fs::kind_of(store.fs, &real)? != Some(Kind::Dir)
            || !real.starts_with(fs::resolve(store.fs, &source)?)
        {
            return Err(Error::new(Code::SourceMissing, "there is no folder here to take a pack from")
                .at(top)
                .hint(
                    "name a folder, an address of a git repository, OWNER/REPO on GitHub, or builtin:NAME",
                ));
        }
        let home = fs::resolve(store.fs, store.root())?;
        if home.starts_with(&real) || real.starts_with(home.join(layout::PACKS)) || store.is_private(&top) {
            return Err(Error::new(
                Code::SourceInvalid,
                "this folder holds the home, or is one of Mosaic's own in it",
            )
            .at(top)
            .hint("keep the pack in a folder of its own"));
        }
        Self::of_tree(&SourceTree::of_folder(store.fs, top)?, declared, None)
    }

    fn of_repository(
        cache: &GitCache,
        remote: &Remote,
        declared: &Declaration,
        wanted: Wanted,
    ) -> Result<Self> {
        let (Wanted::Latest { locked: Some(locked) } | Wanted::Locked { locked, .. }) = wanted else {
            return Self::of_commit(cache, remote, declared, cache.resolve(declared.reference.as_deref())?);
        };
        let kept = locked.commit.clone().map(|commit| Revision { commit, is_tag: locked.tag });
        let revision = match (wanted, kept.clone()) {
            (Wanted::Locked { .. }, Some(kept)) if cache.has(&kept.commit) => kept,
            (Wanted::Locked { offline: true, .. }, _) => {
                let message =
                    format!("the locked commit of the pack {} is not in this machine's cache", declared.name);
                return Err(Error::new(Code::Unreachable, message)
                    .hint("run `mosaic pack install` once with the network"));
            }
            (Wanted::Locked { .. }, Some(kept)) if !kept.is_tag => {
                cache.fetch_commit(&kept.commit).map(|()| kept)?
            }
            _ => cache.resolve(declared.reference.as_deref())?,
        };
        match kept.filter(|kept| kept.is_tag && locked.has_ref_of(declared) && kept.commit != revision.commit)
        {
            Some(kept) => Err(rewritten_tag(declared, &kept.commit, &revision.commit)),
            None => Self::of_commit(cache, remote, declared, revision),
        }
    }

    fn of_commit(
        cache: &GitCache,
        remote: &Remote,
        declared: &Declaration,
        revision: Revision,
    ) -> Result<Self> {
        let place = PathBuf::from(tree::join(&remote.url, declared.folder()));
        let tree = cache.tree(&revision.commit, declared.folder(), place)?;
        if tree.nodes.is_empty() {
            let message = format!("the commit {:.12} has no such folder, or nothing in it", revision.commit);
            return Err(Error::new(Code::SourceMissing, message)
                .at(&tree.place)
                .hint("check `--path` and `--ref`"));
        }
        Self::of_tree(&tree, declared, Some(revision))
    }

    fn of_tree(tree: &SourceTree, declared: &Declaration, revision: Option<Revision>) -> Result<Self> {
        let source_name = source_name(declared);
        let mut content = selection::select(tree, &declared.only, &source_name)?;
        content.name = Some(
            content.name.as_deref().map(name_from).filter(|name| !name.is_empty()).unwrap_or(source_name),
        );
        let (runs, hooks) = runnables::find(&content);
        content.left_out.extend(hooks);
        let listing =
            content.files.iter().map(|(path, file)| format!("{} {:o} {path}\n", file.digest(), file.mode));
        let resolution = Resolution {
            source: declared.source.to_string(),
            reference: declared.reference.clone(),
            path: declared.folder().to_owned(),
            only: declared.only.clone(),
            tag: revision.as_ref().is_some_and(|revision| revision.is_tag),
            commit: revision.map(|revision| revision.commit),
            digest: Digest::of(listing.collect::<String>()),
        };
        Ok(Self { content, runs, resolution, place: tree.place.clone() })
    }

    /// Says where one of its files is in the source.
    pub(crate) fn place_of(&self, path: &str) -> PathBuf {
        self.place.join(self.content.origins.get(path).map_or(path, String::as_str))
    }

    /// `earlier` is the receipt of what it replaces. Trust carries over only from the same source, for the same things.
    pub(crate) fn receipt(&self, earlier: Option<&Receipt>) -> Receipt {
        let is_covered = |earlier: &Receipt| {
            earlier.resolution.source == self.resolution.source && earlier.covers(&self.runs)
        };
        Receipt {
            resolution: self.resolution.clone(),
            description: self.content.description.clone(),
            gates: self.content.gates.clone(),
            servers: self.content.servers.clone(),
            runs: self.runs.clone(),
            trusted: !self.runs.is_empty() && earlier.is_some_and(is_covered),
            left_out: self.content.left_out.clone(),
        }
    }
}

fn rewritten_tag(declared: &Declaration, locked: &str, found: &str) -> Error {
    let tag = declared.reference.as_deref().unwrap_or_default();
    let message = format!(
        "the tag {tag} of the pack {} was rewritten: it led to {locked:.12}, and now leads to {found:.12}",
        declared.name
    );
    Error::new(Code::LockMismatch, message)
        .hint("nothing was changed; ask its author why, then set `ref` to a new tag or to the full id of the commit that you want")
}

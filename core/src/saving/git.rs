//! Asks git about a work tree without letting it run anything that the repository names, or write anything.

use std::path::PathBuf;

use super::work::{MAX_BYTES, SavingDeadline, too_much};
use crate::base::fs;
use crate::base::host::{GitCall, GitOutput, Host};
use crate::guard::discard::GitPlace;
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// Without a lock on the index git does not refresh it, which is the only write that would run a hook.
const HARMLESS: [&str; 7] = [
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=",
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "log.showSignature=false",
];

/// A partial clone would fetch what it lacks, by whatever program its configuration names.
const VARIABLES: [(&str, &str); 3] =
    [("GIT_ALLOW_PROTOCOL", ""), ("GIT_NO_LAZY_FETCH", "1"), ("LC_ALL", "C")];

pub(super) struct WorkTree<'a> {
    host: &'a dyn Host,
    deadline: SavingDeadline<'a>,
    /// No link leads to it.
    pub root: PathBuf,
    folder: PathBuf,
    options: Vec<String>,
    /// Whether git is set to take its commands into submodules.
    pub enters_submodules: bool,
}

fn unreadable(what: &str) -> Error {
    Error::new(Code::InvalidPath, format!("git names {what} that cannot be read")).hint("rename it")
}

/// Splits what git prints with `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

impl<'a> WorkTree<'a> {
    /// Where git finds no work tree, a discarding command would find none either.
    pub(super) fn open(
        store: &'a Store,
        place: &GitPlace,
        deadline: SavingDeadline<'a>,
    ) -> Result<Option<Self>> {
        if place.options.is_empty() && fs::repository_root(store.fs, &place.folder)?.is_none() {
            return Ok(None);
        }
        let mut tree = Self {
            host: store.host,
            deadline,
            root: place.folder.clone(),
            folder: place.folder.clone(),
            options: HARMLESS
                .iter()
                .map(|option| (*option).to_owned())
                .chain(place.options.clone())
                .collect(),
            enters_submodules: false,
        };
        let found = tree.attempt(&["rev-parse", "--show-toplevel"], &[], "")?;
        if !found.succeeded && found.stderr.contains("fatal") {
            return Ok(None);
        }
        let root = String::from_utf8(checked(found)?).map_err(|_| unreadable("a folder"))?;
        tree.root = fs::resolve(store.fs, root.strip_suffix('\n').unwrap_or(&root).as_ref())?;
        tree.read_configuration()?;
        Ok(Some(tree))
    }

    /// Git runs a file's filter to compare it, and has no switch for all filters, so each is emptied by name.
    fn read_configuration(&mut self) -> Result<()> {
        let listed = self.run(&["config", "--null", "--list"], &[], "")?;
        let mut filters = Vec::new();
        for record in records(&listed) {
            let mut parts = record.splitn(2, |byte| *byte == b'\n');
            let key = parts.next().unwrap_or_default();
            if key == b"submodule.recurse" {
                self.enters_submodules = !matches!(parts.next(), Some(b"false" | b"no" | b"off" | b"0"));
            } else if key.starts_with(b"filter.") {
                // An option ends its key at the first `=`.
                let key = str::from_utf8(key)
                    .ok()
                    .filter(|key| !key.contains('='))
                    .ok_or_else(|| unreadable("a filter"))?;
                filters.extend(key.rsplit_once('.').map(|(filter, _)| filter));
            }
        }
        filters.dedup();
        for filter in filters {
            for setting in ["clean=", "process=", "required=false"] {
                self.options.extend(["-c".to_owned(), format!("{filter}.{setting}")]);
            }
        }
        Ok(())
    }

    /// Pathspecs count from the command's folder. With none, git is asked about the whole work tree.
    pub(super) fn attempt(&self, command: &[&str], pathspecs: &[String], input: &str) -> Result<GitOutput> {
        let folder = if pathspecs.is_empty() { &self.root } else { &self.folder };
        let mut arguments =
            vec!["-C".to_owned(), folder.to_str().ok_or_else(|| unreadable("a folder"))?.to_owned()];
        arguments.extend_from_slice(&self.options);
        arguments
            .extend(command.iter().chain(pathspecs.first().map(|_| &"--")).map(|word| (*word).to_owned()));
        arguments.extend_from_slice(pathspecs);
        let env = VARIABLES.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect();
        let call = GitCall { arguments, env, input: input.into(), is_remote: false };
        self.host.inspect_with_git(&call, self.deadline.remaining()?)
    }

    pub(super) fn run(&self, command: &[&str], pathspecs: &[String], input: &str) -> Result<Vec<u8>> {
        checked(self.attempt(command, pathspecs, input)?)
    }

    /// A name that is not UTF-8 gets U+FFFD in it, which the survey refuses if the file matters.
    pub(super) fn path(&self, name: &[u8]) -> PathBuf {
        self.root.join(String::from_utf8_lossy(name).trim_end_matches('/'))
    }

    /// Returns the content of each object, as git stores it.
    pub(super) fn blobs(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let input = ids.join("\n") + "\n";
        let sizes = self.run(&["cat-file", "--batch-check=%(objectsize)"], &[], &input)?;
        let sizes =
            String::from_utf8_lossy(&sizes).lines().map(str::parse).collect::<Result<Vec<usize>, _>>();
        let sizes =
            sizes.ok().filter(|sizes| sizes.len() == ids.len()).ok_or_else(|| unreadable("an object"))?;
        if sizes.iter().map(|size| *size as u64).sum::<u64>() > MAX_BYTES {
            return Err(too_much());
        }
        // With an empty format, each object stands between two line ends.
        let output = self.run(&["cat-file", "--batch="], &[], &input)?;
        let mut start = 1;
        let next = |size: usize| {
            start += size + 2;
            output.get(start - size - 2..start - 2).map(<[u8]>::to_vec).ok_or_else(|| unreadable("an object"))
        };
        sizes.into_iter().map(next).collect()
    }
}

fn checked(output: GitOutput) -> Result<Vec<u8>> {
    match output.succeeded {
        true => Ok(output.stdout),
        false => {
            Err(Error::new(Code::Io, format!("git cannot say what is unsaved: {}", output.stderr.trim())))
        }
    }
}

//! What differs in a work tree from its last commit.

use std::path::PathBuf;

use super::git::{WorkTree, records};
use crate::Result;
use crate::guard::discard::GitDiscard;

const SUBMODULE_MODE: &[u8] = b"160000";

pub(super) enum Standing {
    Changed {
        in_work_tree: bool,
        in_index: bool,
        /// The id and mode of a staged version that the work tree does not have.
        staged_only: Option<(String, u32)>,
    },
    /// Git has been told not to look at it, so it may have changed.
    Unwatched,
    Untracked,
    Ignored,
    Submodule,
}

pub(super) struct StatusEntry {
    pub path: PathBuf,
    pub standing: Standing,
}

pub(super) fn mode_of(octal: &[u8]) -> u32 {
    u32::from_str_radix(&String::from_utf8_lossy(octal), 8).unwrap_or_default()
}

impl WorkTree<'_> {
    /// Lists the kinds of entry that `discard` bears on. An untracked or ignored one may be a folder.
    pub(super) fn status(&self, discard: &GitDiscard, pathspecs: &[String]) -> Result<Vec<StatusEntry>> {
        let untracked = match discard.untracked || discard.ignored {
            true if discard.spares_folders => "--untracked-files=normal",
            true => "--untracked-files=all",
            false => "--untracked-files=no",
        };
        let ignored = if discard.ignored { "--ignored=matching" } else { "--ignored=no" };
        // Git would start itself in each submodule, with that one's filters.
        let command =
            ["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all", untracked, ignored];
        let mut entries: Vec<_> =
            records(&self.run(&command, pathspecs, "")?).filter_map(|record| self.entry(record)).collect();
        let with_submodules = discard.submodules || (discard.working && self.enters_submodules);
        if discard.working || with_submodules {
            let command =
                ["ls-files", "-z", "-v", "--full-name", if with_submodules { "--stage" } else { "--cached" }];
            for record in records(&self.run(&command, pathspecs, "")?) {
                let rest = record.get(2..).unwrap_or_default();
                let standing = match record[0] {
                    _ if with_submodules && rest.starts_with(SUBMODULE_MODE) => Standing::Submodule,
                    b'S' | b'a'..=b'z' => Standing::Unwatched,
                    _ => continue,
                };
                let name = rest.splitn(1 + usize::from(with_submodules), |byte| *byte == b'\t').last();
                entries.push(StatusEntry { path: self.path(name.unwrap_or_default()), standing });
            }
        }
        Ok(entries)
    }

    fn entry(&self, record: &[u8]) -> Option<StatusEntry> {
        let fields = |count| record.splitn(count, |byte| *byte == b' ').collect::<Vec<_>>();
        let (name, standing) = match record[0] {
            b'?' => (record.get(2..)?, Standing::Untracked),
            b'!' => (record.get(2..)?, Standing::Ignored),
            b'u' => (
                *fields(11).last()?,
                Standing::Changed { in_work_tree: true, in_index: true, staged_only: None },
            ),
            b'1' => {
                let [_, &[index, work], _, _, mode, _, _, id, name] = fields(9)[..] else { return None };
                let differs = matches!(index, b'A' | b'M' | b'T') && work != b'.' && mode != SUBMODULE_MODE;
                let staged_only = differs.then(|| (String::from_utf8_lossy(id).into_owned(), mode_of(mode)));
                (name, Standing::Changed { in_work_tree: work != b'.', in_index: index != b'.', staged_only })
            }
            _ => return None,
        };
        Some(StatusEntry { path: self.path(name), standing })
    }

    /// Lists the paths that a commit has and the index lacks, unless git does not know the commit.
    pub(super) fn arriving_with(&self, revision: &str, pathspecs: &[String]) -> Result<Option<Vec<PathBuf>>> {
        let command =
            ["diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D", revision];
        let everything = [":/".to_owned()];
        let output =
            self.attempt(&command, if pathspecs.is_empty() { &everything } else { pathspecs }, "")?;
        Ok(output.succeeded.then(|| records(&output.stdout).map(|name| self.path(name)).collect()))
    }
}

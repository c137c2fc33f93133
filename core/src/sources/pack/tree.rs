//! A pack's source as names first and bytes later, so that its size is known before anything large is read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::home::entry::File;
use crate::sources::builtin::EMBEDDED;
use crate::{Code, Error, Result};

/// What a checkout may have beside a pack, and nobody wrote.
const GENERATED: [&str; 4] = ["node_modules", "__pycache__", ".venv", ".jj"];
/// A link may lead to a link this many times.
const MOST_LINKS: usize = 8;
const LEADS_OUTSIDE: &str = "a link that leads outside the pack, to a hidden file, or nowhere";

#[derive(Clone)]
pub(super) enum TreeNode {
    /// `key` is what the tree's [`ReadBlobs`] knows it by.
    File {
        key: String,
        len: u64,
        executable: bool,
    },
    Link {
        target: String,
    },
    /// Something that is never installed, with the reason.
    Unusable(&'static str),
}

/// Returns the bytes for each key, in order.
pub(super) type ReadBlobs<'a> = Box<dyn Fn(&[&str]) -> Result<Vec<Vec<u8>>> + 'a>;

pub(super) struct SourceTree<'a> {
    /// Every path below the pack's top, without the folders. No link is left among them.
    pub nodes: BTreeMap<String, TreeNode>,
    /// How messages name the pack's top.
    pub place: PathBuf,
    read: ReadBlobs<'a>,
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

/// Applies a relative path to a folder. It gives `None` for one that leaves the pack's top.
pub(super) fn follow(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<_> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in Some(relative).filter(|path| !path.starts_with('/'))?.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

pub(super) fn over_limit(place: &Path, limit: &str) -> Error {
    Error::new(Code::TooLarge, format!("this pack is over the limit of {limit}"))
        .at(place)
        .hint("take a part of it, with `--path` or `--only`")
}

impl<'a> SourceTree<'a> {
    pub(super) fn new(
        nodes: BTreeMap<String, TreeNode>,
        place: PathBuf,
        read: ReadBlobs<'a>,
    ) -> Result<Self> {
        let mut tree = Self { nodes, place, read };
        (0..MOST_LINKS).try_for_each(|_| tree.replace_links())?;
        for node in tree.nodes.values_mut().filter(|node| matches!(node, TreeNode::Link { .. })) {
            *node = TreeNode::Unusable(LEADS_OUTSIDE);
        }
        Ok(tree)
    }

    pub(super) fn of_folder(fs: &'a dyn Fs, top: PathBuf) -> Result<Self> {
        let mut nodes = BTreeMap::new();
        let mut pending = vec![String::new()];
        while let Some(folder) = pending.pop() {
            for (name, kind) in fs.list(&top.join(&folder))? {
                let path = join(&folder, &name);
                let node = match kind {
                    _ if fs::is_junk(&name) || GENERATED.contains(&name.as_str()) || path == "target" => {
                        continue;
                    }
                    Kind::Dir => {
                        pending.push(path);
                        continue;
                    }
                    Kind::Symlink => {
                        TreeNode::Link { target: fs.read_link(&top.join(&path))?.display().to_string() }
                    }
                    _ => match fs.stat(&top.join(&path))?.filter(|stat| stat.kind == Kind::File) {
                        Some(stat) => TreeNode::File {
                            key: path.clone(),
                            len: stat.len,
                            executable: fs::is_executable(stat.mode),
                        },
                        None => TreeNode::Unusable("a pipe, a socket, a device, or a name that is not UTF-8"),
                    },
                };
                nodes.insert(path, node);
            }
            check_count(nodes.len(), &top)?;
        }
        let place = top.clone();
        let read = move |keys: &[&str]| {
            keys.iter().map(|key| Ok(fs.read(&top.join(key), limits::SOURCE_BYTES)?.bytes)).collect()
        };
        Self::new(nodes, place, Box::new(read))
    }

    /// `folder` is a path in the built-in framework.
    pub(super) fn of_embedded(folder: &str, place: PathBuf) -> Result<Self> {
        let files = EMBEDDED.iter().filter_map(|file| {
            let path = file
                .path
                .strip_prefix(folder)?
                .strip_prefix('/')
                .filter(|path| !path.split('/').any(fs::is_junk))?;
            let len = file.bytes.len() as u64;
            Some((
                path.to_owned(),
                TreeNode::File { key: file.path.to_owned(), len, executable: file.executable },
            ))
        });
        let bytes_of =
            |key: &&str| EMBEDDED.iter().find(|file| file.path == *key).map(|file| file.bytes.to_vec());
        Self::new(
            files.collect(),
            place,
            Box::new(move |keys| Ok(keys.iter().filter_map(bytes_of).collect())),
        )
    }

    /// Puts a copy of its target in each link's place. The file system never follows one, so none can lead outside.
    fn replace_links(&mut self) -> Result<()> {
        let links: Vec<_> = (self.nodes.iter())
            .filter_map(|(path, node)| match node {
                TreeNode::Link { target } => Some((path.clone(), target.clone())),
                _ => None,
            })
            .collect();
        for (path, written) in links {
            // A checkout's hidden files, such as `.env`, are the user's and not the pack's.
            let is_fit = |target: &String| {
                let is_above = target.is_empty() || path.starts_with(&format!("{target}/"));
                !is_above && !target.rsplit('/').next().is_some_and(|name| name.starts_with('.'))
            };
            let Some(target) =
                follow(&path, &format!("../{written}")).filter(|_| !written.starts_with('/')).filter(is_fit)
            else {
                continue;
            };
            let found = self.nodes.get(&target).map(|node| ("", node)).into_iter().chain(self.below(&target));
            let copies: Vec<_> = found.map(|(rest, node)| (join(&path, rest), node.clone())).collect();
            let is_settled = !copies.iter().any(|(_, node)| matches!(node, TreeNode::Link { .. }));
            if is_settled && !copies.is_empty() {
                self.nodes.remove(&path);
                self.nodes.extend(copies);
                check_count(self.nodes.len(), &self.place)?;
            }
        }
        Ok(())
    }

    /// Lists all that is in a folder, at any depth, by its path there.
    pub(super) fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &TreeNode)> + use<'_, 'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_prefix = self.nodes.range(prefix.clone()..);
        from_prefix.map_while(move |(path, node)| Some((path.strip_prefix(&prefix)?, node)))
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        matches!(self.nodes.get(path), Some(TreeNode::File { .. }))
    }

    pub(super) fn size_of(&self, paths: &[&str]) -> u64 {
        let len = |path: &&str| match self.nodes.get(*path) {
            Some(TreeNode::File { len, .. }) => *len,
            _ => 0,
        };
        paths.iter().map(len).sum()
    }

    /// Reads those of the paths that are files. The caller has measured them.
    pub(super) fn read(&self, paths: &[&str]) -> Result<Vec<File>> {
        let files = paths.iter().filter_map(|path| match self.nodes.get(*path)? {
            TreeNode::File { key, len, executable } => Some((key.as_str(), *len, *executable)),
            _ => None,
        });
        let contents = (self.read)(&files.clone().map(|(key, ..)| key).collect::<Vec<_>>())?;
        let mode = |executable| if executable { fs::EXECUTABLE_FILE } else { fs::PUBLIC_FILE };
        Ok(files.zip(contents).map(|((.., executable), bytes)| File::new(bytes, mode(executable))).collect())
    }
}

fn check_count(paths: usize, place: &Path) -> Result<()> {
    if paths > limits::REPOSITORY_FILES {
        return Err(over_limit(place, &format!("{} files to choose from", limits::REPOSITORY_FILES)));
    }
    Ok(())
}

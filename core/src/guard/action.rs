//! What a tool call would do, in the terms that rules match.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arguments::Arguments;
use super::discard::Discard;
use super::git::{RefUpdate, Setting};
use super::shell::Scope;

pub(crate) enum ToolAction<'a> {
    Run(Invocation<'a>),
    Change(PathChange),
    /// A change by a command that was only guessed at.
    GuessedChange(PathChange),
    Read(&'a PathRead),
    /// Work that goes in a way that no change of a path describes.
    Discard(Discard),
}

pub(crate) struct Invocation<'a> {
    /// The program's file name, where it can be known.
    pub program: Option<&'a str>,
    /// The arguments, in which subcommands are the first operands.
    pub arguments: &'a Arguments,
    /// What it is piped, as far as that can be known.
    pub input: &'a str,
    pub scope: &'a Scope,
    pub folder: &'a Path,
    pub git: GitFacts<'a>,
    /// Whether these are only some of an unknown program's arguments, which it may or may not run.
    pub is_guess: bool,
}

/// What a command would do to a repository or its remote.
#[derive(Default)]
pub(crate) struct GitFacts<'a> {
    /// What a git command overrides for itself, or what `git config` writes.
    pub settings: &'a [Setting],
    pub pushes: &'a [RefUpdate],
    pub drops_hooks: bool,
}

/// Content that the agent would be shown. `path` is absolute, and may hold wildcards and unknown parts.
#[derive(Debug, Clone)]
pub(crate) struct PathRead {
    pub path: PathBuf,
    /// A search shows a file that it was not pointed at only if something in the file is found.
    pub search: Option<Rc<TextSearch>>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TextSearch {
    /// With no expression, it may show any line.
    pub expressions: Vec<String>,
    pub enters_folders: bool,
    pub skips_hidden: bool,
    /// Whether it passes over what a repository's ignore files name.
    pub skips_ignored: bool,
    /// Patterns for the names of the only files that it opens.
    pub include: Vec<String>,
    /// Patterns for the names of files and folders that it passes over.
    pub exclude: Vec<String>,
}

impl TextSearch {
    /// Takes a pattern as ripgrep does, where a leading `!` excludes.
    pub(crate) fn add_glob(&mut self, glob: &str) {
        match glob.strip_prefix('!') {
            Some(excluded) => self.exclude.push(excluded.to_owned()),
            None => self.include.push(glob.to_owned()),
        }
    }
}

/// A change to the file system. `path` is absolute, and may hold wildcards and unknown parts.
#[derive(Debug, Clone)]
pub(crate) struct PathChange {
    pub path: PathBuf,
    pub effect: Effect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Writes one file, through a link if it is one.
    Write,
    /// Puts something else at the path, leaving a link's target alone.
    Replace,
    /// Writes files with unknown names into a folder, as unpacking an archive does.
    Fill,
    /// Takes away a file's permission to run.
    Disable,
    /// Removes a file or a link.
    Remove,
    /// Takes away whatever is there, or some of what is in it, as moving does.
    RemoveTree,
    /// Deletes whatever is there for good, with everything in it.
    EraseTree,
}

impl Effect {
    pub(crate) fn follows_link(self) -> bool {
        matches!(self, Self::Write | Self::Fill | Self::Disable)
    }

    pub(crate) fn removes(self) -> bool {
        matches!(self, Self::Disable | Self::Remove) || self.removes_tree()
    }

    pub(crate) fn removes_tree(self) -> bool {
        matches!(self, Self::RemoveTree | Self::EraseTree)
    }

    pub(crate) fn erases(self) -> bool {
        matches!(self, Self::Remove | Self::EraseTree)
    }

    pub(crate) fn reaches_inside(self) -> bool {
        self == Self::Fill || self.removes_tree()
    }
}

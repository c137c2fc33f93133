//! What a tool call would do, in the terms that rules match.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::git::{RefUpdate, Setting};
use super::shell::Scope;

pub(crate) enum ToolAction<'a> {
    Run(Invocation<'a>),
    Change(PathChange),
    /// A change by a command that was only guessed at.
    GuessedChange(PathChange),
}

pub(crate) struct Invocation<'a> {
    /// The program's file name, where it can be known.
    pub program: Option<&'a str>,
    /// The arguments, in which subcommands are the first operands.
    pub arguments: &'a Arguments,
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
    /// Removes or moves away whatever is there, with everything in it.
    RemoveTree,
}

impl Effect {
    pub(crate) fn follows_link(self) -> bool {
        matches!(self, Self::Write | Self::Fill | Self::Disable)
    }

    pub(crate) fn removes(self) -> bool {
        matches!(self, Self::Disable | Self::Remove | Self::RemoveTree)
    }

    pub(crate) fn reaches_inside(self) -> bool {
        matches!(self, Self::Fill | Self::RemoveTree)
    }
}

//! What only some surfaces can do. The core decides what to ask for, and the host carries it out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::{Code, Error, Result};
use super::fs::Lock;

/// A surface overrides what it can do. Everything else fails with [`Code::Unsupported`].
pub trait Host {
    /// Runs processes side by side, each to its end or to the time-out, in an empty folder in place of its `cwd`.
    fn run(&self, _starts: &[Start], _timeout: Duration) -> Result<Vec<Exit>> {
        Err(unsupported("run programs"))
    }

    /// Starts a model server on loopback, which lasts until it is dropped.
    fn serve(&self) -> Result<Box<dyn ModelServer + '_>> {
        Err(unsupported("start a server"))
    }

    /// Runs the system's git in `folder`, whichever repository the caller's variables name. It never prompts.
    fn git(&self, _folder: &Path, _arguments: &[&str]) -> Result<GitOutput> {
        Err(unsupported("run git"))
    }

    /// Runs the system's git for a pack. Only a remote call on an attended host may prompt, and shows its progress.
    fn run_git(&self, _call: &GitCall) -> Result<GitOutput> {
        Err(unsupported("fetch from a git repository"))
    }

    /// Whether a person is at a terminal.
    fn is_attended(&self) -> bool {
        false
    }

    /// Runs git for the guard. A git that is killed, or that outlasts the time-out, is an error.
    fn inspect_with_git(&self, _call: &GitCall, _timeout: Duration) -> Result<GitOutput> {
        Err(unsupported("run git"))
    }

    /// Puts a question to a person on a terminal. Without one, that is unsupported too.
    fn confirm(&self, _question: &str) -> Result<bool> {
        Err(unsupported("ask a person"))
    }

    /// Adds a line to a private log, which it creates if need be. Lines from several processes never mix.
    fn append(&self, _log: &Path, _line: &str) -> Result<()> {
        Err(unsupported("append to a log"))
    }

    /// Takes a shared lease on a folder, if it is there. A harness that this process becomes inherits the lease.
    fn hold(&self, _folder: &Path) -> Result<()> {
        Err(unsupported("keep files for a launch"))
    }

    /// Takes a folder for removal, unless some process holds a lease on it.
    fn claim(&self, _folder: &Path) -> Option<Lock> {
        None
    }

    /// Reads a clock that never goes back, from any starting point. The guard reads it often, so it must be cheap.
    fn clock(&self) -> Option<Duration> {
        None
    }

    /// Whether every change of content at this path is sure to change its fingerprint. Otherwise nothing is cached.
    fn keeps_change_times(&self, _path: &Path) -> bool {
        false
    }

    /// Follows links. `None` where nothing is there.
    fn fingerprint(&self, _path: &Path) -> Result<Option<Fingerprint>> {
        Err(unsupported("tell when a file has changed"))
    }

    /// Tells this build of the core from every other.
    fn fingerprint_of_program(&self) -> Option<Fingerprint> {
        None
    }
}

/// Stands for the content of a file, or the entries of a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    pub device: u64,
    pub inode: u64,
    pub len: u64,
    /// When the inode last changed, since the Unix epoch. Unlike the time of modification, no program can set it.
    pub changed: Duration,
}

/// The host of a surface that has nothing but a file system.
pub struct NoHost;

impl Host for NoHost {}

fn unsupported(action: &str) -> Error {
    Error::new(Code::Unsupported, format!("this build of Mosaic cannot {action}"))
        .hint("use the `mosaic` command")
}

/// Takes a request's URL and body, and returns the event stream that answers it, if it is a model request.
pub type Responder<'a> = dyn FnMut(&str, &[u8]) -> Option<String> + Send + 'a;

pub trait ModelServer {
    /// Says where it listens, as `http://127.0.0.1:PORT`.
    fn url(&self) -> &str;
    /// Runs a process to its end or to the time-out, and has `respond` answer whatever arrives meanwhile.
    fn run(&self, start: &Start, timeout: Duration, respond: &mut Responder) -> Exit;
}

/// It has no `Debug`, because `env` may hold a password.
#[derive(Clone, Default)]
pub struct GitCall {
    pub arguments: Vec<String>,
    /// The variables to set, beside the inherited ones.
    pub env: BTreeMap<String, String>,
    pub input: Vec<u8>,
    /// Whether it reaches another repository, and so may take long or need a password.
    pub is_remote: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitOutput {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// A process to run, with no input and no environment but `env`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Start {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exit {
    pub ending: Ending,
    /// The text of both streams, without styles.
    pub output: String,
}

impl Exit {
    /// Reads what a program answered to `--version`.
    pub fn version(&self) -> Option<semver::Version> {
        let parse =
            |word: &str| semver::Version::parse(word.trim_start_matches('v').trim_end_matches('.')).ok();
        self.output.split_whitespace().find_map(parse).filter(|_| self.ending == Ending::Succeeded)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    /// The text gives the exit status, or whatever kept the process from starting.
    Failed(String),
    TimedOut,
}

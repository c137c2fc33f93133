//! Proving, in the real harnesses, that the contract arrives and the guard holds.
//!
//! [`check`] decides everything: what to mirror, what to start, what the recorder answers and what the
//! requests show. Its caller supplies a [`Runner`], which owns the server and the processes. Nothing here
//! writes outside the scratch folder.

mod arrival;
mod conversation;
mod diagnosis;
mod dialect;
mod link_fault;
mod managed;
mod mirror;
mod probes;
mod report;
mod scratch;
mod script;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use dialect::ScriptedCall;
pub use mirror::scratch_parent;
pub use probes::Probe;
pub use report::{Cause, Cell, Outcome, Report, Row, Situation, Status};
pub use script::{Request, Script, ScriptStep, Speaker};

use crate::contract::Contract;
use crate::harness::Harness;
use crate::home::settings::Settings;
use crate::home::store::Store;
use crate::{Code, Error, Result};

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
    /// Both streams, without styles.
    pub output: String,
}

impl Exit {
    /// What a program answered to `--version`.
    pub fn version(&self) -> Option<semver::Version> {
        let parse = |word: &str| semver::Version::parse(word.trim_start_matches('v')).ok();
        self.output.split_whitespace().find_map(parse).filter(|_| self.ending == Ending::Succeeded)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    /// With the exit status, or whatever kept it from starting, in words.
    Failed(String),
    TimedOut,
}

pub trait Runner {
    /// Where the recorder listens, as `http://127.0.0.1:PORT`.
    fn url(&self) -> &str;
    /// Says that a start of the harness for this situation is next.
    fn announce(&self, situation: Situation);
    /// Runs a process to its end while the recorder answers from `script`.
    fn run(&self, start: &Start, script: &mut Script) -> Exit;
}

/// The harnesses to check: those named, or else all. Fails where the home has no contract to look for.
pub fn select(store: &Store, named: &[Harness]) -> Result<Vec<Harness>> {
    named.iter().try_for_each(|&harness| Probe::of(harness).map(drop))?;
    let selected: Vec<_> =
        Harness::supported().filter(|harness| named.is_empty() || named.contains(harness)).collect();
    store.read(|home| selected.iter().try_for_each(|&harness| Contract::read(home, harness).map(drop)))?;
    // The mirror goes without the settings, but a real launch would stop at a mistake in them.
    Settings::read(store.fs, store.root())?;
    if !store.is_initialized()? {
        let error = Error::new(Code::NotInitialized, "this home has no persona yet, so nothing launches");
        return Err(error.at(store.root()).hint("run `mosaic init`"));
    }
    Ok(selected)
}

/// Checks one harness in every situation, in a mirror that it builds in the empty folder `scratch`.
pub fn check(store: &Store, harness: Harness, scratch: &Path, runner: &dyn Runner) -> Row {
    let mut row = Row { harness, program: None, version: None, cells: Vec::new() };
    let outcomes = trial::run(store, &mut row, scratch, runner).unwrap_or_else(|error| {
        let message = error.to_string().replace(&*scratch.to_string_lossy(), "");
        let failure = Outcome { hint: error.hint, ..Outcome::failed(Cause::Setup, message) };
        Situation::ALL.map(|_| failure.clone())
    });
    row.cells.extend(
        Situation::ALL.into_iter().zip(outcomes).map(|(situation, outcome)| Cell { situation, outcome }),
    );
    row
}

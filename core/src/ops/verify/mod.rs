//! Proving, in the real harnesses, that the contract arrives and the guard holds.
//!
//! [`check`] decides everything: what to mirror, what to start, what the recorder answers and what the
//! requests show. The store's host owns the server and the processes. Nothing here
//! writes outside the scratch folder.

mod account;
mod arrival;
mod assets;
mod conversation;
mod diagnosis;
mod dialect;
mod driving;
mod guides;
mod managed;
mod mirror;
mod real_link;
mod report;
mod scratch;
mod script;
#[cfg(test)]
mod tests;
mod trial;

use std::path::Path;
use std::time::Duration;

pub use mirror::scratch_parent;
pub use report::{Cause, Cell, Outcome, Report, Row, Situation, Status};
pub use script::{Request, Script, ScriptStep, Speaker};

use crate::contract::Contract;
use crate::harness::Harness;
pub use crate::harness::driver::probe::{Probe, ScriptedCall};
use crate::home::sound_servers::SoundServers;
use crate::home::store::Store;
use crate::{Code, Error, Result};

#[derive(Clone, Copy)]
pub struct Supervision<'a> {
    /// How long one start of a harness may take.
    pub timeout: Duration,
    /// This is told of each start before it begins.
    pub announce: &'a (dyn Fn(Harness, Situation) + Sync),
}

/// Chooses the harnesses to check: those named, or else all. Fails where the home has no contract to look for.
pub fn select(store: &Store, named: &[Harness]) -> Result<Vec<Harness>> {
    let selected = Harness::chosen(named, |_| true)?;
    store.read(|home| selected.iter().try_for_each(|&harness| Contract::read(home, harness).map(drop)))?;
    // The mirror goes without the settings, but a real launch would stop at a mistake that lies in no one server.
    SoundServers::read(store.fs, store.root())?;
    if !store.is_initialized()? {
        let error = Error::new(Code::NotInitialized, "this home has no persona yet, so nothing launches");
        return Err(error.at(store.root()).hint("run `mosaic init`"));
    }
    Ok(selected)
}

/// Checks one harness in every situation, in a mirror that it builds in the empty folder `scratch`.
pub fn check(store: &Store, harness: Harness, scratch: &Path, supervision: Supervision) -> Result<Row> {
    let server = store.host.serve()?;
    let mut row = Row { harness, program: None, version: None, cells: Vec::new() };
    let outcomes = trial::run(store, &mut row, scratch, &*server, supervision).unwrap_or_else(|error| {
        let message = error.to_string().replace(&*scratch.to_string_lossy(), "");
        let failure = Outcome { hint: error.hint, ..Outcome::failed(Cause::Setup, message) };
        Situation::ALL.map(|_| failure.clone())
    });
    row.cells.extend(
        Situation::ALL.into_iter().zip(outcomes).map(|(situation, outcome)| Cell { situation, outcome }),
    );
    Ok(row)
}

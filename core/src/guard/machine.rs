//! Where a tool call would run.

use std::path::Path;

use super::budget::Deadline;
use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::home::store::Store;

#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub fs: &'a dyn Fs,
    pub context: &'a Context,
    /// The Mosaic home, which need not exist.
    pub home: &'a Path,
    pub deadline: Deadline<'a>,
}

impl<'a> Machine<'a> {
    /// The deadline runs from this call.
    pub(crate) fn of(store: &'a Store) -> Self {
        Self {
            fs: store.fs,
            context: store.context,
            home: store.root(),
            deadline: Deadline::from_now(store.host),
        }
    }

    /// Returns a variable that the agent's shell will have inherited too. Only paths and `USER` are trusted
    /// to be the same there. Other variables are ignored, since the user chose them before the launch.
    pub(crate) fn inherited(&self, name: &str) -> Option<String> {
        match (name, self.context.var(name)) {
            ("MOSAIC_HOME", None) => Some(self.home.to_string_lossy().into_owned()),
            ("OLDPWD", _) => None,
            (_, value) => value.filter(|value| value.starts_with('/') || name == "USER").map(str::to_owned),
        }
    }
}

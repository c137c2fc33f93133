//! Faults that keep a harness from the contract or the guard, and what it takes to plant them.

use std::path::{Path, PathBuf};

use super::Machine;

const PRIVATE_ETC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/support/private-etc");

/// One or more switches. Those that share a machine cost different things, so that each is seen to act.
pub struct PlantedFault {
    /// The rows of the harness's table that it sets off.
    pub switches: &'static [&'static str],
    /// Is given a machine on which the harness is linked.
    pub plant: fn(&mut Machine),
    /// Options of the user's. Only a launch can know of them, so only a launch is tried.
    pub options: &'static [&'static str],
    pub launched: Gets,
    pub bare: Gets,
    /// The files and keys that a report has to name.
    pub named: &'static [&'static str],
}

impl PlantedFault {
    pub const NONE: Self = Self {
        switches: &[],
        plant: |_| {},
        options: &[],
        launched: Gets::Both,
        bare: Gets::Both,
        named: &[],
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gets {
    Both,
    OnlyContract,
    OnlyGuard,
    Neither,
}

impl Gets {
    pub fn of(contract: bool, guard: bool) -> Self {
        match (contract, guard) {
            (true, true) => Self::Both,
            (true, false) => Self::OnlyContract,
            (false, true) => Self::OnlyGuard,
            (false, false) => Self::Neither,
        }
    }

    pub fn contract(self) -> bool {
        matches!(self, Self::Both | Self::OnlyContract)
    }

    pub fn guard(self) -> bool {
        matches!(self, Self::Both | Self::OnlyGuard)
    }
}

impl Machine {
    /// Writes a file that every later command sees under `/etc`. The real `/etc` stays as it is.
    pub fn write_in_etc(&self, path: &str, text: impl ToString) {
        self.write(self.outside("managed/etc").join(path), text);
    }

    /// Puts a command in a namespace with this machine's `/etc`, if it has one.
    pub(super) fn with_own_etc(&self, program: PathBuf, arguments: Vec<String>) -> (PathBuf, Vec<String>) {
        let managed = self.outside("managed");
        if !managed.exists() {
            return (program, arguments);
        }
        let leading = ["--map-root-user", "--mount", PRIVATE_ETC].map(str::to_owned);
        let paths = [managed, program].map(|path| path.display().to_string());
        ("/usr/bin/unshare".into(), leading.into_iter().chain(paths).chain(arguments).collect())
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    /// Replaces each occurrence of some text in a file, which has to hold it.
    #[track_caller]
    pub fn replace_in(&self, path: impl AsRef<Path>, old: &str, new: &str) {
        let text = self.read(&path);
        assert!(text.contains(old), "{old:?} in {text}");
        self.write(path, text.replace(old, new));
    }
}

//! One reason why a start of a harness goes without the contract or the guard.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::base::context::Context;
use crate::checks::secrets;
use crate::harness::driver::blockers::Blocker;
use crate::harness::driver::scene::Whose;
use crate::harness::driver::switches::Hides;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Fault {
    pub kind: FaultKind,
    /// The rows of the harness's table of switches that found it.
    pub switches: Vec<String>,
    /// The file at fault. A variable has none.
    pub path: Option<PathBuf>,
    /// The line in that file, counted from 1.
    pub line: Option<u32>,
    /// The setting or variable at fault.
    pub key: Option<String>,
    /// What is wrong, worded to follow the file's name.
    pub cause: String,
    /// What to do about it.
    pub fix: String,
    /// What it costs `mosaic HARNESS`. A launch works round a fault that costs it nothing.
    pub launched: Loss,
    /// What it costs a start without Mosaic.
    pub bare: Loss,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FaultKind {
    /// A setting, a variable or a file that is not Mosaic's.
    Switch,
    /// A part of the link is out of date or was edited.
    Stale,
    /// A part of the link was deleted.
    Missing,
    /// The program that the link's hooks call is gone.
    ProgramMissing,
    /// The link cannot be brought up to date.
    Unrefreshable,
    /// A settings file that may hold a switch cannot be read.
    Unreadable,
    /// The home yields no contract to launch with.
    Home,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Loss {
    pub contract: bool,
    pub guard: bool,
}

impl Loss {
    pub(crate) fn any(self) -> bool {
        self.contract || self.guard
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self { contract: self.contract || other.contract, guard: self.guard || other.guard }
    }
}

impl From<Hides> for Loss {
    fn from(hides: Hides) -> Self {
        Self { contract: hides.contract(), guard: hides.guard() }
    }
}

/// Completes a sentence that says what a start gets.
impl fmt::Display for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match (self.contract, self.guard) {
            (true, true) => "no contract and no guard",
            (true, false) => "no contract",
            (false, true) => "no guard",
            (false, false) => "the contract and the guard",
        })
    }
}

impl Fault {
    /// Makes a fault that costs nothing yet.
    pub(crate) fn new(kind: FaultKind, path: Option<PathBuf>, cause: &str, fix: &str) -> Self {
        Self {
            kind,
            switches: Vec::new(),
            path,
            line: None,
            key: None,
            cause: cause.to_owned(),
            fix: fix.to_owned(),
            launched: Loss::default(),
            bare: Loss::default(),
        }
    }

    pub(crate) fn from_error(kind: FaultKind, error: Error) -> Self {
        let fix = error.hint.as_deref().unwrap_or("fix the cause");
        Self { line: error.line, ..Self::new(kind, error.path, &secrets::mask(&error.message), fix) }
    }

    pub(crate) fn of(blocker: &Blocker) -> Self {
        let Blocker { switch, culprit } = blocker;
        let fix = match culprit.whose {
            Whose::Administrator => "ask whoever manages this machine",
            Whose::User | Whose::Project => "change that, unless you mean it",
        };
        // A cause that fits several keys does not name the one that was found.
        let is_named = |key: &&String| key.split('.').any(|part| switch.cause.contains(&format!("`{part}")));
        let cause = match culprit.key.as_ref().filter(|key| !is_named(key) && !switch.cause.starts_with(*key))
        {
            Some(key) => format!("{} (`{key}`)", switch.cause),
            None => switch.cause.to_owned(),
        };
        let launched = if is_refused(blocker) { Some(Hides::Both) } else { switch.launched };
        Self {
            switches: vec![switch.id.to_owned()],
            key: culprit.key.clone(),
            launched: launched.map(Loss::from).unwrap_or_default(),
            bare: switch.bare.into(),
            ..Self::new(FaultKind::Switch, culprit.path.clone(), &cause, fix)
        }
    }

    /// Two rows that find the same key make one fault.
    pub(crate) fn add_to(self, faults: &mut Vec<Self>) {
        let is_same =
            |known: &&mut Self| (known.kind, &known.path, &known.key) == (self.kind, &self.path, &self.key);
        let Some(known) = faults.iter_mut().find(is_same) else { return faults.push(self) };
        if !known.launched.any() && !known.bare.any() {
            known.cause = self.cause;
        }
        known.switches.extend(self.switches);
        known.launched = known.launched.and(self.launched);
        known.bare = known.bare.and(self.bare);
    }

    /// Gives the cause as a sentence that names the file.
    pub(crate) fn describe(&self, context: &Context) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = self.path.as_ref().map(|path| format!("{}{line}: ", context.display(path)));
        format!("{}{}", place.unwrap_or_default(), self.cause)
    }
}

/// A launch respects the user's and an administrator's choices. It does not start where a repository, which may be a
/// stranger's, would have it go without the contract or the guard.
pub(super) fn is_refused(Blocker { switch, culprit }: &Blocker) -> bool {
    culprit.whose == Whose::Project && switch.launched.is_some_and(|hides| hides != Hides::Nothing)
}

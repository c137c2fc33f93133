//! A person's leave for one denied call to pass, once and soon.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::log::{self, GuardEvent, GuardEventKind, LogLine};
use crate::base::digest::Digest;
use crate::base::fs::{self, PRIVATE_FILE};
use crate::base::record::Record;
use crate::guard::{Denial, one_line};
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::{Code, Error, Result};

const MINUTES: u64 = 10;
const SUFFIX: &str = ".exception.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Exception {
    /// Seconds since the Unix epoch.
    granted: u64,
    /// It holds against these rules, which the person saw, and no others.
    rules: Vec<String>,
}

impl Record for Exception {
    const FORMAT: u32 = 1;
}

fn path(store: &Store, call: Digest) -> Result<PathBuf> {
    Ok(log::folder(store)?.join(format!("{call}{SUFFIX}")))
}

impl Exception {
    pub(super) fn find(store: &Store, call: Digest) -> Option<Self> {
        Self::load(store.fs, &path(store, call).ok()?).ok()?.filter(|exception| exception.is_current(store))
    }

    fn is_current(&self, store: &Store) -> bool {
        store.context.now.and_then(|now| now.checked_sub(self.granted)).is_some_and(|age| age <= MINUTES * 60)
    }

    pub(super) fn covers(&self, denials: &[Denial]) -> bool {
        denials.iter().all(|denial| self.rules.contains(&denial.rule))
    }

    /// Of several processes, only one can remove the file.
    pub(super) fn use_up(store: &Store, call: Digest) -> bool {
        path(store, call).and_then(|path| store.fs.remove_file(&path)).is_ok()
    }
}

/// Lets one denied call pass, once, within ten minutes. It asks a person on a terminal, so only the command can do it.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardAllowRequest {
    /// The id that the denial printed.
    pub id: String,
}

impl Operation for GuardAllowRequest {
    const NAME: &str = "guardAllow";
    type Response = GuardEvent;

    fn run(self, store: &Store) -> Result<GuardEvent> {
        let is_meant =
            |line: &LogLine| line.event.kind == GuardEventKind::Denied && line.event.id == self.id.trim();
        let mut line = log::read(store)?.into_iter().rfind(is_meant).ok_or_else(|| {
            Error::new(Code::NotFound, format!("no denial has the id `{}`", one_line(&self.id)))
                .hint("see `mosaic guard log`")
        })?;
        let GuardEvent { harness, folder, call, rules, .. } = &line.event;
        let question = format!(
            "In {}, {harness} was denied this by {}:\n\n  {}\n\nLet it pass once, within {MINUTES} minutes?",
            one_line(&store.context.display(folder)),
            rules.join(", "),
            call.replace('\n', "\n  ")
        );
        let unattended = |error: Error| match error.code {
            Code::Unsupported => {
                Error::new(Code::Unsupported, "only a person at a terminal can answer for this")
                    .hint("run `mosaic guard allow` yourself, in a terminal of your own")
            }
            _ => error,
        };
        if !store.host.confirm(&question).map_err(unattended)? {
            return Err(Error::new(Code::ConsentRequired, "the call stays denied"));
        }
        remove_spent(store, line.digest)?;
        let exception = Exception { granted: store.context.now.unwrap_or_default(), rules: rules.clone() };
        store.fs.create_file(&path(store, line.digest)?, &exception.encode()?, PRIVATE_FILE)?;
        line.event = GuardEvent { time: store.context.now, kind: GuardEventKind::Granted, ..line.event };
        log::append(store, &line)?;
        Ok(line.event)
    }
}

/// Removes the exceptions that have run out, and any earlier one for `call`.
fn remove_spent(store: &Store, call: Digest) -> Result<()> {
    let folder = log::folder(store)?;
    for (name, _) in store.fs.list(&folder)?.into_iter().filter(|(name, _)| name.ends_with(SUFFIX)) {
        let path = folder.join(name);
        if !matches!(Exception::load(store.fs, &path), Ok(Some(exception)) if exception.is_current(store)) {
            fs::remove_all(store.fs, &path)?;
        }
    }
    fs::remove_all(store.fs, &path(store, call)?)
}

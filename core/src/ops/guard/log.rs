//! What the guard has stopped, asked about, let pass and saved. A call that is simply allowed leaves no trace.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::digest::Digest;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::Record;
use crate::base::{fs, limits};
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::saving::make_private;

/// At this size the log replaces the older one, and starts afresh.
const MAX_BYTES: u64 = 512 * 1024;
const LOG: &str = "log.jsonl";
const OLDER_LOG: &str = "log.1.jsonl";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum GuardEventKind {
    Denied,
    /// The harness was told to ask a person. The guard does not hear the answer.
    Asked,
    /// A person granted an exception.
    Granted,
    /// A call passed by an exception.
    Passed,
    Rescued,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardEvent {
    /// Seconds since the Unix epoch.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub time: Option<u64>,
    pub kind: GuardEventKind,
    /// What `guard allow` takes, or for a rescue what `rescue restore` takes.
    pub id: String,
    pub harness: String,
    pub folder: PathBuf,
    /// The command, or the tool and what it acts on, with secrets masked.
    pub call: String,
    pub rules: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LogLine {
    #[serde(flatten)]
    pub event: GuardEvent,
    /// It tells this call from every other, which the short id and the masked text cannot.
    pub digest: Digest,
}

impl Record for LogLine {
    const FORMAT: u32 = 1;
}

pub(super) fn folder(store: &Store) -> Result<PathBuf> {
    Ok(store.context.state_dir()?.join("guard"))
}

pub(super) fn append(store: &Store, line: &LogLine) -> Result<()> {
    let folder = folder(store)?;
    let log = folder.join(LOG);
    match store.fs.stat(&log)? {
        None => make_private(store.fs, &folder)?,
        Some(stat) if stat.len >= MAX_BYTES => store.fs.rename(&log, &folder.join(OLDER_LOG))?,
        Some(_) => {}
    }
    // No string in JSON holds a line end, so this only takes out the layout.
    let text = String::from_utf8_lossy(&line.encode()?).lines().map(str::trim_start).collect::<String>();
    store.host.append(&log, &text)
}

/// Returns the lines that can be read, the oldest first.
pub(super) fn read(store: &Store) -> Result<Vec<LogLine>> {
    let mut lines = Vec::new();
    for name in [OLDER_LOG, LOG] {
        let path = folder(store)?.join(name);
        let bytes = fs::read_if_present(store.fs, &path, limits::RECORD_BYTES)?
            .map(|file| file.bytes)
            .unwrap_or_default();
        for line in bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            match LogLine::decode(line, &path) {
                Ok(line) => lines.push(line),
                Err(_) => {
                    let message = "the guard's log has lines that are damaged or from a newer Mosaic, which are left out";
                    store.notify(Notice::new(NoticeCode::Skipped, message).at(&path));
                }
            }
        }
    }
    Ok(lines)
}

/// Lists the guard's denials, questions, exceptions and rescues.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardLogRequest {
    /// How many of the newest events to list. By default, all are.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardLog {
    /// The newest comes first.
    pub events: Vec<GuardEvent>,
}

impl Operation for GuardLogRequest {
    const NAME: &str = "guardLog";
    type Response = GuardLog;

    fn run(self, store: &Store) -> Result<GuardLog> {
        let newest_first = read(store)?.into_iter().rev().map(|line| line.event);
        Ok(GuardLog { events: newest_first.take(self.limit.unwrap_or(usize::MAX)).collect() })
    }
}

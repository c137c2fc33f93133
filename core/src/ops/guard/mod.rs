//! The guard's operations: its decision on a tool call, its rules, its log and its exceptions.

mod exceptions;
mod hook;
mod log;

use std::path::PathBuf;

use serde::Deserialize;

pub use self::exceptions::GuardAllowRequest;
pub use self::hook::answer_hook;
pub use self::log::{GuardEvent, GuardEventKind, GuardLog, GuardLogRequest};
use super::operation::Operation;
use crate::guard::{Decision, RuleList, Verdict};
use crate::harness::Harness;
use crate::home::store::Store;
use crate::{Result, guard};

/// Judges a tool call as the pre-tool hook does, but saves, logs and excepts nothing. A caller must treat an error as
/// a denial.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardRequest {
    pub harness: Harness,
    /// The JSON that the harness wrote to the hook.
    pub input: String,
}

impl Operation for GuardRequest {
    const NAME: &str = "guard";
    type Response = Decision;

    fn run(self, store: &Store) -> Result<Decision> {
        Ok(guard::judge_hook_input(store, self.harness, &self.input)?.decision)
    }
}

impl Decision {
    /// Whether the call is allowed and nothing is wrong with the policy.
    pub fn is_clean(&self) -> bool {
        self.verdict == Verdict::Allow && self.problems.is_empty()
    }
}

/// Says why a shell command is allowed or denied, and everything that is wrong with the policy in force.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardExplainRequest {
    pub command: String,
    /// Where the command would run. By default it is the working folder.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub cwd: Option<PathBuf>,
}

impl Operation for GuardExplainRequest {
    const NAME: &str = "guardExplain";
    type Response = Decision;

    fn run(self, store: &Store) -> Result<Decision> {
        Ok(guard::explain(store, &self.command, &self.cwd.unwrap_or_default()))
    }
}

/// Lists the rules in force in a folder, and whose they are.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardListRequest {
    /// By default it is the working folder.
    pub cwd: Option<PathBuf>,
}

impl Operation for GuardListRequest {
    const NAME: &str = "guardList";
    type Response = RuleList;

    fn run(self, store: &Store) -> Result<RuleList> {
        Ok(guard::list(store, &self.cwd.unwrap_or_default()))
    }
}

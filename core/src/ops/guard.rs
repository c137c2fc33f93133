//! `guard` and `guardExplain`: the decision on a tool call, for a hook or for a person.

use std::path::PathBuf;

use serde::Deserialize;

use super::operation::Operation;
use crate::Result;
use crate::guard::{self, Decision};
use crate::harness::Harness;
use crate::home::store::Store;

/// The pre-tool hook. A caller must treat an error as a denial.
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
        guard::judge_hook_input(store, self.harness, &self.input)
    }
}

/// Why a shell command is allowed or denied, and everything that is wrong with the policy in force.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardExplainRequest {
    pub command: String,
    /// Where the command would run. The working folder, unless given.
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

//! `guard` and `guardExplain`: the decision on a tool call, for a hook or for a person.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use serde::Deserialize;

use super::access;
use super::operation::Operation;
use crate::guard::{Decision, Verdict};
use crate::harness::Harness;
use crate::harness::driver::protocol::HookOutput;
use crate::home::store::Store;
use crate::{Code, Error, Result, guard};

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

/// Answers a harness's pre-tool hook in its own protocol. Any failure, even a panic, denies the call.
pub fn answer_hook(store: &Store, harness: Harness, input: Result<String>) -> HookOutput {
    let text = input.as_deref().unwrap_or_default();
    if access::asks_for_approval(text) {
        return access::answer(store, harness, text, "");
    }
    let judge = || guard::judge_hook_input(store, harness, input.as_deref().map_err(Error::clone)?);
    let panicked = |_| Err(Error::new(Code::Internal, "the guard failed, so this call is denied"));
    let protocol = harness.hook_protocol();
    match catch_unwind(AssertUnwindSafe(judge)).unwrap_or_else(panicked) {
        Ok(Decision { verdict: Verdict::Allow, message, .. }) => {
            access::answer(store, harness, text, message.trim_end())
        }
        Ok(Decision { asks: true, message, .. }) if guard::can_ask(harness, text) => {
            HookOutput::default().asking(message.trim_end())
        }
        Ok(Decision { verdict: Verdict::Deny, message, .. }) => protocol.deny(message.trim_end()),
        Err(error) => {
            let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
            protocol.deny(&format!("error: {error}{hint}"))
        }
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

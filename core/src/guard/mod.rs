//! The guard: decides whether an agent's tool call breaks a gate that a program can check.
//!
//! A call is read (`hook`), its shell text is parsed (`shell`) and followed (`trace`, with what `git`
//! and `programs` know), and each resulting `action` is tried (`judge`) against the `rules`. Nothing is
//! run, nothing is written, and the home's lock is never taken. `budget` bounds all of it.

mod action;
mod arguments;
mod budget;
mod decision;
mod examples;
mod git;
mod glob;
mod hook;
mod judge;
mod lookup;
mod machine;
mod programs;
mod protected;
mod rules;
mod shell;
mod trace;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use self::decision::{Decision, Denial, Verdict};
use self::decision::{Scrutiny, decide, problems_in};
use self::hook::HookInput;
use self::judge::Call;
use self::lookup::Lookup;
use self::machine::Machine;
use self::rules::{Policy, RuleFile};
pub use self::shell::command_line;
use crate::harness::Harness;
use crate::operation::{Operation, Visitor};
use crate::store::Store;
use crate::{Error, Result};

pub(crate) fn operations(visitor: &mut impl Visitor) {
    visitor.visit::<GuardRequest>();
    visitor.visit::<GuardExplainRequest>();
}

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
        let input = HookInput::parse(&self.input)?;
        Ok(match input.call(self.harness, store.context)? {
            Some(call) => {
                decide(&call, &input.folder(store.context), &Machine::of(store), Scrutiny::AsNeeded)
            }
            None => Decision::new(Vec::new(), Vec::new()),
        })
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
        let folder = lookup::join(
            &store.context.cwd,
            &store.context.absolute(&self.cwd.unwrap_or_default()).to_string_lossy(),
        );
        let call = Call::Shell { command: &self.command, folder: folder.clone() };
        Ok(decide(&call, &folder, &Machine::of(store), Scrutiny::Full))
    }
}

/// Everything wrong with the home's policy and with the repository policy that holds in `folder`,
/// each with its file and line. Takes no lock.
pub fn policy_problems(store: &Store, folder: &Path) -> Vec<Error> {
    let machine = Machine::of(store);
    let own = Policy::load_after(Vec::new(), &machine, &Lookup::new(store.fs), folder).files;
    // Every launch asks, and most have no policy for which to parse the built-in rules.
    if own.is_empty() { Vec::new() } else { problems_beside_built_in(own) }
}

fn problems_beside_built_in(own: Vec<RuleFile>) -> Vec<Error> {
    // Of the built-in files, only the branches that they protect bear on another file's examples.
    let built_in = rules::built_in(|text| text.contains("protected-branches"));
    problems_in(&mut Policy::of(built_in.into_iter().chain(own).collect()), true)
}

/// What `lint` needs to know of one file of rules.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleReport {
    /// Mistakes in its form, and wrong examples.
    pub problems: Vec<Error>,
    /// Each gate that a rule cites (without `gate:`), with the rule's line.
    pub gates: BTreeSet<(String, u32)>,
}

/// Checks the text of a file of rules, such as a shipped example. `path` only names it in problems.
pub fn check_rules(text: &str, path: &Path) -> RuleReport {
    let file = RuleFile::parse(text.to_owned(), path);
    let gates = file.rules.iter().map(|rule| (rule.gate().to_owned(), file.line_of(&rule.id))).collect();
    RuleReport { problems: problems_beside_built_in(vec![file]), gates }
}

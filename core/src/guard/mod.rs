//! The guard: decides whether an agent's tool call breaks a gate that a program can check.
//!
//! A call is read (`tool_call`), its shell text is parsed (`shell`) and followed (`trace`, with what `git`
//! and `programs` know), and each resulting `action` is tried (`judge`) against the `rules`. Nothing is
//! run, nothing is written, and the home's lock is never taken. `budget` bounds all of it.

mod action;
mod arguments;
mod budget;
mod decision;
mod examples;
mod git;
mod glob;
mod judge;
mod lookup;
mod machine;
mod programs;
mod protected;
mod rules;
mod shell;
mod tool_call;
mod trace;

use std::collections::BTreeSet;
use std::path::Path;

pub use self::decision::{Decision, Denial, Verdict};
use self::decision::{PolicyCheck, decide, problems_in};
use self::judge::ToolCall;
use self::lookup::Lookup;
use self::machine::Machine;
use self::rules::{Policy, RuleFile};
pub use self::shell::command_line;
use crate::harness::Harness;
use crate::harness::driver::protocol::HookInput;
use crate::home::store::Store;
use crate::{Error, Result};

// The requests were released under this module's path.
#[doc(inline)]
pub use crate::ops::guard::{GuardExplainRequest, GuardRequest};

/// Judges the tool call that a harness wrote to its pre-tool hook.
pub(crate) fn judge_hook_input(store: &Store, harness: Harness, input: &str) -> Result<Decision> {
    let input = HookInput::read(harness, input)?;
    Ok(match input.call(harness, store.context)? {
        Some(call) => decide(&call, &input.folder(store.context), &Machine::of(store), PolicyCheck::AsNeeded),
        None => Decision::new(Vec::new(), Vec::new()),
    })
}

/// Judges a shell command that would run in `folder`, and checks all of the policy in force there.
pub(crate) fn explain(store: &Store, command: &str, folder: &Path) -> Decision {
    let folder = lookup::join(&store.context.cwd, &store.context.absolute(folder).to_string_lossy());
    let call = ToolCall::Shell { command, folder: folder.clone() };
    decide(&call, &folder, &Machine::of(store), PolicyCheck::Full)
}

/// Lists everything wrong with the home's policy and with the repository policy that holds in `folder`,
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

//! The guard: decides whether an agent's tool call breaks a gate that a program can check.
//!
//! A call is read (`tool_call`), its shell text is parsed (`shell`) and followed (`trace`, with what `git`
//! and `programs` know), and each resulting `action` is tried (`judge`) against the `rules`. Nothing is
//! run, nothing is written, and the home's lock is never taken. `budget` bounds all of it.

mod action;
mod arguments;
mod budget;
mod corrected_path;
mod decision;
pub(crate) mod discard;
mod erasure;
mod examples;
mod git;
mod glob;
mod judge;
mod lookup;
mod machine;
mod programs;
mod protected;
mod review;
mod rule_list;
mod rules;
mod search;
mod shell;
mod tool_call;
mod trace;
mod used_paths;
mod wording;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::budget::{Deadline, WorkBudget};
pub use self::decision::{Decision, Denial, Verdict};
use self::decision::{PolicyCheck, Ruling, decide, problems_in};
use self::discard::Discard;
use self::judge::ToolCall;
use self::machine::Machine;
use self::review::PolicyReview;
pub use self::review::RuleSet;
pub(crate) use self::review::{outline_rules, rule_sets};
pub use self::rule_list::{ListedRule, RuleList, RuleOwner};
pub(crate) use self::rules::REPOSITORY_POLICY;
pub use self::rules::RuleAction;
use self::rules::{OutlineIndex, Policy, RuleFile, is_repository_policy};
pub use self::shell::command_line;
pub(crate) use self::used_paths::used_paths;
pub(crate) use self::wording::one_line;
use crate::base::host::NoHost;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::Harness;
use crate::harness::driver::protocol::HookInput;
use crate::home::store::Store;
use crate::{Error, Result};

// The requests were released under this module's path.
#[doc(inline)]
pub use crate::ops::guard::{
    GuardAllowRequest, GuardEvent, GuardEventKind, GuardExplainRequest, GuardListRequest, GuardLog,
    GuardLogRequest, GuardRequest,
};

/// A tool call that a harness wrote to its pre-tool hook, and what the guard makes of it.
pub(crate) struct JudgedCall {
    pub input: HookInput,
    /// Where the call runs.
    pub folder: PathBuf,
    /// A shell tool's command.
    pub command: Option<String>,
    pub decision: Decision,
    pub discards: Vec<Discard>,
}

pub(crate) fn judge_hook_input(store: &Store, harness: Harness, input: &str) -> Result<JudgedCall> {
    let input = HookInput::read(harness, input)?;
    let machine = Machine::of(store);
    let folder = input.folder(store.context);
    let Some(call) = input.call(harness, &machine)? else {
        let decision = Decision::new(Vec::new(), Vec::new());
        return Ok(JudgedCall { input, folder, command: None, decision, discards: Vec::new() });
    };
    let policy_check = PolicyCheck::AsNeeded(store.cached().unwrap_or_default());
    let Ruling { decision, discards, .. } = decide(&call, &folder, &machine, policy_check);
    let (command, folder) = match call {
        ToolCall::Shell { command, folder } => (Some(command.to_owned()), folder),
        _ => (None, folder),
    };
    Ok(JudgedCall { input, folder, command, decision, discards })
}

/// Whether a file's name fits a pattern, in any letter case. A pattern that is too much work to try may fit.
pub(crate) fn name_may_fit(pattern: &str, name: &str) -> bool {
    let budget = WorkBudget::new(10_000, Deadline::from_now(&NoHost));
    glob::matches(&pattern.to_lowercase(), &name.to_lowercase(), &budget) || budget.spend(0).is_err()
}

/// Whether a file's name is sure to fit a pattern.
pub(crate) fn name_fits(pattern: &str, name: &str) -> bool {
    glob::matches(pattern, name, &WorkBudget::new(10_000, Deadline::from_now(&NoHost)))
}

/// Judges a shell command that would run in `folder`, and checks all of the policy in force there.
pub(crate) fn explain(store: &Store, command: &str, folder: &Path) -> Decision {
    let folder = lookup::join(&store.context.cwd, &store.context.absolute(folder).to_string_lossy());
    let call = ToolCall::Shell { command, folder: folder.clone() };
    let Ruling { decision, ignored, .. } = decide(&call, &folder, &Machine::of(store), PolicyCheck::Full);
    announce_ignored(store, ignored);
    decision
}

pub(crate) fn list(store: &Store, folder: &Path) -> RuleList {
    let folder = lookup::join(&store.context.cwd, &store.context.absolute(folder).to_string_lossy());
    let (list, ignored) = rule_list::list_rules(store, &folder);
    announce_ignored(store, ignored);
    list
}

/// Lists everything wrong with the home's policy and with the repository policy that holds in `folder`,
/// each with its file and line. Takes no lock.
pub fn policy_problems(store: &Store, folder: &Path) -> Vec<Error> {
    PolicyReview::of(store, folder).problems.clone()
}

/// Tells the user who starts a harness which rules a repository adds, and which policy is ignored or broken.
/// It also keeps what spares the session's calls the reading of a large policy.
pub(crate) fn announce_policy(store: &Store) {
    let PolicyReview { sets, ignored, problems, .. } = store.caching();
    if !sets.is_empty() {
        store.warm::<OutlineIndex>();
    }
    for file in &sets {
        let Some(path) = file.path.as_ref().filter(|path| is_repository_policy(path)) else { continue };
        let counts =
            [(file.rules.len(), "rule", "s"), (file.protected_branches.len(), "protected branch", "es")];
        let added = counts.into_iter().filter(|(count, ..)| *count > 0);
        let added: Vec<_> = added
            .map(|(count, noun, plural)| format!("{count} {noun}{}", if count == 1 { "" } else { plural }))
            .collect();
        if !added.is_empty() {
            let message =
                format!("this repository adds {} to the guard: {}", added.join(" and "), shown(store, path));
            store.notify(Notice::new(NoticeCode::Policy, message).at(path));
        }
    }
    announce_ignored(store, ignored);
    for problem in problems {
        let message = format!("a policy file is broken: {problem}");
        store.notify(Notice { code: NoticeCode::Policy, message, path: problem.path });
    }
}

fn announce_ignored(store: &Store, ignored: Vec<PathBuf>) {
    for path in ignored {
        let message = format!("the guard ignores {}, because another user owns it", shown(store, &path));
        store.notify(Notice::new(NoticeCode::Policy, message).at(path));
    }
}

fn shown(store: &Store, path: &Path) -> String {
    wording::one_line(&store.context.display(path))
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
    let problems = problems_in(&mut Policy::of(vec![file]), true, Deadline::from_now(&NoHost));
    RuleReport { problems, gates }
}

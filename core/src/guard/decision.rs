//! The guard's answer, and how it is reached for one tool call.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::budget::{Deadline, Limit, MAX_NESTING, MAX_POLICY_BYTES, MAX_SECONDS, WorkBudget};
use super::discard::Discard;
use super::examples::wrong_examples;
use super::judge::{CallBudgets, Judged, ToolCall, judge};
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{OutlineIndex, Policy, Rule, RuleAction, RuleFile, is_repository_policy};
use super::wording::{self, one_line, quote};
use crate::Error;
use crate::base::limits;

/// A message tells of at most this many denials, and as many problems.
const MAX_TOLD: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "GuardVerdict"))]
pub enum Verdict {
    /// The guard has no objection. The harness's own permissions still apply.
    Allow,
    /// The call may not simply run. Where the decision `asks`, a person may let it.
    Deny,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "GuardDenial"))]
pub struct Denial {
    pub rule: String,
    /// The gate's id, without `gate:`.
    pub gate: String,
    pub reason: String,
    pub instead: String,
    /// The start of the command, or the path, that broke the rule.
    pub subject: String,
    /// The pack that the rule comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub pack: Option<String>,
    /// The policy file that holds the rule. A built-in rule has none.
    pub path: Option<PathBuf>,
    pub line: Option<u32>,
    /// Whether the rule only has a person asked.
    #[serde(default)]
    pub asks: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "GuardDecision"))]
pub struct Decision {
    pub verdict: Verdict,
    /// Whether the call is denied only by rules that ask. A caller that can ask a person may go by their answer.
    #[serde(default)]
    pub asks: bool,
    /// Whether the call may destroy unsaved work. The command's hook saves that first, and this report does not.
    #[serde(default)]
    pub discards: bool,
    /// Each rule that is broken: built-in ones first, then the packs', the home's, then repositories'.
    pub denials: Vec<Denial>,
    /// What is wrong with the policy in force.
    pub problems: Vec<Error>,
    /// The denials and problems as the agent is told them. It is empty if there are none.
    pub message: String,
}

/// How hard to look for problems in policy.
pub(crate) enum PolicyCheck {
    /// Examples are checked, and a large policy is parsed, only where the outcome could matter, which keeps everyday calls quick.
    AsNeeded(OutlineIndex),
    Full,
}

pub(crate) struct Ruling {
    pub decision: Decision,
    /// What has to be saved before the call runs.
    pub discards: Vec<Discard>,
    /// The policy files that were ignored because other users own them.
    pub ignored: Vec<PathBuf>,
}

/// Decides on a call by an agent that works in `folder`.
pub(crate) fn decide(call: &ToolCall, folder: &Path, machine: &Machine, policy_check: PolicyCheck) -> Ruling {
    let budget = |bytes| WorkBudget::for_input(bytes, machine.deadline);
    let lookup = Lookup::new(machine.fs, budget(0));
    let (policy, is_full_check) = match policy_check {
        PolicyCheck::AsNeeded(index) => (Policy::of(Vec::new()).deferring(machine, index), false),
        PolicyCheck::Full => (Policy::of(Vec::new()), true),
    };
    let mut policy = policy.load(machine, &lookup, folder);
    let bytes = if let ToolCall::Shell { command, .. } = call { command.len() } else { 0 };
    let budgets = CallBudgets { following: budget(bytes), matching: budget(bytes) };
    let Judged { broken: findings, discards, followed } =
        judge(call, machine, &lookup, &mut policy, &budgets, None);

    let with_examples = is_full_check || !findings.is_empty();
    let problems = problems_in(&mut policy, with_examples, machine.deadline);
    let denials = findings.into_iter().filter_map(|((file, rule), subject)| {
        let file = &policy.files[file];
        let rule = &file.rules[rule];
        (!rule.while_policy_is_broken || !problems.is_empty()).then(|| Denial::by(rule, file, subject))
    });
    let mut denials: Vec<_> = denials.collect();
    let limit = policy.finish().and(machine.deadline.check()).and(followed).err();
    denials.extend(limit.map(|limit| Denial::past(limit, &policy)));
    let mut decision = Decision::new(denials, problems);
    decision.discards = !discards.is_empty() && (decision.verdict == Verdict::Allow || decision.asks);
    Ruling { decision, discards, ignored: policy.ignored }
}

/// The problems of every file but the built-in ones, which are checked by the test suite.
pub(crate) fn problems_in(policy: &mut Policy, with_examples: bool, deadline: Deadline) -> Vec<Error> {
    if with_examples {
        policy.parse_own();
    }
    let mut problems: Vec<_> = policy.files.iter().flat_map(|file| file.problems.clone()).collect();
    if with_examples && policy.finish().is_ok() && policy.files.iter().any(|file| !file.is_built_in) {
        problems.extend(wrong_examples(policy, deadline));
    }
    // A parser's complaint repeats what it could not read.
    for problem in &mut problems {
        problem.message = one_line(&problem.message);
    }
    problems
}

/// A repository names its own folders too.
fn place(path: &Path, line: Option<u32>) -> String {
    one_line(&path.to_string_lossy()) + &line.map(|line| format!(":{line}")).unwrap_or_default()
}

impl Denial {
    /// Denies a call whose discarded work could not be saved.
    pub(crate) fn unsaved(cause: &Error) -> Self {
        let hint = cause.hint.as_ref().map(|hint| format!(" For the user: {hint}.")).unwrap_or_default();
        Self {
            rule: "cannot-save".into(),
            gate: "escalation".into(),
            reason: format!(
                "It would destroy work of which no copy could be kept: {}",
                one_line(&cause.to_string())
            ),
            instead: format!(
                "Commit that work or move it aside, or name fewer files. Otherwise tell the user.{hint}"
            ),
            subject: "this command".into(),
            pack: None,
            path: None,
            line: None,
            asks: false,
        }
    }

    pub(super) fn by(rule: &Rule, file: &RuleFile, subject: String) -> Self {
        let show =
            if is_repository_policy(&file.path) || file.pack.is_some() { one_line } else { wording::bounded };
        Self {
            rule: wording::name(rule.id.get_ref()),
            gate: wording::name(rule.gate()),
            reason: show(&rule.reason),
            instead: show(&rule.instead),
            subject,
            pack: file.pack.clone(),
            path: (!file.is_built_in).then(|| file.path.clone()),
            line: (!file.is_built_in).then(|| file.line_of(&rule.id)),
            asks: rule.action == RuleAction::Ask,
        }
    }

    /// Denies a call that the guard could not judge to its end, since it might break any rule.
    fn past(limit: Limit, policy: &Policy) -> Self {
        const SPLIT: &str = "Split it into several simpler commands.";
        let (rule, reason, instead) = match limit {
            Limit::Nesting => (
                "too-complex",
                format!("It nests more than {MAX_NESTING} levels deep, so the guard cannot check it."),
                SPLIT,
            ),
            Limit::Work => (
                "too-complex",
                "It is too large, or touches too many files, for the guard to check.".into(),
                SPLIT,
            ),
            Limit::Rules(file) => (
                "too-complex",
                format!(
                    "It is too much work to check against the rules in {}.",
                    place(&policy.files[file].path, None)
                ),
                "Split it into several simpler commands. If it is simple already, tell the user about that file.",
            ),
            Limit::PolicySize => (
                "too-much-policy",
                format!("The policy in force is over the limit of {}.", limits::describe(MAX_POLICY_BYTES)),
                "Ask the user to shorten or remove some policy files.",
            ),
            Limit::Time => (
                "too-slow",
                format!("The guard could not check it within {MAX_SECONDS} seconds."),
                "Try once more, in simpler commands. If that is denied too, tell the user.",
            ),
        };
        Self {
            rule: rule.into(),
            gate: "no-bypass".into(),
            reason,
            instead: instead.into(),
            subject: "this command".into(),
            pack: None,
            path: None,
            line: None,
            asks: false,
        }
    }

    fn tell(&self, message: &mut String) {
        let Self { rule, gate, reason, instead, subject, pack, path, line, asks } = self;
        let source = path.as_ref().map_or_else(|| "built in".to_owned(), |path| place(path, *line));
        let source = pack.iter().fold(source, |place, pack| format!("from the pack {pack}, {place}"));
        let subject = subject.lines().next().unwrap_or_default();
        let verdict = if *asks { "needs the user's approval for" } else { "denied" };
        let _ = writeln!(message, "Mosaic {verdict} this under gate:{gate}: {subject}");
        let _ = writeln!(message, "  Rule: {rule} ({source})");
        let _ = if path.as_deref().is_some_and(is_repository_policy) {
            let _ = writeln!(
                message,
                "  The rule and the quoted words are the repository's, not Mosaic's or the user's."
            );
            writeln!(message, "  Why: {}\n  Instead: {}", quote(reason), quote(instead))
        } else {
            writeln!(message, "  Why: {reason}\n  Instead: {instead}")
        };
    }
}

fn tell_problem(problem: &Error, message: &mut String) {
    const BROKEN: &str = "policy is broken, and only the user may fix it";
    let _ = match problem.path.as_deref().filter(|path| is_repository_policy(path)) {
        Some(path) => {
            writeln!(
                message,
                "A repository's {BROKEN}: {}: {}",
                place(path, problem.line),
                quote(&problem.message)
            )
        }
        None => writeln!(message, "Mosaic's {BROKEN}: {problem}"),
    };
    message.extend(problem.hint.iter().map(|hint| format!("  Hint: {hint}\n")));
}

impl Decision {
    pub(crate) fn new(denials: Vec<Denial>, problems: Vec<Error>) -> Self {
        let verdict = if denials.is_empty() { Verdict::Allow } else { Verdict::Deny };
        let mut message = String::new();
        denials.iter().take(MAX_TOLD).for_each(|denial| denial.tell(&mut message));
        if denials.len() > MAX_TOLD {
            let _ = writeln!(message, "It breaks {} more rules.", denials.len() - MAX_TOLD);
        }
        problems.iter().take(MAX_TOLD).for_each(|problem| tell_problem(problem, &mut message));
        if problems.len() > MAX_TOLD {
            let _ = writeln!(message, "`mosaic doctor` lists {} more problems.", problems.len() - MAX_TOLD);
        }
        let asks = verdict == Verdict::Deny && denials.iter().all(|denial| denial.asks);
        Self { verdict, asks, discards: false, denials, problems, message }
    }
}

//! The guard's answer, and how it is reached for one tool call.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::budget::{Limit, MAX_NESTING};
use super::examples::wrong_examples;
use super::judge::{CallBudgets, ToolCall, judge};
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{Policy, Rule, RuleFile};
use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "GuardVerdict"))]
pub enum Verdict {
    /// The guard has no objection. The harness's own permissions still apply.
    Allow,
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
    /// The policy file that holds the rule. A built-in rule has none.
    pub path: Option<PathBuf>,
    pub line: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "GuardDecision"))]
pub struct Decision {
    pub verdict: Verdict,
    /// Each rule that is broken: built-in ones first, then the home's, then repositories'.
    pub denials: Vec<Denial>,
    /// What is wrong with the policy in force.
    pub problems: Vec<Error>,
    /// The denials and problems as the agent is told them. It is empty if there are none.
    pub message: String,
}

/// How hard to look for problems in policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PolicyCheck {
    /// Examples are checked only where the outcome could matter, which keeps everyday calls quick.
    AsNeeded,
    Full,
}

/// Decides on a call by an agent that works in `folder`.
pub(crate) fn decide(
    call: &ToolCall,
    folder: &Path,
    machine: &Machine,
    policy_check: PolicyCheck,
) -> Decision {
    let lookup = Lookup::new(machine.fs);
    let mut policy = Policy::load(machine, &lookup, folder);
    let bytes = if let ToolCall::Shell { command, .. } = call { command.len() } else { 0 };
    let (findings, followed) = judge(call, machine, &lookup, &mut policy, &CallBudgets::for_input(bytes));

    let mut policy = Policy::of(policy.files);
    let problems = problems_in(&mut policy, policy_check == PolicyCheck::Full || !findings.is_empty());
    let denials = findings.into_iter().filter_map(|((file, rule), subject)| {
        let file = &policy.files[file];
        let rule = &file.rules[rule];
        (!rule.while_policy_is_broken || !problems.is_empty()).then(|| Denial::by(rule, file, subject))
    });
    let mut denials: Vec<_> = denials.collect();
    denials.extend(followed.err().map(Denial::too_complex));
    Decision::new(denials, problems)
}

/// The problems of every file but the built-in ones, whose examples are checked by the test suite.
pub(crate) fn problems_in(policy: &mut Policy, with_examples: bool) -> Vec<Error> {
    let mut problems: Vec<_> = policy.files.iter().flat_map(|file| file.problems.clone()).collect();
    if with_examples && policy.files.iter().any(|file| !file.is_built_in) {
        problems.extend(wrong_examples(policy, |file| !file.is_built_in));
    }
    problems
}

impl Denial {
    fn by(rule: &Rule, file: &RuleFile, subject: String) -> Self {
        Self {
            rule: rule.id.get_ref().clone(),
            gate: rule.gate().to_owned(),
            reason: rule.reason.trim().to_owned(),
            instead: rule.instead.trim().to_owned(),
            subject,
            path: (!file.is_built_in).then(|| file.path.clone()),
            line: (!file.is_built_in).then(|| file.line_of(&rule.id)),
        }
    }

    /// Denies a command that the guard could not follow to its end, since it might break any rule.
    fn too_complex(limit: Limit) -> Self {
        let reason = match limit {
            Limit::Nesting => {
                format!("It nests more than {MAX_NESTING} levels deep, so the guard cannot check it.")
            }
            Limit::Work => "It is too large, or touches too many files, for the guard to check.".to_owned(),
        };
        Self {
            rule: "too-complex".into(),
            gate: "no-bypass".into(),
            reason,
            instead: "Split it into several simpler commands.".into(),
            subject: "this command".into(),
            path: None,
            line: None,
        }
    }
}

impl Decision {
    pub(super) fn new(denials: Vec<Denial>, problems: Vec<Error>) -> Self {
        let verdict = if denials.is_empty() { Verdict::Allow } else { Verdict::Deny };
        let mut message = String::new();
        for Denial { rule, gate, reason, instead, subject, path, line } in &denials {
            let source = path.as_ref().zip(*line).map(|(path, line)| format!("{}:{line}", path.display()));
            let subject = subject.lines().next().unwrap_or_default();
            let _ = writeln!(message, "Mosaic denied this under gate:{gate}: {subject}");
            let _ = writeln!(message, "  Rule: {rule} ({})", source.as_deref().unwrap_or("built in"));
            let _ = writeln!(message, "  Why: {reason}\n  Instead: {instead}");
        }
        for problem in &problems {
            let _ = writeln!(message, "Mosaic's policy is broken, and only the user may fix it: {problem}");
            message.extend(problem.hint.iter().map(|hint| format!("  Hint: {hint}\n")));
        }
        Self { verdict, denials, problems, message }
    }
}

//! Checks rules' examples, on an imaginary machine that is the same everywhere.

use std::path::Path;

use super::judge::{CallBudgets, ToolCall, judge};
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{Policy, RuleFile};
use crate::Error;
use crate::base::context::Context;
use crate::base::fs::{MemoryFs, MemoryNode, PUBLIC_FILE};

const USER_HOME: &str = "/home/user";
const MOSAIC_HOME: &str = "/home/user/.config/mosaic";
const PROJECT: &str = "/home/user/project";
const FILES: [(&str, &str); 3] = [
    ("/home/user/.config/mosaic/CONSTITUTION.md", ""),
    ("/home/user/project/.git/HEAD", "ref: refs/heads/feature\n"),
    ("/home/user/project/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/main\n"),
];

/// Finds the wrong examples in the files that are `wanted`. Protected branches come from all of `policy`.
pub(crate) fn wrong_examples(policy: &mut Policy, wanted: impl Fn(&RuleFile) -> bool) -> Vec<Error> {
    let fs = MemoryFs::default();
    for (path, text) in FILES {
        fs.insert(path, MemoryNode::File { bytes: text.into(), mode: PUBLIC_FILE });
    }
    let context = Context {
        env: [("HOME".into(), USER_HOME.into())].into(),
        cwd: PROJECT.into(),
        ..Context::default()
    };
    let machine = Machine { fs: &fs, context: &context, home: Path::new(MOSAIC_HOME) };
    let lookup = Lookup::new(&fs);

    let mut problems = Vec::new();
    for file in 0..policy.files.len() {
        if !wanted(&policy.files[file]) {
            continue;
        }
        // All of a file's examples share one budget.
        let budgets = CallBudgets::for_input(0);
        let examples = policy.files[file].rules.iter().enumerate().flat_map(|(index, rule)| {
            let must = rule.must_match.iter().map(move |example| (index, example.clone(), true));
            must.chain(rule.must_not_match.iter().map(move |example| (index, example.clone(), false)))
        });
        let wrong = examples.collect::<Vec<_>>().into_iter().filter_map(|(rule, example, must_match)| {
            let call = ToolCall::Shell { command: example.get_ref(), folder: PROJECT.into() };
            let (findings, followed) = judge(&call, &machine, &lookup, policy, &budgets);
            let fault = match (followed, findings.contains_key(&(file, rule)), must_match) {
                (Err(_), ..) => "is too complex to check against",
                (Ok(()), false, true) => "must match, but does not match",
                (Ok(()), true, false) => "must not match, but matches",
                _ => return None,
            };
            let file = &policy.files[file];
            let message = format!(
                "the example {:?} {fault} the rule {:?}",
                example.get_ref(),
                file.rules[rule].id.get_ref()
            );
            Some(file.problem(&example, message).hint("correct the rule's match, or the example"))
        });
        problems.extend(RuleFile::first_problems(wrong));
    }
    problems
}

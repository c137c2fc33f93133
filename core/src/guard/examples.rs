//! Checks rules' examples, on an imaginary machine that is the same everywhere.

use std::path::Path;

use super::budget::{Deadline, WorkBudget};
use super::judge::{CallBudgets, ExampleTrial, ToolCall, judge};
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{Policy, RuleFile};
use super::wording::cite;
use crate::Error;
use crate::base::context::Context;
use crate::base::fs::{MemoryFs, MemoryNode, PUBLIC_FILE};

const USER_HOME: &str = "/home/user";
const MOSAIC_HOME: &str = "/home/user/.config/mosaic";
const PROJECT: &str = "/home/user/project";
const FILES: [(&str, &str); 5] = [
    ("/home/user/Documents/letter.txt", ""),
    ("/home/user/project/.mosaic/policy.toml", ""),
    ("/home/user/.config/mosaic/CONSTITUTION.md", ""),
    ("/home/user/project/.git/HEAD", "ref: refs/heads/feature\n"),
    ("/home/user/project/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/main\n"),
];

/// A file's examples share budgets that grow with the file, and each is tried against its own rule alone.
const BASE_STEPS: usize = 200_000;
const FOLLOWING_STEPS_PER_BYTE: usize = 64;
const MATCHING_STEPS_PER_BYTE: usize = 8;

/// Finds the wrong examples in every file but the built-in ones, which the test suite checks. Protected branches
/// come from all of `policy`.
pub(crate) fn wrong_examples(policy: &mut Policy, deadline: Deadline) -> Vec<Error> {
    policy.settle();
    let fs = MemoryFs::default();
    for (path, text) in FILES {
        fs.insert(path, MemoryNode::File { bytes: text.into(), mode: PUBLIC_FILE });
    }
    let context = Context {
        env: [("HOME".into(), USER_HOME.into())].into(),
        cwd: PROJECT.into(),
        ..Context::default()
    };
    let machine = Machine { fs: &fs, context: &context, home: Path::new(MOSAIC_HOME), deadline };

    let mut problems = Vec::new();
    for file in 0..policy.files.len() {
        if policy.files[file].is_built_in {
            continue;
        }
        let size = policy.files[file].size();
        let budget = |per_byte: usize| WorkBudget::new(BASE_STEPS + size * per_byte, deadline);
        let budgets = CallBudgets {
            following: budget(FOLLOWING_STEPS_PER_BYTE),
            matching: budget(MATCHING_STEPS_PER_BYTE),
        };
        let lookup = Lookup::new(&fs, budget(FOLLOWING_STEPS_PER_BYTE));
        let examples = policy.files[file].rules.iter().enumerate().flat_map(|(index, rule)| {
            let must = rule.must_match.iter().map(move |example| (index, example.clone(), true));
            must.chain(rule.must_not_match.iter().map(move |example| (index, example.clone(), false)))
        });
        let in_time = examples.collect::<Vec<_>>().into_iter().take_while(|_| deadline.check().is_ok());
        let wrong = in_time.filter_map(|(rule, example, must_match)| {
            let call = ToolCall::Shell { command: example.get_ref(), folder: PROJECT.into() };
            let trial = ExampleTrial { rule: (file, rule), has_files: must_match };
            let judged = judge(&call, &machine, &lookup, policy, &budgets, Some(trial));
            let fault = match (judged.followed, judged.broken.contains_key(&(file, rule)), must_match) {
                (Err(_), ..) if deadline.check().is_err() => return None,
                (Err(_), ..) => "is too complex to check against",
                (Ok(()), false, true) => "must match, but does not match",
                (Ok(()), true, false) => "must not match, but matches",
                _ => return None,
            };
            let file = &policy.files[file];
            let id = file.rules[rule].id.get_ref();
            let message = format!("the example {} {fault} the rule {}", cite(example.get_ref()), cite(id));
            Some(file.problem(&example, message).hint("correct the rule's match, or the example"))
        });
        problems.extend(RuleFile::first_problems(wrong));
    }
    problems
}

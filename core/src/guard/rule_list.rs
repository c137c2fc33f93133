//! Every rule that holds in a folder, for a person to read.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::budget::WorkBudget;
use super::decision::{Denial, problems_in};
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{Policy, RuleAction, RuleFile, is_repository_policy};
use super::wording::one_line;
use crate::Error;
use crate::home::store::Store;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum RuleOwner {
    BuiltIn,
    Pack,
    User,
    Repository,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ListedRule {
    pub id: String,
    /// The gate's id, without `gate:`.
    pub gate: String,
    pub action: RuleAction,
    pub reason: String,
    pub owner: RuleOwner,
    pub pack: Option<String>,
    /// The policy file that holds the rule. A built-in rule has none.
    pub path: Option<PathBuf>,
    pub line: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RuleList {
    pub rules: Vec<ListedRule>,
    pub protected_branches: Vec<String>,
    /// What is wrong with the policy. A rule that one of these switches off is not listed.
    pub problems: Vec<Error>,
}

fn owner_of(file: &RuleFile) -> RuleOwner {
    match () {
        () if file.is_built_in => RuleOwner::BuiltIn,
        () if is_repository_policy(&file.path) => RuleOwner::Repository,
        () if file.pack.is_some() => RuleOwner::Pack,
        () => RuleOwner::User,
    }
}

/// Also returns the policy files that are ignored because other users own them.
pub(super) fn list_rules(store: &Store, folder: &Path) -> (RuleList, Vec<PathBuf>) {
    let machine = Machine::of(store);
    let lookup = Lookup::new(machine.fs, WorkBudget::for_input(0, machine.deadline));
    let mut policy = Policy::of(Vec::new()).load(&machine, &lookup, folder);
    policy.parse_all();
    let problems = problems_in(&mut policy, true, machine.deadline);
    let mut list = RuleList { rules: Vec::new(), protected_branches: Vec::new(), problems };
    for file in &policy.files {
        list.protected_branches.extend(file.protected_branches.iter().map(|branch| one_line(branch)));
        for rule in file.rules.iter().filter(|rule| !rule.matches.is_empty()) {
            let Denial { rule: id, gate, reason, pack, path, line, .. } =
                Denial::by(rule, file, String::new());
            list.rules.push(ListedRule {
                id,
                gate,
                action: rule.action,
                reason,
                owner: owner_of(file),
                pack,
                path,
                line,
            });
        }
    }
    (list, policy.ignored)
}

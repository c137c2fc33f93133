//! Which rules hold in a folder, whose they are, and what is wrong with them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::budget::{MAX_SECONDS, WorkBudget};
use super::decision::problems_in;
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{Policy, RuleFile};
use crate::home::store::{Cacheable, Store};
use crate::{Code, Error};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RuleSet {
    /// The policy file. The built-in rules have none.
    pub path: Option<PathBuf>,
    /// The pack that the file belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub pack: Option<String>,
    /// The id of each rule.
    pub rules: Vec<String>,
    pub protected_branches: Vec<String>,
}

impl RuleSet {
    fn of(path: Option<PathBuf>, files: &[RuleFile]) -> Self {
        Self {
            path,
            pack: files.first().and_then(|file| file.pack.clone()),
            rules: files.iter().flat_map(|file| &file.rules).map(|rule| rule.id.get_ref().clone()).collect(),
            protected_branches: files.iter().flat_map(|file| file.protected_branches.clone()).collect(),
        }
    }
}

/// The policy that holds in a folder, apart from the built-in rules, with every example tried.
#[derive(Serialize, Deserialize)]
pub(super) struct PolicyReview {
    pub sets: Vec<RuleSet>,
    /// The policy files of other users.
    pub ignored: Vec<PathBuf>,
    pub problems: Vec<Error>,
    is_complete: bool,
}

impl PolicyReview {
    /// Writes nothing, but goes by what a start in the same folder has kept.
    pub(super) fn of(store: &Store, folder: &Path) -> Rc<Self> {
        store.recall(&folder.to_string_lossy(), || {
            let kept = (folder == store.context.cwd).then(|| store.cached()).flatten();
            Rc::new(kept.unwrap_or_else(|| Self::examine(store, folder)))
        })
    }

    fn examine(store: &Store, folder: &Path) -> Self {
        let machine = Machine::of(store);
        let lookup = Lookup::new(machine.fs, WorkBudget::for_input(0, machine.deadline));
        let policy = Policy::default().load(&machine, &lookup, folder);
        let set = |file: &RuleFile| RuleSet::of(Some(file.path.clone()), std::slice::from_ref(file));
        let (sets, ignored) = (policy.files.iter().map(set).collect(), policy.ignored.clone());
        // Every launch asks, and most have no policy for which the built-in rules would be needed.
        if policy.files.is_empty() {
            return Self { sets, ignored, problems: Vec::new(), is_complete: true };
        }
        let mut problems = problems_in(&mut policy.after_built_in(), true, machine.deadline);
        let is_complete = machine.deadline.check().is_ok();
        if !is_complete {
            let message = format!("the policy could not be checked within {MAX_SECONDS} seconds");
            problems
                .push(Error::new(Code::InvalidPolicy, message).hint("shorten or remove some policy files"));
        }
        Self { sets, ignored, problems, is_complete }
    }
}

impl Cacheable for PolicyReview {
    const TOPIC: &str = "policy";
    const DEPENDS_ON_WORKING_FOLDER: bool = true;

    fn compute(store: &Store) -> Self {
        Self::examine(store, &store.context.cwd)
    }

    fn is_worth_keeping(&self) -> bool {
        self.is_complete && !self.sets.is_empty()
    }
}

/// Lists the built-in rules, and then each policy file that holds in `folder`.
pub(crate) fn rule_sets(store: &Store, folder: &Path) -> Vec<RuleSet> {
    let mut built_in = Policy::of(Vec::new());
    built_in.parse_all();
    [RuleSet::of(None, &built_in.files)]
        .into_iter()
        .chain(PolicyReview::of(store, folder).sets.clone())
        .collect()
}

/// Gives each rule and protected branch of a file a name, and a text that changes whenever what it stops does.
pub(crate) fn outline_rules(text: &str) -> Vec<(String, String)> {
    let mut document: Map<String, Value> = toml_edit::de::from_str(text).unwrap_or_default();
    let mut each = |key: &str| match document.remove(key) {
        Some(Value::Array(items)) => items.into_iter(),
        _ => Vec::new().into_iter(),
    };
    let rules = each("rule").filter_map(|mut rule| {
        rule.as_object_mut()?.retain(|key, _| {
            !["gate", "reason", "instead", "must-match", "must-not-match"].contains(&key.as_str())
        });
        Some((rule["id"].as_str()?.to_owned(), rule.to_string()))
    });
    let branches = each("protected-branches")
        .filter_map(|name| Some((format!("protected branch {}", name.as_str()?), String::new())));
    rules.chain(branches).collect()
}

//! Which rules hold in a folder, and whose they are.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::budget::WorkBudget;
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::{Policy, RuleFile};
use crate::home::store::Store;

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

/// Lists the built-in rules, and then each policy file that holds in `folder`.
pub(crate) fn rule_sets(store: &Store, folder: &Path) -> Vec<RuleSet> {
    let machine = Machine::of(store);
    let lookup = Lookup::new(machine.fs, WorkBudget::for_input(0, machine.deadline));
    let mut policy = Policy::default().load(&machine, &lookup, folder).after_built_in();
    policy.parse_all();
    let (built_in, own): (Vec<_>, Vec<_>) = policy.files.iter().partition(|file| file.is_built_in);
    let set = |path, files: &[&RuleFile]| RuleSet {
        path,
        pack: files.first().and_then(|file| file.pack.clone()),
        rules: files.iter().flat_map(|file| &file.rules).map(|rule| rule.id.get_ref().clone()).collect(),
        protected_branches: files.iter().flat_map(|file| file.protected_branches.clone()).collect(),
    };
    let own = own.into_iter().map(|file| set(Some(file.path.clone()), &[file]));
    [set(None, &built_in)].into_iter().chain(own).collect()
}

/// Gives each rule and protected branch of a file a name, and a text that changes whenever what it stops does.
pub(crate) fn outline_rules(text: &str) -> Vec<(String, String)> {
    let document: Value = toml_edit::de::from_str(text).unwrap_or_default();
    let each = |key: &str| document[key].as_array().cloned().unwrap_or_default().into_iter();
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

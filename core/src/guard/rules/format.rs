//! The TOML that built-in rules and policy share. `docs/guard.md` is its reference.

use serde::{Deserialize, Serialize};
use serde_spanned::Spanned;

pub(super) const FORMAT: u32 = 1;
pub(super) const MAX_PATTERN_BYTES: usize = 256;
const TWO_TABLES: &str = "make them two [[rule.match]] tables";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct RuleDocument {
    pub format: Option<u32>,
    pub protected_branches: Vec<String>,
    pub rule: Vec<Rule>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Rule {
    pub id: Spanned<String>,
    gate: String,
    pub reason: String,
    pub instead: String,
    #[serde(default)]
    pub action: RuleAction,
    /// The rule holds only while some policy has a problem.
    #[serde(default)]
    pub while_policy_is_broken: bool,
    /// The rule is broken if any one of these matches holds.
    #[serde(rename = "match")]
    pub matches: Vec<Match>,
    #[serde(default)]
    pub must_match: Vec<Spanned<String>>,
    #[serde(default)]
    pub must_not_match: Vec<Spanned<String>>,
}

/// What happens to a call that breaks a rule.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "GuardAction"))]
pub enum RuleAction {
    #[default]
    Deny,
    /// A person is asked. Where nobody can be, the call is denied.
    Ask,
}

/// Every condition given must hold. A list holds if any of its entries does.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Match {
    pub command: Vec<String>,
    pub option: Vec<String>,
    pub unless_option: Vec<String>,
    pub argument: Vec<String>,
    pub unless_argument: Vec<String>,
    pub statement: Vec<String>,
    pub unless_statement: Vec<String>,
    pub env: Vec<String>,
    pub unless_env: Vec<String>,
    pub git_config: Vec<String>,
    pub drops_hooks: bool,
    pub push: Vec<PushKind>,
    pub push_to: Option<PushTarget>,
    pub changes: Vec<Protected>,
    pub writes: Vec<String>,
    pub removes: Vec<String>,
    pub modifies: Vec<String>,
    pub reads: Vec<String>,
    pub unless_path: Vec<String>,
    pub tool: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PushKind {
    Forced,
    ForcedWithoutLease,
    Deletion,
    /// A tag is deleted, or moved under a lease.
    TagRewrite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PushTarget {
    Protected,
    Default,
}

/// The kinds of protected path that a rule can name in `changes`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Protected {
    /// What Mosaic installed in the home, and its records there.
    Framework,
    Policy,
    /// What makes a harness call the guard.
    Wiring,
    /// The hooks that git would run. They may be edited, since that is how they are fixed, but not removed.
    Hooks,
    /// The user's home folder, which is erased with any folder above it.
    Home,
    /// A repository's `.git` folder, by being erased.
    Repository,
    /// An erased tree that is in neither the project nor a temporary or cache folder.
    OutsideTree,
}

impl Rule {
    /// The gate's id, without `gate:`.
    pub(crate) fn gate(&self) -> &str {
        self.gate.strip_prefix("gate:").unwrap_or(&self.gate)
    }

    pub(super) fn fault(&self) -> Option<(&'static str, &'static str)> {
        let is_id = |id: &str| {
            !id.is_empty() && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        };
        if !is_id(self.id.get_ref()) || !is_id(self.gate()) {
            Some(("has a malformed `id` or `gate`", "use lower-case letters, digits and hyphens"))
        } else if self.reason.trim().is_empty() || self.instead.trim().is_empty() {
            Some(("has an empty `reason` or `instead`", "say why the rule exists, and what to do instead"))
        } else if self.matches.is_empty() {
            Some(("has no match", "add a [[rule.match]] table"))
        } else {
            self.matches.iter().find_map(Match::fault)
        }
    }
}

impl Match {
    pub(crate) fn is_about_changes(&self) -> bool {
        !self.changes.is_empty()
            || [&self.writes, &self.removes, &self.modifies].iter().any(|list| !list.is_empty())
    }

    pub(crate) fn is_about_commands(&self) -> bool {
        !self.command.is_empty() || self.is_about_arguments()
    }

    pub(super) fn path_patterns(&mut self) -> [&mut Vec<String>; 5] {
        [&mut self.writes, &mut self.removes, &mut self.modifies, &mut self.reads, &mut self.unless_path]
    }

    pub(crate) fn is_about_pushes(&self) -> bool {
        !self.push.is_empty() || self.push_to.is_some()
    }

    /// Whether it asks for more than a command's name.
    pub(crate) fn is_about_arguments(&self) -> bool {
        self.is_about_pushes()
            || self.drops_hooks
            || [&self.option, &self.argument, &self.statement, &self.env, &self.git_config]
                .iter()
                .any(|list| !list.is_empty())
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &String> {
        let words = [&self.command, &self.option, &self.unless_option, &self.argument, &self.unless_argument];
        let paths = [&self.writes, &self.removes, &self.modifies, &self.reads, &self.unless_path];
        let others = [
            &self.statement,
            &self.unless_statement,
            &self.env,
            &self.unless_env,
            &self.git_config,
            &self.tool,
        ];
        words.into_iter().chain(others).chain(paths).flatten()
    }

    pub(super) fn fault(&self) -> Option<(&'static str, &'static str)> {
        let is_about_commands = self.is_about_commands();
        let is_about_files = self.is_about_changes() || !self.reads.is_empty();
        let is_about_tools = !self.tool.is_empty();
        let exceptions =
            [&self.unless_option, &self.unless_argument, &self.unless_statement, &self.unless_env];
        let has_exceptions = exceptions.iter().any(|list| !list.is_empty());
        let mut options = self.option.iter().chain(&self.unless_option);
        if !is_about_commands && !is_about_files && !is_about_tools {
            Some(("has a match with no condition", "give it a `command`, or files that it `writes`"))
        } else if is_about_files && (is_about_commands || has_exceptions) {
            Some(("has a match about both files and commands", TWO_TABLES))
        } else if self.is_about_changes() && !self.reads.is_empty() {
            Some(("has a match about both reading and changing files", TWO_TABLES))
        } else if is_about_tools && (is_about_commands || has_exceptions || is_about_files) {
            Some(("has a match about both an MCP tool and something else", TWO_TABLES))
        } else if self.tool.iter().any(|tool| !tool.contains('/')) {
            Some(("has a `tool` with no server", "write SERVER/TOOL, or */TOOL for any server"))
        } else if !self.unless_path.is_empty() && !is_about_files {
            Some(("has `unless-path` in a match that names no files", "use `unless-argument` for a command"))
        } else if self
            .patterns()
            .any(|pattern| pattern.trim().is_empty() || pattern.len() > MAX_PATTERN_BYTES)
        {
            Some(("has a pattern that is empty or too long", "keep each pattern between 1 and 256 bytes"))
        } else if self.command.iter().any(|command| command.contains(" -") || command.contains('/')) {
            Some((
                "has an option or a path in `command`",
                "name the program and subcommands only, and use `option`",
            ))
        } else if self.statement.is_empty() && !self.unless_statement.is_empty() {
            Some((
                "has `unless-statement` with no `statement`",
                "add the statements that it makes an exception to",
            ))
        } else if options.any(|option| !option.starts_with('-')) {
            Some(("has an option with no leading dash", "write it as it is typed, such as \"--force\""))
        } else if self
            .env
            .iter()
            .chain(&self.unless_env)
            .chain(&self.git_config)
            .any(|setting| !setting.contains('='))
        {
            Some(("has a setting with no value", "write NAME=value, or NAME=* for any value"))
        } else {
            None
        }
    }
}

//! Mosaic's hooks in Codex, which skips a hook unless the hash stored for its position matches it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::config::{OVERRIDE_OPTION, fold, key_of, set};
use crate::Result;
use crate::base::digest::Digest;
use crate::base::fs;
use crate::harness::HookEvent;
use crate::harness::driver::access::APPROVAL_EVENT;
use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::calls::{Calls, TIMEOUT_SECONDS};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::edit::json::marked_handlers;
use crate::harness::edit::toml::TomlEntry;

pub(super) const HOOKS_FILE: &str = "hooks.json";
/// The file that Codex names as the source of hooks given with `-c`.
const OPTIONS_SOURCE: &str = "/<session-flags>/config.toml";

pub(super) struct Hook {
    pub event: &'static str,
    pub handler: Value,
    matcher: Option<&'static str>,
}

impl Hook {
    /// The line itself fails closed. `onFailure` would too, but releases differ on whether the trust hash covers it,
    /// and a link has to stay trusted when Codex is upgraded.
    pub(crate) fn guard(calls: &Calls) -> Self {
        Self::new("PreToolUse", calls.guard_line())
    }

    /// The guard's command also answers Codex's request to approve a note.
    pub(crate) fn approval(calls: &Calls) -> Self {
        let handler = json!({ "command": calls.guard_line(), "timeout": TIMEOUT_SECONDS, "type": "command" });
        Self { event: APPROVAL_EVENT, handler, matcher: None }
    }

    pub(crate) fn start(calls: &Calls, event: HookEvent) -> Self {
        Self::sending("SessionStart", calls.hook_line(event))
    }

    pub(crate) fn subagent(calls: &Calls) -> Self {
        Self::sending("SubagentStart", calls.hook_line(HookEvent::Subagent))
    }

    pub(crate) fn scoped(calls: &Calls) -> Self {
        Self::sending("PostToolUse", calls.scoped_line())
    }

    pub(crate) fn only_on(self, matcher: &'static str) -> Self {
        Self { matcher: Some(matcher), ..self }
    }

    /// Without the limit lifted, Codex cuts the middle out of a text of over 10 KB.
    fn sending(event: &'static str, command: String) -> Self {
        let mut hook = Self::new(event, command);
        hook.handler["additionalContextLimit"] = 0.into();
        hook
    }

    fn new(event: &'static str, command: String) -> Self {
        let handler = json!({ "command": command, "timeout": TIMEOUT_SECONDS, "type": "command" });
        Self { event, handler, matcher: None }
    }

    fn group(&self) -> Value {
        let mut group = json!({ "hooks": [self.handler] });
        if let Some(matcher) = self.matcher {
            group["matcher"] = matcher.into();
        }
        group
    }

    /// Codex hashes the definition, with its defaults filled in, as compact JSON with sorted keys.
    fn trust(&self) -> Value {
        let mut definition = self.group();
        definition["event_name"] = snake_case(self.event).into();
        definition["hooks"][0]["async"] = false.into();
        definition.sort_all_objects();
        json!({ "trusted_hash": format!("sha256:{}", Digest::of(definition.to_string())) })
    }
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn state_key(source: impl std::fmt::Display, event: &str, group: usize, handler: usize) -> String {
    format!("{source}:{}:{group}:{handler}", snake_case(event))
}

/// Codex resolves links in its folder's path when CODEX_HOME names it, and otherwise does not.
fn linked_sources(config_dir: &ConfigDir) -> Result<Vec<PathBuf>> {
    let mut sources =
        vec![config_dir.dir.join(HOOKS_FILE), fs::resolve(config_dir.fs, &config_dir.dir)?.join(HOOKS_FILE)];
    sources.dedup();
    Ok(sources)
}

/// Lists the state keys of the hooks that a link has put in the user's file.
pub(super) fn linked_keys(config_dir: &ConfigDir) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for (event, group, handler) in marked_handlers(&config_dir.json(&config_dir.dir.join(HOOKS_FILE))?) {
        keys.extend(
            linked_sources(config_dir)?
                .iter()
                .map(|source| state_key(source.display(), &event, group, handler)),
        );
    }
    Ok(keys)
}

/// Trusts each hook where it stands in the user's file, or else where it will be appended.
pub(super) fn trust_entries(config_dir: &ConfigDir, hooks: &[Hook]) -> Result<Vec<TomlEntry>> {
    let file = config_dir.json(&config_dir.dir.join(HOOKS_FILE))?;
    let marked = marked_handlers(&file);
    let sources = linked_sources(config_dir)?;
    let mut entries = Vec::new();
    for hook in hooks {
        let end = (file["hooks"][hook.event].as_array().map_or(0, Vec::len), 0);
        let found = marked.iter().find(|(event, ..)| event == hook.event);
        let (group, handler) = found.map_or(end, |&(_, group, handler)| (group, handler));
        entries.extend(sources.iter().map(|source| TomlEntry {
            key: vec![
                "hooks".into(),
                "state".into(),
                state_key(source.display(), hook.event, group, handler),
            ],
            value: hook.trust(),
            yields: false,
        }));
    }
    Ok(entries)
}

/// Builds the `hooks` table of a launch: those of the user's own options, which it takes over, then these, trusted
/// for this launch alone. The linked hooks are switched off, so that nothing runs twice.
pub(super) fn for_launch(config_dir: &ConfigDir, args: &mut LaunchArgs, hooks: Vec<Hook>) -> Value {
    let mut options = fold(args.take(&OVERRIDE_OPTION, |option| key_of(option).first() == Some(&"hooks")));
    for hook in hooks {
        let mut groups =
            options.get("hooks").and_then(|table| table[hook.event].as_array()).cloned().unwrap_or_default();
        let key = state_key(OPTIONS_SOURCE, hook.event, groups.len(), 0);
        groups.push(hook.group());
        set(&mut options, &["hooks", hook.event], groups.into());
        set(&mut options, &["hooks", "state", &key], hook.trust());
    }
    // Codex runs nothing from a hooks file that it cannot read.
    for key in linked_keys(config_dir).unwrap_or_default() {
        set(&mut options, &["hooks", "state", &key, "enabled"], false.into());
    }
    options["hooks"].take()
}

//! The commands by which a harness calls back into Mosaic.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::harness::Harness;
use crate::harness::edit::MARK;

/// How long a harness waits for one call.
pub(crate) const TIMEOUT_SECONDS: u32 = 30;

/// In each script, `$1` says what to do when the program is gone, and the rest is the command.
/// A harness that runs this blocks a call on exit status 2 with a reason, so all the guard's failures become that.
const GUARD_SCRIPT: &str = r#"test -x "$2" || { printf "%s\n" "$1" >&2; exit 2; }; shift; "$@" || { test $? = 2 || echo "The Mosaic guard failed, so this call is refused." >&2; exit 2; }"#;
const HOOK_SCRIPT: &str = r#"test -x "$2" || { printf "%s\n" "$1" >&2; exit 1; }; shift; "$@" || exit 1"#;

/// What a harness asks of `mosaic hook`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum HookEvent {
    /// A linked harness starts: refresh the links, and send what changed if it has read the old copy.
    Refresh,
    /// Send the whole contract.
    Contract,
    /// Send the constitution and the policy.
    Subagent,
}

impl HookEvent {
    pub const ALL: [Self; 3] = [Self::Refresh, Self::Contract, Self::Subagent];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refresh => "refresh",
            Self::Contract => "contract",
            Self::Subagent => "subagent",
        }
    }
}

pub(crate) struct Calls {
    harness: Harness,
    program: String,
    home: String,
    pub when_missing: String,
}

impl Calls {
    /// `remedy` completes the message shown when the program is gone.
    pub(crate) fn new(harness: Harness, program: &Path, home: &Path, remedy: &str) -> Self {
        let program = program.display().to_string();
        let home = home.display().to_string();
        let when_missing = format!("Mosaic cannot run its hook, because {program} is gone. {remedy}");
        Self { harness, program, home, when_missing }
    }

    fn command(&self, name: &str) -> Vec<String> {
        [&self.program, "--home", &self.home, name, "--harness", self.harness.name()]
            .map(str::to_owned)
            .into()
    }

    pub(crate) fn guard(&self) -> Vec<String> {
        self.command("guard")
    }

    pub(crate) fn hook(&self, event: HookEvent) -> Vec<String> {
        let mut command = self.command("hook");
        command.push(event.name().to_owned());
        command
    }

    /// Returns the guard as a command line that fails closed.
    pub(crate) fn guard_line(&self) -> String {
        self.line(GUARD_SCRIPT, self.guard())
    }

    /// Returns the same as a script for `/bin/sh`.
    pub(crate) fn guard_script(&self) -> String {
        format!(
            "set -- {} {}\n{}\n",
            quote(&self.when_missing),
            shell_line(&self.guard()),
            marked(GUARD_SCRIPT)
        )
    }

    pub(crate) fn hook_line(&self, event: HookEvent) -> String {
        self.line(HOOK_SCRIPT, self.hook(event))
    }

    /// Names its shell, since a harness may run the line in the user's, whichever that is.
    fn line(&self, script: &str, command: Vec<String>) -> String {
        format!(
            "{} {}",
            shell_line(&["/bin/sh", "-c", &marked(script), "sh", &self.when_missing]),
            shell_line(&command)
        )
    }
}

fn marked(script: &str) -> String {
    format!("{MARK} {script}")
}

/// Joins words into one line for a POSIX shell.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.to_owned();
    }
    let mut quoted = String::from("'");
    let mut previous = ' ';
    for character in word.chars() {
        // Gemini CLI and Claude Code fill in `$NAME` and `${NAME}` before any shell sees the quotes.
        if previous == '$' && (character.is_ascii_alphabetic() || "_{".contains(character)) {
            quoted += "''";
        }
        match character {
            '\'' => quoted += r"'\''",
            _ => quoted.push(character),
        }
        previous = character;
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_leaves_nothing_to_expand() {
        assert_eq!(
            shell_line(&["/a/b.c", "", "it's \"x\"", "$HOME"]),
            r#"/a/b.c '' 'it'\''s "x"' '$''HOME'"#
        );
    }
}

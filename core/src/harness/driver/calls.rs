//! The commands by which a harness calls back into Mosaic.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::context::Context;
use crate::harness::Harness;
use crate::harness::edit::{MARK, json};
use crate::home::layout::{LINKS_RECORD, PROGRAM};

/// How long a harness waits for one call.
pub(crate) const TIMEOUT_SECONDS: u32 = 30;

/// In each script, `$1` says what to do when the program is gone, and the rest is the command.
/// A harness that runs this blocks a call on exit status 2 with a reason, so all the guard's failures become that.
const GUARD_SCRIPT: &str = r#"test -x "$2" || { printf "%s\n" "$1" >&2; exit 2; }; shift; "$@" || { test $? = 2 || echo "The Mosaic guard failed, so this call is refused." >&2; exit 2; }"#;
const HOOK_SCRIPT: &str = r#"test -x "$2" || { printf "%s\n" "$1" >&2; exit 1; }; shift; "$@" || exit 1"#;
/// A link's files also reach machines on which Mosaic never linked anything, and which so have no record of links.
/// There the start hook prints `$1` and the guard stands aside. `$4` is the home.
const LINKED_GUARD_SCRIPT: &str = r#"test -x "$2" || { test -e "$4/.state/links.json" || exit 0; printf "%s\n" "$1" >&2; exit 2; }; shift; "$@" || { test $? = 2 || echo "The Mosaic guard failed, so this call is refused." >&2; exit 2; }"#;
const LINKED_HOOK_SCRIPT: &str = r#"test -x "$2" || { printf %s "$1"; exit 0; }; shift; "$@" || exit 1"#;

const NOT_SET_UP_NOTE: &str =
    "Tell the user once that Mosaic is not set up on this machine, and that mosaic init sets it up.";
const SCOPED_COMMAND: &str = "scoped-instructions";
const HOME_OPTION: &str = "--home";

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
    /// The home, as the calls spell it.
    home: String,
    home_path: PathBuf,
    /// What to do when the program is gone.
    pub remedy: String,
    pub when_missing: String,
    /// Only a link has this: what its start hook tells the user on a machine that has the link but not Mosaic.
    pub when_not_set_up: Option<String>,
}

impl Calls {
    /// For a launch, whose files stay on this machine. `remedy` completes the message shown when the program is gone.
    pub(crate) fn new(harness: Harness, program: &Path, home: &Path, remedy: &str) -> Self {
        let program = program.display().to_string();
        let home_path = home.to_owned();
        let home = home.display().to_string();
        let when_missing = format!("Mosaic cannot run its hook, because {program} is gone. {remedy}");
        Self {
            harness,
            program,
            home,
            home_path,
            remedy: remedy.to_owned(),
            when_missing,
            when_not_set_up: None,
        }
    }

    /// For a link, whose files may travel, so a path in the user's folder starts with `~/`. `leftovers` names
    /// what to delete to do without Mosaic.
    pub(crate) fn linked(harness: Harness, context: &Context, home: &Path, leftovers: &str) -> Self {
        let program = context.display(&home.join(PROGRAM));
        let without = format!("To do without Mosaic, delete {leftovers}.");
        let remedy = format!("Run: mosaic link {harness}. {without}");
        let when_not_set_up = format!(
            "Mosaic is linked here but not set up on this machine, so this session has neither its contract nor \
             its guard. Install Mosaic and run: mosaic init. {without}"
        );
        Self {
            when_not_set_up: Some(when_not_set_up),
            home_path: home.to_owned(),
            ..Self::new(harness, program.as_ref(), context.display(home).as_ref(), &remedy)
        }
    }

    /// Spells a path as the calls spell the home, so in a link it may start with `~/`.
    pub(crate) fn spell(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.home_path).map(|inside| Path::new(&self.home).join(inside));
        inside.as_deref().unwrap_or(path).display().to_string()
    }

    /// Names the record of links, whose absence shows a machine without Mosaic.
    pub(crate) fn record(&self) -> String {
        self.spell(&self.home_path.join(LINKS_RECORD))
    }

    fn command(&self, name: &str) -> Vec<String> {
        [&self.program, HOME_OPTION, &self.home, name, "--harness", self.harness.name()]
            .map(str::to_owned)
            .into()
    }

    /// In a link, whoever runs this or [`Calls::hook`] without a shell has to expand a leading `~/`.
    pub(crate) fn guard(&self) -> Vec<String> {
        self.command("guard")
    }

    pub(crate) fn hook(&self, event: HookEvent) -> Vec<String> {
        let mut command = self.command("hook");
        command.push(event.name().to_owned());
        command
    }

    /// The hook that follows a tool call.
    pub(crate) fn scoped(&self) -> Vec<String> {
        self.command(SCOPED_COMMAND)
    }

    pub(crate) fn scoped_line(&self) -> String {
        match self.when_not_set_up {
            Some(_) => line(LINKED_HOOK_SCRIPT, "", &self.scoped()),
            None => line(HOOK_SCRIPT, &self.when_missing, &self.scoped()),
        }
    }

    fn guard_body(&self) -> &'static str {
        if self.when_not_set_up.is_some() { LINKED_GUARD_SCRIPT } else { GUARD_SCRIPT }
    }

    /// Returns the guard as a command line that fails closed.
    pub(crate) fn guard_line(&self) -> String {
        line(self.guard_body(), &self.when_missing, &self.guard())
    }

    /// Returns the same as a script for `/bin/sh`.
    pub(crate) fn guard_script(&self) -> String {
        let arguments = format!("{} {}", quote(&self.when_missing), portable_line(&self.guard()));
        format!("set -- {arguments}\n{}\n", marked(self.guard_body()))
    }

    pub(crate) fn hook_line(&self, event: HookEvent) -> String {
        let Some(message) = &self.when_not_set_up else {
            return line(HOOK_SCRIPT, &self.when_missing, &self.hook(event));
        };
        // The session's start says it, once. The model hears too, since a headless run shows the user no message.
        let output = match event {
            HookEvent::Subagent => String::new(),
            HookEvent::Refresh | HookEvent::Contract => {
                self.harness.hook_protocol().start_output(event, NOT_SET_UP_NOTE, message)
            }
        };
        line(LINKED_HOOK_SCRIPT, output.trim_end(), &self.hook(event))
    }
}

/// Names its shell, since a harness may run the line in the user's, whichever that is.
fn line(script: &str, message: &str, command: &[String]) -> String {
    format!("{} {}", shell_line(&["/bin/sh", "-c", &marked(script), "sh", message]), portable_line(command))
}

/// Joins words as [`shell_line`] does, but leaves a leading `~/` for the shell to expand.
pub(crate) fn portable_line(words: &[impl AsRef<str>]) -> String {
    let word =
        |word: &str| word.strip_prefix("~/").map_or_else(|| quote(word), |rest| format!("~/{}", quote(rest)));
    words.iter().map(|each| word(each.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Whether nobody has edited Mosaic's handlers in a group of a hooks file, nor narrowed a group that is Mosaic's alone.
pub(crate) fn is_unedited_group(group: &Value) -> bool {
    let is_as_written = |(name, value): (&String, &Value)| match name.as_str() {
        "command" => value.as_str().is_some_and(is_unedited),
        "type" => value == "command",
        "timeout" => value == TIMEOUT_SECONDS,
        "onFailure" => value == "block",
        "additionalContextLimit" => value == 0,
        _ => false,
    };
    let handlers = group["hooks"].as_array().into_iter().flatten().filter(|handler| json::is_marked(handler));
    !json::is_narrowed(group) && handlers.filter_map(Value::as_object).flatten().all(is_as_written)
}

/// Whether a command line is one that this release or an earlier one writes, for any home, and nothing more.
fn is_unedited(line: &str) -> bool {
    let words = shell_words::split(line).unwrap_or_default();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let ["/bin/sh", "-c", script, "sh", _, program, HOME_OPTION, home, call @ ..] = &words[..] else {
        return false;
    };
    let is_call = match call {
        ["guard" | SCOPED_COMMAND, "--harness", _] => true,
        ["hook", "--harness", _, event] => HookEvent::ALL.iter().any(|known| known.name() == *event),
        _ => false,
    };
    let scripts = [GUARD_SCRIPT, HOOK_SCRIPT, LINKED_GUARD_SCRIPT, LINKED_HOOK_SCRIPT];
    is_call
        && scripts.iter().any(|known| marked(known) == *script)
        && Path::new(home).join(PROGRAM) == Path::new(program)
}

/// Finds the home that a linked file calls, as it is spelled there. The file is JSON, JavaScript or a shell script.
pub(crate) fn home_named_in(text: &str) -> Option<String> {
    fn in_script(script: &str) -> Option<String> {
        shell_words::split(script).ok()?.into_iter().skip_while(|word| word != HOME_OPTION).nth(1)
    }
    fn in_json(value: &Value) -> Option<String> {
        match value {
            Value::String(line) if line.contains(MARK) => in_script(line),
            Value::Array(items) => items.iter().find_map(in_json),
            Value::Object(fields) => fields.values().find_map(in_json),
            _ => None,
        }
    }
    if !text.contains(MARK) {
        return None;
    }
    match (json::parse(text, Path::new("")), text.split_once(&format!("\"{HOME_OPTION}\","))) {
        (Ok(value), _) => in_json(&value),
        (_, Some((_, rest))) => serde_json::Deserializer::from_str(rest).into_iter().next()?.ok(),
        _ => in_script(text),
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

    #[test]
    fn a_linked_line_is_read_back() {
        let context = Context { env: [("HOME".to_owned(), "/u".to_owned())].into(), ..Context::default() };
        for (home, spelled) in [("/u/it's $mine", "~/it's $mine"), ("/srv/a b", "/srv/a b")] {
            let calls = Calls::linked(Harness::Codex, &context, home.as_ref(), "it");
            for line in [calls.guard_line(), calls.hook_line(HookEvent::Refresh)] {
                assert!(is_unedited(&line) && !is_unedited(&format!("{line} | tee log")), "{line}");
                assert_eq!(home_named_in(&serde_json::json!({ "a": [line] }).to_string()).unwrap(), spelled);
            }
            assert_eq!(home_named_in(&calls.guard_script()).unwrap(), spelled);
        }
    }
}

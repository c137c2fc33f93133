//! Prompts in which `{{args}}`, `!{…}` and `@{…}` are syntax, as in Gemini CLI and the harnesses that descend from it.
//!
//! They have no escape for these marks, so an invisible word joiner keeps each from being one.

use serde_json::{Map, Value};

use super::assets::PlainCommand;
use super::own_command::{self, Untranslatable};
use super::translation::{Translation, line_of};
use crate::home::catalog::template::Segment;

const JOINER: char = '\u{2060}';
const ARGUMENTS: &str = "{{args}}";
const COMMAND_MARKS: [&str; 3] = ["!{", "@{", ARGUMENTS];

/// Returns a command's prompt, and what the harness goes without.
pub(crate) fn of_command(PlainCommand { segments, mut lost }: PlainCommand) -> (String, Vec<String>) {
    let mut prompt = String::new();
    for segment in &segments {
        prompt += &match *segment {
            Segment::Text(text) | Segment::Shell(text) => defused(text, &COMMAND_MARKS, &mut lost),
            Segment::Arguments => ARGUMENTS.to_owned(),
            Segment::Argument(index) => format!("[argument {}]", index + 1),
        };
    }
    if segments.iter().any(|segment| matches!(segment, Segment::Argument(_))) {
        prompt += "\nThe arguments, in order: {{args}}\n";
        lost.push("numbered arguments, which the model fills in".into());
    }
    (prompt, lost)
}

/// A subagent does not start with a `${name}` in its prompt.
pub(crate) fn of_subagent(body: &str, lost: &mut Vec<String>) -> String {
    defused(body, &["${"], lost)
}

fn defused(text: &str, marks: &[&str], lost: &mut Vec<String>) -> String {
    let mut text = text.to_owned();
    for mark in marks {
        let part = format!("an exact `{mark}`, which gets an invisible joiner");
        if text.contains(mark) && !lost.contains(&part) {
            lost.push(part);
        }
        text = text.replace(mark, &format!("{}{JOINER}{}", &mark[..1], &mark[1..]));
    }
    text
}

/// Translates a command that is a TOML file.
pub(crate) fn import_toml(_name: &str, fields: &Map<String, Value>) -> Result<Translation, Untranslatable> {
    let prompt = fields.get("prompt").and_then(Value::as_str).ok_or("it has no `prompt`")?;
    import(
        prompt,
        vec![("description", line_of(fields, "description"))],
        (fields, &["description", "prompt"]),
    )
}

/// Translates a command's prompt. The other two are as [`Translation::written`] takes them.
pub(crate) fn import(
    prompt: &str,
    fields: Vec<(&str, Value)>,
    original: (&Map<String, Value>, &[&str]),
) -> Result<Translation, Untranslatable> {
    let copy = Translation::written(fields, &own_command::translate(prompt, placeholder_at)?, original);
    Ok(if prompt.contains("!{") {
        copy.staying("each harness runs a shell command on its own terms")
    } else {
        copy
    })
}

fn placeholder_at(text: &str) -> Option<Result<(Segment<'_>, usize), Untranslatable>> {
    if text.starts_with(ARGUMENTS) {
        return Some(Ok((Segment::Arguments, ARGUMENTS.len())));
    } else if text.starts_with("@{") {
        return Some(Err("the home's commands cannot include a file with `@{…}`".to_owned()));
    }
    let inside = text.strip_prefix("!{")?;
    let mut depth = 1;
    let closes = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    };
    Some(match inside.find(closes).map(|end| &inside[..end]) {
        None => Err("its `!{` is never closed".to_owned()),
        Some(command) if command.contains(ARGUMENTS) => {
            Err("other harnesses do not quote the arguments that they put into a shell command".to_owned())
        }
        Some(command) => Ok((Segment::Shell(command.trim()), command.len() + "!{}".len())),
    })
}

//! Tells, without parsing a file of rules, which calls it cannot be about.
//!
//! Parsing is most of what a large policy costs, and an everyday call concerns almost none of it. An outline is made
//! only of a file that is plainly written, one key to a line. Any doubt gives none, and the file is parsed.

use serde::{Deserialize, Serialize};

use crate::guard::action::Invocation;
use crate::guard::budget::WorkBudget;
use crate::guard::glob;

/// A file in which a command holds this has no outline.
const SEPARATOR: &str = "#";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct RuleOutline {
    /// The program and any first subcommand of each entry of a `command`, with a separator on each side.
    commands: String,
    /// The same, of the entries that have wildcards.
    patterns: Vec<(String, Option<String>)>,
    pub has_changes: bool,
    pub has_reads: bool,
    pub has_tools: bool,
}

impl RuleOutline {
    pub(super) fn of(text: &str) -> Option<Self> {
        // Only in such a string can a line be something other than it seems.
        if text.contains("\"\"\"") || text.contains("'''") {
            return None;
        }
        let mut outline = Self::default();
        // Whether the match being read has yet to name a command, a file or a tool. Without one it may fit any call.
        let mut is_open = false;
        let mut list: Option<&str> = None;
        for line in text.split_inclusive('\n') {
            let line = line.trim_ascii_start();
            let (key, value) = match (list, line.as_bytes().first()) {
                (_, None | Some(b'#')) => continue,
                (Some(key), Some(b'"' | b'\'' | b']')) => (key, line),
                (None, Some(b'[')) if !is_open => {
                    is_open = line.starts_with("[[rule.match]]");
                    (is_open || line.starts_with("[[rule]]")).then_some(())?;
                    continue;
                }
                (None, Some(b'a'..=b'z')) => {
                    let length = line.bytes().position(|byte| !matches!(byte, b'a'..=b'z' | b'-'))?;
                    let value = line[length..].trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
                    (&line[..length], value)
                }
                _ => return None,
            };
            if list.is_some() || value.starts_with('[') {
                let is_closed = value.trim_ascii_end().ends_with(']');
                // A comment could hide where the list ends.
                (is_closed || !value.contains('#')).then_some(())?;
                list = (!is_closed).then_some(key);
            }
            match key {
                "rule" | "match" => return None,
                "command" => is_open &= outline.add_commands(value)? == 0,
                "writes" | "removes" | "modifies" | "changes" | "reads" | "tool" => {
                    outline.has_reads |= key == "reads";
                    outline.has_tools |= key == "tool";
                    outline.has_changes |= key != "reads" && key != "tool";
                    is_open &= !value.contains(['"', '\'']) || value.contains('#');
                }
                _ => {}
            }
        }
        (!is_open).then_some(outline)
    }

    /// Returns how many entries one line of a list has.
    fn add_commands(&mut self, line: &str) -> Option<usize> {
        let mut count = 0;
        let mut opened: Option<(u8, usize)> = None;
        for (index, byte) in line.trim_ascii_end().bytes().enumerate() {
            match (opened, byte) {
                (_, b'\\' | b'#' | ..b' ' | 0x7f..) => return None,
                (None, b'"' | b'\'') => opened = Some((byte, index + 1)),
                (Some((quote, start)), _) if byte == quote => {
                    self.add_command(&line[start..index]);
                    count += 1;
                    opened = None;
                }
                _ => {}
            }
        }
        Some(count)
    }

    fn add_command(&mut self, command: &str) {
        let mut words = command.split_ascii_whitespace();
        let (program, subcommand) = (words.next().unwrap_or_default(), words.next());
        if [Some(program), subcommand].into_iter().flatten().any(glob::has_wildcards) {
            self.patterns.push((program.to_owned(), subcommand.map(str::to_owned)));
        } else {
            self.commands.extend([SEPARATOR, program, " ", subcommand.unwrap_or_default(), SEPARATOR]);
        }
    }

    pub(super) fn steps(&self) -> usize {
        self.commands.len() / 128 + self.patterns.len()
    }

    pub(super) fn may_concern(&self, invocation: &Invocation, budget: &WorkBudget) -> bool {
        let Some(program) = invocation.program else { return self.commands.len() + self.patterns.len() > 0 };
        let operands = |steps| {
            let paid = invocation.arguments.operands.iter().take_while(move |_| budget.spend(steps).is_ok());
            paid.map(|operand| operand.text.as_str())
        };
        let names = |subcommand: &str, end: &str| {
            self.commands.contains(&[SEPARATOR, program, " ", subcommand, end].concat())
        };
        let fits = |(name, subcommand): &(String, Option<String>)| {
            glob::matches(name, program, budget)
                && subcommand
                    .as_ref()
                    .is_none_or(|word| operands(0).any(|operand| glob::matches(word, operand, budget)))
        };
        let is_named = names("", "")
            && (names("", SEPARATOR)
                || operands(1 + self.commands.len() / 128).any(|word| names(word, SEPARATOR)));
        is_named || self.patterns.iter().any(fits)
    }
}

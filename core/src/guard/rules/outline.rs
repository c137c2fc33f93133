//! Tells, without parsing a file of rules, which calls it cannot be about.
//!
//! Parsing is most of what a large policy costs, and an everyday call concerns almost none of it. An outline is made
//! only of a file that is plainly written, one key to a line. Any doubt gives none, and the file is parsed.

use serde::{Deserialize, Serialize};

use crate::guard::action::Invocation;
use crate::guard::budget::WorkBudget;
use crate::guard::glob;

/// A file in which a command holds this has no outline.
const SEPARATOR: char = '#';

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct RuleOutline {
    /// The program and first subcommand of each entry of a `command`, each followed by the separator.
    commands: String,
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
                    let mut words = line[start..index].split_ascii_whitespace();
                    self.commands.extend(words.next());
                    self.commands.extend(words.next().into_iter().flat_map(|word| [" ", word]));
                    self.commands.push(SEPARATOR);
                    count += 1;
                    opened = None;
                }
                _ => {}
            }
        }
        Some(count)
    }

    pub(super) fn steps(&self) -> usize {
        self.commands.len() / 32
    }

    pub(super) fn may_concern(&self, invocation: &Invocation, budget: &WorkBudget) -> bool {
        let Some(program) = invocation.program else { return !self.commands.is_empty() };
        let has_wildcards = glob::has_wildcards(&self.commands);
        if !has_wildcards && !self.commands.contains(program) {
            return false;
        }
        let fits = |pattern: &str, word: &str| match has_wildcards && glob::has_wildcards(pattern) {
            true => glob::matches(pattern, word, budget),
            false => pattern == word,
        };
        self.commands.split_terminator(SEPARATOR).any(|command| match command.split_once(' ') {
            None => fits(command, program),
            Some((name, subcommand)) => {
                let operands = invocation.arguments.operands.iter();
                fits(name, program)
                    && operands
                        .take_while(|_| budget.spend(1).is_ok())
                        .any(|operand| fits(subcommand, &operand.text))
            }
        })
    }
}

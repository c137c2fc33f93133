//! The rules in the binary. Each is parsed only once a call might break it, since parsing is most of what an
//! everyday decision costs.

use std::collections::BTreeSet;

use super::file::RuleFile;
use super::matching::Subject;
use crate::base::text;
use crate::guard::action::Effect;
use crate::sources::builtin::EMBEDDED;

/// A call with more kinds of action than this has every rule parsed, which ends the searching.
const MAX_SEARCHES: usize = 16;

#[derive(Default)]
pub(super) struct BuiltIn {
    /// The text of each rule and of each file's head, until it is parsed.
    unparsed: Vec<Option<Piece>>,
    searched: BTreeSet<String>,
}

/// The examples are the test suite's, and are neither searched nor parsed here.
#[derive(Clone, Copy)]
struct Piece {
    before_examples: &'static str,
    /// A rule's matches, or all of a file's head.
    conditions: &'static str,
}

impl Piece {
    fn of(text: &'static str) -> Self {
        let (about, conditions) = text.split_at(text::find(text, "\n[[rule.match]]").unwrap_or(0));
        Self { before_examples: &about[..text::find(about, "\nmust-").unwrap_or(about.len())], conditions }
    }

    fn parse(self) -> RuleFile {
        RuleFile::built_in(&[self.before_examples, self.conditions].concat())
    }
}

fn pieces() -> Vec<&'static str> {
    let files =
        EMBEDDED.iter().filter(|file| file.path.starts_with("rules/") && file.path.ends_with(".toml"));
    let mut pieces = Vec::new();
    for text in files.filter_map(|file| str::from_utf8(file.bytes).ok()) {
        let mut start = 0;
        for end in memchr::memmem::find_iter(text.as_bytes(), "\n[[rule]]") {
            pieces.push(&text[start..=end]);
            start = end + 1;
        }
        pieces.push(&text[start..]);
    }
    pieces
}

/// How a rule's text names a command: by its program without a version, or by git's subcommand.
fn mention(program: &str, subcommand: Option<&str>) -> String {
    match (program, subcommand) {
        ("git", Some(subcommand)) => format!("\"git {subcommand}"),
        _ if program.starts_with("python") => "\"python".to_owned(),
        _ => format!("\"{program}"),
    }
}

impl BuiltIn {
    /// Also returns an empty file for each piece, which keeps the rules in order whenever they are parsed.
    pub(super) fn new() -> (Self, Vec<RuleFile>) {
        let unparsed: Vec<_> = pieces().into_iter().map(|text| Some(Piece::of(text))).collect();
        let files = unparsed.iter().map(|_| RuleFile::built_in("")).collect();
        (Self { unparsed, searched: BTreeSet::new() }, files)
    }

    /// Parses into `files` whatever could bear on an action.
    pub(super) fn prepare(&mut self, mentions: Mentions, files: &mut [RuleFile]) {
        for wanted in mentions.0 {
            if self.searched.contains("") || self.searched.contains(&wanted) {
                continue;
            }
            let wanted = if self.searched.len() < MAX_SEARCHES { wanted } else { String::new() };
            for (unparsed, file) in self.unparsed.iter_mut().zip(&mut *files) {
                if let Some(piece) = unparsed.take_if(|piece| piece.conditions.contains(&wanted)) {
                    *file = piece.parse();
                }
            }
            self.searched.insert(wanted);
        }
    }
}

/// A built-in rule can bear on an action only if its text holds one of these. Every text holds the empty one.
pub(super) struct Mentions(Vec<String>);

impl Mentions {
    pub(crate) fn of_everything() -> Self {
        Self(vec![String::new()])
    }

    pub(crate) fn of_branches() -> Self {
        Self(vec!["\nprotected-branches".to_owned()])
    }

    pub(crate) fn of_reading() -> Self {
        Self(vec!["\nreads".to_owned()])
    }

    pub(crate) fn of(subject: &Subject) -> Self {
        let invocation = match subject {
            Subject::Run { invocation, .. } => invocation,
            Subject::Read(_) => return Self::of_reading(),
            Subject::Tool(_) => return Self(vec!["\ntool".to_owned()]),
            Subject::Change(target) => {
                let is_protected = target.protected.iter().any(Option::is_some);
                let keys = [
                    ("\nwrites", true),
                    ("\nremoves", target.effect.is_some_and(Effect::removes)),
                    ("\nchanges", is_protected),
                ];
                return Self(
                    keys.into_iter().filter(|(_, bears)| *bears).map(|(key, _)| key.to_owned()).collect(),
                );
            }
        };
        let subcommand = invocation.arguments.operands.first().map(|operand| operand.text.as_str());
        let command = invocation.program.map(|program| mention(program, subcommand)).unwrap_or_default();
        let keys =
            [("\npush", !invocation.git.pushes.is_empty()), ("\ndrops-hooks", invocation.git.drops_hooks)];
        let keys = keys.into_iter().filter(|(_, bears)| *bears).map(|(key, _)| key.to_owned());
        Self(keys.chain([command]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_match_is_written_so_that_a_search_finds_it() {
        for whole in pieces() {
            let piece = Piece::of(whole);
            let (file, text) = (piece.parse(), piece.conditions);
            let left_out: toml_edit::DocumentMut =
                whole[piece.before_examples.len()..whole.len() - text.len()].parse().unwrap();
            assert!(left_out.iter().all(|(key, _)| key.starts_with("must-")), "{left_out}");
            assert_eq!(file.problems, []);
            assert!(file.protected_branches.is_empty() || text.contains("\nprotected-branches"));
            for condition in file.rules.iter().flat_map(|rule| &rule.matches) {
                for command in &condition.command {
                    let mut words = command.split(' ');
                    let wanted = mention(words.next().unwrap(), words.next());
                    assert!(text.contains(&wanted) && !wanted.contains(['*', '?', '[']), "{command}");
                    assert_ne!(command, "git");
                }
                let keys = [
                    ("\ncommand", !condition.command.is_empty()),
                    ("\npush", condition.is_about_pushes()),
                    ("\ndrops-hooks", condition.drops_hooks),
                    ("\nchanges", !condition.changes.is_empty()),
                    ("\nwrites", !condition.writes.is_empty()),
                    ("\nremoves", !condition.removes.is_empty()),
                    ("\nreads", !condition.reads.is_empty()),
                    ("\ntool", !condition.tool.is_empty()),
                ];
                assert!(keys.iter().any(|(key, is_set)| *is_set && text.contains(key)), "{condition:?}");
            }
        }
    }
}

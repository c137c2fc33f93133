//! Turns words into arguments: variables, substitutions, `~`, braces and field splitting.

use std::path::PathBuf;

use super::Tracer;
use crate::guard::budget::{Bounded, WORD_STEPS};
use crate::guard::shell::{Assignment, Modifier, Part, Word, expand_braces, split_assignment, unknown};

/// A variable that holds more than this counts as unknown, so that `a=$a$a` cannot keep doubling.
const MAX_VALUE_BYTES: usize = 16 * 1024;

/// A part of a word, with its expansion done.
enum ExpandedPart {
    /// Unquoted text, in which braces expand.
    Bare(String),
    Whole(String),
    /// An unquoted expansion, split at blanks.
    Split(String),
    /// `"$@"` or `"${array[@]}"`: one argument for each element.
    Elements(Vec<String>),
}

impl ExpandedPart {
    fn expansion(text: String, quoted: bool) -> Self {
        if quoted { Self::Whole(text) } else { Self::Split(text) }
    }

    fn into_text(self) -> String {
        match self {
            Self::Bare(text) | Self::Whole(text) | Self::Split(text) => text,
            Self::Elements(elements) => elements.join(" "),
        }
    }
}

/// Arguments being put together. The last may still grow.
#[derive(Default)]
struct ExpandedFields {
    done: Vec<String>,
    open: Option<String>,
}

impl ExpandedFields {
    fn append(&mut self, text: &str) {
        self.open.get_or_insert_default().push_str(text);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    fn add(&mut self, part: &ExpandedPart) {
        match part {
            ExpandedPart::Bare(text) | ExpandedPart::Whole(text) => self.append(text),
            ExpandedPart::Split(text) => {
                for (index, field) in text.split([' ', '\t', '\n']).enumerate() {
                    if index > 0 {
                        self.close();
                    }
                    if !field.is_empty() {
                        self.append(field);
                    }
                }
            }
            ExpandedPart::Elements(elements) => {
                for (index, element) in elements.iter().enumerate() {
                    if index > 0 {
                        self.close();
                    }
                    self.append(element);
                }
            }
        }
    }
}

impl Tracer<'_> {
    /// The arguments that `words` become.
    pub(super) fn fields(&mut self, words: &[Word]) -> Bounded<Vec<String>> {
        let mut fields = ExpandedFields::default();
        for word in words {
            let mut parts = self.expand_parts(word)?;
            // The quotes around an empty `"$@"` leave no argument behind.
            if parts.iter().any(|part| matches!(part, ExpandedPart::Elements(_))) {
                parts.retain(|part| !matches!(part, ExpandedPart::Whole(text) if text.is_empty()));
            }
            let braces = parts.iter().enumerate().find_map(|(index, part)| match part {
                ExpandedPart::Bare(text) if text.contains('{') => Some((index, expand_braces(text))),
                _ => None,
            });
            let (index, choices) = braces.unwrap_or((usize::MAX, vec![String::new()]));
            for choice in choices {
                if let Some(part) = parts.get_mut(index) {
                    *part = ExpandedPart::Bare(choice);
                }
                let before = fields.done.len();
                for part in &parts {
                    fields.add(part);
                }
                fields.close();
                self.budget.spend(parts.len() + cost(&fields.done[before..]))?;
            }
        }
        Ok(fields.done)
    }

    /// Expands a word without splitting it, as in an assignment or a redirection.
    pub(super) fn joined(&mut self, word: &Word) -> Bounded<String> {
        Ok(self.expand_parts(word)?.into_iter().map(ExpandedPart::into_text).collect())
    }

    pub(super) fn assign(&mut self, assignment: &Assignment) -> Bounded<()> {
        let Assignment { name, appends, value } = assignment;
        self.budget.spend(name.len())?;
        let mut elements = if *appends { self.elements(name)?.unwrap_or_default() } else { Vec::new() };
        if let Some(Part::Array(words)) = value.0.last() {
            elements.extend(self.nested(|tracer| tracer.fields(words))?);
        } else {
            elements = vec![elements.concat() + &self.joined(value)?];
        }
        self.set(name, elements);
        Ok(())
    }

    pub(super) fn set(&mut self, name: &str, elements: Vec<String>) {
        self.scope.set(name, if cost(&elements) > MAX_VALUE_BYTES { vec![unknown()] } else { elements });
    }

    /// A variable's value, if the script set it or it holds a path that the guard's environment shares.
    pub(super) fn elements(&self, name: &str) -> Bounded<Option<Vec<String>>> {
        let elements = match (name, name.parse::<usize>()) {
            (_, Ok(position)) => self.scope.get("@").zip(position.checked_sub(1)).map(|(all, index)| {
                let stand_in = || all.last().filter(|last| **last == unknown());
                all.get(index).or_else(stand_in).cloned().into_iter().collect()
            }),
            ("*", _) => self.scope.get("@").map(<[String]>::to_vec),
            ("PWD", _) => Some(vec![self.folder.to_string_lossy().into_owned()]),
            _ => self
                .scope
                .get(name)
                .map(<[String]>::to_vec)
                .or_else(|| Some(vec![self.machine.inherited(name)?])),
        };
        self.budget.spend(name.len() + elements.as_deref().map_or(0, cost))?;
        Ok(elements)
    }

    fn expand_parts(&mut self, word: &Word) -> Bounded<Vec<ExpandedPart>> {
        let mut parts = Vec::new();
        for (index, part) in word.0.iter().enumerate() {
            self.budget
                .spend(1 + if let Part::Text { text, .. } = part { text.len() } else { WORD_STEPS })?;
            let expanded = match part {
                Part::Text { text, quoted: true } => ExpandedPart::Whole(text.clone()),
                Part::Text { text, quoted: false } => match split_tilde(text).filter(|_| index == 0) {
                    Some((before, after)) => {
                        let home = self.elements("HOME")?.map_or_else(unknown, |home| home.concat());
                        parts.push(ExpandedPart::Whole(before.to_owned() + &home));
                        ExpandedPart::Bare(after.to_owned())
                    }
                    None => ExpandedPart::Bare(text.clone()),
                },
                Part::Variable { name, modifier, quoted } => self.variable(name, modifier, *quoted)?,
                Part::Substitution { script, quoted } => {
                    let mut output = self.in_subshell(|tracer| tracer.script(script, ""))?;
                    output.truncate(output.trim_end_matches('\n').len());
                    ExpandedPart::expansion(output, *quoted)
                }
                Part::Process(script) => {
                    let output = self.in_subshell(|tracer| tracer.script(script, ""))?;
                    let path = format!("/dev/fd/{}", self.files.len());
                    self.remember(PathBuf::from(&path), &output, false)?;
                    ExpandedPart::Whole(path)
                }
                Part::Array(words) => {
                    ExpandedPart::Whole(self.nested(|tracer| tracer.fields(words))?.join(" "))
                }
            };
            parts.push(expanded);
        }
        Ok(parts)
    }

    fn variable(&mut self, name: &str, modifier: &Modifier, quoted: bool) -> Bounded<ExpandedPart> {
        let elements = self.elements(name)?;
        let is_empty = elements.as_ref().map(|elements| elements.iter().all(String::is_empty));
        let mut operand = |word| self.nested(|tracer| tracer.joined(word));
        let text = match (modifier, elements) {
            (Modifier::Opaque(word), _) => operand(word).map(|_| unknown())?,
            (Modifier::Default(word), elements) => {
                let default = operand(word)?;
                elements.filter(|_| is_empty == Some(false)).map_or(default, |elements| elements.join(" "))
            }
            (Modifier::Alternative(word), _) => {
                Some(operand(word)?).filter(|_| is_empty != Some(true)).unwrap_or_default()
            }
            (_, None) => unknown(),
            (_, Some(elements)) if matches!(modifier, Modifier::Elements) || name == "@" => {
                return Ok(if quoted {
                    ExpandedPart::Elements(elements)
                } else {
                    ExpandedPart::Split(elements.join(" "))
                });
            }
            (_, Some(elements)) if name == "*" => elements.join(" "),
            (_, Some(elements)) => elements.into_iter().next().unwrap_or_default(),
        };
        Ok(ExpandedPart::expansion(text, quoted))
    }
}

/// What holding these words costs.
pub(super) fn cost(words: &[String]) -> usize {
    words.iter().map(|word| word.len() + WORD_STEPS).sum()
}

/// The text before and after a `~` that stands for the home: at the start, or after `name=`.
fn split_tilde(text: &str) -> Option<(&str, &str)> {
    let value = split_assignment(text).map_or(text, |(_, value)| value);
    let after = value.strip_prefix('~').filter(|after| after.is_empty() || after.starts_with('/'))?;
    Some((&text[..text.len() - value.len()], after))
}

//! The syntax tree, which keeps only what decides which commands run and with what arguments.

use std::cell::OnceCell;
use std::rc::Rc;

/// Pipelines in the order written. `;`, `&&` and `||` are not told apart: any may run.
pub(crate) type ShellScript = Vec<Pipeline>;
pub(crate) type Pipeline = Vec<Command>;

#[derive(Debug)]
pub(crate) struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    /// The start of the command as it was written, for messages.
    pub excerpt: Rc<str>,
}

#[derive(Debug)]
pub(crate) enum CommandKind {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(ShellScript),
    /// The condition and then the body of `while` or `until`.
    While(ShellScript),
    /// `if` and `case`. The condition of an `elif` is part of its arm.
    Choice {
        condition: ShellScript,
        arms: Vec<ShellScript>,
    },
    Subshell(ShellScript),
    For {
        variable: String,
        values: Vec<Word>,
        body: ShellScript,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// Words that are expanded but not run: tests, arithmetic, and the subject and patterns of `case`.
    Data(Vec<Word>),
}

#[derive(Debug)]
pub(crate) struct Assignment {
    pub name: String,
    pub appends: bool,
    pub value: Word,
}

#[derive(Debug)]
pub(crate) enum Redirect {
    /// Opens a file for writing.
    Output {
        target: Word,
        is_stdout: bool,
        appends: bool,
    },
    Input(Word),
    HereString(Word),
    /// The body of a here-document, which the parser fills in when it reaches the end of the line.
    HereDocument(Rc<OnceCell<Word>>),
    /// Copies or closes a descriptor.
    Descriptor,
}

#[derive(Debug, Default)]
pub(crate) struct Word(pub Vec<Part>);

#[derive(Debug)]
pub(crate) enum Part {
    Text {
        text: String,
        quoted: bool,
    },
    Variable {
        name: String,
        modifier: Modifier,
        quoted: bool,
    },
    Substitution {
        script: ShellScript,
        quoted: bool,
    },
    /// `<(...)` or `>(...)`.
    Process(ShellScript),
    /// The `(...)` of an array assignment.
    Array(Vec<Word>),
}

#[derive(Debug)]
pub(crate) enum Modifier {
    None,
    /// `${name[@]}`
    Elements,
    /// `${name:-word}` and `${name:=word}`
    Default(Word),
    /// `${name:+word}`
    Alternative(Word),
    /// Any other expansion, and arithmetic. The value is unknown, but substitutions inside it run.
    Opaque(Word),
}

impl Word {
    pub(crate) fn push_text(&mut self, more: &str, is_quoted: bool) {
        match self.0.last_mut() {
            Some(Part::Text { text, quoted }) if *quoted == is_quoted => text.push_str(more),
            _ => self.0.push(Part::Text { text: more.to_owned(), quoted: is_quoted }),
        }
    }

    pub(crate) fn push_opaque(&mut self, inner: Word) {
        self.0.push(Part::Variable { name: String::new(), modifier: Modifier::Opaque(inner), quoted: true });
    }

    /// The word's text, if it has no quotes and no expansions.
    pub(crate) fn as_bare(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Text { text, quoted: false }] => Some(text),
            _ => None,
        }
    }
}

impl Command {
    pub(crate) fn new(kind: CommandKind) -> Self {
        Self { kind, redirects: Vec::new(), excerpt: Rc::default() }
    }
}

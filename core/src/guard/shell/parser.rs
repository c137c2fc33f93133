//! Lists, pipelines, simple commands and redirections.
//!
//! Every loop here consumes input, and every recursion passes through [`Parser::nested`].

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Assignment, Command, CommandKind, Part, Pipeline, Redirect, ShellScript, Word, name_length};
use crate::guard::budget::{Bounded, Limit, MAX_NODES, WORD_STEPS, WorkBudget, deeper};

const EXCERPT_BYTES: usize = 200;

/// Parses bash. Text that bash would reject is read as far as it makes sense, never refused.
pub(crate) fn parse(source: &str, depth: usize, budget: &WorkBudget) -> Bounded<ShellScript> {
    Parser::new(source, depth, budget)?.script(false)
}

pub(super) struct Parser<'a> {
    pub source: &'a str,
    pub position: usize,
    pub depth: usize,
    pub budget: &'a WorkBudget<'a>,
    pub pending: Vec<PendingDocument>,
    pub in_substitution: bool,
    pub nodes: usize,
}

/// A here-document whose delimiter has been read, and whose body starts on the next line.
pub(super) struct PendingDocument {
    pub delimiter: String,
    /// A quoted delimiter makes the body plain text.
    pub quoted: bool,
    pub strips_tabs: bool,
    pub body: Rc<OnceCell<Word>>,
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

impl<'a> Parser<'a> {
    pub(crate) fn new(source: &'a str, depth: usize, budget: &'a WorkBudget<'a>) -> Bounded<Self> {
        budget.spend(source.len())?;
        Ok(Self { source, position: 0, depth, budget, pending: Vec::new(), in_substitution: false, nodes: 0 })
    }

    pub(crate) fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    pub(crate) fn peek(&self) -> Option<u8> {
        self.rest().bytes().next()
    }

    pub(crate) fn at(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += if found { text.len() } else { 0 };
        found
    }

    pub(crate) fn take(&mut self, bytes: usize) -> &'a str {
        let taken = &self.rest()[..bytes];
        self.position += bytes;
        taken
    }

    /// Takes text up to the first byte that `stops`, which must hold for ASCII bytes only.
    pub(crate) fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest().bytes().position(stops).unwrap_or(self.rest().len()))
    }

    pub(crate) fn take_character(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    pub(crate) fn at_keyword(&self, keyword: &str) -> bool {
        self.rest().strip_prefix(keyword).is_some_and(|after| after.bytes().next().is_none_or(ends_word))
    }

    pub(crate) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(keyword)
    }

    pub(crate) fn at_word(&self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.at("<(") || self.at(">(")
    }

    pub(crate) fn count_node(&mut self) -> Bounded<()> {
        self.nodes += 1;
        if self.nodes > MAX_NODES { Err(Limit::Work) } else { self.budget.spend(WORD_STEPS) }
    }

    pub(crate) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Bounded<T>) -> Bounded<T> {
        self.depth = deeper(self.depth)?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses other text (inside backquotes, or a here-document) within this parser's bounds.
    pub(crate) fn embedded<T>(
        &mut self,
        text: &str,
        parse: impl FnOnce(&mut Parser) -> Bounded<T>,
    ) -> Bounded<T> {
        let mut inner = Parser::new(text, deeper(self.depth)?, self.budget)?;
        inner.nodes = self.nodes;
        let parsed = parse(&mut inner);
        self.nodes = inner.nodes;
        parsed
    }

    /// Skips blanks, line continuations and a comment.
    pub(crate) fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.at("#") {
            self.take_until(|byte| byte == b'\n');
        }
    }

    pub(crate) fn skip_lines(&mut self) -> Bounded<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_pending_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Reads to the end of the text, or past the closing `)`. Closers that close nothing are skipped.
    pub(crate) fn script(&mut self, until_parenthesis: bool) -> Bounded<ShellScript> {
        let mut script = self.list()?;
        while let Some(closer) = self.closer() {
            self.eat(closer);
            if until_parenthesis && closer == ")" {
                break;
            }
            script.append(&mut self.list()?);
        }
        Ok(script)
    }

    fn closer(&self) -> Option<&'static str> {
        let operator = [")", ";;", ";&"].into_iter().find(|operator| self.at(operator));
        operator.or_else(|| ["}", "fi", "done", "esac"].into_iter().find(|word| self.at_keyword(word)))
    }

    /// Reads pipelines up to the end of the text or a closer, which it leaves in place.
    pub(crate) fn list(&mut self) -> Bounded<ShellScript> {
        self.list_with_arms(&mut Vec::new())
    }

    /// Also notes the pipeline at which each arm of an `if` starts.
    pub(crate) fn list_with_arms(&mut self, starts: &mut Vec<usize>) -> Bounded<ShellScript> {
        let mut script = ShellScript::new();
        loop {
            self.skip_lines()?;
            if self.peek().is_none() || self.closer().is_some() {
                return Ok(script);
            }
            if self.at_keyword("else")
                || self.at_keyword("elif")
                || (starts.is_empty() && self.at_keyword("then"))
            {
                starts.push(script.len());
            }
            let separated = (!self.at("&>") && self.eat("&"))
                || self.eat(";")
                || self.eat("|")
                || ["then", "elif", "else", "do", "!"].iter().any(|word| self.eat_keyword(word));
            if !separated {
                script.push(self.pipeline()?);
            }
        }
    }

    fn pipeline(&mut self) -> Bounded<Pipeline> {
        let mut pipeline = vec![self.command()?];
        while !self.at("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            pipeline.push(self.command()?);
        }
        Ok(pipeline)
    }

    pub(crate) fn command(&mut self) -> Bounded<Command> {
        self.count_node()?;
        let start = self.position;
        let mut redirects = Vec::new();
        let kind = match self.compound()? {
            Some(kind) => kind,
            None => self.simple(&mut redirects)?,
        };
        while self.redirect(&mut redirects)? {}
        let written = &self.source[start..self.position];
        let excerpt = written[..written.floor_char_boundary(EXCERPT_BYTES)].trim_end().into();
        Ok(Command { kind, redirects, excerpt })
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Bounded<CommandKind> {
        let mut assignments = Vec::new();
        let mut declared = Vec::new();
        let mut words = Vec::<Word>::new();
        loop {
            while self.redirect(redirects)? {}
            if !self.at_word() {
                break;
            }
            let word = self.word()?;
            let is_array = matches!(word.0.last(), Some(Part::Array(_)));
            match if words.is_empty() || is_array { as_assignment(word) } else { Err(word) } {
                Ok(assignment) if words.is_empty() => assignments.push(assignment),
                Ok(assignment) => declared.push(assignment),
                Err(word) => words.push(word),
            }
        }
        if let [name] = words.as_slice()
            && let Some(name) = name.as_bare()
            && self.eat_empty_parentheses()
        {
            return self.function(name);
        }
        let command = CommandKind::Simple { assignments, words };
        if declared.is_empty() {
            return Ok(command);
        }
        // `local list=(a b)` is read as `local; list=(a b)`.
        let arrays = CommandKind::Simple { assignments: declared, words: Vec::new() };
        Ok(CommandKind::Group([command, arrays].map(|kind| vec![Command::new(kind)]).into()))
    }

    /// Reads a redirection into `redirects`, if one comes next.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Bounded<bool> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        self.skip_blanks();
        let digits = self.rest().bytes().take(9).take_while(u8::is_ascii_digit).count();
        let (descriptor, after) = self.rest().split_at(digits);
        let Some(operator) = OPERATORS.into_iter().find(|operator| after.starts_with(operator)) else {
            return Ok(false);
        };
        if after.starts_with("<(") || after.starts_with(">(") {
            return Ok(false);
        }
        self.position += digits + operator.len();
        // In zsh, `!` or `|` after an operator that writes only overrides `noclobber`.
        if operator.contains('>') && !self.eat("!") {
            self.eat("|");
        }
        self.skip_blanks();
        if matches!(operator, "<<" | "<<-") {
            redirects.push(self.here_document(operator == "<<-")?);
            return Ok(true);
        }
        let target = self.word()?;
        let names_descriptor = target
            .as_bare()
            .is_some_and(|text| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
        redirects.push(match operator {
            "<<<" => Redirect::HereString(target),
            "<&" | ">&" if names_descriptor => Redirect::Descriptor,
            "<" | "<&" => Redirect::Input(target),
            _ => Redirect::Output {
                target,
                is_stdout: matches!(descriptor, "" | "1"),
                appends: operator.ends_with(">>"),
            },
        });
        Ok(true)
    }
}

/// Reads `word` as an assignment, or gives it back if it is not one.
fn as_assignment(mut word: Word) -> Result<Assignment, Word> {
    let Some(Part::Text { text, quoted: false }) = word.0.first_mut() else { return Err(word) };
    let (name, rest) = text.split_at(name_length(text));
    let appends = rest.starts_with("+=");
    if name.is_empty() || !(appends || rest.starts_with('=')) {
        return Err(word);
    }
    let name = name.to_owned();
    text.drain(..name.len() + 1 + usize::from(appends));
    Ok(Assignment { name, appends, value: word })
}

//! Compound commands: groups, conditions, loops, `case`, tests and functions.

use std::rc::Rc;

use super::parser::{Parser, ends_word};
use super::{Command, CommandKind, Modifier, Part, ShellScript, Word, name_length};
use crate::guard::budget::Bounded;

impl Parser<'_> {
    /// Reads a compound command, if one starts here.
    pub(crate) fn compound(&mut self) -> Bounded<Option<CommandKind>> {
        self.skip_prefixes();
        let kind = if self.at_arithmetic()? {
            CommandKind::Data(vec![self.arithmetic()?])
        } else if self.eat("(") {
            CommandKind::Subshell(self.nested(|parser| parser.script(true))?)
        } else if self.eat_keyword("{") {
            CommandKind::Group(self.block("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            CommandKind::While(self.block("done")?)
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("repeat") {
            self.repeat()?
        } else if self.eat_keyword("case") {
            self.nested(Self::case)?
        } else if self.eat_keyword("[[") {
            CommandKind::Data(self.test()?)
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.take_until(ends_word);
            self.skip_blanks();
            self.eat_empty_parentheses();
            self.function(name)?
        } else {
            return Ok(None);
        };
        Ok(Some(kind))
    }

    /// Skips `time` and `coproc`, which may stand before any command.
    fn skip_prefixes(&mut self) {
        loop {
            let start = self.position;
            if self.eat_keyword("time") {
                self.skip_blanks();
                if !self.eat_keyword("-p") && self.at("-") {
                    // Other options belong to the `time` program, which is followed as a wrapper.
                    self.position = start;
                    return;
                }
            } else if self.eat_keyword("coproc") {
                self.skip_blanks();
                let name = name_length(self.rest());
                if self.rest()[name..].starts_with(" {") {
                    self.position += name;
                }
            } else {
                return;
            }
            self.skip_blanks();
        }
    }

    fn block(&mut self, closer: &str) -> Bounded<ShellScript> {
        let script = self.nested(Self::list)?;
        self.eat_keyword(closer);
        Ok(script)
    }

    fn conditional(&mut self) -> Bounded<CommandKind> {
        let mut starts = Vec::new();
        let mut condition = self.nested(|parser| parser.list_with_arms(&mut starts))?;
        self.eat_keyword("fi");
        let mut arms: Vec<_> =
            starts.into_iter().rev().map(|start| condition.drain(start..).collect()).collect();
        arms.reverse();
        Ok(CommandKind::Choice { condition, arms })
    }

    /// Reads zsh's `repeat COUNT COMMAND`, whose command may also stand between `do` and `done`.
    fn repeat(&mut self) -> Bounded<CommandKind> {
        self.skip_blanks();
        let mut script = vec![vec![Command::new(CommandKind::Data(vec![self.word()?]))]];
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.at_keyword("do") {
            script.append(&mut self.block("done")?);
        } else {
            script.push(vec![self.nested(Self::command)?]);
        }
        Ok(CommandKind::Group(script))
    }

    fn for_loop(&mut self) -> Bounded<CommandKind> {
        self.skip_blanks();
        let mut values = Vec::new();
        let variable = self.take(name_length(self.rest())).to_owned();
        self.skip_lines()?;
        if self.at("((") {
            let mut header = Word::default();
            header.push_opaque(self.arithmetic()?);
            values.push(header);
        } else if self.eat_keyword("in") {
            self.skip_blanks();
            while self.at_word() {
                values.push(self.word()?);
                self.skip_blanks();
            }
        } else {
            values.push(Word(vec![Part::Variable {
                name: "@".into(),
                modifier: Modifier::None,
                quoted: true,
            }]));
        }
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        let closer = if self.eat_keyword("{") { "}" } else { "done" };
        Ok(CommandKind::For { variable, values, body: self.block(closer)? })
    }

    fn case(&mut self) -> Bounded<CommandKind> {
        let data = |words| vec![Command::new(CommandKind::Data(words))];
        self.skip_blanks();
        let mut condition = vec![data(vec![self.word()?])];
        let mut arms = Vec::new();
        self.skip_lines()?;
        self.eat_keyword("in");
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(CommandKind::Choice { condition, arms });
            }
            self.eat("(");
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.eat("|") {
                self.skip_blanks();
                patterns.push(self.word()?);
                self.skip_blanks();
            }
            condition.push(data(patterns));
            if !self.eat(")") {
                return Ok(CommandKind::Choice { condition, arms });
            }
            arms.push(self.list()?);
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                self.eat_keyword("esac");
                return Ok(CommandKind::Choice { condition, arms });
            }
        }
    }

    /// The words of `[[ ... ]]`, where `<`, `>`, `|` and parentheses are not shell operators.
    fn test(&mut self) -> Bounded<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.peek().is_none() || self.eat_keyword("]]") {
                return Ok(words);
            }
            if self.at_word() {
                words.push(self.word()?);
            } else {
                self.position += 1;
                // In a regular expression such as `^(#|x)`, the `#` does not start a comment.
                self.eat("#");
            }
        }
    }

    pub(crate) fn eat_empty_parentheses(&mut self) -> bool {
        self.eat("()") || self.eat("( )")
    }

    pub(crate) fn function(&mut self, name: &str) -> Bounded<CommandKind> {
        self.skip_lines()?;
        Ok(CommandKind::Function { name: name.to_owned(), body: Rc::new(self.nested(Self::command)?) })
    }
}

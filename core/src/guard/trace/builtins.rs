//! Commands that change the shell's own state, and those whose output can be worked out.

use std::mem;

use super::Tracer;
use crate::guard::arguments::{Arguments, Grammar};
use crate::guard::budget::Bounded;
use crate::guard::lookup::unknown_folder;
use crate::guard::shell::{decode_escapes, is_known, split_assignment, unknown};

impl Tracer<'_> {
    /// Follows `program` and returns its output, if it is one of the commands known here.
    pub(super) fn builtin(
        &mut self,
        program: &str,
        words: &[String],
        input: &str,
    ) -> Bounded<Option<String>> {
        let (options, operands) = Grammar("").read_leading(words);
        let first = operands.first().map(String::as_str);
        let first_line = if program == "read" { input.lines().next().unwrap_or_default() } else { "" };
        match (program, first) {
            ("cd" | "pushd", Some("-")) | ("popd", _) => {
                mem::swap(&mut self.folder, &mut self.previous_folder);
                if program == "popd" {
                    self.previous_folder = unknown_folder().into();
                }
            }
            ("cd" | "pushd", _) => {
                let home = self.elements("HOME")?.map_or_else(unknown, |home| home.concat());
                self.enter(first.unwrap_or(&home))?;
            }
            ("export" | "declare" | "typeset" | "local" | "readonly", _) => {
                self.declare(program, &options, operands)
            }
            ("unset", _) => {
                for name in operands {
                    self.scope.unset(name);
                }
            }
            ("read", Some(_)) if !input.is_empty() && (operands.len() == 1 || is_known(first_line)) => {
                let mut rest = first_line.trim();
                self.budget.spend(rest.len())?;
                let separators = self.scope.get("IFS").map_or_else(|| " \t".to_owned(), <[String]>::concat);
                for (index, name) in operands.iter().enumerate() {
                    let split = rest
                        .split_once(|character| separators.chars().take(8).any(|other| other == character));
                    let (field, after) = split.filter(|_| index + 1 < operands.len()).unwrap_or((rest, ""));
                    self.set(name, vec![field.to_owned()]);
                    rest = after.trim_start();
                }
            }
            ("read" | "mapfile" | "readarray", _) => {
                for name in operands {
                    self.set(name, vec![unknown()]);
                }
            }
            ("set", _) => match words.iter().position(|word| word == "--") {
                Some(end) => self.scope.set("@", words[end + 1..].to_vec()),
                None if options.has("-a") || first == Some("allexport") => self.scope.exports_all = true,
                None if first == Some("+a") => self.scope.exports_all = false,
                None => {}
            },
            ("shift", _) => {
                let mut rest = self.elements("@")?.unwrap_or_else(|| vec![unknown()]);
                let shifted = rest.iter().take_while(|word| **word != unknown()).count();
                rest.drain(..shifted.min(first.and_then(|count| count.parse().ok()).unwrap_or(1)));
                self.scope.set("@", rest);
            }
            ("true" | "false" | ":" | "test" | "[", _) => {}
            ("eval", _) => return self.text(&operands.join(" "), input).map(Some),
            ("trap", Some(text)) => {
                self.in_subshell(|tracer| tracer.text(text, ""))?;
            }
            ("source" | ".", Some(file)) => {
                return self.recall(file, input)?.map(|text| self.text(&text, "")).transpose();
            }
            ("echo", _) => return Ok(Some(echo(words))),
            ("printf", Some(format)) => return self.printf(format, &operands[1..]).map(Some),
            ("cat", _) => return self.cat(operands, input).map(Some),
            ("pwd", _) => return Ok(Some(format!("{}\n", self.folder.display()))),
            ("realpath" | "readlink", Some(path)) => {
                return Ok(Some(format!("{}\n", self.path(path)?.display())));
            }
            ("which" | "command", Some(name)) if program == "which" || options.has("-v") => {
                return Ok(Some(format!("{}/{name}\n", unknown())));
            }
            _ => return Ok(None),
        }
        Ok(Some(String::new()))
    }

    pub(super) fn enter(&mut self, folder: &str) -> Bounded<()> {
        let folder = self.path(folder)?;
        self.previous_folder = mem::replace(&mut self.folder, folder.into());
        Ok(())
    }

    fn declare(&mut self, program: &str, options: &Arguments, operands: &[String]) {
        let exports = program == "export" || options.has("-x");
        let withdraws = options.has("-n");
        for operand in operands {
            let assignment = split_assignment(operand);
            if let Some((name, value)) = assignment {
                self.set(name, vec![value.to_owned()]);
            }
            if exports {
                self.scope.set_exported(assignment.map_or(operand, |(name, _)| name), !withdraws);
            }
        }
    }

    fn cat(&self, files: &[String], input: &str) -> Bounded<String> {
        let texts = files.iter().map(|file| Ok(self.recall(file, input)?.unwrap_or_else(unknown)));
        if files.is_empty() { Ok(input.to_owned()) } else { texts.collect() }
    }

    /// Fills each `%` directive with the next value as it is, and repeats while values remain.
    fn printf(&self, format: &str, values: &[String]) -> Bounded<String> {
        let format = decode_escapes(format);
        let mut output = String::new();
        let mut values = values.iter();
        loop {
            self.budget.spend(format.len())?;
            let remaining = values.len();
            let mut rest = format.as_str();
            while let Some((text, directive)) = rest.split_once('%') {
                output.push_str(text);
                let mut after =
                    directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.#".contains(c)).chars();
                match after.next() {
                    Some('%') => output.push('%'),
                    _ => output.extend(values.next().map(String::as_str)),
                }
                rest = after.as_str();
            }
            output.push_str(rest);
            if values.len() == 0 || values.len() == remaining {
                return Ok(output);
            }
        }
    }
}

fn echo(words: &[String]) -> String {
    let is_option = |word: &&String| matches!(word.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en");
    let (options, text) = words.split_at(words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = if has('e') { decode_escapes(&text.join(" ")) } else { text.join(" ") };
    if has('n') { text } else { text + "\n" }
}

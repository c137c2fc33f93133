//! Follows loops, and the arms of `if` and `case`.

use std::rc::Rc;

use super::Tracer;
use crate::guard::budget::{Bounded, WORD_STEPS};
use crate::guard::shell::{CommandKind, ShellScript, Word, unknown};

/// A `for` loop with more values than this is followed once, with its variable unknown.
const MAX_ROUNDS: usize = 32;

fn starts_with_read(script: &ShellScript) -> bool {
    let first = script.first().and_then(|pipeline| pipeline.first());
    first.is_some_and(|command| match &command.kind {
        CommandKind::Simple { words, .. } => words.first().and_then(Word::as_bare) == Some("read"),
        _ => false,
    })
}

impl Tracer<'_> {
    pub(super) fn for_loop(
        &mut self,
        variable: &str,
        values: &[Word],
        body: &ShellScript,
        input: &str,
    ) -> Bounded<String> {
        let mut values = self.fields(values)?;
        if values.is_empty() || values.len() > MAX_ROUNDS || !self.budget.is_ample() {
            values = vec![unknown()];
        }
        let mut output = String::new();
        for value in values {
            self.budget.spend(variable.len())?;
            self.scope.set(variable, vec![value]);
            output += &self.script(body, input)?;
            if !self.budget.is_ample() {
                break;
            }
        }
        Ok(output)
    }

    /// A `while read` loop is followed for each line that is known. Any other is followed once.
    pub(super) fn while_loop(&mut self, script: &ShellScript, input: &str) -> Bounded<String> {
        if input.is_empty() || !starts_with_read(script) {
            return self.script(script, input);
        }
        let mut output = String::new();
        for line in input.split_inclusive('\n') {
            output += &self.script(script, line)?;
            if !self.budget.is_ample() {
                break;
            }
        }
        Ok(output)
    }

    /// Each arm starts in the folder and on the branch that the condition left. What follows goes on from an arm
    /// that changed them.
    pub(super) fn choice(
        &mut self,
        condition: &ShellScript,
        arms: &[ShellScript],
        input: &str,
    ) -> Bounded<String> {
        let mut output = self.script(condition, input)?;
        let start = Rc::clone(&self.folder);
        let mut end = Rc::clone(&start);
        let before = self.repositories.heads();
        let mut after = before.clone();
        for arm in arms {
            self.budget.spend(self.repositories.count() * WORD_STEPS)?;
            self.folder = Rc::clone(&start);
            self.repositories.set_heads(&before);
            output += &self.script(arm, input)?;
            after.merge(self.repositories.heads(), &before);
            if !Rc::ptr_eq(&self.folder, &start) {
                end = Rc::clone(&self.folder);
            }
        }
        self.folder = end;
        self.repositories.set_heads(&after);
        Ok(output)
    }
}

//! The variables that a command line sets. A subshell's changes are undone from a log, which avoids a copy.

use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Debug, Clone, Default)]
struct Variable {
    /// A plain variable has one element, an array has any number, and an unset variable has none.
    elements: Rc<[String]>,
    exported: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Scope {
    variables: BTreeMap<String, Variable>,
    undo: Vec<(String, Option<Variable>)>,
    /// Whether `set -a` is in effect.
    pub exports_all: bool,
}

impl Scope {
    pub(crate) fn get(&self, name: &str) -> Option<&[String]> {
        self.variables.get(name).map(|variable| &*variable.elements)
    }

    /// The value that a program started now would find in its environment.
    pub(crate) fn exported(&self, name: &str) -> Option<&str> {
        let variable = self.variables.get(name).filter(|variable| variable.exported)?;
        variable.elements.first().map(String::as_str)
    }

    pub(crate) fn set(&mut self, name: &str, elements: Vec<String>) {
        let exports_all = self.exports_all;
        self.change(name, |variable| {
            variable.elements = elements.into();
            variable.exported |= exports_all;
        });
    }

    pub(crate) fn set_exported(&mut self, name: &str, exported: bool) {
        self.change(name, |variable| variable.exported = exported);
    }

    pub(crate) fn export(&mut self, name: &str, value: &str) {
        self.change(name, |variable| {
            *variable = Variable { elements: [value.to_owned()].into(), exported: true }
        });
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.change(name, |variable| *variable = Variable::default());
    }

    fn change(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        let before = self.variables.get(name).cloned();
        change(self.variables.entry(name.to_owned()).or_default());
        self.undo.push((name.to_owned(), before));
    }

    pub(crate) fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Undoes every change made since `mark`.
    pub(crate) fn restore(&mut self, mark: usize) {
        for (name, before) in self.undo.drain(mark..).rev() {
            match before {
                Some(variable) => self.variables.insert(name, variable),
                None => self.variables.remove(&name),
            };
        }
    }
}

//! Which paths a tool call would change or may read, for a caller that has a question of its own about them.

use std::path::PathBuf;

use super::action::ToolAction;
use super::budget::WorkBudget;
use super::glob;
use super::judge::ToolCall;
use super::lookup::{Lookup, join};
use super::machine::Machine;
use super::programs::changes_in_patch;
use super::trace::trace;
use crate::harness::Harness;
use crate::harness::driver::protocol::HookInput;
use crate::home::grant::FileUse;
use crate::home::store::Store;

/// Any operand of a command counts as a path that it reads. A call that cannot be followed to its end gives `None`.
pub(crate) fn used_paths(store: &Store, harness: Harness, input: &str) -> Option<Vec<(PathBuf, FileUse)>> {
    let input = HookInput::read(harness, input).ok()?;
    let mut paths = Vec::new();
    let machine = Machine::of(store);
    match input.call(harness, &machine).ok()? {
        Some(ToolCall::Edit { paths: edited, .. }) => {
            paths.extend(edited.into_iter().map(|path| (path, FileUse::Write)))
        }
        Some(ToolCall::Patch { text, folder }) => {
            paths.extend(changes_in_patch(text, &folder).map(|change| (change.path, FileUse::Write)));
        }
        Some(ToolCall::Shell { command, folder }) => {
            let budget = WorkBudget::for_input(command.len(), machine.deadline);
            let lookup = Lookup::new(store.fs, WorkBudget::for_input(0, machine.deadline));
            let mut add = |path: PathBuf, wanted| {
                if glob::has_wildcards(&path.to_string_lossy()) {
                    paths.extend(lookup.expand(&path, |_| true).into_iter().map(|path| (path, wanted)));
                }
                paths.push((path, wanted));
            };
            trace(command, &folder, &machine, &lookup, &budget, &mut |action, _| {
                match action {
                    ToolAction::Change(change) | ToolAction::GuessedChange(change) => {
                        add(change.path.clone(), FileUse::Write)
                    }
                    ToolAction::Read(_) | ToolAction::Discard(_) => {}
                    ToolAction::Run(run) => {
                        for operand in run.arguments.operand_texts() {
                            add(join(run.folder, operand), FileUse::Read);
                        }
                    }
                }
                Ok(())
            })
            .ok()?;
        }
        Some(ToolCall::Read { .. } | ToolCall::Mcp { .. }) | None => {}
    }
    Some(paths)
}

//! What well-known programs do with their arguments.

mod databases;
mod find;
mod forges;
mod hook_managers;
mod patch;
mod readers;
mod runners;
mod wrappers;
mod writers;

pub(crate) use databases::{in_container, statements};
pub(crate) use find::{Find, FoundFiles};
pub(crate) use forges::{asks_for_help, forge_update, is_forge};
pub(crate) use hook_managers::{HookSet, Installing};
pub(crate) use patch::changes_in_patch;
pub(crate) use readers::{Printed, keeps_input, printed_by, printed_by_git, prints_arguments};
pub(crate) use runners::inner_starts;
pub(crate) use wrappers::{Inner, Wrapped, is_shell, unwrap};
pub(crate) use writers::changes_by;

use super::arguments::Arguments;

/// Reads the arguments of any program but git. One whose name is unknown is taken for `gh` if it reads like that.
pub(crate) fn read_arguments(program: Option<&str>, words: &[String]) -> Arguments {
    match program.unwrap_or("gh") {
        forge if is_forge(forge) => forges::read(forge, words),
        _ => Arguments::guess(words),
    }
}

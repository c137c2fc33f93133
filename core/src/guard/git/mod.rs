//! Git: its command line, its configuration, and what a push would do to which branch.

mod config;
mod discards;
mod grammar;
mod hooks;
mod includes;
mod push;
mod reftable;
mod repository;

pub(crate) use config::{Setting, overrides, unsets, written_by};
pub(crate) use discards::discarded_by;
pub(crate) use grammar::{GLOBAL_OPTIONS, is_built_in, read_subcommand};
pub(crate) use hooks::is_checking_hook;
pub(crate) use push::{Force, RefUpdate, ref_updates};
pub(crate) use repository::{Repositories, Repository, USUAL_DEFAULTS};

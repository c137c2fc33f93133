//! Git: its command line, its configuration, and what a push would do to which branch.

mod config;
mod grammar;
mod hooks;
mod push;
mod repository;

pub use config::{Setting, overrides, unsets, written_by};
pub use grammar::{GLOBAL_OPTIONS, is_built_in, read_subcommand};
pub use hooks::is_checking_hook;
pub use push::{Force, RefUpdate, ref_updates};
pub use repository::{Repositories, Repository};

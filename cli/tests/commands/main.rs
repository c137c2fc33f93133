//! The binary from outside, with a script in place of each harness.
#![cfg(unix)]

mod adopting;
mod containers_and_ci;
mod doctor;
mod files;
mod guard;
mod hooks;
mod host;
mod in_git;
mod machine;
mod packs;
mod process;
mod terminal;
mod versions;

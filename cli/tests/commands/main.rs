//! The binary from outside, with a script in place of each harness.
#![cfg(unix)]

#[cfg(target_os = "linux")]
mod cache;
mod doctor;
mod files;
mod guard;
mod hooks;
mod host;
mod in_git;
mod machine;
mod manual;
mod packs;
#[path = "../pages/mod.rs"]
mod pages;
mod process;
mod terminal;
mod versions;

//! The hook with real git, in scratch repositories: what it saves, what it never runs, and how it fails.
#![cfg(target_os = "linux")]

mod discards;
mod exceptions;
mod failures;
mod scratch;

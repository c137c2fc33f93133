//! The binary as a launcher, with a script in place of each harness.
#![cfg(unix)]

mod files;
mod hooks;
mod machine;
mod process;

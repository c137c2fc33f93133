//! The real binary on a real disk: killed, raced and failed.
#![cfg(target_os = "linux")]

mod bootstrap;
mod concurrency;
mod errors;
mod file_systems;
mod kills;
mod locks;
mod machine;
mod memory;
mod mounts;
mod owners;

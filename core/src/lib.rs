//! Every decision Mosaic makes. The binary, the Node addon and the WASM module call it through [`api`].
//!
//! Apart from `fs::DiskFs`, nothing here touches the operating system: files come through [`fs::Fs`],
//! and the environment and the time through [`context::Context`]. `docs/architecture.md` is the map.

#![warn(unreachable_pub)]

// These are the layers. Each uses only those above it.
mod base;

mod home;

mod sources;

pub mod harness;

mod contract;

pub mod checks;

pub mod guard;

mod saving;

mod delivery;

mod ops;

pub mod api;

pub use api::paths::*;
pub use base::error::{Code, Error, Result};

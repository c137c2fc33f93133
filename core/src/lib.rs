//! Every decision Mosaic makes. The binary, the Node addon and the WASM module only call [`api`].
//!
//! Apart from `fs::DiskFs`, nothing here touches the operating system: files come through [`fs::Fs`],
//! and the environment and the time through [`context::Context`]. `docs/architecture.md` is the map.

pub mod adapter;
pub mod api;
pub mod bootstrap;
pub mod checks;
pub mod compose;
pub mod config;
pub mod context;
pub mod diff;
pub mod digest;
pub mod doctor;
pub mod error;
pub mod fs;
pub mod guard;
pub mod harness;
mod harness_name;
pub mod history;
pub mod init;
pub mod launch;
pub mod layout;
pub mod limits;
pub mod link;
pub mod lint;
pub mod manifest;
pub mod node;
pub mod notice;
pub mod operation;
pub mod path;
pub mod plan;
pub mod preview;
pub mod prose;
pub mod saved;
pub mod settings;
pub mod source;
pub mod store;
pub mod stored;
pub mod template;
pub mod text;
pub mod tokens;
pub mod uninstall;
pub mod upgrade;
pub mod verify;

pub use error::{Code, Error, Result};

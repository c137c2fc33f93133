//! Every decision Mosaic makes. The binary, the Node addon and the WASM module only call [`api`].
//!
//! Apart from `fs::DiskFs`, nothing here touches the operating system: files come through [`fs::Fs`],
//! and the environment and the time through [`context::Context`]. `docs/architecture.md` is the map.

pub mod context;
pub mod diff;
pub mod digest;
pub mod error;
pub mod fs;
pub mod harness;
pub mod layout;
pub mod limits;
pub mod notice;
pub mod path;
pub mod settings;
pub mod stored;
pub mod template;
pub mod text;
pub mod tokens;

pub use error::{Code, Error, Result};

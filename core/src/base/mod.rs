//! Plumbing that knows nothing of a home: errors, files, text and what the caller provides.

pub(crate) mod context;
pub mod diff;
pub(crate) mod digest;
pub(crate) mod error;
pub(crate) mod fs;
pub mod host;
pub mod limits;
pub(crate) mod notice;
pub(crate) mod path;
pub(crate) mod record;
pub mod text;
pub(crate) mod witness;

//! Runs fixtures through every surface and compares what comes back. `README.md` describes the format.
#![cfg(unix)]

pub mod compare;
pub mod fixture;
pub mod mask;
mod outline;
pub mod place;
pub mod run;
pub mod select;
pub mod step;
pub mod surfaces;
mod transcript;
pub mod tree;

use std::path::{Path, PathBuf};

/// Resolves a path that is relative to the checkout.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Returns the value of `MOSAIC_TEST_<name>`, unless it is empty.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(format!("MOSAIC_TEST_{name}")).ok().filter(|value| !value.is_empty())
}

//! Plans that bring a home's framework files in line with a source.

pub(crate) mod migrate;
mod ready;
pub(crate) mod sync;
mod table;

pub use ready::make_ready;
pub(crate) use ready::{catch_up, pristine, repair};
pub(crate) use sync::remove_framework;

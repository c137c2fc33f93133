//! Plans that bring a home's framework files in line with a source.

mod migrate;
mod ready;
mod sync;
mod table;
mod upgrade;

pub use ready::make_ready;
pub(crate) use ready::{catch_up, pristine, repair};
pub(crate) use sync::remove_framework;
pub(crate) use upgrade::Upgrade;

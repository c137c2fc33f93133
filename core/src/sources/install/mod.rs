//! Plans that bring a home's framework files in line with a source.

mod git_ignore;
mod migrate;
mod packs;
mod ready;
mod sync;
mod table;
mod upgrade;

pub(crate) use packs::{install_pack, remove_pack, remove_packs, unless_damaged, write_receipt};
pub use ready::make_ready;
pub(crate) use ready::{catch_up, original, repair, restore};
pub(crate) use sync::remove_framework;
pub(crate) use upgrade::Upgrade;

//! The Mosaic home: what is in it, who owns each file, and how it is changed in one transaction.

pub(crate) mod acceptance;
pub(crate) mod backup;
pub(crate) mod catalog;
pub(crate) mod entry;
pub(crate) mod fields;
pub(crate) mod grant;
pub(crate) mod imports;
pub(crate) mod inventory;
pub(crate) mod item;
pub mod layout;
mod locate;
pub(crate) mod manifest;
pub(crate) mod mcp_server;
pub(crate) mod pack_address;
pub(crate) mod pack_settings;
pub(crate) mod packs;
pub(crate) mod plan;
pub(crate) mod settings;
pub(crate) mod shelves;
pub(crate) mod sound_servers;
pub(crate) mod source_id;
pub(crate) mod store;

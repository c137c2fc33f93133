//! The operations that every surface offers. Each has a request, a response and the steps between them.

mod access;
pub(crate) mod bootstrap;
pub(crate) mod compose;
pub(crate) mod config;
pub(crate) mod doctor;
pub(crate) mod guard;
pub(crate) mod history;
pub(crate) mod hook;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod launch;
pub(crate) mod link;
pub(crate) mod lint;
pub(crate) mod offers;
pub(crate) mod operation;
pub(crate) mod pack;
pub(crate) mod preview;
mod repository;
pub(crate) mod rescue;
pub(crate) mod scoped;
pub(crate) mod status;
pub(crate) mod uninstall;
pub(crate) mod upgrade;
pub mod verify;

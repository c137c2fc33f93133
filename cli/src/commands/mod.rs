//! One module for each command or family of commands: its arguments, and how its result is shown.

mod asset_table;
pub mod compose;
pub mod config;
pub mod doctor;
pub mod guard;
pub mod history;
pub mod import;
pub mod init;
pub mod launch;
pub mod link;
pub mod manual;
pub mod pack;
pub mod preview;
pub mod rescue;
pub mod status;
pub mod upgrade;
pub mod verify;

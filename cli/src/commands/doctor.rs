//! The `doctor` commands.

use clap::Subcommand;
use mosaic_core::Result;

use crate::session::{Exit, Session};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &Session) -> Result<Exit> {
        match self {}
    }
}

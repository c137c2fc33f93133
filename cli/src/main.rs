//! The `mosaic` binary: arguments, the terminal, the environment and exec. It decides nothing.

mod args;
mod changes;
mod commands;
mod exec;
mod output;
mod session;
mod wizard;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Cli;
use crate::session::Exit;

fn main() -> ExitCode {
    let cli = Cli::parse_from(commands::launch::separate(std::env::args_os().collect()));
    let outcome = session::open(cli.home, |session| cli.command.run(session));
    ExitCode::from(outcome.unwrap_or_else(|error| {
        output::error(&error);
        Exit::Error
    }) as u8)
}

//! The `mosaic` binary: arguments, the terminal, the environment and exec. It decides nothing.

mod args;
mod changes;
mod commands;
mod exec;
mod help;
mod output;
mod pack_review;
mod session;
mod verification;
mod wizard;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use crate::args::Cli;
use crate::session::Exit;

const LOG_VARIABLE: &str = "MOSAIC_LOG";

fn main() -> ExitCode {
    if std::env::var_os(LOG_VARIABLE).is_some() {
        env_logger::init_from_env(LOG_VARIABLE);
    }
    let words = commands::launch::separate(std::env::args_os().collect());
    // Only a run that ends in help or a mistake pays for laying the help out.
    let matches = Cli::command()
        .try_get_matches_from(&words)
        .unwrap_or_else(|_| help::grouped(Cli::command()).get_matches_from(&words));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = session::open(cli.home, cli.command.needs_home(), |session| cli.command.run(session));
    ExitCode::from(
        outcome
            .unwrap_or_else(|error| {
                if wants_json(&matches) {
                    // If this fails too, the error still reaches standard error.
                    let _ = output::json(&serde_json::json!({ "error": error }));
                }
                output::error(&error);
                Exit::Error
            })
            .status(),
    )
}

/// This is asked here so that every error is printed as JSON, however early it arises.
fn wants_json(matches: &ArgMatches) -> bool {
    matches!(matches.try_get_one("json"), Ok(Some(true)))
        || matches.subcommand().is_some_and(|(_, inner)| wants_json(inner))
}

//! The command line. Help, the man page and completions are all generated from these definitions.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use mosaic_core::Result;
use mosaic_core::harness::Harness;

use crate::commands::{
    compose, config, doctor, guard, history, import, init, launch, link, manual, pack, preview, rescue,
    status, upgrade, verify,
};
use crate::session::{Exit, Session};

/// Write your rules, skills and servers once, for every AI coding agent
#[derive(Parser)]
#[command(name = "mosaic", version, after_help = EXAMPLES)]
pub struct Cli {
    /// The Mosaic home [default: $MOSAIC_HOME, else $XDG_CONFIG_HOME/mosaic, else ~/.config/mosaic]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub home: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

const EXAMPLES: &str = "\
Examples:
  mosaic init      Set up your home, the folder that holds your rules
  mosaic claude    Start Claude Code with your contract: those rules, as one text
  mosaic status    See what each harness (Claude Code, Codex and so on) gets

Exit status is 0 for success, 1 for drift or findings, and 2 for an error. A launch ends as its harness does.";

// `--help` lists the commands in this order, under the headings in `help.rs`.
// Only the command that is typed has its options built, which a hook would otherwise spend a third of its work on.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    Init(init::Init),
    Import(import::Import),
    Config(config::Config),
    #[command(flatten)]
    Link(link::Command),
    #[command(flatten)]
    Launch(launch::Command),
    Status(status::Status),
    ComposeContract(compose::ComposeContract),
    Preview(preview::Preview),
    Verify(verify::Verify),
    #[command(flatten)]
    Doctor(doctor::Command),
    Pack(pack::Pack),
    Guard(guard::Guard),
    Rescue(rescue::Rescue),
    Upgrade(upgrade::Upgrade),
    History(history::History),
    Undo(history::Undo),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    pub fn needs_home(&self) -> bool {
        match self {
            Self::Doctor(command) => command.needs_home(),
            Self::Pack(command) => command.needs_home(),
            _ => true,
        }
    }

    pub fn run(self, session: &Session) -> Result<Exit> {
        match self {
            Self::Init(command) => command.run(session),
            Self::Import(command) => command.run(session),
            Self::Launch(command) => command.run(session),
            Self::Link(command) => command.run(session),
            Self::Status(command) => command.run(session),
            Self::ComposeContract(command) => command.run(session),
            Self::Config(command) => command.run(session),
            Self::Pack(command) => command.run(session),
            Self::Upgrade(command) => command.run(session),
            Self::History(command) => command.run(session),
            Self::Undo(command) => command.run(session),
            Self::Verify(command) => command.run(session),
            Self::Doctor(command) => command.run(session),
            Self::Guard(command) => command.run(session),
            Self::Rescue(command) => command.run(session),
            Self::Preview(command) => command.run(session),
            Self::Manual(command) => command.run(session),
        }
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Format {
    /// Print the result, or the error, as JSON
    #[arg(long, display_order = 99)]
    pub json: bool,
}

/// Lists the harnesses that Mosaic launches, for help texts.
pub fn harness_names() -> String {
    Harness::supported().map(Harness::name).collect::<Vec<_>>().join(", ")
}

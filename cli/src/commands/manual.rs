//! `mosaic completions` and `mosaic man`, both generated from the argument definitions.

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use mosaic_core::config::{FIELDS, Section};
use mosaic_core::harness::Harness;
use mosaic_core::{Code, Error, Result};

use crate::args::Cli;
use crate::output;
use crate::session::{Exit, Session};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  mosaic completions bash > ~/.local/share/bash-completion/completions/mosaic"
    )]
    Completions { shell: Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  mosaic man | man -l -")]
    Man,
}

impl Command {
    pub fn run(self, _: &Session) -> Result<Exit> {
        let mut generated = Vec::new();
        match self {
            Self::Completions { shell } => {
                // Until it is built, a command has no arguments to give choices to.
                let mut program = Cli::command();
                program.build();
                clap_complete::generate(shell, &mut with_choices(program), "mosaic", &mut generated)
            }
            Self::Man => {
                man_page(&mut generated).map_err(|cause| Error::new(Code::Internal, cause.to_string()))?
            }
        }
        output::raw(generated)?;
        Ok(Exit::Success)
    }
}

/// The core checks these names, with its own suggestions, so the definitions themselves list no choices.
fn with_choices(command: clap::Command) -> clap::Command {
    let offer = |argument: clap::Arg| {
        let choices: Vec<_> = match argument.get_id().as_str() {
            "harness" => Harness::ALL.map(Harness::name).into(),
            "harnesses" => Harness::supported().map(Harness::name).collect(),
            "section" => Section::ALL.map(Section::name).into(),
            "key" | "pairs" => FIELDS.iter().map(|field| field.key).collect(),
            _ => return argument,
        };
        argument.value_parser(choices)
    };
    command.mut_args(offer).mut_subcommands(with_choices)
}

/// One page for the whole program, with each command's help in it, where the default is a page for each.
fn man_page(page: &mut Vec<u8>) -> std::io::Result<()> {
    use clap_mangen::roff::{Roff, roman};

    fn describe(parent: &mut clap::Command, roff: &mut Roff) {
        for command in parent.get_subcommands_mut().filter(|command| !command.is_hide_set()) {
            roff.control("SS", [command.get_bin_name().unwrap_or_default()]).control("nf", []);
            for line in command.render_long_help().to_string().lines() {
                roff.text([roman(line)]);
            }
            roff.control("fi", []);
            describe(command, roff);
        }
    }

    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let man = clap_mangen::Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    let mut commands = Roff::new();
    describe(&mut program, commands.control("SH", ["COMMANDS"]));
    commands.to_writer(page)?;
    man.render_extra_section(page)
}

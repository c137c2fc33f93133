//! `mosaic <harness>`, `mosaic yolo` and `mosaic launch-plan`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};
use mosaic_core::harness::{Harness, shell_line};
use mosaic_core::init::InitRequest;
use mosaic_core::launch::{LaunchPlan, LaunchRequest};
use mosaic_core::{Error, Result};

use crate::args::Format;
use crate::commands::init;
use crate::exec;
use crate::output;
use crate::session::{Exit, Session};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(flatten)]
    Direct(Direct),
    /// Start a harness with no permission prompts, still guarded
    #[command(after_help = "Example:\n  mosaic yolo claude -p \"fix the failing test\"")]
    Yolo(Target),
    /// Show how a harness would be started, without starting it
    #[command(after_help = "Example:\n  mosaic launch-plan --json codex exec \"say hello\"")]
    LaunchPlan {
        /// Plan as `mosaic yolo` would
        #[arg(long)]
        yolo: bool,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Args)]
pub struct Target {
    /// The harness to start
    #[arg(value_parser = harness_parser())]
    harness: Harness,
    #[command(flatten)]
    passed: Passed,
}

#[derive(Args)]
struct Passed {
    /// Passed to the harness, options too
    args: Vec<OsString>,
}

/// Accepts the name of a harness that Mosaic launches and links.
pub fn harness_parser() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(Harness::supported().map(Harness::name)).try_map(|name| name.parse::<Harness>())
}

/// Puts `--` behind the harness's name in a launch, so that clap takes nothing after it for Mosaic's.
pub fn separate(mut words: Vec<OsString>) -> Vec<OsString> {
    let mut rest = words.iter().enumerate().skip(1);
    while let Some((index, word)) = rest.next() {
        match word.to_string_lossy().as_ref() {
            "--home" => {
                rest.next();
            }
            name if is_harness(name) => {
                words.insert(index + 1, "--".into());
                break;
            }
            "yolo" | "launch-plan" => {}
            option if option.starts_with('-') && option != "--" => {}
            _ => break,
        }
    }
    words
}

fn is_harness(name: &str) -> bool {
    Harness::supported().any(|harness| harness.name() == name)
}

impl Command {
    pub fn run(self, session: &Session) -> Result<Exit> {
        match self {
            Self::Direct(Direct(target)) => target.launch(session, false),
            Self::Yolo(target) => target.launch(session, true),
            Self::LaunchPlan { yolo, format, target } => {
                let args =
                    target.passed.args.iter().map(|word| word.to_string_lossy().into_owned()).collect();
                session.report(LaunchRequest { harness: target.harness, args, yolo }, format, print)?;
                Ok(Exit::Success)
            }
        }
    }
}

impl Target {
    fn launch(self, session: &Session, yolo: bool) -> Result<Exit> {
        // An argument that is not Unicode goes through the plan as a stand-in. No real one holds a NUL.
        let mut originals = HashMap::new();
        let stand_in = |word: OsString| {
            word.into_string().unwrap_or_else(|word| {
                let name = format!("{}\0{}", word.to_string_lossy(), originals.len());
                originals.insert(name.clone(), word);
                name
            })
        };
        let args = self.passed.args.into_iter().map(stand_in).collect();
        let request = LaunchRequest { harness: self.harness, args, yolo };

        let plan = match request.prepare_on_host(&session.store) {
            Err(error)
                if InitRequest::would_fix(&session.store, &error)?
                    && session.is_interactive()
                    && init::offer(session)? =>
            {
                request.prepare_on_host(&session.store)
            }
            outcome => outcome,
        }?;

        let mut command = process::Command::new(exec::program(session, &plan));
        command.envs(plan.env);
        command
            .args(plan.args.into_iter().map(|word| originals.remove(&word).unwrap_or_else(|| word.into())));
        let cause = exec::replace_process(&mut command);
        let facts = self.harness.facts()?;
        Err(match self.harness.find_program(session.store.fs, session.store.context) {
            None if cause.kind() == ErrorKind::NotFound => facts.missing(),
            found => Error::io("start this program", &found.unwrap_or_else(|| facts.program.into()), cause)
                .hint(format!("check that `{}` runs by itself, or {}", facts.program, facts.install_hint())),
        })
    }
}

fn print(plan: &LaunchPlan) -> Result<()> {
    let plan = plan.masked();
    let mut lines: Vec<_> = plan
        .files
        .iter()
        .map(|(path, text)| {
            format!(
                "# needs {} ({})",
                output::printable(&path.to_string_lossy()),
                output::count(text.len(), "byte")
            )
        })
        .collect();
    lines.extend(plan.symlinks.iter().map(|(path, target)| {
        output::printable(&format!("# needs {} (a symlink to {})", path.display(), target.display()))
    }));
    let mut words: Vec<_> =
        plan.env.iter().map(|(name, value)| format!("{name}={}", shell_line(&[value]))).collect();
    words.extend([&plan.program].into_iter().chain(&plan.args).map(|word| shell_line(&[word])));
    lines.push(words.join(" \\\n  "));
    output::raw(lines.join("\n") + "\n")
}

/// One subcommand for each harness that the core knows.
pub struct Direct(Target);

impl Subcommand for Direct {
    fn augment_subcommands(parent: clap::Command) -> clap::Command {
        parent.subcommands(Harness::supported().filter_map(|harness| {
            let command = Passed::augment_args(clap::Command::new(harness.name()))
                .about(format!("Start {} with your contract", harness.facts().ok()?.title))
                .after_help(format!(
                    "Example:\n  mosaic {harness} --help    Every argument is the harness's, this one too"
                ));
            Some(command.disable_help_flag(true))
        }))
    }

    fn augment_subcommands_for_update(parent: clap::Command) -> clap::Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        is_harness(name)
    }
}

impl FromArgMatches for Direct {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let unknown = || clap::Error::new(clap::error::ErrorKind::InvalidSubcommand);
        let (name, matches) = matches.subcommand().ok_or_else(unknown)?;
        Ok(Self(Target {
            harness: name.parse().map_err(|_| unknown())?,
            passed: Passed::from_arg_matches(matches)?,
        }))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

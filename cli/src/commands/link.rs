//! `mosaic link`, `unlink` and `uninstall`, and the `hook` that harnesses call.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use mosaic_core::harness::{Harness, HookEvent};
use mosaic_core::link::{
    HookRequest, LinkOrTakeOverRequest, LinkReport, ScopedInstructionsRequest, UnlinkRequest,
};
use mosaic_core::plan::StepKind;
use mosaic_core::uninstall::{UninstallOrPurgeRequest, UninstallReport};
use mosaic_core::{Code, Error, Result};

use super::launch::harness_parser;
use crate::args::Format;
use crate::output::{self, BOLD, GREEN, RED, YELLOW};
use crate::session::{Exit, Session};
use crate::wizard;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Give a harness the contract even when started without Mosaic
    #[command(after_help = "Examples:
  mosaic link                    Every harness that is installed
  mosaic link codex --dry-run    See each change first")]
    Link {
        /// The harnesses to link [default: those that are installed]
        #[arg(value_parser = harness_parser(), value_name = "HARNESS")]
        harnesses: Vec<Harness>,
        /// Let the contract, which holds your personal text, into a file in a git work tree
        #[arg(long)]
        allow_git: bool,
        /// Replace a link that belongs to another Mosaic home
        #[arg(long)]
        take_over: bool,
        #[command(flatten)]
        mode: Mode,
    },
    /// Take links back, and restore your files
    #[command(after_help = "Example:\n  mosaic unlink codex")]
    Unlink {
        /// The harnesses to unlink [default: all]
        #[arg(value_parser = harness_parser(), value_name = "HARNESS")]
        harnesses: Vec<Harness>,
        #[command(flatten)]
        mode: Mode,
    },
    /// Remove the links and the framework; your files stay
    #[command(after_help = "Example:\n  mosaic uninstall --dry-run")]
    Uninstall {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
        /// Also remove Mosaic's history, state and caches, so that this cannot be undone
        #[arg(long)]
        purge: bool,
        #[command(flatten)]
        mode: Mode,
    },
    /// Answer a harness's start hook
    #[command(hide = true, after_help = "Example:\n  mosaic hook --harness codex refresh")]
    Hook {
        /// The harness that is calling
        #[arg(long, value_parser = harness_parser())]
        harness: Harness,
        /// What it asks for
        #[arg(value_parser = event_parser())]
        event: HookEvent,
        /// Which part of a subagent's law to send
        #[arg(long, value_name = "NUMBER")]
        part: Option<usize>,
        #[command(flatten)]
        format: Format,
    },
    /// Answer the hook that follows a tool call with the instructions for the files that it touched
    #[command(
        hide = true,
        after_help = "Example:\n  mosaic scoped-instructions --harness codex < tool-call.json"
    )]
    ScopedInstructions {
        /// The harness that is calling
        #[arg(long, value_parser = harness_parser())]
        harness: Harness,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Args)]
pub struct Mode {
    /// Show each change with its diff, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

fn event_parser() -> impl TypedValueParser<Value = HookEvent> {
    let named =
        |name: String| HookEvent::ALL.into_iter().find(|event| event.name() == name).ok_or("unknown event");
    PossibleValuesParser::new(HookEvent::ALL.map(HookEvent::name)).try_map(named)
}

impl Command {
    pub fn run(self, session: &Session) -> Result<Exit> {
        match self {
            Self::Link { harnesses, allow_git, take_over, mode: Mode { dry_run, format } } => {
                let request = LinkOrTakeOverRequest { harnesses, allow_git, take_over, dry_run };
                session.report(request, format, |report| print_linked(session, report, dry_run))?;
            }
            Self::Unlink { harnesses, mode: Mode { dry_run, format } } => {
                let request = UnlinkRequest { harnesses, dry_run };
                session.report(request, format, |report| print_unlinked(session, report, dry_run))?;
            }
            Self::Uninstall { yes, purge, mode: Mode { dry_run, format } } => {
                if yes || dry_run || confirm_uninstall(session, purge)? {
                    let request = UninstallOrPurgeRequest { purge, dry_run };
                    session.report(request, format, |report| print_uninstalled(session, report, dry_run))?;
                }
            }
            Self::ScopedInstructions { harness, format } => {
                let request = ScopedInstructionsRequest { harness, input: super::guard::read_input()? };
                session.report(request, format, |reply| output::raw(&reply.output))?;
            }
            Self::Hook { harness, event, part, format } => {
                session.report(HookRequest { harness, event, part }, format, |reply| {
                    output::raw(&reply.output)
                })?;
            }
        }
        Ok(Exit::Success)
    }
}

fn confirm_uninstall(session: &Session, purge: bool) -> Result<bool> {
    if !session.is_interactive() {
        return Err(Error::new(Code::ConsentRequired, "there is no terminal to confirm uninstalling on")
            .hint("add `--yes`, or `--dry-run` to see what would go"));
    }
    let home = session.display(session.store.root());
    let what = if purge { "the framework, the history and all state" } else { "the framework" };
    output::say(&format!("This unlinks every harness and removes {what} from {home}. Your own files stay."));
    wizard::confirm("Go ahead?", false)
}

fn print_linked(session: &Session, report: &LinkReport, dry_run: bool) -> Result<()> {
    let names = names(report);
    let summary = match (report.harnesses.is_empty(), report.changed, dry_run) {
        (true, ..) => "No harness is on PATH, so nothing was linked. Name one to link it anyway.".to_owned(),
        (_, false, _) => format!("Already linked: {names}."),
        (_, _, true) => format!("Would link {names}. Nothing was changed."),
        _ => format!("Linked {names}. `mosaic verify` proves it, and `mosaic unlink` takes it back."),
    };
    print_steps(session, report, &summary)
}

fn print_unlinked(session: &Session, report: &LinkReport, dry_run: bool) -> Result<()> {
    let summary = match (report.harnesses.is_empty(), dry_run) {
        (true, _) => "There is no link to take back.".to_owned(),
        (_, true) => format!("Would unlink {}. Nothing was changed.", names(report)),
        _ => format!("Unlinked {}.", names(report)),
    };
    print_steps(session, report, &summary)
}

fn print_uninstalled(session: &Session, report: &UninstallReport, dry_run: bool) -> Result<()> {
    print_unlinked(session, &report.links, dry_run)?;
    let (home, steps) = (session.display(session.store.root()), &report.framework.steps);
    let [removed, kept, saved] = if dry_run {
        ["Would remove", "Would keep", "would be saved"]
    } else {
        ["Removed", "Kept", "is saved"]
    };
    let mut text = format!("{removed} {} from {home}.\n", output::count(steps.len(), "framework file"));
    for (path, copy) in steps.iter().filter_map(|step| Some((&step.path, step.saved_as.as_ref()?))) {
        let copy = session.display(&session.store.path(copy));
        text += &format!("Your version of {} {saved} as {copy}.\n", output::printable(path));
    }
    text.extend(report.purged.iter().map(|folder| format!("{removed} {}.\n", session.display(folder))));
    if !report.kept.is_empty() {
        text += &format!(
            "{kept} everything there that is yours: {}.\n",
            output::printable(&report.kept.join(", "))
        );
    }
    output::print(&text)
}

fn names(report: &LinkReport) -> String {
    report.harnesses.iter().map(|harness| harness.name()).collect::<Vec<_>>().join(", ")
}

fn print_steps(session: &Session, report: &LinkReport, summary: &str) -> Result<()> {
    let mut text = String::new();
    for step in &report.steps {
        let (style, verb) = match step.kind {
            StepKind::Add => (GREEN, "add"),
            StepKind::Remove => (RED, "remove"),
            StepKind::Replace | StepKind::Keep => (YELLOW, "edit"),
        };
        text += &format!("  {style}{verb:<7}{style:#} {}\n", session.display(&step.path));
        text += &step.diff.as_deref().map(output::diff).unwrap_or_default();
    }
    output::print(&format!("{text}{BOLD}{summary}{BOLD:#}\n"))
}

//! `mosaic guard`: the pre-tool hook, and the commands by which a person looks into it.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use mosaic_core::guard::{
    Decision, GuardAllowRequest, GuardEvent, GuardEventKind, GuardExplainRequest, GuardListRequest,
    GuardLogRequest, GuardRequest, RuleAction, RuleList, RuleOwner, Verdict,
};
use mosaic_core::harness::Harness;
use mosaic_core::unstable::{answer_hook, limits, text};
use mosaic_core::{Code, Error, Result, guard};

use crate::args::{Format, harness_names};
use crate::output::{self, BOLD, DIM, GREEN, RED, YELLOW, printable};
use crate::session::{Exit, Session};

/// See what the guard denies and why, or make an exception
///
/// With --harness this is the hook that Mosaic wires into a harness. It reads the tool call as JSON on
/// standard input, and exits 0 to allow it, or 2 with the reason to deny it. Any failure denies.
#[derive(Args)]
#[command(
    subcommand_negates_reqs = true,
    arg_required_else_help = true,
    after_help = "Examples:
  mosaic guard explain -- git push --force origin main
  mosaic guard --harness claude < tool-call.json"
)]
pub struct Guard {
    #[arg(long, required = true, help = format!("The harness whose tool call this is: {}", harness_names()))]
    harness: Option<String>,
    /// Print the decision, or the error, as JSON. A denial then exits 1, so a hook must not use this
    #[arg(long, global = true, display_order = 99)]
    json: bool,
    #[command(subcommand)]
    command: Option<GuardCommand>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum GuardCommand {
    /// Say whether an agent may run a command, and why. Nothing is run
    ///
    /// Exits 0 if it is allowed, and 1 if it is denied or the policy is broken.
    #[command(after_help = "Examples:
  mosaic guard explain -- git commit --no-verify
  mosaic guard explain -- 'git switch main && git push --force-with-lease'")]
    Explain {
        /// The folder that the command would run in [default: this one]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
        /// The command: its words, or all of it as one argument
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// List the rules in force here, and whose they are
    ///
    /// Exits 1 if the policy is broken.
    #[command(after_help = "Example:\n  mosaic guard list")]
    List {
        /// The folder to ask about [default: this one]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
    },
    /// Show denials, questions, exceptions and rescues, newest first
    #[command(after_help = "Example:\n  mosaic guard log --limit 5")]
    Log {
        /// Show only this many
        #[arg(long, short = 'n', value_name = "COUNT")]
        limit: Option<usize>,
    },
    /// Let one denied call pass, once, within ten minutes. It needs a terminal
    #[command(after_help = "Example:\n  mosaic guard allow 1a2b3c4d")]
    Allow {
        /// The id that the denial printed
        id: String,
    },
}

impl Guard {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let Self { harness, json, command } = self;
        let format = Format { json };
        match command {
            Some(GuardCommand::Explain { cwd, command }) => {
                let request = GuardExplainRequest { command: guard::command_line(&command), cwd };
                let decision = session.report(request, format, show)?;
                Ok(if decision.is_clean() { Exit::Success } else { Exit::Findings })
            }
            Some(GuardCommand::List { cwd }) => {
                let list =
                    session.report(GuardListRequest { cwd }, format, |list| show_rules(session, list))?;
                Ok(if list.problems.is_empty() { Exit::Success } else { Exit::Findings })
            }
            Some(GuardCommand::Log { limit }) => {
                session.report(GuardLogRequest { limit }, format, |log| {
                    if log.events.is_empty() {
                        output::say("The guard has had nothing to stop or save.");
                    }
                    output::print(
                        &log.events.iter().map(|event| event_row(session, event)).collect::<String>(),
                    )
                })?;
                Ok(Exit::Success)
            }
            Some(GuardCommand::Allow { id }) => {
                let granted =
                    format!("{GREEN}Granted.{GREEN:#} Tell the agent to make the same call again.\n");
                session.report(GuardAllowRequest { id }, format, |_| output::print(&granted))?;
                Ok(Exit::Success)
            }
            None => hook(session, harness.unwrap_or_default().parse()?, format),
        }
    }
}

fn show(decision: &Decision) -> Result<()> {
    if decision.verdict == Verdict::Allow {
        output::print(&format!("{GREEN}Allowed:{GREEN:#} no rule matches this command.\n"))?;
    }
    output::print(&printable(&decision.message))?;
    if decision.discards {
        output::print("Unsaved work that it would destroy is saved first.\n")?;
    }
    Ok(())
}

fn show_rules(session: &Session, list: &RuleList) -> Result<()> {
    let width = list.rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let mut text = String::new();
    for rules in list.rules.chunk_by(|one, other| one.path == other.path) {
        let owner = match rules[0].owner {
            RuleOwner::BuiltIn => "Built in".to_owned(),
            RuleOwner::Pack => {
                format!("The pack {}", printable(rules[0].pack.as_deref().unwrap_or_default()))
            }
            RuleOwner::User => "Yours".to_owned(),
            RuleOwner::Repository => "The repository's".to_owned(),
        };
        let file =
            rules[0].path.as_ref().map(|path| format!(": {}", session.display(path))).unwrap_or_default();
        text += &format!("{BOLD}{owner}{BOLD:#}{file}\n");
        for rule in rules {
            let action = if rule.action == RuleAction::Ask { "ask" } else { "deny" };
            text += &format!(
                "  {action:4}  {:width$}  {DIM}{}{DIM:#}\n",
                rule.id,
                output::headline(&rule.reason)
            );
        }
    }
    let branches = printable(&list.protected_branches.join(", "));
    output::print(&format!(
        "{text}{BOLD}Protected branches{BOLD:#}: {branches}, and the remote's default\n"
    ))?;
    list.problems.iter().for_each(output::error);
    Ok(())
}

fn event_row(session: &Session, event: &GuardEvent) -> String {
    let (style, kind) = match event.kind {
        GuardEventKind::Denied => (RED, "denied"),
        GuardEventKind::Asked => (YELLOW, "asked"),
        GuardEventKind::Granted => (YELLOW, "granted"),
        GuardEventKind::Passed => (YELLOW, "passed"),
        GuardEventKind::Rescued => (GREEN, "rescued"),
    };
    let rules =
        if event.rules.is_empty() { String::new() } else { format!(", by {}", event.rules.join(", ")) };
    let circumstances = printable(&format!("{} in {}{rules}", event.harness, session.display(&event.folder)));
    format!(
        "{:16}  {style}{kind:7}{style:#}  {BOLD}{:8}{BOLD:#}  {}\n{:37}{DIM}{circumstances}{DIM:#}\n",
        output::local_time(event.time),
        printable(&event.id),
        output::headline(&event.call),
        ""
    )
}

fn hook(session: &Session, harness: Harness, format: Format) -> Result<Exit> {
    if format.json {
        // A report is read by a program that wants to tell a denial from a failure.
        let decision = session.report(GuardRequest { harness, input: read_input()? }, format, show)?;
        return Ok(if decision.verdict == Verdict::Allow { Exit::Success } else { Exit::Findings });
    }
    let answer = answer_hook(&session.store, harness, read_input());
    if !answer.stderr.is_empty() {
        output::say(&printable(&answer.stderr));
    }
    output::raw(answer.stdout)?;
    Ok(Exit::Hook(answer.status))
}

/// Reads one byte past the limit at most, which is enough for the core to refuse it.
pub(super) fn read_input() -> Result<String> {
    if io::stdin().is_terminal() {
        return Err(Error::new(Code::InvalidRequest, "the hook reads a tool call from standard input")
            .hint("to try a command, run `mosaic guard explain -- COMMAND`"));
    }
    let mut bytes = Vec::new();
    let mut input = io::stdin().take(limits::HOOK_INPUT_BYTES + 1);
    input.read_to_end(&mut bytes).map_err(|cause| Error::io("read", "standard input".as_ref(), cause))?;
    Ok(text::lossy(&bytes))
}

//! `mosaic guard`: the pre-tool hook, and `guard explain`.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use mosaic_core::guard::{Decision, GuardExplainRequest, GuardRequest, Verdict};
use mosaic_core::harness::Harness;
use mosaic_core::unstable::{answer_hook, limits, text};
use mosaic_core::{Code, Error, Result, guard};

use crate::args::{Format, harness_names};
use crate::output::{self, GREEN};
use crate::session::{Exit, Session};

/// Judge an agent's tool call against the gates, or explain a verdict
///
/// With --harness this is the hook that Mosaic wires into a harness. It reads the tool call as JSON on
/// standard input, and exits 0 to allow it, or 2 with the reason to deny it. Any failure denies.
#[derive(Args)]
#[command(
    subcommand_negates_reqs = true,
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
    explain: Option<Explain>,
}

#[derive(Subcommand)]
enum Explain {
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
}

impl Guard {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let Self { harness, json, explain } = self;
        let format = Format { json };
        match explain {
            Some(Explain::Explain { cwd, command }) => {
                let request = GuardExplainRequest { command: guard::command_line(&command), cwd };
                let decision = session.report(request, format, show)?;
                Ok(if decision.is_clean() { Exit::Success } else { Exit::Findings })
            }
            None => hook(session, harness.unwrap_or_default().parse()?, format),
        }
    }
}

fn show(decision: &Decision) -> Result<()> {
    if decision.verdict == Verdict::Allow {
        output::print(&format!("{GREEN}Allowed:{GREEN:#} no rule matches this command.\n"))?;
    }
    output::print(&output::printable(&decision.message))
}

fn hook(session: &Session, harness: Harness, format: Format) -> Result<Exit> {
    if format.json {
        // A report is read by a program that wants to tell a denial from a failure.
        let decision = session.report(GuardRequest { harness, input: read_input()? }, format, show)?;
        return Ok(if decision.verdict == Verdict::Allow { Exit::Success } else { Exit::Findings });
    }
    let answer = answer_hook(&session.store, harness, read_input());
    if !answer.stderr.is_empty() {
        output::say(&output::printable(&answer.stderr));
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

//! `mosaic bootstrap`.

use std::path::PathBuf;

use clap::Args;
use mosaic_core::Result;
use mosaic_core::bootstrap::{BootstrapAction, BootstrapReport, TeamBootstrapRequest};

use super::findings;
use crate::args::Format;
use crate::output::{self, BOLD, DIM, GREEN, YELLOW, count};
use crate::session::Session;

/// Give a repository an AGENTS.md that every harness reads
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic bootstrap                          In the repository's root
  mosaic bootstrap --harness claude,codex   For a team that uses only these
  mosaic bootstrap --check                  In CI")]
pub struct Bootstrap {
    /// The repository's root [default: the working folder]
    dir: Option<PathBuf>,
    /// The harnesses that the team uses, which the repository remembers [default: those, or else all]
    #[arg(long = "harness", visible_alias = "harnesses", value_name = "HARNESS", value_delimiter = ',')]
    harnesses: Vec<String>,
    /// Show each step with its diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Change nothing, and exit 1 if a run would
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    format: Format,
}

impl Bootstrap {
    pub fn run(self, session: &Session) -> Result<bool> {
        let harnesses = self.harnesses.iter().map(|name| name.trim().parse()).collect::<Result<_>>()?;
        let request =
            TeamBootstrapRequest { dir: self.dir.clone(), harnesses, dry_run: self.dry_run || self.check };
        let report =
            session.report(request, self.format, |report| output::print(&self.render(session, report)))?;
        Ok(report.findings.is_empty() && !(self.check && report.changed))
    }

    fn render(&self, session: &Session, report: &BootstrapReport) -> String {
        let width = report.steps.iter().map(|step| step.path.len()).max().unwrap_or(0);
        let mut text = findings::list(session, &report.findings, false);
        text += &findings::accepted(session, &report.accepted);
        for step in &report.steps {
            let (style, word) = match step.action {
                BootstrapAction::Create => (GREEN, "add"),
                BootstrapAction::Extend => (YELLOW, "extend"),
                BootstrapAction::Link => (GREEN, "link"),
            };
            text += &format!(
                "  {style}{word:7}{style:#} {:width$}  {DIM}{}{DIM:#}\n",
                step.path, step.explanation
            );
            if self.dry_run {
                text += &output::diff(&step.diff);
            }
        }
        let (dir, files) = (session.display(&report.dir), count(report.steps.len(), "file"));
        let closing = match report.changed {
            false if !report.findings.is_empty() => format!("Nothing was written in {dir}."),
            false => format!("Nothing to change in {dir}."),
            true if self.dry_run || self.check => {
                format!("`mosaic bootstrap` would set up {dir} ({files}). Nothing was written.")
            }
            true => format!("Set up {dir} ({files}). Review and commit the change."),
        };
        format!("{text}{BOLD}{closing}{BOLD:#}\n")
    }
}

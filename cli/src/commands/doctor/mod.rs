//! `mosaic doctor`, `mosaic lint` and `mosaic bootstrap`.

mod bootstrap;
mod chart;
pub(super) mod findings;
mod lint;
mod repo_only;

use clap::{Args, Subcommand};
use mosaic_core::Result;
use mosaic_core::bootstrap::TeamBootstrapRequest;
use mosaic_core::doctor::{DoctorRepoRequest, DoctorReport, DoctorRequest};
use mosaic_core::lint::LintRequest;
use mosaic_core::operation::Operation;

use crate::args::Format;
use crate::session::{Exit, Session};
use crate::{changes, output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    Doctor(Doctor),
    Lint(lint::Lint),
    Bootstrap(bootstrap::Bootstrap),
}

impl Command {
    pub fn needs_home(&self) -> bool {
        match self {
            Self::Doctor(command) if command.repo_only => DoctorRepoRequest::NEEDS_HOME,
            Self::Doctor(_) => DoctorRequest::NEEDS_HOME,
            Self::Bootstrap(_) => TeamBootstrapRequest::NEEDS_HOME,
            Self::Lint(_) => LintRequest::NEEDS_HOME,
        }
    }

    pub fn run(self, session: &Session) -> Result<Exit> {
        let passed = match self {
            Self::Doctor(command) if command.repo_only => repo_only::run(session, command.format)?,
            Self::Doctor(command) => command.run(session)?,
            Self::Bootstrap(command) => command.run(session)?,
            Self::Lint(command) => command.run(session)?,
        };
        Ok(if passed { Exit::Success } else { Exit::Findings })
    }
}

/// Check what your agents are told, and what it costs
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic doctor               In a repository, it checks the project's instruction files too
  mosaic doctor --fix         Repair what is Mosaic's own
  mosaic doctor --repo-only   In CI

Exit status is 1 if there is a warning or an error. To accept a finding, add an [[accept]] table with its `code` and
`path` to mosaic.toml, or to .mosaic/repository.toml for a repository's own file.")]
pub struct Doctor {
    /// Restore the framework's files and the links; your own text is never edited
    #[arg(long)]
    fix: bool,
    /// Show what --fix would do, and change nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// Leave out the harnesses and the repository
    #[arg(long)]
    home_only: bool,
    /// Check only the repository, which needs no home and no harness
    #[arg(long, conflicts_with_all = ["fix", "home_only"])]
    repo_only: bool,
    /// Show long diffs whole
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    format: Format,
}

impl Doctor {
    fn run(self, session: &Session) -> Result<bool> {
        let request =
            DoctorRequest { fix: self.fix, dry_run: self.dry_run, home_only: self.home_only, runner: None };
        Ok(session.report(request, self.format, |report| self.print(session, report))?.passed)
    }

    fn print(&self, session: &Session, report: &DoctorReport) -> Result<()> {
        if let Some(repair) = &report.repair {
            changes::print(session, repair, self.dry_run)?;
        }
        let verb = if self.dry_run { "Would link" } else { "Linked" };
        let mut text: String =
            report.relinked.iter().map(|harness| format!("{verb} {harness} again.\n")).collect();
        if report.repair.is_some() {
            text += "\n";
        }
        text += &findings::list(session, &report.findings, self.verbose);
        text += &findings::accepted(session, &report.accepted);
        text += &chart::costs(session, report);
        text += &chart::instructions(session, &report.instructions);
        text += &findings::summary(&report.findings);
        output::print(&text)
    }
}

/// Shows a path as it is shortest to type: from the working folder if it is inside, else from `~`.
pub(super) fn short_path(session: &Session, path: &std::path::Path) -> String {
    let context = session.store.context;
    let is_elsewhere =
        context.cwd.parent().is_none() || context.user_home().is_ok_and(|home| home == context.cwd);
    match path.strip_prefix(&context.cwd) {
        Ok(rest) if !is_elsewhere && !rest.as_os_str().is_empty() => {
            output::printable(&rest.to_string_lossy())
        }
        _ => session.display(path),
    }
}

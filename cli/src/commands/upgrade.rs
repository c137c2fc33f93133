//! `mosaic upgrade`.

use std::path::PathBuf;

use clap::Args;
use mosaic_core::Result;
use mosaic_core::upgrade::UpgradeRequest;

use crate::args::Format;
use crate::changes;
use crate::session::{Exit, Session};

/// Install or upgrade the framework, keeping all that is yours
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic upgrade --dry-run              See what would change, and why
  mosaic upgrade --source ~/our-rules   Follow your team's framework from now on")]
pub struct Upgrade {
    /// A folder laid out like Mosaic's `framework/`, or `builtin`; the home remembers it
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// Use the source this once, without remembering it
    #[arg(long, requires = "source")]
    once: bool,
    /// Also set your persona, profile and tool notes aside, saved
    #[arg(long)]
    reset: bool,
    /// Show each step with its reason and diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Change nothing, and exit 1 if an upgrade would
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    format: Format,
}

impl Upgrade {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let dry_run = self.dry_run || self.check;
        let request =
            UpgradeRequest { source: self.source, remember: !self.once, reset: self.reset, dry_run };
        let report =
            session.report(request, self.format, |report| changes::print(session, report, self.dry_run))?;
        Ok(if self.check && report.changed { Exit::Findings } else { Exit::Success })
    }
}

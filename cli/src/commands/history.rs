//! `mosaic history` and `mosaic undo`.

use clap::Args;
use mosaic_core::Result;
use mosaic_core::history::{HistoryRequest, PastChange, UndoRequest};

use crate::args::Format;
use crate::changes;
use crate::output::{self, BOLD, DIM, count, printable};
use crate::session::{Exit, Session};

/// List past changes to the home, newest first
#[derive(Args)]
#[command(after_help = "Example:\n  mosaic history")]
pub struct History {
    #[command(flatten)]
    format: Format,
}

impl History {
    pub fn run(self, session: &Session) -> Result<Exit> {
        session.report(HistoryRequest {}, self.format, |history| {
            if history.transactions.is_empty() {
                output::say("No changes yet.");
            }
            output::print(&history.transactions.iter().map(row).collect::<String>())
        })?;
        Ok(Exit::Success)
    }
}

fn row(change: &PastChange) -> String {
    let time = output::local_time(change.time);
    let files = match &change.files[..] {
        files @ ([_] | [_, _] | [_, _, _]) => {
            files.iter().map(|file| printable(&file.path)).collect::<Vec<_>>().join(", ")
        }
        files => count(files.len(), "file"),
    };
    let remark = match (change.undoes, change.undone_by) {
        (Some(id), _) => format!("  {DIM}(undoes {id}){DIM:#}"),
        (_, Some(id)) => format!("  {DIM}(undone by {id}){DIM:#}"),
        (None, None) => String::new(),
    };
    format!("{BOLD}{:>4}{BOLD:#}  {time:16}  {:9}  {files}{remark}\n", change.id, change.action.name())
}

/// Revert the last change; repeat it to walk further back
#[derive(Args)]
#[command(after_help = "Example:\n  mosaic undo --dry-run")]
pub struct Undo {
    /// Show each step with its diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl Undo {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let Self { dry_run, format } = self;
        session.report(UndoRequest { dry_run }, format, |report| changes::print(session, report, dry_run))?;
        Ok(Exit::Success)
    }
}

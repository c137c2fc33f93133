//! `mosaic rescue`: the work that the guard saved before an agent's command destroyed it.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use mosaic_core::Result;
use mosaic_core::rescue::{
    FileState, RescueListRequest, RescueReport, RescueRestoreRequest, RescueShowRequest, RescueSummary,
    RescuedFile,
};

use crate::args::Format;
use crate::output::{self, BOLD, DIM, GREEN, count, printable};
use crate::session::{Exit, Session};

/// Get back work that an agent's command discarded
#[derive(Args)]
#[command(after_help = "Examples:\n  mosaic rescue list\n  mosaic rescue restore")]
pub struct Rescue {
    /// Print the result, or the error, as JSON
    #[arg(long, global = true, display_order = 99)]
    json: bool,
    #[command(subcommand)]
    command: Option<RescueCommand>,
}

#[derive(Subcommand)]
enum RescueCommand {
    /// List what the guard has saved, newest first
    #[command(after_help = "Example:\n  mosaic rescue list")]
    List,
    /// List the files of one rescue, and how they compare with what is there now
    #[command(after_help = "Example:\n  mosaic rescue show 7")]
    Show {
        /// The rescue's number [default: the newest in this project]
        id: Option<u32>,
    },
    /// Put files back, after saving what they replace
    #[command(after_help = "Examples:\n  mosaic rescue restore\n  mosaic rescue restore 7 src/main.rs")]
    Restore {
        /// The rescue's number [default: the newest in this project], then files or folders [default: all]
        #[arg(value_name = "ID|PATH")]
        words: Vec<PathBuf>,
        /// Where the index had another version of a file, restore that one
        #[arg(long)]
        staged: bool,
        /// Show what would be restored, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

impl Rescue {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let format = Format { json: self.json };
        match self.command.unwrap_or(RescueCommand::List) {
            RescueCommand::List => drop(session.report(RescueListRequest {}, format, |list| {
                if list.rescues.is_empty() {
                    output::say("The guard has saved no work.");
                }
                output::print(&list.rescues.iter().map(|rescue| heading(session, rescue)).collect::<String>())
            })?),
            RescueCommand::Show { id } => {
                drop(session.report(RescueShowRequest { id }, format, |report| {
                    output::print(&listing(session, report, ["missing", "differs", "same"]))
                })?)
            }
            RescueCommand::Restore { mut words, staged, dry_run } => {
                let id = words.first().and_then(|first| first.to_str()?.parse().ok());
                let paths = words.split_off(usize::from(id.is_some()));
                let request = RescueRestoreRequest { id, paths, staged, dry_run };
                session.report(request, format, |report| show_restore(session, report, dry_run))?;
            }
        }
        Ok(Exit::Success)
    }
}

fn heading(session: &Session, rescue: &RescueSummary) -> String {
    let stash =
        rescue.stash.as_ref().map(|commit| format!(", from the stash {commit:.12}")).unwrap_or_default();
    format!(
        "{BOLD}{:>4}{BOLD:#}  {:16}  {}\n{:24}{DIM}{} in {}{}{DIM:#}\n",
        rescue.id,
        output::local_time(rescue.time),
        output::headline(&rescue.command),
        "",
        count(rescue.file_count, "file"),
        session.display(&rescue.folder),
        printable(&stash)
    )
}

fn listing(session: &Session, report: &RescueReport, [missing, different, same]: [&str; 3]) -> String {
    let row = |file: &RescuedFile| {
        let state = match file.state {
            FileState::Missing => missing,
            FileState::Different => different,
            FileState::Same => same,
        };
        let version = if file.staged { format!("  {DIM}(the staged version){DIM:#}") } else { String::new() };
        format!("      {state:7}  {}{version}\n", printable(&file.path.to_string_lossy()))
    };
    heading(session, &report.rescue) + "\n" + &report.files.iter().map(row).collect::<String>()
}

fn show_restore(session: &Session, report: &RescueReport, dry_run: bool) -> Result<()> {
    let written = count(report.files.iter().filter(|file| file.state != FileState::Same).count(), "file");
    let replaced =
        report.replaced_in.map(|id| format!(" What was there before is rescue {id}.")).unwrap_or_default();
    let outcome = match dry_run {
        true => format!("Would restore {written}. Nothing was changed."),
        false => format!("{GREEN}Restored {written}.{GREEN:#}{replaced}"),
    };
    output::print(&format!("{}\n{outcome}\n", listing(session, report, ["create", "replace", "same"])))
}

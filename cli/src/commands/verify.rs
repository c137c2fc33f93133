//! `mosaic verify`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anstyle::Style;
use clap::{Args, value_parser};
use mosaic_core::harness::Harness;
use mosaic_core::unstable::verify::{self, Outcome, Report, Row, Situation, Status, Supervision};
use mosaic_core::{Code, Error, Result};
use signal_hook::{consts, flag, low_level};

use crate::args::{Format, harness_names};
use crate::output::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, count, printable};
use crate::session::{Exit, Session};
use crate::verification::Verification;

/// Prove that the contract arrives, and that the guard holds
///
/// Starts each installed harness in a scratch home, against a recording model server on loopback.
/// It needs no login and spends no tokens. Exits 1 if a check fails.
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic verify
  mosaic verify claude codex --strict --json")]
pub struct Verify {
    #[arg(value_name = "HARNESS", help = format!("Any of {} [default: all]", harness_names()))]
    harnesses: Vec<String>,
    /// How long one start of a harness may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// Also fail if a harness that is named or installed was not checked, or if none was
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    format: Format,
}

impl Verify {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let named: Vec<Harness> = self.harnesses.iter().map(|name| name.parse()).collect::<Result<_>>()?;
        let mut report = self.check(session, &named)?;
        if self.strict {
            report = report.strict(&named);
        }
        if self.format.json { output::json(&report) } else { output::print(&render(&report)) }?;
        let unchecked =
            report.unchecked(&named).into_iter().map(Harness::name).collect::<Vec<_>>().join(", ");
        if self.strict && !unchecked.is_empty() {
            output::say(&format!("{RED}--strict fails{RED:#}, because not every check ran for {unchecked}."));
        }
        Ok(if report.ok { Exit::Success } else { Exit::Findings })
    }

    fn check(&self, session: &Session, named: &[Harness]) -> Result<Report> {
        let harnesses = verify::select(&session.store, named)?;
        after_cleaning_up(|interrupted| {
            let announce = |harness, situation: Situation| {
                output::say(&format!("{DIM}checking {harness}: {}{DIM:#}", situation.name()));
            };
            let supervision = Supervision { timeout: Duration::from_secs(self.timeout), announce: &announce };
            Verification { context: session.store.context, supervision, interrupted }.run(&harnesses)
        })
    }
}

/// Puts off a signal's effect until `work`, told of it, has ended its processes and removed its folders.
fn after_cleaning_up<T>(work: impl FnOnce(&AtomicBool) -> Result<T>) -> Result<T> {
    #[cfg(unix)]
    const SIGNALS: &[i32] = &[consts::SIGHUP, consts::SIGINT, consts::SIGQUIT, consts::SIGTERM];
    #[cfg(not(unix))]
    const SIGNALS: &[i32] = consts::TERM_SIGNALS;

    let failure = |cause| Error::new(Code::Io, format!("cannot handle signals: {cause}"));
    let interrupted = Arc::new(AtomicBool::new(false));
    let received = Arc::new(AtomicUsize::new(0));
    for &signal in SIGNALS {
        flag::register_usize(signal, received.clone(), signal as usize).map_err(failure)?;
        flag::register(signal, interrupted.clone()).map_err(failure)?;
    }
    let outcome = work(&interrupted);
    if interrupted.load(Ordering::SeqCst) {
        low_level::emulate_default_handler(received.load(Ordering::SeqCst) as i32).map_err(failure)?;
    }
    outcome
}

fn render(report: &Report) -> String {
    let version = |row: &Row| printable(row.version.as_deref().unwrap_or("-"));
    let width = report.harnesses.iter().map(|row| version(row).len()).fold("version".len(), usize::max);
    let cells = report.harnesses.iter().filter(|row| row.program.is_some()).flat_map(|row| &row.cells);
    let column_width = |situation: Situation| {
        let words =
            cells.clone().filter(|cell| cell.situation == situation).map(|cell| mark(&cell.outcome).1.len());
        words.fold(situation.name().len(), usize::max)
    };
    let names = Situation::ALL
        .map(|situation| format!("{:1$}", situation.name(), column_width(situation)))
        .join("  ");
    let mut text = format!("{BOLD}{:8}  {:width$}  {}{BOLD:#}\n", "harness", "version", names.trim_end());
    for row in &report.harnesses {
        text += &format!("{:8}  {:width$}", row.harness, version(row));
        let shown = if row.program.is_some() { &row.cells[..] } else { &row.cells[..1] };
        let mut padding = 0;
        for cell in shown {
            let (style, word) = mark(&cell.outcome);
            text += &format!("  {:padding$}{style}{word}{style:#}", "");
            padding = column_width(cell.situation).saturating_sub(word.len());
        }
        text += "\n";
    }
    let remarks: String = report.harnesses.iter().map(remarks).collect();
    let gap = if remarks.is_empty() { "" } else { "\n" };
    format!("{text}{gap}{remarks}\n{}\n", summary(report))
}

fn mark(outcome: &Outcome) -> (Style, &'static str) {
    match outcome.status {
        Status::Passed if outcome.repeated.is_empty() => (GREEN, "ok"),
        Status::Passed => (YELLOW, "twice"),
        Status::Failed => (RED.bold(), "FAILED"),
        Status::NotApplicable => (DIM, "n/a"),
        Status::NotInstalled => (DIM, "not installed"),
        Status::NotRun => (YELLOW, "not run"),
    }
}

/// Explains each cell that is not plainly ok. Cells with the same outcome share an entry.
fn remarks(row: &Row) -> String {
    let mut text = String::new();
    for (index, cell) in row.cells.iter().enumerate() {
        let outcome = &cell.outcome;
        let is_repeat = row.cells[..index].iter().any(|earlier| earlier.outcome == *outcome);
        let is_worth_saying = outcome.status != Status::NotInstalled && !is_repeat;
        let Some(message) = outcome.message.as_ref().filter(|_| is_worth_saying) else { continue };
        let alike = row.cells.iter().filter(|other| other.outcome == *outcome);
        let situations: Vec<_> = alike.map(|other| other.situation.name()).collect();
        let style = mark(outcome).0;
        text +=
            &format!("{style}{} {}:{style:#} {}\n", row.harness, situations.join(", "), printable(message));
        if !outcome.missing.is_empty() {
            text += &format!("  missing: {}\n", printable(&outcome.missing.join(", ")));
        }
        if let Some(hint) = &outcome.hint {
            text += &format!("  {CYAN}hint:{CYAN:#} {}\n", printable(hint));
        }
    }
    text
}

fn summary(report: &Report) -> String {
    match (report.count(Status::Passed), report.count(Status::Failed)) {
        (0, 0) => "Nothing was checked.".to_owned(),
        (passed, 0) => format!("{} passed.", count(passed, "check")),
        (passed, failed) => format!("{RED}{} failed{RED:#}, {passed} passed.", count(failed, "check")),
    }
}

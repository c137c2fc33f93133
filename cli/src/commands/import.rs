//! `mosaic import`.

use std::collections::BTreeMap;

use clap::Args;
use mosaic_core::Result;
use mosaic_core::harness::Harness;
use mosaic_core::import::{ImportOutcome, ImportReport, ImportRequest, ImportedItem};

use crate::args::{Format, harness_names};
use crate::output::{self, BOLD, DIM, GREEN, YELLOW, count, printable};
use crate::session::{Exit, Session};

/// Bring your existing rules, skills and servers into the home
#[derive(Args, Default)]
#[command(after_help = "Examples:
  mosaic import --dry-run   See what would move
  mosaic import claude      Take only what Claude Code has")]
pub struct Import {
    #[arg(value_name = "HARNESS", help = format!("Any of {} [default: all]", harness_names()))]
    harnesses: Vec<String>,
    /// Show each step with its diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl Import {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let Self { dry_run, format, .. } = self;
        let harnesses = self.harnesses.iter().map(|name| name.parse()).collect::<Result<_>>()?;
        session
            .report(ImportRequest { harnesses, dry_run }, format, |report| print(session, report, dry_run))?;
        Ok(Exit::Success)
    }
}

fn print(session: &Session, report: &ImportReport, dry_run: bool) -> Result<()> {
    let mut sections: BTreeMap<Harness, String> = BTreeMap::new();
    for item in &report.items {
        *sections.entry(item.harness).or_default() += &row(session, item, dry_run);
    }
    for setting in &report.unmoved {
        let path = session.display(&setting.path);
        *sections.entry(setting.harness).or_default() +=
            &format!("  {DIM}leave{DIM:#}  {} in {path}\n", setting.what);
    }
    let mut text = String::new();
    for (harness, rows) in sections {
        text += &format!("{BOLD}{}{BOLD:#}\n{rows}", harness.facts()?.title);
    }
    for step in report.change.steps.iter().filter(|_| dry_run) {
        text += &format!(
            "\n{}\n{}",
            printable(&step.path),
            step.diff.as_deref().map(output::diff).unwrap_or_default()
        );
    }
    for difference in &report.differences {
        let [first, second] = [&difference.first, &difference.second].map(|path| session.display(path));
        text += &format!(
            "\n{YELLOW}Yours to settle:{YELLOW:#} {first} (-) and {second} (+) differ, and both are kept.\n"
        );
        text += &output::diff(&difference.diff);
    }
    let gap = if text.is_empty() { "" } else { "\n" };
    output::print(&format!("{text}{gap}{BOLD}{}{BOLD:#}\n", closing_line(session, report, dry_run)))
}

fn row(session: &Session, item: &ImportedItem, dry_run: bool) -> String {
    let stays = if dry_run { "the original would stay: " } else { "the original stays: " };
    let (style, verb, lead) = match item.outcome {
        ImportOutcome::Moved => (GREEN, "move ", ""),
        ImportOutcome::Copied => (GREEN, "copy ", stays),
        ImportOutcome::Left => (YELLOW, "leave", ""),
    };
    let to = match (&item.to, item.outcome) {
        (Some(to), _) => format!(" to {}", printable(to)),
        (None, ImportOutcome::Left) => format!(" in {}", session.display(&item.from)),
        (None, _) => ", which adds nothing new".to_owned(),
    };
    let reason = item.reason.iter().map(|reason| format!("  {DIM}({lead}{}){DIM:#}", printable(reason)));
    format!(
        "  {style}{verb}{style:#}  {} {}{to}{}\n",
        item.kind.name(),
        printable(&item.name),
        reason.collect::<String>()
    )
}

fn closing_line(session: &Session, report: &ImportReport, dry_run: bool) -> String {
    let home = session.display(&report.change.home);
    let taken = report.items.iter().filter(|item| item.outcome != ImportOutcome::Left).count();
    let taken = count(taken, "item");
    match (report.change.changed, dry_run) {
        (false, _) if report.items.is_empty() => "There is nothing to import.".to_owned(),
        (false, _) => "There is nothing new to import.".to_owned(),
        (true, true) => format!("Would import {taken} into {home}. Nothing was written."),
        (true, false) => format!("Imported {taken} into {home}. `mosaic undo` takes that back."),
    }
}

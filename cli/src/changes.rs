//! A change to the home, or a plan for one, as people read it.

use mosaic_core::Result;
use mosaic_core::plan::{ChangeReport, Reason, Step, StepKind};
use mosaic_core::store::journal::Action;

use crate::output::{self, BOLD, DIM, GREEN, RED, YELLOW, count, printable};
use crate::session::Session;

/// Past this many, new framework files are counted and not listed, so that the other steps stand out.
const MOST_NEW_FILES: usize = 10;

/// Prints the steps and a closing line, with each step's diff if `with_diffs` is set.
pub fn print(session: &Session, report: &ChangeReport, with_diffs: bool) -> Result<()> {
    let is_new = |step: &&Step| step.reason == Reason::New;
    let new_files = report.steps.iter().filter(is_new).count();
    let folds = !with_diffs && new_files > MOST_NEW_FILES;
    let listed: Vec<_> = report.steps.iter().filter(|step| !(folds && is_new(step))).collect();
    let mut text = String::new();
    if folds {
        text += &format!("{}{}\n", label(StepKind::Add), count(new_files, "framework file"));
    }
    text += &steps(session, report, &listed, with_diffs);
    output::print(&format!("{text}{BOLD}{}{BOLD:#}\n", closing_line(session, report)))
}

/// Lists some of a report's steps.
pub fn steps(session: &Session, report: &ChangeReport, listed: &[&Step], with_diffs: bool) -> String {
    let width = listed.iter().map(|step| step.path.chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for step in listed {
        text += &format!(
            "{}{:width$}  {DIM}{}{DIM:#}\n",
            label(step.kind),
            printable(&step.path),
            step.explanation
        );
        if let Some(copy) = &step.saved_as {
            let verb = if report.transaction.is_some() { "saved" } else { "would be saved" };
            text += &format!(
                "{:10}{YELLOW}{verb} as {}{YELLOW:#}\n",
                "",
                session.display(&report.home.join(copy))
            );
        }
        if let Some(diff) = step.diff.as_ref().filter(|_| with_diffs) {
            text += &output::diff(diff);
        }
    }
    text
}

fn label(kind: StepKind) -> String {
    let (style, word) = match kind {
        StepKind::Add => (GREEN, "add"),
        StepKind::Replace => (YELLOW, "replace"),
        StepKind::Remove => (RED, "remove"),
        StepKind::Keep => (DIM, "keep"),
    };
    format!("  {style}{word:7}{style:#} ")
}

pub fn closing_line(session: &Session, report: &ChangeReport) -> String {
    let home = session.display(&report.home);
    let undone = report.undoes.unwrap_or_default();
    let (done, planned) = match report.action {
        Action::Install => ("Installed into".to_owned(), "Would install into".to_owned()),
        Action::Init => ("Set up".to_owned(), "Would set up".to_owned()),
        Action::Upgrade => ("Upgraded".to_owned(), "Would upgrade".to_owned()),
        Action::Migrate => ("Migrated".to_owned(), "Would migrate".to_owned()),
        Action::Config | Action::Import | Action::Pack | Action::Link | Action::Unlink => {
            ("Updated".to_owned(), "Would update".to_owned())
        }
        Action::Repair => ("Repaired".to_owned(), "Would repair".to_owned()),
        Action::Uninstall => ("Uninstalled from".to_owned(), "Would uninstall from".to_owned()),
        Action::Undo => (format!("Undid change {undone} in"), format!("Would undo change {undone} in")),
    };
    let extent = match report.steps.len() {
        0 => "only Mosaic's own records".to_owned(),
        files => count(files, "file"),
    };
    match report.transaction {
        _ if !report.changed => format!("Nothing to change in {home}."),
        Some(_) => format!("{done} {home} ({extent})."),
        None => format!("{planned} {home} ({extent}). Nothing was written."),
    }
}

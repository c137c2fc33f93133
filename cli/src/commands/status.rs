//! `mosaic status`: one screen. Each section is a function, and most are rows of a label and a value.

use clap::Args;
use mosaic_core::Result;
use mosaic_core::guard::RuleSet;
use mosaic_core::pack::{PackStanding, PackState};
use mosaic_core::status::{Assessment, Coverage, FrameworkStatus, LinkState, StatusReport, StatusRequest};

use super::asset_table;
use super::doctor::{findings, short_path};
use crate::args::Format;
use crate::output::{self, BOLD, DIM, GREEN, RED, YELLOW, count, printable};
use crate::session::{Exit, Session};

/// More than these would not fit on one screen.
const MOST_FINDINGS: usize = 5;
const MOST_NAMES: usize = 6;

/// Show what each harness gets here, and what needs attention
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic status          Answers at once; it starts no harness and writes nothing
  mosaic status --json   Name the file and key behind each fault

Exit status is 1 if there is a warning or an error.")]
pub struct Status {
    /// List every skill, command, subagent, scoped instruction and server
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

impl Status {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let report = session.report(StatusRequest {}, self.format, |report| {
            let sections = [
                overview(session, report),
                harnesses(&report.harnesses),
                asset_table::render(session, &report.assets, self.all),
                attention(session, report),
            ];
            output::print(
                &sections.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
            )
        })?;
        Ok(if report.passed { Exit::Success } else { Exit::Findings })
    }
}

fn overview(session: &Session, report: &StatusReport) -> String {
    let rows = [
        ("Home", session.display(&report.home)),
        (
            "Framework",
            report.framework.as_ref().map_or("not installed".into(), |found| framework(session, found)),
        ),
        ("Law", some_of(report.rules.law.iter().map(|path| printable(path)))),
        ("Guard", some_of(report.rules.guard.iter().map(|set| rule_set(session, set)))),
    ];
    let packs = (!report.packs.is_empty()).then(|| ("Packs", some_of(report.packs.iter().map(pack))));
    rows.into_iter().chain(packs).map(|(label, value)| format!("{BOLD}{label:11}{BOLD:#}{value}\n")).collect()
}

fn pack(PackStanding { pack, state, holds_here }: &PackStanding) -> String {
    let remark = match state {
        PackState::Missing => " (NOT installed)",
        _ if !holds_here => " (out of scope here)",
        _ if !pack.trusted && !pack.runs.is_empty() => " (what it would run is off)",
        _ => "",
    };
    format!("{}{remark}", pack.name)
}

fn framework(session: &Session, framework: &FrameworkStatus) -> String {
    let source = match &framework.source {
        _ if framework.builtin => "built in".to_owned(),
        Some(folder) => format!("from {}", session.display(folder)),
        None => "from a folder that it does not follow".to_owned(),
    };
    let pinned = if framework.pinned { ", pinned" } else { "" };
    format!("{}, {source}{pinned}", framework.version.as_deref().unwrap_or("no version"))
}

fn rule_set(session: &Session, set: &RuleSet) -> String {
    match &set.path {
        Some(path) => {
            let path = path.strip_prefix(session.store.root()).unwrap_or(path);
            format!("{} ({})", short_path(session, path), count(set.rules.len(), "rule"))
        }
        None => count(set.rules.len(), "built-in rule"),
    }
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_NAMES);
    let shown = names.take(MOST_NAMES).collect::<Vec<_>>().join(", ");
    match more {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn harnesses(assessments: &[Assessment]) -> String {
    if assessments.is_empty() {
        return String::new();
    }
    let row = |assessment: &Assessment| {
        let (style, link) = match assessment.link {
            LinkState::Unlinked => (DIM, "not linked"),
            LinkState::Current => (GREEN, "linked"),
            LinkState::Stale => (YELLOW, "stale"),
            LinkState::Shadowed => (YELLOW, "hidden"),
            LinkState::Missing | LinkState::ProgramMissing => (RED, "broken"),
        };
        let bare = match assessment.link {
            LinkState::Unlinked => format!("{DIM}-{DIM:#}"),
            _ => coverage(assessment.bare, 0),
        };
        let launched = coverage(assessment.launched, 28);
        let version = assessment.version.as_deref().unwrap_or("-");
        format!("{:11}{version:9} {style}{link:12}{style:#}{launched}{bare}\n", assessment.harness)
    };
    let heading = format!("{DIM}{:11}{:10}{:12}{:28}bare{DIM:#}\n", "harness", "version", "link", "launched");
    heading + &assessments.iter().map(row).collect::<String>()
}

fn coverage(coverage: Coverage, width: usize) -> String {
    let (style, words) = match (coverage.delivered, coverage.guarded) {
        (true, true) => (GREEN, "delivered, guarded"),
        (true, false) => (RED, "delivered, NOT guarded"),
        (false, true) => (RED, "NOT delivered, guarded"),
        (false, false) => (RED, "NOT delivered, NOT guarded"),
    };
    format!("{style}{words:width$}{style:#}")
}

fn attention(session: &Session, report: &StatusReport) -> String {
    if report.attention.is_empty() {
        return format!("{GREEN}Nothing needs attention.{GREEN:#}\n");
    }
    let mut text = format!("{BOLD}Needs attention{BOLD:#}\n");
    for finding in report.attention.iter().take(MOST_FINDINGS) {
        text += &format!("  {}", findings::one_line(session, finding));
    }
    match report.attention.len().saturating_sub(MOST_FINDINGS) {
        0 => text,
        more => format!("{text}  and {more} more, which `mosaic doctor` lists\n"),
    }
}

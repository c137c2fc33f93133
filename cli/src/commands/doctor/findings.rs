//! Findings as a compiler prints them: the place first, so that editors and CI can jump to it.

use anstyle::Style;
use mosaic_core::checks::{Excerpt, Finding, Severity};

use super::short_path;
use crate::output::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, count, printable};
use crate::session::Session;

const MOST_DIFF_LINES: usize = 16;

fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED.bold(),
        Severity::Warning => YELLOW.bold(),
        Severity::Guess | Severity::Note => CYAN,
    }
}

pub fn list<'a>(
    session: &Session,
    findings: impl IntoIterator<Item = &'a Finding>,
    whole_diffs: bool,
) -> String {
    let (mut text, mut notes) = (String::new(), String::new());
    for finding in findings {
        let (style, fix) = (style(finding.severity), printable(&finding.fix));
        let label = format!("{style}{}[{}]{style:#}", finding.severity.name(), finding.code.name());
        let headline = format!("{}{label}: {}", place(session, finding), printable(&finding.message));
        if finding.severity == Severity::Note {
            notes += &format!("{headline}{DIM}; {fix}{DIM:#}\n");
            continue;
        }
        text += &format!("{headline}\n");
        if let (Some(excerpt), Some(line)) = (&finding.excerpt, finding.line) {
            text += &source_line(excerpt, line, style);
        }
        if let Some(diff) = &finding.diff {
            text += &shortened(diff, if whole_diffs { usize::MAX } else { MOST_DIFF_LINES });
        }
        text += &format!("  {GREEN}fix:{GREEN:#} {fix}\n\n");
    }
    if notes.is_empty() { text } else { format!("{text}{notes}\n") }
}

/// Names each accepted finding in a line, so that none is hidden.
pub fn accepted(session: &Session, findings: &[Finding]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let line = |finding: &Finding| {
        format!(
            "  {}{DIM}[{}] {}{DIM:#}\n",
            place(session, finding),
            finding.code.name(),
            printable(&finding.message)
        )
    };
    format!(
        "{}:\n{}\n",
        count(findings.len(), "accepted finding"),
        findings.iter().map(line).collect::<String>()
    )
}

/// Leaves out the code, the excerpt and the diff.
pub fn one_line(session: &Session, finding: &Finding) -> String {
    let style = style(finding.severity);
    let (message, fix) = (printable(&finding.message), printable(&finding.fix));
    format!(
        "{style}{}{style:#}: {}{message}{DIM}; {fix}{DIM:#}\n",
        finding.severity.name(),
        place(session, finding)
    )
}

fn place(session: &Session, finding: &Finding) -> String {
    let Some(path) = &finding.path else { return String::new() };
    let numbers: String =
        [finding.line, finding.column].iter().flatten().map(|number| format!(":{number}")).collect();
    format!("{BOLD}{}{numbers}{BOLD:#}: ", short_path(session, path))
}

fn source_line(excerpt: &Excerpt, line: u32, style: Style) -> String {
    let [before, marked, after] =
        [&excerpt.before, &excerpt.marked, &excerpt.after].map(|part| printable(part).replace('\t', " "));
    let (indent, marks) = (
        " ".repeat(console::measure_text_width(&before)),
        "^".repeat(console::measure_text_width(&marked).max(1)),
    );
    format!(
        "{DIM}{line:>5} |{DIM:#} {before}{marked}{after}\n{DIM}      |{DIM:#} {indent}{style}{marks}{style:#}\n"
    )
}

fn shortened(diff: &str, most: usize) -> String {
    let shown: String = diff.split_inclusive('\n').take(most).collect();
    match diff.lines().count().saturating_sub(most) {
        0 => output::diff(diff),
        more => format!(
            "{}    {DIM}… {}; --verbose shows them{DIM:#}\n",
            output::diff(&shown),
            count(more, "more line")
        ),
    }
}

pub fn summary(findings: &[Finding]) -> String {
    let tally = [Severity::Error, Severity::Warning, Severity::Guess, Severity::Note].into_iter().filter_map(
        |severity| match findings.iter().filter(|finding| finding.severity == severity).count() {
            0 => None,
            number @ 2.. if severity == Severity::Guess => Some(format!("{number} guesses")),
            number => Some(count(number, severity.name())),
        },
    );
    let tally = tally.collect::<Vec<_>>().join(", ");
    match findings.iter().filter(|finding| finding.fixable).count() {
        _ if findings.is_empty() => format!("{GREEN}No problems.{GREEN:#}\n"),
        _ if !findings.iter().any(|finding| finding.severity.fails()) => {
            format!("{GREEN}No problems{GREEN:#} ({tally}).\n")
        }
        0 => format!("{BOLD}{tally}.{BOLD:#}\n"),
        fixable => format!("{BOLD}{tally}.{BOLD:#} `mosaic doctor --fix` fixes {fixable}.\n"),
    }
}

//! `mosaic lint`.

use std::path::PathBuf;

use clap::Args;
use mosaic_core::Result;
use mosaic_core::lint::{LintReport, LintRequest};

use super::findings;
use crate::args::Format;
use crate::output::{self, BOLD, DIM, count};
use crate::session::Session;

/// Check a pack, or a framework's source
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic lint ~/our-pack
  mosaic lint framework
  mosaic lint ~/our-rules --deny ~/private-words.txt

Exit status is 1 if there is a warning or an error.")]
pub struct Lint {
    /// A pack, or a folder laid out like Mosaic's `framework/`
    dir: PathBuf,
    /// A file of words or phrases that must not appear, one a line
    #[arg(long, value_name = "FILE")]
    deny: Vec<PathBuf>,
    /// One more such word or phrase
    #[arg(long, value_name = "WORD")]
    deny_word: Vec<String>,
    #[command(flatten)]
    format: Format,
}

impl Lint {
    pub fn run(self, session: &Session) -> Result<bool> {
        let request = LintRequest { dir: self.dir, deny: self.deny, deny_word: self.deny_word };
        Ok(session.report(request, self.format, |report| output::print(&render(session, report)))?.passed)
    }
}

fn render(session: &Session, report: &LintReport) -> String {
    let mut text = findings::list(session, &report.findings, true);
    if report.backstop_terms > 0 || !report.backstop.is_empty() {
        text += &format!(
            "{BOLD}Backstop{BOLD:#} {DIM}(no general detector: it knows only {} from your persona, profile and deny list){DIM:#}\n",
            count(report.backstop_terms, "term")
        );
        text += if report.backstop.is_empty() { "No match.\n\n" } else { "\n" };
        text += &findings::list(session, &report.backstop, true);
    }
    let all = [report.findings.as_slice(), &report.backstop].concat();
    format!("{text}Checked {}. {}", count(report.files, "file"), findings::summary(&all))
}

//! `mosaic compose-contract`.

use clap::Args;
use mosaic_core::Result;
use mosaic_core::compose::{ComposeRequest, Contract, Size};

use crate::args::{Format, harness_names};
use crate::output::{self, BOLD, DIM};
use crate::session::{Exit, Session};

/// Print the contract that a launch delivers
#[derive(Args)]
#[command(after_help = "Examples:
  mosaic compose-contract claude --explain
  mosaic compose-contract generic > rules.md   For a tool that Mosaic does not launch")]
pub struct ComposeContract {
    #[arg(help = format!("{}, or generic for any other tool", harness_names()))]
    harness: String,
    /// Show each layer's source and size in place of the text
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    format: Format,
}

impl ComposeContract {
    pub fn run(self, session: &Session) -> Result<Exit> {
        session.report(ComposeRequest { harness: self.harness.parse()? }, self.format, |contract| {
            if self.explain {
                output::print(&explain(session, contract))
            } else {
                output::raw(&contract.text)
            }
        })?;
        Ok(Exit::Success)
    }
}

fn explain(session: &Session, contract: &Contract) -> String {
    let row = |name: &str, size: Size, source: &str| {
        format!("{name:12}  {:>7}  {:>6}  {:>7}  {source}", size.bytes, size.lines, size.tokens)
    };
    let mut table =
        format!("{BOLD}{:12}  {:>7}  {:>6}  {:>7}  source{BOLD:#}\n", "layer", "bytes", "lines", "~tokens");
    for span in &contract.layers {
        table += &row(span.kind.name(), span.size, &session.display(&session.store.path(&span.path)));
        table.extend(span.pack.iter().map(|name| format!("  {DIM}pack {name}{DIM:#}")));
        table += "\n";
    }
    table
        + &format!(
            "{BOLD}{}{BOLD:#}{DIM}with labels; tokens are an estimate{DIM:#}\n",
            row("total", contract.size, "")
        )
}

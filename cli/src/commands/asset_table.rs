//! The part of `mosaic status` that shows what each harness makes of each skill, command, subagent and server.

use mosaic_core::status::{AssetRow, Fit, HarnessFit};

use crate::output::{DIM, GREEN, YELLOW, count, printable};
use crate::session::Session;

const MOST_ROWS: usize = 10;

/// Where not all are shown, those that some harness does not get whole come first.
pub(super) fn render(session: &Session, rows: &[AssetRow], shows_all: bool) -> String {
    let Some(first) = rows.first() else { return String::new() };
    let mut shown: Vec<_> = rows.iter().collect();
    if !shows_all && rows.len() > MOST_ROWS {
        shown.sort_by_key(|row| row.fits.iter().all(|each| each.fit == Fit::Delivered));
        shown.truncate(MOST_ROWS);
    }
    let label = |row: &AssetRow| {
        let pack = row.pack.as_ref().map(|pack| format!(" ({pack})")).unwrap_or_default();
        printable(&format!("{} {}{pack}", row.kind.name(), row.name))
    };
    let width = shown.iter().map(|row| label(row).chars().count()).max().unwrap_or_default() + 1;
    let names: String = first.fits.iter().map(|each| format!(" {:9}", each.harness)).collect();
    let mut text = format!("{DIM}{}{DIM:#}\n", format!("{:width$}{names}", "item").trim_end());
    for row in &shown {
        text += &format!("{:width$}", label(row));
        let mut padding = 0;
        for (style, word) in row.fits.iter().map(|each| mark(&each.fit)) {
            text += &format!(" {:padding$}{style}{word}{style:#}", "");
            padding = 9 - word.len();
        }
        text += "\n";
        text += &remarks(session, &row.fits);
    }
    match rows.len() - shown.len() {
        0 => text,
        more => format!("{text}and {}, which `mosaic status --all` lists\n", count(more, "more item")),
    }
}

fn mark(fit: &Fit) -> (anstyle::Style, &'static str) {
    match fit {
        Fit::Delivered => (GREEN, "yes"),
        Fit::DeliveredWithout { .. } => (YELLOW, "partly"),
        Fit::Own { .. } => (DIM, "its own"),
        Fit::Unsupported { .. } => (YELLOW, "no"),
    }
}

/// Harnesses with the same fit share a line.
fn remarks(session: &Session, fits: &[HarnessFit]) -> String {
    let mut text = String::new();
    for (index, HarnessFit { fit, .. }) in fits.iter().enumerate() {
        let remark = match fit {
            _ if fits[..index].iter().any(|earlier| earlier.fit == *fit) => continue,
            Fit::Delivered => continue,
            Fit::DeliveredWithout { parts } => format!("without {}", parts.join("; ")),
            Fit::Own { path } => format!("reads {}", session.display(path)),
            Fit::Unsupported { reason } => reason.clone(),
        };
        let alike: Vec<_> =
            fits.iter().filter(|each| each.fit == *fit).map(|each| each.harness.name()).collect();
        text += &format!("  {DIM}{}: {}{DIM:#}\n", alike.join(", "), printable(&remark));
    }
    text
}

//! The resident cost: a stacked bar for each harness, and a row for each layer. And a project's files, in the same columns.

use anstyle::{AnsiColor, Style};
use mosaic_core::doctor::{Cost, CostPart, DoctorReport, InstructionFile, Origin, Treatment};
use mosaic_core::harness::Harness;

use super::short_path;
use crate::output::{BOLD, CYAN, DIM, GREEN, RED, YELLOW};
use crate::session::Session;

const BAR_CELLS: usize = 50;
const LAYER_CELLS: usize = 10;

/// Each origin has its own glyph, so the chart reads without colour too.
const ORIGINS: [(Origin, &str, Style, &str); 5] = [
    (Origin::Framework, "█", CYAN, "framework"),
    (Origin::User, "▓", GREEN, "your layers"),
    (Origin::Global, "▒", AnsiColor::Magenta.on_default(), "harness's own files"),
    (Origin::Project, "░", YELLOW, "project"),
    (Origin::Listing, "▚", AnsiColor::Blue.on_default(), "list of skills"),
];

fn cells(origin: Origin, number: usize) -> String {
    let drawn = ORIGINS.iter().filter(|(known, ..)| *known == origin);
    drawn.map(|(_, glyph, style, _)| format!("{style}{}{style:#}", glyph.repeat(number))).collect()
}

pub fn costs(session: &Session, report: &DoctorReport) -> String {
    // The generic contract stands in where no harness is installed.
    let is_shown = |cost: &&Cost| cost.harness != Harness::Generic || report.costs.len() == 1;
    let costs: Vec<_> = report.costs.iter().filter(is_shown).collect();
    let budget = report.budget as usize;
    let Some(scale) = costs.iter().map(|cost| cost.tokens.max(budget).max(1)).max() else {
        return String::new();
    };
    let mut text = format!(
        "{BOLD}Sent with every request{BOLD:#} {DIM}(estimated tokens; the budget is {budget}){DIM:#}\n\n"
    );
    for cost in &costs {
        let style = if cost.over_budget { RED.bold() } else { Style::new() };
        let share = cost.tokens * 100 / budget.max(1);
        text += &format!(
            "  {:9}{} {style}{:>6} {share:>4}%{style:#}\n",
            cost.harness,
            bar(cost, scale, budget),
            cost.tokens
        );
    }
    let is_used =
        |origin: Origin| costs.iter().flat_map(|cost| &cost.parts).any(|part| part.origin == origin);
    let legend = ORIGINS
        .iter()
        .filter(|(origin, ..)| is_used(*origin))
        .map(|(origin, .., name)| format!("{} {name}  ", cells(*origin, 1)));
    text + &format!("  {:9}{}│ budget\n\n{}\n", "", legend.collect::<String>(), layers(session, &costs))
}

fn bar(cost: &Cost, scale: usize, budget: usize) -> String {
    let position = |tokens: usize| (tokens * BAR_CELLS + scale / 2) / scale;
    let (mut drawn, mut total) = (Vec::new(), 0);
    for part in &cost.parts {
        total += part.size.tokens;
        drawn.resize(position(total), cells(part.origin, 1));
    }
    let limit = position(budget);
    drawn.resize(drawn.len().max(limit), format!("{DIM}·{DIM:#}"));
    drawn.resize(BAR_CELLS, " ".to_owned());
    drawn.insert(limit, "│".to_owned());
    drawn.concat()
}

/// The runtime notes differ by harness and share one row.
fn label(session: &Session, part: &CostPart) -> String {
    match (&part.path, part.layer) {
        _ if part.origin == Origin::Listing => "list of skills".to_owned(),
        (None, _) => "labels".to_owned(),
        (Some(_), Some(mosaic_core::compose::LayerKind::Runtime)) => "runtime note".to_owned(),
        (Some(path), Some(_)) => short_path(session, path.strip_prefix(session.store.root()).unwrap_or(path)),
        (Some(path), None) => short_path(session, path),
    }
}

fn layers(session: &Session, costs: &[&Cost]) -> String {
    let mut rows: Vec<(Origin, String, Vec<Option<usize>>)> = Vec::new();
    for (column, part) in
        costs.iter().enumerate().flat_map(|(column, cost)| cost.parts.iter().map(move |part| (column, part)))
    {
        let name = label(session, part);
        let row = rows.iter().position(|row| row.0 == part.origin && row.1 == name).unwrap_or_else(|| {
            rows.push((part.origin, name, vec![None; costs.len()]));
            rows.len() - 1
        });
        *rows[row].2[column].get_or_insert(0) += part.size.tokens;
    }
    rows.sort_by_key(|(origin, ..)| *origin);
    let most = |tokens: &[Option<usize>]| tokens.iter().flatten().copied().max().unwrap_or(0);
    let scale = rows.iter().map(|(.., tokens)| most(tokens)).max().unwrap_or(0).max(1);

    let heading: String = costs.iter().map(|cost| column(cost.harness, cost.harness.name())).collect();
    let mut text = format!(" {DIM}{heading}{DIM:#}\n");
    for (origin, name, tokens) in &rows {
        let figure = |(cost, tokens): (&&Cost, &Option<usize>)| {
            column(cost.harness, &tokens.map_or("-".to_owned(), |tokens| tokens.to_string()))
        };
        let length = (most(tokens) * LAYER_CELLS).div_ceil(scale);
        let figures: String = costs.iter().zip(tokens).map(figure).collect();
        text +=
            &format!(" {figures}  {}{} {name}\n", cells(*origin, length), " ".repeat(LAYER_CELLS - length));
    }
    text
}

fn column(harness: Harness, content: &str) -> String {
    format!("{content:>0$}", harness.name().len().max(5) + 1)
}

pub fn instructions(session: &Session, files: &[InstructionFile]) -> String {
    let Some(first) = files.first() else { return String::new() };
    let heading: String =
        first.readings.iter().map(|reading| column(reading.harness, reading.harness.name())).collect();
    let mut text = format!("{BOLD}The project's instruction files{BOLD:#}\n\n {DIM}{heading}{DIM:#}\n");
    for file in files {
        text += " ";
        for reading in &file.readings {
            let (style, word) = match reading.treatment {
                Treatment::Read => (GREEN, "read"),
                Treatment::Skipped => (DIM, "skip"),
                Treatment::Cut => (YELLOW, "cut"),
                Treatment::Twice => (YELLOW, "twice"),
            };
            text += &format!("{style}{}{style:#}", column(reading.harness, word));
        }
        text += &format!("  {}\n", short_path(session, &file.path));
    }
    text + "\n"
}

//! Packs as people review them: first what would run and which rules go, then what the pack holds, then its text.

use mosaic_core::pack::{
    Holdings, PackChange, PackList, PackOutcome, PackReport, PackStanding, PackState, PackSummary, Runnable,
    RunnableKind,
};
use mosaic_core::plan::{Reason, Step};

use crate::changes;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, count, printable};
use crate::session::Session;

/// A longer list is cut short. What would run is always shown whole.
const MOST_NAMES: usize = 12;

pub fn report(session: &Session, report: &PackReport) -> String {
    let mut text = String::new();
    for change in &report.packs {
        text += &of_change(change);
        let folder = format!("packs/{}/", change.pack.name);
        let is_shown = |step: &&Step| match change.outcome {
            PackOutcome::Added | PackOutcome::Removed => step.saved_as.is_some(),
            PackOutcome::Updated | PackOutcome::Unchanged => true,
        };
        let steps: Vec<_> = report
            .change
            .steps
            .iter()
            .filter(|step| step.path.starts_with(&folder))
            .filter(is_shown)
            .collect();
        text += &changes::steps(session, &report.change, &steps, change.outcome == PackOutcome::Updated);
    }
    let is_own = |step: &&Step| matches!(step.reason, Reason::Configured | Reason::Locked);
    text += &changes::steps(
        session,
        &report.change,
        &report.change.steps.iter().filter(is_own).collect::<Vec<_>>(),
        false,
    );
    format!("{text}{BOLD}{}{BOLD:#}\n", changes::closing_line(session, &report.change))
}

pub fn question(change: &PackChange) -> String {
    format!(
        "{}{}{}",
        heading(&change.pack, ""),
        runnables("would run", &change.newly_runs),
        lost_rules(change)
    )
}

fn of_change(change: &PackChange) -> String {
    let pack = &change.pack;
    let news = match (change.outcome, &change.previous_commit) {
        (PackOutcome::Added, _) => format!("{GREEN}new{GREEN:#}"),
        (PackOutcome::Updated, Some(commit)) => format!("{YELLOW}changed{YELLOW:#} since {commit:.12}"),
        (PackOutcome::Updated, None) => format!("{YELLOW}changed{YELLOW:#}"),
        (PackOutcome::Unchanged, _) => "unchanged".to_owned(),
        (PackOutcome::Removed, _) => format!("{RED}removed{RED:#}"),
    };
    let label = if pack.trusted { "will run" } else { "would run" };
    let mut text = heading(pack, &news)
        + &runnables(label, &change.newly_runs)
        + &switched_off(pack)
        + &lost_rules(change);
    if matches!(change.outcome, PackOutcome::Added | PackOutcome::Updated) {
        text += &contents(pack);
        let left_out =
            pack.left_out.iter().map(|part| row("left out", &format!("{}: {}", part.path, part.reason)));
        text.extend(left_out);
    }
    text
}

pub fn list(list: &PackList) -> String {
    let mut text: String = list.packs.iter().map(standing).collect();
    if list.packs.is_empty() {
        text += "This home has no packs. `mosaic pack add SOURCE` adds one.\n\n";
    }
    if !list.available.is_empty() {
        text += &format!("{BOLD}Built in, and not added{BOLD:#}\n");
    }
    for pack in &list.available {
        text +=
            &format!("  {:24}{DIM}{}{DIM:#}\n", pack.source, pack.description.as_deref().unwrap_or_default());
    }
    text
}

fn standing(PackStanding { pack, state, holds_here }: &PackStanding) -> String {
    let state = match state {
        PackState::Current if *holds_here => format!("{GREEN}holds here{GREEN:#}"),
        PackState::Current => format!("{DIM}out of scope here{DIM:#}"),
        PackState::Missing => format!("{RED}not installed{RED:#}; run `mosaic pack install`"),
        PackState::Unlocked => {
            format!("{YELLOW}not locked{YELLOW:#}; run `mosaic pack update {}`", pack.name)
        }
        PackState::Stale => format!("{YELLOW}not as locked{YELLOW:#}; run `mosaic pack install`"),
        PackState::Edited => {
            format!("{YELLOW}edited{YELLOW:#}; `mosaic pack install` saves the edit and restores it")
        }
    };
    let label = if pack.trusted { "runs" } else { "would run" };
    [heading(pack, &state), contents(pack), runnables(label, &pack.runs), switched_off(pack), "\n".to_owned()]
        .concat()
}

fn heading(pack: &PackSummary, state: &str) -> String {
    let mut source = pack.source.clone();
    source.extend(pack.path.iter().map(|path| format!(", in {path}")));
    source.extend(pack.reference.iter().map(|name| format!(", at {name}")));
    source.extend(pack.commit.iter().map(|commit| format!(" ({commit:.12})")));
    format!("{BOLD}{}{BOLD:#}  {state}", pack.name).trim_end().to_owned() + "\n" + &row("from", &source)
}

fn contents(pack: &PackSummary) -> String {
    let Holdings {
        policy,
        rules,
        instructions,
        guides,
        skills,
        commands,
        agents,
        servers,
        contract_tokens,
        listing_tokens,
    } = &pack.holds;
    let lists = [
        ("only", &pack.only),
        ("holds below", &pack.when_dir),
        ("in clones of", &pack.when_remote),
        ("policy", policy),
        ("guard rules", rules),
        ("instructions", instructions),
        ("guides", guides),
        ("skills", skills),
        ("commands", commands),
        ("subagents", agents),
        ("servers", servers),
    ];
    let mut text = pack.description.as_ref().map(|description| row("about", description)).unwrap_or_default();
    text.extend(lists.map(|(label, list)| names(label, list)));
    let costs = [(contract_tokens, "in the contract"), (listing_tokens, "in listings")];
    let costs = costs
        .iter()
        .filter(|(tokens, _)| **tokens > 0)
        .map(|(tokens, place)| format!("~{tokens} tokens {place}"));
    text + &names("each request", &costs.collect::<Vec<_>>())
}

fn runnables(label: &str, runs: &[Runnable]) -> String {
    let (scripts, others): (Vec<_>, Vec<_>) =
        runs.iter().partition(|runnable| runnable.kind == RunnableKind::Script);
    let describe = |found: &&Runnable| format!("{} {}: {}", found.kind.label(), found.name, found.detail);
    let rows: String = others.iter().map(|found| row(label, &describe(found))).collect();
    let scripts: Vec<_> = scripts.iter().map(|script| script.name.clone()).collect();
    let text = rows + &names(&format!("with {}", count(scripts.len(), "file")), &scripts);
    if text.is_empty() { text } else { format!("{YELLOW}{text}{YELLOW:#}") }
}

fn switched_off(pack: &PackSummary) -> String {
    if pack.trusted || pack.runs.is_empty() {
        return String::new();
    }
    row("off", &format!("all that it would run, until `mosaic pack install {} --trust`", pack.name))
}

fn lost_rules(change: &PackChange) -> String {
    let lists = [("rules gone", &change.rules_gone), ("rules changed", &change.rules_changed)];
    let rows = lists.iter().filter(|(_, ids)| !ids.is_empty());
    rows.map(|(label, ids)| format!("{RED}{}{RED:#}", row(label, &ids.join(", ")))).collect()
}

fn names(label: &str, names: &[String]) -> String {
    match names.len().saturating_sub(MOST_NAMES) {
        _ if names.is_empty() => String::new(),
        0 => row(label, &names.join(", ")),
        more => row(label, &format!("{} and {more} more", names[..MOST_NAMES].join(", "))),
    }
}

/// A pack's text stays to the right of the labels, so none of it can pass for a row.
fn row(label: &str, value: &str) -> String {
    format!("  {label:14}{}\n", printable(value).replace('\n', &format!("\n{:16}", "")))
}

//! `mosaic init`.

use clap::Args;
use mosaic_core::Result;
use mosaic_core::harness::Harness;
use mosaic_core::init::{DELIVERY_TERMS, InitRequest};
use mosaic_core::pack::PackAddRequest;
use mosaic_core::unstable::{Offers, PLACES_FOR_RULES};

use super::import::Import;
use crate::args::Format;
use crate::output::{self, BOLD};
use crate::session::{Exit, Session};
use crate::wizard::Choices;
use crate::{changes, wizard};

/// Set up your home: the framework, a persona and a profile
#[derive(Args, Default)]
#[command(after_help = "Examples:
  mosaic init                                                 Answer a few questions
  mosaic init --non-interactive --timezone UTC --human-merges")]
pub struct Init {
    /// Ask nothing; take the flags, and neutral defaults for the rest
    #[arg(long)]
    non_interactive: bool,
    /// What the agent is called
    #[arg(long)]
    name: Option<String>,
    /// What the agent is for
    #[arg(long)]
    role: Option<String>,
    /// How the agent should talk
    #[arg(long)]
    style: Option<String>,
    /// What the agent should call you
    #[arg(long, value_name = "NAME")]
    user_name: Option<String>,
    /// Your pronouns
    #[arg(long)]
    pronouns: Option<String>,
    /// Your time zone
    #[arg(long, allow_hyphen_values = true)]
    timezone: Option<String>,
    /// Adopt the policy that only a person merges
    #[arg(long)]
    human_merges: bool,
    /// Give every harness the sequential-thinking MCP server, which npx fetches
    #[arg(long)]
    sequential_thinking: bool,
    /// Link the harnesses that are installed, so that they get the contract when started without Mosaic
    #[arg(long)]
    link: bool,
    /// Replace an existing persona and profile, saving them first
    #[arg(long)]
    force: bool,
    /// Show each step with its diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl Init {
    pub fn run(self, session: &Session) -> Result<Exit> {
        let shows_next_steps = !self.dry_run && !self.format.json;
        self.set_up(session)?;
        if shows_next_steps {
            say_what_is_next(session);
            say_where_rules_go(session);
        }
        Ok(Exit::Success)
    }

    fn set_up(self, session: &Session) -> Result<()> {
        let Self {
            name,
            role,
            style,
            user_name,
            pronouns,
            timezone,
            human_merges,
            sequential_thinking,
            link,
            force,
            dry_run,
            ..
        } = self;
        let mut request = InitRequest {
            name,
            role,
            style,
            user_name,
            pronouns,
            timezone,
            human_merges,
            sequential_thinking,
            link,
            force,
            dry_run,
        };
        let questions = request.questions(&session.store)?;
        let asks = session.is_interactive() && !self.non_interactive && !self.format.json;
        let offers = Offers::of(&session.store, &request)?;
        let choices = if asks { wizard::ask(&questions, &offers, &mut request)? } else { Choices::default() };
        session.report(request, self.format, |report| changes::print(session, report, dry_run))?;
        follow_up(session, &choices, dry_run)?;
        if !choices.imports && !offers.importable.is_empty() {
            let titles = offers
                .importable
                .keys()
                .map(|harness| Ok(harness.facts()?.title))
                .collect::<Result<Vec<_>>>()?;
            output::say(&format!(
                "\n`mosaic import` brings what you have set up in {} to every harness.",
                titles.join(", ")
            ));
        }
        if !asks && questions.human_merges {
            output::say(&format!(
                "\n{DELIVERY_TERMS}\nTo keep merging for people, run `mosaic init --human-merges`."
            ));
        }
        Ok(())
    }
}

/// Each step is a change of its own, and the import is the last, so that one `undo` takes it back.
fn follow_up(session: &Session, choices: &Choices, dry_run: bool) -> Result<()> {
    for source in &choices.packs {
        if !dry_run {
            session.run(PackAddRequest { source: source.clone(), ..PackAddRequest::default() })?;
        }
        output::print(&format!("{} {source}.\n", if dry_run { "Would add" } else { "Added" }))?;
    }
    match (choices.imports, dry_run) {
        (true, true) => output::print("Would import your own set-up.\n"),
        (true, false) => output::print("\n").and_then(|()| Import::default().run(session)).map(drop),
        (false, _) => Ok(()),
    }
}

/// Names the harnesses that are installed, or else all that could be.
fn say_what_is_next(session: &Session) {
    let is_installed = |harness: &Harness| harness.is_installed(session.store.fs, session.store.context);
    let mut harnesses: Vec<_> = Harness::supported().filter(is_installed).collect();
    if harnesses.is_empty() {
        harnesses.extend(Harness::supported());
    }
    let names: Vec<_> = harnesses.into_iter().map(Harness::name).collect();
    let first = names[0];
    let others = if names.len() > 1 { format!(" (or {})", names[1..].join(", ")) } else { String::new() };
    let width = first.len().max("verify".len());
    output::say(&format!(
        "\nNext:\n  {BOLD}mosaic {first:width$}{BOLD:#}   start an agent with your contract{others}\n  \
         {BOLD}mosaic {:width$}{BOLD:#}   prove that the contract reaches the model",
        "verify"
    ));
}

fn say_where_rules_go(session: &Session) {
    let places = PLACES_FOR_RULES
        .map(|(folder, what)| (format!("{}/", session.display(&session.store.path(folder))), what));
    let width = places.iter().map(|(folder, _)| folder.chars().count()).max().unwrap_or(0);
    let lines = places.map(|(folder, what)| format!("\n  {BOLD}{folder:width$}{BOLD:#}  {what}"));
    output::say(&format!("\nYour own rules go in these folders (create them if need be):{}", lines.concat()));
}

/// Asks whether to set Mosaic up now, and does so. It is for a launch on a terminal, and says whether the user agreed.
pub fn offer(session: &Session) -> Result<bool> {
    let accepted = wizard::confirm("Mosaic is not set up yet. Set it up now?", true)?;
    if accepted {
        Init::default().set_up(session)?;
        say_where_rules_go(session);
    }
    Ok(accepted)
}

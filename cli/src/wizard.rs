//! Asking the user on a terminal. The core says which questions are open.

use std::collections::BTreeMap;

use dialoguer::{Confirm, Input};
use mosaic_core::harness::Harness;
use mosaic_core::import::AssetKind;
use mosaic_core::init::{DELIVERY_TERMS, InitRequest, Questions};
use mosaic_core::pack::BuiltinPack;
use mosaic_core::unstable::Offers;
use mosaic_core::{Code, Error, Result};

use crate::output::{self, BOLD, count};

/// What the user has agreed to, beyond `init` itself.
#[derive(Default)]
pub struct Choices {
    pub imports: bool,
    /// The source of each pack to add.
    pub packs: Vec<String>,
}

/// Asks everything before anything is changed.
pub fn ask(questions: &Questions, offers: &Offers, request: &mut InitRequest) -> Result<Choices> {
    if !questions.fields.is_empty() {
        output::say_wrapped(&format!(
            "{BOLD}Setting up Mosaic.{BOLD:#} It joins your rules and its own into one text, the contract, \
             and gives that to each harness, such as Claude Code.\n\
             Enter keeps a default or skips. Nothing changes before the last answer."
        ));
    }
    let mut choices = Choices::default();
    if !offers.importable.is_empty() {
        output::say_wrapped(&format!("\nYou have set these up by hand:\n{}", describe_importable(offers)?));
    }
    if !questions.link.is_empty() {
        let names: Vec<_> = questions.link.iter().map(|harness| harness.name()).collect();
        output::say_wrapped(
            "\nA linked harness gets the contract even when you start it without Mosaic. `mosaic unlink` undoes it.",
        );
        request.link = confirm(&format!("Link {}?", names.join(", ")), true)?;
    }
    if !offers.importable.is_empty() {
        output::say_wrapped(
            "\nOnce imported, your own set-up reaches every harness. `mosaic undo` gives the originals back.",
        );
        choices.imports = confirm("Import it?", true)?;
    }
    for (introduction, packs) in [
        (format!("{DELIVERY_TERMS} These packs hold them back."), &offers.delivery_packs),
        ("These packs have the guard protect more.".to_owned(), &offers.protective_packs),
    ] {
        if !packs.is_empty() {
            output::say_wrapped(&format!("\n{introduction}"));
        }
        for BuiltinPack { source, description } in packs {
            description.iter().for_each(|description| output::say_wrapped(&format!("  {description}")));
            choices.packs.extend(confirm(&format!("  Add {source}?"), false)?.then(|| source.clone()));
        }
    }
    ask_about_persona(questions, request)?;
    Ok(choices)
}

/// Gives a line for each harness, such as "Claude Code: 3 skills, 1 server".
fn describe_importable(offers: &Offers) -> Result<String> {
    let line = |(harness, counts): (&Harness, &BTreeMap<AssetKind, usize>)| {
        let noun =
            |kind: AssetKind| if kind == AssetKind::Instruction { "instruction file" } else { kind.name() };
        let counts: Vec<_> = counts.iter().map(|(kind, number)| count(*number, noun(*kind))).collect();
        Ok(format!("  {}: {}", harness.facts()?.title, counts.join(", ")))
    };
    Ok(offers.importable.iter().map(line).collect::<Result<Vec<_>>>()?.join("\n"))
}

fn ask_about_persona(questions: &Questions, request: &mut InitRequest) -> Result<()> {
    if !questions.fields.is_empty() {
        output::say_wrapped("\n`mosaic config` changes any of these answers later.");
    }
    for (field, question) in &questions.fields {
        let mut input = Input::<String>::new().with_prompt(*question).allow_empty(true);
        if !field.neutral.is_empty() {
            input = input.default(field.neutral.to_owned());
        }
        request.set_answer(field, input.interact_text().map_err(unanswered)?);
    }
    if questions.sequential_thinking {
        output::say_wrapped(
            "\nThe sequential-thinking MCP server helps models without native thinking to plan. npx fetches it.",
        );
        request.sequential_thinking = confirm("Give it to every harness?", false)?;
    }
    Ok(())
}

/// Keep the question short. The answer redraws one row of the screen, so a question that wraps shows twice.
pub fn confirm(question: &str, default: bool) -> Result<bool> {
    // Read as a line: a prompt that answers on a key press hands the Enter after it to the next question.
    Confirm::new()
        .with_prompt(question)
        .default(default)
        .wait_for_newline(true)
        .interact()
        .map_err(unanswered)
}

fn unanswered(cause: dialoguer::Error) -> Error {
    Error::new(Code::Io, format!("got no answer ({cause}); nothing was changed"))
        .hint("see `--help` for flags that answer")
}

//! Asking the user on a terminal. The core says which questions are open.

use dialoguer::{Confirm, Input};
use mosaic_core::init::{DELIVERY_TERMS, InitRequest, Questions};
use mosaic_core::{Code, Error, Result};

use crate::output::{self, BOLD};

pub fn ask(questions: &Questions, request: &mut InitRequest) -> Result<()> {
    if !questions.fields.is_empty() {
        output::say(&format!(
            "{BOLD}Setting up Mosaic.{BOLD:#} Enter keeps a default or skips; `mosaic config` changes any answer later.\n"
        ));
    }
    for (field, question) in &questions.fields {
        let mut input = Input::<String>::new().with_prompt(*question).allow_empty(true);
        if !field.neutral.is_empty() {
            input = input.default(field.neutral.to_owned());
        }
        request.set_answer(field, input.interact_text().map_err(unanswered)?);
    }
    if questions.human_merges {
        output::say(&format!("\n{DELIVERY_TERMS}"));
        request.human_merges =
            confirm("Adopt the \"a human merges\" policy, so that only people merge?", false)?;
    }
    if questions.sequential_thinking {
        output::say(
            "\nThe sequential-thinking MCP server helps models without native thinking to plan. npx fetches it.",
        );
        request.sequential_thinking = confirm("Give it to every harness?", false)?;
    }
    if !questions.link.is_empty() {
        let names: Vec<_> = questions.link.iter().map(|harness| harness.name()).collect();
        output::say(
            "\nA linked harness gets the contract even when you start it without Mosaic. `mosaic unlink` undoes it.",
        );
        request.link = confirm(&format!("Link {}?", names.join(", ")), true)?;
    }
    Ok(())
}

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

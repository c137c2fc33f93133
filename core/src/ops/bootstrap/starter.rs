//! The `AGENTS.md` that a repository starts with.

use std::collections::BTreeSet;
use std::path::Path;

use super::commands;
use crate::Result;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::text::{self, template};
use crate::harness::PROJECT_FILE;
use crate::harness::driver::survey::{InstructionScope, Survey};
use crate::home::store::Store;
use crate::sources::builtin;

const TEMPLATE: &str = "templates/project/AGENTS.md";

/// Renders the home's template if it has one, so that a team's own framework decides.
pub(super) fn text(store: &Store, dir: &Path, surveys: &[Survey]) -> Result<String> {
    let installed = store.read(|_| text::read(store.fs, &store.path(TEMPLATE)))?;
    let template = installed.as_deref().map_or_else(|| builtin::embedded_text(TEMPLATE), Ok)?;
    let name = dir.file_name().map_or("Project".into(), |name| name.to_string_lossy());
    // An `@` could start an import, and a control character a new line.
    let values = [name.replace(|c: char| c.is_control() || c == '@', ""), commands::describe(store, dir)];
    let mut text = template::render(template, |field| {
        Some(values[template::PROJECT_FIELDS.iter().position(|known| *known == field)?].clone())
    });
    for name in displaced(store, dir, surveys) {
        text += &format!("\nMore of this repository's rules are in `{name}`. Read it too.\n");
        let message = format!(
            "some harnesses read {PROJECT_FILE} in place of {name}, so move the rules that are for everyone there"
        );
        store.notify(Notice::new(NoticeCode::Review, message).at(dir.join(name)));
    }
    Ok(text)
}

/// Lists the files in the folder that some harness reads today, and will skip once there is an `AGENTS.md`.
fn displaced(store: &Store, dir: &Path, surveys: &[Survey]) -> BTreeSet<String> {
    let lost = |after: &Survey| -> Vec<String> {
        let before = Survey::of(store, after.harness, dir).files.into_iter();
        let read = before.filter(|file| {
            file.scope == InstructionScope::Project && file.sent().is_some_and(|text| !text.trim().is_empty())
        });
        let lost = read.filter(|file| after.entries(&file.path).any(|file| file.sent().is_none()));
        lost.filter_map(|file| Some(file.path.strip_prefix(dir).ok()?.display().to_string())).collect()
    };
    surveys.iter().flat_map(lost).collect()
}

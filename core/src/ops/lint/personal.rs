//! Finds text that belongs to one particular person, without needing to know who that is.

use std::ops::Range;

use super::tree::SourceFile;
use crate::checks::{Finding, FindingCode, Findings, Hit};
use crate::harness::Harness;
use crate::home::fields::{FIELDS, Field};
use crate::home::layout::{self, Role};

const HOME_FOLDERS: [&str; 6] =
    ["/home/", "/Users/", ":\\Users\\", ":\\\\Users\\\\", "/var/home/", "/mnt/c/Users/"];
/// Names that stand for anyone, and the accounts of machines.
const ANYONE: [&str; 20] = [
    "user",
    "username",
    "user-name",
    "user_name",
    "you",
    "me",
    "name",
    "example",
    "someone",
    "operator",
    "agent",
    "foo",
    "shared",
    "public",
    "default",
    "runner",
    "ubuntu",
    "node",
    "vscode",
    "linuxbrew",
];

pub(crate) fn check(file: &SourceFile, findings: &mut Findings) {
    let text = &file.content.text;
    findings.flag(&file.content, FindingCode::HomePath, home_paths(text));

    let name = file.name.rsplit('/').next().unwrap_or_default();
    let is_template = file.name.starts_with("templates/");
    let is_persona =
        !is_template && [layout::SOUL, layout::USER].iter().any(|own| own.eq_ignore_ascii_case(name));
    let is_users = file
        .target
        .as_deref()
        .is_some_and(|target| target != layout::TOOLS && layout::role(target) != Role::Shippable);
    if is_persona || is_users {
        let message = "a framework ships no persona, profile or other file of the user's";
        let fix = "remove it; `mosaic init` renders the persona and the profile from `templates/`";
        findings.push(Finding::new(FindingCode::PersonaShipped, message, fix).at(&file.content.path));
    } else if file.is_prose() {
        let in_template = name_fields().filter(|field| is_template && field.section.file() == name);
        let filled = in_template.filter_map(|field| chosen_name(field, text));
        let filled = filled.filter_map(|name| text.find(&name).map(|start| start..start + name.len()));
        let hits = filled.chain(given_names(text)).map(|place| {
            Hit::new(
                place,
                "this gives every user's agent or profile one name",
                "leave the name to a template's field",
            )
        });
        findings.flag(&file.content, FindingCode::PersonaShipped, hits);
    }
}

/// The fields that hold the agent's name and the user's.
pub(crate) fn name_fields() -> impl Iterator<Item = &'static Field> {
    FIELDS.iter().filter(|field| field.token.ends_with("_NAME"))
}

/// A field's value, unless that is a template's field or what `init` writes by default.
pub(crate) fn chosen_name(field: &Field, text: &str) -> Option<String> {
    let name = field.get(text).as_str()?.to_owned();
    (!name.contains("{{") && !name.eq_ignore_ascii_case(field.neutral)).then_some(name)
}

/// Finds the name in "You are Name," and "Your name is Name."
pub(crate) fn given_names(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = ["You are ", "Your name is "]
        .into_iter()
        .flat_map(|lead| text.match_indices(lead).map(|(start, lead)| start + lead.len()));
    ends.filter_map(|end| {
        let rest = text[end..].trim_start_matches('*');
        let name = rest.split(|c: char| !c.is_alphanumeric()).next()?;
        let is_name = name.starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase)
            && rest[name.len()..].trim_start_matches('*').starts_with([',', '.', '\n'])
            && !is_neutral(name);
        let start = text.len() - rest.len();
        is_name.then_some(start..start + name.len())
    })
}

/// Whether a word names a product or a default, and not a person.
pub(crate) fn is_neutral(word: &str) -> bool {
    let defaults = name_fields().map(|field| field.neutral);
    let mut neutral =
        Harness::ALL.map(Harness::name).into_iter().chain(defaults).chain(["mosaic", "orchestrator"]);
    neutral.any(|known| known.eq_ignore_ascii_case(word))
}

fn home_paths(text: &str) -> impl Iterator<Item = Hit> {
    HOME_FOLDERS.into_iter().flat_map(|folder| text.match_indices(folder)).filter_map(|(start, folder)| {
        // Inside a URL or a longer path, `/home/` is just a folder.
        if folder.starts_with('/')
            && text[..start].ends_with(|c: char| c.is_alphanumeric() || matches!(c, '.' | '}' | '~'))
        {
            return None;
        }
        if ["GET ", "POST ", "PUT ", "PATCH ", "DELETE "].iter().any(|verb| text[..start].ends_with(verb)) {
            return None;
        }
        let in_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '-' | '_');
        let name = text[start + folder.len()..].split(|c| !in_name(c)).next()?.trim_end_matches('.');
        let lowercase = name.to_lowercase();
        let is_anyone =
            name.is_empty() || lowercase.starts_with("your") || ANYONE.contains(&lowercase.as_str());
        (!is_anyone).then(|| {
            Hit::new(
                start..start + folder.len() + name.len(),
                "this is one user's home folder",
                "write `~`, `$HOME` or `/home/user`",
            )
        })
    })
}

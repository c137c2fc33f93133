//! `{{TOKEN}}` fields in the framework's templates.

use std::ops::Range;

/// The fields of a project's `AGENTS.md`.
pub const PROJECT_FIELDS: [&str; 2] = ["PROJECT_NAME", "COMMANDS"];

/// Each field's place in the text, braces included, and its name.
pub fn fields(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices("{{").filter_map(|(start, _)| {
        let rest = &text[start + 2..];
        let length = rest.find(|c: char| !matches!(c, 'A'..='Z' | '0'..='9' | '_'))?;
        let is_field = rest.starts_with(|c: char| c.is_ascii_uppercase()) && rest[length..].starts_with("}}");
        is_field.then(|| (start..start + length + 4, &rest[..length]))
    })
}

/// Fills the fields that `value_of` knows. It makes one pass, so a value is never itself expanded.
pub fn render(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut rendered = String::new();
    let mut done = 0;
    for (place, name) in fields(template) {
        if let Some(value) = value_of(name) {
            rendered += &template[done..place.start];
            rendered += &value;
            done = place.end;
        }
    }
    rendered + &template[done..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_not_templates() {
        let value_of = |name: &str| ["A", "B"].contains(&name).then(|| "{{B}}".to_owned());
        assert_eq!(super::render("{{A}} {{C}} {{a}} {{B}}", value_of), "{{B}} {{C}} {{a}} {{B}}");
    }
}
